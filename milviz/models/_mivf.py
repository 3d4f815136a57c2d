"""miV&F: a bag's VLAD vector and its Fisher vector, side by side."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from milviz.fitting import MAX_INSTANCES
from milviz.models._embedding import BuiltInEncoders
from milviz.models._encoders import FisherEncoder, VLADEncoder


@dataclass(eq=False, repr=False)
class MiVF(BuiltInEncoders):
    """miV&F (Wei, Wu and Zhou 2017): a linear SVM on both normalised vectors, concatenated.

    Parameters
    ----------
    n_clusters, codebook : as in `MiVLAD`.
    n_components : as in `MiFV`.
    positive, class_weight, standardize, pca_energy, C, max_instances, random_state : as in both.

    Attributes
    ----------
    encoders_ : the fitted `VLADEncoder` and `FisherEncoder`, in the order of the vector.
    classes_, coef_, intercept_ : as in scikit-learn's linear classifiers.
    """

    _encoder_types = (VLADEncoder, FisherEncoder)

    n_clusters: int = 2
    n_components: int = 2
    _: KW_ONLY
    codebook: Any = "kmeans"
    pca_energy: float | None = None
    C: float = 1.0
    max_instances: int | None = MAX_INSTANCES
