"""How fast a bag's score falls as its instances are removed."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from milviz._palette import LIGHT
from milviz.charts._style import new_figure, text
from milviz.evaluation import require_columns

_PANELS_IN_A_ROW = 3
_LINES = {
    "top": ("highest scores first", {"color": LIGHT["positive"], "width": 3.5}),
    "random": ("random order", {"color": LIGHT["soft"], "width": 2.5, "dash": "dash"}),
}


def deletion(curves: pd.DataFrame | Mapping[str, pd.DataFrame]) -> go.Figure:
    """What `evaluation.deletion` returns; or a dict of several by name, with a panel for each."""
    named = curves if isinstance(curves, Mapping) else {"": curves}
    if not named:
        raise ValueError("curves is empty. Pass at least one.")
    n_columns = 2 if len(named) == 4 else min(len(named), _PANELS_IN_A_ROW)
    n_rows = -(-len(named) // n_columns)
    figure = new_figure(
        "Does removing the top instances lower the score?",
        "Good instance scores put the solid line below the dashed one.",
        height=200 + 230 * n_rows,
        margin={"t": 104},
        legend={"y": 0, "yref": "container", "yanchor": "bottom", "itemwidth": 44},
        hovermode="x unified",
    )
    titles = [text(name) for name in named]
    spacing = {"vertical_spacing": 0.36 / n_rows, "horizontal_spacing": 0.08}
    figure.set_subplots(n_rows, n_columns, subplot_titles=titles, **spacing)
    for panel, table in enumerate(named.values()):
        require_columns(table, _LINES, "evaluation.deletion")
        place = {"row": panel // n_columns + 1, "col": panel % n_columns + 1}
        for column, (name, line) in _LINES.items():
            figure.add_scatter(
                x=100 * table.index,
                y=table[column],
                name=name,
                mode="lines",
                line=line,
                legendgroup=name,
                showlegend=panel == 0,
                hovertemplate="%{y:.3g}",
                **place,
            )
    figure.update_xaxes(title_text="Instances removed", ticksuffix="%", dtick=25, tickangle=0)
    figure.update_yaxes(matches="y")  # one scale, so that the panels can be compared
    figure.update_yaxes(zeroline=True, zerolinecolor=LIGHT["grey"], zerolinewidth=2)
    return figure.update_yaxes(title_text="Mean score of positive bags", col=1)
