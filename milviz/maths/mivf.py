"""miV&F (Wei, Wu and Zhou 2017): a bag's VLAD vector and its Fisher vector, joined."""

from typing import NamedTuple

import numpy as np

from milviz._types import BagList, Floats, Labels, Seed
from milviz.maths import svm
from milviz.maths.embedding import PLAIN, Steps
from milviz.maths.gmm import Mixture

__all__ = ["decide", "train"]


class Model(NamedTuple):
    centroids: Floats
    mixture: Mixture
    weights: Floats  # for the VLAD vector, for the Fisher vector, and then the bias


def train(
    bags: BagList, y: Labels, n_clusters: int = 2, n_components: int = 2,
    C: float = 1.0, random_state: Seed = 0, step: Steps = PLAIN,
) -> Model:  # fmt: skip
    """Learn centroids, a mixture and one SVM from bags whose labels are 0 or 1."""
    instances = step.pool(bags)
    centroids = step.kmeans(instances, n_clusters, random_state)
    mixture = step.gmm(instances, n_components, random_state)
    vlad = step.normalize(step.vlad_vectors(bags, centroids))
    fisher = step.normalize(step.fisher_vectors(bags, mixture))
    vectors = np.hstack([vlad, fisher])
    weights = step.svm(vectors, y, C)
    return Model(centroids, mixture, weights)


def decide(model: Model, bags: BagList, step: Steps = PLAIN) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    vlad = step.normalize(step.vlad_vectors(bags, model.centroids))
    fisher = step.normalize(step.fisher_vectors(bags, model.mixture))
    return svm.scores(np.hstack([vlad, fisher]), model.weights)
