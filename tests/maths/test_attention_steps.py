import numpy as np
import pytest
from numpy.testing import assert_allclose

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
