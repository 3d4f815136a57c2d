"""Methods that score instances, and pool those scores into the bag's."""

from typing import Any

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.baselines._shared import origin_for
from milviz.models import InstanceScorer


class InstanceClassifier(InstanceScorer):
    """Subclasses see float64 instances, measured from `_origin`."""

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        self._origin = origin_for(self, bags)
        self._train(bags.with_instances(bags.instances - self._origin), codes, costs)

    def _decide(self, bags: Bags) -> Floats:
        return self._pool(bags, self._score_instances(bags.instances))

    def _score_instances(self, bag: Floats) -> Floats:
        return self._score(bag - self._origin)

    def _train(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        raise NotImplementedError

    def _score(self, points: Floats) -> Floats:
        raise NotImplementedError

    def _pool(self, bags: Bags, scores: Floats) -> Floats:
        raise NotImplementedError


class BestInstance(InstanceScorer):
    """A bag scores as its best instance. `_scorers` has one for each two-class problem."""

    _scorers: list[Any]

    def _decide(self, bags: Bags) -> Floats:
        return bags.maxima(self._score_instances(bags.instances))

    def _score_instances(self, bag: Floats) -> Floats:
        return np.column_stack([scorer.scores(bag) for scorer in self._scorers])
