"""Listings, read from the code that really runs."""

import inspect
import textwrap
from collections.abc import Callable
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
    from pygments import highlight  # a web page checks exercises without it
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    return highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
