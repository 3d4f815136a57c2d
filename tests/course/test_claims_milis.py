"""What lessons 07 and 08, their quizzes and their things to try say about the pictures."""

import numpy as np
import pytest

from milviz import MILIS, maths
from milviz.datasets import toy

each_seed = pytest.mark.parametrize("seed", range(5))


def first_guess(data, **settings):
    return MILIS(standardize=False, max_iter=0, **settings).fit(data.bags, data.y)


def positive_prototypes(data, model):
    """Where they are, and whether each is a witness."""
    chosen = [(i, model.prototype_indices_[i]) for i in np.flatnonzero(data.y)]
    places = np.array([data.bags[i][j] for i, j in chosen])
    return places, np.array([data.instance_y[i][j] == 1 for i, j in chosen])


def test_examples_by_hand():
    log_f = maths.density.log_density(np.array([[4.0]]), np.array([[0.0], [1], [2]]), np.log(2))
    assert np.exp(log_f) == pytest.approx([7 / 48])
    bag, prototype = np.array([[0.0], [1], [4], [8], [12]]), np.array([[5.0]])
    distance = maths.milis.distances_to_bags(prototype, bag, np.array([0, 5]))
    assert maths.milis.similarity(distance, 1).item() == pytest.approx(0.37, abs=0.005)
    each = maths.milis.distances_to_bags(prototype, bag, np.arange(6))
    assert maths.milis.similarity(each, 1).mean() == pytest.approx(0.07, abs=0.005)


@each_seed
def test_the_density_finds_every_needle_until_broad_bumps_send_it_to_the_edge(seed):
    data = toy("needle", random_state=seed)
    assert positive_prototypes(data, first_guess(data))[1].all()
    places, are_witnesses = positive_prototypes(data, first_guess(data, beta=1))
    assert not are_witnesses.any()
    assert np.abs(places).max(axis=1).mean() > 3.4


@each_seed
def test_some_positive_bags_choose_a_stray(seed):
    data = toy("decoy", random_state=seed)
    places, are_witnesses = positive_prototypes(data, first_guess(data))
    assert 0 < np.sum(~are_witnesses) <= 5
    assert np.linalg.norm(places[~are_witnesses], axis=1) == pytest.approx(7)
