"""EM-DD on training bags: where it starts, and the concept that each restart ends at."""

from typing import NamedTuple

import numpy as np

from milviz._parameters import whole_number
from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags
from milviz.fitting._kernel_svm import kernel_gamma
from milviz.maths import emdd

_AT_ONCE = 200_000  # numbers in the picks of the restarts that run together


class Concept(NamedTuple):
    h: Floats
    s: Floats
    picks: Indices
    loss: float

    def scores(self, points: Floats) -> Floats:
        """log(2 P), which is above 0 where P is above one half."""
        return np.asarray(np.log(2) - (points - self.h) ** 2 @ self.s**2)


def climbs(
    bags: Bags,
    positive: Mask,
    n_start_bags: object,
    max_starts: object,
    max_iter: object,
    rng: np.random.Generator,
    costs: Floats | float = 1.0,
) -> list[list[Concept]]:
    """For each restart, its concept at the start and after each round that brought a gain."""
    n_bags = whole_number("n_start_bags", n_start_bags)
    n_starts, rounds = whole_number("max_starts", max_starts), whole_number("max_iter", max_iter)
    # In units of the median distance, s = 1 is a start at which P does not underflow.
    origin = bags.instances.mean(axis=0, dtype=float)
    unit = np.sqrt(kernel_gamma("scale", bags.instances - origin))
    points = (bags.instances - origin) * unit
    chosen = rng.permutation(np.flatnonzero(positive))[:n_bags]
    starts = rng.permutation(points[np.isin(bags.owners, chosen)])[:n_starts]
    together, found = 1 + _AT_ONCE // (len(bags) * bags.n_features), []
    for some in np.split(starts, range(together, len(starts), together)):
        steps = list(emdd.steps(points, bags.offsets, positive, some, rounds, costs))
        for row in range(len(some)):
            climb: list[Concept] = []
            for step in steps:
                if not climb or step.losses[row] < climb[-1].loss:
                    h, s = step.models[row].reshape(2, -1)
                    own = h / unit + origin, np.abs(s) * unit, step.picks[row], step.losses[row]
                    climb.append(Concept(*own))
            found.append(climb)
    return found
