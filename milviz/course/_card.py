"""The box that quizzes, feedback and listings are shown in. It needs no script and no kernel."""

import re
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path

from milviz._palette import CSS_VARIABLES


@dataclass(frozen=True, repr=False)
class Card:
    """`body` is HTML; `text` says the same where HTML cannot be shown."""

    kind: str
    body: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # JupyterLab would otherwise take Enter for itself, and MathJax any pair of dollar signs.
        return (
            f"<style>{_stylesheet()}</style>"
            f'<div class="milviz-card milviz-{self.kind} mathjax_ignore" '
            f'data-lm-suppress-shortcuts="true">{self.body}</div>'
        )


def prose(text: str) -> str:
    """Text as HTML, with whatever is between backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False))


def heading(text: str) -> str:
    return f'<p class="milviz-heading"><b>{prose(text)}</b></p>'


@cache
def _stylesheet() -> str:
    rules = Path(__file__).with_name("card.css").read_text(encoding="utf-8")
    return f".milviz-card{{{CSS_VARIABLES}}}" + re.sub(r"\s+", " ", rules)
