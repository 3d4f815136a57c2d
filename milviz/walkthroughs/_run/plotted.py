"""What every story starts from: the bags as the method sees them, and one in the spotlight."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from milviz._methods import Method
from milviz._palette import label_shapes
from milviz._parameters import flag, whole_number
from milviz._types import Floats, Indices, Labels, Mask, Seed
from milviz._words import count, short_names, shortened
from milviz.bags import Bags, assign_folds, check_bags, check_labels, most_folds
from milviz.datasets import is_known
from milviz.drawing import Axis
from milviz.fitting import fit_rescaling, has_unit_length, kmeans_start
from milviz.walkthroughs._run.inputs import (
    MOST_NUMBERS,
    TOO_FEW,
    Split,
    checked_view,
    evenly,
    part_of,
    why_untested,
)
from milviz.walkthroughs._run.sample import Sample, sample_of

if TYPE_CHECKING:
    from milviz.walkthroughs._view import View

MOST_INSTANCES, MOST_IN_A_BAG, MOST_LISTED, MOST_BAGS = 900, 36, 48, 200


@dataclass(frozen=True, eq=False)
class CloseUp:
    """One bag, seen close up."""

    name: str
    instances: Floats
    witnesses: Mask | None
    positive: bool | None  # None if it has no label
    index: int | None = None  # among the training bags; None if it is unseen
    first_row: int = 0
    weights: Floats | None = None  # if it has any, a large bag is thinned to its heaviest
    role: str = "one"  # or "other", for the bag that it is compared with
    is_test_bag: bool = False  # which the reader drew

    @cached_property
    def drawn(self) -> Indices:
        if self.weights is not None:
            return np.sort(np.argsort(-self.weights, kind="stable")[:MOST_IN_A_BAG])
        return evenly(np.arange(len(self.instances)), MOST_IN_A_BAG)

    @property
    def points(self) -> Floats:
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


class Held(NamedTuple):
    """A frame, and its view when it was last touched: that must not move under the finger."""

    frame: str
    x: Axis
    y: Axis
    directions: Floats | None = None  # of the view, if the bags are not flat


class Editing(NamedTuple):
    """What an explorer adds to its bags."""

    positive: Any  # the label, even when no bag has it
    axes: tuple[Axis, Axis] | None  # of 2-D bags in their own units, whatever happens to the bags
    held: Held | None = None
    tool: str = ""  # while the reader is drawing
    test_bag: Floats | None = None
    is_dragging: bool = False  # then maps are coarser, and nobody can read a tooltip


class PlottedData:
    """`bags` and `points` are rescaled as in the estimator; `train` and `raw` are as given."""

    view: "View"  # set only once the method has run, so that no number can depend on it

    def __init__(
        self,
        method: Method,
        given: Split,
        settings: Mapping[str, Any],
        editing: Editing | None = None,
    ) -> None:
        self.method, self.given, self.settings, self.editing = method, given, settings, editing
        self.positive_label = editing.positive if editing else given.train.positive
        self.reveal = flag("reveal", settings.get("reveal", False))
        self.wanted_view = checked_view(settings.get("view"), given.train.feature_names)
        bag = self._checked_position(settings.get("bag"))
        self.sample = self._sample(bag, settings.get("start"))
        self.train, self.unseen = self.sample.data, given.unseen

        checked = check_bags(self.train.bags, names=self.train.bag_ids)
        self.standardize, self.pca_energy = settings.get("standardize"), settings.get("pca_energy")
        if self.standardize is None:
            self.standardize = checked.n_features != 2 and "auto"
        if self.standardize == "auto":
            self.standardize = not has_unit_length(checked)
        self.rescaling = fit_rescaling(checked, self.standardize, self.pca_energy)
        self.raw, self.bags = checked.instances, self.rescaling.apply(checked)
        self.points = np.asarray(self.bags.instances, dtype=float)
        self.is_flat = checked.n_features == 2 and self.pca_energy is None  # the page is the space

        self.classes = np.unique(check_labels(self.train.y, checked, need_two_classes=not editing))
        self.positive: Mask = self.train.y == self.positive_label
        index = self._typical(self.positive) if bag is None else self.sample.bags.searchsorted(bag)
        self.focus = self.close_up(int(index))
        self._starts: dict[tuple[int, str], Floats] = {}

    @property
    def n_features(self) -> int:
        """That the method sees, which after PCA are components."""
        return self.bags.n_features

    @cached_property
    def feature_names(self) -> list[str]:
        if self.pca_energy is not None:
            return [f"PC {column + 1}" for column in range(self.n_features)]
        return short_names(self.train.feature_names, 14)

    @property
    def is_dragged(self) -> bool:
        return self.editing is not None and self.editing.is_dragging

    def kmeans_start(self, name: str, K: int, random_state: Seed) -> Floats:
        """Found once, since side by side miVLAD and miFV both begin there."""
        key = whole_number(name, K), repr(random_state)
        if key not in self._starts or not isinstance(random_state, int):
            self._starts[key] = kmeans_start(self.pool, name, K, random_state)
        return self._starts[key]

    def for_method(self, method: Method) -> "PlottedData":
        """The same bags, or the sample of them that another method needs."""
        sample = sample_of(self.train, self.positive, method, None)
        if len(sample.bags) < len(self.train):
            return PlottedData(method, self.given, self._rescaling_settings, self.editing)
        same = copy.copy(self)
        same.method, same.sample = method, sample
        return same

    def swapped(self) -> "PlottedData":
        """With the other class as the positive one."""
        label = self.train.y[~self.positive].tolist()[0]
        editing = self.editing and self.editing._replace(positive=label)
        return PlottedData(self.method, self.given.with_positive(label), self.settings, editing)

    def folds(self, method: Method | None = None) -> Iterator["PlottedData"]:
        """Up to three ways to test on some of the bags; none if no honest split exists."""
        data = self.given.train
        positive, editing = data.y == self.positive_label, Editing(self.positive_label, None)
        n_folds = 0 if why_untested(data, positive) else min(3, most_folds(positive, data.groups))
        for fold in range(n_folds):
            test = assign_folds(positive, data.groups, n_folds) == fold
            given = Split(part_of(data, ~test), part_of(data, test))
            given = given._replace(positive_is_guess=self.given.positive_is_guess)
            yield PlottedData(method or self.method, given, self._rescaling_settings, editing)

    @property
    def _rescaling_settings(self) -> dict[str, Any]:
        return {"standardize": self.standardize, "pca_energy": self.pca_energy}

    @property
    def is_tested(self) -> bool:
        """Whether there are unseen bags with labels."""
        return self.unseen is not None and self.unseen._has_labels

    @property
    def why_untested(self) -> str:
        """For when no accuracy can be shown."""
        return why_untested(self.given.train, self.given.train.y == self.positive_label) or TOO_FEW

    def locate(self, row: int) -> tuple[int, int]:
        """The user's training bag, and the position in it, of one of the `points`."""
        if not 0 <= row < len(self.points):
            raise ValueError("That point is not one of the training bags.")
        bag = self.bags.owner(row)
        return int(self.sample.bags[bag]), int(row - self.bags.offsets[bag])

    @property
    def all_points(self) -> Floats:
        return np.vstack([self.points, self.new_bag.instances]) if self.new_bag else self.points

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
        index = int(others.argmax()) if self.editing else self._typical(others)
        return replace(self.close_up(index), role="other")

    @cached_property
    def unseen_bags(self) -> Bags | None:
        if self.unseen is None:
            return None
        return self.rescaling.apply(check_bags(self.unseen.bags, to_compute=True))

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
            return CloseUp(
                "your test bag", drawn, None, None, None, len(self.points), is_test_bag=True
            )
        if self.unseen is None or self.unseen_bags is None:
            return None
        index, truth = self.new_bag_index, self.unseen.witnesses if self.reveal else None
        return CloseUp(
            "the unseen bag",
            np.asarray(self.unseen_bags[index], dtype=float),
            None if truth is None else truth[index],
            bool(self.unseen_positive[index]) if self.is_tested else None,
            first_row=len(self.points),
        )

    @cached_property
    def witnesses(self) -> Mask | None:
        return None if (truth := self.train.witnesses) is None else np.concatenate(truth)

    @cached_property
    def is_labelled(self) -> Mask:
        """Which training instances have a label of their own."""
        return is_known(np.concatenate(self.train.instance_y or [np.full(len(self.points), "")]))

    @cached_property
    def pool_rows(self) -> Indices:
        """The instances that a codebook learns from: of very many, a sample, as in an estimator."""
        n, most = len(self.points), max(MOST_INSTANCES, MOST_NUMBERS // self.n_features)
        if n <= most:
            return np.arange(n)
        return np.sort(np.random.default_rng(0).choice(n, most, replace=False))

    @cached_property
    def pool(self) -> Floats:
        is_all = len(self.pool_rows) == len(self.points)
        return self.points if is_all else self.points[self.pool_rows]

    @cached_property
    def drawn_of_pool(self) -> Indices:
        return evenly(np.arange(len(self.pool_rows)), MOST_INSTANCES)

    @cached_property
    def drawn(self) -> Indices:
        """The rows of the instances that pictures show."""
        return self.pool_rows[self.drawn_of_pool]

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
    def names(self) -> list[str]:
        """The ids, short enough for a caption."""
        return short_names(self.train.bag_ids, 24)

    @cached_property
    def note(self) -> str:
        """What the reader must know about every frame."""
        notes = []
        if self.train.variance_share is not None:
            notes.append(f"A 2-D projection with {self.train.variance_share:.0%} of the variance.")
        if len(self.classes) > 2 or self.positive_label != 1:
            rest = ", against the rest" if len(self.classes) > 2 else ""
            notes.append(f"Positive means class {shortened(self.positive_label)}{rest}.")
        notes += f"{self.given.remark} {self.sample.note}".split()
        if self.is_flat and self.unseen is not None:
            for name in np.compress(self.rescaling.scale == 0, self.train.feature_names):
                notes.append(f"{shortened(name, 40)} is constant in training, so it is ignored.")
        if self.given.set_aside:
            notes.append(f"Set aside for testing: {count(len(self.given.set_aside), 'bag')}.")
        notes.append(self._about_testing())
        if len(self.pool) < len(self.points) and self.method.pins in ("centroids", "mixture"):
            notes.append(f"The centres are learnt from {len(self.pool):,} of the instances.")
        if len(self.drawn) < len(self.points):
            notes.append(f"{len(self.drawn)} of {count(len(self.points), 'instance')} are drawn.")
        if len(self.listed) < len(self.bags) or self.bags.sizes.max() > MOST_IN_A_BAG:
            notes.append("Long lists are thinned.")
        return " ".join(filter(None, notes))

    def _about_testing(self) -> str:
        train, unseen = self.given.train, self.unseen
        if train.groups is None or not self.method.classifies:
            return ""
        if unseen is None and most_folds(train.y == self.positive_label, train.groups) < 2:
            return "No accuracy is shown: one group holds a whole class, and is never split."
        if unseen is None or unseen.groups is None:
            return ""
        shared = set(train.groups.tolist()) & set(unseen.groups.tolist())
        return (
            f"The unseen bags share {count(len(shared), 'group')} with training." if shared else ""
        )

    def close_up(self, index: int) -> CloseUp:
        rows = slice(*self.bags.offsets[index : index + 2])
        return CloseUp(
            f"bag {self.names[index]}",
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
        gaps = means[self.bags.owners]
        gaps -= self.points
        widths = np.sqrt(self.bags.means(np.square(gaps, out=gaps)))
        # Widths count as far as they set these bags apart from the others.
        apart = np.abs(widths[bags].mean(axis=0) - widths.mean(axis=0)) / (widths.std() or 1)
        looks = np.hstack([means, widths * apart])[bags]
        return int(bags[np.linalg.norm(looks - looks.mean(axis=0), axis=1).argmin()])

    def _checked_position(self, bag: object) -> int | None:
        if bag is None:
            return None
        index, n_bags = whole_number("bag", bag, minimum=0), len(self.given.train)
        if index >= n_bags:
            raise ValueError(f"bag={index}, but the training bags are 0 to {n_bags - 1}.")
        return index

    def _sample(self, bag: int | None, start: Any) -> Sample:
        """Whoever names a first prototype in every bag wants every bag to take part."""
        positive = self.given.train.y == self.positive_label
        sample = sample_of(self.given.train, positive, self.method, bag)
        names_instances = self.method.pins == "prototypes" and np.ndim(start) == 1
        if names_instances and len(start) != len(sample.bags):
            return Sample.all_of(self.given.train)
        return sample
