"""The sums of `maths.vlad` and `maths.fisher`, for many bags at once, by matrix products.

A `SumFunction` takes stacked instances and the `runs` of equally large bags that they form, and
gives one unnormalised vector per bag. It works in the dtype that it was built for.
The bags come in batches that fit the processor's cache.
"""

from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags
from milviz.maths import normalize
from milviz.maths.gmm import Mixture
from milviz.maths.kmeans import assign

Runs = list[tuple[int, int]]  # (number of bags, their size)
SumFunction = Callable[[Floats, Runs], Floats]
BATCH_BYTES = 1_200_000  # of instances and vectors together
_UFUNC_BUFFER = 512  # numpy copies rows shorter than its buffer before it broadcasts over them


def sums_by_definition(terms: Callable[[Floats], Floats]) -> SumFunction:
    """The definition itself: work out each instance's term, and add them up."""

    def add_up(instances: Floats, runs: Runs) -> Floats:
        sizes = _sizes_of(runs)
        return np.add.reduceat(terms(instances), sizes.cumsum() - sizes)

    return add_up


def vlad_sums(centroids: Floats, dtype: np.dtype[Any]) -> SumFunction:
    # The nearest centroid has the greatest x·c - ||c||²/2, measured from the centroids' middle.
    origin = centroids.mean(axis=0)
    centred = centroids - origin
    reach = np.abs(centred).max() or 1.0
    directions = centred / reach  # of order 1, so that float32 neither overflows nor underflows
    bias = np.sum(directions * centred, axis=1) / 2
    far = np.abs(origin).max() > 4 * reach
    if not far:  # then little cancels, and shifting the bias saves a pass over the instances
        bias += directions @ origin
    origin, directions, bias, rounded = (
        array.astype(dtype) for array in (origin, directions, bias[:, None], centroids)
    )
    numbers = np.arange(len(centroids), dtype=dtype)

    def add_up(instances: Floats, runs: Runs) -> Floats:
        scores = directions @ (instances - origin if far else instances).T  # (K, n)
        scores -= bias
        members = scores == scores.max(axis=0)
        if np.count_nonzero(members) != len(instances):  # a tie: the definition settles it
            members = assign(instances, centroids) == numbers[:, None]
        shares = members.astype(dtype)
        residuals = rounded.take((numbers @ shares).astype(np.intp), axis=0)
        np.subtract(instances, residuals, out=residuals)
        sums = _sums_by_bag(shares, residuals, runs)
        return sums.reshape(len(sums), -1)

    return add_up


def fisher_sums(mixture: Mixture, kept: Mask, dtype: np.dtype[Any]) -> SumFunction | None:
    """None if the components are too narrow, for their distance apart, to expand the squares."""
    weights, variances = mixture.weights[:, None], mixture.variances
    far = np.max(mixture.means**2 / variances) > 25  # if not, centring is a pass for nothing
    origin = (mixture.weights @ mixture.means * far).astype(dtype)
    means = mixture.means - origin
    if not np.max(means**2 / variances) < (1e3 if dtype == np.float32 else 1e6):
        return None
    # log w N(x | μ, σ²) = constant + x·μ/σ² - x²/2σ², less a term that all components share
    constant = np.log(weights) - np.sum(np.log(variances) + means**2 / variances, 1)[:, None] / 2
    coefficients = [constant - constant.max(), means / variances, -0.5 / variances]
    scales = [
        kept[0] / np.sqrt(weights),
        kept[1] / np.sqrt(weights * variances),
        kept[-1] / (np.sqrt(2 * weights) * variances),
    ]
    constant, linear, quadratic = (array.astype(dtype) for array in coefficients)
    scale = np.hstack(scales).astype(dtype)
    weights, means, variances = (array.astype(dtype) for array in (weights, means, variances))
    negligible = -50 if dtype == np.float32 else -200  # smaller posteriors only slow the processor

    def add_up(instances: Floats, runs: Runs) -> Floats:
        x = instances - origin if far else instances.astype(dtype, copy=False)
        squares = x * x
        g = linear @ x.T  # (K, n)
        g += quadratic @ squares.T
        g += constant
        g -= g.max(axis=0)
        np.exp(np.maximum(g, negligible, out=g), out=g)
        g /= g.sum(axis=0)

        s0 = _sums_by_bag(g, np.ones((len(x), 1), dtype), runs)  # Σ g, (m, K, 1)
        s1, s2 = _sums_by_bag(g, x, runs), _sums_by_bag(g, squares, runs)  # Σ g x, Σ g x²
        sizes = _sizes_of(runs).astype(dtype)
        spare = s0 * means
        shifted = s1 - spare  # Σ g (x - μ)
        s1 += shifted
        s1 *= means
        s2 -= s1  # Σ g (x - μ)²
        s2 -= np.multiply(s0, variances, out=spare)
        sums = np.concatenate([s0 - sizes[:, None, None] * weights, shifted, s2], axis=2)
        sums *= scale
        return sums.reshape(len(sums), -1)

    return add_up


def _sizes_of(runs: Runs) -> Indices:
    return np.repeat([size for _, size in runs], [count for count, _ in runs])


def _sums_by_bag(shares: Floats, values: Floats, runs: Runs) -> Floats:
    """Σ shares[k, i] values[i] over each bag's instances i: (n_bags, K, width)."""
    sums = np.empty((sum(count for count, _ in runs), len(shares), values.shape[1]), values.dtype)
    bag = row = 0
    for count, size in runs:
        rows = slice(row, row + count * size)
        by_bag = shares[:, rows].reshape(-1, count, size).swapaxes(0, 1)
        np.matmul(by_bag, values[rows].reshape(count, size, -1), out=sums[bag : bag + count])
        bag, row = bag + count, rows.stop
    return sums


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
