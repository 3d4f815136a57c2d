"""Fit time against size."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.optimize import isotonic_regression

from milviz._palette import LIGHT
from milviz._types import Floats
from milviz.charts._style import MAIN_METHODS, method_colour, new_figure, text
from milviz.evaluation import require_columns

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down", "cross")
_LABEL_GAP = 0.055  # of the height of the plot


def fit_times(times: pd.DataFrame) -> go.Figure:
    """`evaluation.fit_times`'s results on logarithmic axes, each line named at its end."""
    require_columns(times, ["method", "n_instances", "fit_time"], "fit_times")
    timed = times[times.fit_time > 0].sort_values("n_instances", kind="stable")
    if timed.empty:
        raise ValueError("No method finished a fit, so there is nothing to draw.")
    low, high = np.log10([timed.fit_time.min() / 1.5, timed.fit_time.max() * 2])
    left, right = np.log10([timed.n_instances.min() / 1.1, timed.n_instances.max() * 1.1])
    sizes, decades = timed.n_instances.unique(), 10.0 ** np.arange(np.floor(low), np.ceil(high) + 1)
    figure = new_figure(
        "Fit time against size",
        "Both axes are logarithmic, so a steeper line scales worse. A line ends where its method "
        "grew too slow or too big.",
        height=580,
        xaxis={
            "type": "log",
            "title": {"text": "Training instances"},
            "range": [left, right + 0.14 * (right - left)],
            "tickvals": sizes,
            "ticktext": [f"{size:,}" for size in sizes],
        },
        yaxis={
            "type": "log",
            "title": {"text": "Processor time"},
            "range": [low, high],
            "tickvals": decades,
            "ticktext": [f"{s:g} s" if s >= 1 else f"{s * 1000:g} ms" for s in decades],
        },
        showlegend=False,
    )
    for index, (name, line) in enumerate(timed.groupby("method", sort=False)):
        main = name in MAIN_METHODS
        figure.add_scatter(
            x=line.n_instances,
            y=line.fit_time,
            name=text(name),
            mode="lines+markers",
            line={
                "color": MAIN_METHODS.get(str(name), LIGHT["grey"]),
                "width": 3.5 if main else 1.5,
            },
            marker={"symbol": _SYMBOLS[index % 8], "size": 9, "color": method_colour(name)},
            zorder=int(main),
            hovertemplate=text(name) + "<br>%{x:,} instances: %{y:.3~r} s<extra></extra>",
        )
    ends = timed.drop_duplicates("method", keep="last").sort_values("fit_time")
    for _, column in ends.groupby("n_instances"):
        heights = np.log10(column.fit_time.to_numpy())
        spaced = _apart(heights, _LABEL_GAP * (high - low))
        x = np.log10(column.n_instances.iloc[0])
        for name, y, label_y in zip(column.method, heights, spaced, strict=True):
            figure.add_annotation(
                x=x,
                y=y,
                ax=20,
                ay=label_y,
                ayref="y",
                showarrow=True,
                arrowhead=0,
                arrowwidth=1,
                arrowcolor=LIGHT["grey"],
                standoff=6,
                xanchor="left",
                text=text(name),
                bgcolor="rgba(255, 255, 255, 0.8)",
                font={"color": method_colour(name), "weight": 700 if name in MAIN_METHODS else 400},
            )
    return figure


def _apart(ascending: Floats, gap: float) -> Floats:
    """The nearest heights that keep their order and lie at least `gap` apart."""
    steps = gap * np.arange(len(ascending))
    spaced: Floats = isotonic_regression(ascending - steps).x + steps
    return spaced
