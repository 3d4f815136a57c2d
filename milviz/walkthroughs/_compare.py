"""Several methods on the same bags, and what each makes of a bag with one instance."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from milviz._methods import ESTIMATORS
from milviz._parameters import draw_seed
from milviz._types import Floats, Mask, Seed
from milviz._words import shortened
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
    equal_axes,
    grid,
)
from milviz.fitting import seeded_copy
from milviz.walkthroughs._charts import bars
from milviz.walkthroughs._plane import LABEL_LEGEND, plane, pool_by_label
from milviz.walkthroughs._plotted import PlottedData
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough

_GRID = (44, 60)
_THIRDS = (Slot(0, 0, 0, 260, HEIGHT), Slot(0, 260, 0, 260, HEIGHT), Slot(1, 0, 0, 250, HEIGHT))
_NARROW = Slot(1, 250, 0, 160, HEIGHT)
_LEGEND = (
    LegendItem("a lone instance is called positive", "area", "positive"),
    LegendItem("negative", "area", "negative"),
    *LABEL_LEGEND,
)


class _Rival(NamedTuple):
    scores: Callable[[Bags], Floats]  # above 0 for a positive bag
    calls_positive: Callable[[Bags], Mask]
    model: Callable[[], Any]


def compare(
    plot: PlottedData,
    methods: Sequence[str] | Mapping[str, Any] = ("miVLAD", "miFV", "MILIS"),
    n_clusters: int = 2,
    random_state: Seed = 0,
) -> Walkthrough:
    """`n_clusters` is also the number of Gaussians. The model is a dict of estimators by name."""
    settings = {"n_clusters": n_clusters, "n_components": n_clusters, "random_state": random_state}
    named = methods if isinstance(methods, Mapping) else {name: name for name in methods}
    rivals = {name: _rival(plot, name, method, settings) for name, method in named.items()}
    shown = _Comparison(plot, rivals)
    frames = [LazyFrame("Side by side", "overview", shown.overview)]
    frames += [LazyFrame(name, name, partial(shown.close_up, name)) for name in rivals]

    def models() -> dict[str, Any]:
        return {name: rival.model() for name, rival in rivals.items()}

    return MethodWalkthrough("The methods compared", plot, frames, "overview", model=models)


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
    model.fit([bag.copy() for bag in plot.train.bags], plot.targets.copy())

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
        return np.asarray(labels == plot.targets[plot.positive.argmax()])

    def scores(bags: Bags) -> Any:
        if hasattr(model, "decision_function"):
            return answer("decision_function", bags)
        if hasattr(model, "predict_proba"):
            return answer("predict_proba", bags)[:, 1] - 0.5
        return calls_positive(bags) - 0.5

    return _Rival(scores, calls_positive, lambda: model)


class _Comparison:
    def __init__(self, plot: PlottedData, rivals: dict[str, _Rival]) -> None:
        self.plot, self.rivals = plot, rivals
        held_out = plot.unseen is not None
        bags = plot.unseen_bags or plot.bags
        positive = plot.unseen_positive if held_out else plot.positive
        self.kind, self.n_bags = "held-out" if held_out else "training", len(positive)
        self.right = {
            name: int(np.sum(rival.calls_positive(bags) == positive))
            for name, rival in rivals.items()
        }

    def overview(self) -> Frame:
        names, plot = list(self.rivals)[: len(_THIRDS)], self.plot
        labels = [plot.x.label, plot.y.label]
        panels: list[Panel] = []
        for name, slot in zip(names, _THIRDS, strict=False):
            x, y = equal_axes(plot.points, slot, labels, margin=0.04)
            instances = pool_by_label(plot, size=2, opacity=0.8)
            layers = [*self._map(name, x, y)[1], instances]
            panels.append(
                Panel(shortened(name), layers, x, y, slot, f"plane-{len(panels)}", clip=True)
            )
        scores = (f"{self.right[name]} / {self.n_bags}" for name in names)
        return Frame(
            "All learnt from the same bags; the colour shows the verdict on a bag of one instance "
            "at that spot.",
            rf"\text{{{self.kind} accuracy, from the left:}}\quad " + r", \quad ".join(scores),
            [*panels, self._accuracies(_NARROW, None)],
            _LEGEND,
        )

    def close_up(self, name: str) -> Frame:
        plot, right = self.plot, self.right[name]
        scores, regions = self._map(name, plot.x, plot.y)
        instances = pool_by_label(plot, size=2.8, opacity=0.7)
        return Frame(
            f"{name} calls a lone instance positive over {np.mean(scores > 0):.0%} of this "
            f"picture; of {self.n_bags} whole {self.kind} bags it gets {right} right.",
            rf"\text{{colour}} = f(\{{x\}}), \qquad \text{{accuracy}} = {right} / {self.n_bags} = "
            rf"{right / self.n_bags:.2f}",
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
        wide = slot == RIGHT
        return bars(
            "accuracy",
            f"Accuracy on {self.n_bags} {self.kind} bags" if wide else "Accuracy",
            slot,
            Axis(0, 118 if wide else 300, "%", ticks=None if wide else [], room=40),
            100 * right / self.n_bags,
            [shortened(name, 11) for name in names],
            texts=[f"{n / self.n_bags:.0%}" for n in right],
            room=84 if wide else 72,
            colour="soft",
            fill=[0.9 if chosen in (name, None) else 0.3 for name in names],
            tip=Tip("{0}\n{1} right of {2}", names, right, self.n_bags),
        )
