"""MILES: every training instance is a prototype, and a 1-norm SVM keeps a few."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from milviz._parameters import generator
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.fitting import QUADRATIC, LinearModel, Similarities, dense_bytes, train_miles
from milviz.models import LinearClassifier

_BYTES_PER_SIMILARITY = 250  # the solver holds several sparse copies of the matrix


@dataclass(eq=False, repr=False, kw_only=True)
class MILES(LinearClassifier):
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
        generator(self.random_state)  # unused, but checked like any other parameter
        models = [train_miles(bags, p, self.gamma, self.C, costs) for p in against_the_rest(codes)]
        self.gamma_, self.prototypes_ = models[0].gamma, np.vstack([m.prototypes for m in models])
        if not len(self.prototypes_) and np.ptp(bags.instances, axis=0).any():
            message = "MILES kept no prototype, so it gives every bag one label. Raise C."
            warnings.warn(message, stacklevel=4)
        own = block_diag(*(model.weights[None, :-1] for model in models))  # a row for each problem
        weights = np.column_stack([own, [model.weights[-1] for model in models]])
        self._model = LinearModel([Similarities(self.prototypes_, self.gamma_)], weights)

    def _bytes_needed(self, bags: Bags) -> float:
        return _BYTES_PER_SIMILARITY * bags.n_instances * len(bags) + 4 * dense_bytes(bags)
