"""EM-DD: find the point that is near every positive bag and far from every negative one."""

from dataclasses import dataclass

import numpy as np

from milviz._parameters import generator
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.baselines._instance_level import BestInstance
from milviz.fitting import train_emdd
from milviz.maths import emdd


@dataclass(eq=False, repr=False, kw_only=True)
class EMDD(BestInstance):
    """EM-DD (Zhang and Goldman 2001): one concept h, with P(x) = exp(-Σ s² (x - h)²).

    An instance scores log(2 P(x)), which is positive where P is above one half, and a bag scores
    its maximum.

    Parameters
    ----------
    n_start_bags : restart from every instance of this many positive bags, drawn at random. The
        restart with the best likelihood on the training bags wins.
    max_starts : the most restarts; beyond that, a random choice of those instances.
    max_iter : the most rounds of E and M in one restart.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds the choice of starts.

    Attributes
    ----------
    concepts_, scales_ : h and s, one row per two-class problem, in the rescaled space.
    """

    n_start_bags: int = 3
    max_starts: int = 60
    max_iter: int = 10

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        counts = {name: getattr(self, name) for name in ("n_start_bags", "max_starts", "max_iter")}
        rng = generator(self.random_state)
        runs = (train_emdd(bags, p, rng, costs, **counts) for p in against_the_rest(codes))
        self._models = [model._replace(climbs=[]) for model in runs]
        self.concepts_ = np.array([model.concept.h for model in self._models])
        self.scales_ = np.array([model.concept.s for model in self._models])

    def _decide(self, bags: Bags) -> Floats:
        return np.column_stack([emdd.decide(model, bags) for model in self._models])
