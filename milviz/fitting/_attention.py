"""Training the attention network, which is an encoding and a linear model in one."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from milviz._parameters import (
    generator,
    one_of,
    positive_number,
    whole_number,
    whole_number_or_auto,
)
from milviz._types import Floats, Indices, Mask, Seed
from milviz.bags import Bags
from milviz.fitting._encodings import Encoding
from milviz.fitting._instance_scores import Toggled, by_averaging, by_pooling
from milviz.fitting._svm import LinearModel
from milviz.maths import attention

# The instances' typical distance from their mean, as the network sees them. So neither their
# units nor their number of features changes what the weight decay means.
_RADIUS = 4.0
_MOST_STARTS = 8  # of n_init="auto"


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

    def toggled(self, bag: Floats, weights: Floats) -> Toggled:
        scores = self.weights_and_scores(bag)[1][:, None] - self.network.b
        if self.kind == "max":
            return by_pooling(scores, np.maximum, np.asarray)
        merits = self.merits(bag) * (self.kind == "attention")
        return by_averaging(scores, np.exp(merits - merits.max()))

    def instance_scores(self, bag: Floats, how: str | None = None) -> Floats:
        """(n, 1). By default, each instance's weight times its own score."""
        if how is not None:
            return self.model.instance_scores(bag, how)
        a, s = self.weights_and_scores(bag)
        return np.asarray((a * s)[:, None])

    def merits(self, instances: Floats) -> Floats:
        """u·h. Of two instances in a bag, one with 1 more gets e times the attention."""
        V, c, u, _, _ = self.network
        return np.asarray(u @ np.tanh(V @ self.inputs(instances).T + c[:, None]))

    def weights_and_scores(self, bag: Floats) -> tuple[Floats, Floats]:
        """Each instance's weight a, and its own score s = w·h + b. The bag's f is Σ a s."""
        h, a, _ = attention.forward(self.network, self.inputs(bag), np.array([len(bag)]), self.kind)
        return a, h @ self.network.w + self.network.b


class AttentionRun(NamedTuple):
    objectives: Floats  # at the start, and after each step
    networks: dict[int, Pooling]  # after the steps that were asked for
    last: Pooling


def train_attention(
    bags: Bags,
    positive: Mask,
    pooling: object,
    C: object,
    n_units: object,
    n_steps: object,
    random_state: Seed,
    costs: Floats | float = 1.0,
    n_init: object = "auto",
    kept_steps: Container[int] = (),
) -> AttentionRun:
    """Of `n_init` runs, the one that ends with the lowest objective.

    "auto" stops as soon as the best run looks sound.
    """
    kind, prices = one_of("pooling", pooling, attention.POOLINGS), positive_number("C", C) * costs
    origin = bags.instances.mean(axis=0, dtype=float)
    centred = bags.instances - origin
    radius = float(np.sqrt(np.vdot(centred, centred) / len(centred)))
    unit = radius / _RADIUS if np.ptp(centred, axis=0).any() and radius else 1.0
    centred /= unit
    rng, count = generator(random_state), whole_number("n_steps", n_steps)
    signs = np.where(positive, 1.0, -1.0)
    problem = centred, bags.sizes, signs, prices, kind

    def run() -> AttentionRun:
        start = attention.random_start(bags.n_features, whole_number("n_units", n_units), rng)
        objectives, networks = [], {}
        for t, step in enumerate(attention.steps(start, *problem, count, evaluate=quick_gradient)):
            objectives.append(step.objective)
            if t in kept_steps or t == count:
                networks[t] = Pooling(step.network, step.objective, kind, origin, unit)
        return AttentionRun(np.array(objectives), networks, networks[count])

    n_starts = whole_number_or_auto("n_init", n_init)
    runs = [run()]
    while len(runs) < (n_starts or _MOST_STARTS):
        if not n_starts and not _has_memorised(
            min(runs, key=_objective).last, centred, bags, signs
        ):
            break
        runs.append(run())
    return min(runs, key=_objective)


def _objective(run: AttentionRun) -> float:
    return run.last.objective


def _has_memorised(trained: Pooling, points: Floats, bags: Bags, signs: Floats) -> bool:
    """Whether, in both classes, many bags are wrong once their heaviest instance is taken out.

    A network that has found the witness needs no single instance to call a bag negative. One that
    has missed it still fits the training bags, by learning an instance of each by heart.
    """
    if trained.kind == "mean":
        return False
    weights = attention.forward(trained.network, points, bags.sizes, trained.kind)[1]
    heaviest = bags.offsets[:-1] + np.array([own.argmax() for own in bags.split(weights)])
    has_more = bags.sizes > 1
    rest = np.delete(points, heaviest[has_more], axis=0)
    z = attention.forward(trained.network, rest, bags.sizes - has_more, trained.kind)[2]
    is_wrong = signs * (z @ trained.network.w + trained.network.b) <= 0
    errors = np.array([is_wrong[signs == sign].mean() for sign in (-1, 1)])
    return bool(errors.min() >= 0.05 and errors.mean() >= 0.2)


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
