"""Turn a panel into plain layers in pixels, axes included. Both renderers draw only these."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from milviz._palette import COLOURS
from milviz._types import Floats
from milviz._words import round_ticks
from milviz.drawing._frames import Axis, Panel, Slot
from milviz.drawing._marks import Areas, Boxes, Ellipses, Heatmap, Layer, Segments, Texts

Placed = dict[str, Any]

_TITLE_ROOM, _RIGHT_ROOM = 26, 14
_TICK_LETTER = 7  # pixels across
_FAR = 5000  # pixels; marks further out than this are drawn here, off the picture all the same
NOT_COLUMNS = {"id", "xy", "to", "radii", "rings", "values", "tip", "legend"}


@dataclass(frozen=True)
class Scale:
    """The rectangle that a panel's axes span, and the map between their units and pixels."""

    corner: Floats  # left, bottom
    extent: Floats  # width, -height
    start: Floats
    span: Floats

    @classmethod
    def of(cls, slot: Slot, x: Axis, y: Axis) -> "Scale":
        return cls(
            np.array([slot.x + y.room, slot.y + slot.height - x.room]),
            np.array(plot_size(slot, x.room, y.room)) * [1, -1],
            np.array([x.start, y.start]),
            np.array([x.stop - x.start, y.stop - y.start]),
        )

    def pixels(self, xy: Any, far: float = _FAR) -> Floats:
        exact = self.corner + (np.asarray(xy).reshape(-1, 2) - self.start) / self.span * self.extent
        return np.asarray(exact.clip(-far, far).round(1))

    def units(self, x: float, y: float) -> Floats:
        """The point at these pixels, or the nearest one within the axes."""
        inside = np.clip((np.array([x, y]) - self.corner) / self.extent, 0.01, 0.99)
        point: Floats = self.start + inside * self.span
        return point


def plot_size(slot: Slot, x_room: float, y_room: float) -> tuple[float, float]:
    return slot.width - y_room - _RIGHT_ROOM, slot.height - x_room - _TITLE_ROOM


def extent(layers: Iterable[Layer]) -> Floats:
    """Points that axes must hold if they are to hold these marks. Areas may be cut off."""
    points = [np.empty((0, 2))]
    for layer in layers:
        if isinstance(layer, Ellipses):
            points += [layer.xy - reach_of(layer), layer.xy + reach_of(layer)]
        else:
            points += [getattr(layer, end) for end in ("xy", "to") if hasattr(layer, end)]
    return np.vstack(points)


def reach_of(ellipses: Ellipses) -> Floats:
    """How far each reaches across and up from its centre, (n, 2)."""
    (a, b), turn = ellipses.radii.T, np.radians(ellipses.angle)
    cos, sin = np.cos(turn), np.sin(turn)
    return np.column_stack([np.hypot(a * cos, b * sin), np.hypot(a * sin, b * cos)])


def padded(values: Floats, label: str, room: float, margin: float = 0.12) -> Axis:
    low, high = float(np.min(values)), float(np.max(values))
    pad = (
        margin * max(high - low, 1e-3 * abs(high), 1e-15) if high > low else max(abs(high), 1) / 10
    )
    return Axis(low - pad, high + pad, label, room=room)


def equal_axes(
    points: Floats, slot: Slot, names: Sequence[str], margin: float
) -> tuple[Axis, Axis]:
    """Axes that hold the points, with one unit as long across as up."""
    low, high = points.min(axis=0), points.max(axis=0)

    def with_room(room: float) -> tuple[Axis, Axis]:
        size = np.array(plot_size(slot, 40, room))
        per_pixel = np.max((high - low) * (1 + 2 * margin) / size)
        if per_pixel <= 1e-14 * np.abs(points).max():  # all in one place
            per_pixel = max(0.01, 1e-9 * np.abs(points).max())
        (left, bottom), (right, top) = (low + high + np.outer([-1, 1], per_pixel * size)) / 2
        return Axis(left, right, names[0], room=40), Axis(bottom, top, names[1], room=room)

    y = with_room(46)[1]
    widest = max((len(text) for _, text in round_ticks(y.start, y.stop, 8)), default=0)
    return with_room(25 + _TICK_LETTER * min(max(widest, 3), 11))


def place(panel: Panel) -> Iterator[Placed]:
    scale = Scale.of(panel.slot, panel.x, panel.y)
    (left, bottom), (width, height) = scale.corner.tolist(), np.abs(scale.extent).tolist()
    x, y = (
        axis if axis.ticks is None else replace(axis, ticks=tuple(map(tuple, axis.ticks)))  # type: ignore[arg-type]
        for axis in (panel.x, panel.y)
    )
    yield from _placed_axes(panel.title, x, y, panel.slot, panel.id)
    for layer in panel.layers:
        placed = _place(layer, panel.id, scale)
        if panel.clip:
            placed["clip"] = [left, bottom - height, width, height]
        yield placed


@lru_cache(64)  # in a drag, the axes mostly stand still
def _placed_axes(title: str, x: Axis, y: Axis, slot: Slot, panel_id: str) -> list[Placed]:
    scale = Scale.of(slot, x, y)
    layers = _axes(title, x, y, *np.abs(scale.extent).tolist())
    return [_place(layer, panel_id, scale) for layer in layers]


def _place(layer: Layer, panel_id: str, scale: Scale) -> Placed:
    placed: Placed = {"kind": type(layer).__name__.lower(), "id": f"{panel_id}/{layer.id}"}
    for field in fields(layer):
        value = getattr(layer, field.name)
        if field.name not in NOT_COLUMNS and value is not None and value is not False:
            placed[field.name] = _plain(value)
    if layer.tip:
        placed["tip"] = layer.tip.template
        placed |= {f"tip{i}": _plain(column) for i, column in enumerate(layer.tip.columns)}
        placed |= {"tipPicture": layer.tip.picture} if layer.tip.picture else {}
    for name, (x, y) in {"xy": ("x", "y"), "to": ("x2", "y2")}.items():
        if hasattr(layer, name):
            placed[x], placed[y] = scale.pixels(getattr(layer, name)).T.tolist()
    if isinstance(layer, Ellipses):
        radii = np.minimum(np.abs(layer.radii / scale.span * scale.extent), _FAR)
        placed["rx"], placed["ry"] = np.round(radii, 1).T.tolist()
    if isinstance(layer, Areas):
        rings = ([scale.pixels(ring, np.inf) for ring in area] for area in layer.rings)
        placed["rings"] = [[ring.ravel().tolist() for ring in area] for area in rings]
        zoom = scale.extent / scale.span  # lets the outlines glide along when the view changes
        placed["origin"] = "{} {} {}".format(*(scale.corner - scale.start * zoom), zoom[0])
    if isinstance(layer, Heatmap):
        levels = np.round(np.clip(layer.values, 0, 1) * 255).astype(np.uint8)
        placed["hue"] = COLOURS[layer.colour][0]
        placed["columns"] = levels.shape[1]
        placed["levels"] = [base64.b64encode(levels.tobytes()).decode()]
    placed["count"] = len(placed["rings" if isinstance(layer, Areas) else "x"])
    return placed


def _plain(column: Any) -> Any:
    if isinstance(column, np.ndarray | np.generic):
        array = np.asarray(column)
        return (array.round(2) if array.dtype.kind == "f" else array).tolist()
    return list(column) if isinstance(column, tuple | range) else column


def _axes(title: str, x: Axis, y: Axis, width: float, height: float) -> Iterator[Layer]:
    corner = np.array([x.start, y.start])
    yield Boxes("_back", corner, np.array([x.stop, y.stop]), colour="panel")
    title_at = np.array([x.start, y.stop])
    indent = 0 if width > 300 else 8 - y.room  # a narrow panel needs the room for its title
    yield Texts("_title", title_at, title, anchor="start", dx=indent, dy=-13, size=14, bold=True)
    for along, axis, most in [(0, x, width / 50), (1, y, height / 36)]:
        ticks = round_ticks(axis.start, axis.stop, most) if axis.ticks is None else axis.ticks
        if not along and axis.ticks is None and any(len(text) > 4 for _, text in ticks):
            ticks = round_ticks(axis.start, axis.stop, most * 0.6)
        if not along and axis.ticks is None:  # cut off at the edge, 0.0015 would read as 0.001
            per_unit = width / (axis.stop - axis.start)
            ticks = [
                (value, text)
                for value, text in ticks
                if (axis.stop - value) * per_unit + _RIGHT_ROOM >= len(text) * _TICK_LETTER / 2
            ]
        at = np.tile(corner, (len(ticks), 1)).astype(float)
        at[:, along] = [value for value, _ in ticks]
        texts = [text for _, text in ticks]
        if axis.ticks is None:
            across = at.copy()
            across[:, 1 - along] = x.stop if along else y.stop
            yield Segments(f"_grid{along}", at, across, key=texts, colour="grid", width=1)
        side: dict[str, Any] = {"dx": -6, "anchor": "end"} if along else {"dy": 12}
        side["key"] = texts if axis.ticks is None else None
        yield Texts(f"_ticks{along}", at, texts, colour="soft", size=12, **side)
    middle = [(x.start + x.stop) / 2, (y.start + y.stop) / 2]
    yield Texts("_x", np.array([middle[0], y.start]), x.label, colour="soft", dy=x.room - 10)
    yield Texts(
        "_y", np.array([x.start, middle[1]]), y.label, colour="soft", dx=10 - y.room, upright=True
    )
