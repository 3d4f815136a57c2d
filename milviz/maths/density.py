"""The density of negatives, and the first prototypes that MILIS picks with it."""

import numpy as np

from milviz._numerics import blockwise, squared_distances, stack, typical
from milviz._types import BagList, Floats, Indices, Labels, Mask

__all__ = ["first_prototypes", "log_density"]


@blockwise
def log_density(
    points: Floats,
    negatives: Floats,
    beta: float,
    *,
    squared: bool = False,
    n_neighbors: int | None = None,
) -> Floats:
    """log f(x) at each point, where f(x) is the mean of exp(-β ||x - x'||) over negatives x'.

    `squared` uses ||x - x'||². With `n_neighbors`, only that many nearest negatives count.
    """
    distances = squared_distances(points, negatives) ** (1 if squared else 0.5)
    if n_neighbors is not None:
        distances = np.sort(distances)[:, :n_neighbors]
    nearest = distances.min(axis=1)  # taken out, or the sum would underflow to 0 far away
    bumps = np.exp(-beta * (distances - nearest[:, None]))
    log_f: Floats = np.log(bumps.sum(axis=1) / len(negatives)) - beta * nearest
    return log_f


def density_of_negatives(
    bags: BagList, y: Labels, bag_distances: Floats, beta: float | None = None
) -> list[Floats]:
    """log f(x) at the instances of each bag. Without a `beta`, it follows the data."""
    (instances, offsets), positive = stack(bags), np.asarray(y, dtype=bool)
    negatives = instances[~positive.repeat(np.diff(offsets))]
    log_f = log_density(instances, negatives, beta or scale_beta(bag_distances, positive))
    return np.split(log_f, offsets[1:-1])


def first_prototypes(densities: list[Floats], positive: Mask) -> Indices:
    """The least negative-looking instance of each positive bag; the most, of each negative bag."""
    bags = zip(densities, positive, strict=True)
    return np.array([f.argmin() if is_positive else f.argmax() for f, is_positive in bags])


def scale_beta(bag_distances: Floats, positive: Mask, *, squared: bool = False) -> float:
    """β = 1 / the median distance from an instance to the nearest negative in another bag.

    `bag_distances`, (N, n_bags), comes from `milis.distances_to_bags`.
    """
    elsewhere = ~positive & (bag_distances > 0)
    nearest = typical(np.min(bag_distances, axis=1, where=elsewhere, initial=np.inf))
    return 1 / nearest if squared else 1 / float(np.sqrt(nearest))
