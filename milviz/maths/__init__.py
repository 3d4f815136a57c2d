"""The algorithms, as short pure functions on arrays.

Shapes throughout: n instances, d features, K centres.
"""

from milviz.maths import (
    attention,
    cce,
    density,
    emdd,
    fisher,
    gmm,
    kmeans,
    miboosting,
    mifv,
    migraph,
    miles,
    milis,
    misvm,
    mivf,
    mivlad,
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
    "emdd",
    "fisher",
    "fisher_vector",
    "gmm",
    "kmeans",
    "miboosting",
    "mifv",
    "migraph",
    "miles",
    "milis",
    "misvm",
    "mivf",
    "mivlad",
    "miwrapper",
    "normalize",
    "representatives",
    "svm",
    "vlad",
    "vlad_vector",
]
