"""MIBoosting: weak learners take turns, and each attends to the bags that are still wrong."""

from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from milviz._types import Floats, Seed
from milviz._words import count, number, percents, tex
from milviz.drawing import INNER, OUTER, Axis, Frame, Panel, Points, Slot
from milviz.fitting import classifier_origin, named_classifier, train_miboosting, weak_learner
from milviz.maths import miboosting as maths
from milviz.walkthroughs._parts.bag_list import all_bags
from milviz.walkthroughs._parts.charts import bag_bars, round_up
from milviz.walkthroughs._parts.instance_frames import ByInstances, InstanceFrames, shaded
from milviz.walkthroughs._parts.plane import legend_entry, plane, pool_by_label
from milviz.walkthroughs._parts.rounds import Curve, RoundFrame, named_frames
from milviz.walkthroughs._parts.story import Story
from milviz.walkthroughs._run import PreparedBags
from milviz.walkthroughs._run.controls import classifiers, counter
from milviz.walkthroughs._run.method import INSTANCES, Method

_IN_FULL, _LATER, _MOST_ROUNDS = 3, (10, 25), 50  # rounds


@Method(
    size={"n_bags": 16},
    own_controls=(
        counter("n_estimators", "rounds", _MOST_ROUNDS, "result"),
        classifiers("depth 3", "linear", "stump", "depth 2", None, "depth 5"),
    ),
    is_live=False,
    family=INSTANCES,
    question="Can weak learners correct each other’s mistakes?",
)
def miboosting(
    data: PreparedBags, n_estimators: int = 20, classifier: Any = None, *, random_state: Seed = 0
) -> Story:
    """The rounds of `MIBoosting`, whose parameters these are, but 20 in place of its 50.

    `classifier` may also be "linear", "stump", "depth 2", "depth 3" or "depth 5".
    """
    settings = {"classifier": named_classifier(classifier)}
    shown = _BoostingFrames(data, n_estimators, settings["classifier"], random_state)
    last, round_frames = len(shown.rounds), []
    for r in range(1, last + 1):
        if r <= _IN_FULL:
            round_frames.append(RoundFrame(f"learner-{r}", None, shown.learner, (r,)))
        if r <= _IN_FULL or r in (*_LATER, last):
            round_frames.append(RoundFrame(f"reweigh-{r}", None, shown.reweighing, (r,)))
    frames = [all_bags(data), *named_frames("Boost", round_frames, end="result")]
    frames += [shown.average(data.focus), shown.average(data.other_bag)]
    frames += [shown.boundary(f"The mean vote of {count(last, 'weak learner')}"), *shown.testing()]
    limits = {"n_estimators": cache(lambda: len(shown.boost(max(n_estimators, _MOST_ROUNDS))))}
    return Story("MIBoosting", frames, "result", shown.trained, settings=settings, limits=limits)


class _BoostingFrames(InstanceFrames):
    term, term_in_words = r"\sum c_t h_t(x_j)", "summed votes"

    def __init__(self, data: PreparedBags, n_estimators: int, classifier: Any, seed: Seed) -> None:
        self.origin, weak = classifier_origin(classifier, data.bags), weak_learner(classifier, seed)
        bags = data.bags.with_instances(data.points - self.origin)
        self.boost = partial(train_miboosting, bags, data.positive, weak)
        self.rounds = self.boost(n_estimators)
        self.was_cut_short = len(self.rounds) < n_estimators
        super().__init__(ByInstances(data, "ensemble", partial(self._votes, slice(None))))

    def learner(self, r: int) -> Frame:
        data, now = self.data, self.rounds[r - 1]
        worst, votes = int(now.errors.argmax()), partial(self._votes, slice(r - 1, r))
        n, e = data.bags.sizes[worst], now.errors[worst]
        lead = "Every instance takes its bag's label, and a weak learner votes on each"
        if r > 1:
            lead = f"Learner {r} sees the same labels, but tries hardest on the heavy bags"
        axis = Axis(0, 1.35, "e", [(0, "0"), (0.5, "50%"), (1, "100%")], room=40)
        half = 0.5, "half wrong"
        layers = shaded(data, self._pool(now.weights), votes, np.zeros(1))
        return Frame(
            f"{lead}. A bag's error is its share of wrong votes, and bag {data.names[worst]} has "
            f"the most, {e:.0%}.",
            rf"e = {round(e * n)} / {n} \approx {tex(e)}, \qquad \sum W_i \, e_i \approx "
            rf"{tex(float(now.weights @ now.errors))}, \qquad \text{{factor }} c_{{{r}}} \approx "
            rf"{tex(now.say)}",
            [
                plane(data, f"The votes of learner {r}", *layers),
                self._weights(now.weights),
                self._bars("errors", "Each bag's error", OUTER, axis, now.errors, dashed=half),
            ],
        )

    def reweighing(self, r: int) -> Frame:
        data, now, votes = self.data, self.rounds[r - 1], partial(self._votes, slice(r))
        worst, n_grown = int(now.errors.argmax()), int(np.sum(now.next_weights > now.weights))
        right = np.sum((ByInstances(data, "", votes).scores > 0) == data.positive)
        caption = (
            f"The {count(n_grown, 'bag')} on which learner {r} did worst get more weight. "
            f"The learners so far get {right} of {len(data.bags)} bags right."
        )
        if self.was_cut_short and r == len(self.rounds):
            caption = (
                f"Boosting stops after {count(r, 'round')}, because a learner was right on every "
                f"bag or no better than chance; the votes get {right} of {len(data.bags)} right."
            )
        c, e = now.say, now.errors[worst]
        title = f"The votes of {count(r, 'learner')}, summed"
        return Frame(
            caption,
            rf"W \leftarrow W \exp(c \, (2e - 1)), \qquad \text{{at most }} \exp({tex(c)} \cdot "
            rf"(2 \cdot {tex(e)} - 1)) \approx {tex(np.exp(c * (2 * e - 1)))} \text{{ times}}",
            [
                self.score_plane(title, self._pool(now.next_weights), score=votes),
                self._weights(now.next_weights),
                self._curve.panel(OUTER, r + 1, size=0),
            ],
        )

    @cached_property
    def _curve(self) -> Curve:
        """The mean of exp(-y f), which each round multiplies by its own loss."""
        factors = [maths.log_loss(now.weights, now.errors, now.say) for now in self.rounds]
        logs = np.cumsum([0, *factors])
        return Curve("The loss", "Q = ", np.arange(len(logs)), np.exp(logs), write=number)

    def _votes(self, rounds: slice, points: Floats) -> Floats:
        return maths.votes(self.rounds[rounds], points - self.origin)

    def _pool(self, weights: Floats) -> Points:
        heavier = len(weights) * weights[self.data.bags.owners[self.data.drawn]]
        legend = legend_entry("large: in a heavy bag", "triangle", "grey")
        return pool_by_label(self.data, size=np.clip(3.6 * heavier**0.5, 1.5, 9), legend=legend)

    def _weights(self, weights: Floats) -> Panel:
        """On one axis for the first rounds, so that the bars can be seen to grow."""
        most = max(weights.max(), *(now.next_weights.max() for now in self.rounds[:_IN_FULL]))
        axis = Axis(0, round_up(1.5 * most), "W", room=40)
        return self._bars("weights", "Each bag's weight", INNER, axis, weights)

    def _bars(
        self, name: str, title: str, slot: Slot, axis: Axis, values: Floats, **more: Any
    ) -> Panel:
        data, bags = self.data, self.data.listed
        names = [data.names[bag] if len(data.names[bag]) <= 4 else "" for bag in bags]
        look = {"names": names, "texts": percents(values[bags]), "room": 34}
        return bag_bars(data, name, title, slot, axis, values, **look, **more)
