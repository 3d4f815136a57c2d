"""EM-DD: find the point that is near every positive bag and far from every negative one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize

from milviz._parameters import generator, whole_number
from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags, against_the_rest
from milviz.baselines._instance_level import InstanceClassifier
from milviz.baselines._shared import kernel_gamma

_TINY = 1e-10  # keeps log(1 - P) finite where a negative instance sits on the concept
_M_STEP: Any = {"maxiter": 20, "ftol": 1e-4}


@dataclass(eq=False, repr=False, kw_only=True)
class EMDD(InstanceClassifier):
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

    _is_one_sided = True

    n_start_bags: int = 3
    max_starts: int = 60
    max_iter: int = 10

    def _train(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        n_start_bags = whole_number("n_start_bags", self.n_start_bags)
        max_starts = whole_number("max_starts", self.max_starts)
        max_iter, rng = whole_number("max_iter", self.max_iter), generator(self.random_state)
        # In units of the median distance, s = 1 is a start at which P does not underflow.
        unit = np.sqrt(kernel_gamma("scale", bags.instances))
        bags = bags.with_instances(bags.instances * unit)
        winners = []
        for positive in against_the_rest(codes):
            chosen = rng.permutation(np.flatnonzero(positive))[:n_start_bags]
            starts = rng.permutation(bags.instances[np.isin(bags.owners, chosen)])[:max_starts]
            runs = [climb(bags, positive, start, max_iter, costs) for start in starts]
            winners.append(min(runs, key=lambda run: run[0])[1])
        concepts, scales = np.hsplit(np.array(winners), 2)
        self.concepts_, self.scales_ = concepts / unit + self._origin, np.abs(scales) * unit

    def _score(self, points: Floats) -> Floats:
        models = zip(self.concepts_ - self._origin, self.scales_, strict=True)
        return np.column_stack([np.log(2) - (points - h) ** 2 @ s**2 for h, s in models])

    def _pool(self, bags: Bags, scores: Floats) -> Floats:
        return bags.maxima(scores)


def climb(
    bags: Bags, positive: Mask, start: Floats, max_iter: int, costs: Floats
) -> tuple[float, Floats]:
    """E and M by turns while the likelihood gains: its negative logarithm, and [h, s]."""
    squares = bags.instances**2

    def likeliest(model: Floats) -> Floats:
        h, s = model.reshape(2, -1)
        distances = squares @ s**2 - bags.instances @ (2 * h * s**2)  # less a constant
        return bags.instances[np.lexsort((distances, bags.owners))[bags.offsets[:-1]]]

    best = np.append(start, np.ones_like(start))
    picks = likeliest(best)
    least = loss(best, picks, positive, costs)[0]
    for _ in range(max_iter):
        model = minimize(
            loss, best, args=(picks, positive, costs), jac=True, method="L-BFGS-B", options=_M_STEP
        ).x
        picks = likeliest(model)
        value = loss(model, picks, positive, costs)[0]
        gained = value < 0.99 * least
        if value < least:
            least, best = value, model
        if not gained:
            break
    return least, best


def loss(
    model: Floats, picks: Floats, positive: Mask, costs: Floats | float = 1.0
) -> tuple[float, Floats]:
    """-Σ log P over positive bags - Σ log(1 - P) over negative ones, and its gradient in [h, s]."""
    h, s = model.reshape(2, -1)
    offsets = picks - h
    squares = offsets**2
    distances = squares @ s**2 + _TINY  # -log P
    misses = -np.expm1(-distances)  # 1 - P
    slopes = costs * np.where(positive, 1, 1 - 1 / misses)
    gradient = 2 * np.concatenate([-(s**2) * (slopes @ offsets), s * (slopes @ squares)])
    return float(np.sum(costs * np.where(positive, distances, -np.log(misses)))), gradient
