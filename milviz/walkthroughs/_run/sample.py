"""The whole bags that a method of quadratic cost is run on, where the data is large."""

from typing import NamedTuple

import numpy as np

from milviz._types import Indices, Mask
from milviz.datasets import BagData
from milviz.walkthroughs._run.inputs import MOST_NUMBERS, evenly, part_of
from milviz.walkthroughs._run.method import Method

_MOST_BAGS = 300
_FEWEST_BAGS = 5  # of each class; for these, twice the usual number of instances is allowed


class Sample(NamedTuple):
    data: BagData
    bags: Indices  # the position of each of its bags among the user's
    note: str = ""
    refusal: str = ""  # why the method cannot run even on a sample

    @classmethod
    def all_of(cls, data: BagData, refusal: str = "") -> "Sample":
        return cls(data, np.arange(len(data)), refusal=refusal)


def sample_of(data: BagData, positive: Mask, method: Method, needed: int | None) -> Sample:
    """Each class keeps its share of the bags, and a rare one keeps more. So does `needed`."""
    sizes = np.array([len(bag) for bag in data.bags])
    total, limit = int(sizes.sum()), method.most_instances
    limit = min(limit, MOST_NUMBERS // len(data.feature_names))
    if not method.most_instances or (len(data) <= _MOST_BAGS and total <= limit):
        return Sample.all_of(data)
    n_bags, kept = min(_MOST_BAGS, len(data) * limit // total), np.zeros(len(data), bool)
    for side in (positive, ~positive):
        quota = max(side.sum() * n_bags // len(data), n_bags // 4, _FEWEST_BAGS)
        kept[evenly(np.flatnonzero(side), quota)] = True
    for bag in np.argsort(-sizes, kind="stable"):  # a few huge bags must not keep out the rest
        if sizes[kept].sum() <= 2 * method.most_instances:
            break
        kept[bag] &= np.sum(kept & (positive == positive[bag])) <= _FEWEST_BAGS
    if sizes[kept].sum() > 2 * method.most_instances:
        return Sample.all_of(
            data,
            f"These bags are too large for a picture of {method.name}, which compares all pairs of "
            f"instances: {kept.sum()} of them already hold {sizes[kept].sum():,}, and the limit is "
            f"{2 * method.most_instances:,}. Use vlad, fisher or attention, which take any size.",
        )
    if needed is not None:
        kept[needed] = True
    if kept.all():
        return Sample.all_of(data)
    note = (
        f"Run on a sample: {kept.sum():,} whole bags with {sizes[kept].sum():,} instances, of "
        f"{len(data):,} bags with {total:,} instances."
    )
    return Sample(part_of(data, kept), np.flatnonzero(kept), note)
