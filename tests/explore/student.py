"""Use an explorer as a browser does: by the session's messages, and only with what is on show."""

import json

from milviz.drawing._layout import Scale, place
from milviz.walkthroughs import WALKTHROUGHS

WITH_BAGS_TO_EDIT = [name for name, method in WALKTHROUGHS.items() if not method.set_by_clicks]


class Student:
    def __init__(self, explorer):
        self.explorer, self.received = explorer, []
        self.messenger = getattr(explorer, "_messenger", explorer)
        self.messenger._send = self._hear
        self.session = self.messenger.session
        self.say(type="hello")

    def _hear(self, message):
        self.received.append(json.loads(json.dumps(message, allow_nan=False)))
        if "controls" in message:
            rows = self.received[-1]["controls"]
            self.controls = {control["name"]: control for row in rows for control in row}
        if "status" in message:
            self.status, self.message = message["status"], message["news"]

    @property
    def frame(self):
        return self.session.frames[self.session.step]

    @property
    def picture(self):
        """Every mark, in pixels, without the words round the picture."""
        layers = [placed for panel in self.frame.panels for placed in place(panel)]
        return repr([{k: v for k, v in one.items() if k != "tip"} for one in layers])

    @property
    def accuracy(self):
        """The percentage at the top right."""
        return int(self.status[0][:-1])

    def say(self, **message):
        self.messenger.receive(message | {"revision": self.messenger.revision})

    def go_to(self, name):
        self.say(type="step", step=self.session.frames.position(name))

    def pause(self):
        self.say(type="rest")

    def tabs(self):
        """Open each tab in turn."""
        for tab, _ in self.controls["tab"]["options"] or [(None, None)]:
            if tab and tab != "Accuracy map":
                self.say(type="turn", name="tab", value=tab, player=1)
            yield tab

    def find(self, name):
        """The control of this name or label, on whichever tab it is."""
        tabs = self.tabs()
        while True:
            for control in self.controls.values():
                if name in (control["name"], control["label"]):
                    return control
            assert next(tabs, False) is not False, f"There is no control {name!r}."

    def turn(self, name, value, kind="turn"):
        control = self.find(name)
        offered = [option for option, _ in control["options"]]
        assert all(one in offered for one in (value if isinstance(value, list) else [value]))
        self.say(type=kind, name=control["name"], value=value, player=1)

    def press(self, name):
        control = self.find(name)
        assert control["value"], f"{name} cannot be pressed."
        self.say(type="press", name=control["name"], player=1)

    def take(self, tool):
        self.turn("tool", tool)

    def act(self, kind, at=(0, 0), handle=None, key=None, panel=0):
        shown = self.frame.panels[panel]
        x, y = Scale.of(shown.slot, shown.x, shown.y).pixels(at)[0]
        on_a_mark = {"handle": handle, "key": str(key), "panel": shown.id} if handle else {}
        self.say(type=kind, side=shown.slot.side, x=x, y=y, player=1, **on_a_mark)

    def drag(self, handle, key, *path):
        for point in path:
            self.act("drag", point, handle, key)
        self.act("drop", path[-1], handle, key)
