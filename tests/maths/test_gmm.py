from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.mixture import GaussianMixture

from milviz.maths import gmm
from tests.marks import last

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)
problems = given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 3))


def problem(seed, d, k):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(200, d)) + 2 * rng.normal(size=(3, d))[rng.integers(3, size=200)]
    return points, gmm.round_start(points, points[:k])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("d", "k", "rounds"), [(2, 2, 1), (2, 3, 15), (10, 4, 5)])
def test_equals_scikit_learn_from_the_same_start(d, k, rounds):
    points, start = problem(0, d, k)
    ours = last(gmm.steps(points, start, rounds, tol=0, floor=1e-3))
    theirs = GaussianMixture(
        k,
        covariance_type="diag",
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.variances,
        reg_covar=1e-3,
        max_iter=rounds,
        tol=0,
    ).fit(points)
    assert_allclose(ours.mixture.weights, theirs.weights_)
    assert_allclose(ours.mixture.means, theirs.means_)
    assert_allclose(ours.mixture.variances, theirs.covariances_)
    assert_allclose(ours.posteriors, theirs.predict_proba(points), atol=1e-9)
    assert ours.log_likelihood == pytest.approx(theirs.score(points))


@quick
@problems
def test_likelihood_never_falls(seed, d, k):
    points, start = problem(seed, d, k)
    for floor, slack in [(0.0, 1e-12), (None, 1e-3)]:  # the floor is not part of the maximum
        values = [step.log_likelihood for step in gmm.steps(points, start, 15, floor=floor)]
        assert all(after >= before - slack for before, after in pairwise(values))


@quick
@problems
def test_instance_order_does_not_matter(seed, d, k):
    points, start = problem(seed, d, k)
    ends = [last(gmm.steps(order, start, 5)).mixture for order in (points, points[::-1])]
    for one, other in zip(*ends, strict=True):
        assert_allclose(one, other, atol=1e-9)


def test_steps_alternate_and_cannot_be_changed():
    steps = list(gmm.steps(*problem(0, 2, 2)))
    assert [step.name for step in steps] == ["E", "M"] * (len(steps) // 2) + ["E"]
    for step in steps:
        assert not any(array.flags.writeable for array in (step.posteriors, *step.mixture))


def test_zero_iterations_keep_the_start():
    points, start = problem(0, 2, 2)
    (step,) = gmm.steps(points, start, max_iter=0)
    assert_array_equal(step.mixture.means, start.means)


def test_a_very_far_point_has_posteriors_that_sum_to_one():
    posteriors, likelihood = gmm.e_step(np.full((1, 2), 1e6), problem(0, 2, 3)[1])
    assert posteriors.sum() == pytest.approx(1)
    assert np.isfinite(likelihood)


def test_the_floor_follows_the_scale_of_each_feature():
    points = problem(0, 2, 1)[0] * [1, 100]
    floor = gmm.variance_floor(np.column_stack([points, np.full(len(points), 0.1)]))
    assert_allclose(floor, [*points.var(axis=0) / 1000, points.var(axis=0).mean()])


@pytest.mark.parametrize("column", [[0.3, 0.1 + 0.2], [0, 1e-200]])
def test_a_feature_that_barely_varies_is_floored_like_a_constant_one(column):
    assert_allclose(gmm.variance_floor(np.column_stack([[-2.0, 2.0], column])), [0.004, 4])


def test_a_start_of_the_wrong_width_never_broadcasts():
    points, start = problem(0, 2, 2)
    with pytest.raises(ValueError, match="one column per feature"):
        last(gmm.steps(points[:, :1], start))
