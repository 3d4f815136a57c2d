"""What every walkthrough starts from: the bags, the axes, and which bag is in the spotlight."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from milviz._methods import WALKTHROUGHS
from milviz._parameters import flag, whole_number
from milviz._types import Floats, Indices, Labels, Mask
from milviz._words import count, numbers, shortened
from milviz.bags import Bags, check_bags, check_labels
from milviz.datasets import BagData
from milviz.drawing import LEFT, Axis, equal_axes
from milviz.fitting import fit_rescaling
from milviz.walkthroughs._inputs import split

MOST_INSTANCES, MOST_IN_A_BAG, MOST_LISTED, MOST_BAGS = 900, 30, 48, 200


def evenly(items: Indices, most: int) -> Indices:
    """At most `most` of the items, evenly spaced."""
    if len(items) <= most:
        return items
    return np.take(items, np.linspace(0, len(items) - 1, most).astype(int))


@dataclass(frozen=True, eq=False)
class CloseUp:
    """One bag, seen close up."""

    name: str
    instances: Floats
    witnesses: Mask | None
    positive: bool
    index: int | None = None  # among the training bags; None if it is unseen
    first_row: int = 0

    @cached_property
    def drawn(self) -> Indices:
        return evenly(np.arange(len(self.instances)), MOST_IN_A_BAG)

    @property
    def xy(self) -> Floats:
        return self.instances[self.drawn]

    @property
    def keys(self) -> Indices:
        return self.first_row + self.drawn

    @property
    def link(self) -> str:
        return "unseen" if self.index is None else f"b{self.index}"

    @property
    def kind(self) -> str:
        return "positive" if self.positive else "negative"

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def links(self, groups: Any = None) -> list[str]:
        """For each drawn instance: itself, then the group that it belongs to."""
        groups = [self.link] * len(self.drawn) if groups is None else groups
        return [f"i{key} {group}" for key, group in zip(self.keys, groups, strict=True)]


class PlottedData:
    def __init__(
        self,
        train: BagData,
        unseen: BagData | None,
        *,
        bag: object = None,
        reveal: bool = False,
        axes: tuple[Axis, Axis] | None = None,
        positive_label: Any = None,
        n_set_aside: int = 0,
    ) -> None:
        self.train, self.unseen, self.reveal = train, unseen, flag("reveal", reveal)
        self.n_set_aside = n_set_aside
        checked = check_bags(train.bags, names=train.bag_ids)
        # As in an estimator, a feature that is constant in training is held at that value.
        self.rescaling = fit_rescaling(checked, standardize=False, pca_energy=None)
        self.bags: Bags = self.rescaling.apply(checked)
        self.points = np.asarray(self.bags.instances, dtype=float)
        labels = check_labels(train.y, self.bags, need_two_classes=positive_label is None)
        self.classes: Labels = np.unique(labels)
        self.positive_label = self.classes[-1] if positive_label is None else positive_label
        self.positive: Mask = labels == self.positive_label
        self.focus = self.close_up(self._typical(self.positive) if bag is None else self._at(bag))
        self.editable = axes is not None  # an explorer, which keeps its axes whatever happens
        self.x, self.y = axes or self._axes_round(self.points)

    @classmethod
    def of(
        cls, walkthrough: str, data: Any, bag: object, reveal: bool, unseen: Any = None
    ) -> "PlottedData":
        if isinstance(data, PlottedData):
            return data
        _, train, unseen, aside = split(WALKTHROUGHS[walkthrough], data, unseen)
        return cls(train, unseen, bag=bag, reveal=reveal, n_set_aside=len(aside))

    def make_room_for(self, points: Floats) -> None:
        if not self.editable:
            self.x, self.y = self._axes_round(np.vstack([self.points, points]))

    @property
    def targets(self) -> Labels:
        """The labels that the walkthrough's estimator is fitted on."""
        return self.train.y if len(self.classes) == 2 else self.positive

    @cached_property
    def other_bag(self) -> CloseUp:
        """A bag of the other class."""
        others = self.positive != self.focus.positive
        # In an explorer the most typical bag would change under the reader's finger.
        return self.close_up(int(others.argmax()) if self.editable else self._typical(others))

    @cached_property
    def unseen_bags(self) -> Bags | None:
        return None if self.unseen is None else self.rescaling.apply(check_bags(self.unseen.bags))

    @cached_property
    def unseen_positive(self) -> Mask:
        labels = np.empty(0) if self.unseen is None else self.unseen.y
        return np.asarray(labels == self.positive_label)

    @property
    def new_bag_index(self) -> int:
        """The first unseen bag of the same class as the focus, whatever is predicted for it."""
        return int(np.argmax(self.unseen_positive == self.focus.positive))

    @cached_property
    def new_bag(self) -> CloseUp | None:
        if self.unseen is None or self.unseen_bags is None:
            return None
        index, truth = self.new_bag_index, self.unseen.instance_y
        return CloseUp(
            "the unseen bag",
            np.asarray(self.unseen_bags[index], dtype=float),
            None if truth is None else _as_witnesses(truth[index], self.positive_label),
            bool(self.unseen_positive[index]),
            first_row=len(self.points),
        )

    @cached_property
    def witnesses(self) -> Mask | None:
        truth = self.train.instance_y
        return None if truth is None else _as_witnesses(np.concatenate(truth), self.positive_label)

    @cached_property
    def drawn(self) -> Indices:
        """The rows of the instances that pictures show."""
        return evenly(np.arange(len(self.points)), MOST_INSTANCES)

    @cached_property
    def listed(self) -> Indices:
        """The bags that get a row of their own in a list or matrix: positive ones first."""
        sides = (np.flatnonzero(side) for side in (self.positive, ~self.positive))
        chosen = np.concatenate([evenly(side, MOST_LISTED // 2) for side in sides])
        return self.by_label(np.union1d(chosen, [self.focus_index]))

    @property
    def focus_index(self) -> int:
        return self.focus.index or 0

    def by_label(self, bags: Indices) -> Indices:
        return bags[np.argsort(~self.positive[bags], kind="stable")]

    @cached_property
    def ids(self) -> Labels:
        return np.array(self.train.bag_ids)

    @cached_property
    def coordinates(self) -> tuple[list[str], list[str]]:
        """Of the drawn instances, as text."""
        return numbers(self.points[self.drawn, 0]), numbers(self.points[self.drawn, 1])

    @cached_property
    def note(self) -> str:
        """What the reader must know about every frame."""
        notes = []
        if self.train.variance_share is not None:
            notes.append(f"A 2-D projection with {self.train.variance_share:.0%} of the variance.")
        if len(self.classes) > 2:
            notes.append(f"Positive means class {self.positive_label}, against the rest.")
        for axis, varies in zip((self.x, self.y), self.rescaling.scale, strict=True):
            if not varies and self.unseen is not None:
                notes.append(f"{axis.label} is constant in training, so it is ignored.")
        if self.n_set_aside:
            notes.append(f"Set aside for testing: {count(self.n_set_aside, 'bag')}.")
        if len(self.drawn) < len(self.points):
            notes.append(f"{len(self.drawn)} of {count(len(self.points), 'instance')} are drawn.")
        if len(self.listed) < len(self.bags) or self.bags.sizes.max() > MOST_IN_A_BAG:
            notes.append("Long lists are thinned.")
        return " ".join(notes)

    def close_up(self, index: int) -> CloseUp:
        rows = slice(*self.bags.offsets[index : index + 2])
        return CloseUp(
            f"bag {shortened(self.train.bag_ids[index])}",
            self.points[rows],
            None if self.witnesses is None else self.witnesses[rows],
            bool(self.positive[index]),
            index,
            int(rows.start),
        )

    def _typical(self, wanted: Mask) -> int:
        """The wanted bag whose mean is most central; one of a size worth looking at, if any."""
        handy = wanted & (self.bags.sizes >= 4) & (self.bags.sizes <= MOST_IN_A_BAG)
        bags = np.flatnonzero(handy if handy.any() else wanted if wanted.any() else ~wanted)
        means = self.bags.means(self.points)[bags]
        return int(bags[np.linalg.norm(means - means.mean(axis=0), axis=1).argmin()])

    def _at(self, bag: object) -> int:
        index = whole_number("bag", bag, minimum=0)
        if index >= len(self.bags):
            raise ValueError(f"bag={index}, but the training bags are 0 to {len(self.bags) - 1}.")
        return index

    def _axes_round(self, points: Floats) -> tuple[Axis, Axis]:
        if self.new_bag:
            points = np.vstack([points, self.new_bag.instances])
        names = [shortened(name, 40) for name in self.train.feature_names]
        return equal_axes(points, LEFT, names, margin=0.05)


def _as_witnesses(truth: Labels, positive_label: Any) -> Mask:
    return np.asarray(truth > 0 if truth.dtype.kind in "biuf" else truth == positive_label)
