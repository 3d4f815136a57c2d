"""The bar charts beside instance space."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from milviz._palette import centre_colours, label_colours
from milviz._types import Floats, Mask
from milviz._words import numbers, subscript, two_decimals
from milviz.drawing import (
    Axis,
    Boxes,
    Layer,
    LegendItem,
    Panel,
    Segments,
    Slot,
    Texts,
    Tip,
    plot_size,
)
from milviz.walkthroughs._run import CloseUp, PreparedBags

_ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 6, 8, 10)
_LETTER = 0.7  # the width of a bold digit, as a share of its size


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
    names: Sequence[str] = (),
    *,
    texts: Sequence[str] | None = None,
    dashed: tuple[float, str] | None = None,
    extras: Sequence[Layer] = (),
    label: str = "",
    room: float = 56,
    **style: Any,
) -> Panel:
    """Bars that run sideways from zero; bar i is at height i, counted from the top.

    With `texts=()` no values are written. `dashed` is the place and the name of an upright line.
    """
    rows = np.arange(len(values))
    room = 28 if label else room
    width, height = plot_size(slot, axis.room, room)
    pitch, texts = height / (len(values) + 0.4), numbers(values) if texts is None else texts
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
    legible, is_clear = pitch >= 10, np.ones(len(rows), bool)
    if legible and len(texts):
        at, rightwards = values, np.ones(len(rows), bool)
        if axis.start < 0 and slot.width > 300:  # a column of their own, clear of bars and dots
            axis = replace(axis, stop=axis.stop * 1.4)
            at, rightwards = np.full(len(rows), axis.stop), ~rightwards
        elif axis.start < 0:  # opposite the bar, where there is room
            at, rightwards = 0 * values, values < 0
        size, sides = min(14 if slot.width > 300 else 12.5, round(pitch)), 2 * rightwards - 1
        look: dict[str, Any] = {"size": size, "bold": True, "halo": True, "link": style.get("link")}
        anchors, xy = np.where(rightwards, "start", "end"), np.column_stack([at, rows])
        layers.append(Texts("values", xy, texts, anchor=anchors, dx=7 * sides, **look))
        if dashed:
            pixels_to_line = sides * (dashed[0] - at) * width / (axis.stop - axis.start)
            text_ends = 10 + _LETTER * size * np.array([len(text) for text in texts])
            is_clear = (pixels_to_line < 3) | (pixels_to_line > text_ends)
    if dashed:
        layers.append(_dashed_line(*dashed, is_clear))
    ticks = list(enumerate(names)) if legible else []
    y = Axis(len(rows) - 0.3, -0.7, label, ticks=ticks, room=room)
    return Panel(title, layers, axis, y, slot, panel_id)


def instance_bars(
    bag: CloseUp, panel_id: str, title: str, slot: Slot, axis: Axis, values: Floats, **style: Any
) -> Panel:
    """A bar for each instance that is drawn; orange above 0, unless `style` says otherwise."""
    names, texts = (
        [f"x{subscript(j + 1)}" for j in bag.drawn],
        style.pop("texts", two_decimals(values)),
    )
    look: dict[str, Any] = {
        "names": names,
        "room": 40,
        "colour": label_colours(values > 0),
        "link": bag.links(),
    }
    look["tip"] = Tip(style.pop("says", "{0}: {1}"), names, texts)
    return bars(panel_id, title, slot, axis, values, texts=texts, **look | style)


def bag_bars(
    data: PreparedBags,
    panel_id: str,
    title: str,
    slot: Slot,
    axis: Axis,
    values: Floats,
    **style: Any,
) -> Panel:
    """A bar for each listed bag, in the colour of its label. `values` has one for every bag."""
    bags = data.listed
    look: dict[str, Any] = {
        "colour": label_colours(data.positive[bags]),
        "link": bag_links(bags),
        "texts": (),
    }
    look["tip"] = Tip(style.pop("says", "Bag {0}: {1}"), data.ids[bags], numbers(values[bags]))
    return bars(panel_id, title, slot, axis, values[bags], **look | style)


def bag_links(bags: Any) -> list[str]:
    return [f"b{bag}" for bag in np.asarray(bags).tolist()]


def _dashed_line(x: float, name: str, is_clear: Mask) -> Segments:
    """It has a gap in each row that is not clear, where it would strike out a number."""
    edges = np.flatnonzero(np.diff([False, *is_clear, False])) - 0.5  # top, bottom, top, ...
    ends, legend = np.column_stack([np.full(len(edges), x), edges]), [LegendItem(name, "dashed")]
    return Segments("dashed", ends[::2], ends[1::2], dashed=True, width=2, legend=legend)


def centre_look(centres: Any) -> dict[str, Any]:
    """For marks that belong to these centroids or Gaussians."""
    return {"colour": centre_colours(centres), "link": [f"k{k}" for k in centres]}
