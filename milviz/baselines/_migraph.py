"""miGraph: a kernel between bags in which a clique of similar instances counts as one."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from milviz._parameters import generator, positive_number
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.fitting import GraphKernel, refuse_if_too_big, train_kernel_svm
from milviz.maths import svm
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
    max_memory_gb: float = 2.0

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        C = positive_number("C", self.C)
        generator(self.random_state)  # unused, but checked like any other parameter
        self._refuse_if_too_big(bags, bags)
        self._graphs = GraphKernel(bags, self.gamma)
        self.gamma_ = self._graphs.gamma
        kernel = self._graphs.to_training_bags(bags, self._graphs.weights)
        self._svms = [train_kernel_svm(kernel, p, C * costs) for p in against_the_rest(codes)]

    def _decide(self, bags: Bags) -> Floats:
        rows, offsets = [], bags.offsets
        # A few bags at a time, so that any number of them can be predicted.
        firsts = np.unique(offsets[:-1] // _AT_ONCE, return_index=True)[1]
        for first, stop in pairwise([*firsts, len(bags)]):
            ends = offsets[first : stop + 1]
            few = Bags(bags.rows(ends[0], ends[-1]), ends - ends[0])
            self._refuse_if_too_big(few, self._graphs.bags)
            rows.append(self._graphs.to_training_bags(few))
        kernel = np.vstack(rows)
        return np.column_stack([svm.scores(kernel, weights) for weights in self._svms])

    def _refuse_if_too_big(self, bags: Bags, training: Bags) -> None:
        kernels = bags.n_instances * (training.n_instances + 2 * len(training))
        n_cells = max(kernels, int(bags.sizes.max()) ** 2)
        refuse_if_too_big("MiGraph", 8 * n_cells, self.max_memory_gb)
