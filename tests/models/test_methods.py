"""What miVLAD, miFV and MILIS compute."""

from pkgutil import resolve_name

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC

import milviz
from milviz import MILIS, FisherEncoder, MiFV, MiVLAD, VLADEncoder
from milviz.baselines import MiGraph
from milviz.fitting import kmeans_start, mixture_start
from milviz.maths import fisher_vector, gmm, kmeans, normalize, vlad_vector
from tests.marks import last


@pytest.fixture(scope="module")
def musk1():
    return milviz.datasets.load("musk1")


@pytest.mark.parametrize(("method", "least"), [(MiVLAD, 0.81), (MiFV, 0.87), (MILIS, 0.84)])
@pytest.mark.slow
def test_accuracy_on_musk1(musk1, method, least):
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    assert cross_val_score(method(random_state=0), musk1.bags, musk1.y, cv=folds).mean() >= least


@pytest.mark.parametrize(
    ("method", "encode"),
    [
        (MiVLAD, lambda bag, e: vlad_vector(bag, e.centroids_)),
        (MiFV, lambda bag, e: fisher_vector(bag, e.weights_, e.means_, e.variances_)),
    ],
)
def test_an_embedding_is_scaler_then_vector_then_svm(musk1, method, encode):
    model = method(random_state=0).fit(musk1.bags, musk1.y)
    scaler = StandardScaler().fit(np.vstack(musk1.bags))
    vectors = normalize([encode(scaler.transform(bag), model.encoder_) for bag in musk1.bags])
    expected = LinearSVC(tol=1e-8, random_state=0).fit(vectors, musk1.y).decision_function(vectors)
    assert_allclose(model.decision_function(musk1.bags), expected, atol=2e-3)
    assert_allclose(vectors @ model.coef_[0] + model.intercept_, expected, atol=2e-3)


@pytest.mark.parametrize("n_instances", [480, 20_000])
def test_the_steps_end_at_exactly_the_encoders_codebook(n_instances):
    bags = milviz.datasets.toy("witness", 40, bag_size=n_instances // 40).bags
    points = np.vstack(bags)
    centroids = last(kmeans.steps(points, kmeans_start(points, "k", 3, 0))).centroids
    assert_array_equal(VLADEncoder(3, random_state=0).fit(bags).centroids_, centroids)
    fisher = FisherEncoder(3, random_state=0).fit(bags)
    mixture = last(
        gmm.steps(points, mixture_start(points, kmeans_start(points, "K", 3, 0)))
    ).mixture
    assert_array_equal(fisher.means_, mixture.means)
    assert_array_equal(fisher.variances_, mixture.variances)


@pytest.mark.parametrize("n_bags", [10, 92], ids=["wide", "tall"])
@pytest.mark.parametrize("standardize", [True, False])
def test_pca_energy_equals_scikit_learn(musk1, n_bags, standardize):
    bags = musk1.bags[:n_bags]
    model = MiVLAD(pca_energy=0.9, standardize=standardize).fit(bags, np.arange(n_bags) % 2)
    scaled = StandardScaler(with_std=standardize).fit_transform(np.vstack(bags))
    expected = PCA(0.9, svd_solver="full").fit_transform(scaled)
    assert_allclose(np.abs(model._prepare(bags)[0].instances), np.abs(expected), atol=1e-6)


def test_a_given_codebook_is_used_as_it_is(make_bags):
    bags, y = make_bags()
    means = bags[1][:2]
    assert_array_equal(MiVLAD(codebook=means).fit(bags, y).encoder_.centroids_, means)
    mixture = ([0.5, 0.5], means, np.ones((2, 3)))
    assert_array_equal(MiFV(mixture=mixture).fit(bags, y).encoder_.means_, means)


def test_blocks_that_are_left_out_are_zero(make_bags):
    bags = make_bags()[0]
    whole, part = (
        FisherEncoder(blocks=blocks, unit_length=False, random_state=0).fit_transform(bags)
        for blocks in (["w", "mu", "sigma"], ["mu"])
    )
    assert_allclose(part, whole * np.tile([0, 1, 1, 1, 0, 0, 0], 2))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("method", [MiVLAD, MiFV, MILIS])
def test_instance_scores_equal_really_leaving_each_out(make_bags, method, n_classes):
    model = method(random_state=0).fit(*make_bags(18, n_classes))
    bags = make_bags(6, n_classes, sizes=(2, 3, 7), seed=1)[0]
    bags.append(bags[1][[0, 0, 1]])  # a twin stands in for the instance that is left out
    for bag, scores in zip(bags, model.instance_scores(bags, "removal"), strict=True):
        without = model.decision_function([np.delete(bag, i, axis=0) for i in range(len(bag))])
        assert_allclose(scores, model.decision_function([bag]) - without, atol=1e-6)


@pytest.mark.parametrize("method", [MiVLAD, MiFV, MILIS])
def test_the_only_instance_of_a_bag_scores_down_to_the_bias(make_bags, method):
    bags, y = make_bags()
    model = method(random_state=0).fit(bags, y)
    bias = model.decision_function([np.full((1, 3), 1e6)]) if method is MILIS else model.intercept_
    alone = [bags[1][:1]]
    assert_allclose(model.instance_scores(alone)[0], model.decision_function(alone) - bias)


def test_milis_is_an_svm_on_similarities_to_its_prototypes():
    data = milviz.datasets.toy("decoy")
    model = MILIS(standardize=False).fit(data.bags, data.y)
    prototypes = [bag[i] for bag, i in zip(data.bags, model.prototype_indices_, strict=True)]
    nearest = np.array([cdist(prototypes, bag).min(axis=1) for bag in data.bags])
    vectors = np.exp(-model.gamma_ * nearest**2)
    svm = LinearSVC(C=10, dual=False, tol=1e-9).fit(vectors, data.y)
    assert_allclose(model.decision_function(data.bags), svm.decision_function(vectors), atol=1e-3)
    assert len(model.objective_history_) > 1
    assert np.all(np.diff(model.objective_history_) <= 1e-12)


def test_milis_with_no_rounds_keeps_the_start(make_bags):
    start = np.arange(16) % 4
    assert_array_equal(MILIS(start=start, max_iter=0).fit(*make_bags()).prototype_indices_, start)


def test_scaling_by_range_equals_min_max_scaling(musk1):
    bags, y = musk1.bags, musk1.y
    scaler = MinMaxScaler().fit(np.vstack(bags))
    scaled = [scaler.transform(bag) for bag in bags]
    ours = MiGraph(standardize="range", gamma=0.5).fit(bags, y).decision_function(bags)
    theirs = MiGraph(standardize=False, gamma=0.5).fit(scaled, y).decision_function(scaled)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)
    with pytest.raises(ValueError, match='standardize must be True, False or "range"'):
        MiGraph(standardize="minmax").fit(bags, y)


@pytest.mark.parametrize("name", ["MiVLAD", "MiFV", "MiVF", "MultiView", "baselines.MILES"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_bag_vectors_and_coef_give_the_decision_function(name, n_classes):
    bags = [100 * bag + 7 for bag in milviz.datasets.toy(n_bags=12, n_noise=2).bags]
    model = resolve_name(f"milviz:{name}")(positive=0 if n_classes == 2 else None)
    model.fit(bags, np.arange(12) % n_classes)
    scores = model.bag_vectors(bags) @ model.coef_.T + model.intercept_
    np.testing.assert_allclose(scores.squeeze(), model.decision_function(bags), atol=1e-9)
