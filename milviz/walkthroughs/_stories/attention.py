"""Attention: one bag pooled by its mean, by its maximum, and then by weights that are learnt."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from milviz._parameters import whole_number, whole_number_or_auto
from milviz._types import Floats, Seed
from milviz._words import count, number, numbers, percents, subscript, tex, tex_term
from milviz.drawing import (
    INNER,
    OUTER,
    RIGHT,
    Axis,
    Frame,
    Layer,
    Panel,
    Points,
    Segments,
    Slot,
    Tip,
)
from milviz.fitting import AttentionRun, Pooling, train_attention
from milviz.walkthroughs._parts.bag_list import all_bags
from milviz.walkthroughs._parts.charts import instance_bars, round_up
from milviz.walkthroughs._parts.classifier_frames import ClassifierFrames
from milviz.walkthroughs._parts.overview import Entries, Stages, overview
from milviz.walkthroughs._parts.plane import (
    backdrop,
    bag_tip,
    legend_entry,
    plane,
    pool_by_label,
    spotlight,
)
from milviz.walkthroughs._parts.rounds import Curve, RoundFrame, named_frames
from milviz.walkthroughs._parts.score_map import ScoreMap, Shade
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._parts.thumbnails import picture_of, picture_panel
from milviz.walkthroughs._run import CloseUp, Linear, PreparedBags
from milviz.walkthroughs._run.controls import C_SLIDER, menu
from milviz.walkthroughs._run.method import INSTANCES, Method

_SHOWN_STEPS = (0, 3, 6, 10, 15, 25, 50)
_LEVELS = np.log([1.5, 3, 6, 12, 25, 50])  # times the weight of a middling instance


@Method(
    own_controls=(menu("pooling", "pooling", "mean max attention", "result"), C_SLIDER),
    family=INSTANCES,
    question="Can a bag learn which of its instances to listen to?",
    checks={"n_init": lambda name, value: whole_number_or_auto(name, value) or "auto"},
)
def attention(
    data: PreparedBags,
    pooling: str = "attention",
    *,
    C: float = 10.0,
    n_units: int = 16,
    n_steps: int = 150,
    n_init: int | str = "auto",
    random_state: Seed = 0,
) -> Story:
    """Mean and max pooling, then the training of `AttentionMIL`, whose parameters these are."""
    settings: dict[str, Any] = {"C": C, "n_units": n_units, "n_steps": n_steps, "n_init": n_init}

    last = whole_number("n_steps", n_steps)
    steps = [*(step for step in _SHOWN_STEPS if step < last), last]

    def train(kind: str) -> AttentionRun:
        problem = data.bags, data.positive, kind
        return train_attention(*problem, **settings, random_state=random_state, kept_steps=steps)

    shown = _AttentionFrames(data, train(pooling))
    round_frames = [RoundFrame(f"step-{step}", None, shown.learning, (step,)) for step in steps]
    frames = [all_bags(data), shown.by_mean(), shown.by_max(train)]
    frames += named_frames("Learn", round_frames, end="result")
    frames += [shown.evidence(data.focus), shown.evidence(data.other_bag)]
    lead = (
        f"Each bag is now one vector z of {count(n_units, 'number')}, and the network's last "
        "layer is a linear classifier that"
    )
    frames += [shown.boundary(lead), *shown.testing(), overview(shown)]
    misfit = shown.trained.misfit if pooling == "max" else None
    return Story("Attention", frames, "result", shown.trained, misfit=misfit)


class _Network(Linear):
    name = "network"

    def __init__(self, data: PreparedBags, pooling: Pooling) -> None:
        super().__init__(data, pooling.model)
        self.pooling = pooling

    @property
    def objective(self) -> float:
        return self.pooling.objective

    def score_instances(self, bag: Floats, how: str | None = None) -> Floats:
        return self.pooling.instance_scores(bag, how).ravel()


class _AttentionFrames(ClassifierFrames):
    def __init__(self, data: PreparedBags, run: AttentionRun) -> None:
        super().__init__(_Network(data, run.last))
        self.run, self.last = run, run.last

    def close_up(self, bag: CloseUp) -> tuple[Panel, Panel]:
        a = self.last.weights_and_scores(bag.instances)[0]
        return self._plane(f"{bag.title}, weighed", bag, a, self.last), self._weights(bag, a, INNER)

    @property
    def stages(self) -> Stages:
        raw = "Merits u·h" if self.last.kind == "attention" else "Own scores"
        frames = *["result"] * 3, "one-bag", "prediction" if self.data.new_bag else "boundary"
        learnt = "V and c, which give h; and u", "the last layer's w and its bias b"
        return Stages(("The bag", raw, "Weights a"), frames, learnt, "w·h")

    def among_landmarks(self, bag: CloseUp) -> Panel:
        return self._plane("", bag, self.last.weights_and_scores(bag.instances)[0], self.last)

    def entries(self, bag: CloseUp) -> Entries:
        """One for each instance, since f = Σ a (w·h) + b."""
        (a, s), rows = self.last.weights_and_scores(bag.instances), range(len(bag.instances))
        raw = self.last.merits(bag.instances) if self.last.kind == "attention" else s
        names = [f"x{subscript(j + 1)}" for j in rows]
        links = [f"i{bag.first_row + j}" for j in rows]
        return Entries(names, links, ["k2"] * len(a), raw, a, s - self.last.network.b)

    def everything(self) -> Panel:
        everything = pool_by_label(self.data, opacity=0.5, legend=[])
        return plane(self.data, "Instance space", *self._lit(everything, self.last))

    @frame("Pool", "mean")
    def by_mean(self) -> Frame:
        bag, n = self.data.focus, len(self.data.focus.instances)
        a = np.full(n, 1 / n)
        return Frame(
            f"Pooling shares a weight of 1 among the {count(n, 'instance')} of {bag.name}. The "
            "mean gives each the same weight, so a rare witness hardly counts.",
            rf"z = \sum a_j \, h(x_j), \qquad a_j = 1 / {n} \approx {tex(1 / n)}",
            [self._plane("Mean pooling", bag, a), self._weights(bag, a, RIGHT)],
        )

    @frame("Pool", "max")
    def by_max(self, train: Callable[[str], AttentionRun]) -> Frame:
        bag = self.data.focus
        a, s = train("max").last.weights_and_scores(bag.instances)
        return Frame(
            "The maximum gives all the weight to the instance that scores highest. That instance "
            "decides the bag's label, and the network learns nothing from the others.",
            rf"s_j = w \cdot h(x_j) + b, \qquad f = \max s_j = s_{{{s.argmax() + 1}}} \approx "
            f"{{{tex(s.max())}}}",
            [self._plane("Max pooling", bag, a), self._weights(bag, a, RIGHT)],
        )

    def learning(self, step: int) -> Frame:
        bag, now = self.data.focus, self.run.networks[step]
        a = now.weights_and_scores(bag.instances)[0]
        if not step:
            caption = (
                "Attention lets a small network choose the weights. Before training, it gives "
                "every instance the same weight, as the mean does."
                if now.kind == "attention"
                else f"Now a network with {now.kind} pooling learns; so far every bag scores 0."
            )
        else:
            right = np.sum((now.model.decide(self.data.bags).ravel() > 0) == self.data.positive)
            caption = (
                f"After {count(step, 'step')} downhill, on bag labels alone, {right} of the "
                f"{len(self.data.bags)} training bags are right; {self._heaviest(bag, a)}."
            )
        objectives = self.run.objectives
        at = np.unique([*np.linspace(0, len(objectives) - 1, 51).astype(int), step])
        curve = Curve("The loss", "Q = ", at, objectives[at], unit="step")
        rule = {
            "attention": r"a_j = \exp(u \cdot h_j) \,/\, \sum \exp(u \cdot h_k)",
            "mean": r"a_j = 1 / n",
            "max": r"a_j = 1 \text{ where } w \cdot h_j \text{ is highest}",
        }[now.kind]
        return Frame(
            caption,
            rf"h_j = \tanh(V x_j + c), \qquad {rule}, \qquad \max a_j \approx {tex(a.max())}",
            [
                self._plane(f"Step {step}", bag, a, now),
                self._weights(bag, a, INNER),
                curve.panel(OUTER, len(at[at <= step]), size=0),
            ],
        )

    @frame("Evidence", "{0.role}-bag")
    def evidence(self, bag: CloseUp) -> Frame:
        a, s = self.last.weights_and_scores(bag.instances)
        f, top = float(a @ s), int(a.argmax())
        reach = round_up(1.04 * np.abs(a * s).max())
        shown = replace(bag, weights=a)
        rows = shown.drawn
        axis = Axis(-reach, reach, "against, or for, positive", room=40)
        tip = Tip("weight {0}, own score {1}", numbers(a[rows].round(3)), numbers(s[rows]))
        look: dict[str, Any] = {"names": [""] * len(rows), "room": 12, "tip": tip}
        parts = instance_bars(
            shown, "parts", "Weight × own score", OUTER, axis, (a * s)[rows], **look
        )
        return Frame(
            f"{bag.title} is {bag.kind}, and its weights {'' if bag.positive else 'still '}add up "
            f"to 1. Its heaviest instance has {a[top]:.0%}, and its own score of {number(s[top])} "
            f"speaks {'for' if s[top] > 0 else 'against'} positive.",
            rf"f = \sum a_j s_j \approx {tex(a[top], 3)} \cdot {tex_term(s[top])} + "
            rf"{tex_term(round(f - a[top] * s[top], 2))} \approx {{{tex(f)}}}",
            [*self.close_up(bag), parts],
        )

    def _weights(self, bag: CloseUp, a: Floats, slot: Slot) -> Panel:
        bag = replace(bag, weights=a)
        if origin := picture_of(self.data, bag):
            title = "Its picture, lit by weight" if slot == RIGHT else "Lit by weight"
            return picture_panel(origin, bag, title, slot, a / a.max())
        title = f"The weights in {bag.name}" if slot == RIGHT else "Its weights"
        axis = Axis(0, 1.2 if slot == RIGHT else 1.6, "a", [(0, "0"), (0.5, "0.5"), (1, "1")], 40)
        look = {
            "texts": percents(a[bag.drawn]),
            "colour": "k2",
            "says": "{0} has {1} of the weight",
        }
        return instance_bars(bag, "weights", title, slot, axis, a[bag.drawn], **look)

    def _heaviest(self, bag: CloseUp, a: Floats) -> str:
        if bag.witnesses is not None and bag.witnesses.any():
            return f"the true witnesses of {bag.name} hold {a @ bag.witnesses:.0%} of its weight"
        return f"the heaviest instance of {bag.name} holds {a.max():.0%} of its weight"

    def _lit(self, pool: Points, now: Pooling | None) -> list[Layer]:
        """Light falls where an instance would outweigh a middling one."""
        if now is None or now.kind != "attention":
            return [pool]
        lights = ScoreMap(self.data)
        merits = now.merits(lights.points) - np.median(now.merits(self.data.points))
        return lights.under(pool, Shade("light", "draws attention", "light", merits, _LEVELS, 0.1))

    def _plane(self, title: str, bag: CloseUp, a: Floats, now: Pooling | None = None) -> Panel:
        """The network pools each h(x). The same weights on x give a point that can be seen."""
        centre, bag = a @ bag.instances, replace(bag, weights=a)
        a, links = a[bag.drawn], bag.links()
        hub = np.tile(centre, (len(a), 1))
        look: dict[str, Any] = {"colour": "soft", "opacity": 0.6, "link": links, "key": bag.keys}
        layers = [
            *self._lit(backdrop(self.data), now),
            Segments("pulls", bag.points, hub, width=0.2 + 9 * a, **look),
            spotlight(bag, size=3 + 9 * a**0.5, tip=bag_tip(bag, "\nweight {0}", percents(a))),
            Points(
                "centre",
                centre,
                shape="diamond",
                size=5.5,
                legend=legend_entry("its weighted centre", "diamond"),
            ),
        ]
        return plane(self.data, title, *layers)
