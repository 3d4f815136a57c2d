"""From what the user passed to training bags and unseen bags."""

from typing import Any

import numpy as np

from milviz._methods import Method
from milviz._types import Indices
from milviz.bags import check_bags
from milviz.datasets import BagData, toy

_FRESH_BAGS = 100
_FRESH_SEED_OFFSET = 1_000_003


def plane_data(data: Any, name: str = "data") -> BagData:
    """A checked data set with two features, or an error that says how to get one."""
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
    return data


def split(
    method: Method, data: Any, unseen: Any
) -> tuple[BagData, BagData, BagData | None, Indices]:
    """The whole data set, then what `default_split` gives, unless there is no call for it."""
    whole = toy(method.scene) if data is None else plane_data(data)
    if unseen is None and method.classifies:
        return whole, *default_split(whole)
    unseen = None if unseen is None else plane_data(unseen, "unseen")
    return whole, whole, unseen, np.empty(0, np.intp)


def default_split(data: BagData) -> tuple[BagData, BagData | None, Indices]:
    """Training bags, unseen bags, and the positions in `data` of any that were set aside."""
    if data._recipe:
        seed = data._recipe["random_state"] + _FRESH_SEED_OFFSET
        recipe: dict[str, Any] = data._recipe | {"n_bags": _FRESH_BAGS, "random_state": seed}
        return data, toy(**recipe), np.empty(0, np.intp)
    aside = np.zeros(len(data), bool)
    for label in np.unique(data.y):
        aside[np.flatnonzero(data.y == label)[2::5]] = True
    if not aside.any():
        return data, None, np.empty(0, np.intp)
    return data.subset(~aside), data.subset(aside), np.flatnonzero(aside)
