"""Attention pooling as an estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import log_expit, softmax

from milviz._parameters import generator
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.fitting import Pooling, train_attention
from milviz.maths.attention import Model, Network
from milviz.models import _saving
from milviz.models._classifier import BagClassifier
from milviz.models._saving import Arrays


@dataclass(eq=False, repr=False)
class AttentionMIL(BagClassifier):
    """A small network that learns how much each instance counts (after Ilse et al. 2018).
    It also has `predict_proba(bags)` and `attention_weights(bags)`.

    Its `instance_scores` are each instance's weight times its own score, so those of a bag add up
    to the bag's score. More than two classes get a network each, against the rest.

    Parameters
    ----------
    pooling : "attention" learns the weights; "mean" makes them equal; "max" gives all to the
        instance with the highest score.
    C : the price of the log loss, against weight decay; larger fits the training bags more tightly.
    n_units : the size of the hidden layer, and so of a bag's vector.
    n_steps : how many steps of gradient descent to take, each on all bags.
    n_init : how many random starts to train from. The one that ends with the lowest objective is
        kept. "auto" starts again only while training shows that it has failed.
    positive, class_weight, standardize, pca_energy : as in `MiVLAD`.
    random_state : seeds the network's start.

    Attributes
    ----------
    objective_ : what training lowered, at its end; with more than two classes, the sum over them.
    """

    pooling: str = "attention"
    _: KW_ONLY
    C: float = 10.0
    n_units: int = 16
    n_steps: int = 150
    n_init: int | str = "auto"
    pca_energy: float | None = None

    save = _saving.save

    @property
    def objective_(self) -> float:
        return sum(network.objective for network in self._networks)

    _objective = objective_

    @property
    def _is_one_sided(self) -> bool:
        return self.pooling == "max"

    def predict_proba(self, bags: Any) -> Floats:
        """(n_bags, n_classes), in the order of ``classes_``."""
        f = self.decision_function(bags)
        return np.asarray(softmax(log_expit(np.c_[-f, f] if f.ndim == 1 else f), axis=1))

    def attention_weights(self, bags: Any) -> list[Floats]:
        """Shaped as `instance_scores`. A bag's weights add up to 1, even in a negative bag."""
        (prepared,) = self._prepare(bags)
        weights = ([n.weights_and_scores(bag)[0] for n in self._networks] for bag in prepared)
        return [own[0] if len(own) == 1 else np.column_stack(own) for own in weights]

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        settings = self.pooling, self.C, self.n_units, self.n_steps, generator(self.random_state)
        self._networks = [
            train_attention(bags, positive, *settings, costs, self.n_init).last
            for positive in against_the_rest(codes)
        ]

    def _decide(self, bags: Bags) -> Floats:
        return np.hstack([network.model.decide(bags) for network in self._networks])

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        return np.hstack([network.instance_scores(bag, how) for network in self._networks])

    def _arrays(self) -> Arrays:
        first, networks = self._networks[0].fitted, [one.network for one in self._networks]
        arrays = {name: [getattr(n, name) for n in networks] for name in Network._fields}
        arrays["objective"] = [one.objective for one in self._networks]
        return {**arrays, "pooling": first.pooling, "origin": first.origin, "unit": first.unit}

    def _from_arrays(self, arrays: Arrays) -> None:
        shared = str(arrays["pooling"]), arrays["origin"], float(arrays["unit"])
        self._networks = [
            Pooling(
                Model(Network(*(arrays[name][k] for name in Network._fields)), *shared), objective
            )
            for k, objective in enumerate(arrays["objective"].tolist())
        ]
