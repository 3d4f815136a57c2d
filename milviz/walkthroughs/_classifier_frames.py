"""The frames that every method ends with: the classifier, then a bag that it has never seen."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from milviz._parameters import positive_number
from milviz._types import Floats
from milviz._words import count, number, parameter, tex, tex_vector
from milviz.drawing import (
    INNER,
    OUTER,
    RIGHT,
    Frame,
    Layer,
    LazyFrame,
    LegendItem,
    Panel,
    Points,
    Segments,
    Texts,
    Tip,
)
from milviz.fitting import Encoding, LinearModel
from milviz.walkthroughs._plane import backdrop, bag_legend, plane, pool_by_label, spotlight
from milviz.walkthroughs._plotted import CloseUp, PlottedData
from milviz.walkthroughs._trained_svm import BAG_LEGEND, BOUNDARY_LEGEND, TrainedSVM


class ClassifierFrames:
    """A method says how it encodes and draws one bag; these frames do the rest."""

    learnt: str  # what encodes a bag, such as "centroids"

    def __init__(self, plot: PlottedData, encoding: Encoding, C: float) -> None:
        self.plot, self.encoding, self.C = plot, encoding, positive_number("C", C)

    def landmarks(self) -> list[Layer]:
        """What was learnt, in instance space."""
        return []

    def encoded(self, bag: CloseUp) -> tuple[Panel, Panel, Sequence[LegendItem]]:
        """The bag in instance space, its finished vector in the `INNER` slot, and their legend."""
        raise NotImplementedError

    @cached_property
    def svm(self) -> TrainedSVM:
        model = LinearModel.train([self.encoding], [self.plot.bags], [self.plot.positive], self.C)
        return TrainedSVM(self.plot, model, self.C)

    def classifying(self, state: object) -> list[LazyFrame]:
        frames = [
            LazyFrame("Classify", "one-point", self._one_point, state),
            LazyFrame("Classify", "all-points", self._all_points, state),
            LazyFrame("Classify", "boundary", self._boundary, state),
            LazyFrame("Classify", "margin", self._margin, state),
        ]
        if new := self.plot.new_bag:
            frames += [
                LazyFrame("Predict", "unseen", lambda: self._arrival(new), state),
                LazyFrame("Predict", "unseen-encoded", lambda: self._encoding(new), state),
                LazyFrame("Predict", "prediction", lambda: self._prediction(new), state),
            ]
        tested = [LazyFrame("Predict", "accuracy", self._accuracy, state)]
        return frames + tested * (self.plot.unseen is not None)

    @cached_property
    def _positions(self) -> Floats:
        return self.svm.position(self.svm.vectors)

    def _training_bags(self, opacity: float = 1.0) -> Points:
        return self.svm.bag_points(self._positions, self.svm.drawn, opacity)

    def _everything(self) -> Panel:
        everything = pool_by_label(self.plot, opacity=0.5)
        return plane(self.plot, "Instance space", everything, *self.landmarks())

    def _one_point(self) -> Frame:
        focus, index = self.plot.focus, self.plot.focus_index
        vector = self.svm.vectors[index]
        left, bars, legend = self.encoded(focus)
        point = self.svm.bag_points(self._positions, np.array([index]))
        name = Texts("name", self._positions[index], focus.name, dy=-18, bold=True, halo=True)
        return Frame(
            f"These {count(len(vector), 'number')} are the coordinates of one point: the whole "
            f"of {focus.name} lands in bag space, of which we see a flat view.",
            rf"z = {tex_vector(vector)}",
            [left, bars, self.svm.space(OUTER, point, name)],
            [*legend, bag_legend(focus)],
        )

    def _all_points(self) -> Frame:
        n, length = self.svm.vectors.shape
        return Frame(
            f"All {count(n, 'bag')} go the same way, and what is left is an ordinary problem: "
            "one point and one label each.",
            rf"X_i \mapsto z_i \in \mathbb{{R}}^{{{length}}}, \qquad i = 1, \ldots, {n}",
            [self._everything(), self.svm.space(RIGHT, self._training_bags())],
            BAG_LEGEND,
        )

    def _boundary(self) -> Frame:
        svm = self.svm
        return Frame(
            f"A linear SVM gives every bag a score f, positive on one side of its boundary, and "
            f"gets {svm.n_right} of the {len(svm.scores)} training bags right.",
            svm.sum_in_tex(svm.vectors[self.plot.focus_index]),
            [self._everything(), svm.space(RIGHT, *svm.boundary(), self._training_bags())],
            [
                *BAG_LEGEND,
                BOUNDARY_LEGEND,
                LegendItem("outlined: the bag in the formula", "triangle", "ink"),
            ],
        )

    def _margin(self) -> Frame:
        svm, short = self.svm, self.svm.shortfalls
        bags = svm.drawn[short[svm.drawn] > 0]
        margin = np.column_stack([2.0 * self.plot.positive[bags] - 1, self._positions[bags, 1]])
        gaps = Segments("shortfalls", self._positions[bags], margin, key=bags, colour="k3", width=3)
        penalty, loss = float(svm.weights @ svm.weights / 2), float(short @ short)
        layers = [*svm.boundary(margins=True), gaps, self._training_bags()]
        return Frame(
            f"Each bag should reach the dashed margin on its own side; the {np.sum(short > 0)} "
            f"falling short, by at most {number(short.max())}, pay the square of the gap (the "
            f"squared hinge), at a price of C = {parameter(svm.C)}.",
            r"Q = \frac{1}{2} \|w\|^2 + C \sum \max(0,\, 1 - y f)^2 \approx "
            rf"{tex(penalty)} + {tex(svm.C)} \cdot {tex(loss, 3)} \approx " + tex(svm.objective),
            [self._everything(), svm.space(RIGHT, *layers)],
            [
                *BAG_LEGEND,
                BOUNDARY_LEGEND,
                LegendItem("margin", "dashed"),
                LegendItem("gap", "line", "k3"),
            ],
        )

    def _waiting_space(self, *layers: Layer) -> Panel:
        return self.svm.space(OUTER, *self.svm.boundary(), self._training_bags(0.3), *layers)

    def _arrival(self, new: CloseUp) -> Frame:
        layers = [backdrop(self.plot), *self.landmarks(), spotlight(new)]
        bars = self.encoded(new)[1]
        empty = Panel("Its vector", [], bars.x, bars.y, INNER, bars.id)
        return Frame(
            f"A bag of {count(len(new.instances), 'instance')} arrives that training never saw: "
            "is it positive or negative?",
            rf"X = \{{x_1, \ldots, x_{{{len(new.instances)}}}\}}, \qquad y = \text{{?}}",
            [plane(self.plot, "An unseen bag", *layers), empty, self._waiting_space()],
            [bag_legend(new), *BAG_LEGEND, BOUNDARY_LEGEND],
        )

    def _encoding(self, new: CloseUp) -> Frame:
        left, bars, legend = self.encoded(new)
        return Frame(
            f"It is encoded against the same {self.learnt} as the training bags were; nothing is "
            "fitted again.",
            rf"z = {tex_vector(self.svm.vector_of(new))}",
            [left, bars, self._waiting_space()],
            legend,
        )

    def _prediction(self, new: CloseUp) -> Frame:
        left, bars, legend = self.encoded(new)
        vector = self.svm.vector_of(new)
        xy = self.svm.position(vector[None])
        f, said = number(xy[0, 0]), "positive" if xy[0, 0] > 0 else "negative"
        outcome = ", which is right" if said == new.kind else f", but it is really {new.kind}"
        outcome *= new.positive is not None
        tip = Tip("{0}\nf = {1}, so {2}", new.title, f, said)
        point = Points("new", xy, shape="spark", size=9, link="unseen", tip=tip)
        name = Texts(
            "name", xy, f"f = {f}", dy=-20, dx=-8 * np.sign(xy[0, 0]), bold=True, halo=True
        )
        return Frame(
            f"It lands at f = {f}, so the {self.svm.name} calls it {said}{outcome}.",
            self.svm.sum_in_tex(vector),
            [left, bars, self._waiting_space(point, name)],
            [*legend, bag_legend(new)],
        )

    def _accuracy(self) -> Frame:
        svm = self.svm
        points = svm.unseen_points(svm.position(svm.unseen_vectors))
        return Frame(
            *svm.accuracy_in_words(),
            [self._everything(), svm.space(RIGHT, *svm.boundary(), *points)],
            [*BAG_LEGEND, BOUNDARY_LEGEND, LegendItem("mistake", "ring")],
        )
