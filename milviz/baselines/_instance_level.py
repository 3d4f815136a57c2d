"""Methods that score instances, and pool those scores into the bag's."""

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.models import InstanceScorer


class InstanceClassifier(InstanceScorer):
    """Subclasses see centred float64 instances, since trees round their input to float32."""

    def _fit(self, bags: Bags, codes: Indices) -> None:
        self._origin = bags.instances.mean(axis=0, dtype=np.float64)
        self._train(bags.with_instances(bags.instances - self._origin), codes)

    def _decide(self, bags: Bags) -> Floats:
        return self._pool(bags, self._score_instances(bags.instances))

    def _score_instances(self, bag: Floats) -> Floats:
        return self._score(bag - self._origin)

    def _train(self, bags: Bags, codes: Indices) -> None:
        raise NotImplementedError

    def _score(self, points: Floats) -> Floats:
        raise NotImplementedError

    def _pool(self, bags: Bags, scores: Floats) -> Floats:
        raise NotImplementedError
