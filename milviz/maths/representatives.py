"""The representative codebook: centroids chosen with the labels' help, in place of k-means.

All N training instances are stacked; bag j owns rows offsets[j]:offsets[j + 1].
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from milviz._numerics import squared_distances
from milviz._types import Floats, Indices, Mask
from milviz.maths._steps import Step

__all__: list[str] = []  # reached through milviz.RepresentativeCodebook

Chooser = Callable[[Floats, int], Floats]  # points, count -> that many stand-ins for them


def summed_distances(points: Floats, representatives: Floats) -> Floats:
    """D(x) = Σ ||x - r|| over the representatives r: large where x looks like no negative."""
    sums: Floats = np.sqrt(squared_distances(points, representatives)).sum(axis=1)
    return sums


@dataclass(frozen=True, eq=False)
class Negatives(Step):
    name: ClassVar[str] = "negatives"
    representatives: Floats  # (n, d)


@dataclass(frozen=True, eq=False)
class Pick(Step):
    name: ClassVar[str] = "pick"
    bag: int  # a positive bag, counted among all bags
    distances: Floats  # (n_j,): D(x) of each of its instances
    position: int  # where in the bag D is largest


@dataclass(frozen=True, eq=False)
class Keep(Step):
    name: ClassVar[str] = "keep"
    bags: Indices  # (m,): whose picks are kept, largest D first
    picks: Floats  # (m, d)


@dataclass(frozen=True, eq=False)
class Reduce(Step):
    name: ClassVar[str] = "reduce"
    centroids: Floats  # (K, d)
    origins: tuple[str, ...]  # of each centroid: "negative", "positive" or "pooled"


def steps(
    instances: Floats,
    offsets: Indices,
    positive: Mask,
    choose: Chooser,
    *,
    n_negatives: int,
    n_positives: int | None,
    counts: dict[str, int],
) -> Iterator[Negatives | Pick | Keep | Reduce]:
    """Represent the negatives, pick from each positive bag, keep the best picks, and reduce.

    `counts` says how many centroids to take from "negative", "positive" and "pooled" (both).
    """

    def at_most(points: Floats, count: int) -> Floats:
        return points if len(points) <= count else choose(points, count)

    representatives = at_most(instances[~np.repeat(positive, np.diff(offsets))], n_negatives)
    yield Negatives(representatives)

    picks = []
    for bag, (start, stop) in enumerate(pairwise(offsets)):
        if positive[bag]:
            distances = summed_distances(instances[start:stop], representatives)
            picks.append(Pick(bag, distances, int(distances.argmax())))
    yield from picks

    best = sorted(picks, key=lambda pick: -pick.distances.max())[:n_positives]
    kept = instances[[offsets[pick.bag] + pick.position for pick in best]]
    yield Keep(np.array([pick.bag for pick in best]), kept)

    pools = {"negative": representatives, "positive": kept}
    pools["pooled"] = np.vstack([representatives, kept])
    parts = {origin: at_most(pools[origin], k) for origin, k in counts.items() if k > 0}
    origins = tuple(origin for origin, part in parts.items() for _ in part)
    yield Reduce(np.vstack(list(parts.values())), origins)
