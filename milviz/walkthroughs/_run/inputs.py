"""From what the user passed to training bags and unseen bags."""

import copy
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np

from milviz._types import Indices, Mask
from milviz.bags import NO_LABEL, assign_folds, check_bags, most_folds, refuse_unknown_labels
from milviz.datasets import BagData, from_records, records_of, toy, toy_arguments_of
from milviz.walkthroughs._run.method import Method

MOST_NUMBERS = 2_000_000  # in a sample of instances
TOO_FEW = "too few bags to test"
_FRESH_BAGS = 100
_FRESH_SEED_OFFSET = 1_000_003


@dataclass(frozen=True, eq=False)
class Split:
    train: BagData
    unseen: BagData | None
    set_aside: tuple[int, ...] = ()  # where the unseen bags stood in the data, if they did
    remark: str = ""  # what every frame must say about these bags
    toy_arguments: dict[str, Any] | None = None  # the toy scene that they came from, edited or not
    positive_is_guess: bool = False
    # Models of these bags, kept by a story in which the bags cannot be edited.
    runs: dict[Any, Any] = field(default_factory=dict)

    def with_positive(self, label: Any) -> "Split":
        train = copy.copy(self.train)
        train.positive = label
        remark = "Nothing settles that, so both ways were tried, and this one fits better."
        return replace(self, train=train, remark=remark, positive_is_guess=False)


def evenly(items: Indices, most: int) -> Indices:
    """At most `most` of the items, evenly spaced."""
    if len(items) <= most:
        return items
    return np.take(items, np.linspace(0, len(items) - 1, most).astype(int))


def checked_data(data: Any, name: str = "data") -> BagData:
    """A checked copy. That of very large data shares its arrays with the original."""
    if isinstance(data, tuple) and len(data) == 2:
        data = BagData(*data)
    if not isinstance(data, BagData):
        raise ValueError(
            f"{name} must be a data set, such as milviz.datasets.toy('witness'), or a pair "
            f"(bags, y); got a {type(data).__name__}."
        )
    bags = check_bags(data.bags, names=data.bag_ids, to_compute=True)
    if bags.n_instances * bags.n_features > MOST_NUMBERS:
        return from_records(records_of(data), data)
    return data.subset(slice(None))


def part_of(data: BagData, wanted: Mask) -> BagData:
    records = records_of(data)
    return data._with_label_facts(from_records([records[b] for b in np.flatnonzero(wanted)], data))


def fresh_bags(toy_arguments: dict[str, Any]) -> BagData:
    """More bags from the same toy scene."""
    seed = toy_arguments["random_state"] + _FRESH_SEED_OFFSET
    toy_arguments = toy_arguments | {"n_bags": _FRESH_BAGS, "random_state": seed}
    return toy(**toy_arguments)


def split(method: Method, data: Any, unseen: Any = None) -> Split:
    data = toy(method.scene, **method.size) if data is None else data
    train, remark = checked_data(data), ""
    toy_arguments = toy_arguments_of(data) if isinstance(data, BagData) else None
    if is_guess := bool(train.positive_note):
        remark = f"It only sorts last: data.positive = {other_label(train)!r} swaps the classes."
    train.positive = train.positive  # whatever an explorer does to the labels
    aside = np.zeros(len(train), bool)
    if unseen is not None:
        unseen = _like(train, unseen)
    elif method.classifies and toy_arguments:
        unseen = fresh_bags(toy_arguments)
    elif method.classifies and (aside := _held_out(train)).any():
        train, unseen = part_of(train, ~aside), part_of(train, aside)
    return Split(
        train, unseen, tuple(np.flatnonzero(aside).tolist()), remark, toy_arguments, is_guess
    )


def why_unsplittable(data: BagData, positive: Mask) -> str:
    """Why no split of these bags has both classes on both sides; "" if one does."""
    if positive.all() or not positive.any() or most_folds(positive, None) < 2:
        return TOO_FEW
    return "too few groups to test" if most_folds(positive, data.groups) < 2 else ""


def other_label(data: BagData) -> Any:
    return next((label for label in np.unique(data.y).tolist() if label != data.positive), None)


def checked_view(view: Any, names: list[str]) -> str | tuple[int, int]:
    """ "pca", "classifier", or the positions of two features."""
    if view is None:
        return (0, 1) if len(names) == 2 or names[2:3] == ["noise1"] else "pca"
    if isinstance(view, str) and view in ("pca", "classifier"):
        return (0, 1) if len(names) == 2 else view
    if not isinstance(view, list | tuple | np.ndarray) or len(view) != 2:
        raise ValueError(
            'view must be "pca", "classifier", or two features by position or name, as in '
            f"(0, 1); got {view!r}."
        )
    across, up = (_position_of(feature, names) for feature in view)
    if across == up:
        raise ValueError(f"view names the feature {names[up]!r} twice. Choose two different ones.")
    return (0, 1) if len(names) == 2 else (across, up)


def _position_of(feature: Any, names: list[str]) -> int:
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    if isinstance(feature, Integral) and -len(names) <= int(feature) < len(names):
        return int(feature) % len(names)
    raise ValueError(
        f"view names the feature {feature!r}, which these bags lack. Give a position from 0 to "
        f"{len(names) - 1}, or one of data.feature_names, such as {names[0]!r}."
    )


def _held_out(data: BagData) -> Mask:
    """One of five folds; or no bags, if that fold or the rest would lack a class."""
    positive = data.y == data.positive
    if len(data) < 5 or why_unsplittable(data, positive):
        return np.zeros(len(data), bool)
    # A rare class fills only the first folds.
    fold = min(2, most_folds(positive, data.groups) - 1)
    return np.asarray(assign_folds(positive, data.groups, 5) == fold)


def _like(train: BagData, given: Any) -> BagData:
    """Unseen bags, with the columns of the training bags. They need no labels."""
    is_pair = isinstance(given, tuple) and len(given) == 2 and np.ndim(given[1]) < 2
    if not (is_pair or isinstance(given, BagData)):
        given = given, [NO_LABEL] * len(check_bags(given, to_compute=True))
    unseen = checked_data(given, "unseen")
    if len(unseen.feature_names) != len(train.feature_names):
        raise ValueError(
            f"unseen has {len(unseen.feature_names)} features, but the training bags have "
            f"{len(train.feature_names)}. Give both sets the same columns."
        )
    unseen.bags = list(check_bags(unseen, trained=train._schema))
    unseen.feature_names, unseen._positive = train.feature_names, train.positive
    if unseen._has_labels:
        refuse_unknown_labels(unseen.y, np.unique(train.y), "unseen")
    return unseen
