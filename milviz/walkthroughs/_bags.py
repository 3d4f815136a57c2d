"""Bags: what a label does and does not say, and how far a bag's mean gets us."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from milviz._parameters import positive_number
from milviz._types import Floats, Mask
from milviz._words import count, numbers, tex, tex_share, tex_term, tex_vector
from milviz.bags import Bags
from milviz.drawing import (
    RIGHT,
    Areas,
    Frame,
    Layer,
    LazyFrame,
    LegendItem,
    Panel,
    Points,
    Segments,
    Tip,
    corners_of,
    equal_axes,
    half_of,
)
from milviz.fitting import Encoding, LinearModel, train_svm
from milviz.walkthroughs._bag_list import all_bags, bag_list, bag_list_by_label
from milviz.walkthroughs._patch_frames import falling_apart
from milviz.walkthroughs._plane import (
    backdrop,
    bag_legend,
    instance_tip,
    plane,
    pool,
    pool_by_label,
    spotlight,
)
from milviz.walkthroughs._plotted import CloseUp, PlottedData
from milviz.walkthroughs._trained_svm import BAG_LEGEND, BOUNDARY_LEGEND, TrainedSVM
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough


def bags(
    data: Any = None,
    *,
    C: float = 1.0,
    bag: int | None = None,
    reveal: bool = False,
    unseen: Any = None,
) -> Walkthrough:
    """Bags by their label, then by the hidden truth; then a linear SVM on their means."""
    plot = PlottedData.of("bags", data, bag, reveal, unseen)
    means = _Means(plot, positive_number("C", C))
    frames = [
        *falling_apart(plot),
        LazyFrame("Bags", "one-bag", partial(_one_bag, plot, plot.focus)),
        LazyFrame("Bags", "other-bag", partial(_one_bag, plot, plot.other_bag)),
        LazyFrame("Bags", "bags", partial(all_bags, plot)),
    ]
    if plot.witnesses is not None:
        frames.append(LazyFrame("Truth", "truth", partial(_truth, plot, plot.witnesses)))
    headline = frames[-1].name
    frames += [
        LazyFrame("Means", "one-mean", means.one_mean),
        LazyFrame("Means", "all-means", means.all_means),
        LazyFrame("Classify", "boundary", means.boundary),
    ]
    if plot.unseen is not None:
        frames.append(LazyFrame("Classify", "accuracy", means.accuracy))
    return MethodWalkthrough("Bags", plot, frames, headline, svm=lambda: means.svm)


def _one_bag(plot: PlottedData, bag: CloseUp) -> Frame:
    n, own = len(bag.instances), plot.bags.owners == bag.index
    if bag is plot.focus:
        caption = (
            f"This is {bag.name}: a set of {count(n, 'point')}, called instances, with one label "
            f"for them all, {bag.kind}."
        )
    else:
        caption = f"{bag.title} is {bag.kind}; nobody tells us which instances make the difference."
    links = np.array([f"i{row} b{owner}" for row, owner in enumerate(plot.bags.owners.tolist())])
    return Frame(
        caption,
        rf"X = \{{x_1, \ldots, x_{{{n}}}\}}, \qquad y = {{{'+1' if bag.positive else '-1'}}}",
        [
            plane(plot, f"{bag.title} in instance space", backdrop(plot), spotlight(bag, size=6)),
            bag_list_by_label(plot, opacity=np.where(own, 1, 0.2), link=links),
        ],
        [bag_legend(bag), LegendItem("in other bags", "circle", "grey")],
    )


def _truth(plot: PlottedData, witnesses: Mask) -> Frame:
    in_positive = plot.positive[plot.bags.owners]
    n, among = int(np.sum(witnesses & in_positive)), int(in_positive.sum())
    colours, shapes = np.where(witnesses, "positive", "grey"), np.where(witnesses, "star", "circle")
    shown = plot.drawn
    kinds = np.where(witnesses[shown], "a witness", "not a witness")
    instances = pool(
        plot,
        colour=colours[shown],
        shape=shapes[shown],
        size=np.where(witnesses[shown], 4.6, 3.3),
        tip=instance_tip(plot, "\n{3}", kinds),
    )
    return Frame(
        f"The truth, which no method sees: {'only' if n < among else 'here all'} {n} of the "
        f"{among} instances in positive bags are witnesses, the ones that make a bag positive.",
        r"y = +1 \Leftrightarrow \text{the bag holds a witness}, \qquad "
        rf"\text{{witness rate}} = {tex_share(n, among)}",
        [
            plane(plot, "Instances, by the hidden truth", instances),
            bag_list(plot, "The bags, one row each", colours, shapes),
        ],
        [
            LegendItem("witness", "star", "positive"),
            LegendItem("ordinary instance", "circle", "grey"),
        ],
    )


class _MeanEncoding(Encoding):
    length = 2

    def encode(self, bags: Bags) -> Floats:
        return bags.means(bags.instances)


class _Means:
    def __init__(self, plot: PlottedData, C: float) -> None:
        self.plot, self.C = plot, C
        self.means = _MeanEncoding().encode(plot.bags)
        self.unseen_means = _MeanEncoding().encode(plot.unseen_bags or plot.bags)
        self.centre = self.means.mean(axis=0)
        names = [f"mean of {axis.label}" for axis in (plot.x, plot.y)]
        self.axes = equal_axes(np.vstack([self.means, self.unseen_means]), RIGHT, names, 0.08)

    @cached_property
    def svm(self) -> TrainedSVM:
        """Trained on centred means: the SVM's penalty on its bias would punish far-off data."""
        weights = train_svm(self.means - self.centre, 2.0 * self.plot.positive - 1, self.C)
        weights[-1] -= weights[:-1] @ self.centre
        return TrainedSVM(self.plot, LinearModel([_MeanEncoding()], weights[None]), self.C)

    def one_mean(self) -> Frame:
        focus, index = self.plot.focus, self.plot.focus_index
        mean, n = self.means[index], len(focus.instances)
        hub = np.tile(mean, (len(focus.xy), 1))
        spokes = Segments(
            "spokes", focus.xy, hub, colour=focus.kind, opacity=0.5, link=focus.links()
        )
        marker = Points(
            "mean",
            mean,
            colour=focus.kind,
            shape=focus.shape,
            size=8,
            outline="ink",
            link=focus.link,
            tip=Tip("The mean of {0}\n({1}, {2})", focus.name, *numbers(mean)),
        )
        layers = [backdrop(self.plot), spokes, spotlight(focus), marker]
        return Frame(
            f"An ordinary classifier needs one point per bag, and the simplest choice for "
            f"{focus.name} is its mean.",
            rf"z = \frac{{1}}{{n}} \sum x = {tex_vector(mean * n)} \,/\, {n} \approx "
            + tex_vector(mean),
            [
                plane(self.plot, f"{focus.title} and its mean", *layers, zoom=True),
                self._space(self.svm.bag_points(self.means, np.array([index]))),
            ],
            [
                bag_legend(focus),
                LegendItem("outlined: its mean", focus.shape),
            ],
        )

    def all_means(self) -> Frame:
        positive = self.plot.positive
        centres = (tex_vector(self.means[side].mean(axis=0)) for side in (positive, ~positive))
        return Frame(
            f"All {count(len(self.means), 'bag')} shrink to their means: can a straight line tell "
            "the positive ones from the negative ones?",
            r"\text{{on average,}}\quad z_+ = {}, \quad z_- = {}".format(*centres),
            [self._instances(), self._space(self._points())],
            BAG_LEGEND,
        )

    def boundary(self) -> Frame:
        svm = self.svm
        w1, w2, b = svm.weights
        return Frame(
            f"A linear classifier, an SVM, draws its line, and gets {svm.n_right} of the "
            f"{len(self.means)} training bags right.",
            rf"f = w \cdot z + b = {{{tex(w1)}}} \, z_1 + {tex_term(w2)} \, z_2 + {tex_term(b)}",
            [self._instances(), self._space(self._sides(), self._line(), self._points())],
            [*BAG_LEGEND, BOUNDARY_LEGEND],
        )

    def accuracy(self) -> Frame:
        svm = self.svm
        points = svm.unseen_points(self.unseen_means)
        return Frame(
            *svm.accuracy_in_words(),
            [self._instances(), self._space(self._sides(), self._line(), *points)],
            [*BAG_LEGEND, BOUNDARY_LEGEND, LegendItem("mistake", "ring")],
        )

    def _instances(self) -> Panel:
        return plane(self.plot, "Instance space", pool_by_label(self.plot, opacity=0.5))

    def _points(self) -> Points:
        return self.svm.bag_points(self.means, self.svm.drawn)

    def _space(self, *layers: Layer) -> Panel:
        return Panel("Bag means, magnified", layers, *self.axes, RIGHT, "space", clip=True)

    @cached_property
    def _crossing(self) -> tuple[Floats, Floats]:
        """A point on the boundary, and the unit step towards the positive side."""
        w = self.svm.weights[:-1]
        length = float(np.linalg.norm(w)) or 1e-12
        across = w / length if w.any() else np.array([1.0, 0.0])
        return self.centre - across * self.svm.score(self.centre) / length, across

    def _sides(self) -> Areas:
        on_line, across = self._crossing
        halves = [half_of(corners_of(*self.axes), on_line, side * across) for side in (-1, 1)]
        outlines = [[half] if len(half) else [] for half in halves]
        return Areas("sides", outlines, colour=["negative", "positive"], fill=0.07)

    def _line(self) -> Segments:
        on_line, across = self._crossing
        along = across[::-1] * [1, -1] * 2 * (self.axes[0].stop - self.axes[0].start)
        return Segments("boundary", on_line - along, on_line + along, width=2.2)
