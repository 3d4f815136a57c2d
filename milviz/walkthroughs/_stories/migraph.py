"""miGraph: link a bag's similar instances, let each crowd count as one, and compare whole bags."""

from dataclasses import replace
from typing import Any

import numpy as np

from milviz._numerics import in_blocks
from milviz._types import Floats, Seed
from milviz._words import count, number, numbers, percents, tex, tex_term
from milviz.bags import Bags
from milviz.drawing import INNER, RIGHT, Axis, Frame, Heatmap, Panel, Points, Segments, Slot, Tip
from milviz.fitting import train_migraph
from milviz.maths import migraph as graphs
from milviz.maths.kernel_svm import gaussian_kernel, scale_gamma
from milviz.walkthroughs._parts.bag_list import all_bags
from milviz.walkthroughs._parts.charts import bag_bars, bag_links, instance_bars, round_up
from milviz.walkthroughs._parts.classifier_frames import ClassifierFrames
from milviz.walkthroughs._parts.instance_frames import shaded
from milviz.walkthroughs._parts.matrix import bags_by_columns
from milviz.walkthroughs._parts.plane import backdrop, legend_entry, plane, pool_by_label, spotlight
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._run import CloseUp, PreparedBags, Trained
from milviz.walkthroughs._run.controls import log_slider
from milviz.walkthroughs._run.method import LIKENESS, Method

_MOST_PAIRS = 150
_LEVELS = np.array([0, 1, 3])


@Method(
    size={"n_bags": 16},
    own_controls=(log_slider("gamma", "γ", "pair"), log_slider("C", "C", "result")),
    most_instances=7000,
    family=LIKENESS,
    question="What if a crowd of similar instances counted as one?",
)
def migraph(
    data: PreparedBags, gamma: float | str = "scale", *, C: float = 100.0, random_state: Seed = 0
) -> Story:
    """From the links in one bag to the kernel and SVM of `MiGraph`, whose parameters these are."""
    shown = _GraphFrames(_GraphSVM(data, gamma, C))
    frames = [all_bags(data), shown.links(data.focus), shown.weights(data.focus)]
    frames += [shown.weights(data.other_bag), shown.pair(), shown.matrix(), shown.result()]
    frames += [shown.boundary("On this kernel between whole bags, the SVM"), *shown.testing()]
    scales = {"gamma": lambda: scale_gamma(data.points)}
    largest = np.abs(shown.trained.weights[:-1]).max()  # C is only a cap on these weights
    limits = {"C": lambda: largest} if largest < 0.999 * C else {}
    return Story("miGraph", frames, "one-bag", shown.trained, scales=scales, limits=limits)


class _GraphSVM(Trained):
    name = "SVM"

    def __init__(self, data: PreparedBags, gamma: float | str, C: float) -> None:
        super().__init__(data)
        self.model = train_migraph(data.bags, data.positive, gamma, C)
        self.graphs, self.gamma = self.model.graphs, self.model.gamma
        self.weights = self.model.weights.ravel()

    def decide(self, bags: Bags) -> Floats:
        scores = [graphs.decide(self.model, few) for few in bags.batches(128, 128)]
        return np.concatenate(scores).ravel()

    def score_instances(self, bag: Floats, how: str | None = None) -> Floats:
        """What each would score as a bag of its own. A bag's score is their weighted mean."""
        pulls = self.weights[self.data.bags.owners] * self.graphs.weights
        used = pulls != 0
        blocks = in_blocks(bag, len(pulls))
        near = (gaussian_kernel(block, self.data.points[used], self.gamma) for block in blocks)
        return np.concatenate([kernel @ pulls[used] + self.weights[-1] for kernel in near])


class _GraphFrames(ClassifierFrames):
    trained: _GraphSVM

    def close_up(self, bag: CloseUp, slot: Slot = INNER) -> tuple[Panel, Panel]:
        W = graphs.instance_weights(bag.instances)[bag.drawn]
        title = f"The weights in {bag.name}" if slot == RIGHT else "Its weights"
        return self._graph(bag, _weighed(bag)), _bars(bag, title, slot, "W", W, percents(W))

    def everything(self) -> Panel:
        layers = shaded(self.data, self._pool(legend=[]), self.trained.score_instances, _LEVELS)
        return plane(self.data, "What one instance would score", *layers)

    def score_in_tex(self, bag: CloseUp) -> str:
        f, b = self.space.position_of(bag)[0, 0], self.trained.weights[-1]
        return (
            rf"f = \sum a_i \, K(B, B_i) + b \approx {{{tex(f - b)}}} + {tex_term(b)} "
            rf"\approx {{{tex(f)}}}"
        )

    @frame("Link", "links")
    def links(self, bag: CloseUp) -> Frame:
        n_links = graphs.links(bag.instances).sum(axis=1)
        delta, shown = graphs.mean_distance(graphs.distances(bag.instances)), n_links[bag.drawn]
        counts = _bars(bag, "Each instance's links", RIGHT, "links", shown, list(map(str, shown)))
        return Frame(
            f"Inside {bag.name}, two instances are linked if they are nearer than its mean "
            f"distance of {number(delta)}; each also counts as linked to itself.",
            rf"\| x_a - x_b \| < {tex(delta)} \text{{ for }} {(n_links.sum() - len(n_links)) // 2}"
            rf"\text{{ of the }} {len(n_links) * (len(n_links) - 1) // 2} \text{{ pairs}}",
            [self._graph(bag, spotlight(bag)), counts],
        )

    @frame("Link", "{0.role}-bag")
    def weights(self, bag: CloseUp) -> Frame:
        n_links, W = graphs.links(bag.instances).sum(axis=1), graphs.instance_weights(bag.instances)
        return Frame(
            f"An instance weighs 1 / its links, so a crowd counts as one: in {bag.name}, which is "
            f"{bag.kind}, the heaviest has {W.max():.0%} and the lightest {W.min():.0%}.",
            rf"W_a = (1 / \text{{links}}_a) \,/\, \sum (1 / \text{{links}}), \qquad \max W_a "
            rf"\approx (1 / {n_links.min()}) \,/\, {tex(np.sum(1 / n_links))} "
            rf"\approx {tex(W.max())}",
            self.close_up(bag, RIGHT),
        )

    @frame("Compare", "pair")
    def pair(self) -> Frame:
        one, other, gamma = self.data.focus, self.data.other_bag, self.trained.gamma
        W = np.outer(*(graphs.instance_weights(bag.instances)[bag.drawn] for bag in (one, other)))
        terms = W * gaussian_kernel(one.points, other.points, gamma)
        shares, K = terms / (terms.max() or 1), self.trained.model.kernel[one.index, other.index]
        keys = np.argsort(-terms, axis=None)[:_MOST_PAIRS]
        a, b = np.unravel_index(keys, terms.shape)
        pairs = Segments(
            "pairs",
            one.points[a],
            other.points[b],
            key=keys,
            colour="k1",
            width=3 * shares[a, b],
            opacity=0.6,
            link=np.take(one.links(), a),
            legend=legend_entry("what a pair adds", "line", "k1"),
        )
        both = [_weighed(one), replace(_weighed(other), id="other")]
        heat = Heatmap("terms", np.zeros(2), np.array(terms.shape[::-1]), shares, colour="k1")
        x = Axis(0, terms.shape[1], f"the instances of {other.name}", ticks=[], room=40)
        y = Axis(terms.shape[0], 0, f"the instances of {one.name}", ticks=[], room=26)
        return Frame(
            f"To compare {one.name} with {other.name}, pair each instance of one with each of the "
            "other. A pair adds most if its instances are heavy and near each other.",
            rf"K = \sum W_a W_b \exp(-\gamma \| x_a - x_b \|^2) \approx {tex(float(K))}, "
            rf"\qquad \gamma \approx {tex(gamma)}",
            [
                plane(self.data, "Two bags", backdrop(self.data), pairs, *both),
                Panel("What each pair adds", [heat], x, y, RIGHT, "terms"),
            ],
        )

    @frame("Compare", "matrix")
    def matrix(self) -> Frame:
        data, bags, K = self.data, self.data.listed, self.trained.model.kernel
        values, alike = K[np.ix_(bags, bags)], data.positive[:, None] == data.positive
        look: dict[str, Any] = {"link": bag_links(bags), "tip": Tip("Bag {0}", data.ids[bags])}
        shares = (values - values.min()) / (np.ptp(values) or 1)
        columns = bags, data.positive[bags], np.zeros(len(bags), bool)
        title = f"K, from {number(values.min())} to {number(values.max())}"
        return Frame(
            f"The same sum for every two bags fills the kernel matrix; it takes all "
            f"{count(len(data.points) ** 2, 'pair')} of instances, which makes large data slow.",
            rf"\text{{mean }} K \approx {tex(K[alike].mean())} \text{{ within a class, and }} "
            rf"{tex(K[~alike].mean())} \text{{ between the classes}}",
            [
                plane(data, "Every instance, by its weight", self._pool()),
                bags_by_columns(data, title, RIGHT, "bags", shares, *columns, fill=0, **look),
            ],
        )

    @frame("Classify", "result")
    def result(self) -> Frame:
        data, bags, a = self.data, self.data.listed, self.trained.weights[:-1]
        reach = round_up(1.04 * np.abs(a).max())
        title, axis = "Each bag's weight in the SVM", Axis(-reach, reach, "a", room=40)
        look = {"names": [f"bag {data.names[bag]}"[:10] for bag in bags], "texts": numbers(a[bags])}
        weights = bag_bars(data, "support", title, RIGHT, axis, a, says="Bag {0}: a = {1}", **look)
        return Frame(
            f"The SVM uses {np.count_nonzero(a)} of the {len(a)} training bags; the colours "
            "show what an instance would score if it were a bag by itself.",
            self.score_in_tex(data.focus),
            [self.everything(), weights],
        )

    def _pool(self, **style: Any) -> Points:
        data = self.data
        heavier = self.trained.graphs.weights * data.bags.sizes[data.bags.owners]
        return pool_by_label(data, size=np.minimum(3.3 * heavier[data.drawn] ** 0.5, 8), **style)

    def _graph(self, bag: CloseUp, instances: Points) -> Panel:
        a, b = np.nonzero(np.triu(graphs.links(bag.instances)[np.ix_(bag.drawn, bag.drawn)], 1))
        keys, legend = a * len(bag.drawn) + b, legend_entry("link", "line", "soft")
        links = Segments(
            "links", bag.points[a], bag.points[b], key=keys, colour="soft", width=1.2, legend=legend
        )
        return plane(self.data, f"The graph of {bag.name}", backdrop(self.data), links, instances)


def _weighed(bag: CloseUp) -> Points:
    W = graphs.instance_weights(bag.instances)[bag.drawn]
    return spotlight(bag, size=np.minimum(5 * np.sqrt(W * len(bag.instances)), 11))


def _bars(
    bag: CloseUp, title: str, slot: Slot, label: str, values: Floats, texts: list[str]
) -> Panel:
    axis = Axis(0, round_up((1.15 if slot == RIGHT else 1.5) * values.max()), label, room=40)
    return instance_bars(bag, "own", title, slot, axis, values, texts=texts, colour="k2")
