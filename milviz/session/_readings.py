"""What a task can read off an explorer: a control, the accuracy, or something in the picture."""

import math
import operator
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from milviz.drawing import Frame, Panel
from milviz.session._controls import FEATURE_MENUS, read
from milviz.session._result import RunResult
from milviz.session._tasks import PLACEHOLDER, Conditions, Table, Task

_NUMBER = r"[-−]?\d+(?:\.\d+)?"
_ORDERS = {"min": operator.ge, "max": operator.le, "above": operator.gt, "below": operator.lt}


class Reading(NamedTuple):
    value: Any
    text: str  # as the reader sees it


MISSING = Reading(math.nan, "?")


class Readings:
    """Of the run and the step on show. A name after "first " is read in the run `first`."""

    def __init__(self, task: Task, result: RunResult, step: int, first: RunResult, action: str):
        self.task, self.result, self.step = task, result, step
        self.first, self.action = first, action

    def unmet(self, conditions: Conditions) -> Iterator[str]:
        return (name for name, tests in conditions.items() if not self._passes(self[name], tests))

    def filled(self, sentence: str) -> str:
        return PLACEHOLDER.sub(lambda found: self[found[1]].text, sentence)

    def __getitem__(self, name: str) -> Reading:
        result, setup = self.result, self.result.setup
        if name.startswith("first "):
            step = self.first.step_for(result.place_of(self.step))
            return Readings(self.task, self.first, step, self.first, "")[name.partition(" ")[2]]
        if name in self.task.counts:
            return _plain(self._count(*self.task.counts[name]))
        if "#" in name:
            pattern = f"({_NUMBER})".join(map(re.escape, name.split("#")))
            found = re.search(pattern, self["words"].text)
            return _as_number(found[1]) if found else MISSING
        if "/" in name:
            return self._text_in_the_picture(name)
        if name == "accuracy":
            return MISSING if result.score[0] is None else _as_number(f"{result.score[0]:.0%}")
        if name == "words":
            frame = result.frames[self.step]
            words = [frame.caption, frame.formula, frame.note, result.score[1]]
            return _plain("\n".join(words + [panel.title for panel in frame.panels]))
        if control := (setup.method.controls | FEATURE_MENUS).get(name):
            if control.kind == "tab" or (name in FEATURE_MENUS and self["view"][0] != "features"):
                return MISSING
            options, value = read(control, result)
            if isinstance(value, list):
                return Reading(value, ", ".join(options[one] for one in value))
            return Reading(value, options.get(value, str(value)))
        facts = {
            "frame": result.frames.names[self.step],
            "pinned": setup.is_pinned,
            "action": self.action,
            "n_bags": len(setup.train),
        }
        value = (setup.settings | facts)[name]
        return _plain(len(value) if isinstance(value, list) else value)

    def _text_in_the_picture(self, name: str) -> Reading:
        """The name is a layer of text and, unless the first is meant, which one: "list/names 2"."""
        path = re.sub(r" \d+$", "", name)
        number = name.removeprefix(path).strip() or "1"
        for _, layer in layers_named(self.result.frames[self.step], path):
            for position, text in enumerate(np.ravel(getattr(layer, "text", [])), 1):
                if str(position) == number:
                    return _as_number(str(text))
        return MISSING

    def _count(self, name: str, conditions: Conditions) -> int:
        """An instance may be in two layers, and counts once."""
        found = set()
        for _, layer in layers_named(self.result.frames[self.step], name):
            for key, mark in marks_of(layer).items():
                if all(self._passes(_plain(mark[one]), conditions[one]) for one in conditions):
                    found.add(key)
        return len(found)

    def _passes(self, reading: Reading, tests: Table) -> bool:
        for test, wanted in tests.items():
            if found := PLACEHOLDER.fullmatch(str(wanted)):
                wanted = self[found[1]].value
            if reading is MISSING or not _holds(reading, test, wanted):
                return False
        return True


def _holds(reading: Reading, test: str, wanted: Any) -> bool:
    value, text = reading
    are_numbers = isinstance(value, int | float) and isinstance(wanted, int | float)
    if test in _ORDERS:
        return are_numbers and bool(_ORDERS[test](value, wanted))
    if test == "has":
        return wanted in value if isinstance(value, list) else str(wanted) in text
    if isinstance(value, list) and isinstance(wanted, list):
        is_same = set(map(str, value)) == set(map(str, wanted))
    else:
        is_same = math.isclose(value, wanted) if are_numbers else wanted in (value, text)
    return is_same == (test == "is")


def _plain(value: Any) -> Reading:
    return Reading(value, str(value))


def _as_number(text: str) -> Reading:
    """Such as "J = 442.1" or "74%". Text without a number stands for itself."""
    numbers = re.findall(_NUMBER, text)
    return Reading(float(numbers[-1].replace("−", "-")) if numbers else text, text)


def layers_named(frame: Frame, name: str) -> Iterator[tuple[Panel, Any]]:
    """By their place, such as "plane/centres", or by what a drag calls them, such as "centroid"."""
    for panel in frame.panels:
        for layer in panel.layers:
            if name in (f"{panel.id}/{layer.id}", getattr(layer, "handle", None)):
                yield panel, layer


def marks_of(layer: Any) -> dict[str, Table]:
    """By their keys. An arrow or a bar begins at (x, y), and goes on by (dx, dy)."""
    xy = np.reshape(getattr(layer, "xy", []), (-1, 2))
    steps = np.reshape(getattr(layer, "to", xy), (-1, 2)) - xy
    columns = {"x": xy[:, 0], "y": xy[:, 1], "dx": steps[:, 0], "dy": steps[:, 1]}
    columns |= {"length": np.hypot(*steps.T), "size": getattr(layer, "size", 0)}
    columns["colour"] = layer.colour
    rows = zip(
        *(np.broadcast_to(one, len(steps)).tolist() for one in columns.values()), strict=True
    )
    keys = range(len(steps)) if layer.key is None else np.ravel(layer.key)
    return {
        str(key): dict(zip(columns, row, strict=True)) for key, row in zip(keys, rows, strict=True)
    }
