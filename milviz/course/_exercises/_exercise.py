"""What an exercise is made of."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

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


@dataclass(frozen=True)
class Mistake:
    """One of the course's solutions with (right, wrong) edits to its text. Edits can be joined."""

    solution: Callable[..., Any]
    edits: tuple[tuple[str, str], ...]

    def __call__(self, *case: Any) -> Any:
        source, names = inspect.getsource(self.solution), dict(self.solution.__globals__)
        for right, wrong in self.edits:
            source = source.replace(right, wrong)
        exec(source, names)
        return names[self.solution.__name__](*case)
