"""An encoder of the user's own: what it makes of a bag, and how an SVM fares on that."""

from typing import Any

import numpy as np

from milviz._types import Floats, Seed
from milviz._words import count, numbers, subscript, tex_vector
from milviz.drawing import INNER, RIGHT, Axis, Frame, Panel, Slot, Tip
from milviz.fitting import LinearModel, UsersEncoding, fit_svms
from milviz.walkthroughs._parts.bag_list import all_bags
from milviz.walkthroughs._parts.charts import bars, round_up
from milviz.walkthroughs._parts.long_vectors import LongVector
from milviz.walkthroughs._parts.plane import backdrop, plane, spotlight
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._parts.svm_frames import SvmFrames
from milviz.walkthroughs._run import CloseUp, PreparedBags, TrainedSVM
from milviz.walkthroughs._run.controls import C_SLIDER
from milviz.walkthroughs._run.method import Method

_MOST_BARS = 60


@Method("Your encoder", "MultiView", scene="spread", own_controls=(C_SLIDER,))
def encoder(
    data: PreparedBags, encoder: Any = None, *, C: float = 1.0, random_state: Seed = 0
) -> Story:
    """Your own `encoder`, as `MultiView` takes it, from a bag to a prediction.

    Without one, a bag becomes the mean and the standard deviation of each feature.
    """
    given = _mean_and_deviation if encoder is None else encoder
    encoding = UsersEncoding(given, data.bags, data.positive.astype(np.intp), random_state)
    weights = fit_svms(encoding.encode(data.bags), data.positive, C)
    shown = _EncoderFrames(TrainedSVM(data, LinearModel([encoding], weights), C))
    who = "Taking the mean and the deviation" if encoder is None else "Your encoder"
    frames = [all_bags(data), shown.one_bag(data.focus, who), shown.one_bag(data.other_bag, who)]
    frames += shown.classifying()
    settings, drawn = {"encoder": given}, {"encoder": encoding}
    return Story("Your encoder", frames, "one-bag", shown.trained, settings=settings, drawn=drawn)


def _mean_and_deviation(bag: Floats) -> Floats:
    return np.concatenate([bag.mean(axis=0), bag.std(axis=0)])


class _EncoderFrames(SvmFrames):
    learnt = "encoder"

    def close_up(self, bag: CloseUp) -> tuple[Panel, Panel]:
        return self._plane(bag), self._bars(bag, INNER)

    @frame("Encode", "{0.role}-bag")
    def one_bag(self, bag: CloseUp, who: str) -> Frame:
        vector = self.trained.vector_of(bag)
        return Frame(
            f"{who} turns the {count(len(bag.instances), 'instance')} of {bag.name}, which is "
            f"{bag.kind}, into {count(len(vector), 'number')}.",
            f"z = {tex_vector(vector, 8)}",
            [self._plane(bag), self._bars(bag, RIGHT)],
        )

    def _plane(self, bag: CloseUp) -> Panel:
        title = f"{bag.title} in instance space"
        return plane(self.data, title, backdrop(self.data, "in other bags"), spotlight(bag))

    def _bars(self, bag: CloseUp, slot: Slot) -> Panel:
        values = self.trained.vector_of(bag)
        n, names = len(values), [f"z{subscript(i + 1)}" for i in range(len(values))]
        title = f"The vector of {bag.name}" if slot == RIGHT else "Its vector"
        if n > _MOST_BARS:
            look = np.full(n, "k1"), np.full(n, bag.link)
            vector = LongVector(values, names, {"z": np.arange(n)}, *look, np.abs(values).max())
            return vector.strips(title, slot)
        reach = round_up(1.04 * max(np.abs(self.trained.vectors).max(), np.abs(values).max()))
        tip, axis = Tip("{0} = {1}", names, numbers(values)), Axis(-reach, reach, "value", room=40)
        return bars("vector", title, slot, axis, values, names, colour="k1", tip=tip)
