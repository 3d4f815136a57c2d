"""Encode, then a linear SVM: what every method that turns bags into vectors ends with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np

from milviz._parameters import positive_number
from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags, against_the_rest
from milviz.fitting._encodings import Encoding
from milviz.fitting._instance_scores import score_instances
from milviz.maths import svm

_EXACT_UP_TO = 500_000  # multiplications; beyond them, conjugate gradients are quicker
_SAFE_UP_TO = 1e5  # a bound on the condition number, so that rounding stays below 1e-10
_BLOCK = 50_000  # numbers


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Each encoding reads its own view of the bags, or all read one. Their vectors are joined."""

    encodings: Sequence[Encoding]
    weights: Floats  # a row for each two-class problem, with the bias last

    def vectors(self, *views: Bags) -> Floats:
        parts = [encoding.encode(bags) for encoding, bags in zip(self.encodings, cycle(views))]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def decide(self, *views: Bags) -> Floats:
        """(n_bags, n_problems)."""
        if len(self.encodings) == 1:
            return self.encodings[0].decide(views[0], self.weights.T)
        return svm.scores(self.vectors(*views), self.weights.T)

    def instance_scores(self, bag: Floats, how: str | None = None) -> Floats:
        """(n, n_problems), where every encoding reads this one bag."""
        parts = [encoding.toggled(bag, weights) for encoding, weights in self._parts()]
        bias = self.weights[:, -1]
        return score_instances(bag, lambda part: sum((own(part) for own in parts), bias), how)

    def of_view(self, view: int) -> "LinearModel":
        """The model as it scores a bag whose other views are empty."""
        encoding, weights = list(self._parts())[view]
        return LinearModel([encoding], np.column_stack([weights.T, self.weights[:, -1]]))

    def _parts(self) -> Iterator[tuple[Encoding, Floats]]:
        ends = np.cumsum([encoding.length for encoding in self.encodings])
        return zip(self.encodings, np.split(self.weights.T, ends), strict=False)


def fit_svms(vectors: Floats, codes: Indices | Mask, C: float, costs: svm.Costs = 1.0) -> Floats:
    """`maths.svm.fit`, with a row of weights for each two-class problem."""
    signs = map(svm.signs_of, against_the_rest(codes))
    return np.array([train_svm(vectors, y, C, costs=costs) for y in signs])


def train_svm(
    vectors: Floats, signs: Floats, C: float, start: Floats | None = None, costs: svm.Costs = 1.0
) -> Floats:
    """`maths.svm.train`, with the solver that suits the size."""
    C = positive_number("C", C)
    if vectors.size * min(vectors.shape) <= _EXACT_UP_TO:
        return svm.train(vectors.astype(float), signs, C, start, costs=costs, solve=_directly)
    rows: Any = _Rows(vectors)
    return svm.train(rows, signs, C, start, costs=costs, solve=_conjugate_gradients, tol=1e-8)


def _directly(vectors: Floats, signs: Floats, prices: Floats, near: Floats) -> Floats:
    """`maths.svm.least_squares` by the smaller set of normal equations, where those are safe."""
    short, roots = vectors[prices > 0], np.sqrt(2 * prices[prices > 0])
    z, targets = np.empty((len(short), len(near))), roots * signs[prices > 0]
    z[:, :-1], z[:, -1] = roots[:, None] * short, roots
    if not np.vdot(z, z) < _SAFE_UP_TO:
        return svm.least_squares(vectors, signs, prices, near)
    if len(z) < len(near):
        return np.asarray(np.linalg.solve(z @ z.T + np.eye(len(z)), targets) @ z)
    return np.linalg.solve(z.T @ z + np.eye(len(near)), targets @ z)


class _Rows:
    """A matrix that is only ever copied, or made float64, a cache-sized block at a time."""

    def __init__(self, vectors: Floats) -> None:
        self.vectors, self.shape = vectors, vectors.shape

    def __matmul__(self, weights: Floats) -> Floats:
        return np.concatenate([z @ weights for _, z in self.blocks(np.arange(self.shape[0]))])

    def blocks(self, rows: Indices) -> Iterator[tuple[Indices, Floats]]:
        length = 1 + _BLOCK // self.shape[1]
        for some in (rows[start : start + length] for start in range(0, len(rows), length)):
            yield some, self.vectors[some].astype(float, copy=False)


def _conjugate_gradients(rows: Any, signs: Floats, prices: Floats, near: Floats) -> Floats:
    """`maths.svm.least_squares` roughly, from `near`: until a tenth of the gradient is left."""
    chosen = np.flatnonzero(prices)
    kept = list(rows.blocks(chosen)) if len(chosen) * len(near) < 20 * _BLOCK else None

    def gradient(w: Floats, targets: Floats) -> Floats:
        total = w.copy()
        for some, z in kept or rows.blocks(chosen):
            pulls = 2 * prices[some] * (svm.scores(z, w) - targets[some])
            total[:-1] += pulls @ z
            total[-1] += pulls.sum()
        return total

    w, residual, zeros = near.copy(), -gradient(near, signs), np.zeros(len(signs))
    direction, left = residual.copy(), residual @ residual
    enough = left / 100
    for _ in range(10 * len(w)):
        if not left > enough:
            break
        curved = gradient(direction, zeros)  # the Hessian times the direction
        rate = left / (direction @ curved)
        w, residual = w + rate * direction, residual - rate * curved
        before, left = left, residual @ residual
        direction = residual + left / before * direction
    return w
