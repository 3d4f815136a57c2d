"""CCE: a bag is one bit for each cell that it touches. Several codebooks then vote."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from milviz._types import Floats, Indices
from milviz.maths.kmeans import assign

__all__ = ["Member", "bits", "members", "vote"]


class Member(NamedTuple):
    centroids: Floats  # (K, d)
    classifier: Any  # of bags, by their bits


def bits(points: Floats, owners: Indices, centroids: Floats) -> Floats:
    """1 where a bag has an instance in a cell, (n_bags, K). `owners` is each point's bag."""
    touched = np.zeros((owners.max() + 1, len(centroids)))
    touched[owners, assign(points, centroids)] = 1
    return touched


def members(
    cluster: Callable[[Floats, int], Floats],
    train: Callable[[Floats], Any],
    points: Floats,
    owners: Indices,
    counts: Sequence[int],
) -> Iterator[Member]:
    """For each of the `counts`, a codebook of that size and a classifier."""
    for K in counts:
        centroids = cluster(points, K)
        yield Member(centroids, train(bits(points, owners, centroids)))


def vote(scores: Floats) -> Floats:
    """The mean vote of ±1, from a row of `scores` for each member. Their mean breaks a tie."""
    votes = np.where(scores > 0, 1, -1).sum(axis=0)
    return np.asarray((votes + np.tanh(scores.mean(axis=0)) / 2) / len(scores))
