"""Code cells as HTML."""

import re
from typing import Any

from milviz.course import EXERCISES, coloured, prose, solution
from milviz.site._sweep import EXPLORER

# These calls only put words on the page, so a reader has no use for them.
_FURNITURE = re.compile(r"course\.(quiz|colour_key|source)\([^\n]*\)")
_IMPORTS = re.compile(r"((from [\w.]+ )?import ([\w., ]+|\([\w,\s]+\))\n+)+")
_EXERCISE = re.compile(r"(.*# Your code here.*?)\s*course\.check\((\w+)\)", re.DOTALL)


def code_cell(cell: Any, position: int, results: list[str], live: bool) -> str:
    """Its code in a box, which a live page makes into an editor; and then its stored results."""
    source = cell.source.strip()
    if not source or _FURNITURE.fullmatch(source):
        return "".join(results)
    about = f'data-position="{position}"'
    more = ""
    if found := exercise_in(cell):
        source, name = found
        about += f' data-exercise="{name}"'
        more = _help(name)
        results = []
    ends_in_a_check = source.rpartition("\n")[2].startswith("course.check(")
    kind = "cell exercise" if found or ends_in_a_check else "cell"
    if cell.metadata.get("runs"):
        about += f' data-results="{len(results)}"'
    elif live:
        more += '<p class="stored">To change and run this cell, you need the notebook.</p>'
    box = f'<div class="{kind}" {about}>{listing(source)}{more}</div>{"".join(results)}'
    if _IMPORTS.fullmatch(source + "\n"):
        return f'<details class="imports"><summary>Imports</summary>{box}</details>'
    return box


def exercise_in(cell: Any) -> tuple[str, str] | None:
    """The stub and the name of one of the course's exercises."""
    found = _EXERCISE.fullmatch(cell.source.strip())
    return (found[1], found[2]) if found and found[2] in EXERCISES else None


def explorer_in(cell: Any) -> dict[str, Any] | None:
    shown = (output.get("data", {}).get(EXPLORER) for output in cell.get("outputs", ()))
    return next(filter(None, shown), None)


def listing(code: str) -> str:
    lines = (f'<span class="line">{line}\n</span>' for line in coloured(code).rstrip().split("\n"))
    return f'<pre class="code"><code>{"".join(lines)}</code></pre>'


def _help(name: str) -> str:
    """An exercise's hints and a solution, folded."""
    folds = {f"Hint {n}": f"<p>{prose(h)}</p>" for n, h in enumerate(EXERCISES[name].hints, 1)}
    folds["A solution"] = listing(solution(name).text)
    return "".join(f"<details><summary>{k}</summary>{body}</details>" for k, body in folds.items())
