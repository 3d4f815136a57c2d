"""An explorer's settings, and the names of its controls, checked."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from milviz import _parameters as check
from milviz.fitting import check_standardize
from milviz.walkthroughs import Method


@cache
def defaults(method: Method) -> dict[str, Any]:
    return {one.name: one.default for one in (*method.parameters, *method.options)}


def checked_settings(method: Method, given: dict[str, Any]) -> dict[str, Any]:
    """Every setting, as a plain value that JSON can hold unless it is the user's own code."""
    settings = dict(defaults(method))
    for name, value in given.items():
        usual = settings[
            check.one_of(f"A setting of the {method.walkthrough} explorer", name, settings)
        ]
        if value is not None or usual is not None:
            settings[name] = _checker(method, name, usual)(name, value)
    return {name: list(v) if isinstance(v, tuple) else v for name, v in settings.items()}


def checked_controls(method: Method, controls: object) -> tuple[str, ...] | None:
    if controls is None:
        return None
    if isinstance(controls, str) or not isinstance(controls, Sequence):
        raise ValueError(f'controls must be a list, such as ["scene"]; got {controls!r}.')
    names = (check.one_of("Each of controls", name, method.controls) for name in controls)
    return tuple(dict.fromkeys(names))


def _checker(method: Method, name: str, usual: Any) -> Callable[[str, Any], Any]:
    """By the setting's control or its default, so that a new method needs nothing here."""
    control = method.controls.get(name)
    if name == "start" and method.landmarks:
        return method.landmarks.checked
    if special := (_COMMON_CHECKS | method.checks).get(name):
        return special
    if isinstance(usual, bool):
        return check.flag
    if control and control.kind == "menu":
        return partial(check.one_of, choices=control.options)
    if isinstance(usual, int) or (control and control.most):
        return check.whole_number
    if isinstance(usual, float):
        return check.positive_number
    if usual == "scale":
        return lambda name, value: check.number_or_scale(name, value) or "scale"
    return _as_plain  # the walkthrough itself will check it


def _as_plain(_: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_plain(_, part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


_COMMON_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(
        ("bag", "unseen_bag", "max_iter", "random_state"), partial(check.whole_number, minimum=0)
    ),
    "most_witnesses": check.whole_number,
    "view": _as_plain,
    "standardize": check_standardize,
    "pca_energy": check.share,
}
