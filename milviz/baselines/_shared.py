"""What several baselines need: a kernel that follows the data, and other people's classifiers."""

from typing import Any

import numpy as np

from milviz._types import Floats
from milviz.bags import Bags
from milviz.fitting import classifier_origin
from milviz.fitting import gaussian_kernel as gaussian_kernel
from milviz.fitting import kernel_gamma as kernel_gamma


def origin_for(model: Any, bags: Bags) -> Floats:
    """Where to measure from: far from zero, kernels cancel and trees round to float32."""
    if hasattr(model, "classifier"):
        return classifier_origin(model.classifier, bags)
    return np.asarray(bags.instances.mean(axis=0, dtype=np.float64))


def centred_probabilities(classifier: Any, points: Floats, costs: Any = 1.0) -> Floats:
    """Probabilities times costs, minus what means "undecided"; one column for two classes."""
    probabilities: Floats = classifier.predict_proba(points)
    n_classes = probabilities.shape[1]
    centred: Floats = probabilities * costs - 1 / np.sum(np.ones(n_classes) / costs)
    return centred[:, 1:] if n_classes == 2 else centred
