"""From a method's story to its public function, which adds the options that all of them take."""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature
from typing import Any

from milviz.walkthroughs._run import PreparedBags, split
from milviz.walkthroughs._run.method import Method, method_named
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough

_IN_THE_GALLERY_S_ORDER = (
    "bags kmeans vlad gmm fisher mivf density milis representatives encoder compare miwrapper cce "
    "miles emdd misvm miboosting migraph attention evidence"
)
WALKTHROUGHS = {name: method_named(name) for name in _IN_THE_GALLERY_S_ORDER.split()}


def signature_of(method: Method, parameters: list[Parameter], *more: str) -> Signature:
    """`data`, these parameters, the options that all methods take, and `more` keywords."""
    names = ["unseen", *more] if method.classifies else more
    keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in names]
    data = Parameter("data", Parameter.POSITIONAL_OR_KEYWORD, default=None)
    return Signature([data, *parameters, *method.options, *keywords])


@cache
def function_for(method: Method) -> Callable[..., Walkthrough]:
    signature = signature_of(method, method.parameters, "frame")

    def walkthrough(*arguments: Any, **named: Any) -> Walkthrough:
        settings = signature.bind(*arguments, **named).arguments
        given = split(method, settings.get("data"), settings.get("unseen"))
        walk = MethodWalkthrough(PreparedBags(method, given, settings), settings)
        if settings.get("frame") is not None:
            walk.frames.open_on(settings["frame"])
        return walk

    walkthrough.__signature__ = signature  # type: ignore[attr-defined]
    walkthrough.__name__ = walkthrough.__qualname__ = method.walkthrough
    walkthrough.__module__, walkthrough.__doc__ = __package__, method.story.__doc__
    return walkthrough
