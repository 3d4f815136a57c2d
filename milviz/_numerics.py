"""Distances, quickly and in bounded memory, so that `maths` can hold the definitions alone."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np
from numpy.typing import ArrayLike

from milviz._parameters import matching_rows
from milviz._types import BagList, Floats, Indices, Mask

_Rest = ParamSpec("_Rest")
_BLOCK_CELLS, _LEAST_ROWS = 50_000, 128  # a block of distances fits the processor's cache
_FEW_FEATURES = 8
_MEDIAN_OF = 2_000_000


def stack(bags: BagList) -> tuple[Floats, Indices]:
    """All instances in one array, in which bag j owns the rows offsets[j]:offsets[j + 1]."""
    if hasattr(bags, "offsets"):  # checked bags are stacked already
        return bags.instances, bags.offsets
    return np.vstack(list(bags), dtype=float), np.cumsum([0, *map(len, bags)])


def squared_distances(points: ArrayLike, centres: ArrayLike) -> Floats:
    """||x - c||² for every point (n, d) and centre (K, d): (n, K), or (K,) for one point (d,)."""
    if np.ndim(points) == 1 and np.shape(points) == np.shape(centres)[1:]:
        return np.ravel(squared_distances(np.atleast_2d(points), centres))
    points, centres = matching_rows(points, centres, "the centres")
    if centres.shape[1] <= _FEW_FEATURES or not len(centres):
        is_tall = len(points) > len(centres)  # numpy is quickest along long rows
        few, many = (centres.T, points.T.copy()) if is_tall else (points.T, centres.T.copy())
        squared = np.zeros((few.shape[1], many.shape[1]))
        for column, row in zip(few, many, strict=True):
            gaps = column[:, None] - row
            squared += np.square(gaps, out=gaps)
        return squared.T if is_tall else squared
    # ||x||² - 2 x·c + ||c||² is one matrix product, but cancels badly far from the origin.
    some = np.sort(centres[:: 1 + len(centres) // 16], axis=0)
    origin = some[len(some) // 2]  # roughly the median, which an outlier cannot drag away
    gaps = points[:: 1 + len(points) // 4] - origin
    if len(centres) == 1 or np.any(100 * np.vecdot(gaps, gaps) < origin @ origin):
        points, centres = points - origin, centres - origin  # slow copies, so only where they help
    squared = points @ (-2 * centres.T) if len(points) > len(centres) else -2 * points @ centres.T
    squared += np.vecdot(points, points)[:, None]
    squared += np.vecdot(centres, centres)
    return np.asarray(np.maximum(squared, 0, out=squared))


def in_blocks(points: Floats, n_others: int, least_rows: int = _LEAST_ROWS) -> Iterator[Floats]:
    """Runs of points, short enough that their distances to `n_others` points stay small."""
    length = max(least_rows, _BLOCK_CELLS // n_others)
    return (points[start : start + length] for start in range(0, len(points) or 1, length))


def blockwise(
    function: Callable[Concatenate[Floats, _Rest], Floats],
) -> Callable[Concatenate[Floats, _Rest], Floats]:
    """For a function of (points, other points, ...) with a row of results for each point."""

    @wraps(function)
    def by_blocks(points: Floats, *rest: Any, **named: Any) -> Floats:
        others = rest[0] if rest else named.get(function.__code__.co_varnames[1], ())
        blocks = in_blocks(np.asarray(points), len(others) or 1)
        return np.concatenate([function(block, *rest, **named) for block in blocks])

    return by_blocks  # type: ignore[return-value]


def typical(distances: Floats) -> float:
    """The median of the distances that are neither zero nor infinite; 1 if there are none."""
    rows = distances[:: 1 + distances.size // _MEDIAN_OF]
    finite = rows[np.isfinite(rows)]
    apart = finite[finite > 1e-12 * finite.mean()] if finite.size else finite
    return float(np.median(apart)) if apart.size else 1.0


def beyond_rounding(spread: Floats, size: Floats) -> Mask:
    """Which features really vary. One that holds only 0.3 and 0.1 + 0.2 does not."""
    varies: Mask = spread > np.maximum(1e-15 * np.abs(size), 1e-300)
    return varies
