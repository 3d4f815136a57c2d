import numpy as np
import pytest
from numpy.testing import assert_allclose

from milviz.fitting._attention import quick_gradient
from milviz.maths import attention

RNG = np.random.default_rng(0)
SIZES, SIGNS = np.array([3, 1, 5, 2]), np.array([1.0, -1, -1, 1])
POINTS, PRICES = RNG.normal(size=(11, 3)), RNG.uniform(1, 3, 4)
NETWORK = attention.Network(*(RNG.normal(size=shape) for shape in [(4, 3), 4, 4, 4, 1]))
every_pooling = pytest.mark.parametrize("pooling", attention.POOLINGS)


@every_pooling
def test_the_gradient_equals_finite_differences(pooling):
    def at(network):
        return attention.objective_and_gradient(network, POINTS, SIZES, SIGNS, PRICES, pooling)

    for name, slopes in at(NETWORK)[1]._asdict().items():
        for index in np.ndindex(slopes.shape):
            nudge = np.zeros(slopes.shape)
            nudge[index] = 1e-6
            up, down = (
                at(NETWORK._replace(**{name: getattr(NETWORK, name) + d}))[0]
                for d in (nudge, -nudge)
            )
            assert slopes[index] == pytest.approx((up - down) / 2e-6, abs=1e-6), name


@every_pooling
def test_pooling_is_its_definition_bag_by_bag(pooling):
    V, c, u, w, _ = NETWORK
    pooled = attention.forward(NETWORK, POINTS, SIZES, pooling)[2]
    for bag, z in zip(np.split(POINTS, SIZES.cumsum()[:-1]), pooled, strict=True):
        h = np.tanh(bag @ V.T + c)
        expected = {
            "mean": h.mean(axis=0),
            "max": h[np.argmax(h @ w)],
            "attention": np.average(h, axis=0, weights=np.exp(h @ u)),
        }
        assert_allclose(z, expected[pooling])


@every_pooling
def test_training_starts_as_the_mean_and_goes_downhill(pooling):
    start = attention.random_start(3, 4, np.random.default_rng(1))
    steps = list(attention.steps(start, POINTS, SIZES, SIGNS, 10, pooling, 40))
    assert len(steps) == 41
    weights = attention.forward(steps[0].network, POINTS, SIZES, pooling)[1]
    assert_allclose(weights, 1 / SIZES.repeat(SIZES))
    assert steps[-1].objective < steps[10].objective < steps[0].objective
    assert not steps[-1].network.V.flags.writeable


def test_adam_s_first_step_is_the_whole_rate_in_every_weight():
    """That is what its bias correction is for; the later steps follow the paper's own lines."""
    rng = np.random.default_rng(0)
    start = attention.Network(*(rng.normal(size=shape) for shape in [(3, 2), 3, 3, 3, 1]))
    problem = rng.normal(size=(6, 2)), np.array([2, 4]), np.array([1.0, -1.0]), 500.0
    networks = [step.network for step in attention.steps(start, *problem, n_steps=4)]
    weights, m, v = [np.concatenate(network, axis=None) for network in networks], 0, 0
    np.testing.assert_allclose(abs(weights[1] - weights[0]), 0.1, rtol=0.02)
    for t in range(1, 5):
        gradient = attention.objective_and_gradient(networks[t - 1], *problem)[1]
        g = np.concatenate(gradient, axis=None)
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g**2
        step = 0.1 * (1 - (t - 1) / 4) * m / (1 - 0.9**t) / np.sqrt(v / (1 - 0.99**t))
        np.testing.assert_allclose(weights[t - 1] - weights[t], step, rtol=0.02)


@pytest.mark.parametrize("pooling", attention.POOLINGS)
def test_the_quick_gradient_is_the_definition_s(pooling):
    rng = np.random.default_rng(1)
    network = attention.Network(*(rng.normal(size=shape) for shape in [(3, 4), 3, 3, 3, 1]))
    problem = rng.normal(size=(8, 4)), np.array([2, 1, 5]), np.array([1, -1, 1]), rng.random(3)
    quick, plain = (
        np.concatenate([Q, *gradient], axis=None)
        for function in (quick_gradient, attention.objective_and_gradient)
        for Q, gradient in [function(network, *problem, pooling)]
    )
    np.testing.assert_allclose(quick, plain, atol=1e-12)
