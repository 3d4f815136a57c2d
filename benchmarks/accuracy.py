"""Measure everything in docs/accuracy.md:  python -m benchmarks.accuracy [STUDY ...]

Writes data/results/ and the tables of that page. Finished folds are kept in --cache, so an
interrupted run goes on where it stopped.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import accuracy_tables, tuning
from benchmarks._timing import within
from benchmarks.results import save
from milviz import MILIS, AttentionMIL, MiFV, MiVLAD, RepresentativeCodebook, datasets, evaluation
from milviz._methods import GRIDS
from milviz._parameters import draw_seed
from milviz.evaluation._checkpoint import Checkpoint
from milviz.evaluation._instances import witness_scores

SETS = accuracy_tables.SETS
SLOW = ["EM-DD", "MIBoosting"]
REPEATS = {3: [name for name in evaluation.METHODS if name not in SLOW], 1: SLOW}
TUNING_REPEATS = 1
WEBKB_SECONDS = 120
SCORERS = {"miVLAD": MiVLAD, "miFV": MiFV, "MILIS": MILIS, "AttentionMIL": AttentionMIL}


def cross_validate(sets, methods, checkpoint, **options):
    """`compare`'s results without the times, which `benchmarks.fit_time` measures with care."""
    results = evaluation.compare(sets, methods, checkpoint=checkpoint, **options)
    if results.attrs["interrupted"]:
        raise SystemExit("Run the same command again to go on.")
    return results.drop(columns=["fit_time", "predict_time"])


def defaults(checkpoint):
    parts = [cross_validate(SETS, names, checkpoint, n_repeats=n) for n, names in REPEATS.items()]
    return pd.concat(parts)


def corel(checkpoint):
    """Half splits, as published. Nine features need more than two centres, hence the searches."""
    sets, counts = ["corel1000", "corel2000"], [2, 8, 32]
    methods = {name: name for name in ("miVLAD", "miFV", "miV&F", "miGraph")}
    methods |= {"miVLAD, K tuned": "miVLAD", "miFV, K tuned": "miFV"}
    grids = {"miVLAD, K tuned": {"n_clusters": counts}, "miFV, K tuned": {"n_components": counts}}
    quick = cross_validate(
        sets, methods, checkpoint, n_folds=2, n_repeats=3, grids=grids, inner_folds=3
    )
    return pd.concat([quick, cross_validate(sets[0], "MILIS", checkpoint, n_folds=2)])


def webkb(checkpoint):
    """Half splits. A method that runs out of time on a set has no rows for it."""
    methods, parts = evaluation.named_methods(None), []
    methods["MILIS, standardised"] = MILIS(standardize=True, progress=False)
    for data in map(datasets.load, accuracy_tables.WEBKB):
        for name, method in methods.items():
            job = partial(cross_validate, data, {name: method}, checkpoint, n_folds=2)
            parts.append(within(WEBKB_SECONDS, job))
    return pd.concat(parts)


def tuned_baselines(checkpoint):
    """Is it tuning that a method lacks, where its defaults trail the published figures?"""
    grids = {name: GRIDS[name] for name in ("miGraph", "CCE", "MILIS")}
    grids["mi-SVM"] = [{"C": [1.0, 3.0, 10.0]}, {"kernel": ["linear"], "C": [0.003, 0.03]}]
    repeats = {"miGraph": 3, "CCE": 3, "MILIS": 1, "mi-SVM": 1}
    return pd.concat(
        cross_validate(SETS, m, checkpoint, n_repeats=repeats[m], grids={m: grid}, inner_folds=3)
        for m, grid in grids.items()
    )


def nested_tuning(checkpoint):
    saved, pairs = Checkpoint(checkpoint), [("MILIS", "musk1"), ("MILIS", "musk2")]
    rows = [
        row
        for method, name in [(m, name) for m in ("miVLAD", "miFV") for name in SETS] + pairs
        for row in tuning.study(method, datasets.load(name), TUNING_REPEATS, draw_seed(0), saved)
    ]
    published = evaluation.stored_results("published").rename(columns={"accuracy": "published"})
    return pd.DataFrame(rows).merge(published.drop(columns="source"))


def codebooks(checkpoint):
    def variant(n_clusters=4, **options):
        return MiVLAD(n_clusters, codebook=RepresentativeCodebook(**options))

    methods = {
        "k-means, K = 2": MiVLAD(2),
        "k-means, K = 4": MiVLAD(4),
        "representatives, K = 2": variant(2),
        "representatives, K = 4": variant(),
        "K = 4, n = 3": variant(n_negatives=3),
        "K = 4, n = 30": variant(n_negatives=30),
        "K = 4, m = 10": variant(n_positives=10),
        "K = 4, m = 10, pooled": variant(n_positives=10, source="pooled"),
        **{f"K = 4, {how}": variant(method=how) for how in ("farthest", "density", "random")},
        **{f"K = 1, {side} only": variant(1, source=side) for side in ("positive", "negative")},
    }
    scenes = [datasets.toy(scene, 100) for scene in datasets.SCENES]
    return cross_validate([*accuracy_tables.SMALL_SETS, *scenes], methods, checkpoint)


def witnesses(checkpoint):
    """On unseen positive bags: is the top instance a witness, and the AUC within the bag."""
    rows = []
    for name in [*(scene for scene in datasets.SCENES if scene != "spread"), "digits"]:
        for seed in range(10):
            if name == "digits":
                data = datasets.digit_bags(random_state=seed)
            else:
                data = datasets.toy(name, 150, random_state=seed)
            n_training = 100 if name == "digits" else 50
            training, unseen = data.subset(slice(n_training)), data.subset(slice(n_training, None))
            unseen = unseen.subset(unseen.y == 1)
            for method, new in SCORERS.items():
                model = new(random_state=seed).fit(training.bags, training.y)
                found = witness_scores(model.instance_scores(unseen.bags), unseen.instance_y)
                rows.append((name, method, seed, *found.values()))
    columns = ["dataset", "method", "seed", "top_is_witness", "chance", "auc"]
    return pd.DataFrame(rows, columns=columns)


STUDIES = {
    "accuracy": defaults,
    "corel": corel,
    "webkb": webkb,
    "tuning": nested_tuning,
    "tuned_baselines": tuned_baselines,
    "codebooks": codebooks,
    "witnesses": witnesses,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(STUDIES)}; default: all")
    parser.add_argument(
        "--cache", type=Path, default=Path(tempfile.gettempdir()) / "milviz-studies"
    )
    arguments = parser.parse_args()
    for name in set(arguments.studies) - set(STUDIES):
        parser.error(f"there is no study called {name!r}")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        for name in arguments.studies or STUDIES:
            save(name, STUDIES[name](arguments.cache / f"{name}.jsonl"))
            accuracy_tables.write(name)


if __name__ == "__main__":
    main()
