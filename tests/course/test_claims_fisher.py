"""What lessons 05 and 06, their quizzes and their things to try say about the pictures."""

import inspect
import re

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm

from milviz import MiFV, course, maths, walkthroughs
from milviz.datasets import toy
from milviz.maths.gmm import Mixture, e_step
from tools.build_notebooks import NOTEBOOKS

each_seed = pytest.mark.parametrize("seed", range(5))


def mixture_of(data, n_components=2, **options):
    return Mixture(*walkthroughs.gmm(data, n_components, **options).frames.states[-1])


def test_on_the_ring_both_gaussians_end_in_the_middle():
    data = toy("ring")
    mixture = mixture_of(data)
    assert np.abs(mixture.means).max() < 0.3
    assert np.all(mixture.variances[1] > 4 * mixture.variances[0])  # the purple one is wide
    purple = np.array([e_step(bag, mixture)[0][:, 1].sum() for bag in data.bags])
    assert purple[data.y == 1].mean() > purple[data.y == 0].mean() + 1
    witnesses = np.vstack(data.bags)[np.concatenate(data.instance_y) == 1]
    assert e_step(witnesses, mixture)[0][:, 1].min() > 0.95


@each_seed
def test_the_top_gaussian_weighs_a_twelfth_and_its_bar_has_the_sign_of_the_label(seed):
    data = toy("witness", random_state=seed)
    mixture = mixture_of(data, 3)
    assert mixture.weights[1] == pytest.approx(1 / 12, abs=0.003)
    bars = np.array([maths.fisher_vector(bag, *mixture)[5:10] for bag in data.bags])
    assert np.array_equal(bars[:, 0] > 0, data.y)
    assert np.median(np.abs(bars[data.y == 0, 1:])) < 1e-6  # lighter, and nothing else


def test_a_diagonal_gaussian_misses_a_tilt():
    pool = np.vstack(toy("spread").bags) @ [[1, 0.9], [0, 0.3]]
    assert np.corrcoef(pool.T)[0, 1] > 0.9
    fitted = maths.gmm.m_step(pool, np.ones((len(pool), 1)))
    assert fitted.variances[0] == pytest.approx(pool.var(axis=0))
    assert len(np.triu_indices(166)[0]) == 13_861


def test_examples_by_hand():
    two = Mixture(np.array([0.75, 0.25]), np.array([[0.0], [4]]), np.ones((2, 1)))
    assert e_step(np.array([[2.0]]), two)[0][0] == pytest.approx([0.75, 0.25])
    vector = maths.fisher_vector([[-2], [-2], [0], [2], [2]], [1], [[0]], [[1]])
    assert vector == pytest.approx([0, 0, 11 / np.sqrt(2)])


def gradients(x, w, mu, sigma):
    """Of each instance's log p(x) on a line, by finite differences: (n, [a, μ, σ] of each k)."""

    def log_p(theta):
        a, mu, sigma = theta.reshape(-1, 3).T
        return np.log(norm.pdf(x[:, None], mu, sigma) @ softmax(a))

    theta = np.column_stack([np.log(w), mu, sigma]).ravel()
    steps = 1e-6 * np.eye(len(theta))
    return np.column_stack([(log_p(theta + h) - log_p(theta - h)) / 2e-6 for h in steps])


def test_the_pulls_are_the_gradient_over_the_root_of_the_fisher_information():
    w, mu, sigma = np.array([[0.2, 0.8], [-20, 20], [0.3, 2]])  # they hardly overlap
    bags = np.array([-20.1, -19.5, 17, 24]), np.array([-20.4, 21, 22, 25, 19])
    G = np.array([gradients(bag, w, mu, sigma).sum(axis=0) for bag in bags])
    pulls = np.array(
        [maths.fisher_vector(bag[:, None], w, mu[:, None], sigma[:, None] ** 2) for bag in bags]
    )
    diagonal = np.column_stack([w, w / sigma**2, 2 * w / sigma**2]).ravel()
    assert pulls == pytest.approx(G / np.sqrt(diagonal), abs=1e-5)
    assert G[0] @ pulls[0] < 0.9 * np.linalg.norm(G[0]) * np.linalg.norm(pulls[0])  # another way

    x, step = np.linspace(-24, 36, 20_001, retstep=True)
    chances, each = step * norm.pdf(x[:, None], mu, sigma) @ w, gradients(x, w, mu, sigma)
    assert chances @ each == pytest.approx(0, abs=1e-6)
    F = (each.T * chances) @ each
    assert G @ np.linalg.pinv(F, 1e-8) @ G.T == pytest.approx(pulls @ pulls.T, rel=1e-4)
    in_millimetres = maths.fisher_vector(
        1e3 * bags[0][:, None], w, 1e3 * mu[:, None], 1e6 * sigma[:, None] ** 2
    )
    assert in_millimetres == pytest.approx(pulls[0])


def test_the_pool_asks_for_next_to_nothing():
    data = toy("witness")
    mixture = mixture_of(data)
    per_instance = [np.abs(maths.fisher_vector(bag, *mixture)).max() / 12 for bag in data.bags]
    pooled = np.abs(maths.fisher_vector(np.vstack(data.bags), *mixture)).max() / 480
    assert pooled < min(per_instance) / 20


def test_positive_bags_want_gaussian_two_higher_and_taller():
    data = toy("witness")
    mixture = mixture_of(data)
    up_and_taller = np.array([maths.fisher_vector(bag, *mixture)[[7, 9]] for bag in data.bags])
    assert np.all(up_and_taller[27] > 0)
    assert np.all(up_and_taller[18] < 0)
    captions = " ".join(frame.caption for frame in walkthroughs.fisher(data).frames)
    assert "of bag 27" in captions
    assert "bag 18 is negative" in captions


@pytest.mark.parametrize(
    ("scene", "n_components", "needed"), [("witness", 3, "w"), ("spread", 1, "sigma")]
)
def test_one_block_does_the_work(scene, n_components, needed):
    for block in ("w", "mu", "sigma"):
        walks = (
            walkthroughs.fisher(toy(scene, random_state=seed), n_components, blocks=[block])
            for seed in range(5)
        )
        accuracy = np.mean([walk.accuracy for walk in walks])
        assert accuracy > 0.95 if block == needed else accuracy < 0.6


def test_mivlad_has_five_steps_and_mifv_changes_two():
    vlad, fisher = (
        re.findall(r"step\.(\w+)", inspect.getsource(method.train))
        for method in (maths.mivlad, maths.mifv)
    )
    assert len(vlad) == len(fisher) == 5
    assert [b for a, b in zip(vlad, fisher, strict=True) if a != b] == ["gmm", "fisher_vectors"]


@pytest.mark.slow
def test_the_pca_energy_helps_on_every_seed_until_it_drops_the_edge():
    source = (NOTEBOOKS / "source/06_mifv.md").read_text(encoding="utf-8")
    code = re.search(r"(?s)def patches.*?(?=course.seed_chart)", source)[0]
    exec(code, names := {"np": np, "MiFV": MiFV})
    scores = course.over_seeds(names["patches"], names["energies"])
    assert (scores["0.95"] > scores["no PCA"] + 0.2).all()
    assert scores["0.8"].mean() == pytest.approx(0.5, abs=0.05)
    walks = [walkthroughs.fisher(toy(names["patches"]), pca_energy=e) for e in (None, 0.95, 0.8)]
    assert [walk.vectors.shape[1] for walk in walks] == [82, 10, 6]  # 20, 2 and 1 axes
