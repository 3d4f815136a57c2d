"""mi-SVM and MI-SVM: guess the instances' labels, train an SVM, and guess again."""

from dataclasses import dataclass

import numpy as np

from milviz._parameters import generator
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.baselines._instance_level import BestInstance
from milviz.fitting import QUADRATIC, dense_bytes, train_misvm
from milviz.maths import misvm


@dataclass(eq=False, repr=False, kw_only=True)
class MiSVM(BestInstance):
    """mi-SVM (Andrews, Tsochantaridis and Hofmann 2002): a bag scores as its best instance.

    Parameters
    ----------
    variant : "mi" labels every instance of a positive bag; "MI" is MI-SVM, which trains on one
        witness from each, starting from the bag's mean.
    kernel : "rbf" or "linear".
    gamma : of the "rbf" kernel; "scale" follows the distances between instances.
    C : the price of the SVM's loss. Too large a price memorises the first guesses, and
        then no label ever changes.
    max_iter : the most SVMs to train, since the guesses can repeat for ever.
    max_memory_gb : refuse data that would need more.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : unused; accepted so that methods can be swapped.

    Attributes
    ----------
    n_iter_ : how many SVMs were trained (the most for any class).
    gamma_ : the value used; None for the linear kernel.
    """

    _why_large = QUADRATIC

    variant: str = "mi"
    kernel: str = "rbf"
    gamma: float | str = "scale"
    C: float = 1.0
    max_iter: int = 20

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        generator(self.random_state)  # unused, but checked like any other parameter
        settings = self.variant, self.kernel, self.gamma, self.C, self.max_iter, costs
        runs = [train_misvm(bags, positive, *settings) for positive in against_the_rest(codes)]
        self._models = [model._replace(rounds=[]) for model in runs]
        self.gamma_, self.n_iter_ = runs[0].machine.gamma, max(len(run.rounds) for run in runs)

    def _decide(self, bags: Bags) -> Floats:
        return np.column_stack([misvm.decide(model, bags) for model in self._models])

    def _bytes_needed(self, bags: Bags) -> float:
        kernels = 8 * bags.n_instances**2
        if self.variant == "MI":  # which adds the bags' means, and copies a part of the kernel
            kernels = 16 * (bags.n_instances + len(bags)) ** 2
        return kernels + 5 * dense_bytes(bags)
