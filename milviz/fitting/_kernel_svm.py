"""A Gaussian kernel that follows the data, and an SVM on any kernel."""

import numpy as np

from milviz._numerics import squared_distances, typical
from milviz._parameters import number_or_scale
from milviz._types import Floats, Mask
from milviz.maths import kernel_svm

_SAMPLE = 1000
_IN_NUMPY_UP_TO = 1000  # points; beyond them, scikit-learn runs the same loop faster


def kernel_gamma(gamma: object, points: Floats) -> float:
    """The number given or, for "scale", 1 / the median squared distance between points."""
    sample = points[:: 1 + len(points) // _SAMPLE]
    return number_or_scale("gamma", gamma) or 1 / typical(squared_distances(sample, sample))


def gaussian_kernel(points: Floats, others: Floats, gamma: float) -> Floats:
    """exp(-γ ||x - x'||²), (n_points, n_others), made in place: this is the quadratic array."""
    kernel = squared_distances(points, others)
    kernel *= -gamma
    np.exp(kernel, out=kernel)
    return kernel


def train_kernel_svm(kernel: Floats, positive: Mask, prices: Floats | float) -> Floats:
    """A weight for each point, and then the bias."""
    prices = np.broadcast_to(prices, len(kernel))
    if len(kernel) <= _IN_NUMPY_UP_TO:
        return kernel_svm.train(kernel, np.where(positive, 1.0, -1.0), prices)
    from sklearn.svm import SVC

    svm = SVC(kernel="precomputed").fit(kernel, positive, sample_weight=prices.copy())
    weights = np.zeros(len(kernel) + 1)
    weights[svm.support_], weights[-1] = svm.dual_coef_[0], svm.intercept_[0]
    return weights
