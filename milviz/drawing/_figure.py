"""One frame as a matplotlib figure, laid out like the player. One point is one of its pixels."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from milviz.drawing._artists import Painter
from milviz.drawing._frames import HEIGHT, SIDE_WIDTHS, Frame
from milviz.drawing._layout import Placed, place
from milviz.drawing._marks import LegendItem

_WIDTH, _MARGIN = sum(SIDE_WIDTHS), 15
_ABOVE, _BELOW = 62, 98


def figure(frame: Frame, dark: bool = False, caption: bool = True) -> Figure:
    above = _ABOVE if caption else _MARGIN
    width, height = _WIDTH + 2 * _MARGIN, above + HEIGHT + _BELOW
    drawn = Figure(figsize=(width / 72, height / 72), dpi=72)
    axes: Axes = drawn.add_axes((0, 0, 1, 1))
    axes.set(xlim=(-_MARGIN, _WIDTH + _MARGIN), ylim=(HEIGHT + _BELOW, -above))
    axes.set_axis_off()
    painter = Painter(axes, dark)
    drawn.set_facecolor(painter.colour("paper"))

    for panel in frame.panels:
        for layer in place(panel):
            painter.paint(layer, left=sum(SIDE_WIDTHS[: panel.slot.side]))
    if caption:
        painter.write(8, -above / 2, textwrap.fill(frame.caption, 104), size=16, anchor="start")
    x = 46.0
    for item in frame.legend:
        painter.paint(_symbol(item, x, HEIGHT + 12), left=0)
        label = painter.write(x + 14, HEIGHT + 12, item.label, colour="soft", anchor="start")
        x += label.get_window_extent().width + 42
    if frame.formula:
        formula = painter.write(_WIDTH / 2, HEIGHT + 52, f"${frame.formula}$", size=18, math=True)
        formula.set_fontsize(18 * min(1, _WIDTH / formula.get_window_extent().width))
    painter.write(_WIDTH / 2, HEIGHT + 86, frame.note, colour="soft", size=11)
    return drawn


def _symbol(item: LegendItem, x: float, y: float) -> Placed:
    mark = {"count": 1, "colour": str(item.colour), "opacity": 1, "x": x, "y": y}
    if item.symbol in ("arrow", "line", "dashed"):
        line = {"kind": "segments", "x": x - 9, "x2": x + 9, "y2": y, "width": 2}
        return mark | line | {item.symbol: True}
    shape = {"ring": "circle", "area": "square", "box": "square"}.get(item.symbol, str(item.symbol))
    point = {"kind": "points", "shape": shape, "size": 5.5, "outline": "paper"}
    opacity = 0.5 if item.symbol == "area" else 1
    return mark | point | {"hollow": item.symbol in ("ring", "box"), "opacity": opacity}
