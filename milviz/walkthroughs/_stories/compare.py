"""Several methods on the same bags, and what each makes of a bag with one instance."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from milviz._methods import BY_NAME, name_of
from milviz._palette import label_colours
from milviz._parameters import draw_seed
from milviz._types import Floats, Mask, Seed
from milviz._words import shortened, tex_share
from milviz.bags import Bags, check_bags
from milviz.drawing import (
    HEIGHT,
    RIGHT,
    Axis,
    Frame,
    Layer,
    Panel,
    Points,
    Slot,
    Tip,
    corners_of,
    equal_axes,
)
from milviz.fitting import seeded_copy
from milviz.walkthroughs._parts.charts import bars
from milviz.walkthroughs._parts.plane import plane, pool_by_label
from milviz.walkthroughs._parts.score_map import ScoreMap, Shade
from milviz.walkthroughs._parts.story import Story, frame, run
from milviz.walkthroughs._run import PreparedBags, Trained, folds, why_untested
from milviz.walkthroughs._run.controls import MAP_TAB, Control
from milviz.walkthroughs._run.method import TOGETHER, Method, method_named
from milviz.walkthroughs._stories.kmeans import CLUSTERS

THIRDS = (Slot(0, 0, 0, 256, HEIGHT), Slot(0, 260, 0, 256, HEIGHT), Slot(1, 0, 0, 256, HEIGHT))
NARROW = Slot(1, 256, 0, 154, HEIGHT)


class _Rival(NamedTuple):
    """It takes bags in the user's own units."""

    scores: Callable[[Bags], Floats]  # above 0 for a positive bag
    calls_positive: Callable[[Bags], Mask]
    model: Callable[[], Any]
    is_sampled: bool = False


_Rivals = dict[str, _Rival]
_Tests = list[tuple[PreparedBags, _Rivals]]


def _checked_methods(_: str, methods: Any) -> list[str] | dict[str, Any]:
    """Our methods' names; or a dict from the name on show to such a name, or to an estimator."""
    if not isinstance(methods, list | tuple | Mapping) or not methods:
        raise ValueError(f'methods must name at least one method, as in ["miFV"]; got {methods!r}.')
    pairs = methods.items() if isinstance(methods, Mapping) else [(name_of(m), m) for m in methods]
    named = {}
    for name, method in pairs:
        spelling = name_of(method)  # which also refuses what is no method
        named[str(name)] = spelling if isinstance(method, str) else method
    if len(named) < len(methods):
        raise ValueError("methods holds one name twice. Pass a dict that gives each a name.")
    return list(named) if all(name == method for name, method in named.items()) else named


@Method(
    "Side by side",
    scene="ring",
    has_spotlight=False,
    own_controls=(
        Control("methods", "", "toggles", "Methods"),
        CLUSTERS,
        Control("map", "", "tab", MAP_TAB),
    ),
    hint="Drag an instance in any of the pictures.",
    family=TOGETHER,
    question="Is there a best method?",
    thumbnail="MILIS",
    checks={"methods": _checked_methods},
)
def compare(
    data: PreparedBags,
    methods: Sequence[str] | Mapping[str, Any] = ("miVLAD", "miFV", "MILIS"),
    n_clusters: int = 2,
    random_state: Seed = 0,
) -> Story:
    """Compare `methods`: any of `evaluation.METHODS`, or a dict of those and your own estimators.

    `n_clusters` is also the number of Gaussians. The model is a dict of estimators by name.
    """
    settings: dict[str, Any] = {
        "n_clusters": n_clusters,
        "n_components": n_clusters,
        "random_state": random_state,
    }
    settings["pca_energy"] = data.pca_energy
    named = methods if isinstance(methods, Mapping) else {name: name for name in methods}

    refusals = {
        name: data.for_method(method_named(BY_NAME[method].walkthrough)).sample.refusal
        for name, method in named.items()
        if isinstance(method, str) and BY_NAME[method].walkthrough
    }
    too_large = [name for name, refusal in refusals.items() if refusal]
    if len(too_large) == len(named):
        raise ValueError(refusals[too_large[0]])
    named = {name: method for name, method in named.items() if name not in too_large}

    def train(on: PreparedBags) -> dict[str, _Rival]:
        return {name: _rival(on, name, method, settings) for name, method in named.items()}

    rivals = train(data)
    shown = _Comparison(data, rivals, _tests(data, rivals, train))
    frames = [shown.overview(), *(shown.close_up(name)._replace(phase=name) for name in rivals)]

    def models() -> dict[str, Any]:
        return {name: rival.model() for name, rival in rivals.items()}

    def verdict(bag: Bags) -> str:
        said = {name: label_colours(rival.calls_positive(bag)[0]) for name, rival in rivals.items()}
        return ", ".join(f"{kind} by {name}" for name, kind in said.items())

    def by_the_first(bag: int) -> Floats:
        return next(iter(rivals.values())).scores(Bags.of_one_each(data.train.bags[bag]))

    sampled = [name for name, rival in rivals.items() if rival.is_sampled]
    warning = f"Run on a sample of whole bags: {', '.join(sampled)}. " if sampled else ""
    warning += f"These bags are too large for {', '.join(too_large)}." if too_large else ""
    ours = [BY_NAME[method] for method in named.values() if isinstance(method, str)]
    uses_k = any(method.map_parameter.startswith("n_c") for method in ours)
    return Story(
        "The methods compared",
        frames,
        "overview",
        model=models,
        warning=warning.strip(),
        limits={} if uses_k else {"n_clusters": lambda: 0},
        instance_scores=by_the_first,
        verdict=verdict,
    )


def _tests(data: PreparedBags, rivals: _Rivals, train: Callable[[PreparedBags], _Rivals]) -> _Tests:
    """Each set of unseen bags, with rivals that never saw it. Drawn bags are cross-validated."""
    if data.is_tested:
        return [(data, rivals)]
    try:
        return [(fold, train(fold)) for fold in folds(data)]
    except ValueError:  # such as more centres than a fold has instances
        return []


def _rival(data: PreparedBags, name: str, given: Any, settings: dict[str, Any]) -> _Rival:
    """Our methods take the settings that they have. Users' estimators stay as they are."""

    def own(function: Any) -> dict[str, Any]:
        return {k: v for k, v in settings.items() if k in inspect.signature(function).parameters}

    if not isinstance(given, str):
        model = seeded_copy(given, draw_seed(settings["random_state"]))
    elif (method := BY_NAME[given]).walkthrough:  # most of which need no scikit-learn
        own_plot, story = run(
            data.for_method(method_named(method.walkthrough)), settings | method.fixed
        )
        sign = 1 if own_plot.positive_label == data.positive_label else -1

        def decide(bags: Bags) -> Any:
            return sign * cast(Trained, story.trained).decide(own_plot.rescaling.apply(bags))

        return _Rival(
            decide, lambda bags: decide(bags) > 0, story.model, bool(own_plot.sample.note)
        )
    else:
        model = method.new_estimator(standardize=data.standardize)
        model.set_params(**own(type(model)))
    if getattr(model, "positive", 0) is None and not data.given.positive_is_guess:
        model.positive = data.positive_target
    is_ours = type(model).__module__.startswith("milviz.")
    model.fit(
        data.train if is_ours else [bag.copy() for bag in data.train.bags], data.targets.copy()
    )
    last = int(data.positive_target == np.unique(data.targets)[-1])  # where scores are high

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
        if not np.isin(labels, data.targets).all():
            raise ValueError(f"predict of {name!r} must return labels, as fit was given them.")
        return np.asarray(labels == data.positive_target)

    def scores(bags: Bags) -> Any:
        if hasattr(model, "decision_function"):
            return answer("decision_function", bags) * (2 * last - 1)
        if hasattr(model, "predict_proba"):
            return answer("predict_proba", bags)[:, last] - 0.5
        return calls_positive(bags) - 0.5

    return _Rival(scores, calls_positive, lambda: model)


class _Comparison:
    def __init__(self, data: PreparedBags, rivals: _Rivals, tests: _Tests) -> None:
        self.data, self.rivals, self.right = data, rivals, dict.fromkeys(rivals, 0)
        self.kind = "held-out" if data.is_tested else "cross-validated"
        self.untested = f"there are {why_untested(data)} it"
        self.n_bags = sum(len(test.unseen_positive) for test, _ in tests)
        for test, trained in tests:
            unseen = check_bags((test.unseen or test.train).bags, to_compute=True)
            for name, rival in trained.items():
                said = rival.calls_positive(unseen)
                self.right[name] += int(np.sum(said == test.unseen_positive))

    @frame("Side by side", "overview")
    def overview(self) -> Frame:
        names, data = list(self.rivals)[: len(THIRDS)], self.data
        x, y = self._narrow_axes()
        instances, panels = pool_by_label(data, size=2, opacity=0.8), []
        for i, (name, slot) in enumerate(zip(names, THIRDS, strict=False)):
            panel = plane(data, shortened(name), *self._map(name, instances, x, y)[1])
            panels.append(replace(panel, x=x, y=y, slot=slot, id=f"plane-{i}"))
        scores = r", \quad ".join(f"{self.right[name]} / {self.n_bags}" for name in names)
        which = "one instance at that spot" if data.is_flat else "that one instance"
        return Frame(
            f"All learnt from the same bags. The colour shows the verdict on a bag of {which}.",
            rf"\text{{{self.kind} accuracy, from the left:}}\quad {scores}" if self.n_bags else "",
            [*panels, self._accuracies(NARROW, None)],
        )

    @frame("", "{}")
    def close_up(self, name: str) -> Frame:
        data, right, n = self.data, self.right[name], self.n_bags
        instances = pool_by_label(data, size=2.8, opacity=0.7)
        scores, layers = self._map(name, instances, data.view.x, data.view.y)
        where = "over {:.0%} of this picture" if data.is_flat else "in {:.0%} of these cases"
        tested = f"it gets {right} of {n} {self.kind} bags right" if n else self.untested
        return Frame(
            f"{name} calls a lone instance positive {where.format(np.mean(scores > 0))}. "
            f"{tested.capitalize()}.",
            r"\text{colour} = f(\{x\})"
            + (rf", \qquad \text{{accuracy}} = {tex_share(right, n)}" if n else ""),
            [plane(data, f"{name} on a lone instance", *layers), self._accuracies(RIGHT, name)],
        )

    def _narrow_axes(self) -> tuple[Axis, Axis]:
        view, editing = self.data.view, self.data.editing
        if editing and editing.frozen_view and editing.frozen_view.frame == "overview":
            return editing.frozen_view.x, editing.frozen_view.y
        labels = [view.x.label, view.y.label]
        if editing and editing.tool:
            return equal_axes(corners_of(view.x, view.y), THIRDS[0], labels, margin=0)
        xy = view.without_outliers(view.place(self.data.all_points))
        return equal_axes(xy, THIRDS[0], labels, margin=0.04)

    def _map(self, name: str, instances: Points, x: Axis, y: Axis) -> tuple[Floats, list[Layer]]:
        data, verdicts = self.data, ScoreMap(self.data, axes=(x, y))
        places = data.rescaling.restore(verdicts.points) if data.is_flat else data.raw[data.drawn]
        scores = self.rivals[name].scores(Bags.of_one_each(places))
        levels = np.abs(scores).max() * np.array([0, 0.2, 0.4, 0.6, 0.8])
        return scores, verdicts.under(
            instances,
            Shade("negative", "a lone instance is called negative", "negative", -scores, levels),
            Shade("positive", "positive", "positive", scores, levels),
        )

    def _accuracies(self, slot: Slot, chosen: str | None) -> Panel:
        names, right = list(self.right), np.array(list(self.right.values()))
        wide, shares = slot == RIGHT, right / max(self.n_bags, 1)
        title = f"Accuracy on {self.n_bags} {self.kind} bags" if wide else self.kind.capitalize()
        return bars(
            "accuracy",
            title if self.n_bags else self.untested.capitalize() if wide else "Not tested",
            slot,
            Axis(0, 118 if wide else 300, "accuracy (%)", ticks=None if wide else [], room=40),
            100 * shares,
            [shortened(name, 12) for name in names],
            texts=[f"{share:.0%}" if self.n_bags else "–" for share in shares],
            room=84 if wide else 72,
            colour="soft",
            fill=[0.9 if chosen in (name, None) else 0.3 for name in names],
            tip=Tip("{0}\n{1} right of {2}", names, right, self.n_bags),
        )
