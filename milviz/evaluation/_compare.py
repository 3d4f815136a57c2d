"""Repeated stratified cross-validation by bag, of several methods on several data sets."""

import os
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from inspect import isfunction
from pickle import PicklingError
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, ParameterGrid, StratifiedKFold
from tqdm import tqdm

from milviz._methods import usual_name
from milviz._parameters import draw_seed, flag, whole_number
from milviz._types import Seed
from milviz.bags import class_numbers
from milviz.evaluation._checkpoint import Checkpoint
from milviz.evaluation._fold import Row, run_fold
from milviz.evaluation._inputs import Labelled, named_data, named_methods
from milviz.evaluation._splits import (
    derived_seed,
    effective_groups,
    rarest_class,
    splits,
    with_inner_folds,
)
from milviz.evaluation._tables import WITNESS_SCORES, summarize
from milviz.fitting import seeded_copy

_COLUMNS = [
    "dataset",
    "method",
    "repeat",
    "fold",
    "accuracy",
    "f1",
    "auc",
    "fit_time",
    "predict_time",
    "parameters",
    "error",
    "majority",
    "split",
    "effective_groups",
]


def compare(
    data: Any,
    methods: Any = None,
    *,
    positive: Any = None,
    groups: Any = None,
    n_folds: int = 10,
    n_repeats: int = 1,
    grids: Mapping[str, Any] | None = None,
    inner_folds: int = 5,
    n_jobs: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Cross-validate every method on the same folds of every data set.

    A method that fails leaves its message in the `error` column, and the others go on. If the run
    is interrupted, the finished folds are returned, with ``attrs["interrupted"]`` set.

    Parameters
    ----------
    data : a data set, the name of one (toy scenes too) or a ``(bags, y)`` tuple; or a list of
        those; or a dict of them by name.
    methods : names from `METHODS` or estimators, in a list or in a dict by name; None is all.
    positive : the label that F1 describes, and that each method gets unless it has a `positive`
        of its own; None is ``data.positive``.
    groups : each bag's patient or source. A group is never split between training and testing,
        in the inner folds either. None is ``data.groups``. If a class lies in fewer groups than
        `n_folds`, fewer folds are used, so that each holds every class.
    grids : for some methods' names, a parameter grid to search inside each training fold, by
        accuracy over `inner_folds` folds, or as many as the rarest class can fill.
    n_jobs : as in joblib, whose active backend runs the folds.
    checkpoint : a file that keeps finished folds; a later call by the same version skips them.
    random_state : seeds the folds, and each method that has no seed of its own.

    Returns
    -------
    One row per fold: dataset, method, repeat, fold, accuracy, f1, auc, fit_time, predict_time
    (seconds), parameters (those that tuning chose, as JSON), error, majority (the accuracy of
    always guessing the commonest class), split (equal for folds that test the same bags) and
    effective_groups (how many groups of equal size the groups are worth; 0 without groups).

    Where witnesses are known, three more columns are means over the positive test bags: hit_rate
    (how often the top-scoring instance is a witness), hit_chance (the same for a random pick) and
    instance_auc (the AUC within a bag). A method without `instance_scores` has NaN there.
    """
    n_folds, n_repeats = whole_number("n_folds", n_folds, 2), whole_number("n_repeats", n_repeats)
    inner_folds, seed = whole_number("inner_folds", inner_folds, 2), draw_seed(random_state)
    estimators = _with_searches(named_methods(methods), grids or {}, inner_folds, seed)
    sets = named_data(data, positive, groups)
    fold_counts = {name: _n_folds(name, labelled, n_folds) for name, labelled in sets.items()}
    saved = Checkpoint(checkpoint)
    tasks = list(_tasks(sets, estimators, fold_counts, n_repeats, seed))
    keys = [task[0]["key"] for task in tasks]
    rows = {
        row["key"]: row | saved.rows[row["key"]] for row, *_ in tasks if row["key"] in saved.rows
    }
    if n_outdated := sum(saved.has_outdated(row) for row, *_ in tasks if row["key"] not in rows):
        warnings.warn(
            f"Another version of milviz computed {n_outdated} of these folds. They stay in the "
            "checkpoint, but are computed again, since a method may have changed.",
            stacklevel=2,
        )
    waiting = [joblib.delayed(run_fold)(*task) for task in tasks if task[0]["key"] not in rows]
    parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
    hidden = not flag("progress", progress)
    try:
        with (
            tqdm(
                total=len(keys), initial=len(rows), unit="fold", leave=False, disable=hidden
            ) as bar,
            closing(parallel(waiting)) as finished,
        ):
            for row in finished:
                rows[row["key"]] = row
                if not row["error"]:
                    saved.add(row)
                bar.set_description(f"{row['dataset']}, {row['method']}", refresh=False)
                bar.update()
    except (KeyboardInterrupt, BrokenExecutor) as cause:
        how = "Interrupted" if isinstance(cause, KeyboardInterrupt) else "A worker process died"
        warnings.warn(f"{how}: returning {len(rows)} of {len(keys)} folds.", stacklevel=2)

    has_witnesses = any(labelled.witnesses for labelled in sets.values())
    columns = [*_COLUMNS, *WITNESS_SCORES] if has_witnesses else _COLUMNS
    results = pd.DataFrame([rows[key] for key in keys if key in rows], columns=columns)
    results.attrs["interrupted"] = len(rows) < len(keys)
    for failure in results[results.error != ""].drop_duplicates(["dataset", "method"]).itertuples():
        message = f"{failure.method!s} failed on {failure.dataset!s}. {failure.error!s}"
        warnings.warn(message, stacklevel=2)
    unscored = {
        row["method"]: row["scoring_error"] for row in rows.values() if "scoring_error" in row
    }
    for name, error in unscored.items():
        warnings.warn(f"The instance scores of {name} failed on some folds. {error}", stacklevel=2)
    for name in results[(results.error == "") & results.f1.isna()].dataset.unique():
        message = f"Some test folds of {name!r} lack a class, so have no F1 or AUC. Lower n_folds."
        warnings.warn(message, stacklevel=2)
    if not results.attrs["interrupted"]:
        for name, summary in summarize(results).groupby("dataset", sort=False):
            if summary.accuracy.max() <= summary.majority.max() + 1e-9:
                warnings.warn(
                    f"On {name!r}, no method is more accurate than always guessing the commonest "
                    f"class, which scores {summary.majority.max():.1%}.",
                    stacklevel=2,
                )
    return results


def _tasks(
    sets: dict[str, Labelled],
    estimators: dict[str, Any],
    fold_counts: dict[str, int],
    n_repeats: int,
    seed: int,
) -> Iterator[tuple[Any, ...]]:
    """The arguments of `run_fold`. A row's key changes with anything that its scores depend on."""
    recipes = {name: _fingerprint(estimator) for name, estimator in estimators.items()}
    for dataset, data in sets.items():
        codes, groups = class_numbers(data.y, data.positive), data.groups
        n_folds, is_commonest = fold_counts[dataset], codes == np.bincount(codes).argmax()
        setting = joblib.hash((dataset, tuple(data), n_folds, seed))
        positive = None if data.is_guess else data.positive  # then a method finds it by itself
        numbers: dict[bytes, int] = {}
        n_groups = 0.0 if groups is None else effective_groups(groups)
        for repeat, fold, train, test in splits(codes, n_folds, n_repeats, seed, groups):
            split = numbers.setdefault(test.tobytes(), len(numbers))
            inner = codes[train], None if groups is None else groups[train], seed
            for method, estimator in estimators.items():
                key = f"{setting} {recipes[method]} {repeat} {fold} {method}"
                row: Row = {"key": key, "dataset": dataset, "method": method}
                row |= {"repeat": repeat, "fold": fold, "parameters": "", "error": ""}
                row |= {"majority": float(is_commonest[test].mean()), "split": split}
                row["effective_groups"] = n_groups
                model = seeded_copy(estimator, derived_seed(seed, repeat, fold), positive)
                yield row, with_inner_folds(model, *inner), data, train, test
        if groups is not None and n_repeats > 1 and len(numbers) == n_folds:
            message = (
                f"The groups of {dataset!r} allow one split only, which each repeat uses again."
            )
            warnings.warn(message, stacklevel=3)


def _fingerprint(estimator: Any) -> str:
    """Random, so that no fold is reused, where an edit to the user's code would not show in it."""
    parts: Any = getattr(estimator, "get_params", dict)().items()
    if not any(isfunction(v) for k, v in parts if k.endswith(("codebook", "start", "encoder"))):
        with suppress(PicklingError, AttributeError, TypeError):
            return str(joblib.hash(estimator))
    return os.urandom(16).hex()


def _with_searches(
    estimators: dict[str, Any], grids: Mapping[str, Any], inner_folds: int, seed: int
) -> dict[str, Any]:
    searches = {}
    for given, grid in grids.items():
        name = given if given in estimators else usual_name(given)
        if name not in estimators:
            raise ValueError(f"grids names {given!r}, which is not among {', '.join(estimators)}.")
        try:
            unknown = set().union(*ParameterGrid(grid)) - set(estimators[name].get_params())
        except TypeError as error:
            raise ValueError(f"The grid of {name} must map names to lists. {error}") from None
        if unknown:
            raise ValueError(f"The grid of {name} names {min(unknown)!r}, not a parameter of it.")
        folds = StratifiedKFold(inner_folds, shuffle=True, random_state=seed)
        searches[name] = GridSearchCV(estimators[name], grid, cv=folds)
    return estimators | searches


def _n_folds(name: str, data: Labelled, n_folds: int) -> int:
    """As many as were asked for, unless there are too few groups."""
    if data.groups is not None:
        label, fewest = rarest_class(data.y, data.groups)
        if fewest < 2:
            raise ValueError(
                f"In {name!r}, class {label!r} lies in one group, so it cannot be both learnt and "
                "tested. Add bags of it from another group, or choose finer groups. If the groups "
                "are not patients or sources, set data.groups = None."
            )
        if fewest < n_folds:
            warnings.warn(
                f"In {name!r}, class {label!r} lies in {fewest} groups, so it gets {fewest} folds, "
                f"not {n_folds}.",
                stacklevel=3,
            )
            n_folds = fewest
    label, n_bags = rarest_class(data.y, None)
    if n_bags < n_folds:
        remedy = f"Lower n_folds to {n_bags}, or add bags." if n_bags > 1 else "Add bags of it."
        raise ValueError(
            f"In {name!r}, class {label!r} has {n_bags} bag(s), too few for {n_folds} folds. "
            + remedy
        )
    return n_folds
