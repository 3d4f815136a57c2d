"""Quizzes. Each option is a folded <details>, so choosing one needs neither script nor style."""

import json
import os
import re
import tomllib
from functools import cache
from html import escape, unescape
from itertools import chain
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from milviz._parameters import one_of
from milviz.course._card import Card, heading, prose

_FOLDER = Path(__file__).with_name("quizzes")
# Where releases without ids stored each question's answers. quiz.js reads it. Never change it.
_RELEASED = json.loads((_FOLDER / "released.json").read_bytes())
_HEADINGS = {
    "predict": "Predict: commit to an answer before you go on",
    "predict-again": "Predict again: commit to an answer before you go on",
    "by-hand": "By hand: work it out on paper, then choose",
}


class Option(NamedTuple):
    text: str
    is_right: bool
    why: str


class Question(NamedTuple):
    id: str  # such as "03-quiz/hinge", or empty
    text: str
    options: list[Option]
    was: dict[str, str]  # from words that were changed, to what stood there before


def quiz(name: str | os.PathLike[str], part: str | None = None) -> Card:
    """The course's questions called `name`, such as "03-predict", or those in a .toml file.

    `part` chooses one of a file's tables, such as "predict". Choosing an option explains it.
    """
    if isinstance(name, os.PathLike) or str(name).lower().endswith(".toml"):
        parts = _read(Path(name).expanduser())
        parts = parts if part is None else {part: parts[one_of("part", part, parts)]}
    else:
        name = one_of("name, unless it is that of a .toml file,", name, tuple(quizzes()))
        parts = {name.partition("-")[2]: quizzes()[name]}
    body = "".join(
        heading(_HEADINGS.get(kind, "Quiz: choose an answer to see why"))
        + "".join(map(_as_html, questions))
        for kind, questions in parts.items()
    )
    every = list(chain(*parts.values()))
    return Card("quiz", body + _earlier_text(body, every), "\n\n".join(map(_as_text, every)))


def _earlier_text(body: str, questions: list[Question]) -> str:
    """Without ids, answers are kept under the card's text, so quiz.js must know what that was."""
    now = before = unescape(re.sub(r"<[^>]*>", "", body))
    for question in questions:
        for new, old in question.was.items():
            before = before.replace(new, old)
    return "" if before == now else f'<span hidden data-was="{escape(before)}"></span>'


@cache
def quizzes() -> dict[str, list[Question]]:
    """The table [[predict]] of quizzes/03.toml is the quiz "03-predict"."""
    paths = sorted(_FOLDER.glob("*.toml"))
    return {f"{p.stem}-{part}": questions for p in paths for part, questions in _read(p).items()}


def _read(path: Path) -> dict[str, list[Question]]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path.name} must be TOML, saved as UTF-8: {error}") from None
    if not tables or not all(isinstance(part, list) and part for part in tables.values()):
        raise ValueError(f"{path.name} must hold only questions, each under a line [[quiz]].")
    parts: dict[str, list[Question]] = {part: [] for part in tables}
    for part, questions in parts.items():
        for n, table in enumerate(tables[part], 1):
            where = f"{path.name}, question {n} of [[{part}]]"
            new = _question(table, f"{path.stem}-{part}", where)
            if new.id and any(new.id == other.id for other in questions):
                raise ValueError(f"{where} must have an id of its own: {table['id']!r} is taken.")
            questions.append(new)
    return parts


def _question(table: Any, quiz_name: str, where: str) -> Question:
    try:
        options = [
            Option(str(o["right" if "right" in o else "wrong"]), "right" in o, str(o["why"]))
            for o in table["options"]
        ]
        full_id = f"{quiz_name}/{table['id']}" if "id" in table else ""
        question = Question(full_id, str(table["ask"]), options, {**table.get("was", {})})
    except (KeyError, TypeError):
        raise ValueError(
            f'{where} must have ask = "..." and a list of options, each {{ right = "...", '
            'why = "..." } or { wrong = "...", why = "..." }.'
        ) from None
    if sum(option.is_right for option in options) != 1 or not 2 <= len(options) <= 26:
        raise ValueError(f"{where} must have 2 to 26 options, of which exactly one is right.")
    return question


def _as_html(question: Question) -> str:
    options = "".join(
        f'<details class="milviz-{"right" if option.is_right else "wrong"}">'
        f"<summary><b>{letter}</b>&ensp;{prose(option.text)}</summary>"
        f'<p><b class="milviz-verdict">{"✓ Yes." if option.is_right else "✗ No."}</b> '
        f"{prose(option.why)}</p></details>"
        for letter, option in zip(ascii_uppercase, question.options, strict=False)
    )
    data = f'data-id="{escape(question.id)}" data-released="{_RELEASED.get(question.id, "")}"'
    return f'<div class="milviz-question" {data}><p>{prose(question.text)}</p>{options}</div>'


def _as_text(question: Question) -> str:
    lettered = zip(ascii_uppercase, question.options, strict=False)
    return "\n".join([question.text, *(f"  {letter}. {o.text}" for letter, o in lettered)])
