"""The bags as a list, one row of instances each, and the frames that open most walkthroughs."""

from dataclasses import replace
from typing import Any

import numpy as np

from milviz._palette import label_colours, label_shapes
from milviz._types import Floats, Indices
from milviz._words import count, numbers, short_names
from milviz.drawing import RIGHT, Axis, Boxes, Frame, Panel, Points, Texts, Tip
from milviz.walkthroughs._parts.charts import bag_links
from milviz.walkthroughs._parts.plane import (
    bag_points,
    legend_entry,
    plane,
    pool,
    pool_by_label,
    spotlight,
)
from milviz.walkthroughs._parts.story import frame
from milviz.walkthroughs._run import PreparedBags, evenly

_MOST_IN_A_ROW = 20
_LETTER, _RIGHT = 0.037, 0.96  # of a name, and where a bag's outline ends, in a column 1 wide


def bag_list(
    data: PreparedBags, title: str, colour: Any, shape: Any = "circle", **style: Any
) -> Panel:
    """`colour`, `shape` and any other arrays in `style` have one entry per training instance."""
    bags, positive = data.listed, data.positive[data.listed]
    lines = np.where(positive, np.cumsum(positive), np.cumsum(~positive)) - 1
    names = np.take(short_names(data.train.bag_ids, 9), bags).tolist()
    left = 0.17 + _LETTER * max(0, max(map(len, names)) - 4)
    corners, width = np.column_stack([~positive + left, lines]), _RIGHT - left
    n_lines = max(int(lines.max()) + 1, 8)

    members = [evenly(np.arange(*data.bags.offsets[b : b + 2]), _MOST_IN_A_ROW) for b in bags]
    places = max(8, *map(len, members))
    rows: Indices = np.concatenate(members)
    xy = np.repeat(corners, [len(part) for part in members], axis=0)
    pitch = width / (places + 0.4)
    xy[:, 0] += pitch * np.concatenate([np.arange(len(part)) + 0.7 for part in members])
    look = {"colour": colour, "shape": shape, "link": None} | style
    look = {name: v[rows] if isinstance(v, np.ndarray) else v for name, v in look.items()}
    look["link"] = look["link"] if "link" in style else bag_links(data.bags.owners[rows])

    kinds = label_colours(positive)
    sizes = [count(size, "instance") for size in data.bags.sizes[bags]]
    outline = Boxes(
        "bags",
        corners - [0, 0.43],
        corners + np.array([width, 0.43]),
        key=bags,
        colour=kinds,
        fill=np.where(bags == data.focus_index, 0.2, 0.09),
        link=bag_links(bags),
        tip=Tip("Bag {0} is {1}\n{2}", data.ids[bags], kinds, sizes),
    )
    size = min(4.2, 58 / places, 80 / n_lines)
    layers = [
        outline,
        Texts("names", corners, names, key=bags, anchor="end", dx=-4, size=10.5, colour="soft"),
        Points("instances", xy, key=rows, size=round(size, 1), **look),
    ]
    ticks = [
        (0.56, count(data.positive.sum(), "positive bag")),
        (1.56, count((~data.positive).sum(), "negative bag")),
    ]
    x, y = Axis(0, 2, ticks=ticks, room=40), Axis(n_lines - 0.3, -0.7, "bag", ticks=[], room=24)
    return Panel(title, layers, x, y, RIGHT, "list")


def bag_list_by_label(data: PreparedBags, **style: Any) -> Panel:
    positive = data.positive[data.bags.owners]
    title = "The bags, one row each"
    return bag_list(data, title, label_colours(positive), label_shapes(positive), **style)


@frame("Bags", "bags")
def all_bags(data: PreparedBags) -> Frame:
    n, n_positive = len(data.bags), int(data.positive.sum())
    layers = [pool_by_label(data)]
    if data.editing:  # the bag that the drawing tools act on
        legend = legend_entry(f"outlined: {data.focus.name}", "ring")
        layers.append(replace(spotlight(data.focus, outline="ink", legend=legend), id="chosen"))
    return Frame(
        f"Here are {count(n, 'bag')} of points, called instances. Each bag has a label, but "
        "its instances have none.",
        rf"{n}\text{{ bags}} = {n_positive}\text{{ positive}} + {n - n_positive}"
        rf"\text{{ negative}}, \qquad N = {len(data.points)}\text{{ instances}}",
        [plane(data, "Instances, by their bag's label", *layers), bag_list_by_label(data)],
    )


@frame("Bags", "pool")
def one_pool(data: PreparedBags, learner: str) -> Frame:
    instances = pool(data, legend=legend_entry("instance", "circle", "grey"))
    return Frame(
        f"All {count(len(data.points), 'instance')} go into one pool, so {learner} sees neither "
        "bags nor labels.",
        rf"X_1 \cup \ldots \cup X_{{{len(data.bags)}}} = "
        rf"\{{x_1, \ldots, x_{{{len(data.points)}}}\}}",
        [plane(data, "One pool", instances), bag_list(data, "The bags, one row each", "grey")],
    )


def along_rows(
    data: PreparedBags, name: str, values: Floats, rows: Indices, **style: Any
) -> Points:
    """Those of these instances whose bags are listed: at their `values`, level with their bag."""
    line_of = np.full(len(data.bags), -1)
    line_of[data.listed] = np.arange(len(data.listed))
    rows = rows[line_of[data.bags.owners[rows]] >= 0]
    owners = data.bags.owners[rows]
    if "says" in style:
        style["tip"] = Tip(style.pop("says"), data.ids[owners], numbers(values[rows]))
    xy = np.column_stack([values[rows], line_of[owners]])
    return bag_points(data, name, xy, owners, key=rows, **style)
