"""k-means by Lloyd's algorithm: assign, move, and repeat until nothing changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from milviz._numerics import squared_distances
from milviz._parameters import generator, matching_rows
from milviz._types import Floats, Indices, Seed
from milviz.maths._steps import Step

__all__ = ["KMeansStep", "assign", "fit", "inertia", "move", "steps"]


def assign(points: Floats, centroids: Floats) -> Indices:
    """The cell of each point: the index of its nearest centroid, (n,)."""
    cells: Indices = squared_distances(points, centroids).argmin(axis=-1)
    return cells


def move(points: Floats, cells: Indices, centroids: Floats) -> Floats:
    """Each centroid at the mean of its cell, (K, d). One whose cell is empty stays put."""
    members = cells == np.arange(len(centroids))[:, None]  # (K, n)
    counts = np.bincount(cells, minlength=len(centroids))[:, None]
    return np.where(counts > 0, members.astype(float) @ points / np.maximum(counts, 1), centroids)


def inertia(points: Floats, cells: Indices, centroids: Floats) -> float:
    """J = Σ ||x - c(x)||², which neither half of an iteration can raise."""
    return float(np.sum((points - centroids[cells]) ** 2))


@dataclass(frozen=True, eq=False)
class KMeansStep(Step):
    iteration: int
    centroids: Floats  # (K, d)
    cells: Indices  # (n,)
    inertia: float


class Assign(KMeansStep):
    name: ClassVar[str] = "assign"


class Move(KMeansStep):
    name: ClassVar[str] = "move"


def steps(points: Floats, start: Floats, max_iter: int = 100) -> Iterator[KMeansStep]:
    """Assign, move, assign, ... from the centroids `start`. The last step is an assignment."""
    points, centroids = matching_rows(points, start, "start")
    cells = assign(points, centroids)
    yield Assign(0, centroids, cells, inertia(points, cells, centroids))
    for iteration in range(1, max_iter + 1):
        centroids = move(points, cells, centroids)
        yield Move(iteration, centroids, cells, inertia(points, cells, centroids))
        previous, cells = cells, assign(points, centroids)
        yield Assign(iteration, centroids, cells, inertia(points, cells, centroids))
        if np.array_equal(cells, previous):
            return


def settle(points: Floats, centroids: Floats, max_iter: int = 100) -> Floats:
    """The centroids at which `steps` ends, for when nobody is watching."""
    for _ in range(max_iter):
        previous, centroids = centroids, move(points, assign(points, centroids), centroids)
        if np.array_equal(centroids, previous):
            break
    return centroids


def fit(points: Floats, n_clusters: int, random_state: Seed = 0) -> Floats:
    """The centroids that the best of ten starts ends at, (K, d)."""
    return settle(points, best_start(points, n_clusters, generator(random_state)))


def settle_each(points: Floats, starts: list[Floats]) -> list[Floats]:
    return [settle(points, start) for start in starts]


def best_start(
    points: Floats,
    n_clusters: int,
    rng: np.random.Generator,
    n_starts: int = 10,
    settle_each: Callable[[Floats, list[Floats]], list[Floats]] = settle_each,
) -> Floats:
    """Of `n_starts` random starts, the one that ends with the least inertia, (K, d).

    Among equals it takes the one that began worst, which gives the most to watch. Rows are
    ordered by where they end along the first feature, so that numbering is stable.
    """
    points = np.asarray(points, dtype=float)
    starts = [_random_start(points, n_clusters, rng, i % 2 == 0) for i in range(n_starts)]
    ends = settle_each(points, starts)
    inertias = [_least_inertia(points, end) for end in ends]
    winners = [i for i in range(n_starts) if inertias[i] <= min(inertias) * (1 + 1e-9)]
    winner = max(winners, key=lambda i: _least_inertia(points, starts[i]))
    return starts[winner][np.argsort(ends[winner][:, 0], kind="stable")]


def _least_inertia(points: Floats, centroids: Floats) -> float:
    """J with every point in the cell of its nearest centroid."""
    return float(squared_distances(points, centroids).min(axis=1).sum())


def _random_start(
    points: Floats, n_clusters: int, rng: np.random.Generator, spread_out: bool
) -> Floats:
    """K of the points: any distinct ones, or with odds by squared distance (k-means++)."""
    chosen = [int(rng.integers(len(points)))]
    nearest = np.full(len(points), np.inf)
    while len(chosen) < n_clusters:
        nearest = np.minimum(nearest, squared_distances(points, points[chosen[-1:]])[:, 0])
        odds = nearest if spread_out else np.sign(nearest)
        chosen.append(rng.choice(len(points), p=odds / odds.sum() if odds.any() else None))
    return points[chosen]
