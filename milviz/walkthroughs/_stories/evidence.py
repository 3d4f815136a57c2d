"""One bag's instance scores and verdict under a trained model, as instances are taken out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from milviz._methods import BY_NAME, usual_name
from milviz._palette import label_colours
from milviz._parameters import one_of, whole_number
from milviz._types import Floats, Seed
from milviz._words import count, number, shortened, subscript, tex, two_decimals
from milviz.bags import Bags, check_bags
from milviz.drawing import HEIGHT, LEFT, Axis, Boxes, Frame, Panel, Segments, Slot, Texts
from milviz.walkthroughs._parts.charts import instance_bars, round_up
from milviz.walkthroughs._parts.heat_map import heat_map, most_on_a_map
from milviz.walkthroughs._parts.story import Story, frame, run
from milviz.walkthroughs._run import CloseUp, PreparedBags, Trained
from milviz.walkthroughs._run.controls import Control
from milviz.walkthroughs._run.method import TOGETHER, Method, method_named
from milviz.walkthroughs._stories.compare import NARROW, THIRDS

# These run in a browser, and score a bag in a time that is linear in its size.
_NAMES = "miVLAD", "miFV", "miV&F", "MILIS", "MILES", "mi-SVM", "MI-SVM", "AttentionMIL"
_METHODS = {name: (BY_NAME[name].walkthrough, BY_NAME[name].fixed) for name in _NAMES}
_METHODS["max pooling"] = "attention", {"pooling": "max"}
_KINDS = {None: "the method's own", "shapley": "Shapley", "removal": "removal", "alone": "alone"}
_DEFINITIONS = {
    None: r"s(x) = \text{the method's own score of } x \text{, or else its Shapley value}",
    "shapley": r"s(x) = \text{the mean gain in } f \text{ as } x \text{ joins a part of the bag}",
    "removal": r"s(x) = f(X) - f(X \text{ without } x)",
    "alone": r"s(x) = f(\{x\})",
}
_BARS = Slot(1, 0, 0, 256, HEIGHT)
_MOST_BARS = 16


def _checked_method(name: str, method: Any) -> str:
    spelling = usual_name(method) if isinstance(method, str) else None
    return str(one_of(name, spelling or method, _METHODS))


def _checked_positions(name: str, positions: Any) -> list[int]:
    if not isinstance(positions, list | tuple | range | np.ndarray):
        raise ValueError(f"{name} must list positions in the bag, as in [0, 3]; got {positions!r}.")
    return sorted({whole_number(f"Each of {name}", one, minimum=0) for one in positions})


@Method(
    "The evidence",
    size={"witness_rate": 0.25},
    own_controls=(
        Control("method", "method", "menu", options={name: name for name in _METHODS}),
        Control("how", "score", "menu", shows_on=("scores",), options=_KINDS),
    ),
    hint="Click an instance to take it out, and again to put it back.",
    family=TOGETHER,
    question="Can you trust the heat map?",
    checks={"method": _checked_method, "removed": _checked_positions},
    set_by_clicks="removed",
)
def evidence(
    data: PreparedBags,
    method: str = "miFV",
    *,
    how: str | None = None,
    removed: Sequence[int] = (),
    random_state: Seed = 0,
) -> Story:
    """One bag, its instance scores and its verdict, without the instances `removed`.

    Those are positions in the bag, from 0. `how` is as in `instance_scores`. `method` is miVLAD,
    miFV, miV&F, MILIS, MILES, mi-SVM, MI-SVM, AttentionMIL, or "max pooling" for that network
    with ``pooling="max"``. Each has its usual settings.
    """
    learnt_from, story = _trained_once(data, method, random_state)
    model = _Frozen(data, cast(Trained, story.trained))
    shown = _Evidence(model, method, how, removed)
    return Story(
        f"The evidence of {method}",
        [shown.scores(), shown.kinds()],
        "scores",
        model if data.is_tested else None,  # to cross-validate, each click would have to train
        model=story.model,
        warning=learnt_from.sample.note,
        misfit=story.misfit,
        instance_scores=lambda bag: model.score_instances(data.bags[bag]),
        clicked=shown.toggled,
    )


def _trained_once(data: PreparedBags, name: str, seed: Seed) -> tuple[PreparedBags, Story]:
    key = name, seed, data.standardize, data.pca_energy, data.positive_label
    if key not in data.given.runs:
        walkthrough, settings = _METHODS[name]
        own = data.for_method(method_named(walkthrough))
        own.given = replace(own.given, positive_is_guess=False)  # our caller tries both ways
        data.given.runs[key] = run(own, {"random_state": seed} | settings)
    return cast(tuple[PreparedBags, Story], data.given.runs[key])


class _Frozen(Trained):
    """A model from an earlier run. If that was on a sample, it has a rescaling of its own."""

    def __init__(self, data: PreparedBags, trained: Trained) -> None:
        super().__init__(data)
        self.trained = trained

    def rescaled(self, bags: Any) -> Bags:
        return self.trained.data.rescaling.apply(check_bags(bags))

    def score_instances(self, bag: Floats, how: str | None = None) -> Floats:
        own = self.rescaled([self.data.rescaling.restore(bag)])
        return self.trained.score_instances(own[0], how)

    @cached_property
    def unseen_scores(self) -> Floats:
        unseen = self.data.unseen
        return np.empty(0) if unseen is None else self.trained.decide(self.rescaled(unseen.bags))


class _Evidence:
    def __init__(self, model: _Frozen, name: str, how: str | None, removed: Sequence[int]) -> None:
        data = self.data = model.data
        self.trained, self.name, self.how, self.bag = model.trained, name, how, data.followed
        if self.bag.index is None and data.unseen:
            given = data.unseen.bags[data.new_bag_index]
        else:
            given = data.train.bags[data.focus_index]
        self.instances = np.asarray(model.rescaled([given])[0], dtype=float)
        n = len(self.instances)
        self.kept = ~np.isin(np.arange(n), removed)
        if max(removed, default=0) >= n or not self.kept.any():
            raise ValueError(
                f"removed must name some of the instances 0 to {n - 1} of {self.bag.name}, and "
                f"leave at least one; got {list(removed)}."
            )
        whole_and_left = check_bags([self.instances, self.instances[self.kept]])
        self.f_whole, self.f = self.trained.decide(whole_and_left)

    def toggled(self, row: int) -> list[int]:
        """What is removed after a click on this instance."""
        kept = self.kept ^ (self.bag.first_row + np.arange(len(self.kept)) == row)
        if not kept.any():
            raise ValueError("A bag needs an instance, so the last one stays. Put another back.")
        return list(np.flatnonzero(~kept).tolist())

    @frame("One score", "scores")
    def scores(self) -> Frame:
        s = self._scores(self.how)
        top = np.where(self.kept, s, -np.inf).argmax()
        highest = f"x{subscript(top + 1)} scores highest, with {number(s[top])}"
        if not s.any():
            highest = "every instance scores 0"
        listed, reach = self._heaviest(s, _MOST_BARS), round_up(1.04 * self._hottest(s))
        texts = np.where(self.kept, two_decimals(s), "out")[listed.drawn].tolist()
        axis = Axis(-reach, reach, f"score ({_KINDS[self.how]})", room=40)
        is_all = len(listed.drawn) == len(s)
        heading = "Its instances" if is_all else f"The strongest {_MOST_BARS} of {len(s):,}"
        bars = instance_bars(
            listed, "scores", heading, _BARS, axis, s[listed.drawn], texts=texts, link=None
        )
        # A pointer on a linked mark dims the others, so the links are on bands behind the bars.
        rows = np.arange(len(listed.drawn))
        starts = np.column_stack([np.full(len(rows), -reach), rows - 0.45])
        look: Any = {"colour": "grey", "fill": 0.09, "link": listed.links()}
        bands = Boxes("bands", starts, starts + np.array([2 * reach, 0.9]), **look)
        untouchable = [replace(layer, tip=None) for layer in bars.layers]
        return Frame(
            f"{self._verdict_in_words()}; {highest}.",
            rf"{_DEFINITIONS[self.how]}, \qquad f = {{{tex(self.f)}}}",
            [
                self._map("plane", self._title(), LEFT, s),
                replace(bars, layers=[*untouchable, bands]),
                self._verdict(),
            ],
        )

    @frame("Three scores", "kinds")
    def kinds(self) -> Frame:
        maps = []
        for how, slot in zip(("shapley", "removal", "alone"), THIRDS, strict=True):
            s = self._scores(how)
            title = f"{_KINDS[how].capitalize()}: at most {two_decimals([s[self.kept].max()])[0]}"
            maps.append(self._map(f"plane-{how}", title, slot, s))
        return Frame(
            f"{self._verdict_in_words()}; three maps explain it.",
            r"\text{mean gain in } f, \qquad f(X) - f(X \text{ without } x), \qquad f(\{x\})",
            [*maps, self._verdict()],
        )

    def _scores(self, how: str | None) -> Floats:
        """In the bag that is left; 0 for an instance that is out."""
        if how == "shapley" and self.kept.all():
            return self._shares
        scores = np.zeros(len(self.kept))
        scores[self.kept] = self.trained.score_instances(self.instances[self.kept], how)
        return scores

    @cached_property
    def _shares(self) -> Floats:
        return self.trained.score_instances(self.instances, "shapley")

    def _hottest(self, scores: Floats) -> float:
        """At least the whole bag's largest Shapley value, so that tiny scores look tiny."""
        return float(max(np.abs(scores).max(), np.abs(self._shares).max())) or 1.0

    def _heaviest(self, scores: Floats, most: int) -> CloseUp:
        """Instances that are out stay on show, so that they can be put back."""
        weights = np.maximum(np.abs(scores), np.abs(self._shares))
        return replace(self.bag, weights=np.where(self.kept, weights, np.inf), most=most)

    def _map(self, panel_id: str, title: str, slot: Slot, scores: Floats) -> Panel:
        bag = self._heaviest(scores, most_on_a_map(self.data, self.bag))
        if len(bag.drawn) < len(scores) and slot == LEFT:
            title += f" (the strongest {len(bag.drawn):,} of {len(scores):,})"
        hottest = self._hottest(scores)
        panel = heat_map(self.data, bag, slot, scores[bag.drawn], hottest, self.kept[bag.drawn])
        return replace(panel, id=panel_id, title=title)

    def _title(self) -> str:
        bag, data = self.bag, self.data
        if bag.positive is None:
            return bag.title
        if bag.index is None or data.classes.tolist() == [0, 1]:
            return f"{bag.title}: {bag.kind}"
        return f"{bag.title}: {shortened(data.train.y[bag.index])} ({bag.kind})"

    def _verdict_in_words(self) -> str:
        n_out, said = int(np.sum(~self.kept)), f"{label_colours(self.f > 0)} (f = {number(self.f)})"
        if not n_out:
            return f"With nothing taken out, {self.name} calls {self.bag.name} {said}"
        still = "still" if (self.f > 0) == (self.f_whole > 0) else "now"
        return f"With {count(n_out, 'instance')} out, {self.name} {still} calls the bag {said}"

    def _verdict(self) -> Panel:
        f, places = np.array([self.f_whole, self.f]), np.arange(2)
        reach = 1.25 * round_up(max(np.abs(f).max(), 1))
        starts, stops = (
            np.column_stack([places - 0.35, [0, 0]]),
            np.column_stack([places + 0.35, f]),
        )
        words: Any = {"dy": np.where(f > 0, -11, 11), "bold": True, "size": 14}
        layers = [
            Boxes("bars", starts, stops, colour=label_colours(f > 0), fill=np.array([0.3, 0.9])),
            Segments("zero", np.array([-0.6, 0]), np.array([1.6, 0]), colour="soft", width=1),
            Texts("values", np.column_stack([places, f]), two_decimals(f), **words),
        ]
        x = Axis(-0.6, 1.6, "the bag's score f", [(0, "whole"), (1, "now")], room=40)
        y = Axis(-reach, reach, ticks=[(0, "0")], room=24)
        return Panel(f"Called {label_colours(self.f > 0)}", layers, x, y, NARROW, "verdict")
