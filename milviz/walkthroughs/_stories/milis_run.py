"""The steps of a MILIS run, and which of them get a frame."""

from functools import cached_property
from typing import Any

import numpy as np

from milviz._parameters import positive_number, whole_number
from milviz._types import Floats, Indices
from milviz._words import numbers
from milviz.fitting import Similarities, similarity_model
from milviz.maths import milis, svm
from milviz.maths.milis import MILISStep, Update
from milviz.walkthroughs._stories.density import DensityRun


class MilisRun:
    def __init__(
        self, first: DensityRun, start: Any, gamma: float | str, C: float, max_iter: int
    ) -> None:
        data, training, density = first.data, first.training, first.density
        self.data, self.distances = data, training.distances
        self.gamma, self.C = training.gamma(gamma), positive_number("C", C)
        self.history: list[MILISStep] = []

        def watch(step: MILISStep) -> None:
            """Turns in which the prototype stays are not kept: there may be very many."""
            if not isinstance(step, Update) or step.prototypes[step.bag] != step.previous:
                self.history.append(step)

        steps = training.steps(density, start, watch, C)
        rounds = whole_number("max_iter", max_iter, 0)
        model = milis.train(data.bags, data.positive, self.gamma, density.beta, C, rounds, steps)
        self.model = similarity_model(model)
        self.start, self.final = self.history[0].prototypes, self.history[-1]
        self.converged = len(self.history) > 1 and not isinstance(self.history[-2], Update)

    def time(self, step: MILISStep) -> float:
        """In rounds. Each ends with a training, after every bag has had its turn."""
        if isinstance(step, Update):
            return step.iteration - 1 + (step.bag + 1) / (len(self.data.bags) + 1)
        return step.iteration

    def similarities(self, prototypes: Indices) -> Floats:
        """Each training bag's vector, (n_bags, n_bags)."""
        rows = self.data.bags.offsets[:-1] + prototypes
        return milis.similarity(self.distances[rows], self.gamma).T

    @cached_property
    def accuracies(self) -> Floats:
        """On the unseen bags, after each of the steps `shown`."""
        bags, rows = self.data.unseen_bags or self.data.bags, self.data.bags.offsets[:-1]
        chosen = np.array([rows + step.prototypes for step in self.shown])
        used, columns = np.unique(chosen, return_inverse=True)
        vectors = Similarities(self.data.points[used], self.gamma).encode(bags)
        pairs = zip(columns, self.shown, strict=True)
        scores = np.array([svm.scores(vectors[:, own], then.weights) for own, then in pairs])
        return np.asarray(((scores > 0) == self.data.unseen_positive).mean(axis=1))

    def columns(self, move: Update) -> Floats:
        """The column of the matrix that a move changes, before and after: (2, n_bags)."""
        rows = self.data.bags.offsets[move.bag] + ends_of(move)
        return milis.similarity(self.distances[rows], self.gamma)

    def lifts(self, move: Update) -> Floats:
        """What it adds to each bag's score."""
        old, new = self.columns(move)
        return np.asarray(move.weights[move.bag] * (new - old))

    @cached_property
    def hops(self) -> list[Update]:
        """The move whose column comes to suit the labels most, and the one that lowers Q most."""
        listed, signs = set(self.data.listed.tolist()), svm.signs_of(self.data.positive)
        moves = [step for step in self.history if isinstance(step, Update) and step.bag in listed]
        # A move is only worth a frame if the loss, as written, is seen to fall.
        moves = [move for move in moves if len(set(numbers(move.losses[ends_of(move)]))) > 1]
        if not moves:
            return []
        return [
            max(moves, key=lambda move: signs @ self.lifts(move) / abs(move.weights[move.bag])),
            max(moves, key=lambda move: np.ptp(move.losses[ends_of(move)])),
        ]

    @cached_property
    def shown(self) -> list[MILISStep]:
        """The `hops`, the first two trainings and the last, and the step before each of those."""
        trainings = [step for step in self.history if not isinstance(step, Update)]
        stops = [self.history.index(step) for step in [*self.hops, *trainings[:2], self.final]]
        return [step for at, step in enumerate(self.history) if at in stops or at + 1 in stops]


def ends_of(move: Update) -> Indices:
    """Where in its bag the prototype was, and where it is now."""
    return np.array([move.previous, move.prototypes[move.bag]])
