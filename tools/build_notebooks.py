"""Rebuild the lessons and the homework from their Markdown: python -m tools.build_notebooks"""

import hashlib
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import jupytext
import nbformat

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
HOMEWORK = NOTEBOOKS.with_name("homework")
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def built(source: Path) -> str:
    """The text of the notebook. A cell keeps its id for as long as it keeps its text."""
    cells = jupytext.reads(source.read_text(encoding="utf-8"), fmt="md").cells
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]}{cell.source}".encode()).hexdigest()[:8]
        cell.metadata = {}
    if source.is_relative_to(HOMEWORK):
        _set_for_marking(cells)
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata=METADATA)) + "\n"


def _set_for_marking(cells: list[nbformat.NotebookNode]) -> None:
    """Tell nbgrader of each answer's cell, and that the next one carries its point."""
    for answer, test in pairwise(cells):
        if "# Your code here" in answer.source:
            name = re.findall(r"def (\w+)", answer.source)[0]
            answer.metadata["nbgrader"] = _role(name, solution=True)
            test.metadata["nbgrader"] = _role(f"{name}-test", grade=True, locked=True, points=1)


def _role(name: str, **role: int) -> dict[str, object]:
    unset = dict.fromkeys(["grade", "locked", "solution", "task"], False)
    return {"grade_id": name, "schema_version": 3} | unset | role


def targets() -> dict[Path, Path]:
    """Each source's notebook."""
    lessons = {s: NOTEBOOKS / f"{s.stem}.ipynb" for s in sorted(NOTEBOOKS.glob("source/*.md"))}
    sheets = sorted(HOMEWORK.glob("text/*.md"))
    return lessons | {s: HOMEWORK / "source" / s.stem / f"{s.stem}.ipynb" for s in sheets}


if __name__ == "__main__":
    for source, target in targets().items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(built(source), encoding="utf-8", newline="\n")
        print(target.name)
