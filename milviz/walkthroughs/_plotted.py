"""What every walkthrough starts from: the bags, the axes, and which bag is in the spotlight."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from milviz._methods import WALKTHROUGHS
from milviz._palette import label_shapes
from milviz._parameters import flag, whole_number
from milviz._types import Floats, Indices, Labels, Mask
from milviz._words import count, numbers, shortened
from milviz.bags import Bags, check_bags, check_labels
from milviz.drawing import LEFT, Axis, equal_axes
from milviz.fitting import fit_rescaling
from milviz.walkthroughs._inputs import Split, evenly, split

MOST_INSTANCES, MOST_IN_A_BAG, MOST_LISTED, MOST_BAGS = 900, 30, 48, 200


@dataclass(frozen=True, eq=False)
class CloseUp:
    """One bag, seen close up."""

    name: str
    instances: Floats
    witnesses: Mask | None
    positive: bool | None  # None for a bag that the reader drew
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
    def shape(self) -> str:
        return str(label_shapes(bool(self.positive)))

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def links(self, groups: Any = None) -> list[str]:
        """For each drawn instance: itself, then the group that it belongs to."""
        groups = [self.link] * len(self.drawn) if groups is None else groups
        return [f"i{key} {group}" for key, group in zip(self.keys, groups, strict=True)]


class Editing(NamedTuple):
    """What an explorer adds to its bags."""

    positive: Any  # the label, even when no bag has it
    axes: tuple[Axis, Axis]  # they stand still, whatever happens to the bags
    held: tuple[str, Axis, Axis] | None = None  # a frame, and its view when it was last touched
    tool: str = ""  # while the reader is drawing
    test_bag: Floats | None = None


class PlottedData:
    def __init__(
        self, given: Split, bag: object = None, reveal: bool = False, editing: Editing | None = None
    ) -> None:
        self.given, self.editing, self.reveal = given, editing, flag("reveal", reveal)
        self.train, self.unseen = train, _ = given[:2]
        checked = check_bags(train.bags, names=train.bag_ids)
        # As in an estimator, a feature that is constant in training is held at that value.
        self.rescaling = fit_rescaling(checked, standardize=False, pca_energy=None)
        self.bags: Bags = self.rescaling.apply(checked)
        self.points = np.asarray(self.bags.instances, dtype=float)
        self.classes: Labels = np.unique(
            check_labels(train.y, checked, need_two_classes=not editing)
        )
        self.positive_label = editing.positive if editing else train.positive
        self.positive: Mask = train.y == self.positive_label
        self.focus = self.close_up(self._typical(self.positive) if bag is None else self._at(bag))
        self.x, self.y = editing.axes if editing else self.axes_round(self.all_points)

    @classmethod
    def of(
        cls, walkthrough: str, data: Any, bag: object, reveal: bool, unseen: Any = None
    ) -> "PlottedData":
        if isinstance(data, PlottedData):
            return data
        return cls(split(WALKTHROUGHS[walkthrough], data, unseen), bag, reveal)

    def axes_round(self, points: Floats, margin: float = 0.05) -> tuple[Axis, Axis]:
        return equal_axes(
            points, LEFT, [shortened(n, 40) for n in self.train.feature_names], margin
        )

    @property
    def all_points(self) -> Floats:
        return np.vstack([self.points, *([self.new_bag.instances] if self.new_bag else [])])

    @cached_property
    def targets(self) -> Labels:
        """The labels that the walkthrough's estimator is fitted on."""
        if len(self.classes) == 2:
            return self.train.y
        return np.where(self.positive, f"{self.positive_label}", f"not {self.positive_label}")

    @property
    def positive_target(self) -> Any:
        return self.targets[self.positive][0].item()

    @cached_property
    def other_bag(self) -> CloseUp:
        """A bag of the other class."""
        others = self.positive != self.focus.positive
        # In an explorer the most typical bag would change under the reader's finger.
        return self.close_up(int(others.argmax()) if self.editing else self._typical(others))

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
        if self.editing and self.editing.test_bag is not None:
            drawn = self.rescaling.apply(check_bags([self.editing.test_bag]))[0]
            return CloseUp("your test bag", drawn, None, None, first_row=len(self.points))
        if self.unseen is None or self.unseen_bags is None:
            return None
        index, truth = self.new_bag_index, self.unseen.witnesses if self.reveal else None
        return CloseUp(
            "the unseen bag",
            np.asarray(self.unseen_bags[index], dtype=float),
            None if truth is None else truth[index],
            bool(self.unseen_positive[index]),
            first_row=len(self.points),
        )

    @cached_property
    def witnesses(self) -> Mask | None:
        return None if (truth := self.train.witnesses) is None else np.concatenate(truth)

    @cached_property
    def drawn(self) -> Indices:
        """The rows of the instances that pictures show."""
        return evenly(np.arange(len(self.points)), MOST_INSTANCES)

    @cached_property
    def listed(self) -> Indices:
        """The bags that get a row of their own in a list or matrix: positive ones first."""
        sides = (np.flatnonzero(side) for side in (self.positive, ~self.positive))
        chosen = np.concatenate([evenly(side, MOST_LISTED // 2) for side in sides])
        bags = np.union1d(chosen, [self.focus_index])
        return bags[np.argsort(~self.positive[bags], kind="stable")]

    @property
    def focus_index(self) -> int:
        return self.focus.index or 0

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
        if len(self.classes) > 2 or self.positive_label != 1:
            rest = ", against the rest" * (len(self.classes) > 2)
            notes.append(f"Positive means class {shortened(self.positive_label)}{rest}.")
        notes += self.given.remark.split()
        for axis, varies in zip((self.x, self.y), self.rescaling.scale, strict=True):
            if not varies and self.unseen is not None:
                notes.append(f"{axis.label} is constant in training, so it is ignored.")
        if self.given.set_aside:
            notes.append(f"Set aside for testing: {count(len(self.given.set_aside), 'bag')}.")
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
        """The wanted bag with the most usual mean and width; of a handy size, if any is."""
        handy = wanted & (self.bags.sizes >= 4) & (self.bags.sizes <= MOST_IN_A_BAG)
        bags = np.flatnonzero(handy if handy.any() else wanted if wanted.any() else ~wanted)
        means = self.bags.means(self.points)
        widths = np.sqrt(self.bags.means((self.points - means[self.bags.owners]) ** 2))
        # Widths count as far as they set these bags apart from the others.
        apart = np.abs(widths[bags].mean(axis=0) - widths.mean(axis=0)) / (widths.std() or 1)
        looks = np.hstack([means, widths * apart])[bags]
        return int(bags[np.linalg.norm(looks - looks.mean(axis=0), axis=1).argmin()])

    def _at(self, bag: object) -> int:
        index = whole_number("bag", bag, minimum=0)
        if index >= len(self.bags):
            raise ValueError(f"bag={index}, but the training bags are 0 to {len(self.bags) - 1}.")
        return index
