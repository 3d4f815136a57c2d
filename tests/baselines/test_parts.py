"""Baselines built on scikit-learn's parts give those parts what they need."""

import warnings

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, NuSVC

from milviz import MiVLAD
from milviz.baselines import CCE, MIBoosting, MIWrapper, SimpleMI

OVO = {"decision_function_shape": "ovo"}


def counts(n_classes):
    y = np.arange(10 * n_classes) % n_classes
    return np.random.default_rng(0).poisson(2 + 6 * np.eye(5)[y, None], (len(y), 6, 5)), y


@pytest.mark.parametrize("n_classes", [3, 4])
@pytest.mark.parametrize(
    "svm", [SVC(**OVO), make_pipeline(NuSVC(**OVO)), BaggingClassifier(SVC(**OVO))]
)
def test_scores_for_pairs_of_classes_are_not_taken_for_classes(svm, n_classes):
    bags, y = counts(n_classes)
    model = SimpleMI(classifier=svm, random_state=0).fit(bags, y)
    assert model.predict(bags).tolist() == model.decision_function(bags).argmax(1).tolist() == [*y]


def test_a_classifier_keeps_its_own_threshold():
    bags, y = counts(2)
    never = FixedThresholdClassifier(LogisticRegression(), threshold=1.0)
    model = SimpleMI(classifier=never, positive="a").fit(bags, np.where(y, "a", "b"))
    assert set(model.predict(bags)) == {"b"}


@pytest.mark.parametrize("method", [SimpleMI, MIWrapper, MIBoosting])
def test_unstandardised_counts_reach_the_classifier_as_they_are(method):
    bags, y = counts(2)
    assert method(classifier=MultinomialNB(), standardize=False).fit(bags, y).score(bags, y) == 1


@pytest.mark.parametrize("method", [SimpleMI, MIWrapper])
def test_the_default_classifier_can_be_used_on_unstandardised_values(method):
    bags, y = counts(2)
    model = method(standardize=False, random_state=0).fit(bags + 50, y)
    assert model.classifier_.score(bags.mean(axis=1) + 50, y) == 1


@pytest.mark.parametrize("model", [CCE(), MiVLAD(max_instances=50)])
def test_the_kmeans_warning_of_windows_is_not_passed_on(model, monkeypatch):
    monkeypatch.setattr(KMeans, "_check_mkl_vcomp", lambda self, *_: self._warn_mkl_vcomp(1))
    with warnings.catch_warnings(record=True, action="always") as said:
        model.fit(*counts(2))
        KMeans(2).fit(np.eye(3))
    assert len(said) == 1
