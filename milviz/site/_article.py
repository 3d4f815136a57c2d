"""One lesson, already run, as the parts of an article."""

import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from PIL import Image

from milviz.drawing import mathml
from milviz.site._cells import code_cell, exercise_in, explorer_in
from milviz.site._glossary import Entry, with_terms

# A comment after a paragraph or list gives it other words on a page, or says where it can be done.
_BLOCK = r"(?m)^((?:[^\n]+\n)+?)"
_ON_A_PAGE = re.compile(_BLOCK + r"<!-- on a page:([^>]*)-->")
_IN_THE_NOTEBOOK = re.compile(_BLOCK + r"<!-- needs the notebook -->")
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

_FRAME_SIZE = (1200, 645)
# A lesson opens with "# 03 · Title", then its question in bold, then its picture.
_OPENING = re.compile(
    r"# +(?:(?P<number>\d+) · )?(?P<title>[^\n]+)\s*"
    r"(?:\*\*(?P<question>[^*]+)\*\*(?:\n\n|$))?"
    r"(?:!\[(?P<alt>[^\]]*)\]\((?P<picture>[^):]+)\))?"
)


def _formula(tex: str, options: dict[str, Any]) -> str:
    return mathml(tex, "block" if options["display_mode"] else "inline")


_MARKDOWN = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "strikethrough", "smartquotes"])
    .use(dollarmath_plugin, renderer=_formula, double_inline=True, allow_labels=False)
    .use(anchors_plugin, min_level=2)
)


@dataclass
class Article:
    page: str
    title: str
    number: str = ""
    question: str = ""
    picture: str = ""
    alt: str = ""
    body: str = ""
    sheet: str = ""
    sections: list[tuple[str, str]] = field(default_factory=list)  # each one's id and HTML
    images: dict[str, bytes] = field(default_factory=dict)  # by their place in the site
    terms: set[Entry] = field(default_factory=set)  # that have been given their definitions

    @property
    def pictures_a_frame(self) -> bool:
        """Whether the picture is a saved frame, whose left panel makes the better thumbnail."""
        if not self.picture.endswith(".png"):
            return False
        return Image.open(io.BytesIO(self.images[unquote(self.picture)])).size == _FRAME_SIZE


def article(
    lesson: Path, cells: Sequence[Any], published: Collection[str], live: bool = False
) -> Article:
    """`published` names the notebooks that have a page, and so can be linked to."""
    made = Article(f"{lesson.stem}.html", lesson.stem)
    for position, cell in enumerate(cells):
        if cell.cell_type == "code":
            made.body += code_cell(cell, position, live)
            if live and "course.check(" in cell.source and _KEPT not in made.body:
                made.body += _KEPT
        elif cell.cell_type == "markdown":
            text = cell.source if position else _take_opening(made, cell.source, lesson)
            text = _for_a_page(text, cells[position + 1 : position + 2])
            made.body += _prose(made, text, lesson, published)
    if found := _SHEET.search(made.body):
        made.sheet = found[1].replace('href="#', f'href="{quote(made.page)}#')
        made.body = made.body.replace(found[0], found[1] + _TO_THE_SHEET)
    return made


def _for_a_page(text: str, following: Sequence[Any]) -> str:
    """The words just before an explorer or an exercise say what to do in it, so they are marked."""
    text = _ON_A_PAGE.sub(r"\2", text)
    text = _IN_THE_NOTEBOOK.sub(lambda found: _marked(found[1], "notebook"), text).rstrip()
    for cell in following:
        before, gap, last = text.rpartition("\n\n")
        shown = explorer_in(cell)
        if (shown or exercise_in(cell)) and not last.startswith(("#", "<", "```")):
            return (
                before
                + gap
                + _marked(last, "notebook" if shown and not shown["start"] else "python")
            )
    return text


def _marked(block: str, needs: str) -> str:
    label = f'<p class="eyebrow">{_NEEDS[needs]}</p>'
    return f'<div class="needs needs-{needs}">{label}\n\n{block}\n\n</div>\n'


def _take_opening(made: Article, text: str, lesson: Path) -> str:
    if not (found := _OPENING.match(text)):
        return text
    parts = found.groupdict("")
    made.number, made.title = parts["number"], parts["title"]
    made.question, made.alt = _MARKDOWN.renderInline(parts["question"]), parts["alt"]
    made.picture = parts["picture"] and _keep_image(made, parts["picture"], lesson)
    return text[found.end() :]


def _keep_image(made: Article, address: str, lesson: Path) -> str:
    source = lesson.parent / unquote(address)
    if not source.is_file():
        raise ValueError(f"{lesson.name} shows the picture {address}, which is not a file there.")
    name = f"milviz-files/{lesson.stem}-{len(made.images)}{source.suffix}"
    made.images[name] = source.read_bytes()
    return quote(name)


def _prose(made: Article, text: str, lesson: Path, published: Collection[str]) -> str:
    tokens = _MARKDOWN.parse(text)
    for before, token in pairwise(tokens):
        if before.type == "heading_open" and before.tag == "h2":
            made.sections.append((str(before.attrs["id"]), _MARKDOWN.renderInline(token.content)))
        if before.type == "paragraph_open":
            _define_terms(token.children or [], made.terms)
        for child in token.children or ():
            if child.type == "link_open":
                _point_at_page(child, published)
            elif child.type == "image" and not str(child.attrs["src"]).startswith("data:"):
                child.attrs["src"] = _keep_image(made, str(child.attrs["src"]), lesson)
    html: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    html = html.replace("<table>", '<div class="scrolls" tabindex="0"><table>')
    return html.replace("</table>", "</table></div>")


def _define_terms(words: list[Token], met: set[Entry]) -> None:
    """Not in a link, which has its own use for a click."""
    in_a_link = False
    for token in words:
        if token.type in ("link_open", "link_close"):
            in_a_link = token.type == "link_open"
        elif token.type == "text" and not in_a_link:
            token.type, token.content = "html_inline", with_terms(token.content, met)


def _point_at_page(link: Token, published: Collection[str]) -> None:
    """A link to a file that the site lacks becomes plain words."""
    address = urlsplit(str(link.attrs["href"]))
    path = address.path.removeprefix("./")
    if address.scheme or address.netloc:
        return
    if path and unquote(path) not in published:
        link.attrs = {"data-unpublished": unquote(path)}
    else:
        page = path and f"{path.removesuffix('.ipynb')}.html"
        link.attrs["href"] = page + (address.fragment and f"#{address.fragment.lower()}")
