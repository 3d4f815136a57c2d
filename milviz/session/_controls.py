"""What each control offers in a given setup, and what turning it does. A host only draws them."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from milviz._methods import ESTIMATORS, NamedMethod
from milviz._words import parameter, short_names, shortened
from milviz.datasets import ON_THE_LIVE_SITE, RULES, SCENES
from milviz.session import _edits as edits
from milviz.session._result import IN_A_BROWSER, RunResult
from milviz.session._setup import Setup
from milviz.walkthroughs import SHIFTS, WALKTHROUGHS, Control, whole_numbers

Options = dict[Any, str]  # from each value to what is shown for it; empty disables the control
State = tuple[Options, Any]  # and the value

# They follow the menu of views while that says "two features".
FEATURE_MENUS = {name: Control(name, name, "menu") for name in ("across", "up")}
_VIEWS = {"pca": "principal components", "classifier": "classifier's direction"}
_ON_OR_OFF = {False: "off", True: "on"}
_FACTORS = (1, 1.25, 1.5, 2, 3, 4, 5, 6, 8, 10)
_FEW_FEATURES = 200  # with more, finding the components takes too long for a slider
_TOY_ARGUMENTS = {name: name for name in ("scene", "witness_rate", "noise", "n_noise", "marker")}
_TOY_ARGUMENTS["seed"] = "random_state"


def read(control: Control, result: RunResult) -> State:
    if control.name in _READERS:
        return _READERS[control.name](control.name, result)
    settings, story = result.setup.settings, result.walk.story if result.walk else None
    limit = story.limits[control.name]() if story and control.name in story.limits else math.inf
    if not limit:
        return {}, "not used"
    if control.read:
        return control.read(settings, story)
    if control.kind != "slider":
        return control.options, settings[control.name]
    if control.most:  # it reads what really runs
        most, value = min(control.most, limit), min(settings[control.name], limit)
        return whole_numbers(int(most), int(value))
    return _log_slider(control.name, result, limit)


def turned(setup: Setup, name: str, value: Any) -> Setup:
    if name in _TOY_ARGUMENTS:
        return edits.redrawn(setup, **{_TOY_ARGUMENTS[name]: value})
    if name in ("view", *FEATURE_MENUS):
        return edits.viewed(setup, name, value)
    if name == "start":
        return edits.restarted(setup, value)
    if name == "methods":
        return edits.comparing(setup, value)
    if name in SHIFTS and setup.settings["unseen_bag"] is None:  # the overview stays on it
        setup = setup.with_settings(unseen_bag=setup.prepared().new_bag_index)
    write = setup.method.controls[name].write
    return edits.changed(setup, **{name: write(value) if write else value})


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


def runnable_methods() -> dict[str, NamedMethod]:
    live = [name for name, method in WALKTHROUGHS.items() if method.is_live]
    return {name: m for name, m in ESTIMATORS.items() if m.walkthrough in live or not IN_A_BROWSER}


def _slider_values(values: Iterable[float], current: float, write: Any = parameter) -> Options:
    """A slider with even steps would round the value that it is given."""
    others = (value for value in values if not math.isclose(value, current, rel_tol=0.02))
    return {value: write(value) for value in sorted({*others, current})}


def _log_slider(name: str, result: RunResult, limit: float) -> State:
    """Three powers of ten each way from 1 or, where there is a "scale", from that.

    All values from `limit` upwards do the same, so only one of them is offered.
    """
    value, scales = result.setup.settings[name], result.walk.story.scales if result.walk else {}
    usual = scales[name]() if name in scales else 1.0
    power = round(math.log10(usual))
    steps = [float(f"{m}e{p}") for p in range(power - 3, power + 4) for m in (1, 2, 5)]
    now, too_high = usual if value == "scale" else value, [step for step in steps if step >= limit]
    steps = [step for step in steps if step < limit]
    values = _slider_values(steps + too_high[:1] if now < limit else steps, now)
    if name not in scales and value != "scale":
        return values, value
    options = [(v, text) for v, text in values.items() if value != "scale" or v != usual]
    options.insert(sum(v < usual for v, _ in options), ("scale", f"{parameter(usual)} (auto)"))
    return dict(options), value


def _starts(_: str, result: RunResult) -> State:
    setup = result.setup
    usual = {0: "best of ten"} | {number: f"random {number}" for number in range(1, 10)}
    if setup.has_given_landmarks:
        return {}, "your codebook"
    if setup.settings["start"] is not None and not setup.start_number:
        return {-1: "yours"} | usual, -1
    return usual, setup.start_number


def _bags(name: str, result: RunResult) -> State:
    data = result.data
    names = zip(short_names(data.train.bag_ids, 16), data.positive, strict=True)
    texts = [f"{bag} ({'+' if is_positive else '−'})" for bag, is_positive in names]
    return dict(zip(data.sample.bags.tolist(), texts, strict=True)), result.setup.settings[name]


def _methods(name: str, result: RunResult) -> State:
    setup = result.setup
    offered = (*setup.own_methods, *runnable_methods(), *setup.settings[name])
    return {method: shortened(method, 12) for method in offered}, list(setup.settings[name])


def _view(name: str, result: RunResult) -> State:
    view, names = result.data.wanted_view, result.data.train.feature_names
    if name == "view":
        return _VIEWS | {"features": "two features"}, view if isinstance(view, str) else "features"
    return dict(enumerate(short_names(names, 20))), view[list(FEATURE_MENUS).index(name)]


def _standardize(_: str, result: RunResult) -> State:
    return _ON_OR_OFF, bool(result.data.standardize)


def _energy(name: str, result: RunResult) -> State:
    """Of the shares that keep the same number of components, only one is offered."""
    data, value = result.data, result.setup.settings[name]
    shares = [0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99, *([value] if value else [])]
    if data.raw.shape[1] <= _FEW_FEATURES:
        features = data.rescaling.before_pca(data.raw)
        variances = np.linalg.svd(features - features.mean(axis=0), compute_uv=False) ** 2
        reached = np.cumsum(variances)
        shares = list({np.sum(reached < share * reached[-1]): share for share in shares}.values())
    return {share: f"{share:.0%}" for share in sorted(shares)} | {None: "no PCA"}, value


def _scenes(name: str, result: RunResult) -> State:
    """A teacher who has chosen the controls means the toy scenes."""
    setup = result.setup
    offered = (*SCENES, *RULES, *(() if setup.controls else ON_THE_LIVE_SITE))
    scene = setup.toy_arguments[name] if setup.toy_arguments else setup.train._named
    options = {scene: scene for scene in offered}
    if scene in offered:
        return options, scene
    return {"": shortened(setup.train.name) if scene else "your bags"} | options, ""


def _toy_argument(name: str, result: RunResult) -> State:
    toy_arguments = result.setup.toy_arguments
    unless_given = {"n_noise": 0, "marker": False}
    value = (unless_given | toy_arguments).get(_TOY_ARGUMENTS[name]) if toy_arguments else None
    if toy_arguments is None or value is None:
        return {}, "–"
    if name == "marker":
        return _ON_OR_OFF, value
    if name in ("seed", "n_noise"):
        usual = range(21) if name == "seed" else (0, 1, 2, 3, 5, 10, 20, 50)
        return {n: str(n) for n in sorted({*usual, value})}, value
    if name == "noise":
        return _slider_values([tenths / 10 for tenths in range(0, 31, 2)], value), value
    size = toy_arguments["bag_size"]
    rates = [n / size for n in range(1, size + 1, 1 + size // 25)]
    return _slider_values(rates, value, "{:.0%}".format), value


def _test_bags(name: str, result: RunResult) -> State:
    """What cannot be done to these unseen bags is not offered."""
    data, value, unseen = result.data, result.setup.settings[name], result.setup.unseen
    if unseen is None or not data.is_tested:
        return {}, "–"
    if name == "unseen_bag":
        signs = np.where(data.unseen_positive, "+", "−")
        pairs = zip(short_names(unseen.bag_ids, 16), signs, strict=True)
        return {None: "–"} | {at: f"{bag} ({sign})" for at, (bag, sign) in enumerate(pairs)}, value
    if name == "size_factor":
        return _slider_values(map(float, _FACTORS), value, "×{:g}".format), value
    if name == "move_marker":
        return _ON_OR_OFF if data.has_marker else {}, value
    most = max((int(bag.sum()) for bag in unseen.witnesses or ()), default=0)
    counts = {*range(1, most, 1 + most // 25), *([value] if value else [])}
    return ({n: str(n) for n in sorted(counts)} | {None: "all"}, value) if counts else ({}, "–")


_READERS: dict[str, Callable[[str, RunResult], State]] = {
    **dict.fromkeys(_TOY_ARGUMENTS, _toy_argument),
    **dict.fromkeys(["view", *FEATURE_MENUS], _view),
    **dict.fromkeys([*SHIFTS, "unseen_bag"], _test_bags),
    "scene": _scenes,
    "start": _starts,
    "bag": _bags,
    "methods": _methods,
    "standardize": _standardize,
    "pca_energy": _energy,
}
