"""The setup on show, its history, and what the reader's gestures and controls do to it."""

import os
import re
from collections import deque
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from milviz._methods import ESTIMATORS
from milviz._words import precise
from milviz.drawing import Frame, Frames, LazyFrame, Packer, Panel, Scale, extent, save
from milviz.session import _edits as edits
from milviz.session._accuracy_map import accuracy_map
from milviz.session._controls import CONTROLS, MAP_TAB, tabs_of
from milviz.session._outcome import Outcome, Place
from milviz.session._setup import Setup

_TOOL_HINTS = {
    "move-bag": "Drag any instance, and its whole bag comes along.",
    "add": "Click the picture to add an instance to bag {}.",
    "positive": "Click the picture where the new positive bag should begin.",
    "negative": "Click the picture where the new negative bag should begin.",
    "erase": "Click an instance to delete it.",
    "test": "Click the picture to add instances to a bag that is not learnt from, only judged.",
}
_MOST_UNDOS = 100


class Session:
    def __init__(self, setup: Setup) -> None:
        self.first, self.news = setup, ""
        self.tab, self.tool, self.mapped = "", "move", next(iter(ESTIMATORS))
        self.history: deque[Setup] = deque(maxlen=_MOST_UNDOS)
        self.replay: int | None = None  # the step from which the player should run up to `step`
        self._place = Place(setup.frame)
        self._gesture: tuple[Setup, Any] | None = None  # what was on show when a drag began
        self._show(setup)

    @property
    def setup(self) -> Setup:
        return replace(self.outcome.setup, frame=self._place.frame)

    @property
    def title(self) -> str:
        return self.outcome.walk.title if self.outcome.walk else "Bags"

    @property
    def hint(self) -> str:
        setup = self.outcome.setup
        usual = "Pinned where you put it." if setup.is_pinned else setup.method.hint
        return _TOOL_HINTS.get(self.tool, usual).format(setup.train.bag_ids[setup.settings["bag"]])

    @property
    def verdict(self) -> str:
        bag, walk = self.outcome.setup.test_bag, self.outcome.walk
        return (
            f"Your test bag is called {walk.verdict_on(bag)}." if walk and bag is not None else ""
        )

    def go_to(self, step: int) -> None:
        self.step = step
        if self.outcome.walk and self.tab != MAP_TAB:  # these do not lose the reader's place
            self._place = self.outcome.place_of(step)

    def change(self, setup: Setup) -> None:
        """Show another setup, as one step that can be undone."""
        self.history.append(self.setup)
        self._gesture = None
        is_gesture = setup.held is not self.setup.held  # any other change may choose a new view
        self._show(setup if is_gesture else replace(setup, held=None))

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
        if names[fit[0]] in ("start", "train-0"):
            self.replay = fit[0]
            self.go_to(fit[-1])

    def turn(self, name: str, value: Any, sliding: bool = False) -> None:
        """Set a control. All the values of one slide make one step."""
        if name in ("tab", "tool", "mapped"):
            self.tool = "move"  # a click must not add or erase while the tools are hidden
            setattr(self, name, value)
            return self._show(replace(self.setup, held=None))
        control = CONTROLS[name]
        if name != "bag" and value == control.read(name, self.setup, self.outcome.walk)[1]:
            self._gesture = self._gesture if sliding else None
            return None  # such as "your bags", which is on the menu only while it is chosen
        before, picture = self._gesture[0] if self._gesture else self.setup, self._picture()
        after = (
            control.turn(before, value) if control.turn else edits.changed(before, **{name: value})
        )
        self._continue(before, None, replace(after, held=None))
        self._gesture = self._gesture if sliding else None
        if (name == "bag" and not self._shows_the_bag) or self._picture() == picture:
            for frame in [frame for frame in control.shows_on if frame in self.frames.names][:1]:
                step = self.frames.names.index(frame)
                if name == "start" and step < self.step:  # another way to the same end
                    self.replay = step
                else:
                    self.go_to(step)

    def act(self, action: dict[str, Any]) -> None:
        """Do what the reader did in the picture."""
        kind, handle, panel = action["type"], action.get("handle"), self._plane_under(action)
        if panel is None:
            if found := re.search(r"\bb(\d+)\b", action.get("link") or ""):
                self._select(int(found[1]))
            return
        key = int(action["key"]) if handle else -1
        at = Scale.of(panel.slot, panel.x, panel.y).units(action["x"], action["y"])
        # The view must not move under the reader's finger.
        setup = replace(self.setup, held=(self.frames.names[self.step], panel.x, panel.y))
        if kind in ("drag", "drop"):
            before, shown = self._gesture or (self.setup, self.frames.states[self.step])
            if handle == "instance" and self.tool == "move-bag":
                after = edits.bag_moved(before, key, at)
            else:
                after = edits.dragged(before, key, at, shown=shown, handle=str(handle))
            self._continue(before, shown, replace(after, held=setup.held))
            self._gesture = self._gesture if kind == "drag" else None
            if (kind, handle) == ("drop", "instance") and self._has_outgrown(panel):
                self._show(replace(self.setup, held=None))
        elif kind == "remove" or (kind == "click" and self.tool == "erase"):
            if handle == "instance":
                self.change(edits.instance_removed(setup, key))
        elif self.tool == "test":
            self.change(edits.test_instance_added(setup, at))
        elif self.tool in ("positive", "negative"):
            self.change(edits.bag_added(setup, at, self.tool == "positive"))
            self.tool = "add"
        elif kind == "add" or self.tool == "add":
            self.change(edits.instance_added(setup, at))
        elif handle == "instance" and key < sum(map(len, setup.train.bags)):
            bag, position = edits.locate(setup.train, key)
            if setup.method.pins == "prototypes" and self.outcome.walk:
                self._make_prototype(bag, position)
            else:
                self._select(bag)

    def export(self, path: str | os.PathLike[str], theme: str) -> Path:
        return save(self.frames, path, self.title, self.step, theme, opens_on=self.step)

    def _show(self, setup: Setup) -> None:
        tabs = tabs_of(setup)
        if self.tab not in tabs:
            self.tab, self.tool = next(iter(tabs), ""), "move"
        self.outcome = Outcome(replace(setup, tool=self.tool * (self.tab == "Draw")))
        self.frames = self.outcome.frames
        if self.tab == MAP_TAB:
            draw = partial(accuracy_map, setup, ESTIMATORS[self.mapped])
            self.frames = Frames([LazyFrame(MAP_TAB, "map", partial(self.outcome.guarded, draw))])
        self.go_to(0 if self.tab == MAP_TAB else self.outcome.step_for(self._place))

    def _restore(self, setup: Setup) -> None:
        self._gesture, self._place = None, Place(setup.frame)
        self._show(setup)

    def _continue(self, before: Setup, shown: Any, after: Setup) -> None:
        self._show(after)
        if self._gesture is None:
            self.history.append(before)
            self._gesture = (before, shown)

    def _picture(self) -> Any:
        """The marks on show, without their tooltips, and whatever the view."""
        x, y = self.setup.axes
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

    def _select(self, bag: int) -> None:
        is_on_show = bag == self.setup.settings["bag"] and self._shows_the_bag
        if bag < len(self.setup.train) and not is_on_show:
            self.turn("bag", bag)

    def _make_prototype(self, bag: int, position: int) -> None:
        prototypes = np.array(self.frames.states[self.step])
        before = precise(edits.pinned(self.setup, prototypes).walkthrough().objective or 0)
        prototypes[bag] = position
        pinned = edits.pinned(self.setup, prototypes).with_settings(bag=bag)
        self.open(replace(pinned, frame="result"))
        after = precise(self.outcome.walk.objective or 0) if self.outcome.walk else before
        verb = "stays at" if after == before else f"goes from {before} to"
        self.news = f"With this prototype for bag {pinned.train.bag_ids[bag]}, Q {verb} {after}."
