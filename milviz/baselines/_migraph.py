"""miGraph: a kernel between bags in which a clique of similar instances counts as one."""

from dataclasses import dataclass

import numpy as np

from milviz._parameters import generator
from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.fitting import (
    QUADRATIC,
    by_trying,
    dense_bytes,
    refuse_if_too_big,
    score_instances,
    train_migraph,
)
from milviz.maths import migraph
from milviz.models import BagClassifier

_AT_ONCE = 128  # instances


@dataclass(eq=False, repr=False, kw_only=True)
class MiGraph(BagClassifier):
    """miGraph (Zhou, Sun and Li 2009): an SVM on weighted means of a kernel between instances.

    Parameters
    ----------
    gamma : of the Gaussian kernel; "scale" follows the distances between instances.
    C : the price of the SVM's loss. Means of kernels differ little, so the default is large.
    max_memory_gb : refuse data that would need more.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : unused; accepted so that methods can be swapped.

    Attributes
    ----------
    gamma_ : the value used.
    """

    gamma: float | str = "scale"
    C: float = 100.0

    _why_large = QUADRATIC

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        generator(self.random_state)  # unused, but checked like any other parameter
        self._model = train_migraph(bags.stacked(), codes, self.gamma, self.C, costs)
        self.gamma_ = self._model.gamma

    def _decide(self, bags: Bags) -> Floats:
        scores = []
        for few in bags.batches(_AT_ONCE, _AT_ONCE):  # so that any number can be predicted
            needed = _kernel_bytes(few, Bags(*self._model.graphs[:2]))
            refuse_if_too_big("MiGraph", needed, self.max_memory_gb, QUADRATIC)
            scores.append(migraph.decide(self._model, few))
        return np.vstack(scores)

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        """By default, an instance's weight times its score alone. These add up to the bag's."""
        if how in (None, "alone"):
            alone = self._decide(Bags.of_one_each(bag))
            return alone if how else alone * migraph.instance_weights(bag)[:, None]
        return score_instances(bag, by_trying(bag, self._decide, self._model.weights[-1]), how)

    def _bytes_needed(self, bags: Bags) -> float:
        return _kernel_bytes(bags, bags) + 4 * dense_bytes(bags)


def _kernel_bytes(bags: Bags, training: Bags) -> int:
    kernels = bags.n_instances * (training.n_instances + 2 * len(training))
    return 8 * max(kernels, int(bags.sizes.max()) ** 2)
