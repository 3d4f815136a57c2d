"""What a comparison measured: the means as a table, and every fold as a dot."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from milviz._palette import LIGHT
from milviz._parameters import one_of
from milviz.charts._style import (
    METRIC_NAMES,
    add_numbered_cells,
    method_colour,
    named_axis,
    new_figure,
    text,
)
from milviz.evaluation import PASS_MARK, RULE_TESTS, SCORES, score_table, with_guessing

_PANELS_IN_A_ROW = 6
# It jumps at the pass mark, and as far below chance, so that neither needs a fine eye for colour.
_FROM_REVERSED_TO_PASSED = [
    [0, "#f5955b"],
    [1 - PASS_MARK, "#f7a876"],
    [1 - PASS_MARK, "#fbd3b9"],
    [0.45, "#f3f3f3"],
    [0.55, "#f3f3f3"],
    [PASS_MARK - 1e-9, "#cfe3f4"],
    [PASS_MARK - 1e-9, "#86bde7"],
    [1, "#62a9df"],
]


def scores(results: pd.DataFrame, metric: str = "accuracy") -> go.Figure:
    """`evaluation.compare`'s results as a shaded table of methods by data sets, best mean first.

    It also draws the grid of `evaluation.rule_tests`, in its own order and on a fixed scale.
    """
    if isinstance(results, pd.DataFrame) and set(results) <= set(RULE_TESTS):
        one_of("metric", metric, ["accuracy"])
        return _rule_grid(results)
    table = _ordered_table(with_guessing(results, metric), metric)
    if table.shape[1] > 1:
        table.insert(
            table.shape[1], "mean", table.mean(axis=1, skipna=False), allow_duplicates=True
        )
    merit = table if metric in SCORES else -table
    shades = ((merit - merit.min()) / (merit.max() - merit.min())).fillna(0)
    best = (merit.round(9) == merit.round(9).max()).to_numpy()
    numbers = table.map(lambda value: _number(value, metric)).to_numpy()
    figure = new_figure(
        METRIC_NAMES[metric],
        "The mean over folds. In each column, deeper blue is better and the best is bold.",
        height=140 + 33 * len(table),
        xaxis=named_axis(table.columns, side="top", fixedrange=True),
        yaxis=named_axis(table.index, autorange="reversed", fixedrange=True, ticklabelstandoff=8),
        margin={"t": 116},
    )
    hover = [[f"{text(row)}, {text(column)}" for column in table] for row in table.index]
    labels = np.where(best, "<b>" + numbers + "</b>", numbers)
    add_numbered_cells(figure, shades.to_numpy(), labels.tolist(), hover)
    return figure


def _rule_grid(grid: pd.DataFrame) -> go.Figure:
    accuracies = grid.to_numpy(dtype=float).round(9)
    if grid.empty or np.any((accuracies < 0) | (accuracies > 1)):
        raise ValueError("The grid must hold accuracies from 0 to 1. Pass what rule_tests returns.")
    figure = new_figure(
        "Which tests does each method pass?",
        f"Accuracy (%) on test bags. A pass, {100 * PASS_MARK:.0f} or more, is bold on deep blue.",
        height=140 + 33 * len(grid),
        xaxis=named_axis(grid.columns, side="top", fixedrange=True),
        yaxis=named_axis(grid.index, autorange="reversed", fixedrange=True, ticklabelstandoff=8),
        margin={"t": 116},
    )
    numbers = (100 * grid).map(lambda value: _number(value, "accuracy")).to_numpy()
    labels = np.where(accuracies >= PASS_MARK, "<b>" + numbers + "</b>", numbers)
    hover = [[f"{text(row)}, {text(column)}" for column in grid] for row in grid.index]
    add_numbered_cells(figure, accuracies, labels.tolist(), hover)
    key = {"tickvals": [0.07, 0.5, 0.93], "ticktext": ["reversed", "chance", "pass"]}
    return figure.update_traces(
        colorscale=_FROM_REVERSED_TO_PASSED,
        showscale=len(grid) > 2,  # a lower grid has no room for the key
        colorbar={"thickness": 14, "outlinewidth": 0, "ypad": 0, **key},
    )


def fold_scores(results: pd.DataFrame, metric: str = "accuracy") -> go.Figure:
    """Every fold's figure beside the mean, one panel per data set: is a gap more than noise?"""
    results = with_guessing(results, metric)
    table = _ordered_table(results, metric)
    n_columns = min(table.shape[1], _PANELS_IN_A_ROW)
    n_rows = -(-table.shape[1] // n_columns)
    figure = new_figure(
        f"{METRIC_NAMES[metric]}, fold by fold",
        "Each small dot is one test fold, and the diamond is their mean.",
        height=110 + n_rows * (70 + 31 * len(table)),
        showlegend=False,
        margin={"t": 116},
    )
    titles = [text(name) for name in table.columns]
    figure.set_subplots(
        n_rows, n_columns, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.04
    )
    jitter = np.random.default_rng(0)  # folds often tie, and would hide each other
    for panel, (dataset, means) in enumerate(table.items()):
        folds = results[(results.dataset == dataset) & results[metric].notna()]
        place = {"row": panel // n_columns + 1, "col": panel % n_columns + 1, "mode": "markers"}
        figure.add_scatter(
            x=folds[metric] * _unit(metric),
            y=table.index.get_indexer(pd.Index(folds.method))
            + jitter.uniform(-0.25, 0.25, len(folds)),
            marker={"color": [method_colour(m) for m in folds.method], "size": 5, "opacity": 0.35},
            hoverinfo="x",
            **place,
        )
        figure.add_scatter(
            x=means,
            y=np.arange(len(table)),
            marker={
                "color": [method_colour(name) for name in table.index],
                "symbol": "diamond",
                "size": 13,
                "line": {"color": LIGHT["paper"], "width": 1.5},
            },
            hovertext=[f"{text(name)}: {_number(mean, metric)}" for name, mean in means.items()],
            hoverinfo="text",
            **place,
        )
    figure.update_yaxes(
        named_axis(table.index, range=[len(table) - 0.5, -0.5], ticklabelstandoff=8)
    )
    figure.update_xaxes(tickfont={"size": 13}, tickangle=0, nticks=6, gridcolor=LIGHT["grid"])
    if metric not in SCORES:
        figure.update_xaxes(type="log", dtick=1)
    else:
        figure.update_xaxes(autorangeoptions={"clipmax": 100}).update_traces(cliponaxis=False)
    return figure.update_layout(plot_bgcolor=LIGHT["panel"])


def _ordered_table(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    table = score_table(results, metric) * _unit(metric)
    if table.empty:
        raise ValueError("The results hold no finished fold, so there is nothing to draw.")
    means = table.mean(axis=1, skipna=False)
    return table.loc[means.sort_values(ascending=metric not in SCORES, kind="stable").index]


def _unit(metric: str) -> int:
    return 100 if metric in SCORES else 1


def _number(value: float, metric: str) -> str:
    return (
        "no result" if np.isnan(value) else f"{value:.1f}" if metric in SCORES else f"{value:.3g}"
    )
