"""MIBoosting: AdaBoost in which a bag's error is the share of its instances that are wrong."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from milviz._numerics import stack
from milviz._types import BagList, Floats, Labels
from milviz.maths.svm import Costs

_LARGEST_SAY = 50.0


class Round(NamedTuple):
    weights: Floats  # W, of each bag, as the learner was given them
    learner: Any
    errors: Floats  # e, of each bag
    say: float  # c, the weight of the learner's votes
    next_weights: Floats


def log_loss(weights: Floats, errors: Floats, say: float) -> float:
    """log Σ W exp(c (2e - 1)), which a round makes as small as it can."""
    return float(np.log(weights @ np.exp(say * (2 * errors - 1))))


def best_say(weights: Floats, errors: Floats) -> float:
    """The c with the least loss. Its slope only rises, so halving the interval finds it."""
    low, high, margins = 0.0, _LARGEST_SAY, 2 * errors - 1
    for _ in range(40):
        middle = (low + high) / 2
        is_falling = weights @ (margins * np.exp(middle * margins)) < 0
        low, high = (middle, high) if is_falling else (low, middle)
    return low


def train(
    bags: BagList, y: Labels, learn: Callable[..., Any], n_rounds: int = 50, costs: Costs = 1.0
) -> list[Round]:
    """Boost weak learners, which `learn` fits, on bags whose labels are 0 or 1."""
    instances, offsets = stack(bags)
    sizes, rounds = np.diff(offsets), list[Round]()
    guesses = np.where(y, 1, -1).repeat(sizes)
    weights = np.broadcast_to(costs, len(bags)) / np.broadcast_to(costs, len(bags)).sum()
    for _ in range(n_rounds):
        learner = learn(instances, guesses, (weights / sizes).repeat(sizes) * sizes.sum())
        is_wrong = learner.predict(instances) != guesses
        errors = np.add.reduceat(is_wrong, offsets[:-1], dtype=float) / sizes
        if np.all(errors <= 0.5) or weights @ (2 * errors - 1) > -1e-9:  # c is infinite, or 0
            return rounds or [Round(weights, learner, errors, 1.0, weights)]
        say = best_say(weights, errors)
        grown = weights * np.exp(say * (2 * errors - 1))
        rounds.append(Round(weights, learner, errors, say, grown / grown.sum()))
        weights = grown / grown.sum()
    return rounds


def votes(model: list[Round], instances: Floats) -> Floats:
    """Σ c h(x) for each instance."""
    return np.asarray(sum(now.say * now.learner.predict(instances) for now in model))


def decide(model: list[Round], bags: BagList) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    instances, offsets = stack(bags)
    return np.asarray(np.add.reduceat(votes(model, instances), offsets[:-1]) / np.diff(offsets))
