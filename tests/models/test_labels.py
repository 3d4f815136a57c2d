"""What labels are called, and how common they are, must not decide the answer."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from milviz import (
    MILIS,
    AttentionMIL,
    FisherEncoder,
    MiFV,
    MiVF,
    MiVLAD,
    MultiView,
    VLADEncoder,
    datasets,
)
from milviz.baselines import CCE, EMDD, MILES, MIBoosting, MiSVM, MIWrapper

pytestmark = pytest.mark.filterwarnings("error")
DATA, UNSEEN = datasets.toy("witness", 16), datasets.toy("witness", 10, random_state=5).bags
TEXT = np.where(DATA.y, "cancer", "healthy")


def first_positives(bags, y, n_clusters, rng):
    return bags[list(y).index(1)][:n_clusters]


class PositiveMean:
    def fit(self, bags, y):
        self.mean = np.vstack([bag for bag, label in zip(bags, y, strict=True) if label]).mean(0)

    def transform(self, bags):
        return [np.abs(bag - self.mean).max(axis=0) for bag in bags]


ONE_SIDED = [
    MILIS(),
    MILIS(start=lambda bags, y: y),
    MiSVM(),
    AttentionMIL("max"),
    EMDD(max_starts=4),
    MiVLAD(3, codebook="representatives"),
    MiVF(codebook=first_positives),
    MultiView(VLADEncoder(3, codebook="representatives")),
    MultiView(PositiveMean()),
]


def check_same_as_one_and_zero(model, negative, positive):
    plain = clone(model).set_params(random_state=0).fit(DATA.bags, DATA.y)
    names = np.array([negative, positive])
    named = clone(plain).set_params(positive=positive).fit(DATA.bags, names[DATA.y])
    assert named.classes_.tolist() == sorted(names.tolist())
    assert_array_equal(named.predict(UNSEEN), names[plain.predict(UNSEEN)])
    sign = 1 if positive > negative else -1
    assert_allclose(
        named.decision_function(UNSEEN), sign * plain.decision_function(UNSEEN), 0, 1e-9
    )
    if hasattr(plain, "coef_"):
        assert_allclose(named.coef_, sign * plain.coef_)
        assert_allclose(named.intercept_, sign * plain.intercept_)
    if hasattr(plain, "instance_scores"):
        assert_allclose(named.instance_scores(UNSEEN), plain.instance_scores(UNSEEN))


@pytest.mark.parametrize("names", [("healthy", "cancer"), ("阴性", "阳性")])
@pytest.mark.slow
def test_every_classifier_follows_positive(classifier, names):
    check_same_as_one_and_zero(classifier, *names)


@pytest.mark.parametrize("model", ONE_SIDED)
def test_one_sided_methods_follow_positive_or_train_both_ways(model):
    check_same_as_one_and_zero(model, "healthy", "cancer")
    model = clone(model).set_params(random_state=0)
    unsettled = clone(model).fit(DATA.bags, TEXT)
    told = clone(model).set_params(positive=unsettled.positive_).fit(DATA.bags, TEXT)
    assert_array_equal(unsettled.decision_function(DATA.bags), told.decision_function(DATA.bags))
    other = clone(model).set_params(positive=next(iter(set(TEXT) - {unsettled.positive_})))
    assert unsettled.score(DATA.bags, TEXT) >= other.fit(DATA.bags, TEXT).score(DATA.bags, TEXT)


@pytest.mark.slow
def test_a_method_that_says_nothing_gives_the_same_labels_either_way(classifier):
    with warnings.catch_warnings(record=True, action="always") as said:
        taken = classifier.fit(DATA.bags, TEXT).predict(UNSEEN)
    chosen = classifier.set_params(positive="cancer").fit(DATA.bags, TEXT).predict(UNSEEN)
    assert said or taken.tolist() == chosen.tolist()


@pytest.mark.parametrize("model", [MiFV(), MILES()])
def test_instance_scores_say_which_class_they_speak_for(model):
    model.fit(DATA.bags, TEXT)
    with pytest.warns(UserWarning, match="positive='cancer'"):
        model.instance_scores(UNSEEN)


def test_a_tie_is_negative_and_has_that_sign():
    bags, y = [[[0.0]], [[0.0]]], ["cancer", "healthy"]
    model = MIWrapper(classifier=LogisticRegression(), positive="cancer").fit(bags, y)
    assert model.predict(bags).tolist() == ["healthy"] * 2
    assert (model.decision_function(bags) > 0).all()


def test_an_encoder_in_a_pipeline_follows_positive():
    encoder = VLADEncoder(codebook=first_positives, positive="cancer")
    make_pipeline(encoder, LogisticRegression()).fit(DATA.bags, TEXT)
    assert_array_equal(encoder.centroids_, first_positives(DATA.bags, DATA.y, 2, None))
    with pytest.warns(UserWarning, match="positive='cancer'"):
        encoder.set_params(positive=None).fit(DATA.bags, TEXT)
    MultiView(FisherEncoder()).fit(DATA.bags, TEXT)


@pytest.mark.parametrize(
    ("positive", "y", "message"),
    [
        ("Cancer", TEXT, "positive must be one of 'cancer', 'healthy'; got 'Cancer'"),
        ("1", DATA.y, "positive must be one of 0, 1"),
        (["cancer"], TEXT, "positive must be"),
        (2, np.arange(16) % 3, "needs two classes"),
    ],
)
def test_a_positive_that_is_not_one_of_two_labels_is_refused(positive, y, message):
    with pytest.raises(ValueError, match=message):
        MiVLAD(positive=positive).fit(DATA.bags, y)


def rare_positives(seed):
    data = datasets.toy("witness", 120, random_state=seed)
    return data.subset([*np.flatnonzero(data.y)[:3], *np.flatnonzero(1 - data.y)])


@pytest.mark.parametrize("model", [MiVLAD(), MIWrapper(), CCE(), MIBoosting()])
@pytest.mark.slow
def test_balanced_weights_find_a_rare_class(model):
    unseen = datasets.toy("witness", 100, random_state=9)
    plain, balanced = (
        np.mean(
            [
                clone(model)
                .set_params(class_weight=weight, random_state=0)
                .fit(data.bags, data.y)
                .score(unseen.bags, unseen.y)
                for data in map(rare_positives, range(3))
            ]
        )
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.05


@pytest.mark.slow
def test_weights_go_by_label_and_balanced_evens_the_classes(classifier):
    data = datasets.toy("witness", 40).subset([*range(8), *range(8, 40, 2)])
    bags, text = data.bags, np.where(data.y, "cancer", "healthy")

    def scores(weight):
        model = classifier.set_params(positive="cancer", class_weight=weight).fit(bags, text)
        return model.decision_function(UNSEEN)

    assert_allclose(scores("balanced"), scores({"cancer": 3, "healthy": 0.6}))
    assert_allclose(scores(None), scores({"cancer": 1}))
    with warnings.catch_warnings(action="ignore"):  # MILES keeps no prototype
        assert not np.allclose(scores(None), scores({"cancer": 0.01}))


@pytest.mark.parametrize("n_bags", [20, 400])  # the exact solver, and conjugate gradients
def test_a_weight_of_two_is_like_giving_those_bags_twice(n_bags):
    rng = np.random.default_rng(0)
    bags, y = rng.normal(size=(n_bags, 3, 50)), np.arange(n_bags) % 2
    model = MiVLAD(codebook=rng.normal(size=(2, 50)), standardize=False)
    twice = clone(model).fit([*bags, *bags[y == 1]], [*y, *y[y == 1]])
    assert_allclose(model.set_params(class_weight={1: 2}).fit(bags, y).coef_, twice.coef_, 0, 1e-3)


def test_milis_still_lowers_its_objective_with_weights():
    data = rare_positives(0)
    history = MILIS(class_weight="balanced").fit(data.bags, data.y).objective_history_
    assert len(history) > 2
    assert (np.diff(history) <= 0).all()


@pytest.mark.parametrize("weight", ["even", 3, [1, 2], {"1": 2}, {1: 0}, {1: np.nan}, {1: "2"}])
def test_bad_weights_are_refused(weight):
    with pytest.raises(ValueError, match="class_weight"):
        MiVLAD(class_weight=weight).fit(DATA.bags, DATA.y)


@pytest.mark.parametrize(
    "y", [np.linspace(4, 8, 16), np.arange(16) + 40, np.arange(16) % 11 / 10, [0.5] * 14 + [1, 2]]
)
def test_measurements_are_refused_as_labels_and_the_advice_works(y):
    classifier = MiVLAD(random_state=0)  # all share this check
    with pytest.raises(ValueError, match="continuous") as refusal:
        classifier.fit(DATA.bags, y)
    cut = float(str(refusal.value).split("y > ")[1].split()[0])
    assert len(MiVLAD().fit(DATA.bags, np.array(y) > cut).classes_) == 2


@pytest.mark.parametrize("y", [np.arange(16) % 3 + 0.5, np.arange(16) % 10, [*"abcdefghijklmnop"]])
def test_several_classes_are_not_taken_for_measurements(y):
    assert set(MiVLAD().fit(DATA.bags, y).classes_) == set(y)


@pytest.mark.parametrize("model", [MiVLAD(), MultiView()])
def test_two_series_are_paired_by_the_names_of_their_bags(model):
    index = [f"slide {i}" for i in range(16)]
    bags, y = pd.Series(DATA.bags, index), pd.Series(DATA.y, index)[::-1]
    assert model.fit(bags, y).score(DATA.bags, DATA.y) == model.score(bags, y) > 0.9


@pytest.mark.parametrize("model", [MiVLAD(), MultiView()])
def test_two_numbered_series_in_different_orders_are_noticed(model):
    bags, y = pd.Series(DATA.bags), pd.Series(DATA.y)[::-1]
    for use in (model.fit, model.score):
        with pytest.warns(UserWarning, match="different orders"):
            use(bags, y)
        with pytest.warns(UserWarning, match="different orders"):
            use(bags.iloc[:12], y.iloc[:12].to_frame())  # as cross-validation cuts them
    assert model.fit(bags, y.loc[bags.index]).score(bags, y.to_numpy()[::-1]) > 0.9
    model.fit(bags, pd.Series(DATA.y, range(1, 17)))  # other numbers, but the same order
