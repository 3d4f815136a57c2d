"""The representative codebook: centroids chosen with the labels' help, in place of k-means."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from milviz._numerics import squared_distances
from milviz._types import BagList, Floats, Indices, Mask

__all__: list[str] = []  # reached through milviz.RepresentativeCodebook

Chooser = Callable[[Floats, int], Floats]  # points, count -> that many stand-ins for them


def summed_distances(points: Floats, representatives: Floats) -> Floats:
    """D(x) = Σ ||x - r|| over the representatives r: large where x looks like no negative."""
    sums: Floats = np.sqrt(squared_distances(points, representatives)).sum(axis=1)
    return sums


class Codebook(NamedTuple):
    """The centroids, and what each step on the way to them found."""

    representatives: Floats  # (n, d)
    distances: dict[int, Floats]  # for each positive bag, D(x) of each of its instances
    bags: Indices  # (m,): whose picks are kept, largest D first
    picks: Floats  # (m, d)
    centroids: Floats  # (K, d)
    origins: tuple[str, ...]  # of each centroid: "negative", "positive" or "pooled"


def codebook(
    bags: BagList,
    positive: Mask,
    choose: Chooser,
    n_negatives: int,
    n_positives: int | None,
    counts: dict[str, int],
) -> Codebook:
    """Represent the negatives, pick from each positive bag, keep the best picks, and reduce.

    `counts` says how many centroids to take from "negative", "positive" and "pooled" (both).
    """

    def at_most(points: Floats, count: int) -> Floats:
        return points if len(points) <= count else choose(points, count)

    negatives = np.vstack([bags[j] for j in np.flatnonzero(~positive)])
    representatives = at_most(negatives, n_negatives)
    distances = {
        int(j): summed_distances(bags[j], representatives) for j in np.flatnonzero(positive)
    }
    kept = sorted(distances, key=lambda j: -distances[j].max())[:n_positives]
    picks = np.array([bags[j][distances[j].argmax()] for j in kept])

    pools = {"negative": representatives, "positive": picks}
    pools["pooled"] = np.vstack([representatives, picks])
    parts = {origin: at_most(pools[origin], k) for origin, k in counts.items() if k > 0}
    origins = tuple(origin for origin, part in parts.items() for _ in part)
    centroids = np.vstack(list(parts.values()))
    return Codebook(representatives, distances, np.array(kept), picks, centroids, origins)
