"""Run a lesson's cells as its page would, and mark those that give what the notebook gave."""

import math
import re
from html import unescape
from typing import Any

from milviz.site._cells import exercise_in, explorer_in
from milviz.site._runtime import Runtime, tried

_NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
# Times, white space and the size of an integer differ between two Pythons that agree.
_INCIDENTAL = re.compile(r"(?:CPU times|Wall time):.*|\s|(?<=np\.int)\d+|, dtype=int\d+")
_FRAMES = re.compile(r'<script type="application/json">(.*?)</script>', re.DOTALL)
_MARKUP = re.compile(r"<(style|script)\b.*?</\1>|<[^>]*>", re.DOTALL)


def try_in_a_page(cells: list[Any], python: Runtime) -> None:
    """Mark the cells that run there. An explorer that has no scene is opened by its cell."""
    # A page checks one of the course's exercises only when the reader asks.
    sources = [(exercise_in(cell) or [cell.source])[0] for cell in cells]
    runs = [(cell.source, sources[:i]) for i, cell in enumerate(cells)]
    for cell, page in zip(cells, tried(python, runs), strict=True):
        cell.metadata["runs"] = bool(page.get("shows")) and _agrees(page, cell)
        if cell.metadata["runs"] and (shown := explorer_in(cell)) and not shown["start"]:
            shown["start"] = page["start"]


def _agrees(page: dict[str, Any], cell: Any) -> bool:
    printed = "".join(output.text for output in cell.outputs if output.get("name") == "stdout")
    results = [output.data for output in cell.outputs if "data" in output]
    if len(results) > 1:  # a page shows only the last expression
        return False
    result = results[0] if results else {}
    if page["shows"] == "text":
        printed += result.get("text/plain", "")
    expected, found = (_INCIDENTAL.sub("", text) for text in (printed, page["printed"]))
    if page["shows"] in ("explorer", "player"):  # drawing one may run the lesson's code again
        expected = expected[: len(found)]
    if expected != found:
        return False
    html = result.get("text/html", "")
    match page["shows"]:
        case "explorer":
            shown = explorer_in(cell)
            scene = shown and (shown["start"] or {}).get("scene", "")
            return shown is not None and _is_close(scene or "", page["start"].get("scene", ""))
        case "player":
            return _is_close(*("".join(_FRAMES.findall(one)) for one in (html, page["html"])))
        case "html":
            return _words(html) == _words(page["html"])
    return result.keys() <= {"text/plain"}


def _words(html: str) -> str:
    """Without the advice on asking for a hint, which a page has beneath the editor."""
    words = re.sub(r"For help, run .*? in a new cell\.", "", unescape(_MARKUP.sub("", html)))
    return _INCIDENTAL.sub("", words)


def _is_close(one: str, other: str) -> bool:
    """The same text, but for rounding in the numbers that place the marks."""
    ours, theirs = _NUMBER.split(one), _NUMBER.split(other)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-3, abs_tol=1e-3)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )
