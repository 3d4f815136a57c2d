"""Multi-view bags: each bag is a tuple of several descriptions of the same thing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from milviz.bags._bags import Bags, pandas_index
from milviz.bags._check import check_bags
from milviz.bags._schema import Schema


def check_views(bags: Any, schemas: Sequence[Schema] | None = None) -> list[Bags]:
    """The checked bags of each view. `schemas` are those of the views in training."""
    if isinstance(bags, Iterator):
        bags = list(bags)
    views = [bags]
    if _holds_views(bags):
        rows = list(bags)
        for index, bag in enumerate(rows):
            if not hasattr(bag, "__len__") or len(bag) != len(rows[0]):
                raise ValueError(
                    f"Bag {index} does not have the {len(rows[0])} views that bag 0 has. Give "
                    "every bag one array per view."
                )
        views = list(zip(*rows, strict=True))
    if schemas is not None and len(views) != len(schemas):
        raise ValueError(
            f"These bags have {len(views)} view(s), but the model was fitted on {len(schemas)}. "
            "Pass one tuple per bag, as list(zip(first_view, second_view)) gives."
        )
    checked = []
    for index, view in enumerate(views):
        with naming_view(index, len(views)):
            trained = schemas[index] if schemas else None
            checked.append(check_bags(view, trained=trained, to_compute=True))
    checked[0].index = pandas_index(bags)
    return checked


def _holds_views(bags: Any) -> bool:
    """Whether the first bag is made of matrices, where a plain bag is made of rows."""
    try:
        return np.ndim(next(iter(next(iter(bags))))) == 2 and not hasattr(next(iter(bags)), "nnz")
    except (TypeError, ValueError, StopIteration):
        return False


@contextmanager
def naming_view(index: int, n_views: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if n_views == 1:
            raise
        raise ValueError(f"In view {index}: {error}") from None
