"""An explorer's settings, and the names of its controls, checked."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from milviz import _parameters as check
from milviz._methods import Method, name_of
from milviz.fitting import (
    FISHER_BLOCKS,
    check_centroids,
    check_mixture,
    check_standardize,
    kept_entries,
)
from milviz.walkthroughs import options_of


@cache
def defaults(method: Method) -> dict[str, Any]:
    _plot, *parameters = inspect.signature(method.story).parameters.values()
    return {parameter.name: parameter.default for parameter in parameters} | options_of(method)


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


def check_start(method: Method, name: str, start: Any, n_features: int | None = None) -> Any:
    if method.pins == "mixture":
        return [part.tolist() for part in check_mixture(name, start, n_features)]
    if method.pins == "centroids":
        return check_centroids(name, start, n_features).tolist()
    if callable(start):
        return start
    return [check.whole_number(f"Each of {name}", at, minimum=0) for at in np.ravel(start)]


def is_code(value: object) -> bool:
    return callable(value) or hasattr(value, "fit") or hasattr(value, "choose")


def named_methods(methods: Any) -> dict[str, Any]:
    """From the name on show to one of our methods' names, or to the user's estimator."""
    if not isinstance(methods, list | tuple | Mapping) or not methods:
        raise ValueError(f'methods must name at least one method, as in ["miFV"]; got {methods!r}.')
    pairs = methods.items() if isinstance(methods, Mapping) else [(name_of(m), m) for m in methods]
    named = {}
    for name, method in pairs:
        spelling = name_of(method)  # which also refuses what is no method
        named[str(name)] = spelling if isinstance(method, str) else method
    if len(named) < len(methods):
        raise ValueError("methods holds one name twice. Pass a dict that gives each a name.")
    return named


def _checker(method: Method, name: str, usual: Any) -> Callable[[str, Any], Any]:
    """By the setting's control or its default, so that a new method needs nothing here."""
    control = method.controls.get(name)
    if name == "start":
        return partial(check_start, method)
    if name in _SPECIAL:
        return _SPECIAL[name]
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


def _blocks(_: str, blocks: Any) -> list[str]:
    kept_entries(blocks, 2)
    return [block for block in FISHER_BLOCKS if block in blocks]


def _methods(_: str, methods: Any) -> list[str] | dict[str, Any]:
    named = named_methods(methods)
    return list(named) if all(name == method for name, method in named.items()) else named


def _codebook(name: str, codebook: Any) -> Any:
    if is_code(codebook):
        return codebook
    if isinstance(codebook, str):
        return check.one_of(name, codebook, ("kmeans", "representatives"))
    return check_centroids(name, codebook, None).tolist()


_SPECIAL: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("bag", "max_iter", "random_state"), partial(check.whole_number, minimum=0)),
    "view": _as_plain,
    "standardize": check_standardize,
    "n_init": lambda name, value: check.whole_number_or_auto(name, value) or "auto",
    "pca_energy": check.share,
    "blocks": _blocks,
    "methods": _methods,
    "codebook": _codebook,
}
