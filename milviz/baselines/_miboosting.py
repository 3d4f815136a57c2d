"""MIBoosting: AdaBoost in which a bag's error is the share of its instances misclassified."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.baselines._instance_level import MeanOfInstances
from milviz.fitting import train_miboosting, weak_learner
from milviz.maths import miboosting


@dataclass(eq=False, repr=False, kw_only=True)
class MIBoosting(MeanOfInstances):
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

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        weak, moved = weak_learner(self.classifier, self.random_state), self._moved(bags, fit=True)
        sides = against_the_rest(codes)
        self._models = [train_miboosting(moved, p, weak, self.n_estimators, costs) for p in sides]
        self.ensembles_ = [[(now.say, now.learner) for now in model] for model in self._models]

    def _decide(self, bags: Bags) -> Floats:
        return np.column_stack([miboosting.decide(m, self._moved(bags)) for m in self._models])
