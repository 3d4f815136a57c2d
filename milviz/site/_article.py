"""One lesson, already run, as the parts of an article."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from milviz.site._addresses import Addresses
from milviz.site._cells import code_cell, exercise_in, explorer_in
from milviz.site._markdown import Markdown
from milviz.site._outputs import Outputs

# A comment after a paragraph or list gives it other words on a page, or says where it can be done.
_BLOCK = r"(?m)^((?:[^\n]+\n)+?)"
_ON_A_PAGE = re.compile(_BLOCK + r"<!-- on a page:([^>]*)-->")
_IN_THE_NOTEBOOK = re.compile(_BLOCK + r"<!-- needs the notebook -->")
# A formula belongs to the sentence before it, and code and formulas may hold blank lines.
_NEW_PARAGRAPH = re.compile(
    r"(?s)```.*?```|\$\$.*?\$\$|\\begin\{.*?\\end\{|(\n\n)(?!\s*(?:\$\$|\\begin))"
)
_NEEDS = {
    "python": "Needs the live site or the notebook",
    "notebook": "Needs the notebook",
}

# The part of a lesson between these comments is also a page of its own, to print and keep.
_SHEET = re.compile(r"(?s)<!-- sheet -->(.*?)<!-- end of sheet -->")
SHEET_PAGE = "which-method.html"
_TO_THE_SHEET = f'<p><a href="{SHEET_PAGE}">Keep the steps and the table, on one page.</a></p>'

_KEPT = (
    '<p class="aside kept">Your browser keeps your code. Safari clears it after a week without a '
    'visit, so <a href="#download">download the notebook</a> to keep a copy.</p>'
)

# A lesson opens with "# 03 · Title", then its question in bold, then its picture.
_OPENING = re.compile(
    r"# +(?:(?P<number>\d+) · )?(?P<title>[^\n]+)\s*"
    r"(?:\*\*(?P<question>[^*]+)\*\*(?:\n\n|$))?"
    r"(?:!\[(?P<alt>[^\]]*)\]\((?P<picture>[^):\"]+)\))?"
)


@dataclass
class Article:
    page: str
    title: str
    heading: str  # the title as HTML
    number: str = ""
    question: str = ""
    picture: str = ""
    alt: str = ""
    body: str = ""
    sheet: str = ""
    sections: list[tuple[str, str]] = field(default_factory=list)  # each one's id and HTML
    files: dict[str, bytes] = field(default_factory=dict)  # by their place in the site
    linked: list[str] = field(default_factory=list)  # the files that are there for a link
    unshown: list[str] = field(default_factory=list)  # what the page cannot show, with its cell


def article(
    lesson: Path, cells: Sequence[Any], published: Collection[str], live: bool = False
) -> Article:
    """`published` names the notebooks that have a page, and so can be linked to."""
    made = Article(f"{lesson.stem}.html", lesson.stem, escape(lesson.stem))
    reports: list[str] = []
    markdown, addresses = Markdown(reports.append), Addresses(lesson, published, reports.append)
    outputs = Outputs(markdown, addresses, reports.append, live)
    for position, cell in enumerate(cells):
        if cell.cell_type == "code":
            made.body += code_cell(cell, position, outputs.of(cell), live)
            if live and "course.check(" in cell.source and _KEPT not in made.body:
                made.body += _KEPT
        elif cell.cell_type == "markdown":
            text = cell.source
            if position == 0:
                text = _take_opening(made, text, markdown, addresses)
            page = markdown.html(_for_a_page(text, cells[position + 1 : position + 2]))
            made.body += addresses.rewrite(page, cell.get("attachments", {}))
            made.sections += [(str(h["id"]), h.decode_contents()) for h in page.select("h2[id]")]
        elif cell.source.strip():
            reports.append("A raw cell is left out. To show it, make it a Markdown cell.")
        where = f"{lesson.name}, cell {position + 1}"
        made.unshown += [f"{where}: {report}" for report in dict.fromkeys(reports)]
        reports.clear()
    made.files, made.linked = addresses.files, addresses.linked
    if found := _SHEET.search(made.body):
        made.sheet = found[1].replace('href="#', f'href="{quote(made.page)}#')
        made.body = made.body.replace(found[0], found[1] + _TO_THE_SHEET)
    return made


def _for_a_page(text: str, following: Sequence[Any]) -> str:
    """The words just before an explorer or an exercise say what to do in it, so they are marked."""
    text = _ON_A_PAGE.sub(r"\2", text)
    text = _IN_THE_NOTEBOOK.sub(lambda found: _marked(found[1], "notebook"), text).rstrip()
    for cell in following:
        start = max((gap.end() for gap in _NEW_PARAGRAPH.finditer(text) if gap[1]), default=0)
        before, last = text[:start], text[start:]
        shown = explorer_in(cell)
        if (shown or exercise_in(cell)) and not last.startswith(("#", "<", "```")):
            return before + _marked(last, "notebook" if shown and not shown["start"] else "python")
    return text


def _marked(block: str, needs: str) -> str:
    label = f'<p class="eyebrow">{_NEEDS[needs]}</p>'
    return f'<div class="needs needs-{needs}">{label}\n\n{block}\n\n</div>\n'


def _take_opening(made: Article, text: str, markdown: Markdown, addresses: Addresses) -> str:
    if not (found := _OPENING.match(text)):
        return text
    parts = found.groupdict("")
    made.number, made.title, made.alt = parts["number"], parts["title"], parts["alt"]
    made.heading, made.question = markdown.plain(made.title), markdown.line(parts["question"])
    made.picture = parts["picture"] and addresses.picture(parts["picture"])
    return text[found.end() :]
