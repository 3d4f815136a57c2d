"""From what the user passed to training bags and unseen bags."""

from typing import Any, NamedTuple

import numpy as np

from milviz._methods import Method
from milviz._types import Indices, Mask
from milviz.bags import check_bags
from milviz.datasets import BagData, recipe_of, toy

_FRESH_BAGS = 100
_FRESH_SEED_OFFSET = 1_000_003
_MOST_BAGS, _MOST_INSTANCES = 300, 7000  # for a picture that compares all pairs of instances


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


def plane_data(data: Any, name: str = "data") -> BagData:
    """A checked copy with two features, or an error that says how to get one."""
    if isinstance(data, tuple) and len(data) == 2:
        data = BagData(*data)
    if not isinstance(data, BagData):
        raise ValueError(
            f"{name} must be a data set, such as milviz.datasets.toy('witness'), or a pair "
            f"(bags, y); got a {type(data).__name__}."
        )
    width = check_bags(data.bags, names=data.bag_ids, to_compute=True).n_features
    if width != 2:
        raise ValueError(
            f"Pictures need 2-D instances, and these have {width} features. "
            "Pass data.project() for a 2-D view of them."
        )
    return data.subset(slice(None))


def fresh_bags(recipe: dict[str, Any]) -> BagData:
    """More bags from the same toy scene."""
    seed = recipe["random_state"] + _FRESH_SEED_OFFSET
    recipe = recipe | {"n_bags": _FRESH_BAGS, "random_state": seed}
    return toy(**recipe)


def split(method: Method, data: Any, unseen: Any = None) -> Split:
    data = toy(method.scene) if data is None else data
    train, remark = plane_data(data), ""
    recipe = recipe_of(data) if isinstance(data, BagData) else None
    if train.positive_note:
        remark = f"It only sorts last: data.positive = {other_label(train)!r} swaps the classes."
    train.positive = train.positive  # whatever an explorer does to the labels
    if method.is_quadratic and (sample := _sample(train)) is not train:
        sizes = ((len(d), sum(map(len, d.bags))) for d in (sample, train))
        said = ("{:,} bags with {:,} instances".format(*size) for size in sizes)
        train, remark = sample, "{} Run on a sample: {}, of {}.".format(remark, *said)
    aside = np.zeros(len(train), bool)
    if unseen is not None:
        unseen = _like(train, plane_data(unseen, "unseen"))
    elif method.classifies and recipe:
        unseen = fresh_bags(recipe)
    elif method.classifies and (aside := _every_fifth(train)).any():
        train, unseen = train.subset(~aside), train.subset(aside)
    return Split(train, unseen, tuple(np.flatnonzero(aside).tolist()), remark, recipe)


def other_label(data: BagData) -> Any:
    return next((label for label in np.unique(data.y).tolist() if label != data.positive), None)


def folds(positive: Mask) -> list[Mask]:
    """The bags to test on in each of up to three folds; none without two bags of each class."""
    n_folds = min(3, positive.sum(), (~positive).sum())
    ranks = np.where(positive, np.cumsum(positive), np.cumsum(~positive))
    return [ranks % n_folds == fold for fold in range(n_folds if n_folds > 1 else 0)]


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
    known = np.unique(train.y).tolist()
    for bag_id, label in zip(unseen.bag_ids, unseen.y.tolist(), strict=True):
        if label not in known:
            raise ValueError(
                f"Bag {bag_id} of unseen has the label {label!r}, but the training labels are "
                f"{known[:9]}. Label both sets alike."
            )
    if unseen.feature_names == train.feature_names[::-1] != train.feature_names:
        unseen.bags, unseen.feature_names = [b[:, ::-1] for b in unseen.bags], train.feature_names
    unseen._positive = train.positive
    return unseen


def _sample(data: BagData) -> BagData:
    """Each class keeps its share of the bags; then large bags are thinned."""
    if len(data) > _MOST_BAGS:
        classes = (np.flatnonzero(data.y == label) for label in np.unique(data.y))
        kept = [evenly(bags, max(1, len(bags) * _MOST_BAGS // len(data))) for bags in classes]
        data = data.subset(np.sort(np.concatenate(kept)))
    sizes = np.array([len(bag) for bag in data.bags])
    if sizes.sum() > _MOST_INSTANCES:
        data, most = data.subset(slice(None)), sizes * _MOST_INSTANCES // sizes.sum()
        rows = [evenly(np.arange(size), max(n, 1)) for size, n in zip(sizes, most, strict=True)]
        data.bags = [bag[own] for bag, own in zip(data.bags, rows, strict=True)]
        data.instance_y = data.instance_y and list(map(np.take, data.instance_y, rows))
        pairs = zip(data.origins or (), rows, strict=False)
        data.origins = [origin and origin.take(own) for origin, own in pairs] or None
    return data
