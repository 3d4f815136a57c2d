"""MIWrapper: give every instance its bag's label, and average what a classifier then says."""

from typing import Any

import numpy as np

from milviz._numerics import stack
from milviz._types import BagList, Floats, Indices, Labels


def instance_weights(sizes: Indices) -> Floats:
    """All bags weigh the same. The weights sum to N, so that regularisation keeps its meaning."""
    return np.repeat(sizes.sum() / (len(sizes) * sizes), sizes)


def train(bags: BagList, y: Labels, classifier: Any) -> Any:
    """Fit a scikit-learn classifier of instances, from the labels of bags."""
    instances, offsets = stack(bags)
    guesses = np.repeat(y, np.diff(offsets))  # never revised
    weights = instance_weights(np.diff(offsets))
    classifier.fit(instances, guesses, sample_weight=weights)
    return classifier


def decide(model: Any, bags: BagList) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    instances, offsets = stack(bags)
    scores = model.predict_proba(instances)[:, 1] - 0.5
    return np.asarray(np.add.reduceat(scores, offsets[:-1]) / np.diff(offsets))
