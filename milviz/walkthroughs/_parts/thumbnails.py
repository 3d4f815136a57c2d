"""Instances that can be looked at, shown as what they are: patches, digits or passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from milviz._types import Floats, Indices, Mask
from milviz._words import shortened, spots
from milviz.datasets import Passages, Patches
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
from milviz.walkthroughs._run import CloseUp, PreparedBags, in_brackets

# The most pixels on a side. A page holds hundreds of the crowd's patches, so those are small.
_IN_THE_CROWD, _PATCH, _WHOLE = 16, 64, 400
_PER_LINE, _MOST_LETTERS = 8, 240
_URLS: WeakKeyDictionary[Patches, dict[tuple[int, int], str]] = WeakKeyDictionary()  # for a drag


def origin_of(data: PreparedBags, bag: CloseUp) -> Patches | Passages | None:
    bags = data.unseen if bag.index is None else data.train
    if bag.is_test_bag or bags is None or not bags.origins:
        return None
    origin = bags.origins[data.new_bag_index if bag.index is None else bag.index]
    return origin if origin and len(origin) == len(bag.instances) else None


def picture_of(data: PreparedBags, bag: CloseUp) -> Patches | None:
    origin = origin_of(data, bag)
    return origin if isinstance(origin, Patches) else None


def pixel_shape(data: PreparedBags) -> tuple[int, int] | None:
    """If the features are the pixels of a small picture, named as `digit_bags` names them."""
    names = data.train.feature_names
    last = re.fullmatch(r"pixel_(\d+)_(\d+)", names[-1])
    shape = (int(last[1]) + 1, int(last[2]) + 1) if last else (0, 0)
    return shape if len(names) > 2 and np.prod(shape) == len(names) else None


def picture_noun(data: PreparedBags) -> tuple[str, str] | None:
    """What an instance is, and several are, if it has a picture."""
    if pixel_shape(data):
        return "image", "images"
    has_patches = any(isinstance(origin, Patches) for origin in data.train.origins or ())
    return ("patch", "patches") if has_patches else None


def has_thumbnails(data: PreparedBags) -> bool:
    return bool(pixel_shape(data)) or any(data.train.origins or ())


def centre_urls(data: PreparedBags, points: Floats) -> list[str] | None:
    """Any point of a space of pixels is a picture, though it is no instance."""
    return _pixel_urls(data, data.rescaling.restore(points), _PATCH) if pixel_shape(data) else None


def picture_urls(data: PreparedBags, rows: Indices, most: int = _PATCH) -> list[str]:
    """Rows beyond the training instances are those of the new bag, as in `CloseUp.keys`."""
    if pixel_shape(data):
        new = data.unseen.bags[data.new_bag_index] if data.unseen else data.raw[:0]
        return _pixel_urls(data, np.vstack([data.raw, new])[rows], most)
    urls = np.full(len(rows), "", object)
    for origin, own, wanted in _by_origin(data, rows):
        if isinstance(origin, Patches):
            known = _URLS.setdefault(origin, {})
            if missing := [row for row in wanted if (row, most) not in known]:
                for row, patch in zip(missing, origin.patches(missing, most), strict=True):
                    known[row, most] = png_url(patch)
            urls[own] = [known[row, most] for row in wanted]
    return list(urls)


def with_thumbnails(data: PreparedBags, lazy: LazyFrame) -> Frame:
    def with_thumbnail(layer: Layer) -> Layer:
        if not (isinstance(layer, Points) and layer.handle == "instance" and layer.tip):
            return layer
        rows, template, columns = np.asarray(layer.key), layer.tip.template, layer.tip.columns
        if picture_noun(data):
            urls = picture_urls(data, rows, _IN_THE_CROWD if layer.id == "pool" else _PATCH)
            return replace(layer, tip=Tip(template, *columns, picture=urls))
        with_words = Tip(f"{template}\n{{{len(columns)}}}", *columns, _passages(data, rows))
        return replace(layer, tip=with_words)

    frame = lazy.draw()
    panels = [replace(p, layers=list(map(with_thumbnail, p.layers))) for p in frame.panels]
    return replace(frame, panels=panels)


def _by_origin(data: PreparedBags, rows: Indices) -> Iterator[tuple[Any, Mask, list[int]]]:
    """Each bag's origin, which of the rows are its own, and their positions in it."""
    owners = data.bags.offsets.searchsorted(rows, "right") - 1
    for owner in np.unique(owners).tolist():
        if bag := data.close_up(owner) if owner < len(data.bags) else data.new_bag:
            own = owners == owner
            yield origin_of(data, bag), own, (rows[own] - bag.first_row).tolist()


def _passages(data: PreparedBags, rows: Indices) -> list[str]:
    texts = np.full(len(rows), "", object)
    for origin, own, wanted in _by_origin(data, rows):
        if isinstance(origin, Passages):
            whole = (" ".join(origin.passages[row].split()) for row in wanted)
            texts[own] = [f"“{shortened(passage, _MOST_LETTERS)}”" for passage in whole]
    return list(texts)


def _pixel_urls(data: PreparedBags, instances: Floats, most: int) -> list[str]:
    low, high = float(data.raw.min()), float(data.raw.max())
    greys = np.interp(instances, [low, high], [255, 0]).astype(np.uint8)
    shape = pixel_shape(data)
    return [_grey_url(grey.tobytes(), shape, most) for grey in greys]


@lru_cache(4096)  # for a drag
def _grey_url(grey: bytes, shape: tuple[int, int], most: int) -> str:
    """Each pixel becomes a square of several, or a browser would blur it."""
    side = max(1, most // max(shape))
    square = np.ones((side, side, 3), np.uint8)
    return png_url(np.kron(np.frombuffer(grey, np.uint8).reshape(*shape, 1), square))


def tiles(
    data: PreparedBags, name: str, rows: Indices, corners: tuple[Floats, Floats], **style: Any
) -> Pictures:
    """These training instances' patches, between their top left and bottom right corners."""
    owners, urls = data.bags.owners[rows], picture_urls(data, rows)
    labels = in_brackets(data.instance_labels[rows])
    defaults: dict[str, Any] = {
        "link": [f"i{row}" for row in rows.tolist()],
        "tip": Tip(
            "{0}{2} in bag {1}", spots(data.points[rows]), data.ids[owners], labels, picture=urls
        ),
    }
    return Pictures(name, *corners, urls, key=rows, **defaults | style)


def in_the_plane(data: PreparedBags, rows: Indices, side: float) -> tuple[Floats, Floats]:
    """The corners of squares of `side` pixels, round these instances."""
    scale, xy = Scale.of(LEFT, data.view.x, data.view.y), data.view.place(data.points[rows])
    half = side / 2 * scale.span / scale.extent
    return xy - half, xy + half


def gallery(
    data: PreparedBags,
    title: str,
    groups: Sequence[tuple[str, str, Indices]],
    leaders: list[str] | None = None,
) -> Panel:
    """Each group is a heading, a colour, and the training instances to show under it.

    `leaders` gives each group a picture of its own, in the first place of its line.
    """
    x, y = Axis(ticks=[], room=40), Axis(ticks=[], room=12)
    width, height = plot_size(RIGHT, x.room, y.room)
    n_lines = sum(-(-len(rows) // _PER_LINE) for *_, rows in groups)
    heading, left = (22, 8) if len(groups) <= 4 else (0, 92)  # above its patches, or beside them
    pitch = min((width - left - 4) / _PER_LINE, (height - 6 - heading * len(groups)) / n_lines)
    layers: list[Layer] = []
    top = 4.0
    for i, (name, colour, rows) in enumerate(groups):
        lines, places = np.divmod(np.arange(len(rows)) + (1 if leaders else 0), _PER_LINE)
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
            tiles(data, f"group-{i}", rows, (corners, corners + pitch - 4), colour=colour, width=2),
        ]
        if leaders:
            corner = corners[0] - [pitch, 0]
            look: dict[str, Any] = {"width": 4, "tip": Tip("{0}", name, picture=[leaders[i]])}
            layers.append(Pictures(f"leader-{i}", corner, corner + pitch - 6, [leaders[i]], **look))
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
