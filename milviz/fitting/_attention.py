"""Training the attention network, which is an encoding and a linear model in one."""

from dataclasses import dataclass

import numpy as np

from milviz._parameters import generator, one_of, positive_number, whole_number
from milviz._types import Floats, Indices, Mask, Seed
from milviz.bags import Bags
from milviz.fitting._encodings import Encoding
from milviz.fitting._svm import LinearModel
from milviz.maths import attention

# The instances' typical distance from their mean, as the network sees them. So neither their
# units nor their number of features changes what the weight decay means.
_RADIUS = 4.0


@dataclass(frozen=True, eq=False)
class Pooling(Encoding):
    """The network at one moment of its training."""

    network: attention.Network
    objective: float
    kind: str
    origin: Floats
    unit: float

    @property
    def length(self) -> int:  # type: ignore[override]
        return len(self.network.w)

    @property
    def model(self) -> LinearModel:
        return LinearModel([self], np.append(self.network.w, self.network.b)[None])

    def inputs(self, instances: Floats) -> Floats:
        return np.asarray((instances - self.origin) / self.unit)

    def encode(self, bags: Bags) -> Floats:
        points = self.inputs(bags.instances)
        return attention.forward(self.network, points, bags.sizes, self.kind)[2]

    def merits(self, instances: Floats) -> Floats:
        """u·h. Of two instances in a bag, one with 1 more gets e times the attention."""
        V, c, u, _, _ = self.network
        return np.asarray(u @ np.tanh(V @ self.inputs(instances).T + c[:, None]))

    def weights_and_scores(self, bag: Floats) -> tuple[Floats, Floats]:
        """Each instance's weight a, and its own score s = w·h + b. The bag's f is Σ a s."""
        h, a, _ = attention.forward(self.network, self.inputs(bag), np.array([len(bag)]), self.kind)
        return a, h @ self.network.w + self.network.b


def train_attention(
    bags: Bags,
    positive: Mask,
    pooling: object,
    C: object,
    n_units: object,
    n_steps: object,
    random_state: Seed,
    costs: Floats | float = 1.0,
    n_init: object = 1,
) -> list[Pooling]:
    """The network at the start and after each step, in the best of `n_init` runs."""
    kind, prices = one_of("pooling", pooling, attention.POOLINGS), positive_number("C", C) * costs
    origin = bags.instances.mean(axis=0, dtype=float)
    centred = bags.instances - origin
    radius = float(np.sqrt(np.vdot(centred, centred) / len(centred)))
    unit = radius / _RADIUS if np.ptp(centred, axis=0).any() and radius else 1.0
    centred /= unit
    rng, count = generator(random_state), whole_number("n_steps", n_steps)
    signs = np.where(positive, 1.0, -1.0)
    problem = centred, bags.sizes, signs, prices, kind

    def run() -> list[Pooling]:
        start = attention.random_start(bags.n_features, whole_number("n_units", n_units), rng)
        steps = attention.steps(start, *problem, count, evaluate=quick_gradient)
        return [Pooling(step.network, step.objective, kind, origin, unit) for step in steps]

    runs = (run() for _ in range(whole_number("n_init", n_init)))
    return min(runs, key=lambda steps: steps[-1].objective)


def quick_gradient(
    network: attention.Network,
    points: Floats,
    sizes: Indices,
    signs: Floats,
    C: Floats | float,
    pooling: str,
) -> tuple[float, attention.Network]:
    """`maths.attention.objective_and_gradient` in place, along long rows, and without z."""
    V, c, u, w, b = network
    starts, both = sizes.cumsum() - sizes, np.array([w, u])
    h = V @ points.T  # (units, N)
    h += c[:, None]
    own, merit = both @ np.tanh(h, out=h)
    if pooling == "attention":
        a = np.exp(merit - np.maximum.reduceat(merit, starts).repeat(sizes))
    elif pooling == "max":
        a = 1.0 * (own == np.maximum.reduceat(own, starts).repeat(sizes))
    else:
        a = np.ones(len(own))
    a /= np.add.reduceat(a, starts).repeat(sizes)
    pooled = np.add.reduceat(a * own, starts)
    margins = signs * (pooled + b)
    losses = np.logaddexp(0, -margins)
    d_f = -C * signs * np.exp(-margins - losses)
    d_both = np.zeros((2, len(own)))  # by each instance's own score, and by its merit
    d_both[0] = d_f.repeat(sizes) * a
    if pooling == "attention":
        d_both[1] = d_both[0] * (own - pooled.repeat(sizes))
    d_w, d_u = d_both @ h.T
    d_inside = both.T @ d_both
    d_inside *= np.subtract(1, np.square(h, out=h), out=h)
    Q = (np.vdot(V, V) + c @ c + np.vdot(both, both)) / 2 + (C * losses).sum()
    d_V, d_c = d_inside @ points, d_inside.sum(axis=1)
    return float(Q), attention.Network(V + d_V, c + d_c, u + d_u, w + d_w, d_f.sum(keepdims=True))
