"""What a function gave for one case: whether it is right, and what is plainly wrong if not."""

import copy
import dis
import traceback
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from milviz._types import Floats
from milviz.course._exercises._exercise import Case

Function = Callable[..., Any]


def outcome(function: Function, case: Case) -> Any:
    """An array of numbers if the result can be one; otherwise the result, or the exception."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return _as_array(function(*copy.deepcopy(case)))
        except Exception as error:
            return error


def wrong_type(yours: Any, right: Any, are_positions: bool) -> str:
    """For two results as they were returned: what would break code that goes on to use yours."""
    if isinstance(right, tuple) and isinstance(yours, list | tuple):
        for place, pair in enumerate(zip(yours, right, strict=True), 1):
            if found := wrong_type(*pair, are_positions):
                return f"Look at result {place} of the {len(right)}. {found}"
    if not isinstance(right, np.ndarray):
        return ""
    if type(yours) is not np.ndarray:
        return (
            f"The numbers are right, but they are in a {type(yours).__name__}, and code that uses "
            "them needs an array. Put `np.array(...)` round them."
        )
    if are_positions and right.dtype.kind == "i" and yours.dtype.kind not in "iu":
        return "The numbers are right, but positions must be integers. Use `.astype(int)`."
    if yours.dtype == object:
        return "The numbers are right, but the array holds them as objects. Use `.astype(float)`."
    return ""


def _as_array(result: Any) -> Any:
    try:
        array = np.array(result)
    except (TypeError, ValueError):
        return result
    if array.dtype == bool:
        return array.astype(int)
    return array if is_numbers(array) else result


def is_numbers(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iuf"


def same(yours: Any, right: Any, rounding: float = 0.0) -> bool:
    """To five digits, or to within `rounding`. A whole number must be that very number."""
    if is_numbers(yours) and is_numbers(right):
        if yours.shape != right.shape or "f" not in (yours.dtype.kind, right.dtype.kind):
            return np.array_equal(yours, right)
        size = np.abs(np.nan_to_num(right.astype(float)))
        slack = 1e-5 * size + rounding
        # Every huge float is whole, whether or not it is meant to be.
        is_whole = ((size % 1 == 0) & (size < 1e12)) | (right.dtype.kind != "f")
        slack = np.where(is_whole, np.minimum(slack, 1e-4), slack)
        return np.allclose(yours, right, rtol=0, atol=slack, equal_nan=True)
    if isinstance(yours, Exception):
        return type(yours) is type(right)
    if isinstance(yours, Mapping) and isinstance(right, Mapping):
        return yours.keys() == right.keys() and same(
            [yours[key] for key in right], list(right.values()), rounding
        )
    if all(isinstance(one, list | tuple) or getattr(one, "ndim", 0) for one in (yours, right)):
        pairs = zip(map(_as_array, yours), map(_as_array, right), strict=True)
        return len(yours) == len(right) and all(same(a, b, rounding) for a, b in pairs)
    return not any(isinstance(one, np.ndarray) for one in (yours, right)) and bool(yours == right)


def rounding_error(solution: Function, case: Case, right: Any) -> float:
    """What may be left where numbers of this size cancel; but 0 if a tiny result is meant.

    A meant one, such as exp(-50), stays when the inputs are nudged. Rounding error jumps about.
    """
    error, results = 1e-12 * sizes([case, right]).max(initial=0), sizes(right)
    if np.any((results > 0) & (results < 1e5 * error)):
        nudged = (outcome(solution, _scaled(case, 1 + k**0.5 * 1e-10)) for k in range(12))
        if all(same(result, right) for result in nudged):
            return 0.0
    return float(error)


def sizes(value: Any) -> Floats:
    """The absolute values of all the finite numbers in it."""
    value = _as_array(list(value.values()) if isinstance(value, Mapping) else value)
    if isinstance(value, list | tuple):
        return np.concatenate([sizes(part) for part in value])
    return np.abs(value[np.isfinite(value)], dtype=float) if is_numbers(value) else np.empty(0)


def _scaled(value: Any, factor: float) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_scaled(part, factor) for part in value)
    is_float = isinstance(value, float) or (is_numbers(value) and value.dtype.kind == "f")
    return value * factor if is_float else value


def flaw(yours: Any, right: Any) -> str:
    """An error, a wrong shape or a nan, in words; or nothing."""
    if isinstance(yours, Exception):
        return _stopped(yours)
    if isinstance(yours, list | tuple) and isinstance(right, tuple) and len(yours) == len(right):
        for place, pair in enumerate(zip(yours, right, strict=True), 1):
            if found := flaw(*map(_as_array, pair)):
                return f"Look at result {place} of the {len(right)}. {found}"
        return ""
    if _described(yours) != _described(right):
        words = f"It should return {_described(right)}, but returns {_described(yours)}."
        if is_numbers(yours) and is_numbers(right) and yours.ndim < right.ndim:
            words += " Is there a sum, a mean or a minimum with no `axis`?"
        return words
    if is_numbers(yours) and not np.isfinite(yours).all():
        return (
            "The result holds nan or inf. Look for a division by zero, the root of a negative, "
            "or a number that is too large for `np.exp`."
        )
    return ""


def _described(result: Any) -> str:
    if isinstance(result, tuple):
        return f"a tuple of {len(result)}"
    if not isinstance(result, np.ndarray):
        return "nothing" if result is None else f"a {type(result).__name__}"
    return f"an array of shape {result.shape}" if result.ndim else "one number"


def _stopped(error: Exception) -> str:
    """It quotes the student's last line, and so none of numpy's or ours."""
    where, advice, step = "", "", error.__traceback__
    while step:
        code, package = step.tb_frame.f_code, step.tb_frame.f_globals.get("__name__", "")
        if package.partition(".")[0] not in ("numpy", "milviz"):
            line = traceback.extract_tb(step, 1)[0].line
            where = f" at `{line}`" if line else ""
            in_a_call = dis.opname[code.co_code[step.tb_lasti]].startswith(("CALL", "PRECALL"))
            for name in ("max", "min"):
                is_python_s = in_a_call and name in code.co_names and "truth value" in str(error)
                inner = step.tb_next and step.tb_next.tb_frame.f_code.co_name
                if is_python_s or (inner == name and "integer" in str(error)):
                    advice = f"`{name}` cannot compare arrays entry by entry: use `np.{name}imum`. "
        step = step.tb_next
    return f"{advice}It stopped{where} with {type(error).__name__}: {error}"
