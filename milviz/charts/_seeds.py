"""One experiment's accuracy on many draws."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from milviz._palette import LIGHT
from milviz.charts._style import named_axis, new_figure, text


def seed_chart(accuracies: pd.DataFrame, title: str = "Held-out accuracy") -> go.Figure:
    """`over_seeds`'s table as one dot for each seed, beside each model's mean."""
    if not isinstance(accuracies, pd.DataFrame) or accuracies.empty:
        raise ValueError("accuracies must be a table with a row per seed, as over_seeds gives.")
    percents = 100 * accuracies.to_numpy(dtype=float)
    n_seeds, n_models = percents.shape
    rows, means = np.arange(n_models), percents.mean(axis=0)
    figure = new_figure(
        text(title),
        f"Each dot is one of {n_seeds} seeds. The diamond and the number are their mean.",
        height=190 + 40 * n_models,
        margin={"t": 116, "r": 48},
        showlegend=False,
        xaxis={"title": {"text": "Accuracy (%)"}, "range": [min(percents.min(), 50) - 4, 100]},
        yaxis=named_axis(accuracies.columns, range=[n_models - 0.5, -0.5], ticklabelstandoff=8),
    )
    figure.add_vline(50, line={"dash": "dot", "color": LIGHT["soft"], "width": 1.5})
    figure.add_annotation(x=50, y=1, yref="paper", yanchor="bottom", text="guessing")
    figure.add_scatter(
        x=percents.ravel(),
        y=(rows + np.linspace(-0.22, 0.22, n_seeds)[:, None]).ravel(),  # so that ties stay apart
        mode="markers",
        marker={"color": LIGHT["k1"], "size": 8, "opacity": 0.45},
        hovertext=[f"seed {text(seed)}" for seed in np.repeat(accuracies.index, n_models)],
        hovertemplate="%{hovertext}: %{x:.0f}%<extra></extra>",
    )
    diamond = {"color": LIGHT["ink"], "size": 13, "symbol": "diamond"}
    figure.add_scatter(x=means, y=rows, mode="markers", marker=diamond, hoverinfo="skip")
    for row, mean in enumerate(means):
        beside = {"x": 1, "xref": "paper", "xanchor": "left", "xshift": 10}
        figure.add_annotation(y=row, text=f"<b>{mean:.0f}</b>", **beside)
    return figure.update_traces(cliponaxis=False)
