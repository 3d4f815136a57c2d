"""The density of negatives and the MILIS loop, against loops written the long way."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.neighbors import KernelDensity

from milviz.fitting import train_svm
from milviz.maths import density, milis

quick = settings(max_examples=20, derandomize=True, deadline=None, database=None)
GAMMA, C = 0.7, 10.0
SIGNS = np.tile([-1.0, 1.0], 5)


def random_bags(seed):
    rng = np.random.default_rng(seed)
    return [rng.normal(0.3 * sign, 1, (rng.integers(1, 6), 2)) for sign in SIGNS]


def bag_distances(bags):
    instances, offsets = np.vstack(bags), np.cumsum([0, *map(len, bags)])
    return milis.distances_to_bags(instances, instances, offsets), offsets


def run(bags, start=None, max_iter=20, solve=None):
    solve = solve or (lambda vectors, signs: train_svm(vectors, signs, C))
    start = np.zeros(len(bags), int) if start is None else start
    options = {"gamma": GAMMA, "C": C, "solve": solve, "max_iter": max_iter}
    return list(milis.steps(*bag_distances(bags), SIGNS, start, **options))


def objective(bags, prototypes, weights):
    points = [bag[position] for bag, position in zip(bags, prototypes, strict=True)]
    vectors = np.array([np.exp(-GAMMA * cdist(points, bag).min(axis=1) ** 2) for bag in bags])
    margins = SIGNS * (vectors @ weights[:-1] + weights[-1])
    return weights @ weights / 2 + C * np.sum(np.maximum(0, 1 - margins) ** 2)


@pytest.mark.parametrize("seed", range(3))
def test_every_update_equals_brute_force(seed):
    bags = random_bags(seed)
    steps = run(bags)
    assert steps[-1].prototypes.any()
    for before, step in pairwise(steps):
        assert step.objective == pytest.approx(objective(bags, step.prototypes, step.weights))
        if step.name == "update":
            mine = np.arange(len(bags)) == step.bag
            options = [np.where(mine, i, before.prototypes) for i in range(len(bags[step.bag]))]
            values = [objective(bags, option, before.weights) for option in options]
            assert_allclose(step.weights @ step.weights / 2 + C * step.losses, values)
            assert step.objective == pytest.approx(min(values))
            assert_array_equal(step.prototypes[~mine], before.prototypes[~mine])


def test_training_minimises_the_same_objective():
    bags = random_bags(0)
    (step,) = run(bags, max_iter=0)
    best = minimize(lambda w: objective(bags, step.prototypes, w), np.zeros(len(bags) + 1))
    assert step.objective == pytest.approx(best.fun, rel=1e-6)
    assert not step.prototypes.any()


@quick
@given(st.integers(0, 10**6), st.booleans())
def test_the_objective_never_rises_even_with_a_poor_solver(seed, poor):
    rng = np.random.default_rng(seed)
    solve = (lambda vectors, signs: 0.2 * rng.normal(size=len(signs) + 1)) if poor else None
    values = [step.objective for step in run(random_bags(seed), solve=solve)]
    assert all(after <= before * (1 + 1e-12) for before, after in pairwise(values))


@quick
@given(st.integers(0, 10**6))
def test_instance_order_does_not_matter(seed):
    bags = random_bags(seed)
    ends = np.array([len(bag) - 1 for bag in bags])
    forwards, backwards = run(bags)[-1], run([bag[::-1] for bag in bags], start=ends)[-1]
    assert_array_equal(forwards.prototypes, ends - backwards.prototypes)
    assert forwards.objective == pytest.approx(backwards.objective)


def test_ties_keep_the_current_prototype():
    bags = [np.repeat(bag[:1], 3, axis=0) for bag in random_bags(0)]
    steps = run(bags, start=np.ones(len(bags), int))
    assert [step.name for step in steps] == ["train", *["update"] * len(bags), "train"]
    assert_array_equal(steps[-1].prototypes, 1)


def test_steps_keep_their_own_prototypes():
    steps = run(random_bags(0))
    assert not steps[0].prototypes.any()
    assert not any(s.prototypes.flags.writeable or s.weights.flags.writeable for s in steps)


@pytest.mark.parametrize(("squared", "kernel"), [(False, "exponential"), (True, "gaussian")])
def test_density_is_scikit_learns_up_to_a_constant(squared, kernel):
    points, negatives = np.random.default_rng(0).normal(size=(2, 40, 2))
    theirs = KernelDensity(kernel=kernel, bandwidth=0.5).fit(negatives).score_samples(points)
    assert np.ptp(density.log_density(points, negatives, 2.0, squared=squared) - theirs) < 1e-9


@pytest.mark.parametrize("n_neighbors", [None, 1, 5, 1000])
def test_density_equals_its_definition(n_neighbors):
    points, negatives = np.random.default_rng(0).normal(size=(2, 40, 12))
    nearest = np.sort(cdist(points, negatives))[:, :n_neighbors]
    ours = density.log_density(points, negatives, 1.5, n_neighbors=n_neighbors)
    assert_allclose(ours, np.log(np.exp(-1.5 * nearest).sum(axis=1) / 40))


def test_density_does_not_underflow_far_away():
    log_f = density.log_density(np.array([[1e4], [2e4]]), np.zeros((3, 1)), 1.0)
    assert_allclose(log_f, [-1e4, -2e4])


def test_first_prototypes_are_least_dense_in_positive_bags_and_most_in_negative():
    densities = [np.array([2.0, 1, 3])] * 2
    assert_array_equal(density.first_prototypes(densities, np.array([True, False])), [1, 2])


def test_scale_follows_the_units_of_the_data():
    bags = random_bags(0)
    small, large = bag_distances(bags)[0], bag_distances([10 * bag for bag in bags])[0]
    assert milis.scale_gamma(small) == pytest.approx(100 * milis.scale_gamma(large))
    assert density.scale_beta(small, SIGNS > 0) == pytest.approx(
        10 * density.scale_beta(large, SIGNS > 0)
    )
