"""Each baseline is the real method: against a naive version, or its defining property."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, brentq, linprog
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from milviz import datasets
from milviz.baselines import CCE, EMDD, MILES, MIBoosting, MiGraph, MiSVM, MIWrapper, SimpleMI
from milviz.maths.emdd import loss

RAW = {"standardize": False, "random_state": 0}


def ragged(scene="witness", seed=0):
    data = datasets.toy(scene, 24, random_state=seed)
    return [bag[: 12 - i % 5] for i, bag in enumerate(data.bags)], data.y


BAGS, Y = ragged()
NEW, _ = ragged(seed=1)
POINTS = np.vstack(BAGS)
SIZES = np.array([len(bag) for bag in BAGS])
OWNERS = np.repeat(np.arange(len(BAGS)), SIZES)


@pytest.mark.parametrize(
    ("summary", "describe"),
    [("mean", lambda b: b.mean(axis=0)), ("minmax", lambda b: [*b.min(axis=0), *b.max(axis=0)])],
)
def test_simple_mi_classifies_summaries(summary, describe):
    model = SimpleMI(summary=summary, gamma=0.5, **RAW).fit(BAGS, Y)
    svm = SVC(C=10, gamma=0.5).fit([describe(bag) for bag in BAGS], Y)
    expected = svm.decision_function([describe(bag) for bag in NEW])
    assert model.decision_function(NEW) == pytest.approx(expected, abs=5e-3)


def test_simple_mi_takes_a_classifier_that_has_only_probabilities():
    model = SimpleMI(classifier=KNeighborsClassifier(1)).fit(BAGS, Y)
    assert model.decision_function(BAGS) == pytest.approx(Y - 0.5)


def test_miwrapper_weighs_bags_equally_and_keeps_the_regularisation():
    logistic = LogisticRegression(C=0.01, tol=1e-10)
    model = MIWrapper(classifier=logistic, **RAW).fit(BAGS, Y)
    logistic.fit(POINTS, Y[OWNERS], sample_weight=len(POINTS) / (len(BAGS) * SIZES[OWNERS]))
    expected = [logistic.predict_proba(bag)[:, 1].mean() - 0.5 for bag in NEW]
    assert model.decision_function(NEW) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", [MIWrapper, MIBoosting])
def test_a_classifier_without_weights_is_refused(method):
    with pytest.raises(ValueError, match="sample_weight"):
        method(classifier=KNeighborsClassifier()).fit(BAGS, Y)


def test_cce_is_a_majority_of_svms_on_the_clusters_touched():
    model = CCE(**RAW).fit(BAGS, Y)
    assert [len(centroids) for centroids in model.centroids_] == list(range(3, 24, 2))
    votes = 0
    for centroids, _, gamma, _ in model._members:

        def bits(bags, centroids=centroids):
            cells = [{np.linalg.norm(centroids - x, axis=1).argmin() for x in bag} for bag in bags]
            return [[k in touched for k in range(len(centroids))] for touched in cells]

        votes += SVC(gamma=gamma).fit(bits(BAGS), 2 * Y - 1).predict(bits(NEW))
    assert np.array_equal(model.predict(NEW), votes > 0)
    assert np.array_equal(np.round(11 * model.decision_function(NEW)), votes)


@pytest.mark.parametrize("C", [0.5, 5.0])
def test_miles_reaches_the_optimum_of_the_primal_linear_program(C):
    model, signs = MILES(gamma=0.7, C=C, **RAW).fit(BAGS, Y), 2 * Y - 1
    z = signs[:, None] * [rbf_kernel(bag, POINTS, gamma=0.7).max(axis=0) for bag in BAGS]
    margins = np.column_stack([z, -z, signs, -signs, np.eye(len(Y))])
    costs = [1] * 2 * len(POINTS) + [0, 0] + [C] * len(Y)
    optimum = linprog(costs, A_ub=-margins, b_ub=-np.ones(len(Y))).fun
    hinge = np.maximum(0, 1 - signs * model.decision_function(BAGS)).sum()
    assert np.abs(model.coef_).sum() + C * hinge == pytest.approx(optimum, rel=1e-5)
    assert 0 < len(model.prototypes_) <= len(BAGS)


def test_miles_says_when_it_keeps_no_prototype():
    with pytest.warns(UserWarning, match="Raise C"):
        model = MILES(C=1e-4).fit(BAGS[1:], Y[1:])
    assert set(model.predict(NEW)) == {1}
    assert not model.instance_scores(NEW)[0].any()


def test_miles_scores_an_instance_by_leaving_it_out():
    model, bag = MILES().fit(BAGS, Y), NEW[1]
    without = model.decision_function([np.delete(bag, i, axis=0) for i in range(len(bag))])
    assert model.instance_scores([bag], "removal")[0] == pytest.approx(
        model.decision_function([bag]) - without
    )


def test_emdd_has_the_likelihood_and_gradient_of_diverse_density():
    rng = np.random.default_rng(0)
    picks, (h, s), positive = rng.normal(size=(9, 3)), rng.normal(size=(2, 3)), np.arange(9) < 4
    value, gradient = loss(np.append(h, s), picks, positive)
    p = np.exp(-np.sum(s**2 * (picks - h) ** 2, axis=1))
    assert value == pytest.approx(-np.log(np.where(positive, p, 1 - p)).sum())
    numeric = approx_fprime(np.append(h, s), lambda model: loss(model, picks, positive)[0])
    assert gradient == pytest.approx(numeric, abs=1e-4)


def test_emdd_finds_the_needle_and_scores_by_it():
    data = datasets.toy("needle", 30)
    model = EMDD(**RAW).fit(data.bags, data.y)
    (h,), (s,) = model.concepts_, model.scales_
    assert h == pytest.approx([1.5, 1], abs=0.2)
    p = [np.exp(-np.sum(s**2 * (bag - h) ** 2, axis=1)).max() for bag in data.bags]
    assert np.exp(model.decision_function(data.bags)) / 2 == pytest.approx(p)


def test_emdd_does_not_underflow_on_raw_musk():
    data = datasets.load("musk1")
    assert EMDD(max_starts=3, **RAW).fit(data.bags, data.y).score(data.bags, data.y) > 0.85


def test_mi_svm_matches_a_naive_loop():
    labels = Y[OWNERS]
    for _ in range(20):
        svm = SVC(gamma=0.3).fit(POINTS, labels)
        guesses = []
        for bag, label in zip(BAGS, Y, strict=True):
            scores = svm.decision_function(bag)
            guesses += list(label * ((scores > 0) | (scores == scores.max())))
        labels = guesses
    model = MiSVM(gamma=0.3, **RAW).fit(BAGS, Y)
    expected = [svm.decision_function(bag).max() for bag in NEW]
    assert model.decision_function(NEW) == pytest.approx(expected, abs=0.01)
    assert 1 < model.n_iter_ < 20
    assert MiSVM(max_iter=1).fit(BAGS, Y).n_iter_ == 1


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_one_witness_variant_matches_a_naive_loop(kernel):
    negatives, positives = POINTS[Y[OWNERS] == 0], BAGS[1::2]
    witnesses = [bag.mean(axis=0) for bag in positives]
    for _ in range(20):
        labels = [0] * len(negatives) + [1] * len(witnesses)
        svm = SVC(C=20, kernel=kernel, gamma=0.3).fit([*negatives, *witnesses], labels)
        witnesses = [bag[svm.decision_function(bag).argmax()] for bag in positives]
    model = MiSVM(variant="MI", kernel=kernel, gamma=0.3, C=20, **RAW).fit(BAGS, Y)
    expected = [svm.decision_function(bag).max() for bag in NEW]
    assert model.decision_function(NEW) == pytest.approx(expected, abs=0.01)


def test_mi_svm_does_not_learn_its_first_guesses_by_heart():
    data = datasets.digit_bags(n_bags=100)
    assert MiSVM().fit(data.bags[:60], data.y[:60]).score(data.bags[60:], data.y[60:]) > 0.75


def test_miboosting_matches_a_naive_loop():
    stump, signs = DecisionTreeClassifier(max_depth=1, random_state=0), 2 * Y - 1
    weights, expected = np.ones(len(BAGS)), np.zeros(len(NEW))
    for _ in range(4):
        stump.fit(POINTS, signs[OWNERS], sample_weight=(weights / SIZES)[OWNERS])
        e = np.array([np.mean(stump.predict(b) != s) for b, s in zip(BAGS, signs, strict=True)])
        c = brentq(lambda c, w, x: w @ (x * np.exp(c * x)), 0, 50, args=(weights, 2 * e - 1))
        weights = weights * np.exp(c * (2 * e - 1))
        expected += [c * stump.predict(bag).mean() for bag in NEW]
    model = MIBoosting(n_estimators=4, classifier=stump, **RAW).fit(BAGS, Y)
    assert model.decision_function(NEW) == pytest.approx(expected, abs=1e-3)


def test_miboosting_keeps_a_first_learner_that_is_perfect():
    bags = [bag + 100 * label for bag, label in zip(BAGS, Y, strict=True)]
    model = MIBoosting().fit(bags, Y)
    assert len(model.ensembles_[0]) == 1
    assert model.score(bags, Y) == 1


def test_migraph_matches_a_naive_kernel():
    def weights(bag):
        distances = np.linalg.norm(bag[:, None] - bag, axis=2)
        mean = distances.sum() / (len(bag) * (len(bag) - 1)) if len(bag) > 1 else np.inf
        return 1 / (distances < mean).sum(axis=1)

    def kernel(a, b):
        weighted = weights(a) @ rbf_kernel(a, b, gamma=0.4) @ weights(b)
        return weighted / (weights(a).sum() * weights(b).sum())

    new = [*NEW[:6], NEW[6][:1], NEW[7][:2]]
    svm = SVC(C=100, kernel="precomputed").fit([[kernel(a, b) for b in BAGS] for a in BAGS], Y)
    expected = svm.decision_function([[kernel(a, b) for b in BAGS] for a in new])
    model = MiGraph(gamma=0.4, **RAW).fit(BAGS, Y)
    assert model.decision_function(new) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("method", [SimpleMI, CCE, MILES, EMDD, MiSVM, MiGraph])
def test_defaults_follow_the_scale_of_the_data(method):
    plain = method(**RAW).fit(BAGS, Y).decision_function(NEW)
    scaled = method(**RAW).fit([1024 * bag for bag in BAGS], Y)
    assert scaled.decision_function([1024 * bag for bag in NEW]) == pytest.approx(plain, abs=1e-3)


@pytest.mark.parametrize("method", [MILES, MiSVM, MiGraph])
def test_quadratic_methods_refuse_before_taking_the_memory(method):
    with pytest.raises(ValueError, match=r"max_memory_gb=2.*miVLAD"):
        method().fit(np.random.default_rng(0).random((400, 500, 2)), np.arange(400) % 2)
    with pytest.raises(ValueError, match="max_memory_gb"):
        method(max_memory_gb=1e-6).fit(BAGS, Y)
