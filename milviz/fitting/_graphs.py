"""miGraph's kernel, between any bags and the training bags."""

import numpy as np

from milviz._types import Floats
from milviz.bags import Bags
from milviz.fitting._kernel_svm import gaussian_kernel, kernel_gamma
from milviz.maths import migraph


class GraphKernel:
    def __init__(self, bags: Bags, gamma: object) -> None:
        self.bags, self.gamma = bags.stacked(), kernel_gamma(gamma, bags.instances)
        self.weights = graph_weights(bags)

    def to_training_bags(self, bags: Bags, weights: Floats | None = None) -> Floats:
        """(n_bags, n_training_bags). `weights` are those of the instances, if they are known."""
        weights = graph_weights(bags) if weights is None else weights
        kernel = gaussian_kernel(bags.instances, self.bags.instances, self.gamma)
        firsts, own_firsts = bags.offsets[:-1], self.bags.offsets[:-1]
        return migraph.bag_kernel(kernel, weights, firsts, self.weights, own_firsts)


def graph_weights(bags: Bags) -> Floats:
    return np.concatenate([migraph.instance_weights(bag) for bag in bags])
