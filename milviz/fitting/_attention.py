"""Training the attention network, which is an encoding and a linear model in one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from milviz._parameters import generator, one_of, positive_number, whole_number
from milviz._types import Floats, Mask, Seed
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
        h = attention.forward(self.network, self.inputs(instances), np.array([len(instances)]))[0]
        return np.asarray(h @ self.network.u)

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
) -> Iterator[Pooling]:
    """The network at the start, and after each step."""
    kind, prices = one_of("pooling", pooling, attention.POOLINGS), positive_number("C", C) * costs
    origin = bags.instances.mean(axis=0, dtype=float)
    centred = bags.instances - origin
    radius = float(np.sqrt(np.vdot(centred, centred) / len(centred)))
    unit = radius / _RADIUS if np.ptp(centred, axis=0).any() and radius else 1.0
    centred /= unit
    rng, count = generator(random_state), whole_number("n_steps", n_steps)
    start = attention.random_start(bags.n_features, whole_number("n_units", n_units), rng)
    signs = np.where(positive, 1.0, -1.0)
    for step in attention.steps(start, centred, bags.sizes, signs, prices, kind, count):
        yield Pooling(step.network, step.objective, kind, origin, unit)
