"""What parameters do to a score, and what choosing them on the test folds hides."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from milviz._palette import LIGHT
from milviz.charts._style import add_numbered_cells, named_axis, new_figure, text
from milviz.evaluation import require_columns

_PROTOCOLS = {
    "defaults": ("defaults", "circle-open", LIGHT["soft"]),
    "nested": ("tuned inside the training folds", "circle", LIGHT["negative"]),
    "best_on_test": ("chosen on the test folds", "triangle-up", LIGHT["positive"]),
    "published": ("published", "line-ns-open", LIGHT["ink"]),
}


def parameter_map(search: Any) -> go.Figure:
    """A fitted ``GridSearchCV`` over one or two parameters, as a shaded table of its scores."""
    results = getattr(search, "cv_results_", {})
    if "mean_test_score" not in results:
        raise ValueError("search must be a fitted GridSearchCV with one score. Call its fit first.")
    settings = pd.DataFrame([{k: str(v) for k, v in one.items()} for one in results["params"]])
    varied = [name for name in settings if settings[name].nunique() > 1]
    if len(varied) not in (1, 2):
        raise ValueError(f"The grid must vary one or two parameters; it varies {len(varied)}.")
    across, down = settings[varied[0]], settings[varied[1]] if len(varied) == 2 else ""
    cells = pd.DataFrame({"x": across, "y": down, "score": 100 * results["mean_test_score"]})
    table = cells.pivot_table("score", "y", "x", sort=False, dropna=False)
    values, low, high = table.to_numpy(), cells.score.min(), cells.score.max()
    scoring = search.scoring if isinstance(search.scoring, str) else "score"
    figure = new_figure(
        f"Cross-validated {text('accuracy' if search.scoring is None else scoring)} (%)",
        "The best cell is too high: it was chosen on the same folds that score it.",
        height=180 + 56 * len(table),
        xaxis=named_axis(table.columns, title={"text": text(varied[0])}),
        yaxis=named_axis(table.index, title={"text": "".join(map(text, varied[1:]))}),
    )
    labels = [[_label(value, high) for value in row] for row in values]
    add_numbered_cells(figure, np.nan_to_num((values - low) / (high - low or 1)), labels, labels)
    return figure


def tuning(results: pd.DataFrame) -> go.Figure:
    """``evaluation.stored_results("tuning")``: honest and inflated accuracy, side by side."""
    require_columns(results, ["method", "dataset", *_PROTOCOLS], 'stored_results("tuning")')
    table = 100 * results.groupby(["method", "dataset"], sort=False)[list(_PROTOCOLS)].mean()
    names = [", ".join(pair) for pair in table.index]
    figure = new_figure(
        "Choosing parameters on the test folds makes a method look too good",
        "The same grid and the same folds; only the way of choosing differs.",
        height=190 + 32 * len(table),
        xaxis={"title": {"text": "Accuracy (%)"}, "autorangeoptions": {"clipmax": 100}},
        yaxis=named_axis(names, autorange="reversed", showgrid=True, ticklabelstandoff=8),
        margin={"t": 124},
    )
    for column, (name, symbol, colour) in _PROTOCOLS.items():
        figure.add_scatter(
            x=table[column],
            y=np.arange(len(table)),
            name=name,
            mode="markers",
            cliponaxis=False,
            marker={
                "symbol": symbol,
                "color": colour,
                "size": 13,
                "line": {"color": colour, "width": 2},
            },
            hovertemplate=name + ": %{x:.1f}%<extra></extra>",
        )
    return figure


def _label(value: float, best: float) -> str:
    return (
        "failed" if np.isnan(value) else f"<b>{value:.1f}</b>" if value == best else f"{value:.1f}"
    )
