"""What passes between a session and its players, whichever host carries it."""

import base64
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from milviz.drawing import Frames, Listing, Packer
from milviz.session import _edits as edits
from milviz.session._guide import Guide, action_name
from milviz.session._panel import EXPORTS, panel
from milviz.session._result import in_words
from milviz.session._scene_file import parse_scene, scene_text
from milviz.session._session import Session
from milviz.walkthroughs import listing_for

Message = dict[str, Any]
_EDITS = {"flip": edits.label_flipped, "delete": edits.bag_removed, "blank": edits.cleared}


class Messenger:
    """Sends one frame at once, the others when asked, and only the parts that a player lacks."""

    def __init__(self, session: Session, send: Callable[[Message], object]) -> None:
        self.session, self._send = session, send
        self._packer: Packer | None = None  # until a player says hello
        self._sent: Frames | None = None
        self._listing: Listing | None = None
        self.revision, self._complete = 0, False
        self.guide: Guide | None = None

    def receive(self, message: Message) -> None:
        kind, session = message["type"], self.session
        is_current = message.get("revision") == self.revision
        if is_current and "step" in message:
            session.go_to(message["step"])
        if kind == "hello":
            self._packer, self._sent, self.guide = Packer(), None, None
            self.publish(everything=True)
        elif kind == "rest" and is_current and not self._complete:
            self._complete = True
            self._send_frames(range(len(session.frames)))
        elif kind == "step" and is_current and self.guide:
            self._send_frames(range(0), task=self.guide.state(kind))
        elif "player" in message:  # the answer frees that player to send its next action
            answer, step = {"player": message["player"]}, session.step
            session.news, action = "", action_name(message)
            try:
                if self.guide and kind == "show":
                    action = self.guide.show(message["value"], self._perform)
                elif self.guide and kind == "task":
                    self.guide.choose(message["value"])
                else:
                    answer |= self._perform(message) or {}
            except Exception as error:  # in a host's callback it would only be logged
                session.news, action = in_words(error), ""
            self._sent = self._sent if session.step == step else None
            self.publish(glide=kind != "drag", controls=kind != "drag", action=action, **answer)

    def publish(self, controls: bool = True, action: str = "", **more: Any) -> None:
        """Send what is on show, after this `action` of the reader's."""
        session, steps = self.session, range(0)
        more |= self._about_tasks(action)
        if self._sent is not session.frames:
            self._sent, self.revision, self._complete = session.frames, self.revision + 1, False
            steps = range(
                session.step if session.replay is None else session.replay, session.step + 1
            )
        accuracy, how = session.result.score
        more |= {
            "status": ["" if accuracy is None else f"{accuracy:.0%}", how],
            "method": session.setup.method.walkthrough,
            "title": session.title,
            "canDraw": session.setup.can_draw,
            "canDrag": not session.setup.method.set_by_clicks,
            "tool": session.tool,
            "hint": session.hint,
            "news": session.news or session.verdict,
        }
        listing = listing_for(session.setup.method, session.setup.settings)
        if listing is not self._listing or more.get("everything"):
            self._listing, more["listing"] = listing, listing and listing.shown
        if controls:
            more["controls"] = panel(session)
        session.replay = None
        self._send_frames(steps, **more)

    def _about_tasks(self, action: str) -> Message:
        """A scene that is opened brings its own tasks. None is done until the hand lets go."""
        listed, about = self.session.setup.tasks, Message()
        if listed is not (self.guide.listed if self.guide else None):
            self.guide = Guide(self.session, listed) if listed else None
            about["tasks"] = self.guide.words if self.guide else None
        if self.guide and action not in ("drag", "slide"):
            about["task"] = self.guide.state(action)
        return about

    def _perform(self, action: Message) -> Message | None:
        kind, name, session = action["type"], action.get("name", ""), self.session
        if kind in ("turn", "slide"):
            session.turn(name, action["value"], sliding=kind == "slide")
        elif kind == "open":
            session.open(parse_scene(action["text"], name))
        elif kind != "press":
            session.act(action)
        elif name in _EDITS:
            session.change(_EDITS[name](session.setup))
        elif name in (*EXPORTS, "json"):
            return {"download": self._download(name)}
        else:
            {"resume": session.resume, "undo": session.undo, "reset": session.reset}[name]()
        return None

    def _download(self, suffix: str) -> Message:
        session = self.session
        name = f"{session.setup.method.walkthrough}{'-scene' if suffix == 'json' else ''}.{suffix}"
        if suffix == "json":
            text, session.news = scene_text(session.setup)
            content = text.encode()
        else:
            with tempfile.TemporaryDirectory() as folder:
                content = session.export(Path(folder, name), "light").read_bytes()
        return {"name": name, "data": base64.b64encode(content).decode()}

    def _send_frames(self, steps: range, **more: Any) -> None:
        if self._packer is None:
            return
        frames = self.session.frames
        message = self._packer.pack(frames[step] for step in steps) | more
        message["unused"] = self._packer.forget_unused() if len(steps) == len(frames) else []
        place = {"first": steps.start, "step": self.session.step, "revision": self.revision}
        outline = {"phases": frames.phases, "names": frames.names, "lines": frames.lines}
        self._send(message | place | outline)
