"""Try a student's function, and say what is probably wrong with it."""

import copy
import inspect
import sys
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import permutations
from typing import Any

import numpy as np

from milviz._parameters import one_of
from milviz.course._card import Card, heading, prose
from milviz.course._exercises import EXERCISES, STAGES
from milviz.course._exercises._exercise import Case, Exercise, Mistake
from milviz.course._overlays import overlay
from milviz.course._results import Function, flaw, outcome, rounding_error, same, sizes, wrong_type
from milviz.course._source import listing, used_by

_DIFFER = "The numbers differ. Work out this input by hand, and compare each step with your code."
_CHANGED = (
    "The result is right, but the code that calls your function may use that array again. "
    "Work on a `.copy()` of it."
)
_GIVE_POSITIONS = ("nearest_centroid", "move_prototypes", "fit_milis")


@dataclass(frozen=True, repr=False)
class Feedback(Card):
    """True only if the function passed. `evidence` is the input that failed, and both results."""

    evidence: str = ""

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
    right = [outcome(exercise.solution, case) for case in cases]
    for index, result in enumerate(right):
        if result is None or isinstance(result, Exception):
            raise ValueError(
                f"The solution must return an answer for every case, but gives {result!r} for "
                f"case {index}. Each case is a tuple of its arguments."
            )
    yours = [outcome(function, case) for case in cases]
    offer, folded = _help(exercise)
    if all(result is None or result is ... for result in yours):
        waiting = f"Make it `return` its answer, then run this cell again. {offer}"
        return _feedback("plain", f"`{name}` returns nothing yet", waiting, folded)

    errors = [rounding_error(exercise.solution, *pair) for pair in zip(cases, right, strict=True)]
    wrong = [i for i in range(len(cases)) if not same(yours[i], right[i], errors[i])]
    shown = wrong[0] if wrong else 0
    is_ours = any(exercise.solution is ours.solution for ours in EXERCISES.values())
    picture = overlay(exercise.name if is_ours else "", cases[shown], yours[shown], right[shown])
    if not wrong and is_ours and (fault := _type_or_argument_fault(function, exercise)):
        more = f"<p>{prose(offer)}</p>{folded}"
        what, remedy = fault
        return _feedback("failed", f"✗ `{name}` {what}", remedy, more)
    if not wrong:
        few = {1: "the one input that was tried", 2: "both inputs"}
        tried = few.get(len(cases), f"all {len(cases)} inputs")
        compare = f' Compare it with `course.solution("{exercise.name}")`.' if offer else ""
        return _feedback(
            "passed", f"✓ `{name}` is right", f"It agrees on {tried}.{compare}", picture
        )

    named = _earlier_fault(function, exercise) or _named_mistakes(exercise, yours, right, errors)
    diagnosis = named or flaw(yours[shown], right[shown]) or _DIFFER
    evidence = _evidence(exercise, cases[shown], yours[shown], right[shown])
    more = f'<pre tabindex="0">{escape(evidence)}</pre>{picture}<p>{prose(offer)}</p>{folded}'
    tried = f"{len(wrong)} of {len(cases)} inputs" if len(cases) > 1 else "this input"
    return _feedback("failed", f"✗ `{name}` is wrong on {tried}", diagnosis, more, evidence)


def hint(exercise: Exercise | str | Function) -> Card:
    """A first hint for an exercise, with stronger ones folded under it."""
    found = _exercise(exercise)
    first, *others = found.hints or ["This exercise has none."]
    card = _feedback("plain", f"A hint for `{found.name}`", first, _folded(others))
    return Card(card.kind, card.body, card.text)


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


def _feedback(kind: str, title: str, message: str, more: str, evidence: str = "") -> Feedback:
    body = f"{heading(title)}<p>{prose(message)}</p>{more}"
    return Feedback(kind, body, f"{title}\n{message}", evidence)


def _help(exercise: Exercise) -> tuple[str, str]:
    """How to ask for it; or, since a user's exercise cannot be asked for by name, its hints."""
    if EXERCISES.get(name := exercise.name) is not exercise:
        return "", _folded(exercise.hints, "A hint")
    if sys.platform == "emscripten":  # a web page has the hints beneath the editor
        return "", ""
    return (
        f'For help, run `course.hint("{name}")` or `course.solution("{name}")` in a new cell.',
        "",
    )


def _folded(hints: Sequence[str], title: str = "A stronger hint") -> str:
    return "".join(f"<details><summary>{title}</summary><p>{prose(h)}</p></details>" for h in hints)


def _type_or_argument_fault(function: Function, exercise: Exercise) -> tuple[str, str] | None:
    """What would make a later exercise fail for no fault of its own, and the remedy."""
    names = inspect.signature(exercise.solution).parameters
    for case in exercise.cases:
        given = copy.deepcopy(case)
        with warnings.catch_warnings(action="ignore"):
            yours, right = function(*given), exercise.solution(*copy.deepcopy(case))
        if fault := wrong_type(yours, right, exercise.name in _GIVE_POSITIONS):
            return "returns the wrong type", fault
        for name, now, before in zip(names, given, case, strict=True):
            if exercise.name in STAGES and not same(now, before):
                return f"changes `{name}`", _earlier_fault(function, exercise) or _CHANGED
    return None


def _earlier_fault(function: Function, exercise: Exercise) -> str:
    """An earlier answer's mistake must not be taken for one in this function."""
    yours = used_by(function)
    for name, ours in reversed(used_by(exercise.solution).items()):
        earlier = EXERCISES.get(name)
        is_an_answer = earlier and earlier.solution is ours and yours.get(name, ours) is not ours
        if is_an_answer and not check(yours[name], earlier):
            return f"It uses your `{name}`, which does not pass yet. Fix that one first."
    return ""


def _named_mistakes(
    exercise: Exercise, yours: list[Any], right: list[Any], errors: list[float]
) -> str:
    """The mistake, or two, that give these very results; else one that gives some of them."""
    suspects = dict(exercise.mistakes)
    for (one, a), (other, b) in permutations(exercise.mistakes.items(), 2):
        if isinstance(a, Mistake) and isinstance(b, Mistake):
            suspects[f"Two things. {one} {other}"] = Mistake(a.solution, a.edits + b.edits)

    def explains(mistaken: Function, i: int) -> bool:
        theirs = outcome(mistaken, case := exercise.cases[i])
        return same(yours[i], theirs, min(errors[i], rounding_error(mistaken, case, theirs)))

    every = range(len(yours))
    passed = [i for i in every if same(yours[i], right[i], errors[i])]
    if not all(isinstance(result, Exception) for result in yours):
        for message, mistaken in suspects.items():
            if all(explains(mistaken, i) for i in every):
                return message
    telling = [i for i in every if i not in passed and _is_telling(yours[i])]
    for message, mistaken in exercise.mistakes.items():
        if any(explains(mistaken, i) for i in telling) and all(
            explains(mistaken, i) for i in passed
        ):
            # There are many ways to make one mistake, so the other cases prove no second one.
            return f"{message} Fix this, and check again to see whether anything else is left."
    return ""


def _is_telling(result: Any) -> bool:
    """One or two round numbers may agree with a mistake's by chance."""
    values = np.unique(sizes(result).clip(max=1e300))  # or rounding would overflow
    return len(values) > 2 or bool(np.any(values != values.round(2)))


def _evidence(exercise: Exercise, case: Case, yours: Any, right: Any) -> str:
    names = inspect.signature(exercise.solution).parameters
    rows = [*zip(names, case, strict=False), ("yours", yours), ("right", right)]
    width = max(len(name) for name, _ in rows)
    digits = 12 if _short(yours, 4) == _short(right, 4) else 4
    lines = [f"{name:>{width}} = {_short(value, digits)}" for name, value in rows]
    return "\n".join([*lines[:-2], "", *lines[-2:]])


def _short(value: Any, digits: int) -> str:
    if isinstance(value, np.ndarray | np.generic):
        return _short(value.tolist(), digits)
    if isinstance(value, list | tuple):
        parts = [_short(part, digits) for part in value[:40]]
        text = ", ".join([*parts, "..."] if len(value) > 40 else parts)
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    if isinstance(value, Exception):
        return type(value).__name__
    return f"{value:.{digits}g}" if isinstance(value, float) else repr(value)[:200]
