"""miGraph: a kernel between bags in which a clique of similar instances counts as one."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.svm import SVC

from milviz._parameters import generator, positive_number
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.baselines._shared import gaussian_kernel, kernel_gamma
from milviz.fitting import refuse_if_too_big
from milviz.models import BagClassifier


@dataclass(eq=False, repr=False, kw_only=True)
class MiGraph(BagClassifier):
    """miGraph (Zhou, Sun and Li 2009): an SVM on weighted means of a kernel between instances.

    Parameters
    ----------
    gamma : of the Gaussian kernel; "scale" follows the distances between instances.
    C : the price of the SVM's loss. Means of kernels differ little, hence the large default.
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
        self.gamma_ = kernel_gamma(self.gamma, bags.instances)
        self._bags, self._weights = bags.stacked(), instance_weights(bags)
        kernel = self._kernel(bags, self._weights)
        self._svms = [
            SVC(C=C, kernel="precomputed").fit(kernel, p, costs) for p in against_the_rest(codes)
        ]

    def _decide(self, bags: Bags) -> Floats:
        rows = []
        for bag in bags:  # one at a time, so that any number of bags can be predicted
            single = Bags(bag, np.array([0, len(bag)]))
            self._refuse_if_too_big(single, self._bags)
            rows.append(self._kernel(single, instance_weights(single)))
        return np.column_stack([svm.decision_function(np.vstack(rows)) for svm in self._svms])

    def _kernel(self, bags: Bags, weights: Floats) -> Floats:
        """Σ W_a W_b k(x_a, x_b) between these bags and the training bags."""
        kernel = gaussian_kernel(bags.instances, self._bags.instances, self.gamma_)
        kernel *= self._weights
        columns = np.add.reduceat(kernel, self._bags.offsets[:-1], axis=1)
        columns *= weights[:, None]
        between_bags: Floats = np.add.reduceat(columns, bags.offsets[:-1])
        return between_bags

    def _refuse_if_too_big(self, bags: Bags, training: Bags) -> None:
        kernels = bags.n_instances * (training.n_instances + 2 * len(training))
        n_cells = max(kernels, int(bags.sizes.max()) ** 2)
        refuse_if_too_big("MiGraph", 8 * n_cells, self.max_memory_gb)


def instance_weights(bags: Bags) -> Floats:
    """W = 1 / links, scaled to sum to 1 in each bag, (N,).

    An instance is linked to itself and to those nearer than the bag's mean distance.
    """
    weights = []
    for bag in bags:
        distances = pdist(bag)
        near = distances < distances.sum() / max(len(distances), 1) * (1 - 1e-12)
        unscaled = 1 / (1 + squareform(near).sum(axis=1))
        weights.append(unscaled / unscaled.sum())
    return np.concatenate(weights)
