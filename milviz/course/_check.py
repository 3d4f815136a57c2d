"""Try a student's function, and say what is probably wrong with it."""

import copy
import inspect
import textwrap
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import permutations
from typing import Any

import numpy as np

from milviz._parameters import one_of
from milviz._words import count
from milviz.course._card import Card, heading, prose
from milviz.course._exercises import EXERCISES
from milviz.course._exercises._exercise import Case, Exercise, Slip
from milviz.course._overlays import overlay
from milviz.course._source import listing

Function = Callable[..., Any]


class Feedback(Card):
    """True only if the function passed."""

    def __bool__(self) -> bool:
        return self.kind == "passed"


def check(function: Function, exercise: Exercise | str | None = None) -> Feedback:
    """Try `function` on several inputs; the result is true only if it passed.

    `exercise` is your own, or the name of one of the course's; by default, the function's name.

    Attributes
    ----------
    text : of the result, here and from `hint`, `solution`, `quiz` and `source`: its plain words.
    """
    if not callable(function):
        raise ValueError("check takes your function itself, without brackets: check(vlad_sum).")
    exercise = _exercise(function if exercise is None else exercise)
    name, cases = getattr(function, "__name__", exercise.name), exercise.cases
    right = [_outcome(exercise.solution, case) for case in cases]
    for index, outcome in enumerate(right):
        if outcome is None or isinstance(outcome, Exception):
            raise ValueError(
                f"The solution must return an answer for every case, but gives {outcome!r} for "
                f"case {index}. Each case is a tuple of its arguments."
            )
    yours = [_outcome(function, case) for case in cases]
    offer, folded = _help(exercise)
    if all(outcome is None or outcome is ... for outcome in yours):
        waiting = f"Make it `return` its answer, then run this cell again. {offer}"
        return _feedback("plain", f"`{name}` returns nothing yet", waiting, folded)

    wrong = [i for i in range(len(cases)) if not _same(yours[i], right[i])]
    shown = wrong[0] if wrong else 0
    is_ours = any(exercise.solution is ours.solution for ours in EXERCISES.values())
    picture = overlay(exercise.name if is_ours else "", cases[shown], yours[shown], right[shown])
    if not wrong:
        compare = f' Compare it with `course.solution("{exercise.name}")`.' if offer else ""
        done = f"It agrees on all {count(len(cases), 'input')}.{compare}"
        return _feedback("passed", f"✓ `{name}` is right", done, picture)

    diagnosis = _named_mistakes(exercise, yours, wrong) or _symptom(yours[shown], right[shown])
    evidence = _evidence(exercise, cases[shown], yours[shown], right[shown])
    more = f'<pre tabindex="0">{escape(evidence)}</pre>{picture}<p>{prose(offer)}</p>{folded}'
    title = f"✗ `{name}` is wrong on {len(wrong)} of {count(len(cases), 'input')}"
    return _feedback("failed", title, diagnosis, more)


def hint(exercise: Exercise | str | Function) -> Card:
    """A first hint for an exercise, with stronger ones folded under it."""
    found = _exercise(exercise)
    first, *others = found.hints or ["This exercise has none."]
    return Card(**vars(_feedback("plain", f"A hint for `{found.name}`", first, _folded(others))))


def solution(exercise: Exercise | str | Function) -> Card:
    """One way to write an exercise's function."""
    found = _exercise(exercise)
    code = textwrap.dedent(inspect.getsource(found.solution))
    if EXERCISES.get(found.name) is found:  # a notebook lacks the names in our annotations
        parameters = ", ".join(inspect.signature(found.solution).parameters)
        code = f"def {found.name}({parameters}):\n" + code.partition(":\n")[2]
    return listing(f"One way to write `{found.name}`", code)


def _exercise(given: Exercise | str | Function) -> Exercise:
    if isinstance(given, Exercise):
        return given
    name = getattr(given, "__name__", given)
    return EXERCISES[one_of("Without an Exercise of your own, the name", name, tuple(EXERCISES))]


def _feedback(kind: str, title: str, message: str, more: str) -> Feedback:
    return Feedback(kind, f"{heading(title)}<p>{prose(message)}</p>{more}", f"{title}\n{message}")


def _help(exercise: Exercise) -> tuple[str, str]:
    """How to ask for it; or, since a user's exercise cannot be asked for by name, its hints."""
    if EXERCISES.get(name := exercise.name) is not exercise:
        return "", _folded(exercise.hints, "A hint")
    return (
        f'For help, run `course.hint("{name}")` or `course.solution("{name}")` in a new cell.',
        "",
    )


def _folded(hints: Sequence[str], title: str = "A stronger hint") -> str:
    return "".join(f"<details><summary>{title}</summary><p>{prose(h)}</p></details>" for h in hints)


def _outcome(function: Function, case: Case) -> Any:
    """An array of floats if the result can be one; otherwise the result, or the exception."""
    with warnings.catch_warnings(action="ignore"):
        try:
            result = function(*copy.deepcopy(case))
        except Exception as error:
            return error
        try:
            is_numeric = np.asarray(result).dtype.kind in "biuf"
            return np.asarray(result, dtype=float) if is_numeric else result
        except (TypeError, ValueError):
            return result


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.dtype == b.dtype == float:
        return a.shape == b.shape and np.allclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=True)
    if isinstance(a, Exception):
        return type(a) is type(b)
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and _same([a[key] for key in b], list(b.values()))
    if all(isinstance(one, list | tuple) or getattr(one, "ndim", 0) for one in (a, b)):
        parts = ([_outcome(lambda part: part, (part,)) for part in one] for one in (a, b))
        return len(a) == len(b) and all(map(_same, *parts))
    return not isinstance(a, np.ndarray) and not isinstance(b, np.ndarray) and bool(a == b)


def _named_mistakes(exercise: Exercise, yours: list[Any], wrong: list[int]) -> str:
    """The mistake, or two, that give these very results; else one that gives some of them."""
    suspects = dict(exercise.mistakes)
    for (one, a), (other, b) in permutations(exercise.mistakes.items(), 2):
        if isinstance(a, Slip) and isinstance(b, Slip):
            suspects[f"Two things. {one} {other}"] = Slip(a.solution, a.edits + b.edits)
    runs = not all(isinstance(outcome, Exception) for outcome in yours)
    for message, mistaken in suspects.items():
        if runs and all(map(_same, yours, (_outcome(mistaken, case) for case in exercise.cases))):
            return message
    for message, mistaken in exercise.mistakes.items():
        for own, case in ((yours[i], exercise.cases[i]) for i in wrong):
            is_finite = getattr(own, "dtype", None) == np.float64 and np.isfinite(own).all()
            # One whole number may agree by chance.
            if is_finite and (own.size > 1 or own % 1) and _same(own, _outcome(mistaken, case)):
                return f"{message} Something else is wrong too: mend this, and check again."
    return ""


def _symptom(yours: Any, right: Any) -> str:
    if isinstance(yours, Exception):
        own_lines = traceback.extract_tb(yours.__traceback__)[1:]
        where = f" at `{own_lines[0].line}`" if own_lines and own_lines[0].line else ""
        return f"It stopped{where} with {type(yours).__name__}: {yours}"
    if _described(yours) != _described(right):
        return f"It should return {_described(right)}, but returns {_described(yours)}."
    if isinstance(yours, np.ndarray) and yours.dtype == float and not np.isfinite(yours).all():
        return "The result holds nan or inf. Look for a division by zero or the root of a negative."
    return "The numbers differ. Work through this input by hand, and print each step beside yours."


def _described(outcome: Any) -> str:
    if not isinstance(outcome, np.ndarray):
        return "nothing" if outcome is None else f"a {type(outcome).__name__}"
    return f"an array of shape {outcome.shape}" if outcome.ndim else "one number"


def _evidence(exercise: Exercise, case: Case, yours: Any, right: Any) -> str:
    names = inspect.signature(exercise.solution).parameters
    rows = [*zip(names, case, strict=False), ("yours", yours), ("right", right)]
    width = max(len(name) for name, _ in rows)
    lines = [f"{name:>{width}} = {_short(value)}" for name, value in rows]
    return "\n".join([*lines[:-2], "", *lines[-2:]])


def _short(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value[:12]))}{', ...' if len(value) > 12 else ''}]"
    if isinstance(value, np.ndarray):
        return _short(value.tolist())
    return f"{value:.4g}" if isinstance(value, float) else repr(value)[:200]
