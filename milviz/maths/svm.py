"""The linear SVM: the weights that minimise Q = ½ ||w||² + C Σ max(0, 1 - y f)².

The bias is the weight of a constant feature, and comes last in w. `signs` holds each y as ±1.
`costs` multiplies each bag's term of the sum, so that a rare class can count for more.
"""

from collections.abc import Callable

import numpy as np

from milviz._types import Floats, Labels

__all__ = ["hinge_loss", "objective", "scores", "train"]

Costs = Floats | float


def scores(vectors: Floats, weights: Floats) -> Floats:
    """f = w·z + b for each vector z."""
    f: Floats = vectors @ weights[:-1] + weights[-1]
    return f


def hinge_loss(scores: Floats, signs: Floats, costs: Costs = 1.0) -> Floats:
    """Σ max(0, 1 - y f)² over the bags, which run along the last axis."""
    shortfalls = np.maximum(0, 1 - signs * scores)
    loss: Floats = np.vecdot(costs * shortfalls, shortfalls)
    return loss


def objective(
    weights: Floats, scores: Floats, signs: Floats, C: float, costs: Costs = 1.0
) -> float:
    """Q, from the weights and the scores that they give."""
    return float(weights @ weights / 2 + C * hinge_loss(scores, signs, costs))


def least_squares(vectors: Floats, signs: Floats, prices: Floats, near: Floats) -> Floats:
    """The w with the least ½ ||w||² + Σ price (y - f)²: a ridge regression.

    An exact answer has no use for the point `near` it, from which other solvers start.
    """
    roots = np.sqrt(2 * prices)
    z = roots[:, None] * np.column_stack([vectors, np.ones(len(vectors))])
    u, s, vt = np.linalg.svd(z[prices > 0], full_matrices=False)
    weights: Floats = ((roots * signs)[prices > 0] @ u * s / (s**2 + 1)) @ vt
    return weights


def train(
    vectors: Floats,
    signs: Floats,
    C: float,
    start: Floats | None = None,
    *,
    costs: Costs = 1.0,
    solve: Callable[[Floats, Floats, Floats, Floats], Floats] = least_squares,
    tol: float = 1e-12,
) -> Floats:
    """Newton's method. While the same bags fall short of the margin, Q is a sum of squares."""
    w = np.zeros(vectors.shape[1] + 1) if start is None else start
    f = scores(vectors, w)
    q = objective(w, f, signs, C, costs)
    for _ in range(1000):
        step = solve(vectors, signs, C * costs * (signs * f < 1), w) - w
        change, rate = scores(vectors, step), 1.0
        # Other bags fall short on the way there, so halve the step until Q does not rise.
        while not (new_q := objective(w + rate * step, f + rate * change, signs, C, costs)) <= q:
            if (rate := rate / 2) < 1e-15:
                return w
        w, f, gain, q = w + rate * step, f + rate * change, q - new_q, new_q
        if gain <= tol * rate * q:
            break
    return w


def fit(vectors: Floats, y: Labels, C: float) -> Floats:
    """`train`, for labels of 0 and 1."""
    return train(vectors, signs_of(y), C)


def signs_of(y: Labels) -> Floats:
    """Labels of 0 and 1, as -1 and +1."""
    return np.where(y, 1.0, -1.0)
