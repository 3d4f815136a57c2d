"""The bar charts beside instance space."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from milviz._palette import centre_colours
from milviz._types import Floats
from milviz._words import numbers
from milviz.drawing import Axis, Boxes, Layer, Panel, Segments, Slot, Texts, plot_size

_ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 6, 8, 10)


def round_up(value: float) -> float:
    """The next round number, so that an axis holds still while its values drift."""
    if value <= 1e-14:
        return 1.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(
        leading * power for leading in _ROUND_NUMBERS if leading * power >= value * (1 - 1e-9)
    )


def bars(
    panel_id: str,
    title: str,
    slot: Slot,
    axis: Axis,
    values: Floats,
    names: Sequence[str],
    *,
    texts: Sequence[str] | None = None,
    extras: Sequence[Layer] = (),
    label: str = "",
    room: float = 56,
    **style: Any,
) -> Panel:
    """Bars that run sideways from zero; bar i is at height i, counted from the top."""
    rows = np.arange(len(values))
    room = 28 if label else room
    pitch = plot_size(slot, axis.room, room)[1] / (len(values) + 0.4)
    half = min(0.39, 15 / pitch) if pitch > 5 else 0.5
    base = np.column_stack([np.zeros(len(rows)), rows - half])
    style.setdefault("fill", 0.8)
    layers: list[Layer] = [
        Boxes("bars", base, np.column_stack([values, rows + half]), grow=True, **style),
        Segments(
            "zero", np.array([0, -0.7]), np.array([0, len(rows) - 0.3]), colour="soft", width=1
        ),
        *extras,
    ]
    legible = pitch >= 10
    if legible:
        at, rightwards = values, np.ones(len(rows), bool)
        if axis.start < 0 and slot.width > 300:  # a column of their own, clear of bars and dots
            axis = replace(axis, stop=axis.stop * 1.4)
            at, rightwards = np.full(len(rows), axis.stop), ~rightwards
        elif axis.start < 0:  # opposite the bar, where there is room
            at, rightwards = 0 * values, values < 0
        layers.append(
            Texts(
                "values",
                np.column_stack([at, rows]),
                numbers(values) if texts is None else texts,
                anchor=np.where(rightwards, "start", "end"),
                dx=np.where(rightwards, 7, -7),
                size=min(14 if slot.width > 300 else 12.5, round(pitch)),
                bold=True,
                halo=True,
                link=style.get("link"),
            )
        )
    ticks = list(enumerate(names)) if legible else []
    y = Axis(len(rows) - 0.3, -0.7, label, ticks=ticks, room=room)
    return Panel(title, layers, axis, y, slot, panel_id)


def centre_look(centres: Any) -> dict[str, Any]:
    """For marks that belong to these centroids or Gaussians."""
    return {"colour": centre_colours(centres), "link": [f"k{k}" for k in centres]}
