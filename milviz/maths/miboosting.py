"""MIBoosting: AdaBoost in which a bag's error is the share of its instances that are wrong."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from milviz._types import Floats, Indices
from milviz.maths._steps import Step

__all__ = ["Round", "log_loss", "steps"]


@dataclass(frozen=True, eq=False)
class Round(Step):
    name: ClassVar[str] = "round"
    weights: Floats  # W, of each bag, as the learner was given them
    learner: Any
    errors: Floats  # e, of each bag
    say: float  # c, the weight of the learner's votes
    next_weights: Floats


def log_loss(weights: Floats, errors: Floats, say: float) -> float:
    """log Σ W exp(c (2e - 1)), which a round makes as small as it can."""
    return float(np.log(weights @ np.exp(say * (2 * errors - 1))))


def steps(
    learn: Callable[[Indices, Floats], tuple[Any, Indices]],
    minimise: Callable[[Callable[[float], float]], float],
    sizes: Indices,
    signs: Indices,
    weights: Floats,
    n_rounds: int,
) -> Iterator[Round]:
    """Each bag has a size, a sign of ±1 and a weight; the weights sum to 1.

    `learn(guesses, weights)` gives a weak learner, and its vote of ±1 on each instance.
    """
    guesses, firsts = np.repeat(signs, sizes), sizes.cumsum() - sizes
    for index in range(n_rounds):
        learner, votes = learn(guesses, np.repeat(weights / sizes, sizes) * sizes.sum())
        errors = np.add.reduceat(votes != guesses, firsts, dtype=float) / sizes
        if np.all(errors <= 0.5) or weights @ (2 * errors - 1) > -1e-9:  # c is infinite, or 0
            if index == 0:  # there must be one learner
                yield Round(weights, learner, errors, 1.0, weights)
            return
        say = minimise(partial(log_loss, weights, errors))
        grown = weights * np.exp(say * (2 * errors - 1))
        yield Round(weights, learner, errors, say, grown / grown.sum())
        weights = grown / grown.sum()
