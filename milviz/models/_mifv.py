"""miFV as an estimator."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.fitting import (
    FISHER_BLOCKS,
    MAX_INSTANCES,
    LinearModel,
    embedding_steps,
    fit_mixture,
    fit_svms,
    kept_entries,
)
from milviz.maths import mifv
from milviz.models._encoders import FisherEncoder
from milviz.models._linear import LinearClassifier, vector_bytes
from milviz.models._saving import Arrays, Saveable


@dataclass(eq=False, repr=False)
class MiFV(LinearClassifier, Saveable):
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

    def _bytes_needed(self, bags: Bags) -> float:
        return vector_bytes(bags, [FisherEncoder._like(self)])

    def _arrays(self) -> Arrays:
        return {"weights": self._model.weights, **self.encoder_._arrays()}

    def _from_arrays(self, arrays: Arrays) -> None:
        self.encoder_ = FisherEncoder._like(self)._from_arrays(arrays)
        self._model = LinearModel([self.encoder_._encoding()], arrays["weights"])
