"""The representative codebook: its parameters, and the ways to reduce many points to few."""

from typing import Any

import numpy as np
from numpy.random import Generator

from milviz._numerics import squared_distances, typical
from milviz._parameters import generator, one_of, whole_number
from milviz._types import Floats, Mask, Seed
from milviz.bags import (
    Bags,
    against_the_rest,
    check_bags,
    check_centres,
    check_labels,
    class_numbers,
)
from milviz.maths import density, kmeans
from milviz.maths.representatives import Codebook, codebook


def by_kmeans(points: Floats, count: int, rng: Generator) -> Floats:
    """The centroids of k-means, which are means rather than instances."""
    start = kmeans.best_start(points, count, rng, n_starts=10 if points.size < 100_000 else 1)
    return kmeans.settle(points, start)


def by_farthest(points: Floats, count: int, rng: Generator) -> Floats:
    """The most central point, then each time the point farthest from those chosen."""
    central = squared_distances(points, points.mean(axis=0, keepdims=True)).argmin()
    return _spread_out(points, count, int(central), np.ones(len(points)))


def by_density(points: Floats, count: int, rng: Generator) -> Floats:
    """The densest point, then each time the one with most density × distance from those chosen.

    Density alone would take all its points from the top of one hill.
    """
    sample = points[rng.permutation(len(points))[:1000]]
    beta = 3 / np.sqrt(typical(squared_distances(sample, sample)))
    log_f = density.log_density(points, sample, beta)
    return _spread_out(points, count, int(log_f.argmax()), np.exp(log_f - log_f.max()))


def at_random(points: Floats, count: int, rng: Generator) -> Floats:
    return points[rng.choice(len(points), count, replace=False)]


def _spread_out(points: Floats, count: int, first: int, weights: Floats) -> Floats:
    chosen, nearest = [first], np.full(len(points), np.inf)
    while len(chosen) < count:
        nearest = np.minimum(nearest, squared_distances(points, points[chosen[-1:]])[:, 0])
        chosen.append(int(np.argmax(weights * np.sqrt(nearest))))
    return points[chosen]


CHOOSERS = {
    "kmeans": by_kmeans,
    "farthest": by_farthest,
    "density": by_density,
    "random": at_random,
}
SOURCES = ("both", "positive", "negative", "pooled")


class Representatives:
    """`milviz.RepresentativeCodebook` adds scikit-learn's conventions, and describes it."""

    def __init__(
        self,
        n_negatives: int = 10,
        *,
        n_positives: int | None = None,
        source: str = "both",
        method: str = "kmeans",
    ) -> None:
        self.n_negatives = n_negatives
        self.n_positives = n_positives
        self.source = source
        self.method = method

    def choose(self, bags: Any, y: Any, n_clusters: int, random_state: Seed = None) -> Floats:
        """The centroids for these labelled bags, one per row."""
        checked = check_bags(bags)
        problems = against_the_rest(class_numbers(check_labels(y, checked)))
        runs = (self.run(checked, positive, n_clusters, random_state) for positive in problems)
        return np.vstack([run.centroids for run in runs], dtype=float)

    def run(self, bags: Bags, positive: Mask, n_clusters: int, random_state: Seed) -> Codebook:
        """For one two-class problem."""
        total = check_centres("n_clusters", n_clusters, bags.n_instances)
        source, m = one_of("source", self.source, SOURCES), self.n_positives
        method, rng = CHOOSERS[one_of("method", self.method, CHOOSERS)], generator(random_state)
        halves = {"negative": total - total // 2, "positive": total // 2}
        return codebook(
            bags,
            positive,
            lambda points, count: method(points, count, rng),
            n_negatives=whole_number("n_negatives", self.n_negatives),
            n_positives=None if m is None else whole_number("n_positives", m),
            counts=halves if source == "both" else {source: total},
        )
