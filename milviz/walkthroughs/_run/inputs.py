"""From what the user passed to training bags and unseen bags."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from milviz._methods import Method
from milviz._types import Indices, Mask
from milviz.bags import check_bags
from milviz.datasets import BagData, from_records, recipe_of, records_of, toy

MOST_NUMBERS = 2_000_000  # in the instances that a picture of many features is computed from
_FRESH_BAGS = 100
_FRESH_SEED_OFFSET = 1_000_003


class Split(NamedTuple):
    train: BagData
    unseen: BagData | None
    set_aside: tuple[int, ...] = ()  # where the unseen bags stood in the data, if they did
    remark: str = ""  # what every frame must say about these bags
    recipe: dict[str, Any] | None = None  # the toy scene that they came from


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
    return from_records([records[bag] for bag in np.flatnonzero(wanted)], data)


def fresh_bags(recipe: dict[str, Any]) -> BagData:
    """More bags from the same toy scene."""
    seed = recipe["random_state"] + _FRESH_SEED_OFFSET
    recipe = recipe | {"n_bags": _FRESH_BAGS, "random_state": seed}
    return toy(**recipe)


def split(method: Method, data: Any, unseen: Any = None) -> Split:
    data = toy(method.scene, **method.size) if data is None else data
    train, remark = checked_data(data), ""
    recipe = recipe_of(data) if isinstance(data, BagData) else None
    if train.positive_note:
        remark = f"It only sorts last: data.positive = {other_label(train)!r} swaps the classes."
    train.positive = train.positive  # whatever an explorer does to the labels
    aside = np.zeros(len(train), bool)
    if unseen is not None:
        unseen = _like(train, checked_data(unseen, "unseen"))
    elif method.classifies and recipe:
        unseen = fresh_bags(recipe)
    elif method.classifies and (aside := _every_fifth(train)).any():
        train, unseen = part_of(train, ~aside), part_of(train, aside)
    return Split(train, unseen, tuple(np.flatnonzero(aside).tolist()), remark, recipe)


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


def _every_fifth(data: BagData) -> Mask:
    """Of each class, or of the groups: one patient must not stand on both sides."""
    aside = np.zeros(len(data), bool)
    if data.groups is not None:
        aside = np.isin(data.groups, np.unique(data.groups)[2::5])
        return aside & np.isin(data.y, data.y[~aside]).all()
    for label in np.unique(data.y):
        aside[np.flatnonzero(data.y == label)[2::5]] = True
    return aside


def _like(train: BagData, unseen: BagData) -> BagData:
    if train._made_by and unseen._made_by:
        train._made_by.check(unseen._made_by)
    known, names = np.unique(train.y).tolist(), train.feature_names
    for bag_id, label in zip(unseen.bag_ids, unseen.y.tolist(), strict=True):
        if label not in known:
            raise ValueError(
                f"Bag {bag_id} of unseen has the label {label!r}, but the training labels are "
                f"{known[:9]}. Label both sets alike."
            )
    if len(unseen.feature_names) != len(names):
        raise ValueError(
            f"unseen has {len(unseen.feature_names)} features, but the training bags have "
            f"{len(names)}. Give both sets the same columns."
        )
    if unseen.feature_names != names and sorted(unseen.feature_names) == sorted(set(names)):
        order = [unseen.feature_names.index(name) for name in names]
        unseen.bags, unseen.feature_names = [bag[:, order] for bag in unseen.bags], names
    unseen._positive = train.positive
    return unseen
