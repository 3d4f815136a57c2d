"""MILIS: describe a bag by its similarity to prototypes, one instance chosen from every bag.

All N training instances are stacked; bag j owns rows offsets[j]:offsets[j + 1].
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from milviz._numerics import blockwise, squared_distances, stack, typical
from milviz._types import BagList, Floats, Indices, Labels
from milviz.maths import svm
from milviz.maths._steps import Step
from milviz.maths.density import density_of_negatives, first_prototypes
from milviz.maths.svm import Costs, hinge_loss

__all__ = [
    "MILISStep",
    "candidate_losses",
    "decide",
    "distances_to_bags",
    "similarity",
    "steps",
    "train",
]


class Model(NamedTuple):
    prototypes: Floats  # (n_prototypes, d)
    gamma: float
    weights: Floats  # (n_prototypes + 1,), with the bias last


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


def all_distances(bags: BagList) -> Floats:
    """From every instance to every bag, (N, n_bags)."""
    instances, offsets = stack(bags)
    return distances_to_bags(instances, instances, offsets)


def similarities(bags: BagList, prototypes: Floats, gamma: float) -> Floats:
    """Each bag's vector, (n_bags, n_prototypes)."""
    return similarity(distances_to_bags(prototypes, *stack(bags)), gamma).T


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


def moves(
    distances: Floats, offsets: Indices, gamma: float, positions: Indices, weights: Floats,
    y: Labels, *, costs: Costs = 1.0,
) -> Iterator[tuple[int, Floats]]:  # fmt: skip
    """For each bag in turn: the best position for its prototype, and the loss of each candidate."""
    scores = svm.scores(similarity(distances[offsets[:-1] + positions], gamma).T, weights)
    signs = svm.signs_of(y)
    for j, current in enumerate(positions.tolist()):
        candidates = similarity(distances[offsets[j] : offsets[j + 1]], gamma)
        losses, new_scores = candidate_losses(candidates, current, weights[j], scores, signs, costs)
        is_better = losses.min() < losses[current] * (1 - 1e-12)  # a tie keeps the current one
        best = int(losses.argmin()) if is_better else current
        scores = new_scores[best]
        yield best, losses


def move_prototypes(*arguments: Any) -> Indices:
    """Where `moves` leaves the prototypes."""
    return np.array([best for best, _ in moves(*arguments)])


class Steps(NamedTuple):
    """A faster piece, or one that keeps a record, may take the place of a plain step."""

    distances: Callable[..., Floats] = all_distances
    density: Callable[..., Any] = density_of_negatives
    first_prototypes: Callable[..., Indices] = first_prototypes
    svm: Callable[..., Floats] = svm.fit
    move_prototypes: Callable[..., Indices] = move_prototypes
    similarities: Callable[..., Floats] = similarities


PLAIN = Steps()


def train(
    bags: BagList, y: Labels, gamma: float | None = None, beta: float | None = None,
    C: float = 10.0, max_iter: int = 20, step: Steps = PLAIN,
) -> Model:  # fmt: skip
    """Choose a prototype in each bag, and learn an SVM, from labels of 0 or 1."""
    instances, offsets = stack(bags)
    distances = step.distances(bags)
    gamma = gamma or scale_gamma(distances)
    densities = step.density(bags, y, distances, beta)
    chosen = step.first_prototypes(densities, y)
    for n_rounds in range(max_iter + 1):
        rows = offsets[:-1] + chosen
        vectors = similarity(distances[rows], gamma).T
        weights = step.svm(vectors, y, C)
        if n_rounds == max_iter:
            break
        moved = step.move_prototypes(distances, offsets, gamma, chosen, weights, y)
        if np.array_equal(moved, chosen):
            break
        chosen = moved
    return Model(instances[rows], gamma, weights)


def decide(model: Model, bags: BagList, step: Steps = PLAIN) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    vectors = step.similarities(bags, model.prototypes, model.gamma)
    return svm.scores(vectors, model.weights)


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


@dataclass
class Recorder:
    """Takes the place of the two steps of the loop, and tells `watch` what each one does."""

    solve: Callable[[Floats, Floats, Floats], Floats]  # vectors, signs and the weights so far
    watch: Callable[[MILISStep], object]
    costs: Costs = 1.0
    progress: Callable[[Iterator[Any]], Iterable[Any]] = iter

    def steps(self, choose: Callable[..., Indices], **others: Any) -> Steps:
        def begin(*arguments: Any) -> Indices:
            start = choose(*arguments)
            self.last: MILISStep = Train(0, start, np.zeros(len(start) + 1), np.inf)
            return start

        own = {"svm": self._svm, "move_prototypes": self._move, **others}
        return Steps(first_prototypes=begin, **own)

    def _svm(self, vectors: Floats, y: Labels, C: float) -> Floats:
        signs, self._C = svm.signs_of(y), C

        def objective(weights: Floats) -> float:
            return svm.objective(weights, svm.scores(vectors, weights), signs, C, self.costs)

        # A solver stops near the optimum, so its answer must beat the one that we have.
        old = self.last.weights
        weights = min(self.solve(vectors, signs, old), old, key=objective)
        self._record(Train(self.last.iteration, self.last.prototypes, weights, objective(weights)))
        return weights

    def _move(self, *arguments: Any) -> Indices:
        before, q = self.last, self.last.objective
        chosen, weights = np.array(before.prototypes), before.weights
        iteration = before.iteration + 1
        for j, (best, losses) in enumerate(self.progress(moves(*arguments, costs=self.costs))):
            previous, chosen[j] = int(chosen[j]), best
            q -= self._C * (losses[previous] - losses[best])
            self._record(Update(iteration, chosen, weights, q, j, previous, losses))
        if np.array_equal(chosen, before.prototypes):  # a record ends in a training
            self._record(Train(iteration, chosen, weights, q))
        return chosen

    def _record(self, step: MILISStep) -> None:
        self.last = step
        self.watch(step)


def steps(
    bag_distances: Floats,
    offsets: Indices,
    signs: Floats,
    start: Indices,
    *,
    gamma: float,
    C: float,
    solve: Callable[[Floats, Floats], Floats],
    max_iter: int = 20,
    costs: Costs = 1.0,
) -> Iterator[MILISStep]:
    """Each step of the loop in `train`, from the prototypes `start`. The last is a training."""
    record: list[MILISStep] = []
    given = Recorder(lambda vectors, y, _: solve(vectors, y), record.append, costs).steps(
        lambda *_: np.array(start), distances=lambda _: bag_distances, density=lambda *_: None
    )
    train(np.split(bag_distances, offsets[1:-1]), signs > 0, gamma, None, C, max_iter, given)
    return iter(record)
