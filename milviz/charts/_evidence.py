"""Instance scores, put back on the pictures or documents that the instances came from."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from milviz._palette import LIGHT
from milviz._types import Floats
from milviz._words import shortened
from milviz.charts._bags import bag_positions, check_data
from milviz.charts._style import new_figure, text
from milviz.datasets import BagData, Passages, Patches

_ACROSS, _MOST_PIXELS = 4, 400
_LETTERS, _LINE, _MOST_LINES, _MOST_PASSAGES = 84, 21, 6, 12
_FOR, _AGAINST = "255,106,0", "11,111,184"
_HEAT = [
    [0, f"rgba({_AGAINST},0.75)"],
    [0.5, f"rgba({_AGAINST},0)"],
    [0.5, f"rgba({_FOR},0)"],
    [1, f"rgba({_FOR},0.75)"],
]


class _Shown(NamedTuple):
    origin: Any
    scores: Floats
    witnesses: Any
    name: str
    verdict: str


def evidence(
    data: BagData,
    scores: Sequence[Any],
    predicted: Sequence[Any] | None = None,
    *,
    bags: Sequence[int] | None = None,
) -> go.Figure:
    """A heat map over each picture, or each document with its passages highlighted.

    Parameters
    ----------
    data : from `datasets.image_bags` or `text_bags`, or a subset or projection of it.
    scores : ``model.instance_scores(data.bags)``. Of many classes, the predicted one's are shown,
        or else those of the bag's own.
    predicted : ``model.predict(data.bags)``, to show beside each label.
    bags : which to show, by position; None is the first three positive bags and a negative one.
    """
    origins = check_data(data).origins or [None] * len(data)
    if not hasattr(scores, "__len__") or [np.shape(s)[:1] for s in scores] != [
        (len(bag),) for bag in data.bags
    ]:
        raise ValueError(
            "scores must hold a number per instance: model.instance_scores(data.bags)."
        )
    if predicted is not None and np.shape(predicted) != (len(data),):
        raise ValueError("predicted must hold a label per bag: model.predict(data.bags).")
    positive, witnesses = data.y == data.positive, data.witnesses
    usual = [*np.flatnonzero(positive)[:3], *np.flatnonzero(~positive)][:_ACROSS]
    shown = []
    for bag in bag_positions("bags", usual if bags is None else bags, data):
        name, label, origin = data.bag_ids[bag], data.y[bag], origins[bag]
        if origin is None or len(origin) != len(data.bags[bag]):
            raise ValueError(
                f"Bag {name!r} does not know where its instances came from. Make the data with "
                "datasets.image_bags or text_bags; a saved .csv or .npz file holds only numbers."
            )
        said = label if predicted is None else np.asarray(predicted)[bag]
        verdict = f"label <b>{text(shortened(label, 16))}</b>"
        if predicted is not None:
            tick = "✓" if said == label else "✗"
            verdict += f"<br>predicted <b>{text(shortened(said, 12))}</b> {tick}"
        own = _one_column(scores[bag], said, data, name)
        truth = np.zeros(len(own), bool) if witnesses is None else witnesses[bag]
        shown.append(_Shown(origin, own, truth, text(shortened(name, 22)), verdict))
    if not shown:
        raise ValueError("bags is empty. List at least one position.")
    reach = max(np.abs(one.scores).max() for one in shown) or 1.0
    goal = (
        "the class named" if np.ndim(scores[0]) > 1 else f"label {text(shortened(data.positive))}"
    )
    key = f"Orange speaks for {goal}, and blue against, on one scale."
    if witnesses is not None:
        key += " ▲ marks a true witness."
    return (_documents if isinstance(shown[0].origin, Passages) else _pictures)(shown, reach, key)


def _one_column(scores: Any, label: Any, data: BagData, name: str) -> Floats:
    values, classes = np.asarray(scores, dtype=float), np.unique(data.y).tolist()
    if not np.isfinite(values).all():
        raise ValueError(f"The scores of bag {name!r} hold NaN or infinity. Pass finite numbers.")
    if values.ndim > 1 and (values.shape[1:] != (len(classes),) or label not in classes):
        raise ValueError(
            "The columns of scores are not the classes of these bags. Choose one: "
            "[s[:, 0] for s in scores]."
        )
    return values if values.ndim == 1 else values[:, classes.index(label)]


def _pictures(shown: list[_Shown], reach: float, key: str) -> go.Figure:
    """Each picture as it is, and under it in grey with its heat map, which would hide it."""
    across, lines = min(len(shown), _ACROSS), -(-len(shown) // _ACROSS)
    tall = min(1.5, max(one.origin.size[1] / one.origin.size[0] for one in shown))
    pitch = 2 * tall + 0.48  # in widths of a picture
    hidden = {"visible": False, "constrain": "domain"}
    figure = new_figure(
        "Which patch made the difference?",
        f"{key} The top patch is framed.",
        height=120 + 200 * pitch * lines,
        xaxis={"range": [-0.02, 1.08 * across - 0.06], **hidden},
        yaxis={"range": [pitch * lines - 0.4, -0.36], "scaleanchor": "x", **hidden},
        margin={"t": 80, "b": 8},
        coloraxis={"colorscale": _HEAT, "cmin": -reach, "cmax": reach},
    )
    figure.update_coloraxes(colorbar={"title": "score", "thickness": 12, "len": 0.5 / lines})
    for i, one in enumerate(shown):
        origin: Patches = one.origin
        unit = min(1 / origin.size[0], tall / origin.size[1])
        (width, height), x, y = (
            np.multiply(origin.size, unit),
            i % across * 1.08,
            i // across * pitch,
        )
        below, picture = y + height + 0.04, Image.fromarray(origin.picture(_MOST_PIXELS).copy())
        place = {"x": x, "sizex": width, "sizey": height, "xref": "x", "yref": "y"}
        for top, source in [(y, picture), (below, picture.convert("L"))]:
            figure.add_layout_image(source=source, y=top, sizing="stretch", layer="below", **place)
        heading = f"bag {one.name}<br>{one.verdict}"
        figure.add_annotation(
            x=x, y=y, text=heading, xanchor="left", yanchor="bottom", align="left"
        )
        middles = (origin.boxes[:, :2] + origin.boxes[:, 2:]) / 2 * unit + [x, below]
        _add_heat(figure, middles, one.scores, float(np.ptp(origin.boxes[0, ::2]) * unit))
        left, top, right, bottom = origin.boxes[one.scores.argmax()] * unit + [x, y, x, y]
        if one.scores.max() > 0:
            frame = {"color": f"rgb({_FOR})", "width": 3}
            figure.add_shape(type="rect", x0=left, x1=right, y0=top, y1=bottom, line=frame)
        edge = {"color": LIGHT["paper"], "width": 1}  # one of the two shows in either theme
        marker = {"symbol": "triangle-up", "size": 10, "color": LIGHT["ink"], "line": edge}
        xs, ys = middles[one.witnesses].T
        figure.add_scatter(x=xs, y=ys, mode="markers", marker=marker, hoverinfo="skip")
    return figure.update_layout(showlegend=False).update_annotations(font_size=14)


def _add_heat(figure: go.Figure, middles: Floats, scores: Floats, side: float) -> None:
    """A cell round the middle of each patch; smaller than the patch where patches overlap."""
    (xs, columns), (ys, rows) = (np.unique(along, return_inverse=True) for along in middles.T)
    cells = np.full((len(ys), len(xs)), np.nan)
    cells[rows, columns] = scores
    x, y = (
        np.r_[at[0] - side / 2, (at[1:] + at[:-1]) / 2, at[-1] + side / 2].tolist()
        for at in (xs, ys)
    )
    hover = "score %{z:.3g}<extra></extra>"
    figure.add_heatmap(x=x, y=y, z=cells, coloraxis="coloraxis", hovertemplate=hover)


def _documents(shown: list[_Shown], reach: float, key: str) -> go.Figure:
    figure, y = new_figure("Which passage made the difference?", key, 200), 0.0

    def write(words: str, x: float, **style: Any) -> None:
        place = {"xanchor": "left", "yanchor": "top", "align": "left", "font": {"size": 14}}
        figure.add_annotation(x=x, y=y + 0.1, text=words, **place | style)

    for one in shown:
        kept = np.sort(np.argsort(-np.abs(one.scores), kind="stable")[:_MOST_PASSAGES])
        verdict = one.verdict.replace("<br>", ", ")
        if len(kept) < len(one.scores):
            verdict += f" (the {len(kept)} strongest of {len(one.scores)} passages)"
        write(f"bag {one.name}: {verdict}", 0)
        y += 1.4
        for row, written in zip(
            kept, (f"{s:+z.2f}".replace("-", "−") for s in one.scores[kept]), strict=True
        ):
            passage, score = " ".join(one.origin.passages[row].split()), one.scores[row]
            is_wide = np.mean([letter >= "\u2e80" for letter in passage or " "]) > 0.3
            width = _LETTERS // (2 if is_wide else 1)
            lines = textwrap.wrap(passage, width, max_lines=_MOST_LINES, placeholder=" …")
            fill = f"rgba({_FOR if score > 0 else _AGAINST},{0.03 + 0.45 * abs(score) / reach:.2f})"
            box = {"x0": 0, "x1": 1, "y0": y, "y1": y + len(lines) + 0.25, "line_width": 0}
            figure.add_shape(type="rect", fillcolor=fill, layer="below", **box)
            write("▲ " * int(one.witnesses[row]) + written, 0, xshift=76, xanchor="right")
            write("<br>".join(map(text, lines)), 0, xshift=88)
            y += len(lines) + 0.4
        y += 0.8
    return figure.update_layout(
        height=96 + _LINE * y,
        margin={"t": 88, "b": 8},
        xaxis={"visible": False, "range": [0, 1]},
        yaxis={"visible": False, "range": [y, 0]},
    )
