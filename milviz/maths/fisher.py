"""The Fisher vector: describe a bag by how it would like the mixture to change."""

import numpy as np
from numpy.typing import ArrayLike

from milviz._parameters import matching_rows
from milviz._types import Floats
from milviz.maths.gmm import Mixture, e_step

__all__ = ["fisher_terms", "fisher_vector"]


def fisher_terms(bag: Floats, mixture: Mixture) -> Floats:
    """What each instance adds, (n, K, 1 + d + d): its pull on each weight, mean and width."""
    g = e_step(bag, mixture)[0][:, :, None]  # posteriors, (n, K, 1)
    pi = mixture.weights[:, None]  # the weights π, (K, 1)
    u = (bag[:, None] - mixture.means) / np.sqrt(mixture.variances)  # (n, K, d)

    heavier = (g - pi) / np.sqrt(pi)
    shifted = g * u / np.sqrt(pi)
    wider = g * (u**2 - 1) / np.sqrt(2 * pi)
    return np.concatenate([heavier, shifted, wider], axis=2)


def fisher_vector(
    bag: ArrayLike, weights: ArrayLike, means: ArrayLike, variances: ArrayLike
) -> Floats:
    """The gradient of the bag's log-likelihood, times F^(-1/2), where F is the Fisher information.

    bag is (n, d), weights (K,), means and variances (K, d). The result, (K·(2d + 1),), holds
    [f_π, f_μ, f_σ] for each component in turn, and is not normalised.
    """
    bag, means = matching_rows(bag, means, "means")
    return np.ravel(fisher_terms(bag, _as_mixture(weights, means, variances)).sum(axis=0))


def pulled(mixture: Mixture, vector: Floats, rate: float) -> Mixture:
    """The mixture after one small step along a Fisher vector: the "ghost" in the pictures.

    tanh damps the step, so that each change keeps the sign of its entry and stays in view.
    """
    d = mixture.means.shape[1]
    root_pi = np.sqrt(mixture.weights)[:, None]
    f = rate * vector.reshape(len(root_pi), 1 + 2 * d) / root_pi
    sigmas = np.sqrt(mixture.variances)
    return Mixture(
        mixture.weights * np.exp(np.tanh(f[:, 0])),
        mixture.means + sigmas * 2 * np.tanh(f[:, 1 : 1 + d] / 2),
        (sigmas * np.exp(np.tanh(f[:, 1 + d :] / np.sqrt(2)) * 0.7)) ** 2,
    )


def _as_mixture(weights: ArrayLike, means: Floats, variances: ArrayLike) -> Mixture:
    pi, var = np.asarray(weights, dtype=float), np.asarray(variances, dtype=float)
    for name, values, shape in [("weights", pi, means.shape[:1]), ("variances", var, means.shape)]:
        if values.shape != shape or not np.all(values > 0):
            raise ValueError(f"{name} must have shape {shape}, like the means, and be above 0.")
    return Mixture(pi, means, var)
