"""One method on one fold: the unit of work that joblib sends away."""

import json
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import f1_score, roc_auc_score

from milviz._types import Indices, Labels
from milviz.evaluation._inputs import Labelled
from milviz.evaluation._instances import scores_for, witness_scores

Row = dict[str, Any]


def run_fold(row: Row, estimator: Any, data: Labelled, train: Indices, test: Indices) -> Row:
    """`row` with the scores and times added or, if the method fails, its error."""
    try:
        return row | _measure(clone(estimator, safe=False), data, train, test)
    except Exception as error:
        return row | {"error": describe(error)}


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _measure(model: Any, data: Labelled, train: Indices, test: Indices) -> Row:
    bags, y = data.bags, data.y
    if not type(getattr(model, "estimator", model)).__module__.startswith("milviz."):
        bags = list(map(_dense, bags))  # only our own methods are known to take sparse bags
    training, unseen = [bags[i] for i in train], [bags[i] for i in test]
    started = perf_counter()
    model.fit(training, y[train])
    fitted = perf_counter()
    predicted = np.asarray(model.predict(unseen))
    finished = perf_counter()
    classes = np.unique(y)
    f1 = auc = np.nan  # unless the fold holds every class, which whole groups may prevent
    if np.isin(classes, y[test]).all():
        scored = classes if data.positive is None else [data.positive]
        f1 = float(f1_score(y[test], predicted, labels=scored, average="macro", zero_division=0))
        # Scores speak for the greater of two labels, but both have the same AUC.
        auc = _auc(model, unseen, y[test], classes[1:] if len(classes) == 2 else classes)
    chosen = getattr(model, "best_params_", None)
    return {
        "accuracy": float(np.mean(predicted == y[test])),
        "f1": f1,
        "auc": auc,
        "fit_time": fitted - started,
        "predict_time": finished - fitted,
        "parameters": "" if chosen is None else json.dumps(chosen, default=_plain),
        **_find_witnesses(getattr(model, "best_estimator_", model), data._replace(bags=bags), test),
    }


def _find_witnesses(model: Any, data: Labelled, test: Indices) -> Row:
    """A method whose instance scores fail still keeps its other figures."""
    truths = data.witnesses or {}
    judged = [bag for bag in test.tolist() if bag in truths]
    if not judged or not hasattr(model, "instance_scores"):
        return {}
    try:
        bags = [data.bags[bag] for bag in judged]
        scores = scores_for(model, bags, data.y[judged], np.unique(data.y))
        return witness_scores(scores, [truths[bag] for bag in judged])
    except NotImplementedError:
        return {}
    except Exception as error:
        return {"scoring_error": describe(error)}


def _dense(bag: Any) -> Any:
    if isinstance(bag, tuple):
        return tuple(map(_dense, bag))
    return bag.toarray() if hasattr(bag, "toarray") else bag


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
