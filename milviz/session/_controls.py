"""What each control offers in a given setup, and what turning it does. A host only draws them."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from milviz._controls import Control
from milviz._methods import ESTIMATORS, Method
from milviz._parameters import whole_number
from milviz._words import parameter, short_names, shortened
from milviz.datasets import ON_THE_LIVE_SITE, SCENES
from milviz.session import _edits as edits
from milviz.session._outcome import IN_A_BROWSER, Outcome
from milviz.session._setup import Setup

Options = dict[Any, str]  # from each value to what is shown for it; empty disables the control
State = tuple[Options, Any]  # and the value

# They follow the menu of views while that says "two features".
FEATURE_MENUS = {name: Control(name, name, "menu") for name in ("across", "up")}
_VIEWS = {"pca": "principal components", "classifier": "classifier's direction"}
_RECIPE = {name: name for name in ("scene", "witness_rate", "noise", "n_noise")}
_RECIPE["seed"] = "random_state"


def read(control: Control, outcome: Outcome) -> State:
    if control.name in _READERS:
        return _READERS[control.name](control.name, outcome)
    if control.kind != "slider":
        return control.options, outcome.setup.settings[control.name]
    return _count(control, outcome) if control.most else _ladder(control.name, outcome)


def turned(setup: Setup, name: str, value: Any) -> Setup:
    if name in _RECIPE:
        return edits.redrawn(setup, **{_RECIPE[name]: value})
    if name in ("view", *FEATURE_MENUS):
        return edits.viewed(setup, name, value)
    if name == "cluster_counts":
        return edits.changed(setup, cluster_counts=_odd_counts(whole_number(name, value, 3)))
    if name == "start":
        return edits.restarted(setup, value)
    if name == "methods":
        return edits.comparing(setup, value)
    return edits.changed(setup, **{name: value})


def tabs_of(setup: Setup) -> dict[str, list[Control]]:
    """A teacher's own choice of controls stands in one row, as far as it can."""
    method, tabs = setup.method, {"Settings": list[Control]()}
    can_work = {"draw": setup.can_draw, "view": len(setup.train.feature_names) > 2}
    for name in method.controls if setup.controls is None else setup.controls:
        control = method.controls[name]
        is_few = setup.controls is not None or (
            control.tab == "Bag" and len(method.own_controls) < 3
        )
        needs_a_tab = control.kind == "tab" or name == "methods"
        if can_work.get(name, True):
            tab = "Settings" if is_few and not needs_a_tab else control.tab
            tabs.setdefault(tab, []).append(control)
    return {title: controls for title, controls in tabs.items() if controls}


def runnable_methods() -> dict[str, Method]:
    return {name: m for name, m in ESTIMATORS.items() if m.is_live or not IN_A_BROWSER}


def _count(control: Control, outcome: Outcome) -> State:
    setup, most = outcome.setup, control.most
    value = setup.settings[control.name]
    if control.name == "n_positives":
        most = int(sum(outcome.plot.positive)) or 1
    if setup.has_own_codebook and outcome.walk:
        codebook, value = setup.settings["codebook"], len(outcome.walk.frames.states[-1])
        sets_its_own = hasattr(codebook, "fit") and not hasattr(codebook, control.name)
        if isinstance(codebook, list) or sets_its_own:
            return {}, value
    value = value or most
    return {n: str(n) for n in range(1, max(most, value) + 1)}, value


def _rungs(values: Iterable[float], current: float, write: Any = parameter) -> Options:
    """A slider with even steps would round the value that it is given."""
    others = (value for value in values if not math.isclose(value, current, rel_tol=0.02))
    return {value: write(value) for value in sorted({*others, current})}


def _ladder(name: str, outcome: Outcome) -> State:
    """Three powers of ten each way from 1 or, where there is a "scale", from that."""
    value, scales = outcome.setup.settings[name], outcome.walk.story.scales if outcome.walk else {}
    usual = scales[name]() if name in scales else 1.0
    power = round(math.log10(usual))
    ladder = [float(f"{m}e{p}") for p in range(power - 3, power + 4) for m in (1, 2, 5)]
    rungs = _rungs(ladder, usual if value == "scale" else value)
    if name not in scales and value != "scale":
        return rungs, value
    options = [rung for rung in rungs.items() if value != "scale" or rung[0] != usual]
    options.insert(sum(v < usual for v, _ in options), ("scale", f"{parameter(usual)} (auto)"))
    return dict(options), value


def _starts(_: str, outcome: Outcome) -> State:
    setup = outcome.setup
    usual = {0: "best of ten"} | {number: f"random {number}" for number in range(1, 10)}
    if setup.has_own_codebook:
        return {}, "your codebook"
    if setup.settings["start"] is not None and not setup.start_number:
        return {-1: "yours"} | usual, -1
    return usual, setup.start_number


def _classifiers(name: str, outcome: Outcome) -> State:
    options, value = outcome.setup.method.controls[name].options, outcome.setup.settings[name]
    if value is None or isinstance(value, str):
        return options | {value: options.get(value, str(value))}, value
    return {}, "yours"


def _odd_counts(largest: int) -> list[int]:
    return list(range(3, largest + 1, 2))


def _largest_count(name: str, outcome: Outcome) -> State:
    counts = outcome.setup.settings[name]
    options = {largest: str(largest) for largest in _odd_counts(31)}
    usual = [largest for largest in options if counts == _odd_counts(largest)]
    return (options, usual[0]) if usual else ({}, "yours")


def _bags(name: str, outcome: Outcome) -> State:
    plot = outcome.plot
    names = zip(short_names(plot.train.bag_ids, 16), plot.positive, strict=True)
    texts = [f"{bag} ({'+' if is_positive else '−'})" for bag, is_positive in names]
    return dict(zip(plot.sample.bags.tolist(), texts, strict=True)), outcome.setup.settings[name]


def _methods(name: str, outcome: Outcome) -> State:
    setup = outcome.setup
    offered = (*setup.own_methods, *runnable_methods(), *setup.settings[name])
    return {method: shortened(method, 12) for method in offered}, list(setup.settings[name])


def _view(name: str, outcome: Outcome) -> State:
    view, names = outcome.plot.wanted_view, outcome.plot.train.feature_names
    if name == "view":
        return _VIEWS | {"features": "two features"}, view if isinstance(view, str) else "features"
    return dict(enumerate(short_names(names, 20))), view[list(FEATURE_MENUS).index(name)]


def _standardize(_: str, outcome: Outcome) -> State:
    return {False: "off", True: "on"}, bool(outcome.plot.standardize)


def _energy(name: str, outcome: Outcome) -> State:
    value, usual = outcome.setup.settings[name], [0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99]
    shares = {share: f"{share:.0%}" for share in sorted({*usual, value or 0.5})}
    return shares | {None: "no PCA"}, value


def _scenes(name: str, outcome: Outcome) -> State:
    """A teacher who has chosen the controls means the toy scenes."""
    setup = outcome.setup
    offered = SCENES if setup.controls else (*SCENES, *ON_THE_LIVE_SITE)
    scene = setup.recipe[name] if setup.recipe else setup.train._named
    options = {scene: scene for scene in offered}
    if scene in offered:
        return options, scene
    return {"": shortened(setup.train.name) if scene else "your bags"} | options, ""


def _recipe(name: str, outcome: Outcome) -> State:
    recipe = outcome.setup.recipe
    value = ({"n_noise": 0} | recipe).get(_RECIPE[name]) if recipe else None
    if recipe is None or value is None:
        return {}, "–"
    if name in ("seed", "n_noise"):
        usual = range(21) if name == "seed" else (0, 1, 2, 3, 5, 10, 20, 50)
        return {n: str(n) for n in sorted({*usual, value})}, value
    if name == "noise":
        return _rungs([tenths / 10 for tenths in range(0, 31, 2)], value), value
    size = recipe["bag_size"]
    rates = [n / size for n in range(1, size + 1, 1 + size // 25)]
    return _rungs(rates, value, "{:.0%}".format), value


_READERS: dict[str, Callable[[str, Outcome], State]] = {
    **dict.fromkeys(_RECIPE, _recipe),
    **dict.fromkeys(["view", *FEATURE_MENUS], _view),
    "scene": _scenes,
    "start": _starts,
    "bag": _bags,
    "classifier": _classifiers,
    "cluster_counts": _largest_count,
    "methods": _methods,
    "standardize": _standardize,
    "pca_energy": _energy,
}
