"""miVLAD, miFV and miV&F as estimators, and what they share with the other linear ones."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.fitting import (
    FISHER_BLOCKS,
    MAX_INSTANCES,
    LinearModel,
    embedding_steps,
    fit_centroids,
    fit_mixture,
    fit_svms,
    kept_entries,
    reads_labels,
)
from milviz.maths import mifv, mivf, mivlad
from milviz.models import _saving
from milviz.models._classifier import BagClassifier
from milviz.models._encoders import Encoder, FisherEncoder, VLADEncoder
from milviz.models._saving import Arrays


class LinearClassifier(BagClassifier):
    """It encodes each bag as one vector, and trains a linear SVM."""

    _model: LinearModel
    _objective = 0.0  # a wrong codebook often gives the lower one, so only errors count

    @property
    def coef_(self) -> Floats:
        return self._sign * self._model.weights[:, :-1]

    @property
    def intercept_(self) -> Floats:
        return self._sign * self._model.weights[:, -1]

    def bag_vectors(self, bags: Any) -> Floats:
        """What the SVM sees, a row for each bag: rescaled as in `fit`, and then encoded.

        ``bag_vectors(bags) @ coef_.T + intercept_`` is the decision function.
        """
        return self._model.vectors(*self._prepare(bags))

    def _decide(self, *views: Bags) -> Floats:
        return self._model.decide(*views)

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        return self._model.instance_scores(bag, how)


def vector_bytes(bags: Bags, encoders: Sequence[Any]) -> float:
    """Sparse bags are read in batches, but their vectors are dense. Joining them makes a copy."""
    length = sum(encoder._length(bags.n_features) for encoder in encoders)
    n_numbers = min(2, len(encoders)) * len(bags) * length
    if any(isinstance(one, VLADEncoder) and one.max_instances is None for one in encoders):
        n_numbers += 2 * bags.n_instances * bags.n_features  # k-means then needs them all at once
    return float(bags.is_sparse * n_numbers * bags.dtype.itemsize)


class EmbeddingClassifier(LinearClassifier):
    """What it has learnt is held by fitted encoders, and by the SVM's weights."""

    _encoder_types: ClassVar[tuple[type[Encoder], ...]]  # in the order of the vector

    save = _saving.save

    @property
    def _is_one_sided(self) -> bool:
        return reads_labels(getattr(self, "codebook", None))

    def _bytes_needed(self, bags: Bags) -> float:
        return vector_bytes(bags, [kind._like(self) for kind in self._encoder_types])

    def _arrays(self) -> Arrays:
        arrays: Arrays = {"weights": self._model.weights}
        for encoder in self._encoders:
            arrays |= encoder._arrays()
        return arrays

    def _from_arrays(self, arrays: Arrays) -> None:
        self._encoders = [kind._like(self)._from_arrays(arrays) for kind in self._encoder_types]
        self._model = LinearModel([e._encoding() for e in self._encoders], arrays["weights"])
        if len(self._encoders) == 1:
            self.encoder_ = self._encoders[0]
        else:
            self.encoders_ = tuple(self._encoders)


@dataclass(eq=False, repr=False)
class MiVLAD(EmbeddingClassifier):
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

    _encoder_types = (VLADEncoder,)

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


@dataclass(eq=False, repr=False)
class MiFV(EmbeddingClassifier):
    """miFV (Wei, Wu and Zhou 2017): a linear SVM on Fisher vectors.

    Parameters
    ----------
    n_components, mixture, blocks, root, unit_length, max_instances, random_state : as in
        `FisherEncoder`.
    positive, class_weight, standardize, pca_energy, C : as in `MiVLAD`.

    Attributes
    ----------
    encoder_ : the fitted `FisherEncoder`.
    classes_, coef_, intercept_ : as in scikit-learn's linear classifiers.
    """

    _encoder_types = (FisherEncoder,)

    n_components: int = 2
    _: KW_ONLY
    mixture: Any = None
    blocks: Sequence[str] = FISHER_BLOCKS
    root: bool = True
    unit_length: bool = True
    pca_energy: float | None = None
    C: float = 1.0
    max_instances: int | None = MAX_INSTANCES

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        """What `fit` does, once it has checked and rescaled the bags."""
        kept = kept_entries(self.blocks, bags.n_features)
        gmm = partial(fit_mixture, given=self.mixture, most=self.max_instances)
        svm = partial(fit_svms, costs=costs)
        steps = embedding_steps(self.root, self.unit_length, kept, gmm=gmm, svm=svm)
        model = mifv.train(bags, codes, self.n_components, self.C, self.random_state, steps)
        self._from_arrays(FisherEncoder._arrays_of(model.mixture) | {"weights": model.weights})


@dataclass(eq=False, repr=False)
class MiVF(EmbeddingClassifier):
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
