"""The critical-difference diagram (Demšar 2006)."""

import pandas as pd
import plotly.graph_objects as go

from milviz._palette import LIGHT
from milviz.charts._style import method_colour, new_figure, text
from milviz.evaluation import Ranking, friedman

_BAR_GAP = 0.5  # in rows of names


def critical_difference(results: pd.DataFrame | Ranking) -> go.Figure:
    """Methods along a line of mean ranks, with a bar across those that cannot be told apart.

    Takes `evaluation.compare`'s results (ranked by accuracy), or what `evaluation.friedman` made.
    """
    ranking = results if isinstance(results, Ranking) else friedman(results)
    ranks, k = ranking.mean_ranks, len(ranking.mean_ranks)
    first_row = _BAR_GAP * len(ranking.groups) + 1
    last_row = first_row + (k - 1) // 2
    right, overhang = max(k, 1 + ranking.critical_difference), 0.04 * k
    share = min(0.07 + 0.01 * max(len(str(name)) for name in ranks.index), 0.4)  # of the width
    room = (right + overhang) * share / (1 - 2 * share) + overhang
    figure = new_figure(
        f"Mean rank over {ranking.n_datasets} data sets (1 is best)",
        _verdict(ranking),
        height=130 + 32 * (last_row + 3),
        xaxis={"visible": False, "range": [1 - room, right + room], "fixedrange": True},
        yaxis={"visible": False, "range": [last_row + 0.6, -2.5], "fixedrange": True},
        showlegend=False,
    )

    def line(x: list[float], y: list[float], colour: str, width: float, name: str = "") -> None:
        style = {"color": colour, "width": width}
        figure.add_scatter(x=x, y=y, mode="lines", line=style, hoverinfo="skip", name=name)

    line([1, k], [0, 0], LIGHT["ink"], 1.5)
    for tick in range(1, k + 1):
        line([tick, tick], [0, -0.2], LIGHT["ink"], 1.5)
        figure.add_annotation(x=tick, y=-0.6, text=str(tick))
    end = 1 + ranking.critical_difference
    line([1, 1, end, end], [-1.3, -1.5, -1.5, -1.3], LIGHT["soft"], 1.5)
    label = f"critical difference: {ranking.critical_difference:.2f}"
    figure.add_annotation(x=(1 + end) / 2, y=-1.95, text=label, font={"color": LIGHT["soft"]})

    for place, (name, rank) in enumerate(ranks.items()):
        on_left = place < k / 2
        row = first_row + (place if on_left else k - 1 - place)
        edge, colour = 1 - overhang if on_left else k + overhang, method_colour(name)
        line([rank, rank, edge], [0, row, row], colour, 2)
        words = [f"<b>{text(name)}</b>", f"{rank:.1f}"]
        figure.add_annotation(
            x=edge,
            y=row,
            text="  ".join(words if on_left else words[::-1]),
            xanchor="right" if on_left else "left",
            xshift=-4 if on_left else 4,
            font={"color": colour, "size": 16},
        )
    for index, group in enumerate(ranking.groups, start=1):
        span = [ranks[group[0]] - 0.006 * k, ranks[group[-1]] + 0.006 * k]
        line(span, [_BAR_GAP * index] * 2, LIGHT["ink"], 6, name="group")
    return figure


def _verdict(ranking: Ranking) -> str:
    p = "p &lt; 0.001" if ranking.p_value < 0.001 else f"p = {ranking.p_value:.3f}"
    verdict = (
        f"Friedman test, {p}. A thick bar joins methods that cannot be told apart at the "
        f"{ranking.alpha * 100:g}% level."
    )
    missing = ", ".join(map(text, ranking.left_out))
    return f"{verdict}<br>Left out, for missing scores: {missing}." if missing else verdict
