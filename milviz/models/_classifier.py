"""What all bag classifiers share: the input check, labels, rescaling and prediction."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from milviz._types import Floats, Indices, Labels, Seed
from milviz.bags import (
    Bags,
    Layout,
    bag_costs,
    check_bags,
    check_labels,
    check_order,
    class_numbers,
    pandas_index,
    positive_note,
    refuse_unlabelled,
)
from milviz.datasets import BagData, Recipe
from milviz.fitting import fit_rescaling


class BagEstimator(BaseEstimator):  # type: ignore[misc]
    _made_by: Recipe | None = None  # how the training bags were made, if they came as a data set

    def __getstate__(self) -> dict[str, Any]:
        """Checkpoints know an estimator by this, so parameters newer than they are stay out."""
        state = super().__getstate__().items()
        return {k: v for k, v in state if v is not None or k not in ("positive", "class_weight")}


@dataclass(eq=False, repr=False, kw_only=True)
class BagClassifier(ClassifierMixin, BagEstimator):  # type: ignore[misc]
    """Subclasses see checked, rescaled bags; class numbers, of which 1 is positive if there are
    two; and the cost of an error on each bag.

    Their scores have one column for two classes, high for positive, and otherwise one per class.
    """

    positive: Any = None
    class_weight: Any = None
    standardize: bool | str = True
    random_state: Seed = None

    @property
    def _is_one_sided(self) -> bool:
        """Whether the predictions depend on which class is positive."""
        return False

    @property
    def positive_(self) -> Any:
        """Of two classes, the one that was taken as positive; of more, None."""
        if len(self.classes_) > 2:
            return None
        return self.classes_.tolist()[1 if self._sign > 0 else 0]

    def fit(self, bags: Any, y: Any = None) -> Self:
        """Learn from a data set, or from a sequence of (n_i, d) arrays and one label per bag."""
        positive, made_by = self.positive, None
        if isinstance(bags, BagData):
            data = bags
            bags, y, made_by = data.bags, data.y if y is None else y, data._made_by
            is_settled = len(np.unique(data.y)) == 2 and not data.positive_note
            if positive is None and is_settled and np.array_equal(y, data.y):
                positive = data.positive
        views = self._check(bags, None)
        labels = check_labels(y, views[0])
        classes, codes = np.unique(labels), class_numbers(labels, positive)
        costs = bag_costs(labels, self.class_weight)
        self.__dict__.pop("classes_", None)  # a fit that fails leaves the model unfitted, not mixed
        self._note, self._made_by = positive_note(labels, positive), made_by
        if self._note and self._is_one_sided:
            warnings.warn(self._note, stacklevel=2)
        self._sign = -1 if codes[labels == classes[0]][0] else 1  # from our scores to classes_[1]'s
        energy = getattr(self, "pca_energy", None)
        self._rescalings = [fit_rescaling(view, self.standardize, energy) for view in views]
        self._fit_views(self._rescaled(views), codes, costs)
        self._layouts = [view.layout for view in views]
        describe_input(self, self._layouts)
        self.classes_ = classes
        return self

    def decision_function(self, bags: Any) -> Floats:
        """(n_bags,), positive for ``classes_[1]``; with more classes, (n_bags, n_classes)."""
        scores = _squeezed(self._decide(*self._prepare(bags)))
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
        y = X.y if y is None else y
        refuse_unlabelled(y)
        check_order("y", y, pandas_index(X))
        return float(super().score(X, y, sample_weight))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _check(self, bags: Any, layouts: Sequence[Layout] | None) -> list[Bags]:
        """The views of the bags. All classifiers but `MultiView` take one."""
        return [check_bags(bags, trained=layouts[0] if layouts else None, to_compute=True)]

    def _rescaled(self, views: list[Bags]) -> list[Bags]:
        return [scale.apply(view) for scale, view in zip(self._rescalings, views, strict=True)]

    def _prepare(self, bags: Any) -> list[Bags]:
        check_is_fitted(self)
        if isinstance(bags, BagData):
            if self._made_by and bags._made_by:
                self._made_by.check(bags._made_by)
            bags = bags.bags
        return self._rescaled(self._check(bags, self._layouts))

    def _fit_views(self, views: list[Bags], codes: Indices, costs: Floats) -> None:
        self._fit(views[0], codes, costs)

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        raise NotImplementedError

    def _decide(self, bags: Bags) -> Floats:
        raise NotImplementedError


class Scores(list[Floats]):
    """Instance scores, an array per bag, that know which class each of their columns speaks for."""

    classes: list[Any]


class InstanceScorer(BagClassifier):
    """A bag classifier that can also say which instances mattered."""

    def instance_scores(self, bags: Any) -> list[Floats]:
        """One array per bag, (n_i,) or (n_i, n_classes); high where an instance speaks for a class.

        Of two classes that is the `positive` one, even where it is not ``classes_[1]``. For a
        method that turns bags into vectors, this is how far the bag's score for the class drops
        when the instance is left out (for a bag of one, down to the bias).
        """
        (prepared,) = self._prepare(bags)
        if self._note and not self._is_one_sided:
            warnings.warn(self._note, stacklevel=2)
        scores = Scores(_squeezed(self._score_instances(prepared[i])) for i in range(len(prepared)))
        scores.classes = self.classes_.tolist() if self.positive_ is None else [self.positive_]
        return scores

    def _score_instances(self, bag: Floats) -> Floats:
        raise NotImplementedError


def describe_input(estimator: Any, layouts: Sequence[Layout]) -> None:
    """Set scikit-learn's `n_features_in_` and, for DataFrames, `feature_names_in_`."""
    vars(estimator).pop("feature_names_in_", None)
    if len(layouts) == 1 and layouts[0][1]:
        estimator.feature_names_in_ = np.array(layouts[0][1], dtype=object)
    estimator.n_features_in_ = sum(width for width, _ in layouts)


def _squeezed(scores: Floats) -> Floats:
    return scores[:, 0] if scores.shape[1] == 1 else scores
