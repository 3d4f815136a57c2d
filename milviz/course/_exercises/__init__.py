"""Every exercise of the course, by the name of the function that the student writes."""

import tomllib
from pathlib import Path
from types import ModuleType

from milviz.course._exercises import _solutions, _stages
from milviz.course._exercises._cases import CASES
from milviz.course._exercises._exercise import Exercise, Mistake

__all__ = ["EXERCISES", "STAGES", "Exercise", "Mistake"]


def _read(file: str, solutions: ModuleType) -> dict[str, Exercise]:
    exercises = {}
    for name, words in tomllib.loads(Path(__file__).with_name(file).read_text("utf-8")).items():
        solution = getattr(solutions, name)
        mistakes = {
            m["say"]: Mistake(solution, ((m["right"], m["wrong"]),)) for m in words["mistakes"]
        }
        exercises[name] = Exercise(solution, CASES[name], mistakes, words["hints"])
    return exercises


STAGES = _read("stages.toml", _stages)
EXERCISES = _read("exercises.toml", _solutions) | STAGES
