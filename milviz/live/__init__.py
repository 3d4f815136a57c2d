"""Internal: the host in a web worker. The page asks by JSON, and is answered in JSON."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from milviz.session import (
    Messenger,
    Session,
    in_words,
    link_text,
    new_setup,
    parse_link,
    parse_scene,
)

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
    """From a link, a method's name, or a lesson's scene with the functions that it defined."""
    if "link" in start:
        setup = parse_link(start["link"])
    elif "method" in start:
        setup = new_setup(start["method"], None, None, None, {})
    else:
        setup = parse_scene(start["scene"], "This page's scene")
        for setting, (name, source) in start["rules"].items():
            exec(source, names := {"np": np})
            setup = setup.with_settings(**{setting: names[name]})
    _messengers[key] = Messenger(Session(setup), _outbox.append)


def _tell(key: int, message: dict[str, Any]) -> list[dict[str, Any]]:
    _outbox.clear()
    _messengers[key].receive(message)
    return _outbox


def _check(name: str, code: str, earlier: str) -> dict[str, Any]:
    from milviz.live._exercise import run  # a page of explorers starts sooner without it

    return run(name, code, earlier)


_CALLS: dict[str, Callable[..., Any]] = {
    "open": _open,
    "tell": _tell,
    "link": lambda key: link_text(_messengers[key].session.setup),
    "check": _check,
}
