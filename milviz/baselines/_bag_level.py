"""Methods that describe or compare whole bags, and classify those."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import block_diag
from sklearn.svm import SVC

from milviz._parameters import draw_seed, generator, number_or_scale, one_of, positive_number
from milviz._types import Floats, Indices, Labels
from milviz.bags import Bags, against_the_rest
from milviz.fitting import (
    QUADRATIC,
    LinearModel,
    Similarities,
    by_averaging,
    by_pooling,
    by_trying,
    classifier_origin,
    dense_bytes,
    new_classifier,
    refuse_if_too_big,
    score_instances,
    train_cce,
    train_migraph,
    train_miles,
)
from milviz.maths import cce, migraph
from milviz.maths.kernel_svm import scale_gamma
from milviz.models import BagClassifier, LinearClassifier

_BYTES_PER_SIMILARITY = 250  # MILES's solver holds several sparse copies of the matrix
_AT_ONCE = 128  # instances that miGraph predicts in one go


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


@dataclass(eq=False, repr=False, kw_only=True)
class CCE(BagClassifier):
    """Constructive clustering ensemble (Zhou and Zhang 2007): one SVM per clustering, and a vote.

    The decision value is the mean of the votes (±1), plus a share of the SVMs' mean score that
    is too small to overturn a majority. That share breaks ties and ranks bags.

    Parameters
    ----------
    cluster_counts : one clustering each; a count is lowered to the number of distinct instances.
    C : the price of each SVM's loss. Their Gaussian kernels follow the data.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds k-means.

    Attributes
    ----------
    centroids_ : one (K, d) array per clustering.
    """

    cluster_counts: Sequence[int] = tuple(range(3, 24, 2))
    C: float = 1.0

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        settings = self.cluster_counts, self.C, self.random_state, costs
        self._members = train_cce(bags, codes, *settings)
        self.centroids_ = [member.centroids for member in self._members]

    def _decide(self, bags: Bags) -> Floats:
        return cce.decide(self._members, bags)

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        """A bag's bits are the maximum of those that its instances have alone."""
        alone = [cce.bits(bag, np.arange(len(bag)), member.centroids) for member in self._members]
        ends = np.cumsum([bits.shape[1] for bits in alone])

        def decide(joined: Floats) -> Floats:
            distinct, rows = np.unique(joined, axis=0, return_inverse=True)
            each = zip(self._members, np.hsplit(distinct, ends[:-1]), strict=True)
            return cce.vote(np.array([member.scores(bits) for member, bits in each]))[rows.ravel()]

        return score_instances(bag, by_pooling(np.hstack(alone), np.maximum, decide), how)


@dataclass(eq=False, repr=False, kw_only=True)
class MILES(LinearClassifier):
    """MILES (Chen, Bi and Wang 2006): a sparse linear SVM on similarities to all instances.

    Parameters
    ----------
    gamma : how fast similarity falls with squared distance; "scale" is as in `MILIS`.
    C : the price of the hinge loss against ||w||₁; smaller keeps fewer prototypes.
    max_memory_gb : refuse data that would need more.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : unused; accepted so that methods can be swapped.

    Attributes
    ----------
    prototypes_ : (n_kept, d), the instances with a weight other than zero, as rescaled.
    coef_, intercept_ : their weights, one row per two-class problem, and the biases.
    gamma_ : the value used.
    """

    gamma: float | str = "scale"
    C: float = 1.0

    _why_large = QUADRATIC

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        generator(self.random_state)  # unused, but checked like any other parameter
        models = [train_miles(bags, p, self.gamma, self.C, costs) for p in against_the_rest(codes)]
        self.gamma_, self.prototypes_ = models[0].gamma, np.vstack([m.prototypes for m in models])
        if not len(self.prototypes_) and np.ptp(bags.instances, axis=0).any():
            message = "MILES kept no prototype, so it gives every bag one label. Raise C."
            warnings.warn(message, stacklevel=4)
        own = block_diag(*(model.weights[None, :-1] for model in models))  # a row for each problem
        weights = np.column_stack([own, [model.weights[-1] for model in models]])
        self._model = LinearModel([Similarities(self.prototypes_, self.gamma_)], weights)

    def _bytes_needed(self, bags: Bags) -> float:
        return _BYTES_PER_SIMILARITY * bags.n_instances * len(bags) + 4 * dense_bytes(bags)


@dataclass(eq=False, repr=False, kw_only=True)
class MiGraph(BagClassifier):
    """miGraph (Zhou, Sun and Li 2009): an SVM on weighted means of a kernel between instances.

    Parameters
    ----------
    gamma : of the Gaussian kernel; "scale" follows the distances between instances.
    C : the price of the SVM's loss. Means of kernels differ little, so the default is large.
    max_memory_gb : refuse data that would need more.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : unused; accepted so that methods can be swapped.

    Attributes
    ----------
    gamma_ : the value used.
    """

    gamma: float | str = "scale"
    C: float = 100.0

    _why_large = QUADRATIC

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        generator(self.random_state)  # unused, but checked like any other parameter
        self._model = train_migraph(bags.stacked(), codes, self.gamma, self.C, costs)
        self.gamma_ = self._model.gamma

    def _decide(self, bags: Bags) -> Floats:
        scores = []
        for few in bags.batches(_AT_ONCE, _AT_ONCE):  # so that any number can be predicted
            needed = _kernel_bytes(few, Bags(*self._model.graphs[:2]))
            refuse_if_too_big("MiGraph", needed, self.max_memory_gb, QUADRATIC)
            scores.append(migraph.decide(self._model, few))
        return np.vstack(scores)

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        """By default, an instance's weight times its score alone. These add up to the bag's."""
        if how in (None, "alone"):
            alone = self._decide(Bags.of_one_each(bag))
            return alone if how else alone * migraph.instance_weights(bag)[:, None]
        return score_instances(bag, by_trying(bag, self._decide, self._model.weights[-1]), how)

    def _bytes_needed(self, bags: Bags) -> float:
        return _kernel_bytes(bags, bags) + 4 * dense_bytes(bags)


def _kernel_bytes(bags: Bags, training: Bags) -> int:
    kernels = bags.n_instances * (training.n_instances + 2 * len(training))
    return 8 * max(kernels, int(bags.sizes.max()) ** 2)
