"""The ways to name methods and data sets, brought to one form: a dict by name."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from milviz import datasets
from milviz._methods import BY_NAME, ESTIMATORS, name_of
from milviz._types import Floats, Labels
from milviz.bags import check_labels, check_views, class_numbers, in_bag_order, pandas_index
from milviz.evaluation._instances import known_witnesses

METHODS = tuple(ESTIMATORS)


class Labelled(NamedTuple):
    bags: list[Any]
    y: Labels
    positive: Any  # None with more than two classes
    groups: Labels | None
    is_guess: bool = False  # whether only the sort order chose `positive`
    witnesses: dict[int, Floats] | None = None  # as `known_witnesses` gives them


def named_methods(methods: Any) -> dict[str, Any]:
    """Unfitted estimators by name. None is every method, with its defaults."""

    def build(method: Any) -> tuple[str, Any]:
        name = name_of(method)
        given = BY_NAME[name].new_estimator() if isinstance(method, str) else method
        own = clone(given, safe=False)
        if getattr(own, "progress", None) is True:  # its bar would break into the comparison's
            own.progress = False
        return name, own

    given = METHODS if methods is None else methods
    return _by_name("methods", [given] if hasattr(given, "fit") else given, build)


def data_called(name: str) -> datasets.BagData:
    is_toy = name in (*datasets.SCENES, *datasets.RULES)
    return datasets.toy(name) if is_toy else datasets.load(name)


def named_data(data: Any, positive: Any, groups: Any) -> dict[str, Labelled]:
    """Checked bags and labels by name. `positive` and `groups` overrule a data set's own."""

    def build(item: Any) -> tuple[str, Any]:
        item = data_called(item) if isinstance(item, str) else item
        if not (isinstance(item, datasets.BagData) or _is_pair(item)):
            raise ValueError(
                "data must be a data set, the name of one or a (bags, y) tuple, or a list or dict "
                f"of those; got a {type(item).__name__}."
            )
        return getattr(item, "name", "bags"), item

    sets = _by_name("data", [data] if _is_pair(data) else data, build)
    for name, item in sets.items():
        try:
            sets[name] = _labelled(name, item, positive, groups)
        except ValueError as error:
            raise ValueError(f"In {name!r}: {error}") from None
    return sets


def _labelled(name: str, item: Any, positive: Any, groups: Any) -> Labelled:
    bags, y = item if _is_pair(item) else (item.bags, item.y)
    views = check_views(bags)
    labels = check_labels(y, views[0])
    index = pandas_index(y) if views[0].index is None else views[0].index
    groups = in_bag_order("groups", groups, index)
    if not _is_pair(item):
        groups = item.groups if groups is None else groups
        if positive is None and len(np.unique(labels)) == 2:
            positive = item._settled_positive
    # A data set checks these two. Its bags are stand-ins, since it takes no views or sparse ones.
    facts = datasets.BagData(
        np.zeros((len(labels), 1, 1)), labels, positive=positive, groups=groups
    )
    if facts.positive_note and labels.dtype.kind == "U":
        warnings.warn(f"In {name!r}: {facts.positive_note}", stacklevel=4)
    has_many = positive is None and len(np.unique(labels)) > 2
    positive = None if has_many else facts.positive
    codes = class_numbers(labels, positive)
    if labels.dtype.kind == "f" and np.any(labels % 1):  # scikit-learn would see a regression
        # From 1, since 0 and 1 would settle the positive class.
        labels, positive = codes + 1, None if has_many else 2
    tables = [view.compact() for view in views]
    bags = tables[0] if len(views) == 1 else list(zip(*tables, strict=True))
    witnesses = None if _is_pair(item) else known_witnesses(item)
    return Labelled(bags, labels, positive, facts.groups, bool(facts.positive_note), witnesses)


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
