"""MIWrapper: pretend that every instance has its bag's label."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.baselines._instance_level import InstanceClassifier
from milviz.baselines._shared import centred_probabilities
from milviz.fitting import train_miwrapper


@dataclass(eq=False, repr=False, kw_only=True)
class MIWrapper(InstanceClassifier):
    """MIWrapper (Frank and Xu 2003): a bag's probability is the mean of its instances'.

    Scores are probabilities minus 1 / n_classes, so 0 is undecided; `class_weight` weights them.

    Parameters
    ----------
    classifier : a scikit-learn classifier with `predict_proba` and `sample_weight`; None is a
        random forest of 50 trees.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds a classifier that has no seed of its own.

    Attributes
    ----------
    classifier_ : the fitted classifier of instances.
    """

    classifier: Any = None

    def _train(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        self.classifier_ = train_miwrapper(bags, codes, self.classifier, self.random_state)
        # Costs move the threshold: as sample weights they would not change a tree's pure leaves.
        self._costs = costs[np.unique(codes, return_index=True)[1]]

    def _score(self, points: Floats) -> Floats:
        return centred_probabilities(self.classifier_, points, self._costs)
