"""For a project whose exercises build on each other: borrow one, see what is left, and leave."""

import base64
import inspect
import linecache
import sys
import textwrap
from typing import Any

import numpy as np

from milviz._parameters import one_of
from milviz.course._card import Card, heading, prose
from milviz.course._check import check, solution
from milviz.course._exercises import EXERCISES
from milviz.course._results import Function
from milviz.course._source import coloured, used_by


def borrow(function: Function) -> Function:
    """The solution of this function's exercise. It calls your earlier answers, and not ours."""
    if not inspect.isfunction(function):
        raise ValueError("borrow takes your function itself: fit_svm = course.borrow(fit_svm).")
    name = one_of("The function's name", function.__name__, tuple(EXERCISES))
    code, file = solution(name).text, f"<borrowed {name}>"
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    defined: dict[str, Function] = {}
    exec(compile(code, file, "exec"), function.__globals__, defined)
    return defined[name]


def unwritten(function: Function) -> list[str]:
    """The names of the exercises that this function uses, and that return nothing yet."""
    return _with_feedback(function, "plain")


def failing(function: Function) -> list[str]:
    """The names of the exercises that this function uses, and that are written but do not pass."""
    return _with_feedback(function, "failed")


def _with_feedback(function: Function, kind: str) -> list[str]:
    used = used_by(function)
    return [name for name in EXERCISES if name in used and check(used[name], name).kind == kind]


def as_file(*functions: Function) -> Card:
    """A link that saves these functions, and all they use, as one file. `.text` is its code."""
    if not functions or not all(map(inspect.isfunction, functions)):
        raise ValueError("as_file takes your functions themselves, without brackets.")
    used: dict[str, Any] = {}
    for function in functions:
        used |= used_by(function) | {function.__name__: function}
    # In the notebook's order, which is the same in every version of Python.
    used = {name: used[name] for name in functions[0].__globals__ if name in used} | used
    parts = [_definition(name, value) for name, value in used.items()]
    imports = sorted(part for part in parts if part.startswith(("import ", "from ")))
    others = [part for part in parts if part not in imports]
    code = "\n\n\n".join(["\n".join(imports), *others]) + "\n"
    address = f"data:text/x-python;base64,{base64.b64encode(code.encode()).decode()}"
    kinds = {name: check(used[name], name).kind for name in EXERCISES if name in used}
    state = "It needs only numpy."
    for kind, words in [("plain", "return nothing yet"), ("failed", "do not pass their checks")]:
        if names := [f"`{name}`" for name in kinds if kinds[name] == kind]:
            state += f" These {words}: {', '.join(names)}."
    body = (
        f'{heading("Your code, as one file")}<p><a download="my_mil.py" href="{address}">'
        f"Download my_mil.py</a>. {prose(state)}</p><details><summary>Read it</summary>"
        f'<pre tabindex="0">{coloured(code)}</pre></details>'
    )
    return Card("plain", body, code)


def _definition(name: str, value: Any) -> str:
    """Code that gives the name this value, with numpy and Python's own modules."""
    own_name = getattr(value, "__name__", "")
    home = own_name if inspect.ismodule(value) else getattr(value, "__module__", None) or ""
    if home.partition(".")[0] in {"numpy", *sys.stdlib_module_names} - {"__main__"} and own_name:
        start = "" if inspect.ismodule(value) else f"from {home} "
        return f"{start}import {own_name}" + ("" if own_name == name else f" as {name}")
    if inspect.isfunction(value) and not home.startswith("milviz"):
        code = textwrap.dedent(inspect.getsource(value)).rstrip()
        return code if own_name in (name, "<lambda>") else f"{code}\n\n\n{name} = {own_name}"
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, int | float | str):
        return f"{name} = {plain!r}"
    raise ValueError(
        f"Your code uses `{name}`, which the file cannot hold. A function may use only its "
        "arguments, numpy, plain numbers and your other functions."
    )
