"""Diverse Density forms its landscape one bag at a time, and EM-DD climbs it."""

from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np

from milviz._numerics import typical
from milviz._types import Floats, Seed
from milviz._words import count, number, numbers, parameter, precise, spots, tex, tex_spot
from milviz.drawing import LOWER, RIGHT, UPPER, Axis, Frame, Layer, Panel, Points, Segments, Tip
from milviz.fitting import MilisTraining, train_emdd
from milviz.maths.emdd import Concept, bag_likelihood
from milviz.walkthroughs._parts.bag_list import all_bags, bag_list_by_label
from milviz.walkthroughs._parts.charts import bag_bars, bars, round_up
from milviz.walkthroughs._parts.instance_frames import ByInstances, InstanceFrames, Score
from milviz.walkthroughs._parts.plane import (
    bag_points,
    legend_entry,
    plane,
    pool_by_label,
    spotlight,
)
from milviz.walkthroughs._parts.rounds import Curve, RoundFrame, named_frames
from milviz.walkthroughs._parts.score_map import ScoreMap, Shade
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._run import PreparedBags
from milviz.walkthroughs._run.controls import counter
from milviz.walkthroughs._run.method import INSTANCES, Method

_SHOWN_BAGS = (1, 2, 3, 4, 6, 8)
_P_LEVELS, _DD_LEVELS = np.array([0.3, 0.42, 0.54, 0.66, 0.78, 0.9]), (0.1, 0.2, 0.4, 0.6, 0.8)


@Method(
    scene="needle",
    size={"n_bags": 16, "bag_size": 10},
    own_controls=(
        counter("max_starts", "restarts", 60, "restarts"),
        counter("n_start_bags", "from bags", 6, "restarts"),
    ),
    hint="Drag an instance, and the landscape follows.",
    most_instances=2000,
    family=INSTANCES,
    question="Which place is near every positive bag, and far from every negative one?",
    thumbnail="landscape",
)
def emdd(
    data: PreparedBags,
    *,
    n_start_bags: int = 3,
    max_starts: int = 60,
    max_iter: int = 10,
    random_state: Seed = 0,
) -> Story:
    """Diverse Density, and the best climb of `EMDD`, whose parameters these are."""
    settings = {"n_start_bags": n_start_bags, "max_starts": max_starts, "max_iter": max_iter}
    train = partial(train_emdd, data.bags, data.positive, random_state, **settings)
    shown, n = _Frames(data, train().climbs), len(data.bags)
    sizes = [*(size for size in _SHOWN_BAGS if size < n), n]
    pairs = pairwise([0, *sizes])
    forming = [RoundFrame(f"bag-{size}", None, shown.landscape, (old, size)) for old, size in pairs]
    rounds = [RoundFrame("start", None, shown.climbing, (0, False))]
    for i in range(1, len(shown.climb)):
        rounds.append(RoundFrame(f"M-{i}", None, shown.climbing, (i, True)))
        rounds.append(RoundFrame(f"E-{i}", None, shown.climbing, (i, False)))
    frames = [all_bags(data), *named_frames("Diverse Density", forming, end="landscape")]
    frames += [*named_frames("Climb", rounds, end="result"), shown.restarts()]
    lead = "A bag is called positive if one of its instances has P above one half, which"
    frames += [shown.best_of(data.focus), shown.boundary(lead), *shown.testing()]
    limits: dict[str, Any] = {
        "max_starts": cache(lambda: len(train(max_starts=max(max_starts, 60), max_iter=1).climbs)),
        "n_start_bags": lambda: int(data.positive.sum()),
    }
    trained = shown.trained
    return Story("EM-DD", frames, "landscape", trained, limits=limits, misfit=trained.misfit)


def _twice_p_less_one(concept: Concept, points: Floats) -> Floats:
    return np.expm1(concept.scores(points))


class _Frames(InstanceFrames):
    term, term_in_words = "(2P - 1)", "2P − 1"

    def __init__(self, data: PreparedBags, every: list[list[Concept]]) -> None:
        self.every, self.climb = every, min(every, key=lambda climb: climb[-1].loss)
        score = partial(_twice_p_less_one, self.climb[-1])
        super().__init__(ByInstances(data, "concept", score, by_max=True))
        pairs = zip_longest(np.flatnonzero(data.positive), np.flatnonzero(~data.positive))
        self.order = [int(bag) for pair in pairs for bag in pair if bag is not None]

    def score_plane(
        self, title: str, pool: Points, *more: Layer, score: Score | None = None
    ) -> Panel:
        """A concept may run far off, and the view does not follow it."""
        P, view = ((score or self.trained.score)(self.map.points) + 1) / 2, self.data.view
        layers = self.map.under(pool, Shade("P", "P is high", "light", P, _P_LEVELS, 0.12))
        return replace(plane(self.data, title, *layers, *more), x=view.x, y=view.y)

    @cached_property
    def map(self) -> ScoreMap:
        return ScoreMap(self.data)

    @cached_property
    def s(self) -> float:
        """For the landscape: of five usual scales, the one with the highest DD at an instance."""
        data = self.data
        scales = (
            np.array([0.5, 0.7, 1, 1.4, 2]) / typical(MilisTraining(data.bags).distances) ** 0.5
        )
        places = data.points[data.positive[data.bags.owners]]
        return float(max(scales, key=lambda s: self._dd(places, self.order, s).max()))

    def _dd(self, places: Floats, bags: list[int], s: float) -> Floats:
        factors = [
            bag_likelihood(places, self.data.bags[b], self.data.positive[b], s) for b in bags
        ]
        return np.asarray(np.prod(factors, axis=0, dtype=float))

    def landscape(self, n_before: int, n: int) -> Frame:
        """All these frames share their levels, so a further bag can only take light away."""
        data, bags, last = self.data, self.order[:n], self.data.close_up(self.order[n - 1])
        # The faintest light is the power of ten that a chance of 3 in 4 for each label would give.
        faintest = min(0.01, 10.0 ** round(len(data.bags) * np.log10(0.75)))
        levels = np.array([faintest, np.sqrt(faintest * _DD_LEVELS[0]), *_DD_LEVELS])
        dd, least = self._dd(self.map.points, bags, self.s), parameter(faintest)
        shades = [Shade("DD", f"DD from {least} to 1", "light", dd, levels, 0.2)]
        is_in, extras = np.isin(data.bags.owners, bags), []
        if n < len(data.bags):
            extras.append(spotlight(last))
        if n_before and n < len(data.bags) and data.is_flat:
            lost = self._dd(self.map.points, bags[:n_before], self.s) - dd
            shades.append(Shade("lost", "light just lost", "grid", lost, np.array(_DD_LEVELS), 0.3))
        pool = pool_by_label(data, opacity=np.where(is_in[data.drawn], 0.7, 0.08), size=2.8)
        layers = [*self.map.under(pool, *shades), *extras]
        share = max(np.mean(dd > faintest), 0.001)  # the map is too coarse to measure less
        caption = (
            f"Each bag can only take light away: after {n} bags, DD is above {least} in about "
            f"{share:.1%} of the {'picture' if data.is_flat else 'instances'}."
        )
        if n == 1:
            caption = f"{last.title} is positive, so each of its instances lights a lamp."
        elif n == 2:
            caption = f"{last.title} is negative, so its instances punch holes in any light nearby."
        elif dd.max() <= faintest:
            spot = "place" if data.is_flat else "instance"
            caption = f"At this scale, no {spot} suits all {n} bags: DD is nowhere above {least}."
        rows = bag_list_by_label(data, opacity=np.where(is_in, 1, 0.15))
        return Frame(
            caption,
            rf"P = \exp(-{tex(self.s**2)} \, \|x - h\|^2), \qquad DD(h) = "
            r"\prod_+ \left( 1 - \prod (1 - P) \right) \cdot \prod_- \prod (1 - P)",
            [plane(data, f"Diverse Density of {count(n, 'bag')}", *layers), rows],
        )

    def climbing(self, i: int, has_moved: bool) -> Frame:
        data, now = self.data, self.climb[i]
        picks = self.climb[i - 1].picks if has_moved else now.picks
        caption = (
            "EM-DD starts on an instance of a positive bag, and each bag picks just one instance: "
            "its likeliest."
        )
        if has_moved:
            caption = (
                "In the M step, the picks stay as they are. The concept moves and changes its "
                "widths, to be near the orange picks and far from the blue ones."
            )
        elif i:
            n_changed = np.sum(picks != self.climb[i - 1].picks)
            caption = (
                f"E step: each bag picks again, which changes {n_changed} of the {len(picks)} "
                f"picks, and the loss {'ends at' if now is self.climb[-1] else 'is now'} "
                f"{precise(now.loss)}."
            )
        P, bags = np.exp(now.scores(data.points[picks])) / 2, data.listed
        tip = Tip("The pick of bag {0}\nP = {1}", data.ids[bags], numbers(P[bags].round(3)))
        look = {
            "size": 5.5,
            "outline": "ink",
            "legend": legend_entry("outlined: a bag's pick", "ring"),
        }
        marks = bag_points(data, "picks", data.points[picks[bags]], bags, tip=tip, **look)
        losses = np.array([concept.loss for concept in self.climb])
        curve = Curve("The loss", "loss = ", np.arange(len(losses)), losses)
        axis = Axis(0, 1, "P", room=40)
        return Frame(
            caption,
            rf"P = \exp(-\sum s^2 (x - h)^2), \qquad h = {tex_spot(now.h)}, "
            rf"\quad s = {tex_spot(now.s)}",
            [
                self._plane("M step" if has_moved else "E step", now, marks),
                curve.panel(UPPER, i if has_moved else i + 1),
                bag_bars(data, "picks", "Each bag's pick", LOWER, axis, P, label="bags", tip=tip),
            ],
        )

    @frame("Climb", "restarts")
    def restarts(self) -> Frame:
        best = self.climb[-1]
        ranked = sorted(self.every, key=lambda climb: climb[-1].loss)
        starts = np.array([climb[0].h for climb in ranked])
        ends = np.array([climb[-1].h for climb in ranked])
        losses = np.array([climb[-1].loss for climb in ranked])
        look: dict[str, Any] = {
            "link": [f"r{i}" for i in range(len(ranked))],
            "tip": Tip("It ends at a loss of {0}", numbers(losses)),
        }
        is_good = losses <= 1.05 * best.loss + 0.5
        look["colour"] = np.where(is_good, "k0", "grey")
        legend = legend_entry("ends near the best loss", "arrow", "k0")
        legend += legend_entry("at a higher one", "arrow", "grey")
        arrows = Segments("climbs", starts, ends, arrow=True, legend=legend, **look)
        axis = Axis(0, round_up(losses.max()), "the loss at its end", room=40)
        look |= {"texts": (), "label": "restarts"}
        caption = (
            f"A climb finds only the nearest hill, so EM-DD starts from {len(losses)} instances "
            f"and keeps the best end; {is_good.sum()} came close to its loss of "
            f"{number(best.loss)}."
        )
        if len(losses) == 1:
            caption = (
                "A single climb finds only the nearest hill, which may not be the highest: its "
                f"loss is {number(best.loss)}."
            )
        return Frame(
            caption,
            rf"\text{{loss}} = -\sum_+ \log P - \sum_- \log (1 - P) \approx {tex(best.loss)}",
            [
                self._plane("All the climbs", best, arrows),
                bars("losses", "The climbs, best first", RIGHT, axis, losses, **look),
            ],
        )

    def _plane(self, title: str, concept: Concept, marks: Layer) -> Panel:
        look: dict[str, Any] = {"colour": "k0", "shape": "star", "size": 7, "outline": "ink"}
        tip, legend = Tip("h = {0}", spots(concept.h)), legend_entry("the concept h", "star", "k0")
        star = Points("concept", concept.h, tip=tip, legend=legend, **look)
        pool = pool_by_label(self.data, opacity=0.3, legend=[])
        return self.score_plane(title, pool, marks, star, score=partial(_twice_p_less_one, concept))
