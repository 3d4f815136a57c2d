"""miVLAD and miFV: encode each bag as one vector, then train a linear SVM."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from milviz._types import Floats, Indices
from milviz.bags import Bags, Schema, against_the_rest
from milviz.fitting import FISHER_BLOCKS, MAX_INSTANCES, Encoding, LinearModel, reads_labels
from milviz.models._classifier import BagClassifier, remember_input
from milviz.models._encoders import Encoder, FisherEncoder, VLADEncoder
from milviz.models._saving import Arrays, Saveable


class EncodeThenSVM(BagClassifier):
    C: float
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
        views = self._prepare(bags)
        return self._model.vectors(*self._one_for_each_encoder(views))

    def _one_for_each_encoder(self, views: Sequence[Bags]) -> Sequence[Bags]:
        return views

    def _decide(self, *views: Bags) -> Floats:
        return self._model.decide(*self._one_for_each_encoder(views))

    def _train(
        self, encodings: list[Encoding], views: list[Bags], codes: Indices, costs: Floats
    ) -> None:
        self._model = LinearModel.train(encodings, views, against_the_rest(codes), self.C, costs)


class BuiltInEncoders(EncodeThenSVM, Saveable):
    """Each of the encoders takes those of the classifier's parameters that it has."""

    _encoder_types: tuple[type[Encoder], ...]

    @property
    def _is_one_sided(self) -> bool:
        return reads_labels(getattr(self, "codebook", None))

    def _new_encoders(self) -> list[Encoder]:
        given = self.get_params(deep=False) | {"positive": None}  # they get the class numbers
        return [
            kind(**{name: given[name] for name in kind().get_params() if name in given})
            for kind in self._encoder_types
        ]

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        encoders = self._new_encoders()
        self.encoders_ = tuple(encoder.fit(bags, codes) for encoder in encoders)
        self._train(
            [encoder._encoding() for encoder in encoders], [bags] * len(encoders), codes, costs
        )

    def _one_for_each_encoder(self, views: Sequence[Bags]) -> Sequence[Bags]:
        return [views[0] for _ in self.encoders_]

    def _bytes_needed(self, bags: Bags) -> float:
        """Sparse bags are read in batches, but their vectors are dense."""
        lengths = [encoder._length(bags.n_features) for encoder in self._new_encoders()]
        n_copies = 1 if len(lengths) == 1 else 2  # joining makes one more
        return bags.is_sparse * n_copies * len(bags) * sum(lengths) * bags.dtype.itemsize

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        return self._model.instance_scores(bag, how)

    def _arrays(self) -> Arrays:
        arrays = {"weights": self._model.weights}
        for encoder in self.encoders_:
            arrays |= {key: getattr(encoder, name) for key, name in encoder._saved.items()}
        return arrays

    def _from_arrays(self, arrays: Arrays) -> None:
        self.encoders_ = tuple(self._new_encoders())
        width = arrays["axes"].shape[1] if "axes" in arrays else self.n_features_in_
        for encoder in self.encoders_:
            for key, name in encoder._saved.items():
                setattr(encoder, name, arrays[key] if arrays[key].ndim else arrays[key].item())
            remember_input(encoder, [Schema(width)])
        self._model = LinearModel([e._encoding() for e in self.encoders_], arrays["weights"])


class OneEncoder(BuiltInEncoders):
    @property
    def encoder_(self) -> Encoder:
        return self.encoders_[0]


@dataclass(eq=False, repr=False)
class MiVLAD(OneEncoder):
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


@dataclass(eq=False, repr=False)
class MiFV(OneEncoder):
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
