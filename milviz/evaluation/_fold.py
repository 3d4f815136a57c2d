"""One method on one fold: the unit of work that joblib sends away."""

import json
from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from milviz._types import Indices, Labels

Row = dict[str, Any]


def splits(
    y: Labels, n_folds: int, n_repeats: int, seed: int
) -> Iterator[tuple[int, int, Indices, Indices]]:
    """Repeat, fold, training bags and test bags. Asking for more repeats keeps the earlier ones."""
    codes = np.unique(y, return_inverse=True)[1]
    for repeat in range(n_repeats):
        folds = StratifiedKFold(n_folds, shuffle=True, random_state=derived_seed(seed, repeat))
        for fold, (train, test) in enumerate(folds.split(codes, codes)):
            yield repeat, fold, train, test


def derived_seed(*numbers: int) -> int:
    return int(np.random.SeedSequence([len(numbers), *numbers]).generate_state(1)[0] >> 1)


def run_fold(
    row: Row, estimator: Any, bags: list[Any], y: Labels, train: Indices, test: Indices
) -> Row:
    """`row` with the scores and times added or, if the method fails, its error."""
    try:
        return row | _measure(clone(estimator, safe=False), bags, y, train, test)
    except Exception as error:
        return row | {"error": describe(error)}


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _measure(model: Any, bags: list[Any], y: Labels, train: Indices, test: Indices) -> Row:
    codes = np.unique(y, return_inverse=True)[1]
    if y.dtype.kind == "f":  # scikit-learn takes labels such as 0.5 for a regression target
        y = codes
    training, unseen = [bags[i] for i in train], [bags[i] for i in test]
    started = perf_counter()
    model.fit(training, y[train])
    fitted = perf_counter()
    predicted = np.asarray(model.predict(unseen))
    finished = perf_counter()
    classes = np.unique(y)
    scored = classes[1:] if len(classes) == 2 else classes
    chosen = getattr(model, "best_params_", None)
    return {
        "accuracy": float(np.mean(predicted == y[test])),
        "f1": float(f1_score(y[test], predicted, labels=scored, average="macro", zero_division=0)),
        "auc": _auc(model, unseen, y[test], scored),
        "fit_time": fitted - started,
        "predict_time": finished - fitted,
        "parameters": "" if chosen is None else json.dumps(chosen, default=_plain),
    }


def _auc(model: Any, bags: list[Any], truth: Labels, scored: Labels) -> float:
    """The mean AUC of each scored class against the rest; NaN for a model that gives no scores."""
    score = getattr(model, "decision_function", None) or getattr(model, "predict_proba", None)
    if score is None:
        return np.nan
    columns = np.reshape(score(bags), (len(bags), -1)).T[-len(scored) :]
    pairs = zip(scored, columns, strict=True)
    return float(np.mean([roc_auc_score(truth == label, column) for label, column in pairs]))


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else repr(value)
