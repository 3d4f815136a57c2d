"""A Gaussian mixture with diagonal covariances, fitted by expectation-maximisation."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from milviz._numerics import beyond_rounding, squared_distances
from milviz._parameters import matching_rows
from milviz._types import Floats, Seed
from milviz.maths import kmeans
from milviz.maths._steps import Step, read_only

__all__ = ["EMStep", "Mixture", "e_step", "fit", "m_step", "steps"]


class Mixture(NamedTuple):
    weights: Floats  # (K,)
    means: Floats  # (K, d)
    variances: Floats  # (K, d)


def e_step(points: Floats, mixture: Mixture) -> tuple[Floats, float]:
    """Each point's posteriors g(k), (n, K), and the mean log-likelihood of the points."""
    log_joint = np.column_stack(  # log π_k N(x | μ_k, σ_k²)
        [
            np.log(pi) - (np.log(2 * np.pi * var).sum() + (points - mean) ** 2 @ (1 / var)) / 2
            for pi, mean, var in zip(*mixture, strict=True)
        ]
    )
    largest = log_joint.max(axis=1, keepdims=True)  # taken out, or far points would give 0 / 0
    joint = np.exp(log_joint - largest)
    evidence = joint.sum(axis=1, keepdims=True)
    return joint / evidence, float(np.mean(largest + np.log(evidence)))


def m_step(points: Floats, posteriors: Floats, floor: Floats | float = 0.0) -> Mixture:
    """Each component refitted to all the points, weighted by its posteriors."""
    shares = posteriors + 1e-15  # a component that no point wants keeps a defined mean
    counts = shares.sum(axis=0)  # N_k = Σ g(k)
    shares = (shares / counts).T  # (K, n); each row sums to 1
    means = shares @ points  # μ_k = Σ g(k) x / N_k
    variances = [g @ (points - mean) ** 2 for g, mean in zip(shares, means, strict=True)]
    return Mixture(counts / counts.sum(), means, np.array(variances) + floor)


def variance_floor(points: Floats) -> Floats:
    """What is added to every variance so that no component collapses, (d,).

    A thousandth of each feature's variance. A constant feature has no scale of its own, and
    takes the whole of a typical one's, so that a later change in it is not infinitely surprising.
    """
    variances = np.var(points - points[0], axis=0, dtype=float)  # exactly 0 where constant
    varies = beyond_rounding(np.sqrt(variances), points[0].astype(float)) & (variances > 1e-200)
    return np.where(varies, variances / 1000, variances[varies].mean() if varies.any() else 1.0)


def round_start(points: Floats, centroids: Floats) -> Mixture:
    """The mixture that k-means has in mind: equal weights, and round components of one size."""
    variance = squared_distances(points, centroids).min(axis=1).mean() / points.shape[1]
    weights = np.full(len(centroids), 1 / len(centroids))
    return Mixture(weights, centroids, np.full(centroids.shape, variance) + variance_floor(points))


@dataclass(frozen=True, eq=False)
class EMStep(Step):
    iteration: int
    mixture: Mixture
    posteriors: Floats  # (n, K); in an M step, the ones that it fitted to
    log_likelihood: float  # of `mixture`, per point


class Expect(EMStep):
    name: ClassVar[str] = "E"


class Maximize(EMStep):
    name: ClassVar[str] = "M"


def steps(
    points: Floats,
    start: Mixture,
    max_iter: int = 100,
    tol: float = 1e-3,
    floor: Floats | float | None = None,
) -> Iterator[EMStep]:
    """E, M, E, ... until the log-likelihood gains less than `tol`. The last step is an E step."""
    points, _ = matching_rows(points, start.means, "start.means")
    floor = variance_floor(points) if floor is None else floor
    mixture = Mixture(*map(read_only, start))
    posteriors, likelihood = e_step(points, mixture)
    yield Expect(0, mixture, posteriors, likelihood)
    for iteration in range(1, max_iter + 1):
        mixture = Mixture(*map(read_only, m_step(points, posteriors, floor)))
        next_posteriors, next_likelihood = e_step(points, mixture)
        yield Maximize(iteration, mixture, posteriors, next_likelihood)
        yield Expect(iteration, mixture, next_posteriors, next_likelihood)
        if abs(next_likelihood - likelihood) < tol:
            return
        posteriors, likelihood = next_posteriors, next_likelihood


def fit(points: Floats, n_components: int, random_state: Seed = 0) -> Mixture:
    """The mixture that EM ends at, from where k-means ended."""
    start = round_start(points, kmeans.fit(points, n_components, random_state))
    (last,) = deque(steps(points, start), maxlen=1)
    return last.mixture
