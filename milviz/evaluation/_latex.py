"""A table of results for a paper."""

import warnings
from typing import Any

import pandas as pd

from milviz._parameters import one_of
from milviz.evaluation._tables import SCORES, require_columns, score_table, summarize, with_guessing

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}"}  # the \\ that ends the row before would take these as options
)


def latex_table(results: pd.DataFrame, metric: str = "accuracy") -> str:
    """A LaTeX ``tabular`` of methods by data sets, which needs no package.

    A cell is the mean ± the standard deviation over folds, in percent. Each column's best means
    are bold, and a method that failed has a dash. An unfinished run has nothing in bold, and says
    under the table that it is unfinished. Hit rates end with a row for their chance level.
    """
    require_columns(results, [one_of("metric", metric, SCORES)], "compare")
    summary = summarize(with_guessing(results, metric) if metric == "hit_rate" else results)
    summary = summary[summary.dataset.isin(score_table(results, metric).columns)]
    means = (100 * summary[metric]).round(1)
    of_methods = means.where(summary.method.isin(results.method))
    is_best = of_methods == of_methods.groupby(summary.dataset).transform("max")
    footer = [r"\hline"]
    if _is_unfinished(results):
        warnings.warn("The run was interrupted. Let compare run to the end.", stacklevel=2)
        is_best[:] = False
        span = summary.dataset.nunique() + 1
        footer.append(rf"\multicolumn{{{span}}}{{l}}{{Interrupted: some folds are missing.}} \\")
    summary["cell"] = list(map(_cell, means, 100 * summary[f"{metric}_sd"], is_best))
    cells = summary.pivot(index="method", columns="dataset", values="cell")
    cells = cells.reindex(index=summary.method.unique(), columns=summary.dataset.unique())
    heading = ["Method", *map(_escaped, cells.columns)]
    rows = [[_escaped(name), *row] for name, *row in cells.fillna("--").itertuples()]
    top, *body = (" & ".join(row) + r" \\" for row in [heading, *rows])
    begin = rf"\begin{{tabular}}{{l{'r' * cells.shape[1]}}}"
    return "\n".join([begin, r"\hline", top, r"\hline", *body, *footer, r"\end{tabular}"])


def _is_unfinished(results: pd.DataFrame) -> bool:
    """A CSV file loses the flag, but shows it by a repeat that has fewer folds than another."""
    if results.attrs.get("interrupted"):
        return True
    if "repeat" not in results:
        return False
    n_folds = results.groupby(["dataset", "method", "repeat"]).size()
    return bool(n_folds.groupby("dataset").nunique().max() > 1)


def _cell(mean: float, deviation: float, is_best: bool) -> str:
    if pd.isna(mean):
        return "--"
    text = f"{mean:.1f}" if pd.isna(deviation) else rf"{mean:.1f} $\pm$ {deviation:.1f}"
    return rf"\textbf{{{text}}}" if is_best else text


def _escaped(name: Any) -> str:
    return " ".join(str(name).split()).translate(_ESCAPES)
