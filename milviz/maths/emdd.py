"""Diverse Density, and EM-DD, which climbs it.

A concept h with scales s calls an instance a witness with P(x) = exp(-Σ s² (x - h)²). A *model* is
[h, s], and all restarts run at once, one to a row. Bag j owns rows offsets[j]:offsets[j + 1].
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from milviz._numerics import squared_distances
from milviz._types import Floats, Indices, Mask
from milviz.maths import lbfgs
from milviz.maths._steps import Step

__all__ = ["bag_likelihood", "likeliest", "loss", "steps"]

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
