"""The SVM with a kernel: f(x) = Σ a_i k(x_i, x) + b, where a_i has the sign of y_i.

It minimises ½ ||w||² + Σ price · max(0, 1 - y f), through its dual.
"""

import numpy as np

from milviz._numerics import squared_distances, typical
from milviz._types import Floats

_SAMPLE = 1000


def scale_gamma(points: Floats) -> float:
    """1 / the median squared distance between points."""
    sample = points[:: 1 + len(points) // _SAMPLE]
    return 1 / typical(squared_distances(sample, sample))


def gaussian_kernel(points: Floats, others: Floats, gamma: float) -> Floats:
    """exp(-γ ||x - x'||²), (n_points, n_others), made in place: this is the quadratic array."""
    kernel = squared_distances(points, others)
    kernel *= -gamma
    np.exp(kernel, out=kernel)
    return kernel


def train(kernel: Floats, signs: Floats, prices: Floats, tol: float = 1e-3) -> Floats:
    """Each point's a, and then b, by SMO with the pairs of Fan, Chen and Lin (2005)."""
    low, high = np.minimum(0, signs * prices), np.maximum(0, signs * prices)
    a, errors, own = np.zeros(len(signs)), signs.astype(float), kernel.diagonal()  # y - Σ a k
    for _ in range(1000 * len(signs)):
        # Σ a stays 0, so one a rises as another falls: the pair that promises the most.
        can_rise, can_fall = np.where(a < high, errors, -np.inf), np.where(a > low, errors, np.inf)
        i = can_rise.argmax()
        gaps = np.maximum(errors[i] - can_fall, 0)
        if gaps.max() < tol:
            break
        curvatures = np.maximum(own[i] + own - 2 * kernel[i], 1e-12)
        j = (gaps * gaps / curvatures).argmax()
        step = min(gaps[j] / curvatures[j], high[i] - a[i], a[j] - low[j])
        a[i], a[j] = min(a[i] + step, high[i]), max(a[j] - step, low[j])
        errors -= step * (kernel[i] - kernel[j])
    on_margin = (low + 1e-12 * prices < a) & (a < high - 1e-12 * prices)
    b = errors[on_margin].mean() if on_margin.any() else (can_rise.max() + can_fall.min()) / 2
    return np.append(a, b)
