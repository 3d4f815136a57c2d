"""MIWrapper: pretend that every instance has its bag's label."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.baselines._instance_level import MeanOfInstances
from milviz.fitting import train_miwrapper
from milviz.maths import miwrapper


@dataclass(eq=False, repr=False, kw_only=True)
class MIWrapper(MeanOfInstances):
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

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        moved = self._moved(bags, fit=True)
        self.classifier_ = train_miwrapper(moved, codes, self.classifier, self.random_state)
        # Costs move the threshold: as sample weights they would not change a tree's pure leaves.
        self._costs = costs[np.unique(codes, return_index=True)[1]]

    def _decide(self, bags: Bags) -> Floats:
        if np.array_equal(self._costs, [1, 1]):
            return miwrapper.decide(self.classifier_, self._moved(bags))[:, None]
        probabilities = self.classifier_.predict_proba(self._moved(bags).instances)
        scores = bags.means(probabilities * self._costs - 1 / np.sum(1 / self._costs))
        return scores[:, 1:] if len(self._costs) == 2 else scores
