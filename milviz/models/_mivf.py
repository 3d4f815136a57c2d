"""miV&F: a bag's VLAD vector and its Fisher vector, side by side."""

from typing import Any

from milviz._types import Seed
from milviz.fitting import MAX_INSTANCES
from milviz.models._embedding import BuiltInEncoders
from milviz.models._encoders import FisherEncoder, VLADEncoder


class MiVF(BuiltInEncoders):
    """miV&F (Wei, Wu and Zhou 2017): a linear SVM on both normalised vectors, concatenated.

    Parameters
    ----------
    n_clusters, codebook : as in `MiVLAD`.
    n_components : as in `MiFV`.
    standardize, pca_energy, C, max_instances, random_state : as in both.

    Attributes
    ----------
    encoders_ : the fitted `VLADEncoder` and `FisherEncoder`, in the order of the vector.
    classes_, coef_, intercept_ : as in scikit-learn's linear classifiers.
    """

    _encoder_types = (VLADEncoder, FisherEncoder)

    def __init__(
        self,
        n_clusters: int = 2,
        n_components: int = 2,
        *,
        codebook: Any = "kmeans",
        standardize: bool = True,
        pca_energy: float | None = None,
        C: float = 1.0,
        max_instances: int | None = MAX_INSTANCES,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_components = n_components
        self.codebook = codebook
        self.standardize = standardize
        self.pca_energy = pca_energy
        self.C = C
        self.max_instances = max_instances
        self.random_state = random_state
