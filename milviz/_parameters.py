"""Checks of parameters. Each error names the parameter."""

import math
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from milviz._types import Floats

_Choice = TypeVar("_Choice")


def whole_number(name: str, value: object, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}; got {value!r}.")
    return int(value)


def whole_number_or_auto(name: str, value: object) -> int | None:
    """The number given, or None for ``"auto"``."""
    if isinstance(value, str) and value == "auto":
        return None
    return whole_number(f'{name}, unless it is "auto",' if isinstance(value, str) else name, value)


def positive_number(name: str, value: object, *, or_zero: bool = False) -> float:
    number = _as_float(value)
    if not (0 < number < math.inf or (or_zero and number == 0)):
        bound = "of at least 0" if or_zero else "above 0"
        raise ValueError(f"{name} must be a finite number {bound}; got {value!r}.")
    return number


def share(name: str, value: object) -> float:
    if not 0 < (number := _as_float(value)) <= 1:
        raise ValueError(f"{name} must be a number above 0 and at most 1; got {value!r}.")
    return number


def number_or_scale(name: str, value: object) -> float | None:
    """The number given, or None for ``"scale"`` (follow the data)."""
    if not isinstance(value, str):
        return positive_number(name, value)
    if value != "scale":
        raise ValueError(f'{name} must be "scale" or a number above 0; got {value!r}.')
    return None


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def one_of(name: str, value: object, choices: Collection[_Choice]) -> _Choice:
    for choice in choices:
        if not isinstance(value, np.ndarray) and value == choice:
            return choice
    raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def generator(random_state: object) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(whole_number("random_state", random_state, minimum=0))


def is_code(value: object) -> bool:
    """Whether it is the user's own function or object, which no file can hold."""
    return callable(value) or hasattr(value, "fit") or hasattr(value, "choose")


def call(name: str, function: Callable[..., Any], **arguments: Any) -> Any:
    """A user's function, by position; one that cannot take these arguments is told so."""
    try:
        return function(*arguments.values())
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # raised inside it
            raise
        raise ValueError(f"{name} must take ({', '.join(arguments)}). {error}") from None


def draw_seed(random_state: object) -> int:
    """A seed that scikit-learn accepts, which a numpy Generator is not."""
    return int(generator(random_state).integers(2**31 - 1))


def matching_rows(bag: ArrayLike, centres: ArrayLike, name: str) -> tuple[Floats, Floats]:
    """Both as float matrices of one width: numpy would silently broadcast a single column."""
    points, others = np.asarray(bag, dtype=float), np.asarray(centres, dtype=float)
    if points.ndim != 2 or others.ndim != 2 or points.shape[1] != others.shape[1]:
        raise ValueError(
            f"The instances have shape {points.shape} and {name} has shape {others.shape}. "
            "Both must be 2-D, with one column per feature."
        )
    return points, others


def _as_float(value: object) -> float:
    """NaN, which fails every comparison, for anything but a real number that a float holds."""
    try:
        return float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    except OverflowError:
        return math.nan
