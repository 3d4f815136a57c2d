"""What several baselines need: a kernel that follows the data, and other people's classifiers."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from milviz._numerics import squared_distances, typical
from milviz._parameters import number_or_scale
from milviz._types import Floats
from milviz.fitting import seeded_copy

_SAMPLE = 1000


def kernel_gamma(gamma: object, points: Floats) -> float:
    """The number given or, for "scale", 1 / the median squared distance between points."""
    sample = points[:: 1 + len(points) // _SAMPLE]
    return number_or_scale("gamma", gamma) or 1 / typical(squared_distances(sample, sample))


def gaussian_kernel(points: Floats, others: Floats, gamma: float) -> Floats:
    """exp(-γ ||x - x'||²), (n_points, n_others), made in place: this is the quadratic array."""
    kernel = squared_distances(points, others)
    kernel *= -gamma
    np.exp(kernel, out=kernel)
    return kernel


def new_classifier(given: Any, seed: int, *, weighted: bool = False, needs: str = "predict") -> Any:
    """An unfitted copy of the user's classifier, seeded unless it has a seed of its own."""
    usable = hasattr(given, "__sklearn_tags__") and not isinstance(given, type)
    if not (usable and is_classifier(given) and hasattr(given, needs)):
        raise ValueError(
            f"classifier must be a scikit-learn classifier with {needs}; got {given!r}."
        )
    if weighted and not has_fit_parameter(given, "sample_weight"):
        raise ValueError(f"classifier must accept sample_weight in fit; {given!r} does not.")
    return seeded_copy(clone(given), seed)


def centred_probabilities(classifier: Any, points: Floats) -> Floats:
    """Probabilities less the share that means "undecided"; one column for two classes."""
    probabilities: Floats = classifier.predict_proba(points)
    n_classes = probabilities.shape[1]
    centred: Floats = probabilities[:, int(n_classes == 2) :] - 1 / n_classes
    return centred
