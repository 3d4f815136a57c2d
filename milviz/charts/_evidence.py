"""Instance scores, put back on the instances: as patches, as passages or as points."""

import re
import textwrap
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from milviz._palette import LIGHT
from milviz._types import Floats, Indices, Labels
from milviz._words import count, short_names, shortened
from milviz.bags import NO_LABEL
from milviz.charts._bags import bag_positions, check_data
from milviz.charts._points import Shown, points
from milviz.charts._style import new_figure, text
from milviz.datasets import BagData, Passages, Patches, is_known
from milviz.models import BagClassifier

_ACROSS, _MOST_PIXELS = 4, 400
_LETTERS, _LINE, _MOST_LINES, _MOST_PASSAGES = 84, 21, 6, 12
_FOR, _AGAINST = "255,106,0", "11,111,184"
_HEAT = [
    [0, f"rgba({_AGAINST},0.75)"],
    [0.5, f"rgba({_AGAINST},0)"],
    [0.5, f"rgba({_FOR},0)"],
    [1, f"rgba({_FOR},0.75)"],
]


def evidence(
    data: BagData,
    scores: Any,
    predicted: Sequence[Any] | None = None,
    *,
    bags: Sequence[int] | None = None,
    title: str | None = None,
) -> go.Figure:
    """A heat map over each picture, each document with its passages highlighted, or else points.

    Bags of more than two features are projected on a plane. Tooltips give any instance labels.

    Parameters
    ----------
    data : any data set. Those of `datasets.image_bags` and `text_bags` show their origins.
    scores : a fitted model; or an array for each bag, as ``model.instance_scores(data)`` gives.
        With many classes, a bag shows the scores for its predicted class, or else for its label.
    predicted : a label for each bag, to show beside its own; None asks the model, if there is one.
    bags : which to show, by position; None is the first three positive bags and a negative one.
    title : in place of the usual question.
    """
    origins = check_data(data).origins or [None] * len(data)
    model = getattr(scores, "best_estimator_", scores)
    if hasattr(model, "instance_scores"):
        given = data if isinstance(model, BagClassifier) else data.bags
        predicted = model.predict(given) if predicted is None else predicted
        scores = model.instance_scores(given)
    if not hasattr(scores, "__len__") or [np.shape(s)[:1] for s in scores] != [
        (len(bag),) for bag in data.bags
    ]:
        raise ValueError(
            "scores must be a model that scores instances, such as MiFV, or hold a number per "
            "instance: model.instance_scores(data)."
        )
    if predicted is not None and np.shape(predicted) != (len(data),):
        raise ValueError("predicted must hold a label per bag: model.predict(data).")
    said = data.y if predicted is None else np.asarray(predicted)
    is_labelled, witnesses = NO_LABEL not in data.y.tolist(), data.witnesses
    classes = getattr(scores, "classes", None)  # a model's own scores know what they speak for
    positive = data.y == data.positive
    if classes and not is_labelled:
        positive = said == classes[-1]
    usual = [*np.flatnonzero(positive)[:3], *np.flatnonzero(~positive)]
    usual = [*usual, *np.flatnonzero(positive)[3:]][:_ACROSS]
    columns = classes or (np.union1d(data.y, said) if is_labelled else np.unique(said)).tolist()
    labels = sorted({*map(str, data.y), *map(str, said)} - {NO_LABEL})
    short = dict(zip(labels, map(text, _kept_apart(labels, 12)), strict=True))
    shown, positions = [], bag_positions("bags", usual if bags is None else bags, data)
    for bag in positions:
        name, label, origin = data.bag_ids[bag], data.y[bag], origins[bag]
        verdict = f"label <b>{short[str(label)]}</b>" if is_labelled else "no label"
        if predicted is not None:
            verdict += f"<br>predicted <b>{short[str(said[bag])]}</b>"
            if is_labelled:
                verdict += " ✓" if said[bag] == label else " ✗"
        own = _one_column(scores[bag], said[bag], columns, name)
        truth = np.zeros(len(own), bool) if witnesses is None else witnesses[bag]
        tooltips = _tooltips(own, data.instance_y[bag] if data.instance_y else None)
        shown.append(Shown(origin, own, truth, tooltips, name, verdict))
    if not shown:
        raise ValueError("bags is empty. List at least one position.")
    reach = max(np.abs(one.scores).max() for one in shown) or 1.0
    if np.ndim(scores[0]) > 1:
        key = f"Orange speaks for each bag's {'label' if predicted is None else 'predicted class'}"
        key += ", and blue against."
    elif classes:
        key = f"Orange speaks for label {text(shortened(classes[0]))}, and blue against."
    else:
        key = "Orange is a score above zero, and blue a score below zero."
    if witnesses is not None:
        key += " ▲ marks a true witness."
    record = _record(data.y, said) if is_labelled and predicted is not None else ""
    if any(one.origin is None or len(one.origin) != len(one.scores) for one in shown):
        names = _kept_apart([one.name for one in shown], 15)
        figure = points(data.subset(positions), shown, names, reach, key + record)
    elif isinstance(shown[0].origin, Passages):
        figure = _documents(shown, reach, key + record)
    else:
        figure = _pictures(shown, reach, f"{key} The top patch is framed.{record}")
    return figure if title is None else figure.update_layout(title_text=text(title))


def _tooltips(scores: Floats, labels: Labels | None) -> list[str]:
    tooltips = [f"score {score:.3g}" for score in scores]
    if labels is not None:
        for row in np.flatnonzero(is_known(labels)):
            is_name = labels.dtype.kind == "U"
            name = text(labels[row]) if is_name else f"instance label {labels[row]:.12g}"
            tooltips[row] = f"<b>{name}</b><br>{tooltips[row]}"
    return tooltips


def _record(y: Labels, predicted: Labels) -> str:
    """How the model did on all the bags, since the few that are shown may be lucky ones."""
    right, guessed = np.mean(y == predicted), np.unique(y, return_counts=True)[1].max() / len(y)
    words = f"Right on {right:.0%} of {count(len(y), 'bag')}"
    if guessed == 1:
        return f"<br>{words}, all of one class."
    guess = "always guessing the commonest class"
    if right <= guessed:
        return f"<br><b>{words}: no better than {guess} ({guessed:.0%}).</b>"
    return f"<br>{words}, against {guessed:.0%} by {guess}."


def _one_column(scores: Any, label: Any, classes: list[Any], name: str) -> Floats:
    values = np.asarray(scores, dtype=float)
    if not np.isfinite(values).all():
        raise ValueError(f"The scores of bag {name!r} hold NaN or infinity. Pass finite numbers.")
    if values.ndim > 1 and (values.shape[1:] != (len(classes),) or label not in classes):
        raise ValueError(
            "The columns of scores are not the classes of these bags. Pass the model in their "
            "place, or choose one: [s[:, 0] for s in scores]."
        )
    return values if values.ndim == 1 else values[:, classes.index(label)]


def _pictures(shown: list[Shown], reach: float, key: str) -> go.Figure:
    """Each picture as it is, and under it in grey with its heat map, which would hide it."""
    names = _kept_apart([one.name for one in shown], 15)
    across, lines = min(len(shown), _ACROSS), -(-len(shown) // _ACROSS)
    tall = min(1.5, max(one.origin.size[1] / one.origin.size[0] for one in shown))
    pitch = 2 * tall + 0.48  # in widths of a picture
    hidden = {"visible": False, "constrain": "domain"}
    figure = new_figure(
        "Which patch made the difference?",
        key,
        height=140 + 200 * pitch * lines,
        xaxis={"range": [-0.02, 1.08 * across - 0.06], **hidden},
        yaxis={"range": [pitch * lines - 0.4, -0.36], "scaleanchor": "x", **hidden},
        margin={"t": 100, "b": 8},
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
        heading = f"bag {text(names[i])}<br>{one.verdict}"
        figure.add_annotation(
            x=x,
            y=y,
            text=heading,
            xanchor="left",
            yanchor="bottom",
            align="left",
            hovertext=text(one.name),
        )
        middles = (origin.boxes[:, :2] + origin.boxes[:, 2:]) / 2 * unit + [x, below]
        _add_heat(figure, one, unit, (x, below))
        left, top, right, bottom = origin.boxes[one.scores.argmax()] * unit + [x, y, x, y]
        if one.scores.max() > 0:
            frame = {"color": f"rgb({_FOR})", "width": 3}
            figure.add_shape(type="rect", x0=left, x1=right, y0=top, y1=bottom, line=frame)
        edge = {"color": LIGHT["paper"], "width": 1}  # one of the two shows in either theme
        marker = {"symbol": "triangle-up", "size": 10, "color": LIGHT["ink"], "line": edge}
        xs, ys = middles[one.witnesses].T
        figure.add_scatter(x=xs, y=ys, mode="markers", marker=marker, hoverinfo="skip")
    lines_shown = (
        re.sub("</?b>", "", note.text).split("<br>") for note in figure.layout.annotations
    )
    is_crowded = any(len(name) > 14 or max(map(len, rest)) > 20 for name, *rest in lines_shown)
    return figure.update_layout(showlegend=False).update_annotations(
        font_size=11 if is_crowded else 14
    )


def _add_heat(figure: go.Figure, one: Shown, unit: float, corner: tuple[float, float]) -> None:
    """A cell on each patch; smaller than the patch where patches overlap."""
    boxes = one.origin.boxes
    (xs, columns), (ys, rows) = _cells(*boxes[:, ::2].T), _cells(*boxes[:, 1::2].T)
    cells = np.full((len(ys) - 1, len(xs) - 1), np.nan)
    tooltips = np.full(cells.shape, "", dtype=object)
    cells[rows, columns], tooltips[rows, columns] = one.scores, one.tooltips
    x, y = (corner[0] + unit * xs).tolist(), (corner[1] + unit * ys).tolist()
    hover = {"hovertext": tooltips.tolist(), "hoverinfo": "text", "hoverongaps": False}
    figure.add_heatmap(x=x, y=y, z=cells, coloraxis="coloraxis", **hover)


def _cells(starts: Indices, stops: Indices) -> tuple[Floats, Indices]:
    """Along one axis: the edges of the cells, gaps included, and each patch's cell."""
    middles, half = (starts + stops) / 2, (stops - starts).max() / 2
    at = np.unique(middles)
    between = (at[1:] + at[:-1]) / 2
    lows, highs = np.maximum(at[1:] - half, between), np.minimum(at[:-1] + half, between)
    edges = np.unique([at[0] - half, *lows, *highs, at[-1] + half])
    return edges, edges.searchsorted(middles) - 1


def _kept_apart(names: list[str], most: int) -> list[str]:
    """Shortened, and without a long start that they all share."""
    if any(map(_is_wide, names)):
        most = (most + 1) // 2
    shared = len(commonprefix(names))  # noqa: RUF071 (these are no paths)
    if len(names) > 1 and shared >= most - 1 and max(map(len, names)) > most:
        names = ["…" + name[shared - most // 3 :] for name in names]
    return short_names(names, most) if names else []


def _is_wide(words: str) -> bool:
    return bool(np.mean([letter >= "\u2e80" for letter in words or " "]) > 0.3)


def _documents(shown: list[Shown], reach: float, key: str) -> go.Figure:
    figure, y = new_figure("Which passage made the difference?", key, 200), 0.0

    def write(words: str, x: float, **style: Any) -> None:
        place = {"xanchor": "left", "yanchor": "top", "align": "left", "font": {"size": 14}}
        figure.add_annotation(x=x, y=y + 0.1, text=words, **place | style)

    for one in shown:
        kept = np.sort(np.argsort(-np.abs(one.scores), kind="stable")[:_MOST_PASSAGES])
        verdict = one.verdict.replace("<br>", ", ")
        if len(kept) < len(one.scores):
            verdict += f" (the {len(kept)} strongest of {len(one.scores)} passages)"
        write(f"bag {text(shortened(one.name, 40))}: {verdict}", 0)
        y += 1.4
        for row, written in zip(
            kept, (f"{s:+z.2f}".replace("-", "−") for s in one.scores[kept]), strict=True
        ):
            passage, score = " ".join(one.origin.passages[row].split()), one.scores[row]
            width = _LETTERS // (2 if _is_wide(passage) else 1)
            lines = textwrap.wrap(passage, width, max_lines=_MOST_LINES, placeholder=" …")
            fill = f"rgba({_FOR if score > 0 else _AGAINST},{0.03 + 0.45 * abs(score) / reach:.2f})"
            box = {"x0": 0, "x1": 1, "y0": y, "y1": y + len(lines) + 0.25, "line_width": 0}
            figure.add_shape(type="rect", fillcolor=fill, layer="below", **box)
            write("▲ " * int(one.witnesses[row]) + written, 0, xshift=76, xanchor="right")
            write("<br>".join(map(text, lines)), 0, xshift=88, hovertext=one.tooltips[row])
            y += len(lines) + 0.4
        y += 0.8
    return figure.update_layout(
        height=112 + _LINE * y,
        margin={"t": 104, "b": 8},
        xaxis={"visible": False, "range": [0, 1]},
        yaxis={"visible": False, "range": [y, 0]},
    )
