"""MIWrapper: every instance takes its bag's label, and that guess is never revised."""

from functools import partial
from typing import Any

import numpy as np

from milviz._types import Floats, Seed
from milviz._words import count, numbers, tex
from milviz.drawing import RIGHT, Axis, Frame, Layer, Panel, Segments, Tip
from milviz.fitting import classifier_origin, named_classifier, train_miwrapper
from milviz.maths.miwrapper import instance_weights
from milviz.walkthroughs._parts.bag_list import all_bags, along_rows, bag_list_by_label
from milviz.walkthroughs._parts.instance_frames import ByInstances, InstanceFrames
from milviz.walkthroughs._parts.plane import (
    bag_points,
    instance_tip,
    legend_entry,
    plane,
    pool_by_label,
)
from milviz.walkthroughs._parts.rounds import RoundFrame, named_frames
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._run import PreparedBags
from milviz.walkthroughs._run.controls import classifiers
from milviz.walkthroughs._run.method import INSTANCES, Method

_SHOWN_TREES = (1, 5)


@Method(
    size={"n_bags": 20},
    own_controls=(classifiers("forest", "linear", "stump", "depth 2", "depth 5", None),),
    is_live=False,
    family=INSTANCES,
    question="What if every instance simply takes its bag’s label?",
)
def miwrapper(data: PreparedBags, classifier: Any = None, *, random_state: Seed = 0) -> Story:
    """Instances labelled as their bags, a classifier of them, and its mean over each bag.

    `classifier` is as in `MIWrapper`, or "linear", "stump", "depth 2", "depth 3" or "depth 5".
    """
    given = named_classifier(classifier)
    shown = _WrapperFrames(data, given, random_state)
    sizes = [*_SHOWN_TREES, None] if given is None else [None]
    round_frames = [RoundFrame(f"trees-{n}", None, shown.learning, (n,)) for n in sizes]
    frames = [all_bags(data), shown.guess(), *named_frames("Learn", round_frames, end="result")]
    frames += [shown.average(data.focus), shown.average(data.other_bag)]
    frames += [shown.boundary("No guess is ever revised, and the mean probability")]
    frames += shown.testing()
    return Story("MIWrapper", frames, "result", shown.trained, settings={"classifier": given})


class _WrapperFrames(InstanceFrames):
    term, term_in_words = r"(p(x_j) - 0.5)", "probability − 0.5"

    def __init__(self, data: PreparedBags, given: Any, seed: Seed) -> None:
        self.origin, self.is_forest = classifier_origin(given, data.bags), given is None
        bags = data.bags.with_instances(data.points - self.origin)
        self.classifier = train_miwrapper(bags, data.positive.astype(np.intp), given, seed)
        name = "forest" if self.is_forest else "classifier"
        super().__init__(ByInstances(data, name, self._score))

    @frame("Guess", "guess")
    def guess(self) -> Frame:
        data, n = self.data, len(self.data.focus.instances)
        guesses, weights = data.positive[data.bags.owners], instance_weights(data.bags.sizes)
        doubt, legend = "though most of them may be ordinary", list(pool_by_label(data).legend)
        is_wrong = np.zeros(len(guesses), bool)
        if data.witnesses is not None:
            is_wrong = guesses & data.is_labelled & ~data.witnesses
            doubt = f"which we know to be wrong for {is_wrong.sum()} of them"
            legend += legend_entry("hollow: a wrong guess", "ring", "positive")
        pool = pool_by_label(
            data,
            size=np.clip(4 * np.sqrt(weights[data.drawn]), 2, 8),
            hollow=is_wrong[data.drawn],
            tip=instance_tip(data, "\nweight {0}", numbers(weights[data.drawn])),
            legend=legend,
        )
        return Frame(
            f"Every instance takes its bag's label, so {guesses.sum()} are called positive, "
            f"{doubt}. Weights make all bags count the same.",
            rf"\text{{weight}} = N \,/\, (\text{{bags}} \cdot n) = {len(guesses)} \,/\, "
            rf"({len(data.bags)} \cdot {n}) \approx {tex(weights[data.focus.first_row])}",
            [plane(data, "The guess", pool), bag_list_by_label(data, hollow=is_wrong)],
        )

    def learning(self, n_trees: int | None) -> Frame:
        """With the first trees of the forest or, for None, the whole classifier."""
        data, score = self.data, partial(self._score, n_trees=n_trees)
        p, guesses = score(data.points) + 0.5, data.positive[data.bags.owners]
        who = "An ordinary classifier"
        if self.is_forest:
            n = n_trees or len(self.classifier)
            who = f"A forest of {n} trees" if n > 1 else "The first tree of a forest"
        own = p[data.bags.owners == data.focus_index]
        return Frame(
            f"{who} learns the guesses, and agrees with {np.mean((p > 0.5) == guesses):.0%} of "
            "them; a bag gets the mean probability of its instances.",
            rf"P(\text{{outlined bag}}) = \sum p(x_j) \,/\, n \approx {tex(own.sum())} \,/\, "
            rf"{len(own)} \approx {tex(own.mean())}",
            [self.score_plane(who, pool_by_label(data, legend=[]), score=score), self._rows(p)],
        )

    def _score(self, points: Floats, n_trees: int | None = None) -> Floats:
        voters = [self.classifier] if n_trees is None else self.classifier[:n_trees]
        each = [voter.predict_proba(points - self.origin)[:, 1] for voter in voters]
        return np.asarray(np.mean(each, axis=0) - 0.5)

    def _rows(self, p: Floats) -> Panel:
        """A row for each bag, with its instances' probabilities and their mean."""
        data, bags = self.data, self.data.listed
        means, stands_out = data.bags.means(p[:, None])[bags, 0], bags == data.focus_index
        look = {
            "shape": "diamond",
            "size": np.where(stands_out, 7.5, 5.5),
            "outline": np.where(stands_out, "ink", "paper"),
            "tip": Tip("Bag {0}: P = {1}", data.ids[bags], numbers(means)),
            "legend": legend_entry("a bag's mean", "diamond"),
        }
        layers: list[Layer] = [
            Segments("half", np.array([0.5, -1]), np.array([0.5, len(bags)]), colour="soft"),
            along_rows(data, "instances", p, data.drawn, size=2.8, opacity=0.5),
            bag_points(data, "means", np.column_stack([means, range(len(bags))]), bags, **look),
        ]
        x = Axis(-0.04, 1.04, "probability of positive", room=40)
        y = Axis(len(bags), -1, count(len(bags), "bag"), ticks=[], room=26)
        return Panel("The instances of each bag, and their mean", layers, x, y, RIGHT, "rows")
