"""One frame as a matplotlib figure, laid out like the player. One point is one of its pixels."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from milviz.drawing._artists import Painter
from milviz.drawing._frames import HEIGHT, SIDE_WIDTHS, Frame, Panel
from milviz.drawing._layout import Placed, place
from milviz.drawing._marks import LegendItem

_MARGIN, _LEAST_WIDTH = 15, 410
_LINE, _LETTER, _FORMULA = 22, 8.94, 46  # of the caption; the height of a formula


def figure(frame: Frame, dark: bool = False, caption: bool = True) -> Figure:
    """As wide as the frame's panels, which move left into the room of any that are missing."""
    lefts, width = _closed_up(frame.panels)
    lines = textwrap.wrap(frame.caption, round(width / _LETTER))
    above = 18 + _LINE * max(2, len(lines)) if caption else _MARGIN
    bottom = HEIGHT + 52 + (_FORMULA if frame.formula else 0)
    drawn = Figure(figsize=((width + 2 * _MARGIN) / 72, (above + bottom) / 72), dpi=72)
    axes: Axes = drawn.add_axes((0, 0, 1, 1))
    axes.set(xlim=(-_MARGIN, width + _MARGIN), ylim=(bottom, -above))
    axes.set_axis_off()
    painter = Painter(axes, dark)
    drawn.set_facecolor(painter.colour("paper"))

    for panel, left in zip(frame.panels, lefts, strict=True):
        for layer in place(panel):
            painter.paint(layer, left)
    if caption:
        painter.write(8, -above / 2, "\n".join(lines), size=16, anchor="start")
    x, y = 46.0, HEIGHT + 12
    for item in frame.legend:
        label = painter.write(x + 14, y, item.label, colour="soft", anchor="start")
        length = label.get_window_extent().width
        if x + length > width and width < sum(SIDE_WIDTHS):
            x, y = 46.0, y + 16
            label.set_position((x + 14, y))
        painter.paint(_symbol(item, x, y), left=0)
        x += length + 42
    if frame.formula:
        _narrowed(
            painter.write(width / 2, HEIGHT + 52, f"${frame.formula}$", size=18, math=True), width
        )
    _narrowed(painter.write(width / 2, bottom - 12, frame.note, colour="soft", size=11), width)
    return drawn


def _narrowed(text: Text, width: float) -> None:
    if text.get_window_extent().width > width:
        text.set_fontsize(float(text.get_fontsize()) * width / text.get_window_extent().width)


def _closed_up(panels: Sequence[Panel]) -> tuple[list[float], float]:
    """Where each panel's side begins, once empty columns are cut out; and the width."""
    sides = [sum(SIDE_WIDTHS[: panel.slot.side]) for panel in panels]
    is_used = np.zeros(sum(SIDE_WIDTHS), bool)
    starts = [int(side + panel.slot.x) for side, panel in zip(sides, panels, strict=True)]
    for start, panel in zip(starts, panels, strict=True):
        is_used[start : start + int(panel.slot.width)] = True
    lefts = [side - np.sum(~is_used[:start]) for side, start in zip(sides, starts, strict=True)]
    return list(map(float, lefts)), max(_LEAST_WIDTH, float(is_used.sum()))


def _symbol(item: LegendItem, x: float, y: float) -> Placed:
    mark = {"count": 1, "colour": str(item.colour), "opacity": 1, "x": x, "y": y}
    if item.symbol in ("arrow", "line", "dashed"):
        line = {"kind": "segments", "x": x - 9, "x2": x + 9, "y2": y, "width": 2}
        return mark | line | {item.symbol: True}
    shape = {"ring": "circle", "area": "square", "box": "square"}.get(item.symbol, str(item.symbol))
    point = {"kind": "points", "shape": shape, "size": 5.5, "outline": "paper"}
    opacity = 0.5 if item.symbol == "area" else 1
    return mark | point | {"hollow": item.symbol in ("ring", "box"), "opacity": opacity}
