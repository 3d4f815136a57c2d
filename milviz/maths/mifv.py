"""miFV (Wei, Wu and Zhou 2017), from bags to a verdict."""

from typing import NamedTuple

from milviz._types import BagList, Floats, Labels, Seed
from milviz.maths import svm
from milviz.maths.embedding import PLAIN, Steps
from milviz.maths.gmm import Mixture

__all__ = ["decide", "train"]


class Model(NamedTuple):
    mixture: Mixture
    weights: Floats  # (K·(2d + 1) + 1,), with the bias last


def train(
    bags: BagList, y: Labels, n_components: int = 2, C: float = 1.0,
    random_state: Seed = 0, step: Steps = PLAIN,
) -> Model:  # fmt: skip
    """Learn a mixture and an SVM from bags whose labels are 0 or 1."""
    instances = step.pool(bags)
    mixture = step.gmm(instances, n_components, random_state)
    sums = step.fisher_vectors(bags, mixture)
    vectors = step.normalize(sums)
    weights = step.svm(vectors, y, C)
    return Model(mixture, weights)


def decide(model: Model, bags: BagList, step: Steps = PLAIN) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    sums = step.fisher_vectors(bags, model.mixture)
    vectors = step.normalize(sums)
    return svm.scores(vectors, model.weights)
