import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from milviz import AttentionMIL, datasets

DATA, UNSEEN = datasets.toy("witness"), datasets.toy("witness", 60, random_state=5)


@pytest.mark.parametrize("pooling", ["attention", "mean", "max"])
def test_scores_weights_and_probabilities_fit_together(pooling):
    model = AttentionMIL(pooling, random_state=0).fit(DATA.bags, DATA.y)
    f, scores = model.decision_function(UNSEEN.bags), model.instance_scores(UNSEEN.bags)
    assert model.score(UNSEEN.bags, UNSEEN.y) > 0.9
    assert_allclose(np.sum(scores, axis=1), f)
    assert_allclose(np.sum(model.attention_weights(UNSEEN.bags), axis=1), 1)
    assert_allclose(model.predict_proba(UNSEEN.bags), np.c_[expit(-f), expit(f)])
    pairs = zip(UNSEEN.witnesses, scores, strict=True)
    assert all(truth[s.argmax()] for truth, s in pairs if truth.any())


@pytest.mark.parametrize(("names", "positive"), [("ab", "a"), ("ab", "b"), ("abc", None)])
def test_the_likeliest_class_is_the_predicted_one(make_bags, names, positive):
    bags, y = make_bags(18, len(names))
    model = AttentionMIL(positive=positive, random_state=0).fit(bags, np.array([*names])[y])
    probabilities = model.predict_proba(bags)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(bags))
    assert model.attention_weights(bags)[0].shape == model.instance_scores(bags)[0].shape
