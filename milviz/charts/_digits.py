"""Digit bags as images, with each instance's score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz._palette import LIGHT
from milviz.charts._bags import bag_positions, check_data
from milviz.charts._style import new_figure, text
from milviz.datasets import BagData

_SIDE = 8
_ACROSS, _DOWN = 11, 14  # from one image to the next, in pixels of an image


def digits(
    data: BagData, scores: Sequence[Any] | None = None, *, bags: Sequence[int] | None = None
) -> go.Figure:
    """A row of 8×8 images per bag, with the highest-scoring instance of each framed.

    Parameters
    ----------
    data : from `datasets.digit_bags`.
    scores : ``model.instance_scores(data.bags)``; None shows the images alone.
    bags : which to show, by position; None is the first three positive bags and a negative one.
    """
    if len(check_data(data).feature_names) != _SIDE**2:
        raise ValueError("These instances are not 8×8 images. Pass milviz.datasets.digit_bags().")
    if scores is not None and [np.shape(s) for s in scores] != [(len(b),) for b in data.bags]:
        raise ValueError(
            "scores must hold a number per instance: model.instance_scores(data.bags)."
        )
    positive = data.y == data.positive
    usual = [*np.flatnonzero(positive)[:3], *np.flatnonzero(~positive)[:1]]
    shown = bag_positions("bags", usual if bags is None else bags, data)
    if not shown:
        raise ValueError("bags is empty. List at least one position.")
    canvas = np.full((_DOWN * len(shown), _ACROSS * max(len(data.bags[b]) for b in shown)), np.nan)
    names = [
        f"bag {text(data.bag_ids[bag])}<br><b>{'positive' if positive[bag] else 'negative'}</b>"
        for bag in shown
    ]
    key = []
    if scores is not None:
        key.append("Under each image is its score; the highest in each bag is framed.")
    if data.instance_y is not None:
        key.append("▲ marks a true witness.")
    figure = new_figure(
        "Which digit made the bag positive?",
        " ".join(key),
        height=110 + 118 * len(shown),
        xaxis={"visible": False, "range": [-2, canvas.shape[1] - 1], "constrain": "domain"},
        yaxis={
            "tickvals": _DOWN * np.arange(len(shown)) + 3.5,
            "ticktext": names,
            "range": [canvas.shape[0] - 2, -2],
            "scaleanchor": "x",
            "constrain": "domain",
            "showgrid": False,
        },
    )
    witnesses = data.witnesses
    for row, bag in enumerate(shown):
        for column, image in enumerate(data.bags[bag]):
            x, y = _ACROSS * column, _DOWN * row
            canvas[y : y + _SIDE, x : x + _SIDE] = image.reshape(_SIDE, _SIDE)
            witness = witnesses is not None and bool(witnesses[bag][column])
            score = "" if scores is None else f"{scores[bag][column]:+.2f}".replace("-", "−")
            font = {
                "color": LIGHT["positive" if witness else "soft"],
                "weight": 700 if witness else 400,
            }
            words = f"▲ {score}" if witness else score
            figure.add_annotation(x=x + 3.5, y=y + 9.8, text=words, font=font)
        if scores is not None:
            x, y = _ACROSS * int(np.argmax(scores[bag])), _DOWN * row
            frame = {"color": LIGHT["k0"], "width": 4}
            figure.add_shape(type="rect", x0=x - 1, x1=x + 8, y0=y - 1, y1=y + 8, line=frame)
    shades = [[0, "#f1f3f6"], [1, LIGHT["ink"]]]
    return figure.add_heatmap(z=canvas, colorscale=shades, showscale=False, hoverinfo="skip")
