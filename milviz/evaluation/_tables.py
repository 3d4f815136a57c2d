"""From one row per fold to one figure per method and data set."""

from collections.abc import Iterable

import pandas as pd

from milviz._parameters import one_of

SCORES = ("accuracy", "f1", "auc")
METRICS = (*SCORES, "fit_time", "predict_time")


def summarize(results: pd.DataFrame) -> pd.DataFrame:
    """One row per data set and method: means, the scores' standard deviations over folds
    (``accuracy_sd``, ...), and how many folds ran and failed. `majority` is the accuracy of always
    guessing the commonest class.

    A method that failed on any fold has no means, since the other folds might be easier.
    """
    require_columns(results, ["dataset", "method"], "compare")
    metrics = [metric for metric in METRICS if metric in results]
    table = results.assign(error=errors(results).replace("", None))
    groups = table.astype(dict.fromkeys(metrics, float)).groupby(["dataset", "method"], sort=False)
    spreads = groups[[score for score in SCORES if score in results]].std().add_suffix("_sd")
    failed = groups["error"].count()
    summary = groups[metrics].mean().join(spreads).where(failed == 0, axis=0)
    if "majority" in results:
        summary["majority"] = groups["majority"].mean()
    counts = {"folds": groups.size(), "failed": failed, "error": groups["error"].first().fillna("")}
    return summary.assign(**counts).reset_index()


def score_table(results: pd.DataFrame, metric: str = "accuracy") -> pd.DataFrame:
    """The mean of one metric, with a row per method and a column per data set."""
    require_columns(results, [one_of("metric", metric, METRICS)], "compare")
    summary = summarize(results)
    table = summary.pivot(index="method", columns="dataset", values=metric)
    return table.reindex(index=summary.method.unique(), columns=summary.dataset.unique())


def with_guessing(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Where accuracy is shown, always guessing the commonest class is listed among the methods."""
    require_columns(results, ["dataset", "method"], "compare")
    if metric != "accuracy" or not {"majority", "repeat", "fold"} <= set(results):
        return results
    folds = results.dropna(subset="majority").drop_duplicates(["dataset", "repeat", "fold"])
    guesses = folds.assign(method="commonest class", accuracy=folds.majority, error="")
    return pd.concat([results, guesses], ignore_index=True)


def errors(results: pd.DataFrame) -> "pd.Series[str]":
    """The error column, empty where all went well, also after a round trip through CSV."""
    return results.reindex(columns=["error"]).error.astype(object).fillna("").astype(str)


def require_columns(table: object, columns: Iterable[str], source: str) -> None:
    if not isinstance(table, pd.DataFrame):
        raise ValueError(
            f"Expected the DataFrame that {source} returns; got a {type(table).__name__}."
        )
    for column in columns:
        if column not in table:
            raise ValueError(f"The table has no {column!r} column. Pass what {source} returns.")
