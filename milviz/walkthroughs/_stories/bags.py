"""Bags: what a label does and does not say, and how far a bag's mean gets us."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from milviz._types import Floats, Labels, Mask
from milviz._words import count, spots, tex, tex_share, tex_spot, tex_term
from milviz.bags import Bags
from milviz.datasets import MARKER
from milviz.drawing import (
    RIGHT,
    Areas,
    Axis,
    Frame,
    Layer,
    LegendItem,
    Panel,
    Points,
    Segments,
    Tip,
    corners_of,
    equal_axes,
    half_of,
)
from milviz.fitting import Encoding, LinearModel, Toggled, by_averaging, train_svm
from milviz.walkthroughs._parts.bag_list import all_bags, bag_list, bag_list_by_label
from milviz.walkthroughs._parts.bag_space import BOUNDARY_LEGEND
from milviz.walkthroughs._parts.classifier_frames import ClassifierFrames
from milviz.walkthroughs._parts.patch_frames import falling_apart
from milviz.walkthroughs._parts.plane import (
    backdrop,
    instance_tip,
    legend_entry,
    plane,
    pool,
    spotlight,
    unlisted,
)
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._run import CloseUp, PreparedBags, TrainedSVM
from milviz.walkthroughs._run.controls import C_SLIDER
from milviz.walkthroughs._run.method import VECTORS, Method

_KINDS = {  # of instances, each with its shape and colour
    "witness": ("star", "positive"),
    "concept A": ("square", "k0"),
    "concept B": ("diamond", "k1"),
    "marker": ("hexagon", "k3"),
    "ordinary instance": ("circle", "grey"),
}
_RULES = {
    "both": (
        "a positive bag holds an A and a B. A negative bag holds two of A, or two of B.",
        r"n_A \geq 1 \text{ and } n_B \geq 1",
    ),
    "count": ("a positive bag holds three or more of A, and a negative bag fewer.", r"n_A \geq 3"),
    "absence": ("a bag is positive if it holds no A, so no instance is a witness.", "n_A = 0"),
}


@Method(
    "Bags",
    "MultiView",
    own_controls=(C_SLIDER,),
    family=VECTORS,
    question="What does a bag’s label say about its instances?",
    thumbnail="truth",
)
def bags(data: PreparedBags, *, C: float = 1.0) -> Story:
    """Bags by their label, then by the hidden truth; then a linear SVM on their means."""
    means = _MeanFrames(_svm_on_means(data, C))
    frames = [*falling_apart(data), _one_bag(data, data.focus), _one_bag(data, data.other_bag)]
    frames.append(all_bags(data))
    if data.rule and data.train.instance_y:
        frames.append(_concepts(data, np.concatenate(data.train.instance_y)))
    elif data.witnesses is not None and data.is_labelled[data.positive[data.bags.owners]].any():
        frames.append(_truth(data, data.witnesses))
    headline = frames[-1].name
    frames += [means.one_mean(), means.all_means()]
    lead = "A linear classifier, an SVM, draws its line, and"
    frames.append(means.line(lead) if data.is_flat else means.boundary(lead))
    if data.is_tested:
        test = means.unseen_means() if data.is_flat else means.accuracy()
        frames.append(test._replace(phase="Classify"))
    return Story("Bags", frames, headline, means.trained, settings={"encoder": CentredMean()})


@frame("Bags", "{0.role}-bag")
def _one_bag(data: PreparedBags, bag: CloseUp) -> Frame:
    n, own = len(bag.instances), data.bags.owners == bag.index
    if bag is data.focus:
        caption = (
            f"This is {bag.name}: a set of {count(n, 'point')}, called instances, with one label "
            f"for them all, {bag.kind}."
        )
    else:
        caption = f"{bag.title} is {bag.kind}; nobody tells us which instances make the difference."
    links = np.array([f"i{row} b{owner}" for row, owner in enumerate(data.bags.owners.tolist())])
    layers = [backdrop(data, "in other bags"), spotlight(bag, size=6)]
    return Frame(
        caption,
        rf"X = \{{x_1, \ldots, x_{{{n}}}\}}, \qquad y = {{{'+1' if bag.positive else '-1'}}}",
        [
            plane(data, f"{bag.title} in instance space", *layers),
            bag_list_by_label(data, opacity=np.where(own, 1, 0.2), link=links),
        ],
    )


@frame("Truth", "truth")
def _truth(data: PreparedBags, witnesses: Mask) -> Frame:
    in_positive = data.positive[data.bags.owners]
    n, among = int(np.sum(witnesses & in_positive)), int(np.sum(in_positive & data.is_labelled))
    which = "instances" if data.is_labelled.all() else "labelled instances"
    kinds = np.where(witnesses, "witness", "ordinary instance")
    if data.has_marker:
        kinds = np.where(np.concatenate(data.train.instance_y or ()) == MARKER, "marker", kinds)
    return Frame(
        f"The truth, which no method sees: {'only' if n < among else 'here all'} {n} of the "
        f"{among} {which} in positive bags are witnesses, the ones that make a bag positive.",
        r"y = +1 \Leftrightarrow \text{the bag holds a witness}, \qquad "
        rf"\text{{witness rate}} = {tex_share(n, among)}",
        _by_kind(data, np.where(data.is_labelled, kinds, "it has no label")),
    )


@frame("Truth", "truth")
def _concepts(data: PreparedBags, labels: Labels) -> Frame:
    words, formula = _RULES[str(data.rule)]
    names = {1: "concept A", 2: "concept B", MARKER: "marker"}
    kinds = np.array([names.get(label, "ordinary instance") for label in labels.tolist()])
    return Frame(
        f"The truth, which no method sees: {words}",
        rf"y = +1 \Leftrightarrow {formula}",
        _by_kind(data, kinds),
    )


def _by_kind(data: PreparedBags, kinds: Labels) -> list[Panel]:
    """The instances by the hidden truth, in the plane and bag by bag."""
    looks = [_KINDS.get(kind, _KINDS["ordinary instance"]) for kind in kinds.tolist()]
    (shapes, colours), shown = np.array(looks).T, data.drawn
    instances = pool(
        data,
        colour=colours[shown],
        shape=shapes[shown],
        size=np.where(colours[shown] == "grey", 3.3, 4.6),
        tip=instance_tip(data, "\n{0}", kinds[shown]),
        legend=[LegendItem(kind, *look) for kind, look in _KINDS.items() if kind in kinds],
    )
    return [
        plane(data, "Instances, by the hidden truth", instances),
        bag_list(data, "The bags, one row each", colours, shapes),
    ]


class CentredMean:
    """A bag's mean, from the mean of the training bags: an SVM's bias costs, as its weights do."""

    def fit(self, bags: Any, y: Any = None) -> Self:
        self.centre_ = np.mean([bag.mean(axis=0) for bag in bags], axis=0)
        return self

    def transform(self, bags: Any) -> Floats:
        return np.array([bag.mean(axis=0) - self.centre_ for bag in bags])


class _Mean(Encoding):
    def __init__(self, length: int) -> None:
        self.length = length

    def encode(self, bags: Bags) -> Floats:
        return bags.means(bags.instances)

    def toggled(self, bag: Floats, weights: Floats) -> Toggled:
        return by_averaging(bag @ weights)


def _svm_on_means(data: PreparedBags, C: float) -> TrainedSVM:
    """Trained as on `CentredMean`, but with the bias that suits the means themselves."""
    means = data.bags.means(data.points)
    weights = train_svm(means - means.mean(axis=0), 2.0 * data.positive - 1, C)
    weights[-1] -= weights[:-1] @ means.mean(axis=0)
    return TrainedSVM(data, LinearModel([_Mean(data.n_features)], weights[None]), C)


class _MeanFrames(ClassifierFrames):
    trained: TrainedSVM

    @frame("Means", "one-mean")
    def one_mean(self) -> Frame:
        focus, index = self.data.focus, self.data.focus_index
        mean, n = self.trained.vectors[index], len(focus.instances)
        hub = np.tile(mean, (len(focus.points), 1))
        spokes = Segments(
            "spokes", focus.points, hub, colour=focus.kind, opacity=0.5, link=focus.links()
        )
        marker = Points(
            "mean",
            mean,
            colour=focus.kind,
            shape=focus.shape,
            size=8,
            outline="ink",
            link=focus.link,
            tip=Tip("The mean of {0}\n{1}", focus.name, spots(mean)),
            legend=legend_entry("outlined: its mean", focus.shape),
        )
        layers = [backdrop(self.data), spokes, spotlight(focus), marker]
        return Frame(
            f"An ordinary classifier needs one point per bag, and the simplest choice for "
            f"{focus.name} is its mean.",
            rf"z = \frac{{1}}{{n}} \sum x = {tex_spot(mean * n)} \,/\, {n} \approx "
            + tex_spot(mean),
            [
                plane(self.data, f"{focus.title} and its mean", *layers, zoom=True),
                self._magnified(unlisted(self.space.bags(np.array([index]), self._xy))),
            ],
        )

    @frame("Means", "all-means")
    def all_means(self) -> Frame:
        means, positive = self.trained.vectors, self.data.positive
        centres = (tex_spot(means[side].mean(axis=0)) for side in (positive, ~positive))
        return Frame(
            f"All {count(len(means), 'bag')} shrink to their means: can a straight line tell "
            "the positive ones from the negative ones?",
            r"\text{{on average,}}\quad z_+ = {}, \quad z_- = {}".format(*centres),
            [self.everything(), self._magnified(self.space.bags(xy=self._xy))],
        )

    @frame("Classify", "boundary")
    def line(self, lead: str) -> Frame:
        """Flat means need no bag space: the boundary can be drawn right among them."""
        w1, w2, b = self.trained.weights
        return Frame(
            f"{lead} gets {self.trained.n_right} of the {len(self._xy)} training bags right.",
            rf"f = w \cdot z + b = {{{tex(w1)}}} \, z_1 + {tex_term(w2)} \, z_2 + {tex_term(b)}",
            [self.everything(), self._magnified(*self._cut(), self.space.bags(xy=self._xy))],
        )

    @frame("Classify", "accuracy")
    def unseen_means(self) -> Frame:
        right = self._magnified(*self._cut(), *self.space.unseen(self.trained.unseen_vectors))
        return Frame(*self.accuracy_in_words(), [self.everything(), right])

    @cached_property
    def _xy(self) -> Floats:
        return self.data.view.place(self.trained.vectors)

    @cached_property
    def _axes(self) -> tuple[Axis, Axis]:
        view = self.data.view
        xy = view.without_outliers(np.vstack([self._xy, view.place(self.trained.unseen_vectors)]))
        names = [f"mean of {axis.label}" for axis in (view.x, view.y)]
        return equal_axes(xy if len(xy) else self._xy, RIGHT, names, 0.08)

    def _magnified(self, *layers: Layer) -> Panel:
        return Panel("Bag means, magnified", layers, *self._axes, RIGHT, "space", clip=True)

    def _cut(self) -> list[Layer]:
        """The two sides of the boundary, and the line itself."""
        (*w, b), centre = self.trained.weights, self._xy.mean(axis=0)
        length = float(np.linalg.norm(w)) or 1e-12
        across = np.divide(w, length) if any(w) else np.array([1.0, 0.0])  # towards positive
        on_line = centre - across * (centre @ w + b) / length
        halves = [half_of(corners_of(*self._axes), on_line, side * across) for side in (-1, 1)]
        outlines = [[half] if len(half) else [] for half in halves]
        along = across[::-1] * [1, -1] * 2 * (self._axes[0].stop - self._axes[0].start)
        return [
            Areas("sides", outlines, colour=["negative", "positive"], fill=0.07),
            Segments(
                "boundary", on_line - along, on_line + along, width=2.2, legend=BOUNDARY_LEGEND
            ),
        ]
