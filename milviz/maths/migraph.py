"""miGraph: a kernel between bags in which a crowd of similar instances counts as one."""

import numpy as np

from milviz._numerics import squared_distances
from milviz._types import Floats, Indices, Mask

__all__ = ["bag_kernel", "distances", "instance_weights", "links", "mean_distance"]


def distances(bag: Floats) -> Floats:
    """Between every two instances, (n, n)."""
    shifted = np.subtract(bag, bag[0], dtype=float)  # so that equal distances stay equal
    squared = squared_distances(shifted, shifted)
    np.fill_diagonal(squared, 0)
    return np.sqrt(squared, out=squared)


def mean_distance(apart: Floats) -> float:
    return float(apart.sum() / max(len(apart) * (len(apart) - 1), 1))


def links(bag: Floats) -> Mask:
    """An instance is linked to itself, and to those nearer than the bag's mean distance."""
    apart = distances(bag)
    linked: Mask = apart < mean_distance(apart) * (1 - 1e-12)  # a tie is not nearer
    np.fill_diagonal(linked, True)
    return linked


def instance_weights(bag: Floats) -> Floats:
    """W = 1 / links, scaled to sum to 1, (n,)."""
    weights: Floats = 1 / links(bag).sum(axis=1)
    return np.asarray(weights / weights.sum())


def bag_kernel(
    kernel: Floats, weights: Floats, firsts: Indices, other_weights: Floats, other_firsts: Indices
) -> Floats:
    """Σ W_a W_b k(x_a, x_b) for every two bags, from the `kernel` between their instances.

    `firsts` says in which row each bag begins, and `other_firsts` in which column.
    """
    kernel *= other_weights  # in place, because this is the quadratic array
    to_each_bag = np.add.reduceat(kernel, other_firsts, axis=1)
    to_each_bag *= weights[:, None]
    return np.add.reduceat(to_each_bag, firsts)
