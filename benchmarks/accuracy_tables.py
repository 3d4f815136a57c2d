"""The tables of docs/accuracy.md, from the files in data/results/."""

import pandas as pd

from benchmarks.results import fill
from milviz.datasets import SCENES
from milviz.evaluation import METHODS, score_table, stored_results

SETS = ["musk1", "musk2", "elephant", "fox", "tiger"]
SMALL_SETS = [name for name in SETS if name != "musk2"]
WEBKB = ["course", "faculty"]
_PROTOCOLS = {
    "defaults": "Defaults",
    "nested": "Nested",
    "best_on_test": "Best on test",
    "best_on_each_fold": "Best on each test fold",
    "published": "Published",
}


def percent(table):
    return table.map(lambda share: "" if pd.isna(share) else f"{100 * share:.1f}")


def with_mean(table):
    return table.assign(mean=table.mean(axis=1, skipna=False))


def beside_published(results, arrange):
    """Cells of "ours (published)", and how many repeats of how many folds each method had."""
    ours = arrange(score_table(results))
    published = arrange(score_table(stored_results("published")).reindex(ours.index))
    cells = percent(ours) + percent(published).map(lambda cell: cell and f" ({cell})")
    runs = results.groupby("method")[["repeat", "fold"]].nunique().astype(str)
    return cells.assign(runs=runs["repeat"] + " × " + runs["fold"]).rename(columns=str.capitalize)


def accuracy(results):
    table = beside_published(results, lambda t: with_mean(t[SETS]))
    return {"accuracy": table.loc[list(METHODS)]}


def corel(results):
    return {"corel": beside_published(results, lambda table: table[["corel1000", "corel2000"]])}


def webkb(results):
    table = score_table(results).reindex([*METHODS, "MILIS, standardised"])[WEBKB]
    return {"webkb": percent(table).replace("", "out of time").rename(columns=str.capitalize)}


def tuned_baselines(results):
    return {"tuned baselines": beside_published(results, lambda t: with_mean(t[SETS]))}


def tuning(results):
    means = results.groupby(["method", "dataset"], sort=False)[list(_PROTOCOLS)].mean()
    rows = {}
    for method, by_set in means.groupby("method", sort=False):
        if len(by_set) == len(SETS):
            rows[f"{method}, five sets"] = by_set.mean()
        else:
            rows |= {f"{method}, {name.capitalize()}": row for (_, name), row in by_set.iterrows()}
    return {"tuning": percent(pd.DataFrame(rows).T).rename(columns=_PROTOCOLS)}


def codebooks(results):
    table = score_table(results)
    kinds = {"Real sets": SMALL_SETS, "Toy scenes": list(SCENES)}
    means = {kind: table[names].mean(axis=1, skipna=False) for kind, names in kinds.items()}
    return {"codebooks": percent(pd.DataFrame(means))}


def witnesses(results):
    def mean(column):
        return results.pivot_table(column, "method", "dataset", sort=False)

    hits, aucs = mean("top_is_witness").map("{:.0%}".format), mean("auc").map(" ({:.2f})".format)
    table = hits + aucs
    table.loc["chance"] = mean("chance").iloc[0].map("{:.0%} (0.50)".format)
    return {"witnesses": table}


def tables(study):
    makers = (accuracy, corel, webkb, tuning, tuned_baselines, codebooks, witnesses)
    return {maker.__name__: maker for maker in makers}[study](stored_results(study))


def write(study):
    for name, table in tables(study).items():
        fill("accuracy.md", name, table)
