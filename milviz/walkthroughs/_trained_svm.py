"""The linear SVM at the end of a walkthrough, and bag space, where its boundary is a line."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from milviz._palette import label_colours, label_shapes
from milviz._types import Floats, Indices, Labels, Mask
from milviz._words import cleaned, count, numbers, tex, tex_share, tex_term
from milviz.bags import Bags, check_bags
from milviz.drawing import (
    RIGHT,
    Axis,
    Boxes,
    Layer,
    LegendItem,
    Panel,
    Points,
    Segments,
    Slot,
    Texts,
    Tip,
    padded,
)
from milviz.fitting import LinearModel
from milviz.maths import svm
from milviz.walkthroughs._charts import round_up
from milviz.walkthroughs._inputs import evenly
from milviz.walkthroughs._plane import bag_links
from milviz.walkthroughs._plotted import MOST_BAGS, CloseUp, PlottedData

BAG_LEGEND = (
    LegendItem("positive bag", "triangle", "positive"),
    LegendItem("negative bag", "circle", "negative"),
)
BOUNDARY_LEGEND = LegendItem("boundary", "line")


def shortfalls(scores: Floats, positive: Mask) -> Floats:
    """max(0, 1 - y f): how far each bag is from the margin on its side."""
    gaps: Floats = np.maximum(0, 1 - np.where(positive, scores, -scores))
    return gaps


@dataclass(frozen=True, eq=False)
class TrainedSVM:
    name = "SVM"

    plot: PlottedData
    model: LinearModel
    C: float

    @property
    def weights(self) -> Floats:
        """The bias is last."""
        return self.model.weights.ravel()

    @cached_property
    def vectors(self) -> Floats:
        return self.model.encodings[0].encode(self.plot.bags)

    @cached_property
    def unseen_vectors(self) -> Floats:
        unseen = self.plot.unseen_bags
        return self.vectors[:0] if unseen is None else self.model.encodings[0].encode(unseen)

    def vector_of(self, bag: CloseUp) -> Floats:
        if bag.positive is None:
            return np.ravel(self.model.encodings[0].encode(check_bags([bag.instances])))
        is_new = bag.index is None
        vectors = self.unseen_vectors if is_new else self.vectors
        return np.ravel(vectors[self.plot.new_bag_index if is_new else bag.index])

    def decide(self, bags: Bags) -> Floats:
        """As the estimator's `decision_function` does."""
        return self.model.decide(self.plot.rescaling.apply(bags)).ravel()

    def score(self, vectors: Floats) -> Floats:
        return svm.scores(vectors, self.weights)

    @cached_property
    def scores(self) -> Floats:
        return self.score(self.vectors)

    @cached_property
    def unseen_scores(self) -> Floats:
        unseen = self.plot.unseen_bags
        return np.empty(0) if unseen is None else self.model.decide(unseen).ravel()

    @property
    def predictions(self) -> Labels:
        positive = self.plot.positive
        return self.plot.targets[
            np.where(self.unseen_scores > 0, positive.argmax(), positive.argmin())
        ]

    @cached_property
    def unseen_right(self) -> Mask:
        return np.asarray((self.unseen_scores > 0) == self.plot.unseen_positive)

    @property
    def accuracy(self) -> float:
        return float(self.unseen_right.mean())

    @property
    def caveat(self) -> str:
        """What keeps the accuracy from being as good as it sounds."""
        said, share = self.unseen_scores > 0, self.plot.unseen_positive.mean()
        if len(said) > 1 and said.all() == said.any():
            return f"it calls every bag {label_colours(said[0])}"
        if abs(share - 0.5) > 0.15:
            return f"always saying {label_colours(share > 0.5)} scores {max(share, 1 - share):.0%}"
        return ""

    @property
    def n_right(self) -> int:
        """Among the training bags."""
        return int(np.sum((self.scores > 0) == self.plot.positive))

    @cached_property
    def shortfalls(self) -> Floats:
        return shortfalls(self.scores, self.plot.positive)

    @property
    def objective(self) -> float:
        return svm.objective(self.weights, self.scores, 2.0 * self.plot.positive - 1, self.C)

    @cached_property
    def drawn(self) -> Indices:
        return np.union1d(evenly(np.arange(len(self.vectors)), MOST_BAGS), [self.plot.focus_index])

    def position(self, vectors: Floats) -> Floats:
        """Across, the decision value; up, the first principal component of what remains."""
        centred = vectors - self.vectors.mean(axis=0)
        return np.column_stack([self.score(vectors), centred @ self._upwards])

    def sum_in_tex(self, vector: Floats) -> str:
        w, b, f = self.weights[:-1], self.weights[-1], float(self.score(vector))
        products = (rf"{tex_term(a)} \cdot {tex_term(z)}" for a, z in np.c_[w, cleaned(vector)])
        dot = " + ".join(products) if len(w) <= 4 else tex(f - b)
        return rf"f = w \cdot z + b \approx {dot} + {tex_term(b)} \approx {{{tex(f)}}}"

    def accuracy_in_words(self) -> tuple[str, str]:
        """A caption and a formula."""
        right, total = int(self.unseen_right.sum()), len(self.unseen_right)
        return (
            f"Of {count(total, 'unseen bag')}, {right} land on their own side of the boundary: an "
            f"accuracy of {self.accuracy:.0%}{f', but {self.caveat}' * bool(self.caveat)}.",
            rf"\text{{held-out accuracy}} = {tex_share(right, total)}",
        )

    def space(self, slot: Slot, *layers: Layer) -> Panel:
        return Panel(
            "Bag space" + ": one point per bag" * (slot == RIGHT),
            layers,
            *self._axes,
            slot,
            "space",
        )

    def bag_points(self, xy: Floats, bags: Indices, opacity: float = 1.0) -> Points:
        """Training bags at `xy`, which has a row for every one of them."""
        positive, scores = self.plot.positive[bags], self.scores[bags]
        b = self.weights[-1]
        return Points(
            "bags",
            xy[bags],
            key=bags,
            colour=label_colours(positive),
            shape=label_shapes(positive),
            size=np.where((bags == self.plot.focus_index) & (opacity == 1), 7, 4.6),
            outline=np.where((bags == self.plot.focus_index) & (opacity == 1), "ink", "paper"),
            opacity=opacity,
            link=bag_links(bags),
            tip=Tip(
                "Bag {0} is {1}\nf = w·z + b ≈ {2} + ({3}) ≈ {4}",
                self.plot.ids[bags],
                label_colours(positive),
                numbers(scores - b),
                numbers([b])[0],
                numbers(scores),
            ),
        )

    def unseen_points(self, xy: Floats) -> list[Layer]:
        """Unseen bags at `xy`, with a ring round each mistake."""
        shown = evenly(np.arange(len(xy)), MOST_BAGS)
        positive, scores = self.plot.unseen_positive[shown], self.unseen_scores[shown]
        kinds = label_colours(positive)
        tip = Tip(
            "An unseen {0} bag\nf = {1}: {2}", kinds, numbers(scores), label_colours(scores > 0)
        )
        wrong = shown[~self.unseen_right[shown]]
        return [
            Points(
                "unseen", xy[shown], colour=kinds, shape=label_shapes(positive), size=4, tip=tip
            ),
            Points("mistakes", xy[wrong], key=wrong, hollow=True, size=8),
        ]

    def boundary(self, margins: bool = False) -> list[Layer]:
        x, y = self._axes
        at = np.array([0.0, -1, 1][: 3 if margins else 1])
        sides, ends = ["negative", "positive"], np.array([[x.start, y.stop], [x.stop, y.stop]])
        return [
            Boxes("sides", np.array([[0, y.start]] * 2), ends, colour=sides, fill=0.07),
            Segments(
                "boundary",
                np.column_stack([at, np.full(len(at), y.start)]),
                np.column_stack([at, np.full(len(at), y.stop)]),
                dashed=at != 0,
                width=np.where(at == 0, 2.2, 1.2),
            ),
            Texts(
                "sides-names", ends, sides, colour=sides, anchor=["start", "end"], dx=[6, -6], dy=11
            ),
        ]

    @cached_property
    def _upwards(self) -> Floats:
        centred, w = self.vectors - self.vectors.mean(axis=0), self.weights[:-1]
        remains = centred - np.outer(centred @ w, w) / (w @ w or 1)
        direction = np.linalg.svd(remains[self.drawn], full_matrices=False)[2][0]
        return np.asarray(direction * np.sign(direction[np.abs(direction).argmax()]))

    @cached_property
    def _axes(self) -> tuple[Axis, Axis]:
        xy = self.position(np.vstack([self.vectors, self.unseen_vectors]))
        reach = round_up(max(1.3, 1.08 * np.abs(xy[:, 0]).max()))
        up = padded(xy[:, 1], "widest other direction", room=26, margin=0.14)
        return (
            Axis(-reach, reach, f"the {self.name}'s score f", room=40),
            Axis(up.start, up.stop, up.label, ticks=[], room=up.room),
        )
