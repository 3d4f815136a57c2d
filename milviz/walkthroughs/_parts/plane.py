"""Instance space: the left-hand panel of every walkthrough.

Its marks are placed in all the dimensions that the method sees, and `plane` applies the view.
"""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from milviz._palette import centre_colours, centre_shapes, label_colours, label_shapes
from milviz._types import Floats, Indices
from milviz._words import spots, tex_spot
from milviz.drawing import LEFT, Layer, LegendItem, Panel, Points, Texts, Tip, extent
from milviz.walkthroughs._parts.charts import bag_links, centre_look
from milviz.walkthroughs._run import CloseUp, PreparedBags, in_brackets

LABEL_LEGEND = (
    LegendItem("in a positive bag", "triangle", "positive"),
    LegendItem("in a negative bag", "circle", "negative"),
)
_MOST_ZOOM, _LEAST_ZOOM = 3, 1.12
_FEW_INSTANCES = 24
_Layer = TypeVar("_Layer", bound=Layer)


def plane(data: PreparedBags, title: str, *layers: Layer, zoom: bool = False) -> Panel:
    """The usual view, widened if a mark needs it. With `zoom`, one of all marks but the pool."""
    view, spare = data.view, 0 if data.is_flat else 0.04  # for the names at long arrows' heads
    x, y, shown = view.x, view.y, [view.shown(layer) for layer in layers]
    if zoom:
        seen = extent(layer for layer in shown if layer.id != "pool")
    else:
        seen = view.without_outliers(extent(shown))
    low, high = np.array([[x.start, y.start], [x.stop, y.stop]])
    if np.any(seen < low) or np.any(seen > high):
        if not zoom:
            seen = np.vstack([seen, view.without_outliers(view.place(data.points))])
        x, y = view.axes_round(seen, 0.06 + spare)
    elif zoom:
        middle, least = (seen.min(axis=0) + seen.max(axis=0)) / 2, (high - low) / (2 * _MOST_ZOOM)
        close = view.axes_round(np.vstack([seen, middle - least, middle + least]), 0.07 + spare)
        if (close[0].stop - close[0].start) * _LEAST_ZOOM < x.stop - x.start:
            x, y = close
    if data.reveal:
        shown += map(view.shown, _witness_rings(data, layers))
    return Panel(title, shown, x, y, LEFT, "plane", clip=True)


def legend_entry(label: str, symbol: str, colour: Any = "ink") -> list[LegendItem]:
    """For a layer's `legend`."""
    return [LegendItem(label, symbol, str(colour))]


def unlisted(layer: _Layer) -> _Layer:
    """For marks in the background, which would only crowd the legend."""
    return replace(layer, legend=())


def chosen_ring(point: Floats, label: str, key: int = 0) -> Points:
    style: dict[str, Any] = {"hollow": True, "size": 11, "shape": "square"}
    return Points("choice", point, key=[key], legend=legend_entry(label, "box"), **style)


def instance_tip(data: PreparedBags, more: str = "", *columns: Any) -> Tip | None:
    """Which each drawn instance is, followed by `more`, which is filled from the columns."""
    if data.is_dragged:
        return None
    return Tip(f"{{{len(columns)}}}{more}", *columns, _whereabouts(data))


def _whereabouts(data: PreparedBags) -> list[str]:
    owners = data.bags.owners[data.drawn]
    if data.is_flat:
        which = spots(data.points[data.drawn])
    else:
        which = [f"Instance {j}" for j in (data.drawn - data.bags.offsets[owners]).tolist()]
    ids = data.ids[owners].tolist()
    labels = in_brackets(data.instance_labels[data.drawn])
    return [
        f"{one}{label} in bag {bag}" for one, label, bag in zip(which, labels, ids, strict=True)
    ]


def bag_tip(bag: CloseUp, more: str = "", *columns: Any) -> Tip:
    """As `instance_tip`, for the instances of one bag."""
    n = len(columns)
    which = [spot + label for spot, label in zip(spots(bag.points), bag.label_notes, strict=True)]
    return Tip(f"x = {{{n}}} in {{{n + 1}}}{more}", *columns, which, bag.name)


def bag_points(data: PreparedBags, name: str, xy: Floats, bags: Indices, **style: Any) -> Points:
    """A mark for each of these training bags, in the colour and shape of its label."""
    positive = data.positive[bags]
    look: dict[str, Any] = {"colour": label_colours(positive), "shape": label_shapes(positive)}
    look |= {"key": bags, "link": bag_links(bags)}
    return Points(name, xy, **look | style)


def centre_links(centres: Any) -> list[str]:
    return [f"k{centre}" for centre in np.asarray(centres).tolist()]


def pool(data: PreparedBags, **style: Any) -> Points:
    """All training instances; grey, unless `style` says otherwise."""
    defaults: dict[str, Any] = {
        "colour": "grey",
        "size": 3.3,
        "opacity": 0.85,
        "link": bag_links(data.bags.owners[data.drawn]),
        "tip": None if "tip" in style else instance_tip(data),
        "handle": "instance",
    }
    return Points("pool", data.points[data.drawn], key=data.drawn, **defaults | style)


def backdrop(data: PreparedBags, label: str = "", **style: Any) -> Points:
    """The other instances, faint behind a bag in the spotlight."""
    legend = legend_entry(label, "circle", "grey") if label else []
    return pool(data, **{"opacity": 0.22, "size": 2.6, "link": None, "legend": legend} | style)


def pool_by_label(data: PreparedBags, **style: Any) -> Points:
    positive = data.positive[data.bags.owners[data.drawn]]
    look = {"colour": label_colours(positive), "shape": label_shapes(positive)}
    return pool(data, **look | {"legend": LABEL_LEGEND} | style)


def spotlight(bag: CloseUp, **style: Any) -> Points:
    """One bag's instances, large."""
    item = LegendItem(f"{bag.name} ({bag.kind})", bag.shape, bag.kind)
    if bag.index is None:
        item = LegendItem(bag.name, "spark")
    defaults: dict[str, Any] = {
        "colour": item.colour,
        "shape": item.symbol,
        "size": 5,
        "link": bag.links(),
        "tip": bag_tip(bag),
        "legend": [item],
    }
    return Points("spotlight", bag.points, key=bag.keys, handle="instance", **defaults | style)


def centres(
    data: PreparedBags, points: Floats, noun: str, size: float, **style: Any
) -> list[Layer]:
    """Numbered markers for centroids or means. One that would hide a drawn instance is a ring."""
    ks, hides = np.arange(len(points)), _hides_an_instance(data, points)
    look = centre_look(ks)
    style |= {"shape": centre_shapes(ks), "size": size, "legend": centre_legend(len(ks), noun)}
    label: dict[str, Any] = {"colour": "paper", "size": round(size * 1.3), "bold": True}
    if hides.any():
        style |= {"hollow": hides, "size": np.where(hides, 14, size)}
        label |= {"colour": np.where(hides, look["colour"], "paper"), "dy": -26 * hides}
    return [
        Points("centres", points, outline="ink", **look | style),
        Texts("centre-names", points, ks + 1, **look | label),
    ]


def centres_in_tex(points: Floats) -> str:
    most = 4 if points.shape[1] <= 2 else 3
    listed = [rf"c_{{{k + 1}}} = {tex_spot(centre)}" for k, centre in enumerate(points[:most])]
    return r", \quad ".join([*listed, r"\ldots"] if len(points) > most else listed)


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


def _hides_an_instance(data: PreparedBags, points: Floats) -> Floats:
    """Only on a nearly blank sheet: in a crowd, one instance more or less is not missed."""
    if not data.editing or len(data.points) > _FEW_INSTANCES:
        return np.zeros(len(points), bool)
    view = data.view
    gaps = np.linalg.norm(view.place(points)[:, None] - view.place(data.points), axis=2)
    return np.asarray(gaps.min(axis=1) < 0.02 * (view.x.stop - view.x.start))


def _witness_rings(data: PreparedBags, layers: tuple[Layer, ...]) -> list[Layer]:
    """Rings round the witnesses of the bag in the spotlight or, without one, of all bags."""
    if data.marked is None:
        return []
    lit = [layer for layer in layers if isinstance(layer, Points) and layer.id == "spotlight"]
    keys, points = (lit[0].key, lit[0].xy) if lit else (data.drawn, data.points[data.drawn])
    truth = data.marked
    if data.new_bag:
        unknown = np.zeros(len(data.new_bag.instances), bool)
        known = data.new_bag.witnesses
        truth = np.concatenate([truth, unknown if known is None else known])
    ringed = truth[keys]
    legend = legend_entry("true concept" if data.rule else "true witness", "ring")
    style: dict[str, Any] = {"size": 9.5, "opacity": 1.0} if lit else {"size": 6.0, "opacity": 0.55}
    return [Points("truth", points[ringed], key=keys[ringed], hollow=True, legend=legend, **style)]
