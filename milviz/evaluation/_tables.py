"""From one row per fold to one figure per method and data set."""

from collections.abc import Iterable

import pandas as pd

from milviz._parameters import one_of

WITNESS_SCORES = ("hit_rate", "hit_chance", "instance_auc")  # only where witnesses are known
SCORES = ("accuracy", "f1", "auc", *WITNESS_SCORES)
METRICS = (*SCORES, "fit_time", "predict_time")
# What a score must beat: its column, and the name under which it is listed among the methods.
_GUESSES = {"accuracy": ("majority", "commonest class"), "hit_rate": ("hit_chance", "chance")}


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
    """The mean of one metric, with a row per method and a column per data set.

    The hit rate, its chance level and the instance AUC leave out sets without known witnesses.
    """
    require_columns(results, [one_of("metric", metric, METRICS)], "compare")
    summary = summarize(results)
    table = summary.pivot(index="method", columns="dataset", values=metric)
    table = table.reindex(index=summary.method.unique(), columns=summary.dataset.unique())
    if metric in WITNESS_SCORES and has_hit_rates(results):
        return table.loc[:, table.columns.isin(results.dataset[results.hit_rate.notna()])]
    return table


def has_hit_rates(results: pd.DataFrame) -> bool:
    return "hit_rate" in results and bool(results.hit_rate.notna().any())


def with_guessing(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """With a further method that guesses: the commonest class for accuracy, or any instance."""
    require_columns(results, ["dataset", "method"], "compare")
    column, name = _GUESSES.get(metric, ("", ""))
    if not {column, "repeat", "fold"} <= set(results):
        return results
    folds = results.dropna(subset=column).drop_duplicates(["dataset", "repeat", "fold"])
    guesses = folds.assign(method=name, error="", **{metric: folds[column]})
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
        if column in WITNESS_SCORES and column not in table:
            raise ValueError(
                f"The results have no {column!r}, since no witness was known. Give compare a data "
                "set with instance labels: BagData(bags, y, instance_y=..., witness=...)."
            )
        if column not in table:
            raise ValueError(f"The table has no {column!r} column. Pass what {source} returns.")
