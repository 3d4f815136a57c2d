"""The algorithms, as short pure functions on arrays.

Shapes throughout: n instances, d features, K centres.
"""

from milviz.maths import (
    attention,
    cce,
    density,
    fisher,
    gmm,
    kmeans,
    miboosting,
    migraph,
    milis,
    miwrapper,
    representatives,
    svm,
    vlad,
)
from milviz.maths.fisher import fisher_vector
from milviz.maths.normalization import normalize
from milviz.maths.vlad import vlad_vector

__all__ = [
    "attention",
    "cce",
    "density",
    "fisher",
    "fisher_vector",
    "gmm",
    "kmeans",
    "miboosting",
    "migraph",
    "milis",
    "miwrapper",
    "normalize",
    "representatives",
    "svm",
    "vlad",
    "vlad_vector",
]
