"""Methods that score instances, and pool those scores into the bag's."""

from typing import Any

import numpy as np

from milviz._types import Floats
from milviz.bags import Bags
from milviz.fitting import by_averaging, by_pooling, classifier_origin, score_instances
from milviz.models import BagClassifier


class MeanOfInstances(BagClassifier):
    classifier: Any

    def _moved(self, bags: Bags, *, fit: bool = False) -> Bags:
        """Measured from an origin near the training bags, where that is needed."""
        if fit:
            self._origin = classifier_origin(self.classifier, bags)
        return bags.with_instances(bags.instances - self._origin)

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        own = self._decide(Bags.of_one_each(bag))
        return own if how is None else score_instances(bag, by_averaging(own), how)


class BestInstance(BagClassifier):
    _is_one_sided = True

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        own = self._decide(Bags.of_one_each(bag))
        if how is None:
            return own
        return score_instances(bag, by_pooling(own, np.maximum, np.asarray), how)
