"""Listings, read from the code that really runs."""

import dis
import inspect
import textwrap
from collections.abc import Callable
from html import escape
from types import CodeType
from typing import Any

from milviz.course._card import Card, heading


def source(*functions: Callable[..., Any]) -> Card:
    """The source code of these functions, under the names of their modules."""
    if not functions or not all(map(inspect.isfunction, functions)):
        raise ValueError("source takes Python functions, as in source(maths.vlad_vector).")
    modules = dict.fromkeys(f"`{function.__module__}`" for function in functions)
    code = "\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    return listing(f"From {' and '.join(modules)}", code)


def listing(title: str, code: str) -> Card:
    return Card("source", f'{heading(title)}<pre tabindex="0">{coloured(code)}</pre>', code)


def coloured(code: str) -> str:
    try:
        from pygments import highlight
        from pygments.formatters.html import HtmlFormatter
        from pygments.lexers.python import PythonLexer
    except ModuleNotFoundError:  # on a web page
        return escape(code)
    return highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))


def names_read(code: CodeType) -> list[str]:
    """The global names that this code reads, in the functions that it defines too."""
    steps = dis.get_instructions(code)
    names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    inner = [part for part in code.co_consts if isinstance(part, CodeType)]
    return names + [name for part in inner for name in names_read(part)]


def used_by(function: Any) -> dict[str, Any]:
    """What it uses of its notebook, by name: itself, or through the notebook's other functions."""
    notebook: dict[str, Any] = getattr(function, "__globals__", {})
    found: dict[str, Any] = {}
    waiting = [function]
    while waiting:
        if getattr(caller := waiting.pop(), "__globals__", None) is notebook:
            new = [n for n in names_read(caller.__code__) if n in notebook and n not in found]
            found |= {name: notebook[name] for name in new}
            waiting += [notebook[name] for name in new]
    return found
