"""The extra closing frames of a method that encodes bags for a linear SVM."""

from dataclasses import replace

import numpy as np

from milviz._words import count, number, parameter, tex, tex_vector
from milviz.drawing import OUTER, RIGHT, Frame, LazyFrame, Segments, Texts
from milviz.walkthroughs._parts.classifier_frames import ClassifierFrames
from milviz.walkthroughs._parts.overview import Stages
from milviz.walkthroughs._parts.plane import backdrop, legend_entry, plane, spotlight, unlisted
from milviz.walkthroughs._parts.story import frame
from milviz.walkthroughs._run import CloseUp, TrainedSVM, shortfalls


class SvmFrames(ClassifierFrames):
    """Its `close_up` shows a bag's finished vector."""

    trained: TrainedSVM
    learnt: str  # what encodes a bag, such as "centroids"

    def classifying(self) -> list[LazyFrame]:
        lead = "A linear SVM gives each bag a score f, which is 0 on the boundary. It"
        frames = [self._one_point(), self._all_points(), self.boundary(lead), self._margin()]
        if new := self.data.new_bag:
            frames += [self._arrival(new), self._encoding(new)]
        return frames + self.testing()

    def svm_stages(
        self, titles: tuple[str, str, str], bag: str, raw: str, normalised: str, learnt: str
    ) -> Stages:
        """For an overview: the frames of its first three stages, and what enters at the first."""
        frames = bag, raw, normalised, "boundary", "prediction" if self.data.new_bag else "margin"
        return Stages(titles, frames, (learnt, "the SVM's weights w and its bias b"))

    @frame("Classify", "one-point")
    def _one_point(self) -> Frame:
        focus, index = self.data.focus, self.data.focus_index
        vector, xy = self.trained.vectors[index], self.space.positions[index]
        point = replace(self.space.bags(np.array([index])), legend=spotlight(focus).legend)
        name = Texts("name", xy, focus.name, dy=-18, bold=True, halo=True)
        return Frame(
            f"These {count(len(vector), 'number')} are the coordinates of one point. So all of "
            f"{focus.name} becomes one point in bag space, which we see in two dimensions.",
            rf"z = {tex_vector(vector)}",
            [*self.close_up(focus), self.space.panel(OUTER, point, name)],
        )

    @frame("Classify", "all-points")
    def _all_points(self) -> Frame:
        n, length = self.trained.vectors.shape
        return Frame(
            f"All {count(n, 'bag')} are encoded in the same way. This is now an ordinary problem, "
            "with one point and one label for each bag.",
            rf"X_i \mapsto z_i \in \mathbb{{R}}^{{{length}}}, \qquad i = 1, \ldots, {n}",
            [self.everything(), self.space.panel(RIGHT, self.space.bags())],
        )

    @frame("Classify", "margin")
    def _margin(self) -> Frame:
        svm, space = self.trained, self.space
        short = shortfalls(svm.scores, self.data.positive)
        bags = space.drawn[short[space.drawn] > 0]
        xy, legend = space.positions[bags], legend_entry("gap", "line", "k3")
        margin = np.column_stack([2.0 * self.data.positive[bags] - 1, xy[:, 1]])
        gaps = Segments("shortfalls", xy, margin, key=bags, colour="k3", width=3, legend=legend)
        penalty, loss = float(svm.weights @ svm.weights / 2), float(short @ short)
        layers = [*space.boundary(margins=True), gaps, space.bags()]
        return Frame(
            f"Each bag should reach the dashed margin on its own side. {np.sum(short > 0)} do not "
            f"(the largest gap is {number(short.max())}), and each costs C = {parameter(svm.C)} "
            "times the square of its gap.",
            r"Q = \frac{1}{2} \|w\|^2 + C \sum \max(0,\, 1 - y f)^2 \approx "
            rf"{tex(penalty)} + {tex(svm.C)} \cdot {tex(loss, 3)} \approx " + tex(svm.objective),
            [self.everything(), space.panel(RIGHT, *layers)],
        )

    @frame("Predict", "unseen")
    def _arrival(self, new: CloseUp) -> Frame:
        layers = [backdrop(self.data), *map(unlisted, self.landmarks()), spotlight(new)]
        empty = replace(self.close_up(new)[1], layers=[])
        space = self.space.panel(OUTER, *self.space.boundary(), self.space.bags(opacity=0.3))
        return Frame(
            f"Here is a new bag of {count(len(new.instances), 'instance')}, which was not used in "
            "training. Is it positive or negative?",
            rf"X = \{{x_1, \ldots, x_{{{len(new.instances)}}}\}}, \qquad y = \text{{?}}",
            [plane(self.data, "An unseen bag", *layers), empty, space],
        )

    @frame("Predict", "unseen-encoded")
    def _encoding(self, new: CloseUp) -> Frame:
        return Frame(
            f"It is encoded with the same {self.learnt} as the training bags. Nothing is trained "
            "again.",
            rf"z = {tex_vector(self.trained.vector_of(new))}",
            [*self.close_up(new), self.space.panel(OUTER, *self.waiting())],
        )
