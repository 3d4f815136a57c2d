"""What every story starts from: the bags as the method sees them, and one in the spotlight."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from milviz._parameters import flag, whole_number
from milviz._types import Floats, Indices, Labels, Mask, Seed
from milviz._words import short_names
from milviz.bags import Bags, check_bags, check_labels
from milviz.datasets import RULES, BagData, is_known, shifted
from milviz.drawing import Axis
from milviz.fitting import fit_rescaling, has_unit_length, kmeans_start
from milviz.walkthroughs._run.close_up import MOST_IN_A_BAG, CloseUp
from milviz.walkthroughs._run.controls import SHIFTS
from milviz.walkthroughs._run.inputs import MOST_NUMBERS, Split, checked_view, evenly
from milviz.walkthroughs._run.method import Method
from milviz.walkthroughs._run.sample import Sample, sample_of
from milviz.walkthroughs._run.view import View

MOST_INSTANCES, MOST_LISTED, MOST_BAGS = 900, 48, 200
_MOST_IN_A_GROWN_BAG = 200


class FrozenView(NamedTuple):
    """A frame, and its view when it was last touched: that must not move under the finger."""

    frame: str
    x: Axis
    y: Axis
    directions: Floats | None = None  # of the view, if the bags are not flat


class Editing(NamedTuple):
    """What an explorer adds to its bags."""

    positive: Any  # the label, even when no bag has it
    axes: tuple[Axis, Axis] | None  # of 2-D bags in their own units, whatever happens to the bags
    frozen_view: FrozenView | None = None
    tool: str = ""  # while the reader is drawing
    test_bag: Floats | None = None
    is_dragging: bool = False  # then maps are coarser, and nobody can read a tooltip


class PreparedBags:
    """`bags` and `points` are rescaled as in the estimator; `train` and `raw` are as given."""

    view: View  # set only once the method has run, so that no number can depend on it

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
        bag = _checked_position("bag", settings.get("bag"), given.train)
        self.unseen_bag = _checked_position("unseen_bag", settings.get("unseen_bag"), given.unseen)
        self.sample = self._sample(bag, settings.get("start"))
        scene = given.toy_arguments or {}
        self.rule = scene["scene"] if scene.get("scene") in RULES else None
        self.has_marker = bool(scene.get("marker"))
        self.shifts = {n: settings[n] for n in SHIFTS if settings.get(n, SHIFTS[n]) != SHIFTS[n]}
        self.train, self.unseen = self.sample.data, self._shifted(given.unseen)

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
        self._starts: dict[tuple[int, Seed], Floats] = {}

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

    def kmeans_start(self, name: str, K: int, seed: Seed) -> Floats:
        """Found once, since side by side miVLAD and miFV both begin there."""
        key = whole_number(name, K), seed
        if key not in self._starts:
            self._starts[key] = kmeans_start(self.pool, name, K, seed)
        return self._starts[key]

    def for_method(self, method: Method) -> "PreparedBags":
        """The same bags, or the sample of them that another method needs."""
        sample = sample_of(self.train, self.positive, method, None)
        if len(sample.bags) < len(self.train):
            return PreparedBags(method, self.given, self.rescaling_settings, self.editing)
        same = copy.copy(self)
        same.method, same.sample = method, sample
        return same

    def swapped(self) -> "PreparedBags":
        """With the other class as the positive one."""
        label = self.train.y[~self.positive].tolist()[0]
        editing = self.editing and self.editing._replace(positive=label)
        return PreparedBags(self.method, self.given.with_positive(label), self.settings, editing)

    @property
    def rescaling_settings(self) -> dict[str, Any]:
        return {"standardize": self.standardize, "pca_energy": self.pca_energy}

    @property
    def is_tested(self) -> bool:
        """Whether there are unseen bags with labels."""
        return self.unseen is not None and self.unseen._has_labels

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
        """By default the first of the same class as the focus, whatever is predicted for it."""
        if self.unseen_bag is not None:
            return self.unseen_bag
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
        index, truth = self.new_bag_index, self._marked(self.unseen) if self.reveal else None
        return CloseUp(
            "the unseen bag",
            np.asarray(self.unseen_bags[index], dtype=float),
            None if truth is None else truth[index],
            bool(self.unseen_positive[index]) if self.is_tested else None,
            first_row=len(self.points),
            most=_MOST_IN_A_GROWN_BAG if self.shifts else MOST_IN_A_BAG,
            labels=self._label_names(self.unseen, index),
        )

    @property
    def followed(self) -> CloseUp:
        """The bag that the overview shows."""
        is_testing = self.shifts or self.unseen_bag is not None
        return self.new_bag if is_testing and self.new_bag else self.focus

    @cached_property
    def witnesses(self) -> Mask | None:
        return None if (truth := self.train.witnesses) is None else np.concatenate(truth)

    @cached_property
    def marked(self) -> Mask | None:
        """The instances that decide the labels: witnesses or, under another rule, concepts."""
        return None if (truth := self._marked(self.train)) is None else np.concatenate(truth)

    def _marked(self, bags: BagData) -> list[Mask] | None:
        if self.rule and bags.instance_y:
            return [np.isin(truth, [1, 2]) for truth in bags.instance_y]
        return bags.witnesses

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

    def close_up(self, index: int) -> CloseUp:
        rows = slice(*self.bags.offsets[index : index + 2])
        return CloseUp(
            f"bag {self.names[index]}",
            self.points[rows],
            None if self.witnesses is None else self.witnesses[rows],
            bool(self.positive[index]),
            index,
            int(rows.start),
            labels=self._label_names(self.train, index),
        )

    @cached_property
    def instance_labels(self) -> Labels:
        """The name of each training instance's label, such as a species, or ""."""
        return np.concatenate([self._label_names(self.train, b) for b in range(len(self.bags))])

    @cached_property
    def _has_named_labels(self) -> bool:
        """Flags that mark a witness are not names, and nor are the codes of a toy scene."""
        if self.given.toy_arguments or not self.train.instance_y:
            return False
        labels = np.concatenate(self.train.instance_y)
        return labels.dtype.kind == "U" or len(np.unique(labels[is_known(labels)])) > 2

    def _label_names(self, bags: BagData, index: int) -> Labels:
        if not (self._has_named_labels and bags.instance_y):
            return np.full(np.shape(bags.bags[index])[0], "")
        labels = bags.instance_y[index]
        if labels.dtype.kind == "U":
            return labels
        return np.where(is_known(labels), [f"label {label:.15g}" for label in labels], "")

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

    def _shifted(self, unseen: BagData | None) -> BagData | None:
        if not self.shifts:
            return unseen
        if unseen is None or not unseen._has_labels:
            raise ValueError(f"{min(self.shifts)} needs unseen bags with labels. Pass unseen=.")
        if "move_marker" in self.shifts and not self.has_marker:
            raise ValueError("These bags have no marker to move. Use datasets.toy(marker=True).")
        unseen = copy.copy(unseen)
        unseen._positive = self.positive_label
        return shifted(unseen, **self.shifts)

    def _sample(self, bag: int | None, start: Any) -> Sample:
        """Whoever names a first prototype in every bag wants every bag to take part."""
        positive = self.given.train.y == self.positive_label
        sample = sample_of(self.given.train, positive, self.method, bag)
        landmarks = self.method.landmarks
        names_instances = landmarks and landmarks.are_instances and np.ndim(start) == 1
        if names_instances and len(start) != len(sample.bags):
            return Sample.all_of(self.given.train)
        return sample


def _checked_position(name: str, position: object, bags: BagData | None) -> int | None:
    if position is None:
        return None
    index, kind = whole_number(name, position, minimum=0), "training" if name == "bag" else "unseen"
    if bags is None:
        raise ValueError(f"{name}={index}, but there are no {kind} bags.")
    if index >= len(bags):
        raise ValueError(f"{name}={index}, but the {kind} bags are 0 to {len(bags) - 1}.")
    return index
