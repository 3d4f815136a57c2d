"""Internal: the host in a web worker. The page asks by JSON, and is answered in JSON."""

import json
from collections.abc import Callable
from typing import Any

from milviz.drawing import embed
from milviz.session import (
    Messenger,
    Session,
    in_words,
    link_text,
    new_setup,
    parse_link,
    parse_scene,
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
        _run(key, start["cell"], start["earlier"])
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


def _run(key: int, code: str, earlier: list[str]) -> dict[str, Any]:
    """What a cell `shows`: "text", "html", a "player", an "explorer", or None after an error."""
    from milviz.live._cell import MOST_PRINTED, run  # late: pages of explorers do not need it

    value, printed, error = run(code, earlier)
    shows, html = "text", ""
    if isinstance(value, Session):
        shows, _messengers[key] = "explorer", Messenger(value, _outbox.append)
    elif isinstance(value, Walkthrough):
        shows, html = "player", embed(value.frames, value.title)
    elif hasattr(type(value), "_repr_html_"):
        shows, html = "html", value._repr_html_() or ""
    elif value is not None:
        printed += repr(value)[:MOST_PRINTED]
    return {
        "shows": None if error else shows,
        "printed": "\n".join(filter(None, [printed.rstrip(), error])),
        "html": html,
        "passed": shows == "html" and getattr(value, "kind", "") == "passed",
    }


_CALLS: dict[str, Callable[..., Any]] = {
    "open": _open,
    "send": _send,
    "link": lambda key: link_text(_messengers[key].session.setup),
    "run": _run,
}
