"""An encoder of the user's own: what it makes of a bag, and how an SVM fares on that."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from milviz._types import Floats, Seed
from milviz._words import count, numbers, subscript, tex_vector
from milviz.drawing import INNER, RIGHT, Axis, Frame, LazyFrame, LegendItem, Panel, Slot, Tip
from milviz.fitting import UsersEncoding
from milviz.walkthroughs._bag_list import all_bags
from milviz.walkthroughs._charts import bars, round_up
from milviz.walkthroughs._classifier_frames import ClassifierFrames
from milviz.walkthroughs._inputs import evenly
from milviz.walkthroughs._plane import backdrop, bag_legend, plane, spotlight
from milviz.walkthroughs._plotted import CloseUp, PlottedData
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough, estimator_of

_MOST_BARS = 60


def encoder(
    data: Any = None,
    encoder: Any = None,
    *,
    C: float = 1.0,
    bag: int | None = None,
    reveal: bool = False,
    unseen: Any = None,
    random_state: Seed = 0,
) -> Walkthrough:
    """Your own `encoder`, as `MultiView` takes it, from a bag to a prediction.

    Without one, a bag becomes the mean and the standard deviation of each feature.
    """
    plot = PlottedData.of("encoder", data, bag, reveal, unseen)
    given = _mean_and_deviation if encoder is None else encoder
    encoding = UsersEncoding(given, plot.bags, plot.positive.astype(np.intp), random_state)
    shown = _EncoderFrames(plot, encoding, C)
    who = "Taking the mean and the deviation" if encoder is None else "Your encoder"
    frames = [
        LazyFrame("Bags", "bags", partial(all_bags, plot)),
        LazyFrame("Encode", "one-bag", partial(shown.one_bag, plot.focus, who)),
        LazyFrame("Encode", "other-bag", partial(shown.one_bag, plot.other_bag, who)),
        *shown.classifying(None),
    ]
    drawn = {"encoder": encoding}
    model = estimator_of("encoder", plot, drawn, encoder=given, C=C, random_state=random_state)
    return MethodWalkthrough(
        "Your encoder", plot, frames, "one-bag", svm=lambda: shown.svm, model=model
    )


def _mean_and_deviation(bag: Floats) -> Floats:
    return np.concatenate([bag.mean(axis=0), bag.std(axis=0)])


class _EncoderFrames(ClassifierFrames):
    learnt = "encoder"

    def encoded(self, bag: CloseUp) -> tuple[Panel, Panel, Sequence[LegendItem]]:
        legend = [LegendItem("other instances", "circle", "grey")]
        return self._plane(bag), self._bars(bag, INNER), legend

    def one_bag(self, bag: CloseUp, who: str) -> Frame:
        vector = self.svm.vector_of(bag)
        return Frame(
            f"{who} turns the {count(len(bag.instances), 'instance')} of {bag.name}, which is "
            f"{bag.kind}, into {count(len(vector), 'number')}.",
            f"z = {tex_vector(vector, 8)}",
            [self._plane(bag), self._bars(bag, RIGHT)],
            [bag_legend(bag), LegendItem("in other bags", "circle", "grey")],
        )

    def _plane(self, bag: CloseUp) -> Panel:
        title = f"{bag.title} in instance space"
        return plane(self.plot, title, backdrop(self.plot), spotlight(bag))

    def _bars(self, bag: CloseUp, slot: Slot) -> Panel:
        entries = evenly(np.arange(self.encoding.length), _MOST_BARS)
        values, names = self.svm.vector_of(bag)[entries], [f"z{subscript(i + 1)}" for i in entries]
        reach = round_up(1.04 * max(np.abs(self.svm.vectors).max(), np.abs(values).max()))
        title = f"The vector of {bag.name}" if slot == RIGHT else "Its vector"
        tip, axis = Tip("{0} = {1}", names, numbers(values)), Axis(-reach, reach, "value", room=40)
        return bars("vector", title, slot, axis, values, names, colour="k1", tip=tip)
