"""The numpy solvers, against scikit-learn's and scipy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize, rosen, rosen_der
from sklearn.svm import SVC

from milviz.bags import check_bags
from milviz.datasets import SCENES, toy
from milviz.fitting import MilisTraining
from milviz.fitting._baselines import _by_scipy
from milviz.maths import emdd, kernel_svm, lbfgs, miles, milis
from milviz.maths.kernel_svm import gaussian_kernel


@pytest.mark.parametrize("C", [0.01, 1, 30])
def test_smo_ends_where_svc_does(C):
    rng = np.random.default_rng(0)
    points, prices = rng.normal(size=(80, 3)), C * rng.uniform(0.5, 2, 80)
    signs = np.sign(points[:, 0] ** 2 - 0.6 + 0.3 * rng.normal(size=80))
    for kernel in (gaussian_kernel(points, points, 0.5), points @ points.T):
        *a, b = kernel_svm.train(kernel, signs, prices)
        theirs = SVC(kernel="precomputed").fit(kernel, signs, sample_weight=prices)
        assert_allclose(kernel @ a + b, theirs.decision_function(kernel), atol=0.01)


@pytest.mark.parametrize("scene", SCENES)
def test_the_simplex_method_never_goes_up_and_ends_where_linprog_does(scene):
    data = toy(scene, 16, bag_size=5)
    data.bags[2] = data.bags[0]  # twins make corners at which it could go in a circle
    training, signs = MilisTraining(check_bags(data.bags)), 2.0 * data.y - 1
    for width, C in [(1, 1), (0.05, 100), (30, 0.3)]:
        vectors = milis.similarity(training.distances, width * training.gamma("scale")).T
        problem = vectors, signs, np.full(16, float(C))
        q = [miles.objective(*problem, corner.weights) for corner in miles.steps(*problem)]
        assert np.diff(q).max(initial=0) < 1e-3 * q[0]
        assert q[-1] == pytest.approx(miles.objective(*problem, _by_scipy(*problem).weights), 1e-4)


def test_l_bfgs_takes_each_row_where_scipy_s_does():
    starts = np.array([[-1.2, 1, 0.5], [2, 2, 2], [1, 1, 1]])
    ends = lbfgs.minimise(
        lambda x: (rosen(x.T), np.array([*map(rosen_der, x)])), starts, 200, 1e-14
    )
    assert_allclose(ends, 1, atol=1e-4)

    data = toy("needle", 12)
    picks = np.array([bag[np.argmin(np.sum((bag - [1.5, 1]) ** 2, axis=1))] for bag in data.bags])
    start, rest = np.array([1.2, 0.8, 1, 1]), (picks, data.y == 1)
    ours = lbfgs.minimise(lambda models: emdd.loss(models, *rest), start[None], 100, 1e-12)
    theirs = minimize(emdd.loss, start, rest, jac=True, method="L-BFGS-B")
    assert emdd.loss(ours[0], *rest)[0] == pytest.approx(theirs.fun, 1e-4)
