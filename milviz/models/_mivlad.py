"""miVLAD as an estimator."""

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
    fit_svms,
    reads_labels,
)
from milviz.maths import mivlad
from milviz.models._encoders import VLADEncoder
from milviz.models._linear import LinearClassifier, vector_bytes
from milviz.models._saving import Arrays, Saveable


@dataclass(eq=False, repr=False)
class MiVLAD(LinearClassifier, Saveable):
    """miVLAD (Wei, Wu and Zhou 2017): a linear SVM on VLAD vectors.

    Parameters
    ----------
    n_clusters, codebook, root, unit_length, max_instances, random_state : as in `VLADEncoder`.
        A codebook sees the instances after standardising and PCA; an array must be in those units.
    positive : of two labels, the one whose bags hold the witnesses; None asks the data. Only
        `instance_scores` takes its sign from it: `decision_function` and `coef_` are always
        positive for ``classes_[1]``.
    class_weight : what an error on a bag costs, as a dict by label; or "balanced", which makes
        all classes weigh the same in total. None is 1 for every bag.
    standardize : True scales each feature to mean 0 and variance 1 first, and "range" to range 1.
        "auto" is True, except for instances that already have unit length, such as word counts.
    max_memory_gb : refuse sparse bags whose fit would need more memory than this.
    pca_energy : keep the fewest principal components that reach this share of the variance.
    C : the price of the SVM's loss; larger fits the training bags more tightly.

    Attributes
    ----------
    encoder_ : the fitted `VLADEncoder`.
    classes_, coef_, intercept_ : as in scikit-learn's linear classifiers.
    """

    n_clusters: int = 2
    _: KW_ONLY
    codebook: Any = "kmeans"
    root: bool = True
    unit_length: bool = True
    pca_energy: float | None = None
    C: float = 1.0
    max_instances: int | None = MAX_INSTANCES

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        """What `fit` does, once it has checked and rescaled the bags."""
        kmeans = partial(fit_centroids, y=codes, codebook=self.codebook, most=self.max_instances)
        svm = partial(fit_svms, costs=costs)
        steps = embedding_steps(self.root, self.unit_length, kmeans=kmeans, svm=svm)
        model = mivlad.train(bags, codes, self.n_clusters, self.C, self.random_state, steps)
        self._from_arrays(model._asdict())

    @property
    def _is_one_sided(self) -> bool:
        return reads_labels(self.codebook)

    def _bytes_needed(self, bags: Bags) -> float:
        return vector_bytes(bags, [VLADEncoder._like(self)])

    def _arrays(self) -> Arrays:
        return {"weights": self._model.weights, **self.encoder_._arrays()}

    def _from_arrays(self, arrays: Arrays) -> None:
        self.encoder_ = VLADEncoder._like(self)._from_arrays(arrays)
        self._model = LinearModel([self.encoder_._encoding()], arrays["weights"])
