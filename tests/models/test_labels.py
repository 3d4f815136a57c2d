"""What labels are called, and how common they are, must not decide the answer."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from milviz import MILIS, FisherEncoder, MiFV, MiVF, MiVLAD, MultiView, VLADEncoder, datasets
from milviz.baselines import EMDD, MILES, MiSVM, MIWrapper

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


@pytest.mark.parametrize("names", [("healthy", "cancer"), ("阴性", "阳性"), ("no", "yes"), (1, 0)])
def test_every_classifier_follows_positive(classifier, names):
    check_same_as_one_and_zero(classifier, *names)


@pytest.mark.parametrize("model", ONE_SIDED)
def test_one_sided_methods_follow_positive_or_say_what_they_took(model):
    check_same_as_one_and_zero(model, "healthy", "cancer")
    with pytest.warns(UserWarning, match="'healthy' is the positive.*positive='cancer'") as said:
        clone(model).fit(DATA.bags, TEXT)
    assert [warning.filename for warning in said] == [__file__]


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
