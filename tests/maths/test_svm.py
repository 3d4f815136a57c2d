"""Our Newton solver finds what LinearSVC finds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import LinearSVC

from milviz.fitting import train_svm
from milviz.maths import normalize, svm


def problem(seed, n, d):
    signs = np.resize([-1.0, 1, 1], n)
    return normalize(np.random.default_rng(seed).normal(signs[:, None] / d, size=(n, d))), signs


def theirs(vectors, signs, C):
    fitted = LinearSVC(C=C, dual=False, tol=1e-12, max_iter=10**5).fit(vectors, signs)
    return np.append(fitted.coef_, fitted.intercept_)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6), st.integers(2, 50), st.integers(1, 50), st.integers(-3, 3))
def test_equals_linear_svc(seed, n, d, power):
    vectors, signs = problem(seed, n, d)
    expected = theirs(vectors, signs, 10.0**power)
    assert_allclose(svm.train(vectors, signs, 10.0**power), expected, atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n", "d"), [(200, 700), (6000, 200)])
@pytest.mark.parametrize("C", [0.1, 100])
@pytest.mark.slow
def test_the_solver_for_large_data_does_too(n, d, dtype, C):
    vectors, signs = problem(0, n, d)
    assert_allclose(
        train_svm(vectors.astype(dtype), signs, C), theirs(vectors, signs, C), atol=2e-3
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("scale", "C"), [(1e90, 1), (1, 1e12), (1e-90, 1e-12), (0, 1)])
def test_extreme_sizes_do_no_worse_than_zero_weights(scale, C):
    vectors, signs = problem(0, 20, 30)
    weights = svm.train(vectors * scale, signs, C)
    scores = svm.scores(vectors * scale, weights)
    assert svm.objective(weights, scores, signs, C) <= 20 * C
    assert scale < 1 or np.array_equal(np.sign(scores), signs)
