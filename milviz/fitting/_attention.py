"""Training the attention network, which is an encoding and a linear model in one."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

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

_MOST_STARTS = 8  # of n_init="auto"


@dataclass(frozen=True, eq=False)
class Pooling(Encoding):
    """The network at one moment of its training."""

    fitted: attention.Model
    objective: float

    @property
    def network(self) -> attention.Network:
        return self.fitted.network

    @property
    def kind(self) -> str:
        return self.fitted.pooling

    @property
    def length(self) -> int:  # type: ignore[override]
        return len(self.network.w)

    @property
    def model(self) -> LinearModel:
        return LinearModel([self], np.append(self.network.w, self.network.b)[None])

    def inputs(self, instances: Floats) -> Floats:
        return np.asarray((instances - self.fitted.origin) / self.fitted.unit)

    def forward(self, bags: Bags) -> tuple[Floats, Floats, Floats]:
        """Each instance's h and weight a, and each bag's z."""
        return attention.forward(self.network, self.inputs(bags.instances), bags.sizes, self.kind)

    def encode(self, bags: Bags) -> Floats:
        return self.forward(bags)[2]

    def decide(self, bags: Bags, weights: Floats) -> Floats:
        return attention.decide(self.fitted, bags)[:, None]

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
        if self.kind == "attention":
            h, a, _ = attention.attend(self.network, self.inputs(bag))
        else:
            h, a, _ = self.forward(Bags(bag, np.array([0, len(bag)])))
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
    sizes = whole_number("n_units", n_units), whole_number("n_steps", n_steps)
    rng = generator(random_state)

    def run() -> AttentionRun:
        objectives, kept = [], {}

        def descend(*problem: Any) -> Iterator[attention.Update]:
            for t, update in enumerate(attention.steps(*problem, evaluate=quick_gradient)):
                objectives.append(update.objective)
                if t in kept_steps:
                    kept[t] = update.network
                yield update

        model = attention.train(bags, positive, kind, prices, *sizes, rng, descend)
        networks = {t: Pooling(model._replace(network=kept[t]), objectives[t]) for t in kept}
        return AttentionRun(np.array(objectives), networks, Pooling(model, objectives[-1]))

    n_starts = whole_number_or_auto("n_init", n_init)
    best = run()
    for _ in range(1, n_starts or _MOST_STARTS):
        if not n_starts and not _has_memorised(best.last, bags, positive):
            break
        best = min(best, run(), key=lambda one: one.last.objective)
    return best


def _has_memorised(trained: Pooling, bags: Bags, positive: Mask) -> bool:
    """Whether, in both classes, many bags are wrong once their heaviest instance is taken out.

    A network that has found the witness needs no single instance to call a bag negative. One that
    has missed it still fits the training bags, by learning an instance of each by heart.
    """
    if trained.kind == "mean":
        return False
    weights = trained.forward(bags)[1]
    heaviest = bags.offsets[:-1] + np.array([own.argmax() for own in bags.split(weights)])
    has_more = bags.sizes > 1
    offsets = np.cumsum([0, *(bags.sizes - has_more)])
    rest = Bags(np.delete(bags.instances, heaviest[has_more], axis=0), offsets)
    is_wrong = (attention.decide(trained.fitted, rest) > 0) != positive
    errors = np.array([is_wrong[positive].mean(), is_wrong[~positive].mean()])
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
