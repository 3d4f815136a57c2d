"""The linear SVM: the weights that minimise Q = ½ ||w||² + C Σ max(0, 1 - y f)².

The bias is the weight of a constant feature, and comes last in w. `signs` holds each y as ±1.
"""

from collections.abc import Callable

import numpy as np

from milviz._types import Floats, Mask

__all__ = ["hinge_loss", "objective", "scores", "train"]


def scores(vectors: Floats, weights: Floats) -> Floats:
    """f = w·z + b for each vector z."""
    f: Floats = vectors @ weights[:-1] + weights[-1]
    return f


def hinge_loss(scores: Floats, signs: Floats) -> Floats:
    """Σ max(0, 1 - y f)² over the bags, which run along the last axis."""
    shortfalls = np.maximum(0, 1 - signs * scores)
    loss: Floats = np.vecdot(shortfalls, shortfalls)
    return loss


def objective(weights: Floats, scores: Floats, signs: Floats, C: float) -> float:
    """Q, from the weights and the scores that they give."""
    return float(weights @ weights / 2 + C * hinge_loss(scores, signs))


def least_squares(vectors: Floats, signs: Floats, C: float, short: Mask, near: Floats) -> Floats:
    """The w with the least ½ ||w||² + C Σ (y - f)² over the `short` bags: a ridge regression.

    An exact answer has no use for the point `near` it, from which other solvers start.
    """
    z = np.column_stack([vectors[short], np.ones(short.sum())])
    u, s, vt = np.linalg.svd(z, full_matrices=False)
    weights: Floats = (signs[short] @ u * s / (s**2 + 1 / (2 * C))) @ vt
    return weights


def train(
    vectors: Floats,
    signs: Floats,
    C: float,
    start: Floats | None = None,
    *,
    solve: Callable[[Floats, Floats, float, Mask, Floats], Floats] = least_squares,
    tol: float = 1e-12,
) -> Floats:
    """Newton's method. While the same bags fall short of the margin, Q is a sum of squares."""
    w = np.zeros(vectors.shape[1] + 1) if start is None else start
    f = scores(vectors, w)
    q = objective(w, f, signs, C)
    for _ in range(1000):
        step = solve(vectors, signs, C, signs * f < 1, w) - w
        change, rate = scores(vectors, step), 1.0
        # Other bags fall short on the way there, so halve the step until Q does not rise.
        while not (new_q := objective(w + rate * step, f + rate * change, signs, C)) <= q:
            if (rate := rate / 2) < 1e-15:
                return w
        w, f, gain, q = w + rate * step, f + rate * change, q - new_q, new_q
        if gain <= tol * rate * q:
            break
    return w
