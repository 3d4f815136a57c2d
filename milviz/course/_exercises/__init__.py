"""Every exercise of the course, by the name of the function that the student writes."""

import tomllib
from pathlib import Path
from typing import Any

from milviz.course._exercises import _solutions
from milviz.course._exercises._cases import CASES
from milviz.course._exercises._exercise import Exercise, Slip

__all__ = ["EXERCISES", "Exercise", "Slip"]


def _exercise(name: str, hints: list[str], mistakes: list[dict[str, Any]]) -> Exercise:
    solution = getattr(_solutions, name)
    slips = {m["say"]: Slip(solution, ((m["right"], m["wrong"]),)) for m in mistakes}
    return Exercise(solution, CASES[name], slips, hints)


_WORDS = tomllib.loads(Path(__file__).with_name("exercises.toml").read_text(encoding="utf-8"))
EXERCISES = {name: _exercise(name, **words) for name, words in _WORDS.items()}
