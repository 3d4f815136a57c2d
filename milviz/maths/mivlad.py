"""miVLAD (Wei, Wu and Zhou 2017), from bags to a verdict."""

from typing import NamedTuple

from milviz._types import BagList, Floats, Labels, Seed
from milviz.maths import svm
from milviz.maths.embedding import PLAIN, Steps

__all__ = ["decide", "train"]


class Model(NamedTuple):
    centroids: Floats  # (K, d)
    weights: Floats  # (K·d + 1,), with the bias last


def train(
    bags: BagList, y: Labels, n_clusters: int = 2, C: float = 1.0,
    random_state: Seed = 0, step: Steps = PLAIN,
) -> Model:  # fmt: skip
    """Learn centroids and an SVM from bags whose labels are 0 or 1."""
    instances = step.pool(bags)
    centroids = step.kmeans(instances, n_clusters, random_state)
    sums = step.vlad_vectors(bags, centroids)
    vectors = step.normalize(sums)
    weights = step.svm(vectors, y, C)
    return Model(centroids, weights)


def decide(model: Model, bags: BagList, step: Steps = PLAIN) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    sums = step.vlad_vectors(bags, model.centroids)
    vectors = step.normalize(sums)
    return svm.scores(vectors, model.weights)
