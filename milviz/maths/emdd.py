"""Diverse Density, and EM-DD, which climbs it.

A concept h with scales s calls an instance a witness with P(x) = exp(-Σ s² (x - h)²). A *model* is
[h, s], and all restarts run at once, one to a row. Bag j owns rows offsets[j]:offsets[j + 1].
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from milviz._numerics import squared_distances, stack
from milviz._parameters import generator
from milviz._types import BagList, Floats, Indices, Labels, Mask, Seed
from milviz.maths import kernel_svm, lbfgs
from milviz.maths._steps import Step

_AT_ONCE = 200_000  # numbers in the picks of the restarts that run together
_TINY = 1e-10  # keeps log(1 - P) finite where a negative instance sits on the concept


def bag_likelihood(places: Floats, bag: Floats, is_positive: bool, s: float) -> Floats:
    """If the concept were at each place, how likely the bag's label would be."""
    P = np.exp(-(s**2) * squared_distances(places, bag))
    no_witness: Floats = np.prod(1 - P, axis=1)
    return 1 - no_witness if is_positive else no_witness


def likeliest(models: Floats, points: Floats, offsets: Indices) -> Indices:
    """The E step: for each model, the row of each bag's instance with the largest P."""
    h, s = np.split(models, 2, axis=-1)
    distances = s**2 @ points.T**2 - 2 * h * s**2 @ points.T  # -log P, less a constant
    least = np.minimum.reduceat(distances, offsets[:-1], axis=1).repeat(np.diff(offsets), axis=1)
    rows = np.where(distances > least, len(points), np.arange(len(points)))
    return np.asarray(np.minimum.reduceat(rows, offsets[:-1], axis=1))


def loss(
    models: Floats, picks: Floats, positive: Mask, costs: Floats | float = 1.0
) -> tuple[Floats, Floats]:
    """-Σ log P over positive bags - Σ log(1 - P) over negative ones, and its gradient in [h, s]."""
    d = picks.shape[-1]
    h, s = models[..., None, :d], models[..., None, d:]
    gaps = picks - h  # (restarts, bags, d)
    squares = gaps**2
    distances = np.vecdot(squares, s**2) + _TINY  # -log P
    misses = -np.expm1(-distances)  # 1 - P
    slopes = (costs * np.where(positive, 1, 1 - 1 / misses))[..., None, :]
    gradient = 2 * np.concatenate([-(s**2) * (slopes @ gaps), s * (slopes @ squares)], axis=-1)
    return (costs * np.where(positive, distances, -np.log(misses))).sum(-1), gradient[..., 0, :]


@dataclass(frozen=True, eq=False)
class Round(Step):
    name = "round"
    models: Floats  # (restarts, 2d)
    picks: Indices  # (restarts, n_bags)
    losses: Floats  # (restarts,)


def steps(
    points: Floats,
    offsets: Indices,
    positive: Mask,
    starts: Floats,
    max_iter: int = 10,
    costs: Floats | float = 1.0,
) -> Iterator[Round]:
    """From h at each of `starts` and s = 1, E and M by turns while the loss falls by 1% or more."""
    models = np.hstack([starts, np.ones_like(starts)])
    picks = likeliest(models, points, offsets)
    losses, climbing = loss(models, points[picks], positive, costs)[0], np.arange(len(starts))
    yield Round(models, picks, losses)
    for _ in range(max_iter):
        on_the_picks = partial(loss, picks=points[picks[climbing]], positive=positive, costs=costs)
        tried = lbfgs.minimise(on_the_picks, models[climbing], n_steps=20, tol=1e-4)  # the M step
        new_picks = likeliest(tried, points, offsets)
        new_losses = loss(tried, points[new_picks], positive, costs)[0]
        is_better, goes_on = new_losses < losses[climbing], new_losses < 0.99 * losses[climbing]
        for old, new in [(models, tried), (picks, new_picks), (losses, new_losses)]:
            old[climbing[is_better]] = new[is_better]
        yield Round(models, picks, losses)
        climbing = climbing[goes_on]
        if not len(climbing):
            return


class Concept(NamedTuple):
    h: Floats
    s: Floats
    picks: Indices
    loss: float

    def scores(self, points: Floats) -> Floats:
        """log(2 P), which is above 0 where P is above one half."""
        return np.asarray(np.log(2) - (points - self.h) ** 2 @ self.s**2)


class Model(NamedTuple):
    concept: Concept
    climbs: list[list[Concept]]


def train(
    bags: BagList, y: Labels, n_start_bags: int = 3, max_starts: int = 60,
    max_iter: int = 10, random_state: Seed = 0, costs: Floats | float = 1.0,
) -> Model:  # fmt: skip
    """Find the likeliest concept, from bags whose labels are 0 or 1."""
    rng = generator(random_state)
    start_bags = rng.permutation(np.flatnonzero(y))[:n_start_bags]
    starts = rng.permutation(np.vstack([bags[j] for j in sorted(start_bags)]))[:max_starts]
    climbs = list(climb_from_each(starts, bags, y, max_iter, costs))
    best = min((climb[-1] for climb in climbs), key=lambda concept: concept.loss)
    return Model(best, climbs)


def decide(model: Model, bags: BagList) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    instances, offsets = stack(bags)
    scores = model.concept.scores(instances)
    return np.maximum.reduceat(scores, offsets[:-1])


def climb_from_each(
    starts: Floats, bags: BagList, y: Labels, max_iter: int, costs: Floats | float
) -> Iterator[list[Concept]]:
    """For each start, its concept at first and after each round that brought a gain."""
    instances, offsets = stack(bags)
    # In units of the median distance, s = 1 is a start at which P does not underflow.
    origin = instances.mean(axis=0, dtype=float)
    unit = np.sqrt(kernel_svm.scale_gamma(instances - origin))
    points, starts = (instances - origin) * unit, (starts - origin) * unit
    together = 1 + _AT_ONCE // (len(bags) * len(origin))
    for some in np.split(starts, range(together, len(starts), together)):
        rounds = list(steps(points, offsets, np.asarray(y, dtype=bool), some, max_iter, costs))
        for row in range(len(some)):
            climb: list[Concept] = []
            for now in rounds:
                if not climb or now.losses[row] < climb[-1].loss:
                    h, s = now.models[row].reshape(2, -1)
                    h, s = h / unit + origin, np.abs(s) * unit
                    climb.append(Concept(h, s, now.picks[row], now.losses[row]))
            yield climb
