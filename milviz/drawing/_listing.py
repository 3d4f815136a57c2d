"""The code beside the picture: functions cut into steps, each tied to the frames that show it."""

import inspect
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from milviz.drawing._packing import mathml

Step = dict[str, Any]  # the text that it `starts_at`, its `words`, and patterns of its `frames`


class Listing:
    """`source` is the functions' own text, and `shown` is what a player needs to show it."""

    def __init__(self, title: str, functions: dict[Callable[..., Any], list[Step]]) -> None:
        self.source = ""
        self.shown: dict[str, Any] = {"title": title, "steps": []}
        self._patterns: list[tuple[list[str], range]] = []
        self._found: dict[tuple[str, str], tuple[int, ...]] = {}
        for function, steps in functions.items():
            self.source += "\n\n" if self.source else ""
            self._add(function, steps)

    def _add(self, function: Callable[..., Any], steps: list[Step]) -> None:
        lines, first = inspect.getsource(function).splitlines(), self.source.count("\n") + 1
        self.source += "\n".join(lines) + "\n"
        starts = [_position(step["starts_at"], lines) for step in steps]
        for step, start, stop in zip(steps, starts, [*starts[1:], len(lines)], strict=True):
            self._patterns.append((step["frames"], range(first + start, first + stop)))
            python = lines[start:stop]
            if start == 0:  # the annotations, the defaults and the docstring are folded away
                names = ", ".join(inspect.signature(function).parameters)
                body = python[_position('"""', python) + 1 :]
                python = [f"def {function.__name__}({names}):", *body]
            parts = enumerate(step["words"].split("$"))
            words = [mathml(part) if i % 2 else part for i, part in parts]
            self.shown["steps"].append({"line": first + start, "python": python, "words": words})

    def lines_of(self, phase: str, name: str) -> tuple[int, ...]:
        """The lines of `source`, from 1, that a frame is about."""
        if (phase, name) not in self._found:  # a drag asks again and again
            self._found[phase, name] = tuple(
                line
                for patterns, lines in self._patterns
                if any(pattern == phase or fnmatchcase(name, pattern) for pattern in patterns)
                for line in lines
            )
        return self._found[phase, name]


def _position(text: str, lines: list[str]) -> int:
    return [text in f"{line}\n" for line in lines].index(True)
