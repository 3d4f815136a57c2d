"""MILES: every instance has a column, and the SVM lets all but a few fade."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from milviz._numerics import squared_distances
from milviz._palette import label_colours
from milviz._types import Floats, Indices
from milviz._words import count, numbers, precise, subscript, tex
from milviz.drawing import INNER, RIGHT, Axis, Frame, Layer, Panel, Points, Segments, Slot, Tip
from milviz.fitting import MilisTraining, similarity_model, solve_miles, train_miles
from milviz.maths import miles as maths
from milviz.walkthroughs._parts.bag_list import all_bags
from milviz.walkthroughs._parts.bag_space import ScoreSpace
from milviz.walkthroughs._parts.charts import bars
from milviz.walkthroughs._parts.classifier_frames import ClassifierFrames
from milviz.walkthroughs._parts.matrix import bags_by_columns
from milviz.walkthroughs._parts.plane import backdrop, legend_entry, plane, pool_by_label, spotlight
from milviz.walkthroughs._parts.rounds import Curve, RoundFrame, named_frames
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._run import CloseUp, Linear, PreparedBags, evenly
from milviz.walkthroughs._run.controls import GAMMA, log_slider
from milviz.walkthroughs._run.method import LIKENESS, Method

_MOST_COLUMNS, _WORTH = 160, 1 + 1e-6
_ABOVE, _BELOW = Slot(1, 0, 0, 410, 230), Slot(1, 0, 230, 410, 126)


@Method(
    size={"n_bags": 20, "bag_size": 6},
    own_controls=(log_slider("C", "C", "result"), GAMMA),
    most_instances=2000,
    family=LIKENESS,
    question="What if every instance were a prototype?",
    thumbnail="result",
)
def miles(data: PreparedBags, *, gamma: float | str = "scale", C: float = 1.0) -> Story:
    """MILES from all its columns to the few that it keeps. The parameters are those of `MILES`."""
    run = _Run(data, gamma, C)
    shown = _Frames(run)
    fading = [
        RoundFrame(f"fade-{n + 1}", None, shown.fading, (i,)) for n, i in enumerate(run.shown_swaps)
    ]
    frames = [all_bags(data), shown.all_columns(), *named_frames("Fade", fading, end="result")]
    lead = "A bag's vector needs only the columns that were kept, and on those the SVM"
    if not len(run.kept):
        lead, shown.space = "With no column, the SVM scores all bags alike, and", ScoreSpace(run)
    frames += [shown.one_bag(data.focus), shown.boundary(lead), *shown.testing()]
    warning = "" if len(run.kept) else "No column is worth its cost, so raise C."
    scales = {"gamma": lambda: MilisTraining(data.bags).gamma("scale")}
    return Story("MILES", frames, "result", run, warning=warning, scales=scales)


class _Run(Linear):
    name = "SVM"

    def __init__(self, data: PreparedBags, gamma: float | str, C: float) -> None:
        def solve(vectors: Floats, signs: Floats, costs: Floats) -> Iterator[maths.Corner]:
            self.all_vectors, self.signs = vectors, signs
            self.corners = list(solve_miles(vectors, signs, costs))
            self.q = np.array(
                [maths.objective(vectors, signs, costs, c.weights) for c in self.corners]
            )
            return iter(self.corners)

        model = train_miles(data.bags, data.positive, gamma, C, solve=solve)
        self.gamma, self.C = model.gamma, C
        self.kept = np.flatnonzero(self.corners[-1].weights[:-1])
        super().__init__(data, similarity_model(model))

    @property
    def objective(self) -> float:
        return float(self.q[-1])

    @cached_property
    def shown_swaps(self) -> list[int]:
        """The swaps after which ever fewer columns are worth their cost, and the last one."""
        needs = np.array([corner.needs for corner in self.corners])
        n_worth = np.sum(maths.promises(self.all_vectors, self.signs, needs) > _WORTH, axis=1)
        swaps = (int(np.argmax(n_worth <= share * n_worth[0])) for share in (1, 0.6, 0.3, 0.1))
        return sorted({*swaps, len(self.q) - 1})


class _Frames(ClassifierFrames):
    trained: _Run

    def landmarks(self) -> list[Layer]:
        return [self._kept(self.trained.corners[-1].weights)]

    def close_up(self, bag: CloseUp) -> tuple[Panel, Panel]:
        return self._compared(bag, INNER)

    def score_in_tex(self, bag: CloseUp) -> str:
        if len(self.trained.kept):
            return super().score_in_tex(bag)
        return rf"f = b \approx {{{tex(self.trained.weights[-1])}}}"

    @frame("Similarity", "matrix")
    def all_columns(self) -> Frame:
        data, (n, N) = self.data, self.trained.all_vectors.shape
        return Frame(
            f"In MILES, all {N:,} instances get a column, which holds each bag's similarity to "
            f"that instance. MILIS would have only {n} columns.",
            rf"s(B, p) = \exp(-{tex(self.trained.gamma, 3)} \min \|x - p\|^2), \qquad "
            rf"\text{{{n} rows, {N} columns}}",
            [
                plane(data, "Every instance is a prototype", self._instances(np.ones(N))),
                self._matrix(RIGHT, np.ones(N), np.zeros(N + 1)),
            ],
        )

    def fading(self, i: int) -> Frame:
        run = self.trained
        weights, needs = run.corners[i].weights, run.corners[i].needs
        promises, is_used = maths.promises(run.all_vectors, run.signs, needs), weights[:-1] != 0
        is_worth = promises > _WORTH
        strengths = np.where(is_used, 1, np.where(is_worth, 0.85 - 0.6 / promises.clip(1), 0))
        caption = (
            f"After {count(i, 'swap')} the SVM uses {count(is_used.sum(), 'column')}; "
            f"{is_worth.sum()} more would still save more than they cost, and the rest fade."
        )
        if i == len(run.corners) - 1:
            caption = (
                f"No {'other ' if is_used.any() else ''}column is worth its cost, so MILES keeps "
                f"{is_used.sum()} of the {len(is_used):,}, and Q ends at {precise(run.q[i])}."
            )
        elif not i:
            caption = (
                "Each unit of weight costs 1, so a column is worth using only if it lowers the "
                f"loss by more. At the start, {is_worth.sum()} columns would do so."
            )
        cost = np.abs(weights[:-1]).sum()
        curve = Curve("The objective", "Q = ", np.arange(len(run.q)), run.q, unit="swap")
        marks = self._instances(strengths), self._kept(weights)
        return Frame(
            caption,
            rf"Q = \|w\|_1 + C \sum \max(0,\, 1 - y f) \approx {tex(cost)} + {tex(run.C)} \cdot "
            rf"{tex(round((run.q[i] - cost) / run.C, 6))} \approx {tex(run.q[i])}",
            [
                plane(self.data, "The instances that still count", *marks),
                self._matrix(_ABOVE, strengths, weights),
                curve.panel(_BELOW, i + 1, size=0),
            ],
        )

    @frame("Classify", "one-bag")
    def one_bag(self, bag: CloseUp) -> Frame:
        n = len(self.trained.kept)
        caption = f"So {bag.name} is described by its nearness to just {count(n, 'prototype')}."
        if not n:
            caption = f"No prototype is left, so the vector of {bag.name} is empty."
        return Frame(caption, self.score_in_tex(bag), self._compared(bag, RIGHT))

    def _instances(self, strengths: Floats) -> Points:
        drawn = self.data.drawn
        links = [f"i{row}" for row in drawn.tolist()]
        return pool_by_label(self.data, opacity=0.1 + 0.75 * strengths[drawn], link=links)

    def _kept(self, weights: Floats) -> Points:
        rows = np.flatnonzero(weights[:-1])
        w = weights[rows]
        style: dict[str, Any] = {"colour": label_colours(w > 0), "shape": "star", "outline": "ink"}
        style["tip"] = Tip("A prototype, with the weight {0}", numbers(w))
        speaks_for = legend_entry("kept: speaks for", "star", "positive")
        style["legend"] = speaks_for + legend_entry("against", "star", "negative") if len(w) else []
        size, links = 5 + 4 * np.sqrt(abs(w) / abs(w).max(initial=1e-9)), [f"i{r}" for r in rows]
        return Points("kept", self.data.points[rows], key=rows, size=size, link=links, **style)

    def _matrix(self, slot: Slot, strengths: Floats, weights: Floats) -> Panel:
        data, run = self.data, self.trained
        used = [np.flatnonzero(run.corners[i].weights[:-1]) for i in run.shown_swaps]
        some = evenly(np.arange(len(strengths)), _MOST_COLUMNS)
        rows: Indices = np.unique(np.concatenate([some, *used]))
        rows = rows[np.argsort(~data.positive[data.bags.owners[rows]], kind="stable")]
        owners, w = data.bags.owners[rows], weights[rows]
        tip = Tip("An instance of bag {0}\nits weight: {1}", data.ids[owners], numbers(w))
        title = "Similarity of each bag to each instance"
        noun = "instances" if len(rows) == len(strengths) else f"{len(rows)} of the instances"
        values, links = run.all_vectors[np.ix_(data.listed, rows)], [f"i{row}" for row in rows]
        columns = rows, data.positive[owners], w != 0
        veil: dict[str, Any] = {"fill": 0.96 * (1 - strengths[rows]), "link": links, "tip": tip}
        return bags_by_columns(data, title, slot, noun, values, *columns, **veil)

    def _compared(self, bag: CloseUp, slot: Slot) -> tuple[Panel, Panel]:
        data, run = self.data, self.trained
        points, z, w = data.points[run.kept], run.vector_of(bag), run.weights[:-1]
        nearest = bag.instances[squared_distances(points, bag.instances).argmin(axis=1)]
        look: dict[str, Any] = {"colour": label_colours(w > 0), "link": [f"i{r}" for r in run.kept]}
        legend = legend_entry("to the nearest instance", "line", "soft") if len(w) else []
        reaches = Segments("reaches", points, nearest, legend=legend, **look)
        layers = [backdrop(data), reaches, *self.landmarks(), spotlight(bag)]
        names = [f"p{subscript(j + 1)}" for j in range(len(w))]
        look["tip"] = Tip("similarity {0}, weight {1}", numbers(z), numbers(w))
        axis = Axis(0, 1.2 if slot == RIGHT else 1.7, "similarity", [(0, "0"), (1, "1")], 40)
        title, texts = "Its vector" if len(w) else "Its vector is empty", numbers(z.round(2))
        return (
            plane(data, f"{bag.title} and the prototypes" if len(w) else bag.title, *layers),
            bars("vector", title, slot, axis, z, names, texts=texts, room=40, **look),
        )
