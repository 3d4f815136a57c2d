"""Explorers: a walkthrough with knobs to turn and points to drag.

Each function takes the data, and as keywords the parameters of the walkthrough of the same name.
"""

import inspect
import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from milviz import walkthroughs
from milviz.datasets import file_bytes
from milviz.session import Session, Setup, new_session, parse_scene
from milviz.walkthroughs import WALKTHROUGHS, signature_of

if sys.platform == "emscripten":  # a web page has no widgets, and shows the session itself

    def Explorer(start: Setup | Session) -> Session:
        return start if isinstance(start, Session) else Session(start)

else:
    from milviz.explore._explorer import Explorer

__all__ = ["Explorer", "load"]
__all__ += sorted(WALKTHROUGHS)
_OPTIONS = (walkthroughs.__doc__ or "").partition(":\n\n")[2] + (
    'controls\n    The controls to show, in place of the usual tabs, such as ``["C", "reveal"]``.\n'
    'tasks\n    Guided tasks: a list of the course, such as "04-spoil", or a .toml file. With\n'
    "    no arguments at all, it has the gallery's; ``tasks=False`` leaves them out.\n"
)


@cache
def __getattr__(name: str) -> Callable[..., Explorer]:
    """One function for each story in the table of methods."""
    if name not in WALKTHROUGHS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def open_explorer(
        data: Any = None,
        *arguments: Any,
        controls: Sequence[str] | None = None,
        frame: str | int | None = None,
        tasks: str | os.PathLike[str] | bool | None = None,
        **settings: Any,
    ) -> Explorer:
        known = {key: value for key, value in settings.items() if key in signature.parameters}
        given = signature.bind(data, *arguments, **known).arguments
        data = given.pop("data")
        return Explorer(new_session(name, data, controls, frame, settings | given, tasks))

    method = WALKTHROUGHS[name]
    parameters = method.parameters
    # They are all keywords, unless the story itself says which are.
    if all(one.kind != one.KEYWORD_ONLY for one in parameters):
        parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in parameters]
    signature = signature_of(method, parameters, "controls", "frame", "tasks")
    open_explorer.__signature__ = signature  # type: ignore[attr-defined]
    open_explorer.__name__ = open_explorer.__qualname__ = name
    open_explorer.__doc__ = (
        f"{method.name}, with controls. {(method.landmarks or method).hint}\n\n"
        f"{inspect.getdoc(method.story)}\n\n{_OPTIONS}"
    )
    return open_explorer


def __dir__() -> list[str]:
    return __all__


def load(path: str | os.PathLike[str]) -> Explorer:
    """Open a scene that `Explorer.save` wrote, to the same picture."""
    return Explorer(parse_scene(file_bytes(Path(path).expanduser()), Path(path).name))
