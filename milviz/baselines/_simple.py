"""Simple-MI: a bag is its mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.svm import SVC

from milviz._parameters import draw_seed, number_or_scale, one_of, positive_number
from milviz._types import Floats, Indices, Labels
from milviz.bags import Bags
from milviz.fitting import (
    by_averaging,
    by_pooling,
    classifier_origin,
    new_classifier,
    score_instances,
)
from milviz.maths.kernel_svm import scale_gamma
from milviz.models import BagClassifier


@dataclass(eq=False, repr=False, kw_only=True)
class SimpleMI(BagClassifier):
    """Simple-MI (Dong 2006): summarise each bag in one vector, then use any classifier.

    Parameters
    ----------
    summary : "mean", or "minmax" for each feature's least and greatest value.
    classifier : any scikit-learn classifier; None is an SVM with a Gaussian kernel.
    gamma, C : of that default SVM; "scale" follows the distances between the summaries.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds a classifier that has no seed of its own.

    Attributes
    ----------
    classifier_ : the fitted classifier.
    """

    summary: str = "mean"
    classifier: Any = None
    gamma: float | str = "scale"
    C: float = 10.0

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        self._summary = one_of("summary", self.summary, ("mean", "minmax"))
        self._origin = classifier_origin(self.classifier, bags)
        vectors = self._summarise(bags)
        gamma = number_or_scale("gamma", self.gamma) or scale_gamma(vectors)
        svm = SVC(C=positive_number("C", self.C), gamma=gamma)
        given = svm if self.classifier is None else self.classifier
        needs = "decision_function" if hasattr(given, "decision_function") else "predict_proba"
        weights = {} if self.class_weight is None else {"sample_weight": costs}
        seed = draw_seed(self.random_state)
        self.classifier_ = new_classifier(given, seed, weighted=bool(weights), needs=needs)
        self.classifier_.fit(vectors, codes, **weights)

    def predict(self, bags: Any) -> Labels:
        if self.classifier is None:
            return super().predict(bags)
        vectors = self._summarise(*self._prepare(bags))  # it may have a threshold of its own
        by_code = self.classes_ if self._sign > 0 else self.classes_[::-1]
        return np.asarray(by_code[self.classifier_.predict(vectors)])

    def _summarise(self, bags: Bags) -> Floats:
        points = bags.instances - self._origin
        if self._summary == "mean":
            return bags.means(points)
        return np.hstack([-bags.maxima(-points), bags.maxima(points)])

    def _decide(self, bags: Bags) -> Floats:
        return self._classify(self._summarise(bags))

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        points = bag - self._origin
        if self._summary == "mean":
            return score_instances(bag, by_averaging(points, decide=self._classify), how)
        signs = np.repeat([-1, 1], points.shape[1])  # the minimum is minus the maximum of -x
        terms = signs * np.hstack([points, points])
        toggled = by_pooling(terms, np.maximum, lambda maxima: self._classify(signs * maxima))
        return score_instances(bag, toggled, how)

    def _classify(self, vectors: Floats) -> Floats:
        if hasattr(self.classifier_, "decision_function"):
            return np.reshape(self.classifier_.decision_function(vectors), (len(vectors), -1))
        probabilities = self.classifier_.predict_proba(vectors)
        centred: Floats = probabilities - 1 / probabilities.shape[1]
        return centred[:, 1:] if probabilities.shape[1] == 2 else centred
