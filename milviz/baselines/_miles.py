"""MILES: every training instance is a prototype, and a 1-norm SVM keeps a few."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from milviz._parameters import generator, number_or_scale, positive_number
from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags, against_the_rest
from milviz.fitting import LinearModel, Similarities, refuse_if_too_big
from milviz.maths import milis
from milviz.models import InstanceScorer

_BYTES_PER_SIMILARITY = 250  # the solver holds several sparse copies of the matrix


@dataclass(eq=False, repr=False, kw_only=True)
class MILES(InstanceScorer):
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
    max_memory_gb: float = 2.0

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        C = positive_number("C", self.C)
        generator(self.random_state)  # unused, but checked like any other parameter
        n_bytes = _BYTES_PER_SIMILARITY * bags.n_instances * len(bags)
        refuse_if_too_big("MILES", n_bytes, self.max_memory_gb)
        distances = milis.distances_to_bags(bags.instances, bags.instances, bags.offsets)
        self.gamma_ = number_or_scale("gamma", self.gamma) or milis.scale_gamma(distances)
        vectors = milis.similarity(distances, self.gamma_).T
        weights = np.array([one_norm_svm(vectors, p, C * costs) for p in against_the_rest(codes)])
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

    def _score_instances(self, bag: Floats) -> Floats:
        return self._model.drops(bag)


def one_norm_svm(vectors: Floats, positive: Mask, C: Floats) -> Floats:
    """Minimise ||w||₁ + Σ C max(0, 1 - y (w·z + b)), with a C for each bag; the bias is last.

    We solve the dual linear program, which has one variable per bag: maximise Σ a subject to
    |Σ a y z| ≤ 1 for each prototype, Σ a y = 0 and 0 ≤ a ≤ C. Its multipliers are w and b.
    """
    signs = np.where(positive, 1.0, -1.0)
    rows = sparse.csr_array(vectors.T * signs)
    solution = linprog(  # type: ignore[call-overload]  # the stubs leave out sparse matrices
        -np.ones(len(signs)),
        A_ub=sparse.vstack([rows, -rows]),
        b_ub=np.ones(2 * rows.shape[0]),
        A_eq=signs[None],
        b_eq=[0],
        bounds=np.column_stack([0 * C, C]),
        options={"presolve": False},
    )
    if not solution.success:
        raise ValueError(f"MILES's linear program failed ({solution.message}). Lower C.")
    above, below = np.split(solution.ineqlin.marginals, 2)
    return np.append(below - above, -solution.eqlin.marginals)
