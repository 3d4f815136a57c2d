"""Bags that are left where the user keeps them, and checked a block at a time as they are read.

Reading `instances` stacks them all. Code that uses only `rows`, `take`, `pick` and `blocks` needs
no memory that grows with the number of instances.
"""

from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags._bags import Bags, RowMap, bag_name, computable

STACK_UP_TO = 2_000_000  # numbers
_MOST_DENSE_BYTES = 1e9  # that sparse bags may grow to, unasked


class StreamedBags(Bags):
    is_stacked = False

    def __init__(
        self,
        tables: list[Any],  # arrays or sparse matrices of one width
        names: Sequence[object] | None,
        largest: float,
        order: slice | list[int],  # in which to take the columns
    ) -> None:
        self._tables, self._names, self._largest = tables, names, largest
        self._order = order
        self._function: RowMap | None = None
        self.offsets = np.cumsum([0, *[table.shape[0] for table in tables]])
        self.is_sparse = set(map(type, tables)) != {np.ndarray}
        self.n_features = tables[0].shape[1]
        self.dtype = np.dtype("f4" if all(table.dtype == np.float32 for table in tables) else "f8")

    @cached_property
    def instances(self) -> Floats:  # type: ignore[override]
        stacked = np.empty((self.n_instances, self.n_features), self.dtype)
        for start, stop in self.spans():
            stacked[start:stop] = self.rows(start, stop)
        return stacked

    def rows(self, start: int, stop: int) -> Floats:
        return self._finished(self._raw_rows(start, stop), lambda row: self.owner(start + row))

    def take(self, bags: Indices) -> Floats:
        rows = self._stack([self._tables[bag] for bag in bags.tolist()])
        return self._finished(rows, lambda row: bags.repeat(self.sizes[bags])[row])

    def transformed(self, function: RowMap, n_features: int) -> Bags:
        other = StreamedBags(self._tables, self._names, self._largest, self._order)
        other._function, other.n_features = function, n_features
        return other.stacked_if_small()

    def _part(self, first: int, stop: int) -> Bags:
        part = StreamedBags(self._tables[first:stop], self._names, self._largest, self._order)
        part._function, part.n_features, part.dtype = self._function, self.n_features, self.dtype
        return part

    def compact(self) -> list[Any]:
        if not self.is_sparse:
            return list(self)
        deque(self.blocks(), maxlen=0)  # checks the values
        return [table.copy() for table in self._tables]

    def stacked_if_small(self) -> Bags:
        return self if self.n_instances * self.n_features > STACK_UP_TO else self.stacked()

    def refuse_if_too_big_to_stack(self) -> None:
        n_bytes = self.n_instances * self.n_features * self.dtype.itemsize
        if self.is_sparse and n_bytes > _MOST_DENSE_BYTES:
            raise ValueError(
                f"These sparse bags would take {n_bytes / 1e9:.3g} GB as the dense arrays that "
                "data sets and pictures hold. Pass the bags to MiVLAD or MiFV, which read them in "
                "batches and have max_memory_gb. If you have the memory, pass "
                "[bag.toarray() for bag in bags]."
            )

    def _stack(self, tables: list[Any]) -> Floats:
        dense = [table if type(table) is np.ndarray else table.toarray() for table in tables]
        return np.ascontiguousarray(np.concatenate(dense, dtype=self.dtype)[:, self._order])

    def _raw_rows(self, start: int, stop: int) -> Floats:
        first, last = self.owner(start), self.owner(stop - 1)
        tables = self._tables[first : last + 1]
        tables[-1] = tables[-1][: stop - self.offsets[last]]
        tables[0] = tables[0][start - self.offsets[first] :]
        return self._stack(tables)

    def _finished(self, rows: Floats, owner: Callable[[int], int]) -> Floats:
        if not computable(rows, self._largest):
            raise self._first_fault()
        return rows if self._function is None else self._applied(self._function, rows, owner)

    def _first_fault(self) -> ValueError:
        bags = ((index, self._stack([table])) for index, table in enumerate(self._tables))
        index, bag = next((i, bag) for i, bag in bags if not computable(bag, self._largest))
        row, column = np.argwhere(~(np.abs(bag, dtype=float) <= self._largest))[0]
        value = bag[row, column]
        fault, remedy = f"{value:g}", f"Rescale this feature to below {self._largest:g}."
        if not np.isfinite(value):
            fault = "NaN" if np.isnan(value) else "infinity"
            remedy = "Fill in or drop missing and infinite values."
        name = bag_name(self.first_bag + index, self._names)
        return ValueError(f"{name} holds {fault} (instance {row}, feature {column}). {remedy}")
