"""A map of what an instance would score at each place."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from milviz._types import Floats
from milviz.drawing import Areas, Axis, Layer, LegendItem, Points, above_levels, grid
from milviz.walkthroughs._run import PreparedBags

_GRID, _GRID_IN_A_DRAG = (44, 60), (26, 34)


class Shade(NamedTuple):
    """One colour, which grows stronger with each of the `levels` that the `values` exceed."""

    name: str
    label: str
    colour: str
    values: Floats  # at the map's points
    levels: Floats
    fill: float = 0.085


class ScoreMap:
    """Flat bags get areas. No area is true in a view of more features, so it colours instances."""

    def __init__(
        self,
        data: PreparedBags,
        shape: tuple[int, int] = _GRID,
        axes: tuple[Axis, Axis] | None = None,
    ) -> None:
        shape = _GRID_IN_A_DRAG if data.is_dragged and shape == _GRID else shape
        self._grid = grid(*axes or (data.view.x, data.view.y), shape) if data.is_flat else None
        self.points = data.points[data.drawn] if self._grid is None else self._grid.reshape(-1, 2)

    def under(self, pool: Points, *shades: Shade) -> list[Layer]:
        if self._grid is None:
            return [_coloured(pool, shades)]
        areas = (
            Areas(
                shade.name,
                above_levels(self._grid, shade.values, shade.levels),
                colour=shade.colour,
                fill=shade.fill,
                legend=[LegendItem(shade.label, "area", shade.colour)],
            )
            for shade in shades
        )
        return [*areas, pool]


def _coloured(pool: Points, shades: tuple[Shade, ...]) -> Points:
    colours = np.full(len(pool.xy), "grey", dtype=object)
    for shade in shades:
        strengths = np.mean(shade.values[:, None] > shade.levels, axis=1)
        for row in np.flatnonzero(strengths).tolist():
            colours[row] = f"{shade.colour} grey {30 + 70 * strengths[row]:.0f}"
    legend = [LegendItem(shade.label, "square", shade.colour) for shade in shades]
    legend += [item._replace(colour="grey") for item in pool.legend]
    opacity = np.where(colours == "grey", 0.45, 0.85)
    return replace(pool, colour=colours.tolist(), opacity=opacity, size=3.2, legend=legend)
