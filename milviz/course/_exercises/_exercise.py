"""What an exercise is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from milviz._types import Floats
from milviz.course._overlays import Picture

Case = tuple[Any, ...]


@dataclass(frozen=True)
class Exercise:
    """What `check` compares a student's function with.

    Parameters
    ----------
    solution : a right answer. Its name is the exercise's, and `solution` shows its source.
    cases : a tuple of arguments for each try, the easiest to follow by hand first.
    mistakes : from what to say, to a wrong function whose results give that mistake away.
    hints : sentences, the gentlest first.
    """

    solution: Callable[..., Any]
    cases: Sequence[Case]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    hints: Sequence[str] = ()
    picture: Picture | None = None

    def __post_init__(self) -> None:
        if not callable(self.solution):
            raise ValueError("solution must be a function, without brackets after its name.")
        cases = list(self.cases) if isinstance(self.cases, Iterable) else []
        if not cases:
            raise ValueError("cases must list a tuple of arguments for each try: [(bag,), ...].")
        if not isinstance(self.mistakes, Mapping) or not all(map(callable, self.mistakes.values())):
            raise ValueError('mistakes must map words to wrong functions: {"You summed.": sum}.')
        vars(self)["cases"] = [case if isinstance(case, tuple) else (case,) for case in cases]
        vars(self)["hints"] = [self.hints] if isinstance(self.hints, str) else list(self.hints)

    @property
    def name(self) -> str:
        return getattr(self.solution, "__name__", "solution")


def floats(*entries: Any) -> Floats:
    return np.array(entries, dtype=float)


def scattered(*shape: int) -> Floats:
    """Arbitrary short numbers, the same every time."""
    return np.random.default_rng(shape).normal(0, 2, shape).round(1)


# The bag and the codebook that the lessons work through by hand.
FIVE_POINTS = floats([1, 1], [2, 0], [1, -1], [4, 1], [7, 3])
TWO_CENTROIDS = floats([0, 0], [6, 0])
