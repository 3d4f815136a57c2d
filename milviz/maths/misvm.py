"""mi-SVM and MI-SVM: guess which instances are witnesses, train an SVM, and guess again.

All N training instances are stacked; bag j owns rows offsets[j]:offsets[j + 1].
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from milviz._numerics import in_blocks, stack
from milviz._types import BagList, Floats, Indices, Labels, Mask
from milviz.maths import kernel_svm, svm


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


class Machine(NamedTuple):
    """An SVM of instances."""

    points: Floats  # measured from `origin`, since far from zero a kernel cancels
    origin: Floats
    gamma: float | None  # None for the linear kernel
    weights: Floats  # one for each point, and then the bias

    def kernel(self, points: Floats) -> Floats:
        if self.gamma is None:
            return np.asarray(points @ self.points.T)
        return kernel_svm.gaussian_kernel(points, self.points, self.gamma)

    def pruned(self) -> "Machine":
        """With only the points that have a weight."""
        used = np.flatnonzero(self.weights[:-1])
        return self._replace(points=self.points[used], weights=self.weights[[*used, -1]])

    def scores(self, instances: Floats) -> Floats:
        blocks = in_blocks(instances - self.origin, len(self.weights))
        return np.concatenate([svm.scores(self.kernel(block), self.weights) for block in blocks])


class Round(NamedTuple):
    labels: Floats  # that the SVM was trained on: +1, -1, or 0 for "left out"
    machine: Machine
    scores: Floats
    guesses: Floats  # the next labels


class Model(NamedTuple):
    machine: Machine
    rounds: list[Round]


def train(
    bags: BagList, y: Labels, variant: str = "mi", kernel: str = "rbf", gamma: float | None = None,
    C: svm.Costs = 1.0, max_iter: int = 20, solve: Callable[..., Floats] = kernel_svm.train,
) -> Model:  # fmt: skip
    """Guess the instances' labels and learn an SVM by turns, from bag labels of 0 or 1."""
    offsets, rounds = stack(bags)[1], []
    machine, labels, costs = first_guess(bags, y, variant, kernel, gamma, C)
    gram = machine.kernel(machine.points)
    guess = best_only if variant == "MI" else relabel
    for _ in range(max_iter):
        machine = machine._replace(weights=fit_labelled(gram, labels, costs, solve))
        scores = svm.scores(gram, machine.weights)
        guesses = guess(scores, offsets, y)
        rounds.append(Round(labels, machine, scores, guesses))
        if np.array_equal(guesses, labels):
            break
        labels = guesses
    return Model(machine.pruned(), rounds)


def decide(model: Model, bags: BagList) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    instances, offsets = stack(bags)
    scores = model.machine.scores(instances)
    return np.maximum.reduceat(scores, offsets[:-1])


def first_guess(
    bags: BagList, y: Labels, variant: str, kernel: str, gamma: float | None, C: svm.Costs
) -> tuple[Machine, Floats, Floats]:
    """An untrained machine, and for each of its points a label and the cost of an error."""
    instances, offsets = stack(bags)
    origin, sizes = instances.mean(axis=0, dtype=float), np.diff(offsets)
    points, of_bags = instances - origin, np.broadcast_to(C, len(sizes))
    gamma = None if kernel == "linear" else gamma or kernel_svm.scale_gamma(points)
    labels, costs = svm.signs_of(y).repeat(sizes), of_bags.repeat(sizes)
    if variant == "MI":  # at first, its mean stands for a positive bag
        points = np.vstack([points, np.add.reduceat(points, offsets[:-1]) / sizes[:, None]])
        labels, costs = np.append(np.minimum(labels, 0), y), np.append(costs, of_bags)
    return Machine(points, origin, gamma, np.zeros(len(points) + 1)), labels, costs


def fit_labelled(
    gram: Floats, labels: Floats, costs: Floats, solve: Callable[..., Floats]
) -> Floats:
    """An SVM's weights, of which those of the points that are left out are 0."""
    used, weights = np.flatnonzero(labels), np.zeros(len(labels) + 1)
    own = gram if labels.all() else gram[np.ix_(used, used)]
    weights[np.append(used, -1)] = solve(own, labels[used], costs[used])
    return weights
