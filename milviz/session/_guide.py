"""A list of tasks at work in a session: what to light, whether one is done, and Show me."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from milviz._parameters import one_of
from milviz.drawing import Panel, Scale
from milviz.session._controls import FEATURE_MENUS, read, tabs_of
from milviz.session._readings import Readings, layers_named, marks_of
from milviz.session._result import RunResult
from milviz.session._scene_file import scene_text
from milviz.session._session import Session
from milviz.session._setup import Setup, new_setup
from milviz.session._tasks import Table, Task, TaskList, gallery_tasks


class Guide:
    """It knows only which task is on show. The player keeps the ticks and the predictions."""

    def __init__(self, session: Session, listed: TaskList) -> None:
        self.session, self.listed, self.at = session, listed, 0
        method = session.setup.method
        # The scene that the tasks were written for. A link may open on the reader's own.
        self.start = session.first if session.first.tasks is listed else session.setup
        is_at_start = not session.history
        if listed is gallery_tasks(method):
            usual = new_setup(method.walkthrough, None, None, None, {})
            if not _is_same(self.start, usual):
                self.start, is_at_start = usual, False
        if is_at_start:
            self._first = session.result  # which saves a run
        if not session.setup.shows_map:
            self.choose(0)

    @property
    def task(self) -> Task:
        return self.listed.tasks[self.at]

    @property
    def words(self) -> Table:
        keys = "id", "say", "ask", "options"
        tasks = [{key: getattr(task, key) for key in keys} for task in self.listed.tasks]
        return {"name": self.listed.name, "tasks": tasks}

    @cached_property
    def _first(self) -> RunResult:
        return RunResult(self.start)

    def readings(self, action: str) -> Readings:
        """`action` is what the reader has just done, such as "drop" or "resume"."""
        session = self.session
        step = 0 if session.setup.shows_map else session.step
        return Readings(self.task, session.result, step, self._first, action)

    def state(self, action: str) -> Table:
        """What to light and, if the scene meets the task's condition, what to say."""
        task, readings = self.task, self.readings(action)
        is_met = self.session.result.walk and not any(readings.unmet(task.when))
        controls, marks = [], []
        for one in task.do:
            if "turn" in one and (not task.when[one["turn"]] or self._is_off(one["turn"])):
                controls.append(one["turn"])
            controls += [one["press"]] if "press" in one else one.keys() & {"go", "tool"}
            if name := one.get("drag", one.get("click")):
                with suppress(ValueError):  # this frame has no such mark
                    panel, handle, key, _ = self._mark(name, one)
                    marks.append([panel.id, handle, key])
        if controls and self._tab_of(controls[0]) != self.session.tab:
            controls.append(f"tab {self._tab_of(controls[0])}")
        said = readings.filled(task.then) if is_met else None
        return {"at": self.at, "said": said, "controls": controls, "marks": marks}

    def choose(self, at: int) -> None:
        """Put this task on show, and open the tab that it needs."""
        self.at = one_of("task", at, range(len(self.listed.tasks)))
        needed = [one.get("turn", "draw") for one in self.task.do if one.keys() & {"turn", "tool"}]
        if needed:
            self._open_tab_of(needed[0])

    def show(self, at: int, perform: Callable[[Table], object]) -> str:
        """Do a task from its start, as one step that can be undone. Returns its last action."""
        session, tasks = self.session, self.listed.tasks
        history, last = session.history.copy(), ""
        history.append(session.setup)
        self.choose(at)
        begin = max(n for n in range(at + 1) if not tasks[n].continues)
        try:
            session.tool = "move"
            session.open(self.start)
            for action in (one for task in tasks[begin : at + 1] for one in task.do):
                session.replay, message = None, self._message(action)
                if message:
                    perform(message)
                last = action_name(message)
        finally:
            session.history = history
        self.choose(at)
        readings = self.readings(last)
        if unmet := next(readings.unmet(self.task.when), None):
            found = readings[unmet].text[:60]
            session.news = f"This does not meet the task's condition: {unmet} is {found}."
        return last

    def _is_off(self, name: str) -> bool:
        return any(self.readings("").unmet({name: self.task.when[name]}))

    def _tab_of(self, name: str) -> str:
        """The tab that holds this control, or else the open one."""
        for tab, controls in tabs_of(self.session.setup).items():
            if any(name == control.name for control in controls):
                return tab
        return self.session.tab

    def _open_tab_of(self, name: str) -> None:
        if self._tab_of(name) != self.session.tab:
            self.session.turn("tab", self._tab_of(name))

    def _message(self, action: Table) -> Table:
        """What a player would send if the reader did this; nothing if it only changes the frame."""
        session, (verb, name) = self.session, next(iter(action.items()))
        if verb == "go":
            session.go_to(session.frames.position(name))
            return {}
        if verb == "press":
            return {"type": "press", "name": name}
        if verb == "tool":
            self._open_tab_of("draw")
            return {"type": "turn", "name": "tool", "value": name}
        if verb == "turn":
            options = read((session.setup.method.controls | FEATURE_MENUS)[name], session.result)[0]
            named = (value for value, text in options.items() if text == action["to"])
            return {"type": "turn", "name": name, "value": next(named, action["to"])}
        panel, handle, key, at = self._mark(name, action)
        to = action["to"] if "to" in action else np.add(at, action.get("by", 0))
        x, y = Scale.of(panel.slot, panel.x, panel.y).pixels(to)[0]
        kind = "drop" if verb == "drag" else "click"
        return {"type": kind, "panel": panel.id, "handle": handle, "key": key, "x": x, "y": y}

    def _mark(self, name: str, action: Table) -> tuple[Panel, str | None, str, Any]:
        """The panel, handle, key and place of the mark with this `key`, or nearest to `at`."""
        frame = self.session.frames[self.session.step]
        planes = [panel for panel in frame.panels if panel.id.startswith("plane")]
        if name == "picture" and planes and "at" in action:
            return planes[0], None, "", action["at"]
        found = [
            (panel, layer.handle, key, (mark["x"], mark["y"]))
            for panel, layer in layers_named(frame, name)
            for key, mark in marks_of(layer).items()
            if getattr(layer, "handle", None) and key == str(action.get("key", key))
        ]
        if not found:
            raise ValueError(f"The frame {frame.name} has no {name} that this task can take.")
        return min(found, key=lambda one: math.dist(one[3], action.get("at", one[3])))


def _is_same(setup: Setup, usual: Setup) -> bool:
    return scene_text(replace(setup, frame="")) == scene_text(replace(usual, frame=""))


def action_name(message: Table) -> str:
    return str(message["name"] if message.get("type") == "press" else message.get("type", "step"))
