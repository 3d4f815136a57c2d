"""Methods that score instances, and pool those scores into the bag's."""

from typing import Any

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.baselines._shared import origin_for
from milviz.fitting import by_averaging, by_pooling, score_instances
from milviz.models import BagClassifier


class InstanceClassifier(BagClassifier):
    """A bag scores the mean of its instances, which subclasses see measured from `_origin`."""

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        self._origin = origin_for(self, bags)
        self._train(bags.with_instances(bags.instances - self._origin), codes, costs)

    def _decide(self, bags: Bags) -> Floats:
        return bags.means(self._score(bags.instances - self._origin))

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        own = self._score(bag - self._origin)
        return own if how is None else score_instances(bag, by_averaging(own), how)

    def _train(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        raise NotImplementedError

    def _score(self, points: Floats) -> Floats:
        raise NotImplementedError


class BestInstance(BagClassifier):
    """A bag scores as its best instance. `_scorers` has one for each two-class problem."""

    _scorers: list[Any]

    def _decide(self, bags: Bags) -> Floats:
        return bags.maxima(self._score_instances(bags.instances, None))

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        own = np.column_stack([scorer.scores(bag) for scorer in self._scorers])
        if how is None:
            return own
        return score_instances(bag, by_pooling(own, np.maximum, np.asarray), how)
