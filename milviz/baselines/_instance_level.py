"""Methods that score instances, and pool those scores into the bag's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz._parameters import generator
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.fitting import (
    QUADRATIC,
    by_averaging,
    by_pooling,
    classifier_origin,
    dense_bytes,
    score_instances,
    train_emdd,
    train_miboosting,
    train_misvm,
    train_miwrapper,
    weak_learner,
)
from milviz.maths import emdd, miboosting, misvm, miwrapper
from milviz.models import BagClassifier


class MeanOfInstances(BagClassifier):
    classifier: Any

    def _moved(self, bags: Bags, *, fit: bool = False) -> Bags:
        """Measured from an origin near the training bags, where that is needed."""
        if fit:
            self._origin = classifier_origin(self.classifier, bags)
        return bags.with_instances(bags.instances - self._origin)

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        own = self._decide(Bags.of_one_each(bag))
        return own if how is None else score_instances(bag, by_averaging(own), how)


class BestInstance(BagClassifier):
    _is_one_sided = True

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        own = self._decide(Bags.of_one_each(bag))
        if how is None:
            return own
        return score_instances(bag, by_pooling(own, np.maximum, np.asarray), how)


@dataclass(eq=False, repr=False, kw_only=True)
class MIWrapper(MeanOfInstances):
    """MIWrapper (Frank and Xu 2003): a bag's probability is the mean of its instances'.

    Scores are probabilities minus 1 / n_classes, so 0 is undecided; `class_weight` weights them.

    Parameters
    ----------
    classifier : a scikit-learn classifier with `predict_proba` and `sample_weight`; None is a
        random forest of 50 trees.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds a classifier that has no seed of its own.

    Attributes
    ----------
    classifier_ : the fitted classifier of instances.
    """

    classifier: Any = None

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        moved = self._moved(bags, fit=True)
        self.classifier_ = train_miwrapper(moved, codes, self.classifier, self.random_state)
        # Costs move the threshold: as sample weights they would not change a tree's pure leaves.
        self._costs = costs[np.unique(codes, return_index=True)[1]]

    def _decide(self, bags: Bags) -> Floats:
        if np.array_equal(self._costs, [1, 1]):
            return miwrapper.decide(self.classifier_, self._moved(bags))[:, None]
        probabilities = self.classifier_.predict_proba(self._moved(bags).instances)
        scores = bags.means(probabilities * self._costs - 1 / np.sum(1 / self._costs))
        return scores[:, 1:] if len(self._costs) == 2 else scores


@dataclass(eq=False, repr=False, kw_only=True)
class MIBoosting(MeanOfInstances):
    """MIBoosting (Xu and Frank 2004): a bag scores the mean of its instances' weighted votes.

    Parameters
    ----------
    n_estimators : the most rounds.
    classifier : the weak learner, which must accept `sample_weight`; None is a tree of depth 3.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds a weak learner that has no seed of its own.

    Attributes
    ----------
    ensembles_ : for each two-class problem, a list of (weight, fitted learner).
    """

    n_estimators: int = 50
    classifier: Any = None

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        weak, moved = weak_learner(self.classifier, self.random_state), self._moved(bags, fit=True)
        sides = against_the_rest(codes)
        self._models = [train_miboosting(moved, p, weak, self.n_estimators, costs) for p in sides]
        self.ensembles_ = [[(now.say, now.learner) for now in model] for model in self._models]

    def _decide(self, bags: Bags) -> Floats:
        return np.column_stack([miboosting.decide(m, self._moved(bags)) for m in self._models])


@dataclass(eq=False, repr=False, kw_only=True)
class EMDD(BestInstance):
    """EM-DD (Zhang and Goldman 2001): one concept h, with P(x) = exp(-Σ s² (x - h)²).

    The concept is a point near every positive bag and far from every negative one. An instance
    scores log(2 P(x)), which is positive where P is above one half, and a bag scores its maximum.

    Parameters
    ----------
    n_start_bags : restart from every instance of this many positive bags, drawn at random. The
        restart with the best likelihood on the training bags wins.
    max_starts : the most restarts; beyond that, a random choice of those instances.
    max_iter : the most rounds of E and M in one restart.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds the choice of starts.

    Attributes
    ----------
    concepts_, scales_ : h and s, one row per two-class problem, in the rescaled space.
    """

    n_start_bags: int = 3
    max_starts: int = 60
    max_iter: int = 10

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        counts = {name: getattr(self, name) for name in ("n_start_bags", "max_starts", "max_iter")}
        rng = generator(self.random_state)
        runs = (train_emdd(bags, p, rng, costs, **counts) for p in against_the_rest(codes))
        self._models = [model._replace(climbs=[]) for model in runs]
        self.concepts_ = np.array([model.concept.h for model in self._models])
        self.scales_ = np.array([model.concept.s for model in self._models])

    def _decide(self, bags: Bags) -> Floats:
        return np.column_stack([emdd.decide(model, bags) for model in self._models])


@dataclass(eq=False, repr=False, kw_only=True)
class MiSVM(BestInstance):
    """mi-SVM (Andrews, Tsochantaridis and Hofmann 2002): a bag scores as its best instance.

    Parameters
    ----------
    variant : "mi" labels every instance of a positive bag; "MI" is MI-SVM, which trains on one
        witness from each, starting from the bag's mean.
    kernel : "rbf" or "linear".
    gamma : of the "rbf" kernel; "scale" follows the distances between instances.
    C : the price of the SVM's loss. Too large a price memorises the first guesses, and
        then no label ever changes.
    max_iter : the most SVMs to train, since the guesses can repeat for ever.
    max_memory_gb : refuse data that would need more.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : unused; accepted so that methods can be swapped.

    Attributes
    ----------
    n_iter_ : how many SVMs were trained (the most for any class).
    gamma_ : the value used; None for the linear kernel.
    """

    _why_large = QUADRATIC

    variant: str = "mi"
    kernel: str = "rbf"
    gamma: float | str = "scale"
    C: float = 1.0
    max_iter: int = 20

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        generator(self.random_state)  # unused, but checked like any other parameter
        settings = self.variant, self.kernel, self.gamma, self.C, self.max_iter, costs
        runs = [train_misvm(bags, positive, *settings) for positive in against_the_rest(codes)]
        self._models = [model._replace(rounds=[]) for model in runs]
        self.gamma_, self.n_iter_ = runs[0].machine.gamma, max(len(run.rounds) for run in runs)

    def _decide(self, bags: Bags) -> Floats:
        return np.column_stack([misvm.decide(model, bags) for model in self._models])

    def _bytes_needed(self, bags: Bags) -> float:
        kernels = 8 * bags.n_instances**2
        if self.variant == "MI":  # which adds the bags' means, and copies a part of the kernel
            kernels = 16 * (bags.n_instances + len(bags)) ** 2
        return kernels + 5 * dense_bytes(bags)
