"""For methods that score each instance, and give a bag the mean or the highest of those scores."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from milviz._palette import label_colours
from milviz._types import Floats
from milviz._words import number, tex, tex_term
from milviz.bags import Bags
from milviz.drawing import INNER, RIGHT, Axis, Frame, Layer, Panel, Points, Slot
from milviz.fitting import by_averaging, by_pooling, score_instances
from milviz.walkthroughs._parts.charts import instance_bars, round_up
from milviz.walkthroughs._parts.classifier_frames import ClassifierFrames
from milviz.walkthroughs._parts.plane import backdrop, plane, pool_by_label, spotlight
from milviz.walkthroughs._parts.score_map import ScoreMap, Shade
from milviz.walkthroughs._parts.story import frame
from milviz.walkthroughs._run import CloseUp, PreparedBags, Trained

Score = Callable[[Floats], Floats]  # of each instance


def shaded(data: PreparedBags, pool: Points, score: Score, levels: Floats) -> list[Layer]:
    """Orange grows with each of the `levels` that the score exceeds, and blue as it falls."""
    scores = ScoreMap(data)
    values, fill = score(scores.points), 0.04 + 0.14 / len(levels)
    *areas, marks = scores.under(
        pool,
        Shade("for", "speaks for positive", "positive", values, levels, fill),
        Shade("against", "against", "negative", -values, levels, fill),
    )
    return [*areas, replace(cast(Points, marks), size=pool.size)]  # sizes may stand for weights


class ByInstances(Trained):
    least_reach = 0.0

    def __init__(self, data: PreparedBags, name: str, score: Score, by_max: bool = False) -> None:
        super().__init__(data)
        self.name, self.score, self.by_max = name, score, by_max

    def decide(self, bags: Bags) -> Floats:
        pool = bags.maxima if self.by_max else bags.means
        return pool(self.score(bags.instances)[:, None]).ravel()

    def score_instances(self, bag: Floats, how: str | None = None) -> Floats:
        if how is None:
            return self.score(bag)
        own = self.score(bag)[:, None]
        toggled = by_pooling(own, np.maximum, np.asarray) if self.by_max else by_averaging(own)
        return score_instances(bag, toggled, how).ravel()


class InstanceFrames(ClassifierFrames):
    trained: ByInstances
    term, term_in_words = "f(x)", "score"  # an instance's, in TeX and on an axis

    def score_plane(
        self, title: str, pool: Points, *more: Layer, score: Score | None = None
    ) -> Panel:
        score = score or self.trained.score
        levels = np.abs(score(self.data.points)).max() * np.array([0, 0.3, 0.6])
        return plane(self.data, title, *shaded(self.data, pool, score, levels), *more)

    def everything(self) -> Panel:
        return self.score_plane("Instance space", pool_by_label(self.data, legend=[]))

    def close_up(self, bag: CloseUp, slot: Slot = INNER) -> tuple[Panel, Panel]:
        s = self.trained.score(bag.instances)
        reach, f = round_up(1.04 * np.abs(s).max()), self.space.position_of(bag)[0, 0]
        title = f"The instances of {bag.name}" if slot == RIGHT else "Its instances"
        axis = Axis(-reach, reach, self.term_in_words, room=40)
        pooled = f, "the highest" if self.trained.by_max else "their mean"
        scores = instance_bars(
            bag, "scores", title, slot, axis, s[bag.drawn], dashed=pooled, says="{0} scores {1}"
        )
        lit = spotlight(bag, size=6, outline="ink")
        return self.score_plane(f"{bag.title} on the map", backdrop(self.data), lit), scores

    def score_in_tex(self, bag: CloseUp) -> str:
        s = self.trained.score(bag.instances)
        more = [r"\ldots"] if len(s) > 3 else []
        if self.trained.by_max:
            best = [f"{{{tex(score)}}}" for score in sorted(s, reverse=True)[:3]]
            listed = ", ".join(best + more)
            return rf"f = \max \, {self.term} \approx \max({listed}) \approx {best[0]}"
        terms = [tex_term(round(score, 2)) for score in s[:3]] + more
        return (
            rf"f = \text{{mean of }} {self.term} \approx ({' + '.join(terms)}) \,/\, {len(s)} "
            rf"\approx {{{tex(s.mean())}}}"
        )

    @frame("Average", "{0.role}-bag")
    def average(self, bag: CloseUp) -> Frame:
        s = self.trained.score(bag.instances)
        return Frame(
            f"{bag.title} is {bag.kind}, and {np.sum(s > 0)} of its {len(s)} instances score above "
            f"0. Their mean is {number(s.mean())}, so the bag is called "
            f"{label_colours(s.mean() > 0)}.",
            self.score_in_tex(bag),
            self.close_up(bag, RIGHT),
        )

    @frame("Classify", "one-bag")
    def best_of(self, bag: CloseUp) -> Frame:
        f = self.trained.score(bag.instances).max()
        return Frame(
            f"If one witness is enough, a bag can take the score of its best instance. {bag.title} "
            f"is {bag.kind}, gets {number(f)} and is called {label_colours(f > 0)}.",
            self.score_in_tex(bag),
            self.close_up(bag, RIGHT),
        )
