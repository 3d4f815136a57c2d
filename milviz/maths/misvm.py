"""mi-SVM and MI-SVM: guess which instances are witnesses, train an SVM, and guess again.

All N training instances are stacked; bag j owns rows offsets[j]:offsets[j + 1].
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from milviz._types import Floats, Indices, Mask
from milviz.maths._steps import Step

__all__ = ["best_only", "relabel", "steps"]

# From each point's label, as +1, -1 or 0 for "left out", to the SVM's weights, with the bias last.
Solver = Callable[[Floats], Floats]
Guesser = Callable[[Floats, Indices, Mask], Floats]


def relabel(scores: Floats, offsets: Indices, positive: Mask) -> Floats:
    """mi-SVM's next guesses: in a positive bag, what the SVM says, but at least one witness."""
    labels = np.full(len(scores), -1.0)
    for (start, stop), is_positive in zip(pairwise(offsets), positive, strict=True):
        if is_positive:
            own = scores[start:stop]
            labels[start:stop] = np.where(own > 0, 1, -1)
            labels[start + own.argmax()] = 1
    return labels


def best_only(scores: Floats, offsets: Indices, positive: Mask) -> Floats:
    """MI-SVM's: a positive bag gives only its best instance, and the others are left out."""
    labels = np.zeros(len(scores))
    for (start, stop), is_positive in zip(pairwise(offsets), positive, strict=True):
        if is_positive:
            labels[start + scores[start:stop].argmax()] = 1
        else:
            labels[start:stop] = -1
    return labels


@dataclass(frozen=True, eq=False)
class Round(Step):
    name = "round"
    labels: Floats  # that the SVM was trained on
    weights: Floats
    scores: Floats
    guesses: Floats  # the next labels


def steps(
    kernel: Floats,
    offsets: Indices,
    positive: Mask,
    labels: Floats,
    solve: Solver,
    guess: Guesser = relabel,
    max_iter: int = 20,
) -> Iterator[Round]:
    """Train on the `labels`, and guess new ones from the scores, until they stay the same."""
    for _ in range(max_iter):
        weights = solve(labels)
        scores = kernel @ weights[:-1] + weights[-1]
        guesses = guess(scores, offsets, positive)
        yield Round(labels, weights, scores, guesses)
        if np.array_equal(guesses, labels):
            return
        labels = guesses
