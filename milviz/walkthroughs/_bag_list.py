"""The bags as a list, one row of instances each, and the frames that open most walkthroughs."""

from dataclasses import replace
from typing import Any

import numpy as np

from milviz._palette import label_colours, label_shapes
from milviz._types import Indices
from milviz._words import count, shortened
from milviz.drawing import (
    RIGHT,
    Axis,
    Boxes,
    Frame,
    LazyFrame,
    LegendItem,
    Panel,
    Points,
    Texts,
    Tip,
)
from milviz.walkthroughs._inputs import evenly
from milviz.walkthroughs._plane import (
    LABEL_LEGEND,
    bag_links,
    plane,
    pool,
    pool_by_label,
    spotlight,
)
from milviz.walkthroughs._plotted import PlottedData

_MOST_IN_A_ROW = 20
_LEFT, _WIDTH = 0.17, 0.79  # of a bag's outline, where a column is 1 wide


def bag_list(
    plot: PlottedData, title: str, colour: Any, shape: Any = "circle", **style: Any
) -> Panel:
    """`colour`, `shape` and any other arrays in `style` have one entry per training instance."""
    bags, positive = plot.listed, plot.positive[plot.listed]
    lines = np.where(positive, np.cumsum(positive), np.cumsum(~positive)) - 1
    corners = np.column_stack([~positive + _LEFT, lines])
    n_lines = max(int(lines.max()) + 1, 8)

    members = [evenly(np.arange(*plot.bags.offsets[b : b + 2]), _MOST_IN_A_ROW) for b in bags]
    places = max(8, *map(len, members))
    rows: Indices = np.concatenate(members)
    xy = np.repeat(corners, [len(part) for part in members], axis=0)
    xy[:, 0] += np.concatenate([np.arange(len(part)) + 0.7 for part in members]) * (
        _WIDTH / (places + 0.4)
    )
    look = {"colour": colour, "shape": shape, "link": None} | style
    look = {name: v[rows] if isinstance(v, np.ndarray) else v for name, v in look.items()}
    look["link"] = look["link"] if "link" in style else bag_links(plot.bags.owners[rows])

    kinds = label_colours(positive)
    sizes = [count(size, "instance") for size in plot.bags.sizes[bags]]
    outline = Boxes(
        "bags",
        corners - [0, 0.43],
        corners + np.array([_WIDTH, 0.43]),
        key=bags,
        colour=kinds,
        fill=np.where(bags == plot.focus_index, 0.2, 0.09),
        link=bag_links(bags),
        tip=Tip("Bag {0} is {1}\n{2}", plot.ids[bags], kinds, sizes),
    )
    names = [shortened(name, 4) for name in plot.ids[bags].tolist()]
    size = min(4.2, 58 / places, 80 / n_lines)
    layers = [
        outline,
        Texts("names", corners, names, key=bags, anchor="end", dx=-4, size=10.5, colour="soft"),
        Points("instances", xy, key=rows, size=round(size, 1), **look),
    ]
    ticks = [
        (0.56, count(plot.positive.sum(), "positive bag")),
        (1.56, count((~plot.positive).sum(), "negative bag")),
    ]
    x, y = Axis(0, 2, ticks=ticks, room=40), Axis(n_lines - 0.3, -0.7, "bag", ticks=[], room=24)
    return Panel(title, layers, x, y, RIGHT, "list")


def bag_list_by_label(plot: PlottedData, **style: Any) -> Panel:
    positive = plot.positive[plot.bags.owners]
    title = "The bags, one row each"
    return bag_list(plot, title, label_colours(positive), label_shapes(positive), **style)


def all_bags(plot: PlottedData) -> Frame:
    n, n_positive = len(plot.bags), int(plot.positive.sum())
    layers, legend = [pool_by_label(plot)], list(LABEL_LEGEND)
    if plot.editing:  # the bag that the drawing tools act on
        layers.append(replace(spotlight(plot.focus, outline="ink"), id="chosen"))
        legend.append(LegendItem(f"outlined: {plot.focus.name}", "ring"))
    return Frame(
        f"Here are {count(n, 'bag')} of points, called instances; each bag has a label, but "
        "no instance has one of its own.",
        rf"{n}\text{{ bags}} = {n_positive}\text{{ positive}} + {n - n_positive}"
        rf"\text{{ negative}}, \qquad N = {len(plot.points)}\text{{ instances}}",
        [
            plane(plot, "Instances, by their bag's label", *layers),
            bag_list_by_label(plot),
        ],
        legend,
    )


def opening(plot: PlottedData, learner: str) -> list[LazyFrame]:
    """The bags, and then the one pool that `learner` sees."""

    def one_pool() -> Frame:
        return Frame(
            f"The bags dissolve into one pool of {count(len(plot.points), 'instance')}: "
            f"{learner} sees neither bags nor labels.",
            rf"X_1 \cup \ldots \cup X_{{{len(plot.bags)}}} = "
            rf"\{{x_1, \ldots, x_{{{len(plot.points)}}}\}}",
            [plane(plot, "One pool", pool(plot)), bag_list(plot, "The bags, one row each", "grey")],
            [LegendItem("instance", "circle", "grey")],
        )

    return [LazyFrame("Bags", "bags", lambda: all_bags(plot)), LazyFrame("Bags", "pool", one_pool)]
