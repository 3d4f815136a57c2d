"""Run what a student typed into the page, as the notebook's cell would."""

import io
import linecache
import traceback
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from milviz import course, maths

_FILE, _MOST_PRINTED = "your code", 5000


class _Printed(io.StringIO):
    """An endless loop that prints must not fill the memory."""

    def write(self, text: str) -> int:
        return super().write(text[: max(0, _MOST_PRINTED - self.tell())])


def run(name: str, code: str, earlier: str) -> dict[str, Any]:
    """`earlier` holds the lesson's earlier answers, which this one may call."""
    names: dict[str, Any] = {"np": np, "maths": maths, "course": course}
    linecache.cache[_FILE] = (len(code), None, code.splitlines(keepends=True), _FILE)
    feedback, error = None, ""
    with redirect_stdout(printed := _Printed()):
        try:
            exec(earlier, names)
            exec(compile(code, _FILE, "exec"), names)
            if not callable(names.get(name)):
                raise NameError(f"There is no function {name}. Keep the line `def {name}(...):`.")
            # The page has the hints beneath the editor already.
            feedback = course.check(names[name], replace(course.EXERCISES[name], hints=()))
        except BaseException as stop:  # exit() too
            error = "".join(traceback.format_exception_only(stop))
    return {
        "passed": bool(feedback),
        "printed": printed.getvalue() + error,
        "html": "" if feedback is None else feedback._repr_html_(),
    }
