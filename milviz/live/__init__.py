"""Internal: the host in a web worker. The page asks by JSON, and is answered in JSON."""

import json
from collections.abc import Callable
from typing import Any

from milviz.datasets import ON_THE_LIVE_SITE
from milviz.drawing import embed
from milviz.session import (
    Messenger,
    Session,
    Setup,
    in_words,
    link_text,
    new_setup,
    parse_link,
    parse_scene,
    scene_text,
)
from milviz.walkthroughs import Walkthrough

_messengers: dict[int, Messenger] = {}
_outbox: list[dict[str, Any]] = []


def answer(request: str) -> str:
    name, *arguments = json.loads(request)
    try:
        reply = {"value": _CALLS[name](*arguments)}
    except Exception as error:
        reply = {"error": in_words(error)}
    return json.dumps(reply, separators=(",", ":"))


def _open(key: int, start: dict[str, Any]) -> None:
    """From a link, a method's name, a lesson's scene, or a cell with the lesson's own code."""
    if "cell" in start:
        from milviz.live._cell import Notebook  # late: most pages of explorers do not need it

        # Its functions get names of their own, which no other cell can change.
        session, _, error = Notebook().run(start["cell"], start["earlier"])
        if not isinstance(session, Session):
            raise ValueError(error or "This cell gave no explorer this time.")
        _messengers[key] = Messenger(session, _outbox.append)
        return
    if "link" in start:
        setup = parse_link(start["link"])
    elif "method" in start:
        setup = new_setup(start["method"], None, None, None, {})
    else:
        setup = parse_scene(start["scene"], "This page's scene")
    _messengers[key] = Messenger(Session(setup), _outbox.append)


def _send(key: int, message: dict[str, Any]) -> list[dict[str, Any]]:
    _outbox.clear()
    _messengers[key].receive(message)
    return _outbox


def _catch_up(cells: list[str]) -> str:
    from milviz.live._cell import catch_up

    return catch_up(cells)


def _run(code: str, earlier: list[str]) -> dict[str, Any]:
    """What a cell `shows`: "text", "html", a "player", an "explorer", or None after an error.

    An explorer comes as its `start`. Another worker opens that, where Stop cannot end it.
    """
    from milviz.live._cell import MOST_PRINTED, run

    value, printed, error = run(code, earlier)
    shows, html, start = "text", "", None
    if isinstance(value, Session):
        scene = _scene(value.setup)
        shows, start = "explorer", {"scene": scene} if scene else {"cell": code, "earlier": earlier}
    elif isinstance(value, Walkthrough):
        shows, html = "player", embed(value.frames, value.title, step=value.frames.first)
    elif hasattr(type(value), "_repr_html_"):
        shows, html = "html", value._repr_html_() or ""
    elif value is not None:
        printed += repr(value)[:MOST_PRINTED]
    return {
        "shows": None if error else shows,
        "printed": "\n".join(filter(None, [printed.rstrip(), error])),
        "html": html,
        "start": start,
        "passed": not error and shows == "html" and getattr(value, "kind", "") == "passed",
    }


def _scene(setup: Setup) -> str | None:
    """The scene that a page can open, unless the explorer holds a lesson's own code."""
    text, left_out = scene_text(setup, by_name=ON_THE_LIVE_SITE)
    return None if left_out or any(map(callable, setup.settings.values())) else text


_CALLS: dict[str, Callable[..., Any]] = {
    "open": _open,
    "send": _send,
    "link": lambda key: link_text(_messengers[key].session.setup),
    "catch_up": _catch_up,
    "run": _run,
}
