"""Input that is unusual but valid gets the right answer from every estimator."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone

import milviz

pytestmark = [pytest.mark.filterwarnings("error::RuntimeWarning"), pytest.mark.slow]

CONTAINERS = {
    "nested lists": lambda bags: [bag.tolist() for bag in bags],
    "object array": lambda bags: pd.Series(bags).to_numpy(),
    "object bags": lambda bags: [bag.astype(object) for bag in bags],
    "series": lambda bags: pd.Series(bags, index=range(len(bags), 0, -1)),
    "generator": iter,
    "3-D array": np.array,
    "frames": lambda bags: [pd.DataFrame(bag, columns=list("abc")) for bag in bags],
    "nullable frames": lambda bags: [pd.DataFrame(bag).astype("Int64") for bag in bags],
    "sparse matrices": lambda bags: [sparse.csr_matrix(bag) for bag in bags],
    "sparse arrays": lambda bags: [sparse.coo_array(bag) for bag in bags],
    "uint8": lambda bags: [bag.astype(np.uint8) for bag in bags],
    "column-major": lambda bags: [np.asfortranarray(bag) for bag in bags],
    "mixed types": lambda bags: [bags[0].astype(np.float32), bags[1].astype(">i2"), *bags[2:]],
}


def test_every_container_gives_the_same_numbers(estimator, make_bags, output):
    bags, y = make_bags(sizes=[5])
    expected = output(clone(estimator).fit(bags, y), bags)
    for name, pack in CONTAINERS.items():
        actual = output(estimator.fit(pack(bags), y), pack(bags))
        assert_allclose(actual, expected, atol=1e-6, err_msg=name)


def test_frames_are_matched_by_column_name(estimator, make_bags, output):
    bags, y = make_bags()
    frames = CONTAINERS["frames"](bags)
    expected = output(clone(estimator).fit(bags, y), bags)
    estimator.fit([f[list("cab")] if i % 3 == 1 else f for i, f in enumerate(frames)], y)
    assert list(estimator.feature_names_in_) == list("abc")
    assert_allclose(output(estimator, [f[list("bca")] for f in frames]), expected, atol=1e-6)
    assert_allclose(output(estimator, bags), expected, atol=1e-6)
    assert not hasattr(estimator.fit(bags, y), "feature_names_in_")


def with_column(bags, value):
    return [np.column_stack([bag, np.resize(value, len(bag))]) for bag in bags]


CHANGES = {
    "float32": lambda bags: [bag.astype(np.float32) for bag in bags],
    "one-instance bags": lambda bags: [bag[:1] for bag in bags],
    "one feature": lambda bags: [bag[:, 1:2] for bag in bags],
    "constant column": lambda bags: with_column(bags, 0.1),
    "duplicated columns": lambda bags: [np.hstack([bag, bag]) for bag in bags],
    "identical instances": lambda bags: [np.repeat(bag[:1], 4, axis=0) for bag in bags],
    "offset by 1e8": lambda bags: [bag + 1e8 for bag in bags],
    "times 1e90": lambda bags: [bag * 1e90 for bag in bags],
    "times 1e-200": lambda bags: [bag * 1e-200 for bag in bags],
    "float32 times 1e30": lambda bags: [np.float32(bag * 1e30) for bag in bags],
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_awkward_features_are_still_learnt(classifier, make_bags, change):
    (bags, y), (unseen, truth) = make_bags(24), make_bags(seed=1)
    if change is CHANGES["one feature"] and isinstance(classifier, milviz.MiVLAD):
        classifier.set_params(n_clusters=1)  # a second centroid would sit on the witnesses
    assert classifier.fit(change(bags), y).score(change(unseen), truth) >= 0.75


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_awkward_features_are_still_encoded(encoder, make_bags, change):
    bags = change(make_bags()[0])
    vectors = encoder.fit_transform(bags)
    assert vectors.dtype == bags[0].dtype
    lengths = np.linalg.norm(vectors, axis=1)
    assert_allclose(lengths[lengths != 0], 1, rtol=1e-5)


@pytest.mark.parametrize("standardize", [True, False])
def test_an_offset_of_1e8_changes_nothing(estimator, make_bags, output, standardize):
    bags, y = make_bags()
    if "standardize" in estimator.get_params():
        estimator.set_params(standardize=standardize)
    far = CHANGES["offset by 1e8"](bags)
    expected = output(clone(estimator).fit(bags, y), bags)
    if standardize or type(estimator).__module__.startswith("milviz.models"):
        assert_allclose(output(estimator.fit(far, y), far), expected, atol=2e-3)
    else:  # a linear model of raw features penalises its bias, so the origin matters
        assert np.isfinite(output(estimator.fit(far, y), far)).all()


def test_bags_that_are_all_the_same_get_one_finite_answer(estimator, output):
    bags = [np.full((4, 3), 0.1)] * 12
    values = output(estimator.fit(bags, [0, 1] * 6), bags)
    assert np.isfinite(values).all()
    assert np.ptp(values, axis=0).max() < 1e-9


def test_an_instance_a_thousand_deviations_away(estimator, make_bags, output):
    bags, y = make_bags()
    far = [np.vstack([bags[0], 1000 * np.vstack(bags).std(axis=0)]), *bags[1:]]
    expected, actual = (output(estimator.fit(bags, y), given) for given in (bags, far))
    assert np.isfinite(actual).all()
    assert_allclose(actual[1:], expected[1:], atol=1e-6)
    assert np.isfinite(output(estimator.fit(far, y), far)).all()


def test_numpy_integers_as_parameters(estimator, make_bags, output):
    bags, y = make_bags()
    expected = output(clone(estimator).fit(bags, y), bags)
    whole = {name: np.int64(v) for name, v in estimator.get_params().items() if type(v) is int}
    assert_allclose(output(estimator.set_params(**whole).fit(bags, y), bags), expected, atol=1e-12)


@pytest.mark.parametrize(("constant", "standardize"), [(0.1, False), ([0.3, 0.1 + 0.2], True)])
def test_classifiers_ignore_a_column_that_was_constant(
    classifier, make_bags, standardize, constant
):
    bags, y = make_bags()
    classifier.set_params(standardize=standardize).fit(with_column(bags, constant), y)
    still, moved = (classifier.decision_function(with_column(bags, v)) for v in (constant, 1e4))
    assert_allclose(moved, still, atol=1e-9)


def test_a_column_that_was_constant_does_not_swamp_a_vector(encoder, make_bags):
    bags = make_bags()[0]
    encoder.fit(with_column(bags, 0.1))
    still, moved = (encoder.transform(with_column(bags, value)) for value in (0.1, 0.2))
    assert np.sum(still * moved, axis=1).min() > 0.8
