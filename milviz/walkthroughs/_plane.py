"""Instance space: the left-hand panel of every walkthrough."""

from typing import Any

import numpy as np

from milviz._palette import centre_colours, centre_shapes, label_colours, label_shapes
from milviz._types import Floats
from milviz._words import numbers, tex_vector
from milviz.drawing import LEFT, Layer, LegendItem, Panel, Points, Texts, Tip, extent
from milviz.walkthroughs._charts import centre_look
from milviz.walkthroughs._plotted import CloseUp, PlottedData

LABEL_LEGEND = (
    LegendItem("in a positive bag", "triangle", "positive"),
    LegendItem("in a negative bag", "circle", "negative"),
)
WITNESS_LEGEND = LegendItem("true witness", "ring")
_MOST_ZOOM, _LEAST_ZOOM = 3, 1.12


def plane(plot: PlottedData, title: str, *layers: Layer, zoom: bool = False) -> Panel:
    """The usual view, widened if a mark needs it. With `zoom`, one of all marks but the pool."""
    x, y = plot.x, plot.y
    seen = extent(layer for layer in layers if not (zoom and layer.id == "pool"))
    low, high = np.array([[x.start, y.start], [x.stop, y.stop]])
    if np.any(seen < low) or np.any(seen > high):
        x, y = plot.axes_round(seen if zoom else np.vstack([seen, plot.points]), 0.06)
    elif zoom:
        middle, least = (seen.min(axis=0) + seen.max(axis=0)) / 2, (high - low) / (2 * _MOST_ZOOM)
        close = plot.axes_round(np.vstack([seen, middle - least, middle + least]), 0.07)
        x, y = (
            close if (close[0].stop - close[0].start) * _LEAST_ZOOM < x.stop - x.start else (x, y)
        )
    if plot.reveal:
        layers = (*layers, *_witness_rings(plot, layers))
    return Panel(title, layers, x, y, LEFT, "plane", clip=True)


def chosen_ring(xy: Floats, key: int = 0) -> Points:
    return Points("choice", xy, key=[key], hollow=True, size=11, shape="square")


def instance_tip(plot: PlottedData, more: str = "", *columns: Any) -> Tip:
    """Where each drawn instance is; `more` goes on from {3}."""
    owners = plot.ids[plot.bags.owners[plot.drawn]]
    return Tip("({0}, {1}) in bag {2}" + more, *plot.coordinates, owners, *columns)


def bag_links(bags: Any) -> list[str]:
    return [f"b{bag}" for bag in np.asarray(bags).tolist()]


def centre_links(centres: Any) -> list[str]:
    return [f"k{centre}" for centre in np.asarray(centres).tolist()]


def pool(plot: PlottedData, **style: Any) -> Points:
    """All training instances; grey, unless `style` says otherwise."""
    defaults: dict[str, Any] = {
        "colour": "grey",
        "size": 3.3,
        "opacity": 0.85,
        "link": bag_links(plot.bags.owners[plot.drawn]),
        "tip": instance_tip(plot),
        "handle": "instance",
    }
    style = defaults | style
    return Points("pool", plot.points[plot.drawn], key=plot.drawn, **style)


def backdrop(plot: PlottedData) -> Points:
    """The other instances, faint behind a bag in the spotlight."""
    return pool(plot, opacity=0.22, size=2.6, link=None)


def pool_by_label(plot: PlottedData, **style: Any) -> Points:
    positive = plot.positive[plot.bags.owners[plot.drawn]]
    return pool(plot, colour=label_colours(positive), shape=label_shapes(positive), **style)


def bag_tip(bag: CloseUp, more: str = "", *columns: Any) -> Tip:
    """Where each of a bag's instances is; `more` goes on from {3}."""
    x, y = bag.xy.T
    return Tip("x = ({0}, {1}) in {2}" + more, numbers(x), numbers(y), bag.name, *columns)


def bag_legend(bag: CloseUp) -> LegendItem:
    if bag.index is None:
        return LegendItem(bag.name, "spark")
    return LegendItem(f"{bag.name} ({bag.kind})", bag.shape, bag.kind)


def spotlight(bag: CloseUp, **style: Any) -> Points:
    """One bag's instances, large."""
    _, shape, colour = bag_legend(bag)
    defaults: dict[str, Any] = {
        "colour": colour,
        "shape": shape,
        "size": 5,
        "link": bag.links(),
        "tip": bag_tip(bag),
    }
    style = defaults | style
    return Points("spotlight", bag.xy, key=bag.keys, handle="instance", **style)


def centres(xy: Floats, tip: Tip, handle: str, size: float = 9) -> list[Layer]:
    """Numbered markers for centroids or means."""
    ks = np.arange(len(xy))
    look, shapes = centre_look(ks), centre_shapes(ks)
    label: dict[str, Any] = look | {"colour": "paper", "size": round(size * 1.3), "bold": True}
    return [
        Points(
            "centres", xy, shape=shapes, size=size, outline="ink", tip=tip, handle=handle, **look
        ),
        Texts("centre-names", xy, ks + 1, **label),
    ]


def centres_in_tex(xy: Floats) -> str:
    listed = (rf"c_{{{k + 1}}} = {tex_vector(centre)}" for k, centre in enumerate(xy[:4]))
    return r", \quad ".join(listed) + r", \quad \ldots" * (len(xy) > 4)


def centre_legend(n_centres: int, noun: str) -> list[LegendItem]:
    """Short enough to keep the legend on one line."""
    labels = [
        f"{noun} {k + 1}" if k == 0 or n_centres < 3 else str(k + 1) for k in range(n_centres)
    ]
    if n_centres > 4:
        labels[3:] = ["4, …"]
    return [
        LegendItem(text, str(centre_shapes(k)), str(centre_colours(k)))
        for k, text in enumerate(labels)
    ]


def _witness_rings(plot: PlottedData, layers: tuple[Layer, ...]) -> list[Layer]:
    """Rings round the witnesses of the bag in the spotlight or, without one, of all bags."""
    if plot.witnesses is None:
        return []
    lit = [layer for layer in layers if isinstance(layer, Points) and layer.id == "spotlight"]
    keys, xy = (lit[0].key, lit[0].xy) if lit else (plot.drawn, plot.points[plot.drawn])
    truth = plot.witnesses
    if plot.new_bag:
        unknown = np.zeros(len(plot.new_bag.instances), bool)
        known = plot.new_bag.witnesses
        truth = np.concatenate([truth, unknown if known is None else known])
    ringed = truth[keys]
    size, opacity = (9.5, 1.0) if lit else (6.0, 0.55)
    return [Points("truth", xy[ringed], key=keys[ringed], hollow=True, size=size, opacity=opacity)]
