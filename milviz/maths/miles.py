"""MILES's SVM: the weights with the least Q = Σ |w| + Σ price · max(0, 1 - y f).

Each training instance has a column in the vectors, as `milis.similarity` gives it. This Q makes a
linear program, at whose best corner nearly all weights are exactly 0.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from milviz._numerics import stack
from milviz._types import BagList, Floats, Labels
from milviz.maths import milis, svm
from milviz.maths._steps import Step


def objective(vectors: Floats, signs: Floats, prices: Floats, weights: Floats) -> float:
    """Q, with the bias last in `weights`."""
    gaps = np.maximum(0, 1 - signs * (vectors @ weights[:-1] + weights[-1]))
    return float(np.abs(weights[:-1]).sum() + prices @ gaps)


def promises(vectors: Floats, signs: Floats, needs: Floats) -> Floats:
    """What a unit of weight on each column would save. It costs 1, so above 1 it is worth it."""
    return np.asarray(np.abs((needs * signs) @ vectors))


@dataclass(frozen=True, eq=False)
class Corner(Step):
    name = "corner"
    weights: Floats
    needs: Floats  # (n_bags,): what Q would save if that bag's margin were nearer


def steps(vectors: Floats, signs: Floats, prices: Floats) -> Iterator[Corner]:
    """The simplex method. It keeps one unknown for each bag, and swaps one of them at a time."""
    (n, N), gains = vectors.shape, signs[:, None] * np.column_stack([vectors, np.ones(len(signs))])
    # Each bag has an equation y f + gap - spare = 1. Unknowns are ≥ 0, so w and b get two each.
    columns = np.hstack([gains, -gains, np.eye(n), -np.eye(n)])
    costs = np.concatenate([np.ones(N), [0], np.ones(N), [0], prices, np.zeros(n)])
    kept, inverse = 2 * (N + 1) + np.arange(n), np.eye(n)  # with no weights, every gap is 1
    targets = 1 + 1e-9 * np.sqrt(np.arange(n) / n)  # all different, or swaps could go in a circle
    for _ in range(100 * (n + N)):
        unknowns, needs = np.zeros(len(costs)), costs[kept] @ inverse
        values = inverse @ targets
        unknowns[kept] = np.where(values > 1e-6, values, 0)
        yield Corner(unknowns[: N + 1] - unknowns[N + 1 : 2 * (N + 1)], needs)
        savings = needs @ columns - costs
        best = savings.argmax()
        rates = inverse @ columns[:, best]  # how fast the others fall as that one grows
        falling = np.flatnonzero(rates > 1e-8 * max(1, rates.max()))
        if savings[best] < 1e-8 * max(1, prices.max()) or not len(falling):
            return
        out = falling[(values[falling].clip(0) / rates[falling]).argmin()]  # the first to reach 0
        row = inverse[out] / rates[out]
        inverse -= np.outer(rates, row)
        kept[out], inverse[out] = best, row


class Model(NamedTuple):
    prototypes: Floats  # the instances that were kept
    gamma: float
    weights: Floats  # of those, with the bias last


def train(
    bags: BagList, y: Labels, gamma: float | None = None, C: svm.Costs = 1.0,
    solve: Callable[..., Iterator[Corner]] = steps,
) -> Model:  # fmt: skip
    """Learn which instances to keep as prototypes, from bags whose labels are 0 or 1."""
    distances = milis.all_distances(bags)
    gamma = gamma or milis.scale_gamma(distances)
    vectors = milis.similarity(distances, gamma).T
    for corner in solve(vectors, svm.signs_of(y), np.broadcast_to(C, len(bags))):
        weights = corner.weights
    kept = np.flatnonzero(weights[:-1])
    return Model(stack(bags)[0][kept], gamma, weights[[*kept, -1]])


def decide(model: Model, bags: BagList) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    vectors = milis.similarities(bags, model.prototypes, model.gamma)
    return svm.scores(vectors, model.weights)
