"""MILES: every training instance is a prototype, and a 1-norm SVM keeps a few."""

import warnings
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz._parameters import generator, number_or_scale, positive_number
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.fitting import QUADRATIC, LinearModel, Similarities, dense_bytes, miles_corners
from milviz.maths import milis
from milviz.models import BagClassifier

_BYTES_PER_SIMILARITY = 250  # the solver holds several sparse copies of the matrix


@dataclass(eq=False, repr=False, kw_only=True)
class MILES(BagClassifier):
    """MILES (Chen, Bi and Wang 2006): a sparse linear SVM on similarities to all instances.

    Parameters
    ----------
    gamma : how fast similarity falls with squared distance; "scale" is as in `MILIS`.
    C : the price of the hinge loss against ||w||₁; smaller keeps fewer prototypes.
    max_memory_gb : refuse data that would need more.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : unused; accepted so that methods can be swapped.

    Attributes
    ----------
    prototypes_ : (n_kept, d), the instances with a weight other than zero, as rescaled.
    coef_, intercept_ : their weights, one row per two-class problem, and the biases.
    gamma_ : the value used.
    """

    gamma: float | str = "scale"
    C: float = 1.0

    _why_large = QUADRATIC

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        C = positive_number("C", self.C)
        generator(self.random_state)  # unused, but checked like any other parameter
        distances = milis.distances_to_bags(bags.instances, bags.instances, bags.offsets)
        self.gamma_ = number_or_scale("gamma", self.gamma) or milis.scale_gamma(distances)
        vectors = milis.similarity(distances, self.gamma_).T
        runs = (miles_corners(vectors, positive, C * costs) for positive in against_the_rest(codes))
        weights = np.array([deque(corners, maxlen=1)[0].weights for corners in runs])
        kept = np.flatnonzero(weights[:, :-1].any(axis=0))
        if not kept.size and np.ptp(vectors, axis=0).any():
            message = "MILES kept no prototype, so it gives every bag one label. Raise C."
            warnings.warn(message, stacklevel=3)
        self.prototypes_ = bags.instances[kept]
        self.coef_, self.intercept_ = self._sign * weights[:, kept], self._sign * weights[:, -1]
        encoding = Similarities(self.prototypes_, self.gamma_)
        self._model = LinearModel([encoding], weights[:, [*kept, -1]])

    def bag_vectors(self, bags: Any) -> Floats:
        """Each bag's similarity to `prototypes_`, which `coef_` weighs: a row for each bag."""
        return self._model.vectors(*self._prepare(bags))

    def _decide(self, bags: Bags) -> Floats:
        return self._model.decide(bags)

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        return self._model.instance_scores(bag, how)

    def _bytes_needed(self, bags: Bags) -> float:
        return _BYTES_PER_SIMILARITY * bags.n_instances * len(bags) + 4 * dense_bytes(bags)
