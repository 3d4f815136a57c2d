"""miGraph: a kernel between bags in which a crowd of similar instances counts as one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from milviz._numerics import squared_distances, stack
from milviz._types import BagList, Floats, Indices, Labels, Mask
from milviz.maths import kernel_svm, svm


def distances(bag: Floats) -> Floats:
    """Between every two instances, (n, n)."""
    shifted = np.subtract(bag, bag[0], dtype=float)  # so that equal distances stay equal
    squared = squared_distances(shifted, shifted)
    np.fill_diagonal(squared, 0)
    return np.sqrt(squared, out=squared)


def mean_distance(apart: Floats) -> float:
    return float(apart.sum() / max(len(apart) * (len(apart) - 1), 1))


def links(bag: Floats) -> Mask:
    """An instance is linked to itself, and to those nearer than the bag's mean distance."""
    apart = distances(bag)
    linked: Mask = apart < mean_distance(apart) * (1 - 1e-12)  # a tie is not nearer
    np.fill_diagonal(linked, True)
    return linked


def instance_weights(bag: Floats) -> Floats:
    """W = 1 / links, scaled to sum to 1, (n,)."""
    if len(bag) == 1:
        return np.ones(1)
    weights: Floats = 1 / links(bag).sum(axis=1)
    return np.asarray(weights / weights.sum())


class Graphs(NamedTuple):
    instances: Floats
    offsets: Indices  # bag j owns the rows offsets[j]:offsets[j + 1]
    weights: Floats  # of the instances


def graphs_of(bags: BagList) -> Graphs:
    return Graphs(*stack(bags), np.concatenate([instance_weights(np.asarray(bag)) for bag in bags]))


def bag_kernel(graphs: Graphs, others: Graphs, gamma: float) -> Floats:
    """Σ W_a W_b exp(-γ ||x_a - x_b||²), between each of the `graphs` and each of the `others`."""
    kernel = kernel_svm.gaussian_kernel(graphs.instances, others.instances, gamma)
    kernel *= others.weights  # in place, because this is the quadratic array
    to_each_bag = np.add.reduceat(kernel, others.offsets[:-1], axis=1)
    to_each_bag *= graphs.weights[:, None]
    return np.add.reduceat(to_each_bag, graphs.offsets[:-1])


class Model(NamedTuple):
    graphs: Graphs  # of the training bags
    gamma: float
    kernel: Floats  # between them
    weights: Floats  # one for each, and then the bias


def train(
    bags: BagList, y: Labels, gamma: float | None = None, C: svm.Costs = 100.0,
    solve: Callable[..., Floats] = kernel_svm.train,
) -> Model:  # fmt: skip
    """Learn an SVM on a kernel between bags, whose labels are 0 or 1."""
    graphs = graphs_of(bags)
    gamma = gamma or kernel_svm.scale_gamma(graphs.instances)
    kernel = bag_kernel(graphs, graphs, gamma)
    weights = solve(kernel, svm.signs_of(y), np.broadcast_to(C, len(bags)))
    return Model(graphs, gamma, kernel, weights)


def decide(model: Model, bags: BagList) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    kernel = bag_kernel(graphs_of(bags), model.graphs, model.gamma)
    return svm.scores(kernel, model.weights)
