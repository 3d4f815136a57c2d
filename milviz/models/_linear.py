"""What the classifiers share that encode each bag as one vector, and train a linear SVM."""

from collections.abc import Sequence
from typing import Any

from milviz._types import Floats
from milviz.bags import Bags
from milviz.fitting import LinearModel
from milviz.models._classifier import BagClassifier
from milviz.models._encoders import VLADEncoder


class LinearClassifier(BagClassifier):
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
