"""MIWrapper: give every instance its bag's label, and average what a classifier then says."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from milviz._types import Floats, Indices

__all__ = ["instance_weights", "train"]

_Classifier = TypeVar("_Classifier")


def instance_weights(sizes: Indices) -> Floats:
    """All bags weigh the same. The weights sum to N, so that regularisation keeps its meaning."""
    return np.repeat(sizes.sum() / (len(sizes) * sizes), sizes)


def train(
    fit: Callable[[Floats, Indices, Floats], _Classifier],
    points: Floats,
    sizes: Indices,
    labels: Indices,
) -> _Classifier:
    """`points` holds the instances, bag after bag. Each bag has a size and a label."""
    guesses = np.repeat(labels, sizes)  # never revised
    return fit(points, guesses, instance_weights(sizes))
