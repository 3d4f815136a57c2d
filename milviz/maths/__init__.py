"""The algorithms, as short pure functions on arrays.

Shapes throughout: n instances, d features, K centres.
"""

from milviz.maths import attention, density, fisher, gmm, kmeans, milis, representatives, svm, vlad
from milviz.maths.fisher import fisher_vector
from milviz.maths.normalization import normalize
from milviz.maths.vlad import vlad_vector

__all__ = [
    "attention",
    "density",
    "fisher",
    "fisher_vector",
    "gmm",
    "kmeans",
    "milis",
    "normalize",
    "representatives",
    "svm",
    "vlad",
    "vlad_vector",
]
