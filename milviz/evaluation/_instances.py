"""Judging instance scores: against known witnesses, or by removing the instances they favour."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from milviz._parameters import generator, whole_number
from milviz._types import Floats, Indices, Labels, Mask, Seed
from milviz.bags import NO_LABEL
from milviz.datasets import BagData, is_known
from milviz.evaluation._tables import WITNESS_SCORES
from milviz.models import BagClassifier

_SHARES = np.arange(20) / 20


def deletion(
    data: BagData, model: Any, *, how: str | None = None, n_orders: int = 5, random_state: Seed = 0
) -> pd.DataFrame:
    """The mean score of the positive bags, as a growing share of their instances is removed.

    In the column `top`, the instances with the highest scores go first. In `random`, they go in a
    random order. Good instance scores make `top` fall sooner. No instance labels are needed, and
    a bag always keeps one instance.

    Parameters
    ----------
    data : unseen bags. With more than two classes, ``data.positive`` must name one.
    model : fitted, with `instance_scores` and `decision_function`; or a search over such a model.
    how : the kind of instance score, as in `instance_scores`.
    n_orders : the number of random orders that `random` is the mean of.
    """
    model, rng = getattr(model, "best_estimator_", model), generator(random_state)
    if not (hasattr(model, "instance_scores") and hasattr(model, "decision_function")):
        raise ValueError(
            "model must be a fitted model with instance_scores and decision_function, such as "
            f"MiFV; got a {type(model).__name__}."
        )
    label = _positive_class(data, model)
    positives = data.subset(data.y == label)
    classes = np.asarray(getattr(model, "classes_", np.unique(data.y)))
    scores = scores_for(model, positives, [label] * len(positives), classes, how)

    def curve(orders: list[Indices]) -> list[float]:
        """Each order lists a bag's instances, from the first to be removed."""
        means, rest = [], positives.subset(slice(None))
        for share in _SHARES:
            kept = [order[min(round(share * len(order)), len(order) - 1) :] for order in orders]
            rest.bags = [bag[np.sort(rows)] for bag, rows in zip(positives.bags, kept, strict=True)]
            decisions = np.asarray(model.decision_function(_as_taken_by(model, rest)))
            means.append(float(_column(decisions, label, classes, classes[-1]).mean()))
        return means

    top = curve([np.lexsort((rng.random(len(own)), -own)) for own in scores])  # ties go by lot
    random = [
        curve([rng.permutation(len(own)) for own in scores])
        for _ in range(whole_number("n_orders", n_orders))
    ]
    index = pd.Index(_SHARES, name="share removed")
    return pd.DataFrame({"top": top, "random": np.mean(random, axis=0)}, index=index)


def known_witnesses(data: BagData) -> dict[int, Floats]:
    """By position, the positive bags with a known witness: 1 for it, 0 for others, NaN if unknown.

    Of more than two classes each counts as positive for its own bags, unless one has been named.
    """
    is_one_class = len(np.unique(data.y)) == 2 or data._settled_positive is not None
    is_positive = data.y == data.positive if is_one_class else np.ones(len(data), bool)
    pairs = zip(data.witnesses or (), data.instance_y or (), strict=False)
    return {
        bag: np.where(is_known(labels), witnesses, np.nan)
        for bag, (witnesses, labels) in enumerate(pairs)
        if is_positive[bag] and witnesses.any()
    }


def witness_scores(scores: list[Floats], truths: list[Floats]) -> dict[str, float]:
    """Means over the bags, on the instances whose labels are known."""
    rows = []
    for own, truth in zip(scores, truths, strict=True):
        if own.shape != truth.shape or np.isnan(own).any():
            raise ValueError("instance_scores must return a number for each instance of each bag.")
        known = ~np.isnan(truth)
        rows.append(_within_a_bag(own[known], truth[known] == 1))
    means = pd.DataFrame(rows, columns=WITNESS_SCORES).mean()
    return {name: float(means[name]) for name in WITNESS_SCORES}


def _within_a_bag(scores: Floats, is_witness: Mask) -> tuple[float, float, float]:
    hit = is_witness[scores == scores.max()].mean()  # instances that tie share the pick
    auc = np.nan
    if not is_witness.all():  # from the ranks, since roc_auc_score takes longer than many a fit
        ranks = rankdata(scores)
        auc = 0.5 + (ranks[is_witness].mean() - ranks[~is_witness].mean()) / len(scores)
    return hit, is_witness.mean(), auc


def scores_for(
    model: Any, bags: Any, labels: Any, classes: Labels, how: str | None = None
) -> list[Floats]:
    """Each bag's instance scores, turned so that they speak for its entry in `labels`."""
    bags = _as_taken_by(model, bags)
    scores = model.instance_scores(bags) if how is None else model.instance_scores(bags, how=how)
    positive = getattr(model, "positive_", classes[-1])
    pairs = zip(scores, labels, strict=True)
    return [_column(np.asarray(own, float), label, classes, positive) for own, label in pairs]


def _column(scores: Floats, label: Any, classes: Labels, positive: Any) -> Floats:
    """The scores for `label`, from a column per class, or from one that speaks for `positive`."""
    if scores.ndim == 2:
        return scores[:, classes.tolist().index(label)]
    return scores if label == positive else -scores


def _as_taken_by(model: Any, bags: Any) -> Any:
    """Our models check a data set's feature names. Others get plain arrays."""
    return bags.bags if isinstance(bags, BagData) and not isinstance(model, BagClassifier) else bags


def _positive_class(data: BagData, model: Any) -> Any:
    if not isinstance(data, BagData) or NO_LABEL in data.y.tolist():
        raise ValueError("data must be a data set with labels: milviz.datasets.BagData(bags, y).")
    label = data._settled_positive
    if label is None:
        label = getattr(model, "positive_", data.positive)
    if label is None:
        raise ValueError("There are more than two classes. Set data.positive to one of them.")
    if label not in data.y.tolist():
        raise ValueError(f"No bag has the positive label, {label!r}. Pass some that have.")
    if label not in list(getattr(model, "classes_", [label])):
        raise ValueError(f"The model knows no class {label!r}. Fit it on bags with these labels.")
    return label
