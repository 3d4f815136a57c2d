"""From a method's story to its public function, which adds the options that all of them take."""

import inspect
from collections.abc import Callable
from functools import cache
from inspect import Parameter
from typing import Any

from milviz._methods import Method
from milviz.walkthroughs._parts.story import run
from milviz.walkthroughs._run.inputs import split
from milviz.walkthroughs._run.plotted import PlottedData
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough


@cache
def own_parameters(method: Method) -> list[Parameter]:
    _plot, *parameters = inspect.signature(method.story).parameters.values()
    return parameters


def options_of(method: Method) -> dict[str, Any]:
    """With their defaults. They belong to the bags and the picture, and so not to the story."""
    options = {"bag": None, "reveal": False, "view": None, "standardize": None}
    return options | {"pca_energy": None} if method.has_pca else options


def tell(plot: PlottedData, settings: dict[str, Any]) -> MethodWalkthrough:
    return MethodWalkthrough(*run(plot, settings))


@cache
def function_for(method: Method) -> Callable[..., Walkthrough]:
    options = options_of(method) | ({"unseen": None} if method.classifies else {})
    signature = inspect.Signature(
        [
            Parameter("data", Parameter.POSITIONAL_OR_KEYWORD, default=None),
            *own_parameters(method),
            *(Parameter(n, Parameter.KEYWORD_ONLY, default=usual) for n, usual in options.items()),
        ]
    )

    def walkthrough(*arguments: Any, **named: Any) -> Walkthrough:
        settings = signature.bind(*arguments, **named).arguments
        given = split(method, settings.get("data"), settings.get("unseen"))
        return tell(PlottedData(method, given, settings), settings)

    walkthrough.__signature__ = signature  # type: ignore[attr-defined]
    walkthrough.__name__ = walkthrough.__qualname__ = method.walkthrough
    walkthrough.__module__, walkthrough.__doc__ = __package__, method.story.__doc__
    return walkthrough
