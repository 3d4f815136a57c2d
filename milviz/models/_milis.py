"""MILIS as an estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from milviz._parameters import flag, generator, positive_number, whole_number
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.fitting import (
    QUADRATIC,
    Density,
    LinearModel,
    MilisTraining,
    Similarities,
    similarity_model,
)
from milviz.maths import milis
from milviz.models import _saving
from milviz.models._classifier import BagClassifier
from milviz.models._saving import Arrays


@dataclass(eq=False, repr=False)
class MILIS(BagClassifier):
    """MILIS (Fu, Robles-Kelly and Zhou 2011): a linear SVM on similarities to chosen instances.

    Parameters
    ----------
    gamma : how fast similarity falls with squared distance; "scale" follows the data.
    beta : how fast each negative's bump in the density falls; "scale" follows the data.
    C : the price of the SVM's loss.
    max_iter : the most rounds of prototype updates; 0 keeps the first prototypes.
    start : each training bag's first prototype, as a position in it; or a ``rule(bags, y)`` that
        returns those, where y is 1 for a positive bag. None uses the density.
    squared : use squared distances in the density.
    n_neighbors : count only this many nearest negatives in the density.
    positive, class_weight, standardize, pca_energy : as in `MiVLAD`.
    max_memory_gb : refuse bags whose fit would need more memory than this.
    progress : show a progress bar once a fit has taken three seconds.
    random_state : unused, since MILIS is not random; accepted so that methods can be swapped.

    Attributes
    ----------
    prototype_indices_ : each training bag's prototype, as a position in it.
    objective_history_ : the objective after each training of the SVM; it never rises.
    beta_ : the value used. With more than two classes, these three are lists, one entry a class.
    gamma_ : the value used.
    """

    _is_one_sided, _why_large = True, QUADRATIC

    gamma: float | str = "scale"
    beta: float | str = "scale"
    C: float = 10.0
    max_iter: int = 20
    _: KW_ONLY
    start: Any = None
    squared: bool = False
    n_neighbors: int | None = None
    pca_energy: float | None = None
    progress: bool = True

    save = _saving.save

    @property
    def _objective(self) -> float:
        return float(self.objective_history_[-1])

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        """What `fit` does, once it has checked and rescaled the bags."""
        generator(self.random_state)  # unused, but refused if it is no seed, as everywhere
        C, rounds = positive_number("C", self.C), whole_number("max_iter", self.max_iter, minimum=0)
        training = MilisTraining(bags, flag("progress", self.progress))
        self.gamma_, self._models, self._facts = training.gamma(self.gamma), [], []
        trainings: list[milis.MILISStep] = []

        def watch(step: milis.MILISStep) -> None:
            if isinstance(step, milis.Train):  # the moves between them may be very many
                trainings.append(step)

        for positive in against_the_rest(codes):
            trainings.clear()
            density = Density(training, positive, self.beta, self.squared, self.n_neighbors)
            steps = training.steps(density, self.start, watch, C, costs)
            model = milis.train(bags, positive, self.gamma_, density.beta, C, rounds, steps)
            objectives = np.array([step.objective for step in trainings])
            self._models.append(similarity_model(model))
            self._facts.append((trainings[-1].prototypes, objectives, density.beta))
        self._set_attributes()

    def _bytes_needed(self, bags: Bags) -> float:
        return MilisTraining(bags).bytes_needed

    def _set_attributes(self) -> None:
        self.prototype_indices_, self.objective_history_, self.beta_ = (
            per_class[0] if len(self._facts) == 1 else list(per_class)
            for per_class in zip(*self._facts, strict=True)
        )

    def _decide(self, bags: Bags) -> Floats:
        return np.hstack([model.decide(bags) for model in self._models])

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        return np.hstack([model.instance_scores(bag, how) for model in self._models])

    def _arrays(self) -> Arrays:
        arrays: Arrays = {"gamma": self.gamma_, "weights": [m.weights for m in self._models]}
        for k, (indices, objectives, beta) in enumerate(self._facts):
            similarities: Any = self._models[k].encodings[0]
            arrays |= {f"prototypes_{k}": similarities.prototypes, f"indices_{k}": indices}
            arrays |= {f"objectives_{k}": objectives, f"beta_{k}": beta}
        return arrays

    def _from_arrays(self, arrays: Arrays) -> None:
        self.gamma_, self._models, self._facts = float(arrays["gamma"]), [], []
        for k, weights in enumerate(arrays["weights"]):
            similarities = Similarities(arrays[f"prototypes_{k}"], self.gamma_)
            self._models.append(LinearModel([similarities], weights))
            beta = float(arrays[f"beta_{k}"])
            self._facts.append((arrays[f"indices_{k}"], arrays[f"objectives_{k}"], beta))
        self._set_attributes()
