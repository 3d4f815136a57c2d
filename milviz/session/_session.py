"""The setup on show, its history, and what the reader's gestures and controls do to it."""

import os
import re
from collections import deque
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from milviz._methods import ESTIMATORS
from milviz._types import Floats
from milviz._words import precise
from milviz.drawing import Axis, Frame, Frames, LazyFrame, Packer, Panel, Scale, extent, save
from milviz.session import _edits as edits
from milviz.session._accuracy_map import accuracy_map
from milviz.session._controls import FEATURE_MENUS, read, tabs_of, turned
from milviz.session._result import Place, RunResult
from milviz.session._setup import Setup, new_setup
from milviz.session._tasks import tasks_named
from milviz.walkthroughs import MAP_TAB, Control, FrozenView, PreparedBags

_TOOL_HINTS = {
    "move-bag": "Drag any instance, and its whole bag moves with it.",
    "add": "Click the picture to add an instance to bag {}.",
    "positive": "Click the picture where the new positive bag should begin.",
    "negative": "Click the picture where the new negative bag should begin.",
    "erase": "Click an instance to delete it.",
    "test": "Click the picture to add instances to a test bag, which is not used for training.",
}
_MOST_UNDOS = 100


class _Gesture(NamedTuple):
    """What was on show when a drag or a slide began."""

    setup: Setup
    data: PreparedBags
    state: Any = None


def new_session(
    walkthrough: str,
    data: Any,
    controls: object,
    frame: str | int | None,
    settings: dict[str, Any],
    tasks: Any = None,
) -> "Session":
    """What a call asks for. Unlike a student's click, a bad call raises."""
    setup = new_setup(walkthrough, data, controls, None, settings)
    if tasks is not None or frame is not None:
        setup = replace(setup, tasks=tasks_named(tasks, setup.method) if tasks else None)
    session = Session(setup, must_run=True)
    if frame is not None:
        session.go_to(session.frames.position(frame))
        session.first = session.setup
    return session


class Session:
    def __init__(self, setup: Setup, must_run: bool = False) -> None:
        self.tab, self.tool, self.news = MAP_TAB if setup.shows_map else "", "move", ""
        self.history: deque[Setup] = deque(maxlen=_MOST_UNDOS)
        self.replay: int | None = None  # the step from which the player should run up to `step`
        self._place = Place(setup.frame)
        self._gesture: _Gesture | None = None
        self._show(setup, must_run)
        self.first = self.setup

    @property
    def setup(self) -> Setup:
        return replace(self.result.setup, frame=self._place.frame, is_dragging=False)

    @property
    def title(self) -> str:
        return self.result.walk.title if self.result.walk else "Bags"

    @property
    def hint(self) -> str:
        setup = self.result.setup
        usual = (setup.method.landmarks or setup.method).hint
        usual = "Pinned where you put it." if setup.is_pinned else usual
        return _TOOL_HINTS.get(self.tool, usual).format(setup.train.bag_ids[setup.settings["bag"]])

    @property
    def verdict(self) -> str:
        bag, walk = self.result.setup.test_bag, self.result.walk
        return (
            f"Your test bag is called {walk.verdict_on(bag)}." if walk and bag is not None else ""
        )

    def go_to(self, step: int) -> None:
        self.step = step
        if self.result.walk and not self.result.setup.shows_map:  # or else the place is kept
            self._place = self.result.place_of(step)

    def change(self, setup: Setup) -> None:
        """Show another setup, as one step that can be undone."""
        self.history.append(self.setup)
        self._gesture = None
        # Any change but a gesture may choose a new view.
        is_gesture = setup.frozen_view is not self.setup.frozen_view
        self._show(setup if is_gesture else replace(setup, frozen_view=None))

    def open(self, setup: Setup) -> None:
        """The same, on the setup's own frame."""
        self.history.append(self.setup)
        self._restore(setup)

    def reset(self) -> None:
        self.open(self.first)

    def undo(self) -> None:
        if self.history:
            self._restore(self.history.pop())

    def resume(self) -> None:
        """Let go of what is pinned. A reader who is looking at the fit sees it run to its end."""
        self.change(edits.resumed(self.setup))
        phases, names = self.frames.phases, self.frames.names
        fit = [step for step, phase in enumerate(phases) if phase == phases[self.step]]
        landmarks = self.setup.method.landmarks
        if landmarks and names[fit[0]] == landmarks.first_frame:
            self.replay = fit[0]
            self.go_to(fit[-1])

    def turn(self, name: str, value: Any, sliding: bool = False) -> None:
        """Set a control. All the values of one slide make one step."""
        if name in ("tab", "tool"):
            return self._take_up(name, value)
        if name == "map_method":
            return self.change(replace(self.setup, map_method=value))
        control = (self.setup.method.controls | FEATURE_MENUS)[name]
        old = read(control, self.result)[1]
        if control.kind == "toggles" and not value:
            raise ValueError("At least one of these must stay on. Switch on another one first.")
        if name == "reveal" and value and not np.any(self.result.data.marked):
            raise ValueError("There is nothing to reveal: no instance is labelled as a witness.")
        if name == "bag" or value != old:  # "your bags" is on the menu only while it is chosen
            view = self.result.data.view
            began = self._gesture or _Gesture(self.setup, self.result.data)
            picture = self._picture(view.x, view.y)
            self._continue(began, replace(turned(began.setup, name, value), frozen_view=None))
            if control.kind == "toggles" and (added := set(value) - set(old)):
                self._reach(control, added.pop())
            is_hidden = name == "bag" and not self._shows_the_bag
            if is_hidden or self._picture(view.x, view.y) == picture:
                self._go_where_it_shows(control)
        if not sliding:
            self._gesture = None
        return None

    def act(self, action: dict[str, Any]) -> None:
        """Do what the reader did in the picture."""
        kind, handle, panel = action["type"], action.get("handle"), self._plane_under(action)
        if self.setup.method.set_by_clicks:
            self._toggle(action)
            return
        if panel is None:
            if found := re.search(r"\bb(\d+)\b", action.get("link") or ""):
                self._select(int(found[1]))
            return
        key = int(action["key"]) if handle else -1
        at = Scale.of(panel.slot, panel.x, panel.y).units(action["x"], action["y"])
        data = self.result.data
        frozen_view = FrozenView(
            self.frames.names[self.step], panel.x, panel.y, data.view.directions
        )
        setup = replace(self.setup, frozen_view=frozen_view)
        if kind in ("drag", "drop"):
            began = self._gesture or _Gesture(self.setup, data, self.frames.states[self.step])
            if handle == "instance" and self.tool == "move-bag":
                after = edits.bag_moved(began.setup, began.data, key, at)
            else:
                grip = {"shown": began.state, "handle": str(handle)}
                after = edits.dragged(began.setup, began.data, key, at, **grip)
            self._continue(
                began, replace(after, frozen_view=frozen_view, is_dragging=kind == "drag")
            )
            if kind == "drop":
                self._gesture = None
                if handle == "instance" and self._has_outgrown(panel):
                    self._show(replace(self.setup, frozen_view=frozen_view._replace(frame="")))
        elif kind == "remove" or (kind == "click" and self.tool == "erase"):
            if handle == "instance":
                self.change(edits.instance_removed(setup, data, key))
        elif kind == "add" and not setup.can_draw:
            raise ValueError("An instance can only be drawn among 2-D bags, in their own units.")
        elif self.tool == "test":
            self.change(edits.test_instance_added(setup, at))
        elif self.tool in ("positive", "negative"):
            self.change(edits.bag_added(setup, at, self.tool == "positive"))
            self.tool = "add"
        elif kind == "add" or self.tool == "add":
            self.change(edits.instance_added(setup, at))
        elif handle == "instance" and key < len(data.points):
            landmarks = setup.method.landmarks
            if landmarks and landmarks.are_instances and self.result.walk:
                self._make_landmark(key, at)
            else:
                self._select(data.bags.owner(key))

    def export(self, path: str | os.PathLike[str], theme: str) -> Path:
        return save(self.frames, path, self.title, self.step, theme, opens_on=self.step)

    def _show(self, setup: Setup, must_run: bool = False) -> None:
        tabs = tabs_of(setup)
        if self.tab not in tabs:
            self.tab, self.tool = next(iter(tabs), ""), "move"
        # The map stays while the Share tab is open, so that it can be saved and exported.
        shows_map = self.tab == MAP_TAB or (self.tab == "Share" and setup.shows_map)
        tool = self.tool if self.tab == "Draw" else ""
        self.result = RunResult(replace(setup, tool=tool, shows_map=shows_map), must_run)
        self.frames = self.result.frames
        if shows_map:
            draw = partial(accuracy_map, self.result.data, ESTIMATORS[setup.map_method])
            self.frames = Frames([LazyFrame(MAP_TAB, "map", partial(self.result.guarded, draw))])
        self.go_to(0 if shows_map else self.result.step_for(self._place))

    def _restore(self, setup: Setup) -> None:
        self._gesture, self._place = None, Place(setup.frame)
        if setup.shows_map or self.tab == MAP_TAB:
            self.tab = MAP_TAB if setup.shows_map else ""
        self._show(setup)

    def _take_up(self, name: str, value: str) -> None:
        """A tab or a tool. A click must not add or erase while the tools are hidden."""
        self.tab, self.tool = (value, "move") if name == "tab" else (self.tab, value)
        self._show(replace(self.setup, frozen_view=None))

    def _continue(self, began: _Gesture, after: Setup) -> None:
        self._show(after)
        if self._gesture is None:
            self.history.append(began.setup)
            self._gesture = began

    def _reach(self, control: Control, switched_on: str) -> None:
        """Frames before that of a part which was just switched on, in its phase, do not show it."""
        names, phases = self.frames.names, self.frames.phases
        if control.shows_on and (own := control.shows_on[0].format(switched_on)) in names:
            step = names.index(own)
            if step > self.step and phases[step] == phases[self.step]:
                self.go_to(step)

    def _go_where_it_shows(self, control: Control) -> None:
        steps = [self.frames.names.index(n) for n in control.shows_on if n in self.frames.names]
        if steps and control.name == "start" and steps[0] < self.step:  # another way to this end
            self.replay = steps[0]
        elif steps:
            self.go_to(steps[0])

    def _picture(self, x: Axis, y: Axis) -> Any:
        """The marks on show, without their tooltips, and all on these axes."""
        panels = [
            replace(panel, x=x, y=y, layers=[replace(layer, tip=None) for layer in panel.layers])
            for panel in self.frames[self.step].panels
        ]
        return Packer().pack([Frame("", panels=panels)])

    def _has_outgrown(self, view: Panel) -> bool:
        layers = self.frames[self.step].panels[0].layers
        seen = extent(layer for layer in layers if layer.id != "pool")
        low, high = [view.x.start, view.y.start], [view.x.stop, view.y.stop]
        return bool(np.any((seen < low) | (seen > high)))

    @property
    def _shows_the_bag(self) -> bool:
        layers = self.frames[self.step].panels[0].layers
        return self.tab == "Draw" or any(layer.id in ("spotlight", "chosen") for layer in layers)

    def _plane_under(self, action: dict[str, Any]) -> Panel | None:
        for panel in self.frames[self.step].panels:
            side, left, _, width, _ = panel.slot
            is_under = side == action.get("side", 0) and left <= action["x"] <= left + width
            is_meant = action["panel"] == panel.id if "panel" in action else is_under
            if panel.id.startswith("plane") and is_meant:
                return panel
        return None

    def _toggle(self, action: dict[str, Any]) -> None:
        """In a story that gives a click on an instance its own meaning."""
        setup, story = self.setup, self.result.walk and self.result.walk.story
        if action["type"] not in ("click", "remove"):
            raise ValueError(f"Instances cannot be moved or added here. {setup.method.hint}")
        linked = re.match(r"i(\d+)\b", action.get("link") or "")
        key = action["key"] if action.get("handle") else linked and linked[1]
        if key is not None and story and story.clicked:
            value = story.clicked(int(key))
            self.change(setup.with_settings(**{setup.method.set_by_clicks: value}))

    def _select(self, shown: int) -> None:
        """By its position among the bags on show, which may be a sample."""
        data = self.result.data
        is_on_show = shown == data.focus_index and self._shows_the_bag
        if data.method.has_spotlight and shown < len(data.bags) and not is_on_show:
            self.turn("bag", int(data.sample.bags[shown]))

    def _make_landmark(self, row: int, at: Floats) -> None:
        data, shown = self.result.data, self.frames.states[self.step]
        before = precise(edits.pinned(self.setup, shown).walkthrough().objective or 0)
        bag = data.locate(row)[0]
        pinned = edits.dragged(self.setup, data, row, at, shown=shown, handle="landmark")
        pinned = pinned.with_settings(bag=bag)
        self.open(replace(pinned, frame="result"))
        after = precise(self.result.walk.objective or 0) if self.result.walk else before
        verb = "stays at" if after == before else f"goes from {before} to"
        self.news = f"With this prototype for bag {pinned.train.bag_ids[bag]}, Q {verb} {after}."
