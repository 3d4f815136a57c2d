"""Outlines of regions of the plane, for `Areas` marks."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from contourpy import contour_generator

from milviz._types import Floats
from milviz.drawing._frames import Axis


def grid(x: Axis, y: Axis, shape: tuple[int, int]) -> Floats:
    """(rows, columns, 2) points that cover the axes."""
    across, up = np.linspace(x.start, x.stop, shape[1]), np.linspace(y.start, y.stop, shape[0])
    return np.stack(np.meshgrid(across, up), axis=-1)


def above_levels(points: Floats, values: Floats, levels: Iterable[float]) -> list[list[Floats]]:
    """For each level, where the values on a `grid` exceed it."""
    contours = contour_generator(
        points[..., 0], points[..., 1], values.reshape(points.shape[:2]), fill_type="OuterOffset"
    )
    regions = []
    for level in levels:
        filled: Any = contours.filled(level, np.inf)
        pieces = zip(*filled, strict=True)
        regions.append([corners[a:b] for corners, cuts in pieces for a, b in pairwise(cuts)])
    return regions


def corners_of(x: Axis, y: Axis) -> Floats:
    return np.array([[x.start, y.start], [x.stop, y.start], [x.stop, y.stop], [x.start, y.stop]])


def half_of(polygon: Floats, through: Floats, towards: Floats) -> Floats:
    """The part of a convex polygon on one side of the line `through` a point."""
    heights = (polygon - through) @ towards
    kept = []
    for i in range(len(polygon)):
        before, after = heights[i - 1], heights[i]
        if before * after < 0:
            kept.append(polygon[i - 1] + (polygon[i] - polygon[i - 1]) * before / (before - after))
        if after >= 0:
            kept.append(polygon[i])
    return np.reshape(kept, (-1, 2))


def voronoi_cells(sites: Floats, x: Axis, y: Axis) -> list[list[Floats]]:
    """What is nearest to each site, well beyond the axes, since a view may widen."""
    cells, corners = [], corners_of(x, y)
    for site in sites:
        cell = corners + 8 * (corners - corners.mean(axis=0))
        for other in sites:
            cell = half_of(cell, (site + other) / 2, site - other)
        cells.append([cell] if len(cell) else [])
    return cells
