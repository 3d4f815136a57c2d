"""An explorer's settings, and the names of its controls, checked."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from milviz import _parameters as check
from milviz._methods import Method, name_of
from milviz.fitting import (
    CHOOSERS,
    FISHER_BLOCKS,
    SOURCES,
    check_centroids,
    check_mixture,
    kept_entries,
)
from milviz.maths.attention import POOLINGS

COMMON_CONTROLS = ("scene", "seed", "witness_rate", "noise", "draw", "share")


@cache
def defaults(method: Method) -> dict[str, Any]:
    _, *parameters = inspect.signature(method.build).parameters.values()
    own = {p.name: p.default for p in parameters if p.name != "unseen"}
    return own | {"bag": None, "reveal": False}


def checked_settings(method: Method, given: dict[str, Any]) -> dict[str, Any]:
    """Every setting, as a plain value that JSON can hold unless it is the user's own code."""
    usual = defaults(method)
    for name in given:
        check.one_of(f"A setting of the {method.walkthrough} explorer", name, usual)
    return {
        name: None if value is None is usual[name] else _checker(method, name)(name, value)
        for name, value in (usual | given).items()
    }


def checked_controls(method: Method, controls: object) -> tuple[str, ...] | None:
    if controls is None:
        return None
    if isinstance(controls, str) or not isinstance(controls, Sequence):
        raise ValueError(f'controls must be a list, such as ["scene"]; got {controls!r}.')
    known = (*method.controls, *COMMON_CONTROLS)
    return tuple(dict.fromkeys(check.one_of("Each of controls", name, known) for name in controls))


def is_code(value: object) -> bool:
    return callable(value) or hasattr(value, "fit") or hasattr(value, "choose")


def named_methods(methods: Any) -> dict[str, Any]:
    """From the name on show to one of our methods' names, or to the user's estimator."""
    if not isinstance(methods, list | tuple | Mapping) or not methods:
        raise ValueError(f'methods must name at least one method, as in ["miFV"]; got {methods!r}.')
    pairs = methods.items() if isinstance(methods, Mapping) else [(name_of(m), m) for m in methods]
    named = {str(name): (name_of(m), m)[not isinstance(m, str)] for name, m in pairs}
    if len(named) < len(methods):
        raise ValueError("methods holds one name twice. Pass a dict that gives each a name.")
    return named


def _checker(method: Method, name: str) -> Callable[[str, Any], Any]:
    from_zero = partial(check.whole_number, minimum=0)
    checkers: dict[str, Callable[[str, Any], Any]] = {
        **dict.fromkeys(("root", "unit_length", "squared", "reveal"), check.flag),
        **dict.fromkeys(("bag", "max_iter", "random_state"), from_zero),
        **dict.fromkeys(("beta", "gamma"), lambda n, v: check.number_or_scale(n, v) or "scale"),
        "C": check.positive_number,
        "blocks": _blocks,
        "methods": _methods,
        "source": partial(check.one_of, choices=SOURCES),
        "method": partial(check.one_of, choices=CHOOSERS),
        "pooling": partial(check.one_of, choices=POOLINGS),
        "start": partial(_start, method),
        "codebook": _codebook,
        "encoder": lambda _, encoder: encoder,
    }
    return checkers.get(name, check.whole_number)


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
    return check_centroids(name, codebook, 2).tolist()


def _start(method: Method, name: str, start: Any) -> Any:
    if method.pins == "mixture":
        return [part.tolist() for part in check_mixture(name, start, 2)]
    if method.pins == "centroids":
        return check_centroids(name, start, 2).tolist()
    if callable(start):
        return start
    return [check.whole_number(f"Each of {name}", at, minimum=0) for at in np.ravel(start)]
