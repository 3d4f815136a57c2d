"""Attention pooling (after Ilse, Tomczak and Welling 2018), as a network with one hidden layer.

    h = tanh(V x + c)      describes an instance
    a = softmax(u·h)       shares out a weight of 1 within each bag
    z = Σ a h              is the bag's vector
    f = w·z + b            is its score, and P(positive) = sigmoid(f)

In `forward`, all bags go through at once: `points` stacks them, and `sizes` counts each one's.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from milviz._numerics import stack
from milviz._parameters import generator
from milviz._types import BagList, Floats, Indices, Labels, Seed
from milviz.maths._steps import Step, read_only
from milviz.maths.svm import Costs, signs_of

__all__ = [
    "Network",
    "Update",
    "attend",
    "decide",
    "forward",
    "objective_and_gradient",
    "random_start",
    "steps",
    "train",
]

POOLINGS = ("mean", "max", "attention")
_RATE = 0.1
# The instances' typical distance from their mean, as the network sees them. So neither their
# units nor their number of features changes what the weight decay means.
_RADIUS = 4.0


class Network(NamedTuple):
    V: Floats  # (units, d)
    c: Floats  # (units,), as are u and w
    u: Floats
    w: Floats
    b: Floats  # (1,)


@dataclass(frozen=True, eq=False)
class Update(Step):
    name = "update"
    network: Network
    objective: float


def random_start(n_features: int, n_units: int, rng: np.random.Generator) -> Network:
    """With u = 0 all instances weigh the same, and with w = 0 no bag leans either way."""
    V, c = rng.normal(size=(n_units, n_features)), rng.normal(size=n_units)
    return Network(V, c, np.zeros(n_units), np.zeros(n_units), np.zeros(1))


def attend(network: Network, bag: Floats) -> tuple[Floats, Floats, Floats]:
    """One bag's way through the network: each instance's h and weight a, and the bag's score f."""
    h = np.tanh(bag @ network.V.T + network.c)
    merits = h @ network.u
    a = np.exp(merits - merits.max())  # taking out the largest keeps exp small, and changes no a
    a = a / a.sum()
    z = a @ h
    return h, a, network.w @ z + network.b


def forward(
    network: Network, points: Floats, sizes: Indices, pooling: str = "attention"
) -> tuple[Floats, Floats, Floats]:
    """Each instance's h and weight a, and each bag's z."""
    starts = np.cumsum(sizes) - sizes
    h = np.tanh(points @ network.V.T + network.c)
    merit = h @ (network.w if pooling == "max" else network.u)
    gap = merit - np.maximum.reduceat(merit, starts).repeat(sizes)  # at most 0, so exp is safe
    a = {"mean": np.ones(len(h)), "max": 1.0 * (gap == 0), "attention": np.exp(gap)}[pooling]
    a /= np.add.reduceat(a, starts).repeat(sizes)
    return h, a, np.add.reduceat(a[:, None] * h, starts)


def objective_and_gradient(
    network: Network,
    points: Floats,
    sizes: Indices,
    signs: Floats,
    C: Floats | float,
    pooling: str = "attention",
) -> tuple[float, Network]:
    """Q = ½ ||V, c, u, w||² + C Σ log(1 + exp(-y f)), with y as ±1; C may differ by bag."""
    V, c, u, w, b = network
    h, a, z = forward(network, points, sizes, pooling)
    f = z @ w + b
    Q = sum(np.sum(part**2) for part in (V, c, u, w)) / 2 + np.sum(C * np.logaddexp(0, -signs * f))
    # The chain rule, backwards from f. Each d_name is the derivative of Q by that name.
    d_f = -C * signs * np.exp(-np.logaddexp(0, signs * f))
    d_own = d_f.repeat(sizes) * a  # by an instance's own score, w·h
    # More weight helps an instance's bag as far as the instance scores above the bag.
    d_merit = d_own * (h @ w + b - f.repeat(sizes)) if pooling == "attention" else 0 * d_own
    d_inside = np.column_stack([d_own, d_merit]) @ [w, u] * (1 - h**2)  # by V x + c
    return float(Q), Network(
        V + d_inside.T @ points,
        c + d_inside.sum(axis=0),
        u + d_merit @ h,
        w + d_f @ z,
        d_f.sum(keepdims=True),
    )


def steps(
    network: Network,
    points: Floats,
    sizes: Indices,
    signs: Floats,
    C: Floats | float,
    pooling: str = "attention",
    n_steps: int = 150,
    *,
    evaluate: Callable[..., tuple[float, Network]] = objective_and_gradient,
) -> Iterator[Update]:
    """The start, then each step downhill by Adam (Kingma and Ba 2015), ever shorter."""
    weights = np.concatenate(network, axis=None)  # all in one vector
    m = v = np.zeros(len(weights))  # running means of the gradient, and of its square
    for t in range(1, n_steps + 2):
        network = _shaped_like(network, read_only(weights))
        Q, gradient = evaluate(network, points, sizes, signs, C, pooling)
        yield Update(network, Q)
        g = np.concatenate(gradient, axis=None)
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g**2
        correction = (1 - 0.99**t) ** 0.5 / (1 - 0.9**t)  # since m and v began at 0
        rate = _RATE * (1 - (t - 1) / max(n_steps, 1))
        weights = weights - rate * correction * m / (np.sqrt(v) + 1e-4)


class Model(NamedTuple):
    network: Network
    pooling: str
    origin: Floats  # the network sees (x - origin) / unit
    unit: float


def train(
    bags: BagList, y: Labels, pooling: str = "attention", C: Costs = 10.0, n_units: int = 16,
    n_steps: int = 150, random_state: Seed = 0, descend: Callable[..., Iterator[Update]] = steps,
) -> Model:  # fmt: skip
    """Learn a network, from one random start, from bags whose labels are 0 or 1."""
    instances, offsets = stack(bags)
    points, origin, unit = centred_and_scaled(instances)
    network = random_start(points.shape[1], n_units, generator(random_state))
    for update in descend(network, points, np.diff(offsets), signs_of(y), C, pooling, n_steps):
        network = update.network
    return Model(network, pooling, origin, unit)


def decide(model: Model, bags: BagList) -> Floats:
    """Each bag's score, which is above 0 for a positive bag."""
    instances, offsets = stack(bags)
    points = (instances - model.origin) / model.unit
    z = forward(model.network, points, np.diff(offsets), model.pooling)[2]
    return np.asarray(z @ model.network.w + model.network.b)


def centred_and_scaled(instances: Floats) -> tuple[Floats, Floats, float]:
    """The instances as the network sees them, and the origin and the unit that give those."""
    origin = instances.mean(axis=0, dtype=float)
    points = instances - origin
    radius = float(np.sqrt(np.vdot(points, points) / len(points)))
    unit = radius / _RADIUS if np.ptp(points, axis=0).any() and radius else 1.0
    points /= unit
    return points, origin, unit


def _shaped_like(network: Network, weights: Floats) -> Network:
    V, rest = weights[: network.V.size], weights[network.V.size :]
    c, u, w = rest[:-1].reshape(3, -1)
    return Network(V.reshape(network.V.shape), c, u, w, rest[-1:])
