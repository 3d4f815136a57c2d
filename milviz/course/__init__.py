"""What the lessons add to the library: quizzes, exercises that check themselves, and listings."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from milviz.course._card import prose as prose
from milviz.course._check import check, hint, solution
from milviz.course._exercises import EXERCISES as EXERCISES
from milviz.course._exercises import Exercise
from milviz.course._key import colour_key
from milviz.course._pictures import draw
from milviz.course._project import as_file, borrow, failing, unwritten
from milviz.course._quiz import quiz
from milviz.course._source import coloured as coloured
from milviz.course._source import source

if TYPE_CHECKING:
    from milviz.charts import seed_chart
    from milviz.course._seeds import over_seeds

__all__ = [
    "Exercise",
    "as_file",
    "borrow",
    "check",
    "colour_key",
    "draw",
    "failing",
    "hint",
    "over_seeds",
    "quiz",
    "seed_chart",
    "solution",
    "source",
    "unwritten",
]
# These load on first use: a web page checks exercises without pandas, plotly and scikit-learn.
_HEAVY = {"over_seeds": "milviz.course._seeds", "seed_chart": "milviz.charts"}


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module 'milviz.course' has no attribute {name!r}")
    return resolve_name(f"{_HEAVY[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
