"""The controls as data: what each offers, and what it changes. A host only draws them."""

import math
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from milviz._methods import ESTIMATORS
from milviz._words import parameter, shortened
from milviz.datasets import SCENES
from milviz.fitting import CHOOSERS, SOURCES
from milviz.maths.attention import POOLINGS
from milviz.session import _edits as edits
from milviz.session._settings import COMMON_CONTROLS
from milviz.session._setup import Setup
from milviz.walkthroughs import MethodWalkthrough

Options = dict[Any, str]  # from each value to what is shown for it; empty disables the control
Reader = Callable[[str, Setup, MethodWalkthrough | None], tuple[Options, Any]]


@dataclass(frozen=True)
class Control:
    label: str
    kind: str  # slider, menu, switch or toggles
    read: Reader  # its options and its value
    tab: str = "Settings"
    shows_on: tuple[str, ...] = ()  # where to go, if the frame on show does not change
    turn: Callable[[Setup, Any], Setup] | None = None  # None changes the setting of its name


def _fixed(options: Options) -> Reader:
    return lambda name, setup, _: (options, setup.settings[name])


def _count(most: int, name: str, setup: Setup, walk: MethodWalkthrough | None) -> Any:
    """From 1 to `most` or, if that is 0, to the number of positive bags."""
    n_positive = int(sum(setup.train.y == setup.classes[1])) or 1
    value, most = setup.settings[name] or n_positive, most or n_positive
    if setup.has_own_codebook and walk:
        codebook, value = setup.settings["codebook"], len(walk.frames.states[-1])
        if isinstance(codebook, list) or (hasattr(codebook, "fit") and not hasattr(codebook, name)):
            return {}, value
    return {n: str(n) for n in range(1, max(most, value) + 1)}, value


def _rungs(values: Iterable[float], current: float, write: Any = parameter) -> Options:
    """A slider with even steps would round the value that it is given."""
    others = (value for value in values if not math.isclose(value, current, rel_tol=0.02))
    return {value: write(value) for value in sorted({*others, current})}


def _ladder(name: str, setup: Setup, walk: MethodWalkthrough | None) -> Any:
    value, usual = setup.settings[name], walk.scales[name]() if walk and name != "C" else 1.0
    power = round(math.log10(usual))
    ladder = [float(f"{m}e{p}") for p in range(power - 3, power + 4) for m in (1, 2, 5)]
    rungs = _rungs(ladder, usual if value == "scale" else value)
    if name == "C":
        return rungs, value
    options = [rung for rung in rungs.items() if value != "scale" or rung[0] != usual]
    options.insert(sum(v < usual for v, _ in options), ("scale", f"{parameter(usual)} (auto)"))
    return dict(options), value


def _starts(_: str, setup: Setup, __: object) -> Any:
    usual = {0: "best of ten"} | {number: f"random {number}" for number in range(1, 10)}
    if setup.has_own_codebook:
        return {}, "your codebook"
    if setup.settings["start"] is not None and not setup.start_number:
        return {-1: "yours"} | usual, -1
    return usual, setup.start_number


def _bags(name: str, setup: Setup, _: object) -> Any:
    bags = enumerate(zip(setup.train.bag_ids, setup.train.y == setup.classes[1], strict=True))
    options = {i: f"{shortened(bag, 16)} ({'+' if plus else '−'})" for i, (bag, plus) in bags}
    return options, setup.settings[name]


def _methods(name: str, setup: Setup, _: object) -> Any:
    on = list(setup.settings[name])
    return {m: shortened(m, 12) for m in (*setup.own_methods, *ESTIMATORS)}, on


def _scenes(name: str, setup: Setup, _: object) -> Any:
    scene, options = (setup.recipe or {}).get(name), {scene: scene for scene in SCENES}
    if scene in SCENES:
        return options, scene
    return {"": shortened(setup.train.name) if scene else "your bags"} | options, ""


def _recipe(name: str, setup: Setup, _: object) -> Any:
    value = (setup.recipe or {}).get("random_state" if name == "seed" else name)
    if setup.recipe is None or value is None:
        return {}, "–"
    if name == "seed":
        return {seed: str(seed) for seed in sorted({*range(21), value})}, value
    if name == "noise":
        return _rungs([tenths / 10 for tenths in range(0, 31, 2)], value), value
    size = setup.recipe["bag_size"]
    return _rungs(
        [n / size for n in range(1, size + 1, 1 + size // 25)], value, "{:.0%}".format
    ), value


def _data_control(label: str, argument: str, kind: str = "slider") -> Control:
    read = _scenes if kind == "menu" else _recipe
    return Control(label, kind, read, "Data", turn=lambda s, to: edits.redrawn(s, **{argument: to}))


def _switch(label: str, tab: str, *shows_on: str) -> Control:
    return Control(label, "switch", _fixed({False: "off", True: "on"}), tab, shows_on)


_K = Control("K", "slider", partial(_count, 8), shows_on=("codebook", "mixture"))
_BLOCKS = {"w": "w", "mu": "μ", "sigma": "σ"}
CONTROLS = {
    "n_clusters": _K,
    "n_components": _K,
    "start": Control("start", "menu", _starts, shows_on=("start",), turn=edits.restarted),
    "C": Control("C", "slider", _ladder, shows_on=("margin", "boundary")),
    "beta": Control("β", "slider", _ladder, shows_on=("prototypes",)),
    "gamma": Control("γ", "slider", _ladder, shows_on=("result",)),
    "squared": _switch("squared distance", "Settings", "prototypes"),
    "pooling": Control("pooling", "menu", _fixed({p: p for p in POOLINGS}), shows_on=("result",)),
    "root": _switch("root", "Vector", "root", "unit-length", "one-point"),
    "unit_length": _switch("unit length", "Vector", "unit-length", "one-point"),
    "blocks": Control("blocks", "toggles", _fixed(_BLOCKS), "Vector", ("one-point",)),
    "n_negatives": Control("n", "slider", partial(_count, 30), "Codebook", ("codebook",)),
    "n_positives": Control("m", "slider", partial(_count, 0), "Codebook", ("codebook",)),
    "source": Control("from", "menu", _fixed({s: s for s in SOURCES}), "Codebook", ("codebook",)),
    "method": Control("by", "menu", _fixed({c: c for c in CHOOSERS}), "Codebook", ("codebook",)),
    "methods": Control("", "toggles", _methods, "Methods", turn=edits.comparing),
    "bag": Control("bag", "menu", _bags, "Bag", ("shared", "choice", "one-mean", "one-bag")),
    "reveal": _switch("reveal witnesses", "Bag", "bags"),
    "scene": _data_control("scene", "scene", "menu"),
    "seed": _data_control("seed", "random_state"),
    "witness_rate": _data_control("witness rate", "witness_rate"),
    "noise": _data_control("noise", "noise"),
}


MAP_TAB = "Accuracy map"


def tabs_of(setup: Setup) -> dict[str, list[str]]:
    """A teacher's own choice of controls stands in one row, as far as it can."""
    own, tabs = setup.method.controls, {"Settings": list[str]()}
    for name in (*own, *COMMON_CONTROLS) if setup.controls is None else setup.controls:
        tab = {"draw": "Draw", "share": "Share", "map": MAP_TAB}.get(name)
        if tab is None:
            tab = CONTROLS[name].tab
            is_few = setup.controls is not None or (tab == "Bag" and len(own) <= 4)
            tab = "Settings" if is_few and tab != "Methods" else tab
        tabs.setdefault(tab, []).append(name)
    return {title: names for title, names in tabs.items() if names}


def in_words(error: Exception) -> str:
    """For the student, who sees "K" where Python says n_clusters."""
    if isinstance(error, ModuleNotFoundError) and sys.platform == "emscripten":
        needed = "matplotlib" if error.name in ("matplotlib", "PIL") else "scikit-learn"
        return f"That needs {needed}, which this page lacks, so it is only in the notebook."
    if not isinstance(error, ValueError | OSError):
        return f"milviz could not do that ({type(error).__name__}: {error})."
    names = "|".join(name for name in CONTROLS if "_" in name)
    return re.sub(rf"\b({names})\b(?!,)", lambda found: CONTROLS[found[0]].label, str(error))
