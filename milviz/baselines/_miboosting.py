"""MIBoosting: AdaBoost in which a bag's error is the share of its instances misclassified."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.baselines._instance_level import InstanceClassifier
from milviz.fitting import summed_votes, train_miboosting, weak_learner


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
        weak = weak_learner(self.classifier, self.random_state)
        sides = against_the_rest(codes)
        runs = (train_miboosting(bags, p, costs, weak, self.n_estimators) for p in sides)
        self.ensembles_ = [[(step.say, step.learner) for step in run] for run in runs]

    def _score(self, points: Floats) -> Floats:
        return np.column_stack([summed_votes(ensemble, points) for ensemble in self.ensembles_])
