"""Users' own frames: checked, and given the places and axes that they left open."""

import math
import re
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from milviz._palette import COLOURS, SHAPES
from milviz._parameters import one_of
from milviz.drawing._frames import LEFT, LOWER, RIGHT, UPPER, Frame, LazyFrame, Panel, Slot
from milviz.drawing._layout import NOT_COLUMNS, extent, padded
from milviz.drawing._marks import Layer
from milviz.drawing._packing import mathml

_SLOTS = {1: [LEFT], 2: [LEFT, RIGHT], 3: [LEFT, UPPER, LOWER]}
_PLACES: tuple[str, ...] = ("xy", "to", "radii")
_CHOICES: dict[str, Any] = {"colour": COLOURS, "outline": COLOURS, "shape": SHAPES}


def arranged(given: Iterable[Frame]) -> list[LazyFrame]:
    """An open axis holds its panel's marks in all frames, so that it stands still."""
    frames = []
    for index, frame in enumerate(given if isinstance(given, Iterable) else [given]):
        try:
            frames.append(_checked(frame, index))
        except (TypeError, ValueError) as error:
            raise ValueError(f"Frame {index}: {error}") from None
    if not frames:
        raise ValueError("frames is empty. Pass at least one Frame.")

    def with_axes(panel: Panel) -> Panel:
        layers = [one for f in frames for p in f.panels if p.id == panel.id for one in p.layers]
        xy = extent(layers) if len(extent(layers)) else np.zeros((1, 2))
        x, y = (
            replace(padded(values, axis.label, axis.room), ticks=axis.ticks)
            if math.isnan(axis.stop - axis.start) or axis.start == axis.stop
            else axis
            for axis, values in zip((panel.x, panel.y), xy.T, strict=True)
        )
        return replace(panel, x=x, y=y)

    done = [replace(frame, panels=list(map(with_axes, frame.panels))) for frame in frames]
    return [LazyFrame(frame.phase, frame.name, partial(replace, frame)) for frame in done]


def _checked(frame: Frame, index: int) -> Frame:
    if not isinstance(frame, Frame):
        raise ValueError(f"it must be a Frame(caption, panels=[...]); got {type(frame).__name__}.")
    if not isinstance(frame.formula, str):
        raise ValueError("formula must be text in TeX. Name the panels: panels=[...].")
    mathml(frame.formula)
    panels = _list_of(Panel, "panels", frame.panels)
    slots = [panel.slot for panel in panels]
    if not _are_laid_out(slots):
        slots = _SLOTS[one_of("The number of panels", len(panels), _SLOTS)]
    placed = [
        replace(
            panel,
            layers=[_checked_layer(layer) for layer in _list_of(Layer, "layers", panel.layers)],
            slot=slot,
            id=panel.id or str(position),
        )
        for position, (panel, slot) in enumerate(zip(panels, slots, strict=True))
    ]
    for panel in placed:
        if len({layer.id for layer in panel.layers}) < len(panel.layers):
            raise ValueError(f"two layers of {panel.title!r} have one name. Give each its own.")
    return replace(frame, caption=str(frame.caption), panels=placed, name=frame.name or str(index))


def _are_laid_out(slots: list[Slot]) -> bool:
    """As the panels of our own frames are: each in its own place, on both sides of the picture."""
    return len(set(slots)) == len(slots) and {slot.side for slot in slots} == {0, 1}


def _list_of(kind: type, name: str, items: Any) -> list[Any]:
    if not isinstance(items, list | tuple) or not all(isinstance(i, kind) for i in items):
        example = "Panel(title, layers)" if kind is Panel else "Points(name, xy)"
        raise ValueError(f"{name} must be a list, such as [{example}]; got {str(items)[:60]}.")
    return list(items)


def _checked_layer(layer: Layer) -> Layer:
    values = {field.name: getattr(layer, field.name) for field in fields(layer)}
    places: dict[str, Any] = {
        n: np.array(values[n], float, ndmin=2) for n in _PLACES if n in values
    }
    for name, xy in places.items():
        if xy.shape != (len(places["xy"]), 2) or not np.isfinite(xy).all():
            raise ValueError(
                f"{name} of {layer.id!r} must hold two finite numbers for each mark, (n, 2); got "
                f"shape {xy.shape}."
            )
    n_marks = len(values["rings"] if "rings" in values else places["xy"])
    columns = {n: np.array(v) for n, v in values.items() if n not in NOT_COLUMNS and v is not None}
    for name, column in columns.items():
        if column.shape not in [(), (n_marks,)]:
            raise ValueError(f"{name} of {layer.id!r} must be one value, or one for each mark.")
        if name in _CHOICES:
            for value in set(column.ravel().tolist()):
                _check_choice(f"{name} of {layer.id!r}", value, _CHOICES[name])
    own: dict[str, Any] = {n: one if one.ndim else one.item() for n, one in columns.items()}
    return replace(layer, **places, **own)


def _check_choice(name: str, value: Any, choices: Any) -> None:
    blend = re.fullmatch(r"(\w+) (\w+) \d+", str(value)) if choices is COLOURS else None
    for part in blend.groups() if blend else [value]:
        one_of(name, part, choices)
