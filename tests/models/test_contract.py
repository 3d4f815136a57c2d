"""What scikit-learn's users expect of every estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from milviz import MiVLAD


def test_clone_and_pickle_give_the_same_numbers(estimator, make_bags, output):
    bags, y = make_bags()
    parameters = estimator.get_params()
    assert estimator.fit(bags, y) is estimator
    assert estimator.get_params() == parameters
    assert estimator.n_features_in_ == 3
    for copy in (clone(estimator).fit(bags, y), pickle.loads(pickle.dumps(estimator))):
        assert_allclose(output(copy, bags), output(estimator, bags), atol=1e-12)


def test_use_before_fit_is_refused(estimator, make_bags, output):
    with pytest.raises(NotFittedError):
        output(estimator, make_bags()[0])


@pytest.mark.slow
def test_a_second_fit_forgets_the_first(estimator, make_bags, output):
    bags, y = make_bags()
    expected = output(clone(estimator).fit(bags, y), bags)
    estimator.fit([bag[:, 1:] for bag in make_bags(seed=1)[0]], y)
    assert_allclose(output(estimator.fit(bags, y), bags), expected, atol=1e-12)


def test_the_users_bags_are_neither_changed_nor_kept(estimator, make_bags, output):
    bags, y = make_bags()
    expected = output(estimator.fit(bags, y), bags)
    assert_array_equal(np.vstack(bags), np.vstack(make_bags()[0]))
    for bag in bags:
        bag[:] = 0
    assert_allclose(output(estimator, make_bags()[0]), expected, atol=1e-12)


def test_a_bags_answer_ignores_other_bags_and_instance_order(estimator, make_bags, output):
    estimator.fit(*make_bags())
    unseen = make_bags(6, seed=1)[0]
    alone = [output(estimator, [bag[::-1]])[0] for bag in unseen]
    assert_allclose(alone, output(estimator, unseen), atol=1e-6)


def test_cross_validation_is_stratified_and_takes_roc_auc(classifier, make_bags):
    bags, y = make_bags(24)
    order = np.argsort(y)  # unstratified halves would each hold one class
    scores = cross_val_score(
        classifier, [bags[i] for i in order], y[order], cv=2, scoring="roc_auc", error_score="raise"
    )
    assert scores.mean() > 0.9


@pytest.mark.slow
def test_grid_search_over_a_pipeline(classifier, make_bags):
    bags, y = make_bags(24)
    pipeline = make_pipeline(FunctionTransformer(), classifier)
    grid = {f"{pipeline.steps[-1][0]}__standardize": [True, False]}
    search = GridSearchCV(pipeline, grid, cv=StratifiedKFold(2), error_score="raise").fit(bags, y)
    assert search.score(*make_bags(seed=1)) > 0.85


def test_an_encoder_feeds_any_classifier(encoder, make_bags):
    pipeline = make_pipeline(encoder, LogisticRegression(C=100))
    assert cross_val_score(pipeline, *make_bags(40), cv=2, error_score="raise").mean() > 0.8


@pytest.mark.parametrize(
    "names", [(-1, 1), (1, 2), (False, True), ("musk", "非麝香"), (0.5, 2.5)], ids=str
)
def test_any_labels_come_back(make_bags, names):
    classifier = MiVLAD(random_state=0)  # all share this code
    bags, y = make_bags()
    labels = np.array(names)[y]
    predicted = classifier.fit(bags, labels.tolist()).predict(bags)
    assert predicted.dtype == labels.dtype
    assert np.mean(predicted == labels) > 0.8
    assert_array_equal(classifier.classes_, names)
    assert_array_equal(predicted == names[1], classifier.decision_function(bags) > 0)


def test_labels_in_a_series_are_taken_by_position(classifier, make_bags):
    bags, y = make_bags()
    labels = pd.Series(np.array(["a", "b"])[y], index=np.arange(len(y))[::-1], dtype="category")
    assert classifier.fit(bags, labels).score(bags, labels) > 0.8


def test_more_than_two_classes(classifier, make_bags):
    bags, y = make_bags(24, n_classes=3)
    names = np.array(["a", "b", "c"])
    unseen, truth = make_bags(12, n_classes=3, seed=1)
    scores = classifier.fit(bags, names[y]).decision_function(unseen)
    assert scores.shape == (12, 3)
    assert_array_equal(classifier.predict(unseen), names[scores.argmax(axis=1)])
    assert classifier.score(unseen, names[truth]) > 0.8


@pytest.mark.parametrize(("n_classes", "columns"), [(2, ()), (3, (3,))])
@pytest.mark.slow
def test_instance_scores_give_one_array_per_bag(scorer, make_bags, n_classes, columns):
    unseen = make_bags(4, sizes=(1, 5))[0]
    scores = scorer.fit(*make_bags(18, n_classes)).instance_scores(unseen)
    assert [s.shape for s in scores] == [(len(bag), *columns) for bag in unseen]
    assert np.isfinite(np.concatenate(scores)).all()
