"""Bags as points with their score across, so that a model's boundary is an upright line."""

from functools import cached_property

import numpy as np

from milviz._palette import label_colours, label_shapes
from milviz._types import Floats, Indices
from milviz._words import numbers
from milviz.bags import check_bags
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
from milviz.maths import svm
from milviz.walkthroughs._parts.charts import round_up
from milviz.walkthroughs._parts.plane import bag_points, legend_entry
from milviz.walkthroughs._run import MOST_BAGS, CloseUp, Linear, Trained, evenly

_BAG_LEGEND = (
    LegendItem("positive bag", "triangle", "positive"),
    LegendItem("negative bag", "circle", "negative"),
)
BOUNDARY_LEGEND = legend_entry("boundary", "line")


class ScoreSpace:
    """For any trained model. Upwards, the bags are only spread out."""

    up_label = "bags, spread out"

    def __init__(self, trained: Trained) -> None:
        self.trained, self.data = trained, trained.data
        bags = evenly(np.arange(len(self.data.bags)), MOST_BAGS)
        self.drawn = np.union1d(bags, [self.data.focus_index])

    @cached_property
    def positions(self) -> Floats:
        return _spread_out(self.trained.scores)

    @cached_property
    def unseen_positions(self) -> Floats:
        return _spread_out(self.trained.unseen_scores)

    def position_of(self, bag: CloseUp) -> Floats:
        return np.array([[self.trained.decide(check_bags([bag.instances]))[0], 0.5]])

    def panel(self, slot: Slot, *layers: Layer) -> Panel:
        return Panel(self._title(slot), layers, *self._axes, slot, "space")

    def bags(
        self, bags: Indices | None = None, xy: Floats | None = None, opacity: float = 1.0
    ) -> Points:
        """These training bags. `xy` puts them elsewhere, and has a row for every training bag."""
        bags, xy = self.drawn if bags is None else bags, self.positions if xy is None else xy
        positive, stands_out = self.data.positive[bags], bags == self.data.focus_index
        stands_out &= opacity == 1
        workings = self._workings(self.trained.scores[bags])
        tip = Tip("Bag {0} is {1}\nf = {2}", self.data.ids[bags], label_colours(positive), workings)
        look = {
            "size": np.where(stands_out, 7, 4.6),
            "outline": np.where(stands_out, "ink", "paper"),
        }
        return bag_points(
            self.data, "bags", xy[bags], bags, opacity=opacity, tip=tip, legend=_BAG_LEGEND, **look
        )

    def unseen(self, xy: Floats | None = None) -> list[Layer]:
        """The unseen bags, with a ring round each mistake."""
        xy = self.unseen_positions if xy is None else xy
        shown = evenly(np.arange(len(xy)), MOST_BAGS)
        positive, scores = self.data.unseen_positive[shown], self.trained.unseen_scores[shown]
        kinds, shapes = label_colours(positive), label_shapes(positive)
        tip = Tip(
            "An unseen {0} bag\nf = {1}: {2}", kinds, numbers(scores), label_colours(scores > 0)
        )
        wrong, legend = shown[~self.trained.unseen_right[shown]], legend_entry("mistake", "ring")
        return [
            Points(
                "unseen", xy[shown], colour=kinds, shape=shapes, size=4, tip=tip, legend=_BAG_LEGEND
            ),
            Points("mistakes", xy[wrong], key=wrong, hollow=True, size=8, legend=legend),
        ]

    def boundary(self, margins: bool = False) -> list[Layer]:
        x, y = self._axes
        at = np.array([0.0, -1, 1] if margins else [0.0])
        sides, ends = ["negative", "positive"], np.array([[x.start, y.stop], [x.stop, y.stop]])
        return [
            Boxes("sides", np.array([[0, y.start]] * 2), ends, colour=sides, fill=0.07),
            Segments(
                "boundary",
                np.column_stack([at, np.full(len(at), y.start)]),
                np.column_stack([at, np.full(len(at), y.stop)]),
                dashed=at != 0,
                width=np.where(at == 0, 2.2, 1.2),
                legend=BOUNDARY_LEGEND + (legend_entry("margin", "dashed") if margins else []),
            ),
            Texts(
                "sides-names", ends, sides, colour=sides, anchor=["start", "end"], dx=[6, -6], dy=11
            ),
        ]

    def _title(self, slot: Slot) -> str:
        return "Each bag's score"

    def _workings(self, scores: Floats) -> list[str]:
        return numbers(scores)

    @cached_property
    def _axes(self) -> tuple[Axis, Axis]:
        xy = np.vstack([self.positions, self.unseen_positions])
        reach = round_up(max(self.trained.least_reach, 1.08 * np.abs(xy[:, 0]).max()))
        up = padded(xy[:, 1], self.up_label, room=26, margin=0.14)
        return (
            Axis(-reach, reach, f"the {self.trained.name}'s score f", room=40),
            Axis(up.start, up.stop, up.label, ticks=[], room=up.room),
        )


class BagSpace(ScoreSpace):
    """For a model with vectors. Upwards lies the first principal component of what remains."""

    trained: Linear
    up_label = "widest other direction"

    @cached_property
    def positions(self) -> Floats:
        return self._placed(self.trained.vectors)

    @cached_property
    def unseen_positions(self) -> Floats:
        return self._placed(self.trained.unseen_vectors)

    def position_of(self, bag: CloseUp) -> Floats:
        return self._placed(self.trained.vector_of(bag)[None])

    def _placed(self, vectors: Floats) -> Floats:
        centred = vectors - self.trained.vectors.mean(axis=0)
        return np.column_stack([svm.scores(vectors, self.trained.weights), centred @ self._upwards])

    def _title(self, slot: Slot) -> str:
        return "Bag space: one point per bag" if slot == RIGHT else "Bag space"

    def _workings(self, scores: Floats) -> list[str]:
        b = self.trained.weights[-1]
        pairs, bias = zip(numbers(scores - b), numbers(scores), strict=True), numbers([b])[0]
        return [f"w·z + b ≈ {dot} + ({bias}) ≈ {f}" for dot, f in pairs]

    @cached_property
    def _upwards(self) -> Floats:
        vectors, w = self.trained.vectors, self.trained.weights[:-1]
        centred = vectors - vectors.mean(axis=0)
        remains = centred - np.outer(centred @ w, w) / (w @ w or 1)
        direction = np.linalg.svd(remains[self.drawn], full_matrices=False)[2][0]
        return np.asarray(direction * np.sign(direction[np.abs(direction).argmax()]))


def _spread_out(scores: Floats) -> Floats:
    """Steps of the golden ratio never bring two neighbours to the same height."""
    return np.column_stack([scores, np.arange(len(scores)) * 0.618 % 1])
