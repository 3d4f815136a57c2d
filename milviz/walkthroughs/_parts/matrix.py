"""The listed bags as rows, against prototypes as columns."""

from typing import Any

import numpy as np

from milviz._types import Floats, Indices, Mask
from milviz.drawing import Axis, Boxes, Heatmap, Layer, Panel, Slot
from milviz.walkthroughs._parts.plane import legend_entry
from milviz.walkthroughs._run import PreparedBags


def bags_by_columns(
    data: PreparedBags,
    title: str,
    slot: Slot,
    noun: str,
    values: Floats,
    keys: Indices,
    from_positive: Mask,
    outlined: Mask,
    **veil: Any,
) -> Panel:
    """Those of positive bags come first. Over each column lies a box with the style `veil`."""
    (n, m), at = values.shape, np.arange(values.shape[1])
    tops, bottoms = np.column_stack([at, 0 * at]), np.column_stack([at + 1, np.full(m, n)])
    # Bands along the top and the left say whose columns and rows these are.
    rows, columns = int(data.positive[data.listed].sum()), int(from_positive.sum())
    top, left = -0.03 * n, -0.03 * m
    starts = np.array([[0, top], [columns, top], [left, 0], [left, rows]])
    ends = np.array([[columns, 0], [m, 0], [0, rows], [0, n]])
    legend = legend_entry("similar", "area", "k1")
    layers: list[Layer] = [
        Heatmap("values", np.zeros(2), np.array([m, n]), values, colour="k1", legend=legend),
        Boxes("bands", starts, ends, colour=["positive", "negative"] * 2),
        Boxes("columns", tops, bottoms, key=keys, colour="panel", **veil),
        Boxes(
            "marked",
            tops[outlined],
            bottoms[outlined],
            key=keys[outlined],
            fill=0,
            width=min(1.5, 80 / m),
        ),
    ]
    x = Axis(left, m, noun, ticks=[(columns / 2, "+"), ((m + columns) / 2, "−")], room=36)
    y = Axis(n, top, "bags", ticks=[(rows / 2, "+"), ((n + rows) / 2, "−")], room=36)
    return Panel(title, layers, x, y, slot, "matrix")
