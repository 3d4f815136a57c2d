"""Checked bags, with their instances stacked."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags._schema import Schema

RowMap: TypeAlias = Callable[[Floats], Floats]

LARGEST = 1e100  # sums of squared distances must stay far below the largest float, 1.8e308
_BLOCK = 32_768  # numbers: a block and one copy of it fit a core's own cache


class Bags:
    """Bag ``i`` is ``instances[offsets[i]:offsets[i + 1]]``."""

    is_sparse, is_stacked = False, True
    first_bag = 0  # its position among the user's bags, if these are only some of them
    index: Any = None  # of the Series that they came in
    schema: Schema  # set by `check_bags`

    def __init__(self, instances: Floats, offsets: Indices) -> None:
        self.instances = instances  # (N, d)
        self.offsets = offsets  # (n_bags + 1,)
        self.n_features: int = instances.shape[1]
        self.dtype = instances.dtype  # float32 if every bag was, otherwise float64

    @staticmethod
    def of_one_each(instances: Floats) -> "Bags":
        return Bags(instances, np.arange(len(instances) + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Floats:
        index = range(len(self))[index]
        return self.rows(self.offsets[index], self.offsets[index + 1])

    def __iter__(self) -> Iterator[Floats]:
        return iter(self.split(self.instances))

    @property
    def n_instances(self) -> int:
        return int(self.offsets[-1])

    @cached_property
    def sizes(self) -> Indices:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Indices:
        """The bag of each instance, (N,)."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def owner(self, row: int) -> int:
        return int(self.offsets.searchsorted(row, side="right")) - 1

    def rows(self, start: int, stop: int) -> Floats:
        return self.instances[start:stop]

    def take(self, bags: Indices) -> Floats:
        """The instances of these bags, stacked in a new array."""
        sizes = self.sizes[bags]
        shifts = np.repeat(self.offsets[bags + 1] - sizes.cumsum(), sizes)
        taken: Floats = self.instances.take(np.arange(len(shifts)) + shifts, axis=0)
        return taken

    def pick(self, rows: Indices) -> Floats:
        """The instances at these rows, which are in rising order."""
        picked, n_picked = np.empty((len(rows), self.n_features), self.dtype), 0
        for block in self.picked_blocks(rows):
            picked[n_picked : n_picked + len(block)] = block
            n_picked += len(block)
        return picked

    def picked_blocks(self, rows: Indices) -> Iterator[Floats]:
        for start, stop in self.spans(at_least=8):
            if len(own := rows[slice(*rows.searchsorted([start, stop]))]):
                yield self.rows(start, stop)[own - start]

    def spans(self, at_least: int = 1) -> Iterator[tuple[int, int]]:
        """The start and stop of consecutive, cache-sized runs of rows."""
        length = max(at_least, _BLOCK // self.n_features)
        return pairwise([*range(0, self.n_instances, length), self.n_instances])

    def blocks(self, at_least: int = 1) -> Iterator[Floats]:
        return (self.rows(start, stop) for start, stop in self.spans(at_least))

    def batches(self, n_instances: int, n_bags: int) -> Iterator["Bags"]:
        """Runs of whole bags, in order, each with about so many instances or bags at the most."""
        runs = self.offsets[:-1] // n_instances + np.arange(len(self)) // n_bags
        for first, stop in pairwise([*np.unique(runs, return_index=True)[1].tolist(), len(self)]):
            part = self._part(first, stop)
            part.first_bag = self.first_bag + first
            yield part

    def _part(self, first: int, stop: int) -> "Bags":
        ends = self.offsets[first : stop + 1]
        return Bags(self.rows(ends[0], ends[-1]), ends - ends[0])

    def split(self, per_instance: Floats) -> list[Floats]:
        """Cut an array with one row per instance into one array per bag."""
        return [per_instance[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def means(self, per_instance: Floats) -> Floats:
        """(N, k) -> (n_bags, k)."""
        sums = np.add.reduceat(per_instance, self.offsets[:-1], dtype=float)
        return np.asarray(sums / self.sizes[:, None])

    def maxima(self, per_instance: Floats) -> Floats:
        """(N, k) -> (n_bags, k)."""
        return np.asarray(np.maximum.reduceat(per_instance, self.offsets[:-1]))

    def copies(self) -> list[Floats]:
        """The bags as a user's function gets them: its own, to change if it likes."""
        return self.split(self.instances.astype(float))

    def compact(self) -> list[Any]:
        """The bags as arrays or, where those would be large, as the sparse matrices they were."""
        return list(self)

    def with_instances(self, instances: Floats) -> "Bags":
        return Bags(instances, self.offsets)

    def stacked(self) -> "Bags":
        """Bags that hold none of the user's arrays."""
        return Bags(self.instances, self.offsets)

    def transformed(self, function: RowMap, n_features: int) -> "Bags":
        """With `function`, which gives rows of `n_features`, applied to the instances."""
        return self.with_instances(self._applied(function, self.instances, self.owner))

    def _applied(self, function: RowMap, rows: Floats, owner: Callable[[int], int]) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            result = function(rows).astype(self.dtype, copy=False)
        if not computable(result):
            first = next(i for i, row in enumerate(result) if not computable(row))
            raise self.too_far(owner(first))
        return result

    def too_far(self, bag: int) -> ValueError:
        return ValueError(
            f"Bag {self.first_bag + bag} lies too far from the training data to compute with. "
            "Check that its features have the same units as in training."
        )


def computable(values: Floats, largest: float = LARGEST) -> bool:
    """Whether all values are finite and within ±`largest`. One dot product usually settles it."""
    return float(np.vdot(values, values)) <= largest or float(np.abs(values).max()) <= largest


def pandas_index(values: Any) -> Any:
    return values.index if hasattr(values, "iloc") else None


def bag_name(index: int, names: Sequence[object] | None = None) -> str:
    return f"Bag {index}" if names is None else f"Bag {str(names[index])!r}"
