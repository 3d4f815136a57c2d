"""CCE: a bag is one bit for each cell that it touches. Several codebooks then vote."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from milviz._numerics import stack
from milviz._types import BagList, Floats, Indices, Labels, Seed
from milviz.maths import kernel_svm, kmeans, svm
from milviz.maths.kmeans import assign


class Member(NamedTuple):
    """A codebook, and an SVM of bags by their bits."""

    centroids: Floats  # (K, d)
    rows: Floats  # the bits of the training bags
    gamma: float
    weights: Floats  # one for each of those, and then the bias

    def scores(self, bits: Floats) -> Floats:
        return svm.scores(kernel_svm.gaussian_kernel(bits, self.rows, self.gamma), self.weights)


def bits(points: Floats, owners: Indices, centroids: Floats) -> Floats:
    """1 where a bag has an instance in a cell, (n_bags, K). `owners` is each point's bag."""
    touched = np.zeros((owners.max() + 1, len(centroids)))
    touched[owners, assign(points, centroids)] = 1
    return touched


def bag_bits(bags: BagList, centroids: Floats) -> Floats:
    instances, offsets = stack(bags)
    return bits(instances, np.arange(len(bags)).repeat(np.diff(offsets)), centroids)


def fit_svm(rows: Floats, y: Labels, gamma: float, C: svm.Costs) -> Floats:
    kernel = kernel_svm.gaussian_kernel(rows, rows, gamma)
    return kernel_svm.train(kernel, svm.signs_of(y), np.broadcast_to(C, len(rows)))


def train(
    bags: BagList, y: Labels, cluster_counts: Sequence[int] = range(3, 24, 2),
    C: svm.Costs = 1.0, random_state: Seed = 0,
    cluster: Callable[..., Floats] = kmeans.fit, fit_svm: Callable[..., Floats] = fit_svm,
) -> list[Member]:  # fmt: skip
    """Learn a codebook and an SVM for each of the counts, from bags whose labels are 0 or 1."""
    instances, members = stack(bags)[0], []
    for n_clusters in cluster_counts:
        centroids = cluster(instances, n_clusters, random_state)
        rows = bag_bits(bags, centroids)
        gamma = kernel_svm.scale_gamma(rows)
        weights = fit_svm(rows, y, gamma, C)
        members.append(Member(centroids, rows, gamma, weights))
    return members


def decide(model: list[Member], bags: BagList) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    scores = [member.scores(bag_bits(bags, member.centroids)) for member in model]
    return vote(np.array(scores))


def vote(scores: Floats) -> Floats:
    """The mean vote of ±1, from a row of `scores` for each member. Their mean breaks a tie."""
    votes = np.where(scores > 0, 1, -1).sum(axis=0)
    return np.asarray((votes + np.tanh(scores.mean(axis=0)) / 2) / len(scores))
