"""The part of large data that a method is run on, and where it lies in the user's bags."""

from typing import NamedTuple

import numpy as np

from milviz._methods import Method
from milviz._types import Indices
from milviz.datasets import BagData, from_records, records_of
from milviz.walkthroughs._run.inputs import MOST_NUMBERS, evenly

_MOST_BAGS, _MOST_INSTANCES = 300, 7000  # for a method that compares all pairs of instances
_FEWEST_BAGS = 60  # below that, it is better to keep fewer instances of each


class Sample(NamedTuple):
    data: BagData
    bags: Indices  # the position of each of its bags among the user's
    rows: list[Indices] | None = None  # likewise of its instances, if bags were thinned
    note: str = ""

    @classmethod
    def all_of(cls, data: BagData) -> "Sample":
        return cls(data, np.arange(len(data)))


def sample_of(data: BagData, method: Method, needed: int | None) -> Sample:
    """Each class keeps its share of the bags, and `needed` is kept; large bags are thinned."""
    sizes, n_features = np.array([len(bag) for bag in data.bags]), len(data.feature_names)
    total = int(sizes.sum())
    most_bags, most_instances = (
        (_MOST_BAGS, _MOST_INSTANCES) if method.is_quadratic else (total, total)
    )
    limits = [MOST_NUMBERS // n_features] if n_features > 2 else []
    if method.most_instances:
        limits.append(method.most_instances)
    if limits:
        most_instances = min(most_instances, *limits)
        most_bags = min(most_bags, max(_FEWEST_BAGS, len(data) * most_instances // total))
    if len(data) <= most_bags and total <= most_instances:
        return Sample.all_of(data)

    classes = (np.flatnonzero(data.y == label) for label in np.unique(data.y))
    kept = [evenly(bags, max(1, len(bags) * most_bags // len(data))) for bags in classes]
    bags = np.unique(np.concatenate([*kept, np.array([] if needed is None else [needed], int)]))
    n_rows = np.maximum(sizes[bags] * most_instances // sizes[bags].sum(), 1)
    rows = [evenly(np.arange(size), n) for size, n in zip(sizes[bags], n_rows, strict=True)]
    records = records_of(data)
    part = from_records([records[b].take(own) for b, own in zip(bags, rows, strict=True)], data)
    note = (
        f"Run on a sample: {len(bags):,} bags with {sum(map(len, rows)):,} instances, of "
        f"{len(data):,} bags with {total:,} instances."
    )
    return Sample(part, bags, rows, note)
