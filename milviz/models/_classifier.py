"""What all bag classifiers share: the input check, labels, rescaling and prediction."""

import copy
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from milviz._parameters import one_of
from milviz._types import Floats, Indices, Labels, Mask, Seed
from milviz.bags import (
    Bags,
    Schema,
    are_made_up,
    bag_costs,
    check_bags,
    check_labels,
    class_numbers,
    customary_positive,
    in_bag_order,
    pandas_index,
    positive_note,
    refuse_unknown_labels,
)
from milviz.datasets import BagData
from milviz.fitting import DENSE, KINDS, dense_bytes, fit_rescaling, misfit, refuse_if_too_big

_BATCH_BAGS, _BATCH_NUMBERS = 256, 2_000_000  # predicted at a time, so that any number can be


@dataclass(eq=False, repr=False, kw_only=True)
class BagClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Subclasses see checked, rescaled bags; class numbers, of which 1 is positive if there are
    two; and the cost of an error on each bag.

    Their scores have one column for two classes, high for positive, and otherwise one per class.
    """

    positive: Any = None
    class_weight: Any = None
    standardize: bool | str = "auto"
    max_memory_gb: float = 2.0
    random_state: Seed = None

    _why_large: ClassVar[str] = DENSE

    @property
    def _is_one_sided(self) -> bool:
        """Whether the predictions depend on which class is positive."""
        return False

    @property
    def _objective(self) -> float | None:
        """What training lowered, where it can be compared between the two ways round."""
        return None

    @property
    def positive_(self) -> Any:
        """Of two classes, the one that was taken as positive; of more, None."""
        if len(self.classes_) > 2:
            return None
        return self.classes_.tolist()[1 if self._sign > 0 else 0]

    def fit(self, bags: Any, y: Any = None) -> Self:
        """Learn from a data set, or from a sequence of (n_i, d) arrays and one label per bag."""
        views = self._check(bags, None)
        labels, positive = labels_and_positive(bags, y, views[0], self.positive)
        classes, codes = np.unique(labels), class_numbers(labels, positive)
        costs = bag_costs(labels, self.class_weight)
        self.__dict__.pop("classes_", None)  # a fit that fails leaves the model unfitted, not mixed
        rescaled = self._fit_rescalings(views)
        self._has_guessed_positive = positive is None and len(classes) == 2
        self._sign = -1 if codes[labels == classes[0]][0] else 1  # from our scores to classes_[1]'s
        if self._has_guessed_positive and self._is_one_sided:
            self._fit_both_ways(rescaled, codes, costs)
        else:
            self._fit_views(rescaled, codes, costs)
        remember_input(self, [view.schema for view in views])
        self.classes_ = classes
        return self

    def decision_function(self, bags: Any) -> Floats:
        """(n_bags,), positive for ``classes_[1]``; with more classes, (n_bags, n_classes)."""
        views = self._prepare(bags)
        batches: Iterable[Sequence[Bags]] = [views]
        if len(views) == 1:
            n_instances = 1 + _BATCH_NUMBERS // views[0].n_features
            batches = ([batch] for batch in views[0].batches(n_instances, _BATCH_BAGS))
        scores = squeezed(np.vstack([self._decide(*batch) for batch in batches]))
        return scores if self._sign > 0 else np.finfo(float).tiny - scores  # a tie stays negative

    def predict(self, bags: Any) -> Labels:
        """One of the training labels for each bag."""
        scores = self.decision_function(bags)
        codes = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        labels: Labels = self.classes_[codes]
        return labels

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of the bags that are predicted rightly."""
        if y is None and not isinstance(X, BagData):
            raise ValueError("y is missing. Pass one label per bag.")
        y = X.y if y is None else in_bag_order("y", y, pandas_index(X))
        predicted = self.predict(X)
        refuse_unknown_labels(y, self.classes_, "these")
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

    def instance_scores(self, bags: Any, how: str | None = None) -> list[Floats]:
        """One array per bag, (n_i,) or (n_i, n_classes); high where an instance speaks for a class.

        Of two classes that is `positive_`, even where it is not ``classes_[1]``.

        how : "shapley" shares the bag's score among its instances; "removal" is how far that
            score falls without the instance; "alone" is its score as a bag by itself. None is the
            method's own score of an instance if it has one, and otherwise "shapley".
        """
        how, views = one_of("how", how, (None, *KINDS)), self._prepare(bags)
        is_text = self.classes_.dtype.kind == "U"
        if self._has_guessed_positive and is_text and not self._is_one_sided:
            other, guess = self.classes_.tolist()
            warnings.warn(positive_note(guess, other), stacklevel=2)
        scores = Scores(self._scores_of_bag(views, bag, how) for bag in range(len(views[0])))
        scores.classes = self.classes_.tolist() if self.positive_ is None else [self.positive_]
        return scores

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _check(self, bags: Any, schemas: Sequence[Schema] | None) -> list[Bags]:
        """The views of the bags. All classifiers but `MultiView` take one."""
        return [check_bags(bags, trained=schemas[0] if schemas else None, to_compute=True)]

    def _fit_rescalings(self, views: list[Bags]) -> list[Bags]:
        """The rescaled views, if there is the memory to rescale them and to learn from them."""
        name, energy = type(self).__name__, getattr(self, "pca_energy", None)
        self._rescalings, rescaled = [], []
        for view in views:
            if energy is None:
                refuse_if_too_big(
                    name, self._bytes_needed(view), self.max_memory_gb, self._why_large
                )
            elif view.is_sparse:
                for_pca = 32 * view.n_features * min(view.n_features, view.n_instances)
                refuse_if_too_big(name, for_pca, self.max_memory_gb, DENSE)
            self._rescalings.append(fit_rescaling(view, self.standardize, energy))
            rescaled.append(self._rescalings[-1].apply(view))
            needed = self._bytes_needed(rescaled[-1])
            refuse_if_too_big(name, needed, self.max_memory_gb, self._why_large)
        return rescaled

    def _bytes_needed(self, bags: Bags) -> float:
        """To fit. Dense bags show that the user has the memory for a few copies of them."""
        return 3 * dense_bytes(bags) if bags.is_sparse else 0

    def _fit_both_ways(self, views: list[Bags], codes: Indices, costs: Floats) -> None:
        """With each class as the positive one in turn. The better fit is kept."""
        swapped = copy.copy(self)
        swapped._sign = -1
        self._fit_views(views, codes, costs)
        swapped._fit_views(views, 1 - codes, costs)
        if swapped._misfit(views, codes == 0) < self._misfit(views, codes == 1):
            self.__dict__.update(vars(swapped))

    def _misfit(self, views: list[Bags], positive: Mask) -> tuple[float, float]:
        return misfit(self._decide(*views)[:, 0], positive, self._objective)

    def _prepare(self, bags: Any) -> list[Bags]:
        check_is_fitted(self)
        views = self._check(bags, self._schemas)
        return [scale.apply(view) for scale, view in zip(self._rescalings, views, strict=True)]

    def _fit_views(self, views: list[Bags], codes: Indices, costs: Floats) -> None:
        self._fit(views[0], codes, costs)

    def _scores_of_bag(self, views: list[Bags], bag: int, how: str | None) -> Any:
        return squeezed(self._score_instances(views[0][bag], how))

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        raise NotImplementedError

    def _decide(self, bags: Bags) -> Floats:
        raise NotImplementedError

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        raise NotImplementedError


class Scores(list[Floats]):
    """Instance scores, an array per bag, that know which class each of their columns speaks for."""

    classes: list[Any]


def labels_and_positive(given: Any, y: Any, bags: Bags, positive: Any) -> tuple[Labels, Any]:
    """The checked labels; and the positive one of two, or None where nothing settles that."""
    data = given if isinstance(given, BagData) else None
    labels = check_labels(data.y if data and y is None else y, bags)
    if positive is None and len(np.unique(labels)) == 2:
        is_own = data is not None and np.array_equal(labels, data.y)
        positive = data._settled_positive if data and is_own else customary_positive(labels)
    return labels, positive


def remember_input(estimator: Any, schemas: list[Schema]) -> None:
    """Keep what it learnt from, also as scikit-learn's `n_features_in_` and `feature_names_in_`."""
    estimator._schemas, names = schemas, schemas[0].feature_names
    vars(estimator).pop("feature_names_in_", None)
    if len(schemas) == 1 and names and not are_made_up(names):
        estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator.n_features_in_ = sum(schema.n_features for schema in schemas)


def squeezed(scores: Floats) -> Floats:
    return scores[:, 0] if scores.shape[1] == 1 else scores
