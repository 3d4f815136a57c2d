"""Transformers from bags to one vector each. They do not rescale their input."""

import warnings
from collections import deque
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from milviz import fitting
from milviz._parameters import whole_number
from milviz._types import Floats, Seed
from milviz.bags import Bags, Schema, check_bags, class_numbers, positive_note
from milviz.fitting import FISHER_BLOCKS, MAX_INSTANCES
from milviz.maths.gmm import Mixture
from milviz.models._classifier import labels_and_positive, remember_input


class Encoder(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """A bag's vector is the normalised sum of one term per instance."""

    _schemas: list[Schema]
    _has_guessed_positive = True  # an encoder has no positive class to hand on
    _saved: ClassVar[dict[str, str]]  # an array's name in a model's file -> the attribute

    def fit(self, bags: Any, y: Any = None) -> Self:
        """Learn the codebook from the instances of all bags."""
        checked = check_bags(bags, to_compute=True)
        if checked is not bags:
            deque(checked.blocks(), maxlen=0)  # checks all, though the codebook may read a sample
        return self._fit_checked(bags, checked, y)

    def _fit_checked(self, given: Any, bags: Bags, y: Any) -> Self:
        self.__dict__.pop("n_features_in_", None)  # a fit that fails leaves it unfitted, not mixed
        self._fit(given, bags, y)
        self._encoding()  # checks the other parameters
        remember_input(self, [getattr(bags, "schema", Schema(bags.n_features))])
        return self

    @classmethod
    def _like(cls, classifier: Any) -> Self:
        """With those of the classifier's parameters that an encoder has. It gets class numbers."""
        given = classifier.get_params(deep=False) | {"positive": None}
        return cls(**{name: given[name] for name in cls().get_params() if name in given})

    def _arrays(self) -> dict[str, Any]:
        return {key: getattr(self, name) for key, name in self._saved.items()}

    def _from_arrays(self, arrays: dict[str, Any]) -> Self:
        """Fitted, with what `train` or a file gives. A file also holds the settings of its fit."""
        n_features = arrays.get("centroids", arrays.get("means", ())).shape[1]
        self._kept = fitting.kept_entries(getattr(self, "blocks", FISHER_BLOCKS), n_features)
        for key in self._saved.keys() & arrays.keys():
            setattr(self, self._saved[key], arrays[key] if arrays[key].ndim else arrays[key].item())
        remember_input(self, [Schema(n_features)])
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def transform(self, bags: Any) -> Floats:
        """One row per bag."""
        check_is_fitted(self)
        return self._encoding().encode(check_bags(bags, trained=self._schemas[0], to_compute=True))

    def fit_transform(self, bags: Any, y: Any = None) -> Floats:
        """`fit`, then `transform`, going through `bags` once: it may be a generator."""
        checked = check_bags(bags, to_compute=True)
        return self._fit_checked(bags, checked, y).transform(checked)

    def _encoding(self) -> fitting.SumEncoding:
        raise NotImplementedError

    def _length(self, n_features: int) -> int:
        """Of a vector, as far as it is known before fitting."""
        raise NotImplementedError

    def _fit(self, given: Any, bags: Bags, y: Any) -> None:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class VLADEncoder(Encoder):
    """Bags to VLAD vectors of length K·d.

    Parameters
    ----------
    n_clusters : the number of centroids, K.
    codebook : "kmeans"; "representatives" or a `RepresentativeCodebook`, which need y; a (K, d)
        array of centroids; a clusterer with ``cluster_centers_``, which sets its own K; or a
        ``rule(bags, y, n_clusters, rng)`` that returns (K, d), where y numbers the classes from 0.
    positive : of two labels, the one that such a codebook sees as 1; None is the greater.
    root, unit_length : whether to apply each step of the normalisation.
    max_instances : k-means sees a random sample of at most this many instances, and of sparse
        ones at most 15 million numbers; None is all.
    random_state : seeds k-means and the sample.

    Attributes
    ----------
    centroids_ : (K, d)
    """

    _saved: ClassVar = {"centroids": "centroids_", "root": "root", "unit_length": "unit_length"}

    n_clusters: int = 2
    _: KW_ONLY
    codebook: Any = "kmeans"
    positive: Any = None
    root: bool = True
    unit_length: bool = True
    max_instances: int | None = MAX_INSTANCES
    random_state: Seed = None

    def _fit(self, given: Any, bags: Bags, y: Any) -> None:
        if fitting.reads_labels(self.codebook) and (y is not None or hasattr(given, "y")):
            labels, positive = labels_and_positive(given, y, bags, self.positive)
            if positive is None and len(classes := sorted(set(labels.tolist()))) == 2:
                warnings.warn(positive_note(classes[1], classes[0]), stacklevel=4)
            y = class_numbers(labels, positive)
        self.centroids_ = fitting.fit_centroids(
            bags, self.n_clusters, self.random_state, y, self.codebook, self.max_instances
        )

    def _encoding(self) -> fitting.SumEncoding:
        return fitting.VladEncoding(self.centroids_, self.root, self.unit_length)

    def _length(self, n_features: int) -> int:
        return whole_number("n_clusters", self.n_clusters) * n_features


@dataclass(eq=False, repr=False)
class FisherEncoder(Encoder):
    """Bags to Fisher vectors of length K·(2d + 1).

    Parameters
    ----------
    n_components : the number of Gaussians, K.
    mixture : (weights, means, variances) to use as they are, or None to fit them by EM.
    blocks : which of "w", "mu" and "sigma" to keep; the entries of the others are zero.
    root, unit_length : whether to apply each step of the normalisation.
    max_instances : EM sees a random sample of at most this many instances; None is all.
    random_state : seeds the sample, and the k-means run that EM starts from.

    Attributes
    ----------
    weights_ : (K,)
    means_, variances_ : (K, d)
    """

    _saved: ClassVar = {
        "mixture_weights": "weights_",
        "means": "means_",
        "variances": "variances_",
        "kept": "_kept",
        "root": "root",
        "unit_length": "unit_length",
    }

    n_components: int = 2
    _: KW_ONLY
    mixture: Any = None
    blocks: Sequence[str] = FISHER_BLOCKS
    root: bool = True
    unit_length: bool = True
    max_instances: int | None = MAX_INSTANCES
    random_state: Seed = None

    def _fit(self, given: Any, bags: Bags, y: Any) -> None:
        self._kept = fitting.kept_entries(self.blocks, bags.n_features)
        self.weights_, self.means_, self.variances_ = fitting.fit_mixture(
            bags, self.n_components, self.random_state, self.mixture, self.max_instances
        )

    @staticmethod
    def _arrays_of(mixture: Mixture) -> dict[str, Any]:
        return dict(zip(("mixture_weights", "means", "variances"), mixture, strict=True))

    def _encoding(self) -> fitting.SumEncoding:
        mixture = Mixture(self.weights_, self.means_, self.variances_)
        return fitting.FisherEncoding(mixture, self._kept, self.root, self.unit_length)

    def _length(self, n_features: int) -> int:
        return whole_number("n_components", self.n_components) * (2 * n_features + 1)


class RepresentativeCodebook(fitting.Representatives, BaseEstimator):  # type: ignore[misc]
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
