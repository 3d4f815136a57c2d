"""mi-SVM and MI-SVM on training bags."""

from collections.abc import Iterator

import numpy as np

from milviz._numerics import in_blocks
from milviz._parameters import one_of, positive_number, whole_number
from milviz._types import Floats, Mask
from milviz.bags import Bags
from milviz.fitting._kernel_svm import gaussian_kernel, kernel_gamma, train_kernel_svm
from milviz.maths import misvm


class Guessing:
    """What all two-class problems on these bags share: the points, and so the kernel."""

    def __init__(self, bags: Bags, variant: object, kernel: object, gamma: object) -> None:
        self.bags, self.one_witness = bags, one_of("variant", variant, ("mi", "MI")) == "MI"
        self.is_linear = one_of("kernel", kernel, ("rbf", "linear")) == "linear"
        self.origin = bags.instances.mean(axis=0, dtype=float)  # far from zero, kernels cancel
        self.points = bags.instances - self.origin
        self.gamma = kernel_gamma(gamma, self.points)
        if self.one_witness:  # its first guesses are the bags' means
            self.points = np.vstack([self.points, bags.means(self.points)])

    def steps(
        self, positive: Mask, C: object, max_iter: object, costs: Floats | float = 1.0
    ) -> Iterator[misvm.Round]:
        bags, kernel = self.bags, between(self.points, self.points, self.is_linear, self.gamma)
        of_bags = positive_number("C", C) * np.broadcast_to(costs, len(bags))
        labels, prices = np.where(positive[bags.owners], 1.0, -1.0), of_bags[bags.owners]
        if self.one_witness:
            labels, prices = np.append(np.minimum(labels, 0), positive), np.append(prices, of_bags)

        def solve(labels: Floats) -> Floats:
            used, weights = np.flatnonzero(labels), np.zeros(len(labels) + 1)
            own = kernel if labels.all() else kernel[np.ix_(used, used)]
            weights[np.append(used, -1)] = train_kernel_svm(own, labels[used] > 0, prices[used])
            return weights

        guess = misvm.best_only if self.one_witness else misvm.relabel
        rounds = whole_number("max_iter", max_iter)
        return misvm.steps(kernel, bags.offsets, positive, labels, solve, guess, rounds)

    def machine(self, weights: Floats) -> "KernelMachine":
        is_used = weights[:-1] != 0
        return KernelMachine(self.points[is_used], weights[np.append(is_used, True)], self)


class KernelMachine:
    """A trained SVM, which keeps only the points that it needs."""

    def __init__(self, support: Floats, weights: Floats, like: Guessing) -> None:
        self.support, self.weights = support, weights
        self._origin, self._kernel = like.origin, (like.is_linear, like.gamma)

    def scores(self, points: Floats) -> Floats:
        blocks = in_blocks(points - self._origin, len(self.weights))
        kernels = (between(block, self.support, *self._kernel) for block in blocks)
        return np.concatenate([kernel @ self.weights[:-1] + self.weights[-1] for kernel in kernels])


def between(points: Floats, others: Floats, is_linear: bool, gamma: float) -> Floats:
    return points @ others.T if is_linear else gaussian_kernel(points, others, gamma)
