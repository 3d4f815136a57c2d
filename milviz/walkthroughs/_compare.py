"""Several methods on the same bags, and what each makes of a bag with one instance."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from milviz._methods import ESTIMATORS
from milviz._parameters import draw_seed
from milviz._types import Floats, Mask, Seed
from milviz._words import shortened, tex_share
from milviz.bags import Bags
from milviz.drawing import (
    HEIGHT,
    RIGHT,
    Areas,
    Axis,
    Frame,
    Layer,
    LazyFrame,
    LegendItem,
    Panel,
    Slot,
    Tip,
    above_levels,
    corners_of,
    equal_axes,
    grid,
)
from milviz.fitting import seeded_copy
from milviz.walkthroughs._charts import bars
from milviz.walkthroughs._inputs import Split, folds
from milviz.walkthroughs._plane import LABEL_LEGEND, plane, pool_by_label
from milviz.walkthroughs._plotted import PlottedData
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough

_GRID = (44, 60)
_THIRDS = (Slot(0, 0, 0, 256, HEIGHT), Slot(0, 260, 0, 256, HEIGHT), Slot(1, 0, 0, 256, HEIGHT))
_NARROW = Slot(1, 256, 0, 154, HEIGHT)
_UNTESTED = "there are too few bags to test it"
_LEGEND = (
    LegendItem("a lone instance is called positive", "area", "positive"),
    LegendItem("negative", "area", "negative"),
    *LABEL_LEGEND,
)


class _Rival(NamedTuple):
    scores: Callable[[Bags], Floats]  # above 0 for a positive bag
    calls_positive: Callable[[Bags], Mask]
    model: Callable[[], Any]


_Rivals = dict[str, _Rival]
_Tests = list[tuple[PlottedData, _Rivals]]


def compare(
    plot: PlottedData,
    methods: Sequence[str] | Mapping[str, Any] = ("miVLAD", "miFV", "MILIS"),
    n_clusters: int = 2,
    random_state: Seed = 0,
) -> Walkthrough:
    """`n_clusters` is also the number of Gaussians. The model is a dict of estimators by name."""
    settings = {"n_clusters": n_clusters, "n_components": n_clusters, "random_state": random_state}
    named = methods if isinstance(methods, Mapping) else {name: name for name in methods}

    def train(on: PlottedData) -> dict[str, _Rival]:
        return {name: _rival(on, name, method, settings) for name, method in named.items()}

    rivals = train(plot)
    shown = _Comparison(plot, rivals, _tests(plot, rivals, train))
    frames = [LazyFrame("Side by side", "overview", shown.overview)]
    frames += [LazyFrame(name, name, partial(shown.close_up, name)) for name in rivals]

    def models() -> dict[str, Any]:
        return {name: rival.model() for name, rival in rivals.items()}

    def verdicts(bag: Bags) -> dict[str, bool]:
        return {name: bool(rival.calls_positive(bag)[0]) for name, rival in rivals.items()}

    title = "The methods compared"
    return MethodWalkthrough(title, plot, frames, "overview", model=models, verdicts=verdicts)


def _tests(plot: PlottedData, rivals: _Rivals, train: Callable[[PlottedData], _Rivals]) -> _Tests:
    """Each set of unseen bags, with rivals that never saw it. Drawn bags are cross-validated."""
    if plot.unseen is not None:
        return [(plot, rivals)]
    parts = (Split(plot.train.subset(~t), plot.train.subset(t)) for t in folds(plot.positive))
    try:
        return [(fold, train(fold)) for fold in map(PlottedData, parts)]
    except ValueError:  # such as more centres than a fold has instances
        return []


def _rival(plot: PlottedData, name: str, given: Any, settings: dict[str, Any]) -> _Rival:
    """Our methods take the settings that they have. Users' estimators stay as they are."""

    def own(function: Any) -> dict[str, Any]:
        return {k: v for k, v in settings.items() if k in inspect.signature(function).parameters}

    if not isinstance(given, str):
        model = seeded_copy(given, draw_seed(settings["random_state"]))
    elif (method := ESTIMATORS[given]).walkthrough:  # which needs no scikit-learn
        walk = method.build(plot, **own(method.build))
        decide = walk._svm().decide
        return _Rival(decide, lambda bags: decide(bags) > 0, lambda: walk.model)
    else:
        model = method.new_estimator(standardize=False)
        model.set_params(**own(type(model)))
    if getattr(model, "positive", 0) is None:
        model.positive = plot.positive_target
    model.fit([bag.copy() for bag in plot.train.bags], plot.targets.copy())
    last = int(plot.positive_target == np.unique(plot.targets)[-1])  # where scores are high

    def answer(how: str, bags: Bags) -> Any:
        values = np.asarray(getattr(model, how)(bags.copies()))
        if values.shape != ((len(bags), 2) if how == "predict_proba" else (len(bags),)):
            raise ValueError(
                f"{how} of {name!r} must answer once for each of {len(bags)} bags; got shape "
                f"{values.shape}."
            )
        return values

    def calls_positive(bags: Bags) -> Mask:
        labels = answer("predict", bags)
        if not np.isin(labels, plot.targets).all():
            raise ValueError(f"predict of {name!r} must return labels, as fit was given them.")
        return np.asarray(labels == plot.positive_target)

    def scores(bags: Bags) -> Any:
        if hasattr(model, "decision_function"):
            return answer("decision_function", bags) * (2 * last - 1)
        if hasattr(model, "predict_proba"):
            return answer("predict_proba", bags)[:, last] - 0.5
        return calls_positive(bags) - 0.5

    return _Rival(scores, calls_positive, lambda: model)


class _Comparison:
    def __init__(self, plot: PlottedData, rivals: _Rivals, tests: _Tests) -> None:
        self.plot, self.rivals, self.right = plot, rivals, dict.fromkeys(rivals, 0)
        self.kind = "cross-validated" if plot.unseen is None else "held-out"
        self.n_bags = sum(len(test.unseen_positive) for test, _ in tests)
        for test, trained in tests:
            for name, rival in trained.items():
                said = rival.calls_positive(test.unseen_bags or test.bags)
                self.right[name] += int(np.sum(said == test.unseen_positive))

    def overview(self) -> Frame:
        names, plot = list(self.rivals)[: len(_THIRDS)], self.plot
        x, y = equal_axes(plot.all_points, _THIRDS[0], [plot.x.label, plot.y.label], margin=0.04)
        if (editing := plot.editing) and editing.held and editing.held[0] == "overview":
            x, y = editing.held[1:]
        elif editing and editing.tool:
            x, y = equal_axes(corners_of(*editing.axes), _THIRDS[0], [x.label, y.label], margin=0)
        panels: list[Panel] = []
        for i, (name, slot) in enumerate(zip(names, _THIRDS, strict=False)):
            layers = [*self._map(name, x, y)[1], pool_by_label(plot, size=2, opacity=0.8)]
            panel = plane(plot, shortened(name), *layers)
            panels.append(replace(panel, x=x, y=y, slot=slot, id=f"plane-{i}"))
        scores = r", \quad ".join(f"{self.right[name]} / {self.n_bags}" for name in names)
        return Frame(
            "All learnt from the same bags; the colour shows the verdict on a bag of one instance "
            "at that spot.",
            rf"\text{{{self.kind} accuracy, from the left:}}\quad {scores}" * bool(self.n_bags),
            [*panels, self._accuracies(_NARROW, None)],
            _LEGEND,
        )

    def close_up(self, name: str) -> Frame:
        plot, right, n = self.plot, self.right[name], self.n_bags
        scores, regions = self._map(name, plot.x, plot.y)
        instances = pool_by_label(plot, size=2.8, opacity=0.7)
        tested = f"of {n} whole {self.kind} bags it gets {right} right" if n else _UNTESTED
        return Frame(
            f"{name} calls a lone instance positive over {np.mean(scores > 0):.0%} of this "
            f"picture; {tested}.",
            r"\text{colour} = f(\{x\})"
            + (rf", \qquad \text{{accuracy}} = {tex_share(right, n)}" if n else ""),
            [
                plane(plot, f"{name} on a lone instance", *regions, instances),
                self._accuracies(RIGHT, name),
            ],
            _LEGEND,
        )

    def _map(self, name: str, x: Axis, y: Axis) -> tuple[Floats, list[Layer]]:
        points = grid(x, y, _GRID)
        scores = self.rivals[name].scores(
            Bags(points.reshape(-1, 2), np.arange(points.size // 2 + 1))
        )
        levels = np.abs(scores).max() * np.array([0, 0.2, 0.4, 0.6, 0.8])
        return scores, [
            Areas(kind, above_levels(points, sign * scores, levels), colour=kind, fill=0.085)
            for kind, sign in [("negative", -1), ("positive", 1)]
        ]

    def _accuracies(self, slot: Slot, chosen: str | None) -> Panel:
        names, right = list(self.right), np.array(list(self.right.values()))
        wide, shares = slot == RIGHT, right / max(self.n_bags, 1)
        title = f"Accuracy on {self.n_bags} {self.kind} bags" if wide else self.kind.capitalize()
        return bars(
            "accuracy",
            title if self.n_bags else _UNTESTED.capitalize() if wide else "Too few to test",
            slot,
            Axis(0, 118 if wide else 300, "accuracy (%)", ticks=None if wide else [], room=40),
            100 * shares,
            [shortened(name, 11) for name in names],
            texts=[f"{share:.0%}" if self.n_bags else "–" for share in shares],
            room=84 if wide else 72,
            colour="soft",
            fill=[0.9 if chosen in (name, None) else 0.3 for name in names],
            tip=Tip("{0}\n{1} right of {2}", names, right, self.n_bags),
        )
