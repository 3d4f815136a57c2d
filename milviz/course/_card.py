"""The box that quizzes, feedback and listings are shown in. It needs no kernel."""

import re
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path

from milviz._palette import themed


@dataclass(frozen=True, repr=False)
class Card:
    """`body` is HTML; `text` says the same where HTML cannot be shown."""

    kind: str
    body: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        script = f"<script>{{{_part('quiz.js')}}}</script>" if self.kind == "quiz" else ""
        return (
            f"<style>{themed('.milviz-card')}{_part('card.css')}</style>"
            f'<div class="milviz-card milviz-{self.kind} mathjax_ignore">{self.body}</div>{script}'
        )


def prose(text: str) -> str:
    """Text as HTML, with whatever is between backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False))


def heading(text: str) -> str:
    return f'<p class="milviz-heading"><b>{prose(text)}</b></p>'


@cache
def _part(name: str) -> str:
    return re.sub(r"\s+", " ", Path(__file__).with_name(name).read_text(encoding="utf-8"))
