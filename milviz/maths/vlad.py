"""VLAD: describe a bag by how its instances miss their nearest centroids."""

import numpy as np
from numpy.typing import ArrayLike

from milviz._parameters import matching_rows
from milviz._types import Floats
from milviz.maths.kmeans import assign

__all__ = ["vlad_terms", "vlad_vector"]


def vlad_terms(bag: Floats, centroids: Floats) -> Floats:
    """What each instance adds, (n, K, d): its residual in its own cell, zero in the others."""
    cells = assign(bag, centroids)
    terms = np.zeros((len(bag), *centroids.shape))
    terms[np.arange(len(bag)), cells] = bag - centroids[cells]  # x - c_k
    return terms


def vlad_vector(bag: ArrayLike, centroids: ArrayLike) -> Floats:
    """[v_1, ..., v_K], where v_k = Σ (x - c_k) over the instances nearest to c_k.

    bag is (n, d) and centroids (K, d); the result, (K·d,), is not normalised.
    """
    bag, centroids = matching_rows(bag, centroids, "centroids")
    return np.ravel(vlad_terms(bag, centroids).sum(axis=0))
