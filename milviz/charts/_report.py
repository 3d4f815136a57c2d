"""A comparison as one page that needs no network."""

from contextlib import suppress
from html import escape

import pandas as pd

import milviz
from milviz._palette import LIGHT
from milviz.charts._ranks import critical_difference
from milviz.charts._scores import fold_scores, scores
from milviz.evaluation import has_hit_rates, summarize

_LONGEST = 18  # letters of a data set's name that fit above a chart's column
_STYLE = f"""
body {{ font: 16px/1.5 system-ui, "Segoe UI", Roboto, Arial, sans-serif; color: {LIGHT["ink"]};
  background: {LIGHT["paper"]}; max-width: 1000px; margin: 2rem auto; }}
h1, h2, p, .table {{ margin: 1rem 24px; }}
p {{ overflow-wrap: anywhere; }}
.table {{ overflow-x: auto; }}
.notice {{ border-left: 4px solid {LIGHT["positive"]}; padding-left: 12px; }}
table {{ border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }}
th, td {{ border-bottom: 1px solid {LIGHT["grid"]}; padding: 3px 8px; text-align: left; }}
"""


def report_page(
    results: pd.DataFrame, protocol: str, about: dict[str, str], notices: list[str]
) -> str:
    """`about` describes each data set, by name."""
    if results.attrs.get("interrupted"):
        notices = ["The run was interrupted, so methods may have run on different folds.", *notices]
    short = {
        name: name if len(name) <= _LONGEST else f"#{number} {name[:5]}…{name[10 - _LONGEST :]}"
        for number, name in enumerate(about, start=1)
    }
    titles = {name: name if short[name] == name else f"{name} ({short[name]})" for name in about}
    results = results.assign(dataset=results.dataset.map(short))
    figures = [scores(results), fold_scores(results)]
    with suppress(ValueError):  # one data set, or one method, has no ranks to test
        figures.append(critical_difference(results))
    of_instances = ["hit_rate", "instance_auc"] if has_hit_rates(results) else []
    metrics = ["f1", "auc", *of_instances, "fit_time", "predict_time"]
    figures += [scores(results, metric) for metric in metrics]
    charts = [
        figure.to_html(full_html=False, include_plotlyjs=index == 0, config={"displaylogo": False})
        for index, figure in enumerate(figures)
    ]
    table = (
        summarize(results)
        .drop(columns="error")
        .to_html(index=False, border=0, float_format="{:.3f}".format, na_rep="")
    )
    return "\n".join(
        [
            '<!doctype html><html lang="en-GB"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>milviz benchmark</title><style>{_STYLE}</style></head><body>",
            f"<h1>milviz benchmark</h1><p>{escape(protocol)} milviz {milviz.__version__}.</p>",
            *(f"<p><b>{escape(titles[name])}</b>: {escape(about[name])}</p>" for name in about),
            *(f'<p class="notice">{escape(notice)}</p>' for notice in notices),
            *charts,
            f'<h2>All figures</h2><div class="table">{table}</div></body></html>',
        ]
    )
