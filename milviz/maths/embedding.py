"""The steps that miVLAD, miFV and miV&F are made of."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from milviz._numerics import stack
from milviz._types import BagList, Floats
from milviz.maths import gmm, kmeans, svm
from milviz.maths.fisher import fisher_vector
from milviz.maths.normalization import normalize
from milviz.maths.vlad import vlad_vector


def pool(bags: BagList) -> Floats:
    return stack(bags)[0]


def vlad_vectors(bags: BagList, centroids: Floats) -> Floats:
    return np.array([vlad_vector(bag, centroids) for bag in bags])


def fisher_vectors(bags: BagList, mixture: gmm.Mixture) -> Floats:
    return np.array([fisher_vector(bag, *mixture) for bag in bags])


class Steps(NamedTuple):
    """A faster piece, or the user's own codebook, may take the place of a plain step."""

    pool: Callable[..., Any] = pool
    kmeans: Callable[..., Floats] = kmeans.fit
    gmm: Callable[..., Any] = gmm.fit
    vlad_vectors: Callable[..., Floats] = vlad_vectors
    fisher_vectors: Callable[..., Floats] = fisher_vectors
    normalize: Callable[..., Floats] = normalize
    svm: Callable[..., Floats] = svm.fit


PLAIN = Steps()
