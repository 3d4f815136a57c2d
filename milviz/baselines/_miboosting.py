"""MIBoosting: AdaBoost in which a bag's error is the share of its instances misclassified."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from milviz._parameters import draw_seed, whole_number
from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags, against_the_rest
from milviz.baselines._instance_level import InstanceClassifier
from milviz.baselines._shared import new_classifier

_LARGEST_STEP = 50.0


@dataclass(eq=False, repr=False, kw_only=True)
class MIBoosting(InstanceClassifier):
    """MIBoosting (Xu and Frank 2004): a bag scores the mean of its instances' weighted votes.

    Parameters
    ----------
    n_estimators : the most rounds.
    classifier : the weak learner, which must accept `sample_weight`; None is a tree of depth 3.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds a weak learner that has no seed of its own.

    Attributes
    ----------
    ensembles_ : for each two-class problem, a list of (weight, fitted learner).
    """

    n_estimators: int = 50
    classifier: Any = None

    def _train(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        rounds = whole_number("n_estimators", self.n_estimators)
        given = DecisionTreeClassifier(max_depth=3) if self.classifier is None else self.classifier
        weak = new_classifier(given, draw_seed(self.random_state), weighted=True)
        self.ensembles_ = [
            list(boost(weak, bags, p, rounds, costs)) for p in against_the_rest(codes)
        ]

    def _score(self, points: Floats) -> Floats:
        return np.column_stack(
            [
                sum(step * learner.predict(points) for step, learner in ensemble)
                for ensemble in self.ensembles_
            ]
        )

    def _pool(self, bags: Bags, scores: Floats) -> Floats:
        return bags.means(scores)


def boost(
    weak: Any, bags: Bags, positive: Mask, rounds: int, costs: Floats
) -> Iterator[tuple[float, Any]]:
    """Each round's weight c and learner, until one is perfect or no better than chance."""
    signs = np.where(positive, 1, -1)[bags.owners]
    bag_weights = costs / costs.sum()
    for index in range(rounds):
        weights = (bag_weights / bags.sizes)[bags.owners] * bags.n_instances
        learner = clone(weak).fit(bags.instances, signs, sample_weight=weights)
        wrong = learner.predict(bags.instances) != signs
        excess = 2 * bags.means(wrong[:, None] * 1.0)[:, 0] - 1  # 2e - 1
        if np.all(excess <= 0) or bag_weights @ excess > -1e-9:  # c would be infinite, or 0
            if index == 0:
                yield 1.0, learner
            return
        step = _best_step(bag_weights, excess)
        yield step, learner
        bag_weights = bag_weights * np.exp(step * excess)
        bag_weights /= bag_weights.sum()


def _best_step(bag_weights: Floats, excess: Floats) -> float:
    """The c that minimises Σ W exp(c (2e - 1))."""
    found = minimize_scalar(
        lambda c: np.log(bag_weights @ np.exp(c * excess)),
        bounds=(0, _LARGEST_STEP),
        method="bounded",
    )
    return float(found.x)
