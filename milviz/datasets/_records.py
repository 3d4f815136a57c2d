"""A data set taken apart into its bags, and put together again without copying an instance."""

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from milviz._types import Floats, Indices
from milviz.datasets._data import BagData


class Record(NamedTuple):
    """One bag, with all that is known of it."""

    instances: Floats
    label: Any
    truth: Any
    id: str
    group: Any
    origin: Any = None

    def take(self, rows: Indices) -> "Record":
        """With only these of its instances."""
        return self._replace(
            instances=self.instances[rows],
            truth=None if self.truth is None else self.truth[rows],
            origin=None if self.origin is None else self.origin.take(rows),
        )


def records_of(data: BagData) -> list[Record]:
    truths, groups, origins = (
        [None] * len(data) if known is None else known
        for known in (data.instance_y, data.groups, data.origins)
    )
    return list(map(Record, data.bags, data.y.tolist(), truths, data.bag_ids, groups, origins))


def from_records(records: Iterable[Record], like: BagData) -> BagData:
    """Nothing is checked again, and the arrays are shared: never change them in place."""
    data = copy.copy(like)
    data.bags, labels, truths, data.bag_ids, groups, origins = map(list, zip(*records, strict=True))
    data.y = np.array(labels)
    data.instance_y = None if any(truth is None for truth in truths) else truths
    data.groups = None if like.groups is None else np.array(groups)
    data.origins = origins if like.origins else None
    return data
