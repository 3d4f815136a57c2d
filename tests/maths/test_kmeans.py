import dataclasses
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from milviz._numerics import squared_distances
from milviz.fitting._codebooks import settle_together
from milviz.maths import kmeans
from tests.marks import last

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
problems = given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 12))


def cloud(seed, d, n=80):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + 3 * rng.normal(size=(4, d))[rng.integers(4, size=n)]


@pytest.mark.parametrize(("d", "k"), [(2, 2), (2, 5), (12, 10)])
@pytest.mark.parametrize("max_iter", [1, 2, 100])
def test_equals_scikit_learn_from_the_same_start(d, k, max_iter):
    points = cloud(0, d, 300)
    ours = last(kmeans.steps(points, points[:k], max_iter))
    theirs = KMeans(k, init=points[:k], n_init=1, max_iter=max_iter, tol=0).fit(points)
    assert_allclose(ours.centroids, theirs.cluster_centers_, atol=1e-10)
    assert_array_equal(ours.cells, theirs.labels_)
    assert ours.inertia == pytest.approx(theirs.inertia_)


@quick
@problems
def test_inertia_never_rises(seed, d, k):
    points = cloud(seed, d)
    inertias = [step.inertia for step in kmeans.steps(points, points[:k])]
    assert all(after <= before * (1 + 1e-12) for before, after in pairwise(inertias))


@quick
@problems
def test_instance_order_does_not_matter(seed, d, k):
    points = cloud(seed, d)
    ends = [last(kmeans.steps(order, points[:k])) for order in (points, points[::-1])]
    assert_allclose(ends[0].centroids, ends[1].centroids, atol=1e-10)


def test_steps_alternate_and_cannot_be_changed():
    points = cloud(1, 2)
    steps = list(kmeans.steps(points, points[:3]))
    assert [step.name for step in steps] == ["assign", "move"] * (len(steps) // 2) + ["assign"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        steps[0].inertia = 0
    with pytest.raises(ValueError, match="read-only"):
        steps[0].centroids[0] = 0
    assert points.flags.writeable


def test_zero_iterations_keep_the_start():
    points = cloud(2, 2)
    (step,) = kmeans.steps(points, points[:3], max_iter=0)
    assert_array_equal(step.centroids, points[:3])


def test_a_centroid_with_an_empty_cell_stays_put():
    end = last(kmeans.steps(cloud(3, 2), np.array([[0.0, 0.0], [1e3, 1e3]])))
    assert_array_equal(end.centroids[1], [1e3, 1e3])


def test_the_best_start_finds_well_separated_blobs_from_left_to_right():
    rng = np.random.default_rng(0)
    centres = np.array([[-9.0, 0], [-3, 4], [3, -4], [9, 0]])
    points = rng.normal(np.repeat(centres, [60, 5, 30, 10], axis=0), 0.2)
    end = last(kmeans.steps(points, kmeans.best_start(points, 4, rng)))
    assert_allclose(end.centroids, centres, atol=0.3)


def test_identical_points_still_give_a_start():
    assert_array_equal(kmeans.best_start(np.ones((5, 2)), 3, np.random.default_rng(0)), 1)


@pytest.mark.parametrize("offset", [0, 1e8])
@pytest.mark.parametrize(("d", "k"), [(2, 3), (20, 30)])
def test_distances_equal_scipy_even_far_from_the_origin(offset, d, k):
    points, centres = cloud(0, d) + offset, cloud(1, d, k) + offset
    assert_allclose(squared_distances(points, centres), cdist(points, centres) ** 2, rtol=1e-9)


def test_a_start_finds_small_far_clusters_which_takes_k_means_plus_plus():
    rng, far = np.random.default_rng(0), 1000 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    points = np.vstack([rng.normal(size=(300, 2)), far])
    for _ in range(5):
        start = kmeans.best_start(points, 5, rng, n_starts=1)
        assert np.sum(np.linalg.norm(start, axis=1) == 1000) == 4


@pytest.mark.parametrize("n_features", [2, 12])
def test_runs_settle_together_where_they_do_alone(n_features):
    rng = np.random.default_rng(0)
    for points in (rng.normal(size=(60, n_features)), 1.0 * rng.integers(3, size=(60, 2))):
        starts = [rng.choice(points, 4) for _ in range(6)]
        together, alone = settle_together(points, starts), kmeans.settle_each(points, starts)
        np.testing.assert_allclose(together, alone, atol=1e-12)
