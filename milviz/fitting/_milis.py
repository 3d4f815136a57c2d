"""MILIS on training bags: its density, first prototypes and steps, and the vectors it makes."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from milviz._numerics import squared_distances
from milviz._parameters import call, flag, number_or_scale, whole_number
from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags
from milviz.fitting._encodings import Encoding
from milviz.fitting._instance_scores import Toggled, by_pooling
from milviz.fitting._svm import LinearModel, train_svm
from milviz.fitting._users import returned_numbers
from milviz.maths import density, miles, milis, svm

_Item = TypeVar("_Item")
_RUN = 1024  # instances whose distances are worked out in one go
_PATIENCE = 3.0  # seconds


@dataclass(frozen=True, eq=False)
class Similarities(Encoding):
    """A bag's vector holds its similarity to each prototype."""

    prototypes: Floats
    gamma: float

    @property
    def length(self) -> int:  # type: ignore[override]
        return len(self.prototypes)

    def encode(self, bags: Bags) -> Floats:
        """`maths.milis.similarities`, on a run of the instances at a time."""
        nearest = np.full((len(bags), self.length), np.inf)
        for start, stop in pairwise([*range(0, bags.n_instances, _RUN), bags.n_instances]):
            met = slice(bags.owner(start), bags.owner(stop - 1) + 1)
            distances = squared_distances(bags.rows(start, stop), self.prototypes)
            least = np.minimum.reduceat(distances, np.maximum(bags.offsets[met] - start, 0))
            nearest[met] = np.minimum(nearest[met], least)
        return milis.similarity(nearest, self.gamma)

    def decide(self, bags: Bags, weights: Floats) -> Floats:
        steps = milis.Steps(similarities=lambda *_: self.encode(bags))
        return milis.decide(milis.Model(self.prototypes, self.gamma, weights), bags, steps)

    def toggled(self, bag: Floats, weights: Floats) -> Toggled:
        terms = milis.similarity(squared_distances(bag, self.prototypes), self.gamma)
        return by_pooling(terms, np.maximum, lambda vectors: vectors @ weights)


class MilisTraining:
    """What all two-class problems on these bags share: the distances, and so the cost."""

    def __init__(self, bags: Bags, progress: bool = False) -> None:
        self.bags = bags
        self._bar_due = time.monotonic() + _PATIENCE if progress else np.inf  # for all the stages

    @property
    def bytes_needed(self) -> int:
        n, n_bags, d = self.bags.n_instances, len(self.bags), self.bags.n_features
        to_bags = 10 * n * n_bags  # float64 distances, and two masks of them for beta
        blocks = 8 * (5 * max(128 * n, 10**6) + 4 * int(self.bags.sizes.max()) * n_bags)
        return to_bags + 48 * n_bags**2 + blocks + 8 * d * 5 * n

    @cached_property
    def distances(self) -> Floats:
        """Squared, from every instance to every bag, (N, n_bags)."""
        bags = self.bags
        points, distances = bags.instances, np.empty((bags.n_instances, len(bags)))
        for rows in self.runs("distances"):
            distances[rows] = milis.distances_to_bags(points[rows], points, bags.offsets)
        distances[np.arange(bags.n_instances), bags.owners] = 0  # exactly, whatever the rounding
        return distances

    def runs(self, stage: str) -> Iterator[slice]:
        runs = [slice(start, start + _RUN) for start in range(0, self.bags.n_instances, _RUN)]
        return self._with_progress(runs, len(runs), stage)

    def _with_progress(self, items: Iterable[_Item], total: int, stage: str) -> Iterator[_Item]:
        """The items, with a bar that appears only once a fit has turned out to be long."""
        remaining = iter(items)
        for done, item in enumerate(remaining, start=1):
            yield item
            if time.monotonic() >= self._bar_due:
                from tqdm import tqdm  # which the engine otherwise does without

                yield from tqdm(remaining, f"MILIS: {stage}", total, initial=done, leave=False)

    def gamma(self, given: object) -> float:
        return number_or_scale("gamma", given) or milis.scale_gamma(self.distances)

    def steps(
        self, density: "Density", start: Any, watch: Callable[[milis.MILISStep], object],
        C: float, costs: svm.Costs = 1.0,
    ) -> milis.Steps:  # fmt: skip
        """For `maths.milis.train`. They share the distances, and tell `watch` what they do."""

        def solve(vectors: Floats, signs: Floats, so_far: Floats) -> Floats:
            return train_svm(vectors, signs, C, np.array(so_far), costs)

        progress = partial(self._with_progress, total=len(self.bags), stage="prototypes")
        return milis.Recorder(solve, watch, costs, progress).steps(
            lambda *_: density.first_prototypes(start),
            distances=lambda _: self.distances,
            density=lambda *_: density.at_instances if start is None else None,
        )


def similarity_model(model: milis.Model | miles.Model) -> LinearModel:
    return LinearModel([Similarities(model.prototypes, model.gamma)], model.weights[None])


class Density:
    """The density of negatives of one two-class problem, and the prototypes to start from."""

    def __init__(
        self,
        training: MilisTraining,
        positive: Mask,
        beta: object = "scale",
        squared: object = False,
        n_neighbors: int | None = None,
    ) -> None:
        self._training, self._positive, bags = training, positive, training.bags
        self.negatives = bags.instances[~positive[bags.owners]]
        self.squared = flag("squared", squared)
        self._nearest = None if n_neighbors is None else whole_number("n_neighbors", n_neighbors)
        self.beta = number_or_scale("beta", beta) or density.scale_beta(
            training.distances, positive, squared=self.squared
        )

    def at(self, points: Floats) -> Floats:
        """log f(x)."""
        return density.log_density(
            points, self.negatives, self.beta, squared=self.squared, n_neighbors=self._nearest
        )

    @cached_property
    def at_instances(self) -> Floats:
        points = self._training.bags.instances
        return np.concatenate([self.at(points[rows]) for rows in self._training.runs("density")])

    def first_prototypes(self, start: Any = None) -> Indices:
        """By the density, unless `start` gives the positions or a rule for them."""
        bags = self._training.bags
        if start is None:
            return density.first_prototypes(bags.split(self.at_instances), self._positive)
        name, verb, given = "start", "hold", start
        if callable(start):
            name, verb = "start(bags, y)", "return"
            given = call("start", start, bags=bags.copies(), y=self._positive.astype(int))
        expected = f"{name} must {verb} {len(bags)} whole numbers: a position in each training bag"
        positions = returned_numbers(given, (len(bags),), expected)
        is_wrong = (positions < 0) | (positions >= bags.sizes) | (positions % 1 > 0)
        if is_wrong.any():
            bag = is_wrong.argmax()
            raise ValueError(
                f"{name} names instance {positions[bag]:g} of bag {bag}, which has "
                f"{bags.sizes[bag]} instances, counted from 0."
            )
        return positions.astype(np.intp)
