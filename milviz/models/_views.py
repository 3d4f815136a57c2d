"""Multi-view bags: several descriptions of the same bags, encoded apart and classified together."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from milviz._types import Floats, Indices
from milviz.bags import Bags, Schema, check_views, naming_view
from milviz.fitting import Encoding, LinearModel, UsersEncoding, fit_svms, reads_labels
from milviz.models._classifier import squeezed
from milviz.models._embedding import LinearClassifier, vector_bytes
from milviz.models._encoders import FisherEncoder, VLADEncoder


@dataclass(eq=False, repr=False)
class MultiView(LinearClassifier):
    """One encoder per view, the vectors concatenated, and a linear SVM.

    Each bag is a tuple with one (n, d) array per view, as ``list(zip(pages, links))`` gives.
    Views may differ in their features and in their number of instances. Plain bags are one view.

    Parameters
    ----------
    encoder : an object with ``fit(bags, y)`` and ``transform(bags)``, copied for each view; a
        function from one bag to its vector; or a list with one of these per view.
        None is ``FisherEncoder()``.
    positive, class_weight, standardize, pca_energy, C : as in `MiVLAD`; views are rescaled apart.
    random_state : seeds the encoders that have no seed of their own.

    Attributes
    ----------
    encoders_ : the fitted encoders, one per view.
    classes_, coef_, intercept_ : as in scikit-learn's linear classifiers.
    n_features_in_ : the features of all views together.
    """

    encoder: Any = None
    _: KW_ONLY
    pca_energy: float | None = None
    C: float = 1.0

    @property
    def _is_one_sided(self) -> bool:
        return any(
            reads_labels(encoder.codebook)
            if isinstance(encoder, VLADEncoder)
            else hasattr(encoder, "fit") and not isinstance(encoder, FisherEncoder)
            for encoder in self._listed(1)
        )

    def _check(self, bags: Any, schemas: Sequence[Schema] | None) -> list[Bags]:
        return check_views(bags, schemas)

    def _bytes_needed(self, bags: Bags) -> float:
        """The user's encoders get dense bags."""
        is_ours = all(type(e) in (VLADEncoder, FisherEncoder) for e in self._listed(1))
        return vector_bytes(bags, self._listed(1)[:1]) if is_ours else super()._bytes_needed(bags)

    def _listed(self, n_views: int) -> Sequence[Any]:
        given = FisherEncoder() if self.encoder is None else self.encoder
        return given if isinstance(given, list | tuple) else [given] * n_views

    def _scores_of_bag(self, views: list[Bags], bag: int, how: str | None) -> Any:
        """With several views, a tuple with the scores of each."""
        models = map(self._model.of_view, range(len(views)))
        each = [m.instance_scores(view[bag], how) for m, view in zip(models, views, strict=True)]
        return squeezed(each[0]) if len(each) == 1 else tuple(map(squeezed, each))

    def _fit_views(self, views: list[Bags], codes: Indices, costs: Floats) -> None:
        listed = self._listed(len(views))
        if len(listed) != len(views):
            raise ValueError(
                f"encoder must be one encoder or a list of {len(views)}, one per view; got "
                f"{self.encoder!r}."
            )
        self.encoders_, encodings = [], []
        for index, (encoder, view) in enumerate(zip(listed, views, strict=True)):
            with naming_view(index, len(views)):
                fitted, encoding = self._fitted(encoder, view, codes)
            self.encoders_.append(fitted)
            encodings.append(encoding)
        vectors = LinearModel(encodings, np.empty(0)).vectors(*views)
        self._model = LinearModel(encodings, fit_svms(vectors, codes, self.C, costs))

    def _fitted(self, encoder: Any, bags: Bags, codes: Indices) -> tuple[Any, Encoding]:
        if isinstance(encoder, UsersEncoding):  # a walkthrough's, which is fitted already
            return encoder.encoder, encoder
        if type(encoder) not in (VLADEncoder, FisherEncoder):  # only ours can stream the bags
            encoding = UsersEncoding(encoder, bags, codes, self.random_state)
            return encoding.encoder, encoding
        own = clone(encoder)
        if own.random_state is None:
            own.random_state = self.random_state
        vars(own).pop("positive", None)  # it gets the class numbers
        return own.fit(bags, codes), own._encoding()
