"""Instance scores for bags that have only features: as points on a plane, and in order."""

from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from milviz._palette import LIGHT
from milviz._types import Floats, Indices, Mask
from milviz._words import shortened
from milviz.charts._style import new_figure, text
from milviz.datasets import BagData

_ACROSS, _MOST_POINTS, _MOST_FEATURES = 4, 400, 4
_COLOURS = [[0, "#0b6fb8"], [0.5, "#f3f3f3"], [1, "#ff6a00"]]


class Shown(NamedTuple):
    """One bag of `evidence`."""

    origin: Any
    scores: Floats
    witnesses: Mask
    tooltips: list[str]
    name: str
    verdict: str


def points(
    data: BagData, shown: list[Shown], names: list[str], reach: float, key: str
) -> go.Figure:
    """`data` holds the shown bags. The lower panels are true even where a projection misleads."""
    n_features = len(data.feature_names)
    view = data.project() if n_features > 2 else data
    if n_features > 2:
        key += f"<br>The plane is a projection of {n_features} features. Close points may differ."
    if any(len(one.scores) > _MOST_POINTS for one in shown):
        key += (
            f"<br>A large bag shows {_MOST_POINTS} instances: the highest, the lowest and others."
        )
    across, lines = min(len(shown), _ACROSS), -(-len(shown) // _ACROSS)
    top = 150 + 19 * key.count("<br>")
    figure = new_figure(
        "Which instance made the difference?",
        key,
        height=top + 540 * lines - 140,
        margin={"t": top, "b": 56},
        showlegend=False,
        plot_bgcolor=LIGHT["panel"],
        coloraxis={"colorscale": _COLOURS, "cmin": -reach, "cmax": reach, "showscale": False},
    )
    # Each line of bags is four rows: points, a gap, scores, and a gap for the next headings.
    heights = ([200, 60, 84, 140] * lines)[:-1]
    figure.set_subplots(
        len(heights), across, row_heights=heights, vertical_spacing=0, horizontal_spacing=0.03
    )
    instances = np.vstack(data.bags)
    middle, spread = instances.mean(axis=0), instances.std(axis=0)
    titles = [text(shortened(name)) for name in view.feature_names] + [""]
    for i, one in enumerate(shown):
        upper = {"row": 4 * (i // across) + 1, "col": i % across + 1}
        lower = upper | {"row": upper["row"] + 2}
        order = np.argsort(-one.scores, kind="stable")
        ranks = _thinned(len(order))[::-1]  # the highest is drawn last, on top
        rows = order[ranks]
        tooltips = [
            f"{one.tooltips[row]}<br>instance {row}"
            + _features(data.bags[i][row], data.feature_names, middle, spread)
            for row in rows
        ]
        marker = {
            "color": one.scores[rows],
            "coloraxis": "coloraxis",
            "symbol": np.where(one.witnesses[rows], "triangle-up", "circle"),
            "size": np.where(one.witnesses[rows], 1.35, 1) * (11 if len(rows) < 50 else 7),
            "line": {"color": LIGHT["soft"], "width": 0.8 if len(rows) < 50 else 0.3},
            "opacity": 1,
        }
        marks = {"mode": "markers", "marker": marker, "hovertext": tooltips, "hoverinfo": "text"}
        plane = view.bags[i][rows]
        y = plane[:, 1] if n_features > 1 else np.zeros(len(rows))
        figure.add_scatter(x=plane[:, 0], y=y, **marks, **upper)
        figure.add_scatter(x=ranks + 1, y=one.scores[rows], cliponaxis=False, **marks, **lower)
        is_first = upper["col"] == 1
        figure.update_xaxes(matches="x", title_text=titles[0], **upper)
        figure.update_yaxes(matches="y", title_text=titles[1] * is_first, **upper)
        figure.update_yaxes(showticklabels=is_first, visible=n_features > 1, **upper)
        figure.update_xaxes(title_text="rank", showgrid=False, tickvals=[1, len(order)], **lower)
        figure.update_yaxes(
            range=[-1.2 * reach, 1.2 * reach], title_text="score" * is_first, **lower
        )
        figure.update_yaxes(
            showticklabels=is_first, zeroline=True, zerolinecolor=LIGHT["grey"], **lower
        )
        heading = {"text": f"bag {text(names[i])}<br>{one.verdict}", "hovertext": text(one.name)}
        corner = {"x": 0, "y": 1, "xref": "x domain", "yref": "y domain", "xanchor": "left"}
        figure.add_annotation(yanchor="bottom", align="left", **heading, **corner, **upper)
    small = {"tickfont_size": 12, "title_font_size": 13, "title_standoff": 4}
    return figure.update_xaxes(**small).update_yaxes(**small).update_annotations(font_size=14)


def _thinned(n: int) -> Indices:
    """The ranks to draw: all at either end, and evenly spaced ones between."""
    if n <= _MOST_POINTS:
        return np.arange(n)
    end = _MOST_POINTS // 4
    between = np.linspace(end, n - end, _MOST_POINTS - 2 * end, endpoint=False, dtype=int)
    return np.concatenate([np.arange(end), between, np.arange(n - end, n)])


def _features(instance: Floats, names: list[str], middle: Floats, spread: Floats) -> str:
    """Lines of a tooltip. Of many features, those that are most standard deviations out."""
    columns, heading = np.arange(len(names)), ""
    if len(names) > _MOST_FEATURES:
        distances = np.abs(instance - middle) / np.where(spread > 0, spread, 1)
        columns, heading = np.argsort(-distances)[:_MOST_FEATURES], ", most unusual in:"
    return heading + "".join(
        f"<br>{text(shortened(names[c], 40))} = {instance[c]:.3g}" for c in columns
    )
