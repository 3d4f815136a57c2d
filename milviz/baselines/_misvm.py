"""mi-SVM and MI-SVM: guess the instances' labels, train an SVM, and guess again."""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from milviz._numerics import in_blocks
from milviz._parameters import generator, one_of, positive_number, whole_number
from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags, against_the_rest
from milviz.baselines._instance_level import InstanceClassifier
from milviz.baselines._shared import gaussian_kernel, kernel_gamma
from milviz.fitting import refuse_if_too_big


@dataclass(eq=False, repr=False, kw_only=True)
class MiSVM(InstanceClassifier):
    """mi-SVM (Andrews, Tsochantaridis and Hofmann 2002): a bag scores as its best instance.

    Parameters
    ----------
    variant : "mi" labels every instance of a positive bag; "MI" is MI-SVM, which trains on one
        witness from each, starting from the bag's mean.
    kernel : "rbf" or "linear".
    gamma : of the "rbf" kernel; "scale" follows the distances between instances.
    C : the price of the SVM's loss. Too large a price learns the first guesses by heart, and
        then no label ever changes.
    max_iter : the most SVMs to train, since the guesses can go round in a circle.
    max_memory_gb : refuse data that would need more.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : unused; accepted so that methods can be swapped.

    Attributes
    ----------
    n_iter_ : how many SVMs were trained (the most for any class).
    gamma_ : the value used.
    """

    _is_one_sided = True

    variant: str = "mi"
    kernel: str = "rbf"
    gamma: float | str = "scale"
    C: float = 1.0
    max_iter: int = 20
    max_memory_gb: float = 2.0

    def _train(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        one_witness = one_of("variant", self.variant, ("mi", "MI")) == "MI"
        self._linear = one_of("kernel", self.kernel, ("rbf", "linear")) == "linear"
        C, max_iter = positive_number("C", self.C), whole_number("max_iter", self.max_iter)
        generator(self.random_state)  # unused, but checked like any other parameter
        n_points = bags.n_instances + one_witness * len(bags)
        refuse_if_too_big("MiSVM", 8 * (1 + one_witness) * n_points**2, self.max_memory_gb)
        self.gamma_ = kernel_gamma(self.gamma, bags.instances)
        points = bags.instances
        if one_witness:
            points = np.vstack([points, bags.means(points)])
        kernel = self._kernel(points, points)
        alternate = pick_witnesses if one_witness else relabel
        runs = [alternate(kernel, bags, p, C * costs, max_iter) for p in against_the_rest(codes)]
        weights = np.column_stack([weights for weights, _ in runs])
        support = weights[:-1].any(axis=1)
        self._support = points[support]
        self._weights, self._bias = weights[:-1][support], weights[-1]
        self.n_iter_ = max(rounds for _, rounds in runs)

    def _kernel(self, points: Floats, others: Floats) -> Floats:
        return points @ others.T if self._linear else gaussian_kernel(points, others, self.gamma_)

    def _score(self, points: Floats) -> Floats:
        blocks = in_blocks(points, len(self._support))
        return np.vstack(
            [self._kernel(b, self._support) @ self._weights + self._bias for b in blocks]
        )

    def _pool(self, bags: Bags, scores: Floats) -> Floats:
        return bags.maxima(scores)


def relabel(
    kernel: Floats, bags: Bags, positive: Mask, C: Floats, max_iter: int
) -> tuple[Floats, int]:
    """mi-SVM: the last SVM's weight on each point, with the bias last, and the rounds taken."""
    in_positive_bag = labels = positive[bags.owners]
    for rounds in range(1, max_iter + 1):  # noqa: B007
        weights = _dual_weights(kernel, labels, C[bags.owners])
        scores = kernel @ weights[:-1] + weights[-1]
        previous, labels = labels, in_positive_bag & (scores > 0)
        labels[_best_instances(bags, scores)[positive]] = True
        if np.array_equal(labels, previous):
            break
    return weights, rounds


def pick_witnesses(
    kernel: Floats, bags: Bags, positive: Mask, C: Floats, max_iter: int
) -> tuple[Floats, int]:
    """MI-SVM, with the same results as `relabel`. The kernel's last points are the bags' means."""
    negatives = np.flatnonzero(~positive[bags.owners])
    prices = np.append(C[bags.owners], C)
    witnesses = bags.n_instances + np.flatnonzero(positive)
    for rounds in range(1, max_iter + 1):  # noqa: B007
        used, weights = np.append(negatives, witnesses), np.zeros(len(kernel) + 1)
        weights[np.append(used, -1)] = _dual_weights(
            kernel[np.ix_(used, used)], np.isin(used, witnesses), prices[used]
        )
        previous, witnesses = witnesses, _best_instances(bags, kernel @ weights[:-1])[positive]
        if np.array_equal(witnesses, previous):
            break
    return weights, rounds


def _dual_weights(kernel: Floats, labels: Mask, C: Floats) -> Floats:
    svm = SVC(kernel="precomputed").fit(kernel, labels, sample_weight=C)
    weights = np.zeros(len(kernel) + 1)
    weights[svm.support_], weights[-1] = svm.dual_coef_[0], svm.intercept_[0]
    return weights


def _best_instances(bags: Bags, scores: Floats) -> Indices:
    return np.add(bags.offsets[:-1], [per_bag.argmax() for per_bag in bags.split(scores)])
