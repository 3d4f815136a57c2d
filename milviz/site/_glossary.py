"""The glossary, and its terms in a lesson. Run this module to copy it into docs/notation.md."""

import re
from functools import cache
from html import escape
from pathlib import Path
from typing import NamedTuple

_SOURCE = Path(__file__).with_name("glossary.md")
# The lessons use these words in several senses, so one definition would mislead.
_AMBIGUOUS = {
    *("bias", "block", "cell", "component", "label", "leak", "mean", "objective", "score"),
    *("similarity", "weight", "width", "precision", "recall", "representative", "seed"),
}


class Entry(NamedTuple):
    english: str
    chinese: str
    meaning: str

    @property
    def id(self) -> str:
        return "-".join(re.findall(r"\w+", self.english.lower()))


@cache
def glossary() -> tuple[str, list[Entry]]:
    """The words above the table, and its rows."""
    preface, table = _SOURCE.read_text(encoding="utf-8").split("\n\n")
    rows = (line.strip("| ").split(" | ") for line in table.splitlines()[2:])
    return preface, [Entry(*row) for row in rows]


@cache
def _terms() -> dict[str, Entry]:
    """Each entry under the names that a lesson may use: "fold" and "SVM" have one too."""
    terms = {}
    for entry in glossary()[1]:
        names = re.sub(r" †| \(.*\)", "", entry.english).split(", ")
        for name in names + re.findall(r"\(([A-Z]+|Voronoi cell)\)", entry.english):
            terms[name.lower()] = entry
    return {name: entry for name, entry in terms.items() if name not in _AMBIGUOUS}


def with_terms(text: str, met: set[Entry]) -> str:
    """Plain text as HTML. A term that is not yet in `met` carries its definition, and joins it."""
    longest_first = sorted(_terms(), key=len, reverse=True)
    names = "|".join(re.escape(name) for name in longest_first)

    def marked(found: re.Match[str]) -> str:
        entry = _terms()[found[1].lower()]
        if entry in met:
            return found[0]
        met.add(entry)
        about = " ".join(f'data-{key}="{escape(value)}"' for key, value in entry._asdict().items())
        return f'<span class="term" role="button" tabindex="0" {about}>{found[0]}</span>'

    pattern = rf"(?<![\w-])((?a:{names}))(?:e?s)?(?![\w-])"
    return re.sub(pattern, marked, escape(text, quote=False), flags=re.IGNORECASE)


def with_glossary(notation: str) -> str:
    """The text of docs/notation.md, whose last part is the glossary."""
    above, end_of_comment, _ = notation.rpartition("-->\n\n")
    return above + end_of_comment + _SOURCE.read_text(encoding="utf-8")


if __name__ == "__main__":
    page = Path(__file__).parents[2] / "docs" / "notation.md"
    page.write_text(with_glossary(page.read_text(encoding="utf-8")), encoding="utf-8")
