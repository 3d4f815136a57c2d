"""Instances that are patches of pictures, shown as what they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from milviz._types import Floats, Indices
from milviz.datasets import Patches
from milviz.drawing import (
    LEFT,
    RIGHT,
    Axis,
    Boxes,
    Frame,
    Layer,
    LazyFrame,
    Panel,
    Pictures,
    Points,
    Scale,
    Slot,
    Texts,
    Tip,
    plot_size,
    png_url,
)
from milviz.walkthroughs._plotted import CloseUp, PlottedData

# The most pixels on a side. A page holds hundreds of the crowd's patches, so those are small.
_IN_THE_CROWD, _PATCH, _WHOLE = 16, 64, 400
_PER_LINE = 8
_URLS: WeakKeyDictionary[Patches, dict[tuple[int, int], str]] = WeakKeyDictionary()  # for a drag


def origin_of(plot: PlottedData, bag: CloseUp) -> Patches | None:
    data = plot.unseen if bag.index is None else plot.train
    if bag.positive is None or data is None or not data.origins:
        return None
    origin = data.origins[plot.new_bag_index if bag.index is None else bag.index]
    return origin if isinstance(origin, Patches) and len(origin) == len(bag.instances) else None


def has_pictures(plot: PlottedData) -> bool:
    return any(isinstance(origin, Patches) for origin in plot.train.origins or ())


def patch_urls(plot: PlottedData, rows: Indices, most: int = _PATCH) -> list[str]:
    """Rows beyond the training instances are those of the new bag, as in `CloseUp.keys`."""
    urls, owners = np.full(len(rows), "", object), plot.bags.offsets.searchsorted(rows, "right") - 1
    for owner in np.unique(owners).tolist():
        bag = plot.close_up(owner) if owner < len(plot.bags) else plot.new_bag
        if bag and (origin := origin_of(plot, bag)):
            known = _URLS.setdefault(origin, {})
            wanted = (rows[owners == owner] - bag.first_row).tolist()
            if new := [row for row in wanted if (row, most) not in known]:
                for row, patch in zip(new, origin.patches(new, most), strict=True):
                    known[row, most] = png_url(patch)
            urls[owners == owner] = [known[row, most] for row in wanted]
    return list(urls)


def with_patches_in_tips(plot: PlottedData, lazy: LazyFrame) -> Frame:
    def pictured(layer: Layer) -> Layer:
        if not (isinstance(layer, Points) and layer.handle == "instance" and layer.tip):
            return layer
        most = _IN_THE_CROWD if layer.id == "pool" else _PATCH
        urls = patch_urls(plot, np.asarray(layer.key), most)
        return replace(layer, tip=Tip(layer.tip.template, *layer.tip.columns, picture=urls))

    frame = lazy.draw()
    panels = [replace(p, layers=list(map(pictured, p.layers))) for p in frame.panels]
    return replace(frame, panels=panels)


def tiles(
    plot: PlottedData, name: str, rows: Indices, corners: tuple[Floats, Floats], **style: Any
) -> Pictures:
    """These training instances' patches, between their top left and bottom right corners."""
    owners, urls = plot.bags.owners[rows], patch_urls(plot, rows)
    x, y = (plot.points[rows, column].round(1).tolist() for column in (0, 1))
    defaults: dict[str, Any] = {
        "link": [f"i{row}" for row in rows.tolist()],
        "tip": Tip("({0}, {1}) in bag {2}", x, y, plot.ids[owners], picture=urls),
    }
    return Pictures(name, *corners, urls, key=rows, **defaults | style)


def in_the_plane(plot: PlottedData, rows: Indices, side: float) -> tuple[Floats, Floats]:
    """The corners of squares of `side` pixels, round these instances."""
    scale = Scale.of(LEFT, plot.x, plot.y)
    half = side / 2 * scale.span / scale.extent
    return plot.points[rows] - half, plot.points[rows] + half


def gallery(plot: PlottedData, title: str, groups: Sequence[tuple[str, str, Indices]]) -> Panel:
    """Each group is a heading, a colour, and the training instances to show under it."""
    x, y = Axis(ticks=[], room=40), Axis(ticks=[], room=12)
    width, height = plot_size(RIGHT, x.room, y.room)
    n_lines = sum(-(-len(rows) // _PER_LINE) for *_, rows in groups)
    heading, left = (22, 8) if len(groups) <= 4 else (0, 92)  # above its patches, or beside them
    pitch = min((width - left - 4) / _PER_LINE, (height - 6 - heading * len(groups)) / n_lines)
    layers: list[Layer] = []
    top = 4.0
    for i, (name, colour, rows) in enumerate(groups):
        lines, places = np.divmod(np.arange(len(rows)), _PER_LINE)
        corners = np.column_stack([left + pitch * places, top + heading + pitch * lines])
        words: dict[str, Any] = {"anchor": "start", "bold": True}
        layers += [
            Texts(
                f"name-{i}",
                np.array([8, top + (heading or pitch) / 2]),
                name,
                colour=colour,
                **words,
            ),
            tiles(plot, f"group-{i}", rows, (corners, corners + pitch - 4), colour=colour, width=2),
        ]
        top += heading + pitch * -(-len(rows) // _PER_LINE)
    x, y = replace(x, start=0, stop=width), replace(y, start=height, stop=0)
    return Panel(title, layers, x, y, RIGHT, "gallery")


def whole(origin: Patches, corners: Floats, **style: Any) -> Pictures:
    known = _URLS.setdefault(origin, {})
    if (-1, _WHOLE) not in known:
        known[-1, _WHOLE] = png_url(origin.picture(_WHOLE))
    return Pictures("whole", corners[0], corners[1], [known[-1, _WHOLE]], **style)


def picture_panel(
    origin: Patches, bag: CloseUp, title: str, slot: Slot, light: Floats | None = None
) -> Panel:
    """The bag's picture, with patches that answer to its instances. `light` is from 0 to 1."""
    size, room = np.array(origin.size), np.array(plot_size(slot, 40, 12))
    (left, top), (right, bottom) = (size + np.outer([-1, 1], room * max(size / room))) / 2
    layers: list[Layer] = [whole(origin, np.array([[0, 0], size]))]
    if light is not None:
        starts, stops = origin.boxes[:, :2], origin.boxes[:, 2:]
        layers.append(Boxes("shade", starts, stops, colour="shade", fill=0.7 * (1 - light)))
    boxes = origin.boxes[bag.drawn]
    outline: dict[str, Any] = {"colour": "paper", "fill": 0, "width": 1, "link": bag.links()}
    layers.append(Boxes("patches", boxes[:, :2], boxes[:, 2:], key=bag.keys, **outline))
    x, y = Axis(left, right, ticks=[], room=40), Axis(bottom, top, ticks=[], room=12)
    return Panel(title, layers, x, y, slot, "picture")
