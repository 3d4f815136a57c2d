"""MILIS: describe a bag by its similarity to prototypes, one instance chosen from every bag.

All N training instances are stacked; bag j owns rows offsets[j]:offsets[j + 1].
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from milviz._numerics import blockwise, squared_distances, typical
from milviz._types import Floats, Indices
from milviz.maths._steps import Step
from milviz.maths.svm import Costs, hinge_loss, objective

__all__ = [
    "MILISStep",
    "candidate_losses",
    "distances_to_bags",
    "hinge_loss",
    "similarity",
    "steps",
]

Solver = Callable[[Floats, Floats], Floats]  # vectors, signs -> weights, with the bias last


@blockwise
def distances_to_bags(points: Floats, instances: Floats, offsets: Indices) -> Floats:
    """min over x in B of ||x - p||², for every point p and bag B: (n_points, n_bags)."""
    return np.asarray(np.minimum.reduceat(squared_distances(points, instances), offsets[:-1], 1))


def similarity(bag_distances: Floats, gamma: float) -> Floats:
    """s(B, p) = exp(-γ min ||x - p||²): 1 if the bag holds p, near 0 if nothing in it is close."""
    return np.exp(-gamma * bag_distances)


def scale_gamma(bag_distances: Floats) -> float:
    """γ = 1 / the median squared distance from an instance to another bag."""
    return 1 / typical(bag_distances)


def candidate_losses(
    candidates: Floats,
    current: int,
    weight: float,
    scores: Floats,
    signs: Floats,
    costs: Costs = 1.0,
) -> tuple[Floats, Floats]:
    """The total loss, and every bag's score, if each candidate became its bag's prototype.

    `candidates`, (n_j, n_bags), holds each one's similarity to every bag. Only one column of the
    vectors would change, so the scores become f + w_j (z'_j - z_j).
    """
    new_scores = scores + weight * (candidates - candidates[current])
    return hinge_loss(new_scores, signs, costs), new_scores


@dataclass(frozen=True, eq=False)
class MILISStep(Step):
    iteration: int
    prototypes: Indices  # (n_bags,): positions within each bag
    weights: Floats  # (n_bags + 1,): the bias is last
    objective: float  # Q = ½ ||w||² + C Σ max(0, 1 - y f)²


class Train(MILISStep):
    name: ClassVar[str] = "train"


@dataclass(frozen=True, eq=False)
class Update(MILISStep):
    name: ClassVar[str] = "update"
    bag: int
    previous: int  # where this bag's prototype was
    losses: Floats  # (n_j,): the total loss with each candidate


def steps(
    bag_distances: Floats,
    offsets: Indices,
    signs: Floats,
    start: Indices,
    *,
    gamma: float,
    C: float,
    solve: Solver,
    max_iter: int = 20,
    costs: Costs = 1.0,
) -> Iterator[MILISStep]:
    """Train, then offer each bag a new prototype, until none moves. The last step is a training.

    `bag_distances` is (N, n_bags) and `signs` holds ±1. `solve` must minimise this very Q.
    """
    prototypes, weights = np.array(start), np.zeros(len(signs) + 1)
    moved = True
    for iteration in range(max_iter + 1):
        vectors = similarity(bag_distances[offsets[:-1] + prototypes], gamma).T
        if moved:  # a solver stops near the optimum, so its answer must beat the one we have
            options = [(w, vectors @ w[:-1] + w[-1]) for w in (solve(vectors, signs), weights)]
            weights, scores = min(
                options, key=lambda option: objective(option[0], option[1], signs, C, costs)
            )
        q = objective(weights, scores, signs, C, costs)
        yield Train(iteration, prototypes, weights, q)
        if not moved or iteration == max_iter:
            return

        moved = False
        for j, current in enumerate(prototypes.tolist()):
            candidates = similarity(bag_distances[offsets[j] : offsets[j + 1]], gamma)
            losses, new_scores = candidate_losses(
                candidates, current, weights[j], scores, signs, costs
            )
            best = losses.argmin()
            if losses[best] < losses[current] * (1 - 1e-12):  # a tie keeps the current one
                prototypes[j], scores, moved = best, new_scores[best], True
                q = objective(weights, scores, signs, C, costs)
            yield Update(iteration + 1, prototypes, weights, q, j, current, losses)
