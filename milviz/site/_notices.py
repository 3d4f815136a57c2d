"""The notices that other people's data must carry when a page shows it."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from nbformat.v4 import new_markdown_cell

_LOADS_BCCD = re.compile(r"""["']platelets["']""")


def notices(cells: Sequence[Any]) -> list[Any]:
    """The cells to add at the end of this lesson."""
    if not any(cell.cell_type == "code" and _LOADS_BCCD.search(cell.source) for cell in cells):
        return []
    licence = (Path(__file__).parent / "licences" / "BCCD.txt").read_text(encoding="utf-8")
    paragraphs = "".join(f"<p>{escape(part)}</p>" for part in licence.strip().split("\n\n"))
    folded = f"<details><summary>The licence of the real smears</summary>{paragraphs}</details>"
    return [new_markdown_cell(folded)]  # type: ignore[no-untyped-call]
