"""A MILIS run, cut into the snapshots that get a frame."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from milviz._parameters import positive_number, whole_number
from milviz._types import Floats, Indices
from milviz._words import numbers
from milviz.fitting import Density, MilisTraining, Similarities, similarity_model
from milviz.maths import milis, svm
from milviz.maths.milis import MILISStep, Update
from milviz.walkthroughs._run.prepared import PreparedBags

_FEATURED_PER_KIND = 2


@dataclass(frozen=True, eq=False)
class Move:
    """A prototype that moved. Steps that change nothing are not kept: there may be very many."""

    bag: int
    previous: int
    position: int
    losses: Floats
    gain: float


@dataclass(frozen=True, eq=False)
class Snapshot:
    kind: str  # "train", "move" (one featured bag) or "fold" (all bags up to the next such one)
    iteration: int
    prototypes: Indices  # afterwards
    weights: Floats
    n_past: int  # how many points of the objective's history lie behind it
    bags: range = range(0)
    moves: tuple[Move, ...] = ()


class MilisRun:
    def __init__(
        self,
        data: PreparedBags,
        training: MilisTraining,
        density: Density,
        start: Any,
        gamma: float | str,
        C: float,
        max_iter: int,
    ) -> None:
        self.data, self.distances = data, training.distances
        self.gamma, self.C = training.gamma(gamma), positive_number("C", C)
        self.trainings: list[MILISStep] = []
        self.rounds: list[list[Move]] = []  # the moves that follow each training
        history: list[tuple[float, float, int]] = []

        def watch(step: MILISStep) -> None:
            if not isinstance(step, Update):
                self.trainings.append(step)
                self.rounds.append([])
                history.append((step.iteration, step.objective, -1))
            elif (position := int(step.prototypes[step.bag])) != step.previous:
                gain = history[-1][1] - step.objective
                self.rounds[-1].append(Move(step.bag, step.previous, position, step.losses, gain))
                time = step.iteration - 1 + (step.bag + 1) / (len(data.bags) + 1)
                history.append((time, step.objective, step.bag))

        steps, rounds = (
            training.steps(density, start, watch, C),
            whole_number("max_iter", max_iter, 0),
        )
        model = milis.train(data.bags, data.positive, self.gamma, density.beta, C, rounds, steps)
        self.times, self.objectives, self.movers = map(np.array, zip(*history, strict=True))
        self.start, self.final = self.trainings[0].prototypes, self.trainings[-1]
        self.model = similarity_model(model)
        self.converged = len(self.rounds) > 1 and not self.rounds[-2]

    def similarities(self, prototypes: Indices) -> Floats:
        """Each training bag's vector, (n_bags, n_bags)."""
        rows = self.data.bags.offsets[:-1] + prototypes
        return milis.similarity(self.distances[rows], self.gamma).T

    @cached_property
    def accuracies(self) -> Floats:
        """On the unseen bags, at each of the `snapshots`."""
        bags, rows = self.data.unseen_bags or self.data.bags, self.data.bags.offsets[:-1]
        chosen = np.array([rows + snapshot.prototypes for snapshot in self.snapshots])
        used, columns = np.unique(chosen, return_inverse=True)
        vectors = Similarities(self.data.points[used], self.gamma).encode(bags)
        pairs = zip(columns, self.snapshots, strict=True)
        scores = np.array([svm.scores(vectors[:, own], then.weights) for own, then in pairs])
        return np.asarray(((scores > 0) == self.data.unseen_positive).mean(axis=1))

    def reach(self, move: Move) -> tuple[bool, float]:
        """How striking a move is: that of a positive bag first, then how far it goes."""
        ends = self.data.bags[move.bag][[move.previous, move.position]]
        return bool(self.data.positive[move.bag]), float(np.linalg.norm(ends[1] - ends[0]))

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        """The longest and the most gainful moves are featured; the bags between them fold."""
        listed = set(self.data.listed.tolist())
        candidates = [move for moves in self.rounds for move in moves if move.bag in listed]
        # A move is only worth a frame if the loss, as written, is seen to fall.
        candidates = [
            m for m in candidates if len(set(numbers(m.losses[[m.previous, m.position]]))) > 1
        ]
        featured = [
            move
            for merit in (self.reach, attrgetter("gain"))
            for move in sorted(candidates, key=merit, reverse=True)[:_FEATURED_PER_KIND]
        ]
        snapshots, n_past = [], 0
        for training, moves in zip(self.trainings, self.rounds, strict=True):
            prototypes, weights, n_past = training.prototypes, training.weights, n_past + 1
            snapshots.append(Snapshot("train", training.iteration, prototypes, weights, n_past))
            if training is self.final:
                break
            own = [move.bag for move in moves if move in featured]
            cuts = sorted({0, len(prototypes), *own, *(bag + 1 for bag in own)})
            for bags in map(range, cuts, cuts[1:]):
                made = tuple(move for move in moves if move.bag in bags)
                prototypes, n_past = prototypes.copy(), n_past + len(made)
                prototypes[[move.bag for move in made]] = [move.position for move in made]
                kind = "move" if bags.start in own else "fold"
                iteration = training.iteration + 1
                snapshots.append(Snapshot(kind, iteration, prototypes, weights, n_past, bags, made))
        return snapshots
