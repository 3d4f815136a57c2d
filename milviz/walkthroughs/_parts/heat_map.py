"""One bag's instance scores, painted on what the instances are: patches, digits, text or points."""

from dataclasses import replace
from typing import Any

import numpy as np

from milviz._palette import label_colours, label_shapes
from milviz._types import Floats, Mask
from milviz._words import numbers, shortened, subscript
from milviz.datasets import Passages, Patches
from milviz.drawing import (
    LEFT,
    Axis,
    Boxes,
    Layer,
    LegendItem,
    Panel,
    Pictures,
    Points,
    Slot,
    Texts,
    Tip,
    equal_axes,
    plot_size,
)
from milviz.walkthroughs._parts.plane import backdrop, legend_entry
from milviz.walkthroughs._parts.thumbnails import (
    origin_of,
    picture_panel,
    picture_urls,
    pixel_shape,
)
from milviz.walkthroughs._run import CloseUp, PreparedBags

_MOST_MARKS, _MOST_TILES, _MOST_PASSAGES = 2000, 60, 12
_LETTER = 7  # pixels across
_LEGEND = (
    LegendItem("speaks for positive", "triangle", "positive"),
    LegendItem("speaks against", "circle", "negative"),
    LegendItem("scores 0", "circle", "ink"),
    LegendItem("taken out", "spark", "grey"),
)


def most_on_a_map(data: PreparedBags, bag: CloseUp) -> int:
    if isinstance(origin_of(data, bag), Passages):
        return _MOST_PASSAGES
    return _MOST_TILES if pixel_shape(data) else _MOST_MARKS


def heat_map(
    data: PreparedBags, bag: CloseUp, slot: Slot, scores: Floats, hottest: float, kept: Mask
) -> Panel:
    """`scores` and `kept` are those of the drawn instances. A score of `hottest` is full colour."""
    heat = np.abs(scores) / hottest
    says = np.where(kept, [f"scores {score}" for score in numbers(scores)], "is out")
    names = [f"x{subscript(j + 1)}" for j in bag.drawn]
    # A pointer on a linked mark dims the others, so the links are on outlines, not on the heat.
    touch: dict[str, Any] = {"key": bag.keys, "link": bag.links()}
    touch["tip"] = Tip("{0}{1} {2}", names, bag.label_notes, says)
    colours = np.where(scores == 0, "ink", label_colours(scores > 0))
    look: dict[str, Any] = {
        "colour": np.where(kept, colours, "grey"),
        "shape": np.where(kept, label_shapes(scores > 0), "spark"),
    }
    if origin_of(data, bag) or pixel_shape(data):
        panel, starts, stops = _laid_out(data, bag, slot)
        veil = np.where(kept, label_colours(scores > 0), "paper")
        fill = np.where(kept, 0.55 * heat, 0.85)
        tint = Boxes("heat", starts, stops, key=bag.keys, colour=veil, fill=fill)
        (own,) = panel.layers
        layers: list[Layer] = [
            *(
                [tint, replace(own, opacity=np.where(kept, 1, 0.35))]
                if isinstance(own, Texts)
                else [own, tint]
            ),
            Boxes("outlines", starts, stops, colour="grey", fill=0, width=0.6, **touch),
        ]
        scale = np.array(plot_size(slot, 40, 12))[0] / (panel.x.stop - panel.x.start)
        inset = np.minimum(10 / scale, (stops - starts) / 2)
        xy, size = starts + inset, np.minimum(5, 0.5 * scale * inset.min(axis=1))
        size = size * np.where(kept, 0.3 + 0.7 * heat, 1)
        x, y = panel.x, panel.y
    else:
        view, xy = data.view, data.view.place(bag.points)
        largest = np.clip(slot.width / 8 / np.sqrt(len(xy)), 6, 10 if slot == LEFT else 8)
        size = largest * np.where(kept, 0.4 + 0.6 * heat, 0.6)
        look["opacity"] = np.where(kept, 0.35 + 0.6 * heat, 0.9)
        x, y = equal_axes(xy, slot, [view.x.label, view.y.label], margin=0.1)
        layers = [view.shown(backdrop(data, handle=None, tip=None, opacity=0.13))]
    layers.append(Points("scores", xy, key=bag.keys, size=size, legend=_LEGEND, **look))
    grip: dict[str, Any] = {"hollow": True, "colour": look["colour"], "shape": look["shape"]}
    layers.append(Points("grips", xy, size=size, opacity=0.6, handle="instance", **grip | touch))
    if data.reveal and bag.witnesses is not None:
        true, legend = bag.witnesses[bag.drawn], legend_entry("true witness", "ring")
        ring: dict[str, Any] = {"size": 1.2 * size[true] + 4, "hollow": True, "legend": legend}
        layers.append(Points("truth", xy[true], key=bag.keys[true], **ring))
    return Panel("", layers, x, y, slot, clip=True)


def _laid_out(data: PreparedBags, bag: CloseUp, slot: Slot) -> tuple[Panel, Floats, Floats]:
    """The instances as they look, and the top left and bottom right corner of each."""
    origin, n = origin_of(data, bag), len(bag.drawn)
    if isinstance(origin, Patches):
        panel, boxes = picture_panel(origin, bag, "", slot), origin.boxes[bag.drawn]
        return Panel("", panel.layers[:1], panel.x, panel.y), boxes[:, :2], boxes[:, 2:]
    width, height = plot_size(slot, 40, 12)
    layer: Layer
    if isinstance(origin, Passages):
        pitch = min(48, height / n)
        starts = np.column_stack([np.zeros(n), pitch * np.arange(n)]) + 2
        stops = starts + np.array([width, pitch]) - 4
        passages = (" ".join(origin.passages[j].split()) for j in bag.drawn)
        texts = [shortened(passage, int(width - 30) // _LETTER) for passage in passages]
        layer = Texts("passages", starts + np.array([22, pitch / 2 - 2]), texts, anchor="start")
    else:
        pitches = [min(width / across, height / -(-n // across)) for across in range(1, n + 1)]
        pitch, across = max(pitches), 1 + int(np.argmax(pitches))
        lines, places = np.divmod(np.arange(n), across)
        starts = pitch * np.column_stack([places, lines]) + 2
        stops = starts + pitch - 4
        layer = Pictures("tiles", starts, stops, picture_urls(data, bag.keys), key=bag.keys)
    x, y = Axis(0, width, ticks=[], room=40), Axis(height, 0, ticks=[], room=12)
    return Panel("", [layer], x, y), starts, stops
