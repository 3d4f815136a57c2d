"""Sum many bags' terms in batches that fit the processor's cache."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.fitting._fast_sums import SumFunction
from milviz.maths import normalize

BATCH_BYTES = 1_200_000  # of instances and vectors together
_UFUNC_BUFFER = 512  # numpy copies rows shorter than its buffer before it broadcasts over them


def batches_by_size(bags: Bags, length: int) -> Iterator[Indices]:
    """Bag numbers, in order of size so that equally large bags share a matrix product."""
    order = np.argsort(bags.sizes, kind="stable")
    costs = bags.sizes[order] * _row_bytes(bags, length) + length * bags.dtype.itemsize
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // BATCH_BYTES)) + 1
    return (order[start:stop] for start, stop in pairwise([0, *cuts.tolist(), len(order)]))


def sums_of(bags: Bags, batch: Indices, add_up: SumFunction, length: int) -> Floats:
    """Call it within `np.errstate`, whose end restores numpy's buffer."""
    np.setbufsize(_UFUNC_BUFFER)
    sizes, max_rows = bags.sizes[batch].tolist(), max(64, BATCH_BYTES // _row_bytes(bags, length))
    if sizes[-1] <= 2 * max_rows:
        return add_up(bags.take(batch), [(len(list(run)), size) for size, run in groupby(sizes)])
    totals = []
    for bag in batch:  # too large for one go, but the sums of its pieces add up
        start, stop = bags.offsets[bag : bag + 2]
        pieces = pairwise([*range(start, stop, max_rows), stop])
        totals.append(sum(add_up(bags.rows(a, b), [(1, b - a)]) for a, b in pieces))
    return np.vstack(totals)


def normalize_in_place(sums: Floats, root: bool, unit: bool) -> Floats:
    """`maths.normalize` without its copies, and with v / √|v|, which is quicker than a sign."""
    if not (root and unit):
        return normalize(sums, root=root, unit=unit) if root or unit else sums
    roots = np.abs(sums)
    np.sqrt(roots, out=roots)
    lengths = np.sqrt(np.vecdot(roots, roots))[:, None]
    roots += np.finfo(roots.dtype).smallest_normal
    sums /= roots
    sums *= 1 / np.where(lengths > 0, lengths, 1)
    return sums


def _row_bytes(bags: Bags, length: int) -> int:
    """Of an instance and its posteriors."""
    return (bags.n_features + length // bags.n_features) * bags.dtype.itemsize
