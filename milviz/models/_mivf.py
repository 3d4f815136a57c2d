"""miV&F: a bag's VLAD vector and its Fisher vector, side by side."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.fitting import (
    MAX_INSTANCES,
    LinearModel,
    embedding_steps,
    fit_centroids,
    fit_mixture,
    fit_svms,
    reads_labels,
)
from milviz.maths import mivf
from milviz.models._encoders import FisherEncoder, VLADEncoder
from milviz.models._linear import LinearClassifier, vector_bytes
from milviz.models._saving import Arrays, Saveable


@dataclass(eq=False, repr=False)
class MiVF(LinearClassifier, Saveable):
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

    n_clusters: int = 2
    n_components: int = 2
    _: KW_ONLY
    codebook: Any = "kmeans"
    pca_energy: float | None = None
    C: float = 1.0
    max_instances: int | None = MAX_INSTANCES

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        """What `fit` does, once it has checked and rescaled the bags."""
        steps = embedding_steps(
            kmeans=partial(fit_centroids, y=codes, codebook=self.codebook, most=self.max_instances),
            gmm=partial(fit_mixture, most=self.max_instances),
            svm=partial(fit_svms, costs=costs),
        )
        counts = self.n_clusters, self.n_components
        model = mivf.train(bags, codes, *counts, self.C, self.random_state, steps)
        self._from_arrays(model._asdict() | FisherEncoder._arrays_of(model.mixture))

    @property
    def _is_one_sided(self) -> bool:
        return reads_labels(self.codebook)

    def _bytes_needed(self, bags: Bags) -> float:
        return vector_bytes(bags, [VLADEncoder._like(self), FisherEncoder._like(self)])

    def _arrays(self) -> Arrays:
        vlad, fisher = self.encoders_
        return {"weights": self._model.weights, **vlad._arrays(), **fisher._arrays()}

    def _from_arrays(self, arrays: Arrays) -> None:
        kinds = VLADEncoder, FisherEncoder
        self.encoders_ = tuple(kind._like(self)._from_arrays(arrays) for kind in kinds)
        self._model = LinearModel([e._encoding() for e in self.encoders_], arrays["weights"])
