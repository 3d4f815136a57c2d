"""Explorers' controls, as data: what each is called, what it offers, and where its effect shows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

MAP_TAB, _TEST_TAB = "Accuracy map", "Test bags"
# The options that change only the unseen bags, with the values that change nothing.
SHIFTS: dict[str, Any] = {"size_factor": 1.0, "most_witnesses": None, "move_marker": False}
# What follows a slider's label, where that is only a symbol.
_DESCRIPTIONS = {
    "n_clusters": "centroid count",
    "n_components": "Gaussian count",
    "C": "mistake cost",
    "gamma": "fading speed",
    "beta": "bump sharpness",
    "n_negatives": "negative representatives",
    "n_positives": "picks kept",
}


@dataclass(frozen=True, eq=False)
class Control:
    name: str  # of the setting that it changes
    label: str
    kind: str = "slider"  # or "menu", "switch", "toggles"; or "tab", which fills one by itself
    tab: str = "Settings"
    # Where to go if the frame on show does not change. "{}" stands for a toggle switched on.
    shows_on: tuple[str, ...] = ()
    options: dict[Any, str] = field(default_factory=dict)  # from each value to what is shown
    most: int = 0  # a slider counts from 1 to this; with 0 it climbs by powers of ten
    # For what those cannot say. From the settings and the run's `Story`, to options and a value:
    read: Callable[[dict[str, Any], Any], tuple[dict[Any, str], Any]] | None = None
    write: Callable[[Any], Any] | None = None  # from an option to the setting

    @property
    def description(self) -> str:
        return _DESCRIPTIONS.get(self.name, "") if len(self.label) == 1 else ""


def counter(name: str, label: str, most: int, *shows_on: str, tab: str = "Settings") -> Control:
    return Control(name, label, "slider", tab, shows_on, most=most)


def log_slider(name: str, label: str, *shows_on: str) -> Control:
    return Control(name, label, shows_on=shows_on)


def menu(name: str, label: str, options: str, *shows_on: str, tab: str = "Settings") -> Control:
    return Control(name, label, "menu", tab, shows_on, {word: word for word in options.split()})


def switch(name: str, label: str, *shows_on: str, tab: str = "Settings") -> Control:
    return Control(name, label, "switch", tab, shows_on, {False: "off", True: "on"})


def classifiers(usual: str, *names: str | None) -> Control:
    """A slider from simple classifiers to flexible ones. None is the method's own, the `usual`."""
    options = {name: name or usual for name in names}

    def read(settings: dict[str, Any], _: Any) -> tuple[dict[Any, str], Any]:
        value = settings["classifier"]
        if value is None or isinstance(value, str):
            return options | {value: options.get(value, str(value))}, value
        return {}, "yours"

    return Control("classifier", "classifier", shows_on=("result",), read=read)


def whole_numbers(most: int, value: int) -> tuple[dict[Any, str], int]:
    return {n: str(n) for n in range(1, max(most, value) + 1)}, value


START = Control("start", "start", "menu", shows_on=("start",))
C_SLIDER = log_slider("C", "C", "margin", "boundary")
BETA = log_slider("beta", "β", "prototypes")
GAMMA = log_slider("gamma", "γ", "result")
ROOT = switch("root", "root", "root", "unit-length", "one-point", tab="Vector")
UNIT_LENGTH = switch("unit_length", "unit length", "unit-length", "one-point", tab="Vector")

_TESTING = "overview", "prediction", "accuracy"
# Every explorer has these, except any that cannot work on its bags.
COMMON = (
    Control("bag", "bag", "menu", "Bag", ("shared", "choice", "one-mean", "one-bag")),
    switch("reveal", "reveal witnesses", "bags", tab="Bag"),
    Control("view", "view", "menu", "View"),
    Control("scene", "scene", "menu", "Data"),
    Control("seed", "seed", tab="Data"),
    Control("witness_rate", "witness rate", tab="Data"),
    Control("noise", "noise", tab="Data"),
    switch("marker", "marker", "bags", tab="Data"),
    Control("n_noise", "noise features", tab="Features"),
    switch("standardize", "standardise", tab="Features"),
    Control("pca_energy", "PCA energy", tab="Features"),
    Control("size_factor", "bag size", "slider", _TEST_TAB, _TESTING),
    Control("most_witnesses", "witnesses", "slider", _TEST_TAB, _TESTING),
    switch("move_marker", "move the marker", *_TESTING, tab=_TEST_TAB),
    Control("unseen_bag", "test bag", "menu", _TEST_TAB, _TESTING),
    Control("draw", "", "tab", "Draw"),
    Control("share", "", "tab", "Share"),
)
