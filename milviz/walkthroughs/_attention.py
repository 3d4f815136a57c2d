"""Attention: one bag pooled by its mean, by its maximum, and then by weights that are learnt."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from milviz._palette import label_colours
from milviz._parameters import draw_seed
from milviz._types import Floats, Seed
from milviz._words import count, number, numbers, subscript, tex, tex_term
from milviz.drawing import (
    INNER,
    OUTER,
    RIGHT,
    Areas,
    Axis,
    Frame,
    Layer,
    LazyFrame,
    LegendItem,
    Panel,
    Points,
    Segments,
    Slot,
    Tip,
    above_levels,
    grid,
)
from milviz.fitting import Pooling, train_attention
from milviz.walkthroughs._bag_list import all_bags
from milviz.walkthroughs._charts import bars, history, round_up
from milviz.walkthroughs._classifier_frames import ClassifierFrames
from milviz.walkthroughs._patches import origin_of, picture_panel
from milviz.walkthroughs._plane import (
    backdrop,
    bag_legend,
    bag_tip,
    plane,
    pool_by_label,
    spotlight,
)
from milviz.walkthroughs._plotted import CloseUp, PlottedData
from milviz.walkthroughs._trained_svm import BAG_LEGEND, BOUNDARY_LEGEND, TrainedSVM
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough, estimator_of

_SHOWN_STEPS = (0, 3, 6, 10, 15, 25, 50)
_GRID = (44, 60)
_LEVELS = np.log([1.5, 3, 6, 12, 25, 50])  # times the weight of a middling instance
_CENTRE_LEGEND = LegendItem("its weighted centre", "diamond")


def attention(
    data: Any = None,
    pooling: str = "attention",
    *,
    C: float = 10.0,
    n_units: int = 16,
    n_steps: int = 150,
    bag: int | None = None,
    reveal: bool = False,
    unseen: Any = None,
    random_state: Seed = 0,
) -> Walkthrough:
    """Mean and max pooling, then the training of `AttentionMIL`, whose parameters these are."""
    plot = PlottedData.of("attention", data, bag, reveal, unseen)
    seed = random_state if isinstance(random_state, int) else draw_seed(random_state)
    settings: dict[str, Any] = {
        "C": C,
        "n_units": n_units,
        "n_steps": n_steps,
        "random_state": seed,
    }

    def train(kind: str) -> list[Pooling]:
        return list(train_attention(plot.bags, plot.positive, kind, **settings))

    shown = _AttentionFrames(plot, train(pooling), C)
    steps = [step for step in _SHOWN_STEPS if step < n_steps]
    frames = [
        LazyFrame("Bags", "bags", partial(all_bags, plot)),
        LazyFrame("Pool", "mean", shown.by_mean),
        LazyFrame("Pool", "max", partial(shown.by_max, train)),
        *(LazyFrame("Learn", f"step-{step}", partial(shown.learning, step)) for step in steps),
        LazyFrame("Learn", "result", partial(shown.learning, n_steps)),
        LazyFrame("Evidence", "one-bag", partial(shown.evidence, plot.focus)),
        LazyFrame("Evidence", "other-bag", partial(shown.evidence, plot.other_bag)),
        *shown.classifying(None),
    ]
    model = estimator_of("attention", plot, {}, pooling=pooling, **settings)
    return MethodWalkthrough(
        "Attention", plot, frames, "result", svm=lambda: shown.svm, model=model
    )


class _LastLayer(TrainedSVM):
    """The network ends in a linear model, so it has a bag space just as an SVM has."""

    name = "network"

    @property
    def objective(self) -> float:
        trained: Any = self.model.encodings[0]
        return float(trained.objective)


class _AttentionFrames(ClassifierFrames):
    def __init__(self, plot: PlottedData, run: list[Pooling], C: float) -> None:
        super().__init__(plot, run[-1], C)
        self.run, self.trained = run, run[-1]
        self.svm = _LastLayer(plot, self.trained.model, self.C)

    def classifying(self, state: object) -> list[LazyFrame]:
        kept = ("boundary", "prediction", "accuracy")
        return [frame for frame in super().classifying(state) if frame.name in kept]

    def encoded(self, bag: CloseUp) -> tuple[Panel, Panel, Sequence[LegendItem]]:
        a = self.trained.weights_and_scores(bag.instances)[0]
        left = self._plane(f"{bag.title}, weighed", bag, a, *self._light(self.trained))
        return left, self._weights(bag, a, INNER), self._legend

    def by_mean(self) -> Frame:
        bag, n = self.plot.focus, len(self.plot.focus.instances)
        a = np.full(n, 1 / n)
        return Frame(
            f"To pool {bag.name} is to share a weight of 1 among its {count(n, 'instance')}: the "
            "mean gives each the same, so a rare witness is drowned out.",
            rf"z = \sum a_j \, h(x_j), \qquad a_j = 1 / {n} \approx {tex(1 / n)}",
            [self._plane("Mean pooling", bag, a), self._weights(bag, a, RIGHT)],
            [bag_legend(bag), _CENTRE_LEGEND],
        )

    def by_max(self, train: Callable[[str], list[Pooling]]) -> Frame:
        bag = self.plot.focus
        a, s = train("max")[-1].weights_and_scores(bag.instances)
        return Frame(
            "The maximum gives all the weight to the instance that scores highest, so the bag "
            "stands or falls by that one, and the others teach nothing.",
            rf"s_j = w \cdot h(x_j) + b, \qquad f = \max s_j = s_{{{s.argmax() + 1}}} \approx "
            f"{{{tex(s.max())}}}",
            [self._plane("Max pooling", bag, a), self._weights(bag, a, RIGHT)],
            [bag_legend(bag), _CENTRE_LEGEND],
        )

    def learning(self, step: int) -> Frame:
        bag, now = self.plot.focus, self.run[step]
        a = now.weights_and_scores(bag.instances)[0]
        if not step:
            caption = (
                "Attention lets a small network choose the weights; untrained, it gives every "
                "instance the same, as the mean does."
                if now.kind == "attention"
                else f"Now a network with {now.kind} pooling learns; so far every bag scores 0."
            )
        else:
            right = np.sum((now.model.decide(self.plot.bags).ravel() > 0) == self.plot.positive)
            caption = (
                f"After {count(step, 'step')} downhill, on bag labels alone, {right} of the "
                f"{len(self.plot.bags)} training bags are right; {self._heaviest(bag, a)}."
            )
        objectives = np.array([moment.objective for moment in self.run])
        at = np.unique([*np.linspace(0, len(self.run) - 1, 51).astype(int), step])
        curve = history("The loss", OUTER, "Q = ", at, objectives[at], sum(at <= step), size=0)
        rule = {
            "attention": r"a_j = \exp(u \cdot h_j) \,/\, \sum \exp(u \cdot h_k)",
            "mean": r"a_j = 1 / n",
            "max": r"a_j = 1 \text{ where } w \cdot h_j \text{ is highest}",
        }[now.kind]
        return Frame(
            caption,
            rf"h_j = \tanh(V x_j + c), \qquad {rule}, \qquad \max a_j \approx {tex(a.max())}",
            [
                self._plane(f"Step {step}", bag, a, *self._light(now)),
                self._weights(bag, a, INNER),
                replace(curve, x=replace(curve.x, label="step", ticks=None)),
            ],
            [bag_legend(bag), *self._legend],
        )

    def evidence(self, bag: CloseUp) -> Frame:
        a, s = self.trained.weights_and_scores(bag.instances)
        f, top = float(a @ s), int(a.argmax())
        reach = round_up(1.04 * np.abs(a * s).max())
        shown = replace(bag, weights=a)
        rows = shown.drawn
        parts = bars(
            "parts",
            "Weight × own score",
            OUTER,
            Axis(-reach, reach, "against, or for, positive", room=40),
            (a * s)[rows],
            [""] * len(rows),
            texts=[f"{part:z.2f}".replace("-", "−") for part in (a * s)[rows]],
            room=12,
            colour=label_colours(s[rows] > 0),
            link=shown.links(),
            tip=Tip("weight {0}, own score {1}", numbers(a[rows].round(3)), numbers(s[rows])),
        )
        return Frame(
            f"{bag.title} is {bag.kind}, and its weights {'' if bag.positive else 'still '}add up "
            f"to 1: its heaviest instance has {a[top]:.0%}, and an own score of {number(s[top])} "
            f"that speaks {'for' if s[top] > 0 else 'against'} positive.",
            rf"f = \sum a_j s_j \approx {tex(a[top], 3)} \cdot {tex_term(s[top])} + "
            rf"{tex_term(round(f - a[top] * s[top], 2))} \approx {{{tex(f)}}}",
            [*self.encoded(bag)[:2], parts],
            [bag_legend(bag), *self._legend],
        )

    def _everything(self) -> Panel:
        everything = pool_by_label(self.plot, opacity=0.5)
        return plane(self.plot, "Instance space", *self._light(self.trained), everything)

    def _boundary(self) -> Frame:
        svm = self.svm
        return Frame(
            f"Each bag is now one vector z of {count(self.trained.length, 'number')}, and the "
            f"network's last layer is a linear classifier that gets {svm.n_right} of the "
            f"{len(svm.scores)} training bags right.",
            svm.sum_in_tex(svm.vectors[self.plot.focus_index]),
            [self._everything(), svm.space(RIGHT, *svm.boundary(), self._training_bags())],
            [*BAG_LEGEND, BOUNDARY_LEGEND, *self._legend[1:]],
        )

    @property
    def _legend(self) -> list[LegendItem]:
        lit = [LegendItem("draws attention", "area", "light")] * (self.trained.kind == "attention")
        return [_CENTRE_LEGEND, *lit]

    def _weights(self, bag: CloseUp, a: Floats, slot: Slot) -> Panel:
        if origin := origin_of(self.plot, bag):
            title = "Its picture, lit by weight" if slot == RIGHT else "Lit by weight"
            return picture_panel(origin, replace(bag, weights=a), title, slot, a / a.max())
        return _weight_bars(bag, a, slot)

    def _heaviest(self, bag: CloseUp, a: Floats) -> str:
        if bag.witnesses is not None and bag.witnesses.any():
            return f"the true witnesses of {bag.name} hold {a @ bag.witnesses:.0%} of its weight"
        return f"the heaviest instance of {bag.name} holds {a.max():.0%} of its weight"

    def _light(self, now: Pooling) -> list[Layer]:
        """Where an instance would outweigh a middling one."""
        if now.kind != "attention":
            return []
        points = grid(self.plot.x, self.plot.y, _GRID)
        merits = now.merits(points.reshape(-1, 2)) - np.median(now.merits(self.plot.points))
        return [Areas("light", above_levels(points, merits, _LEVELS), colour="light", fill=0.1)]

    def _plane(self, title: str, bag: CloseUp, a: Floats, *beneath: Layer) -> Panel:
        """The network pools each h(x). The same weights on x give a point that can be seen."""
        centre, bag = a @ bag.instances, replace(bag, weights=a)
        a, links = a[bag.drawn], bag.links()
        hub = np.tile(centre, (len(a), 1))
        look: dict[str, Any] = {"colour": "soft", "opacity": 0.6, "link": links, "key": bag.keys}
        layers = [
            *beneath,
            backdrop(self.plot),
            Segments("pulls", bag.xy, hub, width=0.2 + 9 * a, **look),
            spotlight(bag, size=3 + 9 * a**0.5, tip=bag_tip(bag, "\nweight {3}", _percent(a))),
            Points("centre", centre, shape="diamond", size=5.5),
        ]
        return plane(self.plot, title, *layers)


def _percent(a: Floats) -> list[str]:
    return [f"{share:.0%}" for share in a]


def _weight_bars(bag: CloseUp, a: Floats, slot: Slot) -> Panel:
    bag = replace(bag, weights=a)
    a, names = a[bag.drawn], [f"x{subscript(j + 1)}" for j in bag.drawn]
    return bars(
        "weights",
        f"The weights in {bag.name}" if slot == RIGHT else "Its weights",
        slot,
        Axis(0, 1.2 if slot == RIGHT else 1.6, "a", [(0, "0"), (0.5, "0.5"), (1, "1")], room=40),
        a,
        names,
        texts=_percent(a),
        room=40,
        colour="k2",
        link=bag.links(),
        tip=Tip("{0} has {1} of the weight", names, _percent(a)),
    )
