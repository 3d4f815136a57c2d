"""The representative codebook as a parameter object for `MiVLAD` and `VLADEncoder`."""

from sklearn.base import BaseEstimator

from milviz.fitting import Representatives


class RepresentativeCodebook(Representatives, BaseEstimator):  # type: ignore[misc]
    """Centroids from typical negatives and from the least negative instance of each positive bag.

    Use it as ``MiVLAD(n_clusters=4, codebook=RepresentativeCodebook(n_negatives=5))``.
    `n_clusters` counts all centroids, as it does for k-means: 4 means k = 2 from each side.
    A side with too few points gives those it has, so the codebook can be shorter. With more than
    two classes, each class against the rest adds `n_clusters` centroids.

    Parameters
    ----------
    n_negatives : n, how many representatives stand for the negative instances.
    n_positives : m, how many of the positive bags' picks to keep, farthest first; None keeps all.
    source : where the centroids come from. "both" takes half from the representatives (and the
        odd one) and half from the picks; "negative" and "positive" use one side; "pooled"
        chooses among all n + m together.
    method : how many points become few, for the representatives and for the centroids:
        "kmeans", or without clustering "farthest", "density" or "random".
    """
