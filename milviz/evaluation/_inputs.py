"""The ways to name methods and data sets, brought to one form: a dict by name."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from sklearn.base import clone

from milviz import datasets
from milviz._methods import ESTIMATORS, name_of
from milviz._types import Labels
from milviz.bags import check_labels, check_views

METHODS = tuple(ESTIMATORS)

Labelled = tuple[list[Any], Labels]


def named_methods(methods: Any) -> dict[str, Any]:
    """Unfitted estimators by name. None is every method, with its defaults."""

    def build(method: Any) -> tuple[str, Any]:
        name = name_of(method)
        own = (
            ESTIMATORS[name].new_estimator()
            if isinstance(method, str)
            else clone(method, safe=False)
        )
        if getattr(own, "progress", None) is True:  # its bar would break into the comparison's
            own.progress = False
        return name, own

    given = METHODS if methods is None else methods
    return _by_name("methods", [given] if hasattr(given, "fit") else given, build)


def named_data(data: Any) -> dict[str, Labelled]:
    """Checked bags and labels by name."""

    def build(item: Any) -> tuple[str, Labelled]:
        if isinstance(item, str):
            item = datasets.toy(item) if item in datasets.SCENES else datasets.load(item)
        if isinstance(item, datasets.BagData):
            name, bags, y = item.name, item.bags, item.y
        elif _is_pair(item):
            name, (bags, y) = "bags", item
        else:
            raise ValueError(
                "data must be a data set, the name of one or a (bags, y) tuple, or a list or dict "
                f"of those; got a {type(item).__name__}."
            )
        try:
            views = check_views(bags)
            labels = check_labels(y, views[0])
        except ValueError as error:
            raise ValueError(f"In {name!r}: {error}") from None
        return name, (list(views[0] if len(views) == 1 else zip(*views, strict=True)), labels)

    return _by_name("data", [data] if _is_pair(data) else data, build)


def _is_pair(item: Any) -> bool:
    if not isinstance(item, tuple) or len(item) != 2:
        return False
    return not any(isinstance(part, str | datasets.BagData) for part in item)


def _by_name(what: str, given: Any, build: Callable[[Any], tuple[str, Any]]) -> dict[str, Any]:
    if isinstance(given, Mapping):
        pairs = [(str(name), build(item)[1]) for name, item in given.items()]
    else:
        several = isinstance(given, Iterable) and not isinstance(given, str)
        pairs = [build(item) for item in (given if several else [given])]
    names = [name for name, _ in pairs]
    if not names:
        raise ValueError(f"{what} is empty. Pass at least one.")
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"{what} holds {name!r} twice. Pass a dict that gives each a name.")
    return dict(pairs)
