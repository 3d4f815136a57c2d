"""From whatever holds the user's bags to `Bags`: their types, shapes and columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from milviz._parameters import whole_number
from milviz.bags._bags import LARGEST, Bags, bag_name, pandas_index
from milviz.bags._schema import Schema, column_order
from milviz.bags._streams import StreamedBags

_EXPECTED = "a sequence of bags, each an (n_instances, n_features) array"


def check_bags(
    bags: Any,
    *,
    names: Sequence[object] | None = None,
    trained: Schema | None = None,
    to_compute: bool = False,
) -> Bags:
    """The bags, or a ValueError that names the one at fault (by `names`) and the remedy.

    `bags` may be a data set. `trained` is the schema that they must have, and their columns are
    put in its order. Bags `to_compute` with may hold no huge numbers. If large they stay where
    they are, and their values are checked as they are read.
    """
    if isinstance(bags, Bags):
        return bags
    own: Schema | None = getattr(bags, "_schema", None)
    order: slice | list[int] = slice(None)
    if own and trained:
        if own.recipe and trained.recipe:
            trained.recipe.check(own.recipe)
        if own.feature_names and trained.feature_names:
            order = column_order(own.feature_names, trained.feature_names, "The data set")
    tables, columns = _tables(bags.bags if own else bags, names, trained)
    streamed = StreamedBags(tables, names, LARGEST if to_compute else np.finfo(float).max, order)
    if not to_compute:
        streamed.refuse_if_too_big_to_stack()
    checked = streamed.stacked_if_small() if to_compute else streamed.stacked()
    checked.index = pandas_index(bags)
    is_named = columns and all(isinstance(column, str) for column in columns)
    checked.schema = own or Schema(checked.n_features, columns if is_named else None)
    return checked


def _tables(
    bags: Any, names: Sequence[object] | None, trained: Schema | None
) -> tuple[list[Any], list[Any] | None]:
    """A matrix for each bag; and the names of the columns, by which DataFrames are matched."""
    tables = _as_list(bags)
    width, columns = (trained.n_features, trained.feature_names) if trained else (None, None)
    if _plainly_fine(tables, width):
        return tables, columns
    for index, bag in enumerate(tables):
        name = bag_name(index, names)
        tables[index] = table = _as_table(bag, name)
        if hasattr(bag, "columns"):
            columns = columns or list(bag.columns)
            tables[index] = table[:, column_order(list(bag.columns), columns, name)]
        if width not in (None, table.shape[1]):
            raise ValueError(
                f"{name} has {table.shape[1]} features, but the model was fitted on {width}. "
                "Pass the same columns as in training."
            )
        if table.shape[1] != tables[0].shape[1]:
            raise ValueError(
                f"{name} has {table.shape[1]} features, but b{bag_name(0, names)[1:]} has "
                f"{tables[0].shape[1]}. Give every bag the same columns, one row per instance."
            )
    return tables, columns


def check_centres(name: str, count: object, n_instances: int) -> int:
    """The number of centroids or components, which the instances must be able to fill."""
    centres = whole_number(name, count)
    if centres > n_instances:
        raise ValueError(
            f"{name}={centres} asks for more centres than the {n_instances} instances in the "
            f"bags. Lower {name} or add instances."
        )
    return centres


def _as_list(bags: Any) -> list[Any]:
    shape = getattr(bags, "shape", None)
    if isinstance(bags, str | bytes | Mapping) or not isinstance(bags, Iterable) or shape == ():
        raise ValueError(f"Expected {_EXPECTED}; got a {type(bags).__name__}.")
    is_table = len(shape or ()) == 2
    given = [] if is_table else list(bags)
    if is_table or (given and all(map(_is_one_row, given))):
        raise ValueError(
            f"Got one 2-D matrix in place of bags. Pass {_EXPECTED}: [matrix] for a single bag, "
            "or milviz.datasets.from_frame(table) to group rows by a bag column."
        )
    if not given:
        raise ValueError(f"There are no bags. Pass {_EXPECTED}.")
    return given


def _is_one_row(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return len(item) > 0 and np.isscalar(item[0])
    return getattr(item, "ndim", None) == 1 and item.shape[0] > 0


def _plainly_fine(bags: list[Any], n_features: int | None) -> bool:
    """Whether these are just arrays of numbers, judged once per distinct shape and dtype."""
    if set(map(type, bags)) != {np.ndarray}:
        return False
    widths = bags[0].shape[-1:] if n_features is None else (n_features,)
    return all(dtype.kind in "biuf" for dtype in {bag.dtype for bag in bags}) and all(
        len(shape) == 2 and shape[1:] == widths and 0 not in shape
        for shape in {bag.shape for bag in bags}
    )


def _as_table(bag: Any, name: str) -> Any:
    try:
        table = bag.tocsr() if hasattr(bag, "tocsr") else np.asarray(bag)
        if isinstance(bag, np.ma.MaskedArray) and np.ma.is_masked(bag):
            table = np.ma.filled(bag.astype(float), np.nan)
        if table.dtype.kind in "OUS":
            table = table.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"{name} is not a table of numbers ({error}). Give every instance the same number "
            "of features, and encode or drop text and missing values."
        ) from None
    if table.dtype.kind not in "biuf":
        raise ValueError(f"{name} holds {table.dtype} values. Convert them to real numbers.")
    if 0 in table.shape:
        raise ValueError(f"{name} is empty. Remove it and its label, or give it an instance.")
    if table.ndim != 2:
        raise ValueError(
            f"{name} has shape {table.shape}, not (n_instances, n_features). "
            "A bag of one instance is written [[x1, x2, ...]]."
        )
    return table
