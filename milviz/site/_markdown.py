"""A lesson's Markdown as HTML, read as JupyterLab reads it."""

import re
from collections.abc import Callable
from html import escape
from itertools import pairwise
from textwrap import shorten

from bs4 import BeautifulSoup
from bs4.element import NavigableString
from markdown_it import MarkdownIt
from markdown_it.token import Token
from math_core import LatexError
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.anchors.index import slugify
from mdit_py_plugins.tasklists import tasklists_plugin

from milviz.course import coloured
from milviz.site._formulas import Formulas
from milviz.site._glossary import Entry, with_terms

_FORMULA = re.compile(
    r"""
      ```.*?``` | ~~~.*?~~~ | <!--.*?--> | \w+://[^\s)"'>]+      # these hold no formula
    | (?P<ticks>`+) (?:(?!\n\n).)+? (?P=ticks)
    | (?P<dollar>\\{1,2}\$)
    | \$\$ (?P<block>.+?) \$\$
    | \\\\\[ (?P<bracketed>.+?) \\\\\]
    | (?P<environment> \\begin\{(?P<name>\w+\*?)\} .*? \\end\{(?P=name)\} )
    | \$ (?P<inline>(?:\\.|(?!\n\n)[^$\\])+?) \$
    | \\\\\( (?P<parenthesised>.+?) \\\\\)
    """,
    re.VERBOSE | re.DOTALL,
)
# Markdown would take a formula's | _ and * for its own, so a private letter stands in for it.
_FIRST_STAND_IN = 0x108000
_STAND_IN = re.compile("[\U00108000-\U0010ffff]")


def _highlight(code: str, language: str, _: str) -> str:
    return coloured(code) if language in ("python", "py", "ipython") else ""


_PARSER = (
    MarkdownIt("gfm-like", {"typographer": True, "highlight": _highlight})
    .enable("smartquotes")
    .use(tasklists_plugin)
    .use(anchors_plugin, max_level=6)
)
assert _PARSER.linkify
_PARSER.linkify.set({"fuzzy_link": False})  # or my_mil.py would be a site in Paraguay


class Markdown:
    """`report` is told of whatever the page cannot show."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._formulas = Formulas()
        self._found: list[re.Match[str]] = []
        self._terms: set[Entry] = set()  # that have been given their definitions

    def html(self, text: str) -> BeautifulSoup:
        tokens = _PARSER.parse(self._without_formulas(text))
        for before, token in pairwise(tokens):
            if before.type == "paragraph_open":
                _define_terms(token.children or [], self._terms)
        if any(token.info == "mermaid" for token in tokens):
            self._report("A Mermaid diagram is shown as its code. Use a picture of it.")
        page = self._with_formulas(_PARSER.renderer.render(tokens, _PARSER.options, {}))
        for table in page.find_all("table"):
            table.wrap(page.new_tag("div", attrs={"class": "scrolls", "tabindex": "0"}))
        for listing in page.select("pre:has(> code)"):
            listing.attrs |= {"class": "code", "tabindex": "0"}
        for target in page.select("[id]:not(svg *), a[name]"):  # as the links to them are written
            target["id"] = slugify(str(target.get("id") or target["name"]))
        return page

    def line(self, text: str) -> str:
        return str(self._with_formulas(_PARSER.renderInline(self._without_formulas(text))))

    def plain(self, text: str) -> str:
        """Text in which only the formulas are markup."""
        return str(self._with_formulas(escape(self._without_formulas(text))))

    def _without_formulas(self, text: str) -> str:
        def stand_in(found: re.Match[str]) -> str:
            if found.lastgroup == "dollar":
                return "\\$"
            if found.lastgroup in (None, "ticks"):
                return found[0]
            self._found.append(found)
            return chr(_FIRST_STAND_IN + len(self._found) - 1)

        return _FORMULA.sub(stand_in, text)

    def _with_formulas(self, html: str) -> BeautifulSoup:
        page = BeautifulSoup(html, "html.parser")
        for words in page.find_all(string=_STAND_IN):
            if type(words) is NavigableString and not words.find_parent(["code", "pre"]):
                typeset = _STAND_IN.sub(self._typeset, escape(words))
                words.replace_with(BeautifulSoup(typeset, "html.parser"))
        # Those that remain are in code or in attributes, where they stay as they were typed.
        html = _STAND_IN.sub(lambda letter: escape(self._formula_for(letter)[0]), str(page))
        return BeautifulSoup(html, "html.parser")

    def _formula_for(self, letter: re.Match[str]) -> re.Match[str]:
        return self._found[ord(letter[0]) - _FIRST_STAND_IN]

    def _typeset(self, letter: re.Match[str]) -> str:
        found = self._formula_for(letter)
        kind = "inline" if found.lastgroup in ("inline", "parenthesised") else "block"
        tex = found[found.lastgroup or 0]
        if found.string[: found.start()].rpartition("\n")[2].startswith(">"):  # in a quotation
            tex = tex.replace("\n>", "\n")
        try:
            return f'<span class="math {kind}">{self._formulas.mathml(tex, kind == "block")}</span>'
        except LatexError as error:
            reason = str(error).partition(": ")[2]
            self._report(f"The formula {shorten(found[0], 60)} is shown as its TeX. {reason}")
            return f"<code>{escape(found[0])}</code>"


def _define_terms(words: list[Token], met: set[Entry]) -> None:
    """Not in a link, which has its own use for a click."""
    in_a_link = False
    for token in words:
        if token.type in ("link_open", "link_close"):
            in_a_link = token.type == "link_open"
        elif token.type == "text" and not in_a_link:
            token.type, token.content = "html_inline", with_terms(token.content, met)
