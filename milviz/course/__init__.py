"""What the lessons add to the library: quizzes, exercises that check themselves, and listings."""

from milviz.charts import seed_chart
from milviz.course._card import prose as prose
from milviz.course._check import check, hint, solution
from milviz.course._exercises import EXERCISES as EXERCISES
from milviz.course._exercises import Exercise
from milviz.course._key import colour_key
from milviz.course._quiz import quiz
from milviz.course._seeds import over_seeds
from milviz.course._source import source

__all__ = [
    "Exercise",
    "check",
    "colour_key",
    "hint",
    "over_seeds",
    "quiz",
    "seed_chart",
    "solution",
    "source",
]
