"""What several baselines need: a kernel that follows the data, and other people's classifiers."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from milviz._types import Floats
from milviz.bags import Bags
from milviz.fitting import gaussian_kernel as gaussian_kernel
from milviz.fitting import kernel_gamma as kernel_gamma
from milviz.fitting import seeded_copy


def origin_for(model: Any, bags: Bags) -> Floats:
    """Where to measure from: far from zero, kernels cancel and trees round to float32.

    A classifier that users supply gets the values as they are, since it may need them so.
    """
    mean: Floats = bags.instances.mean(axis=0, dtype=np.float64)
    if not hasattr(model, "classifier"):
        return mean
    is_far = np.abs(mean) > 100 * np.ptp(bags.instances, axis=0)
    return np.where(is_far & (model.classifier is None), mean, 0)


def new_classifier(given: Any, seed: int, *, weighted: bool = False, needs: str = "predict") -> Any:
    """An unfitted copy of the user's classifier, seeded unless it has a seed of its own."""
    usable = hasattr(given, "__sklearn_tags__") and not isinstance(given, type)
    if not (usable and is_classifier(given) and hasattr(given, needs)):
        raise ValueError(
            f"classifier must be a scikit-learn classifier with {needs}; got {given!r}."
        )
    if weighted and not has_fit_parameter(given, "sample_weight"):
        raise ValueError(f"classifier must accept sample_weight in fit; {given!r} does not.")
    own = seeded_copy(clone(given), seed)
    shapes = [name for name in own.get_params() if name.endswith("decision_function_shape")]
    return own.set_params(**dict.fromkeys(shapes, "ovr"))  # a score per class, not per pair


def centred_probabilities(classifier: Any, points: Floats, costs: Any = 1.0) -> Floats:
    """Probabilities times costs, less what means "undecided"; one column for two classes."""
    probabilities: Floats = classifier.predict_proba(points)
    n_classes = probabilities.shape[1]
    centred: Floats = probabilities * costs - 1 / np.sum(np.ones(n_classes) / costs)
    return centred[:, 1:] if n_classes == 2 else centred
