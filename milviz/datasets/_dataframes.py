"""To and from pandas: a table with one row per instance."""

from typing import TYPE_CHECKING, Any

import numpy as np

from milviz._types import Floats, Labels
from milviz._words import quoted
from milviz.datasets._data import BagData
from milviz.datasets._grouping import group
from milviz.datasets._options import BY_HAND, Column, Columns, Options, as_columns
from milviz.datasets._positive import with_gaps
from milviz.datasets._recipes import fitted_model
from milviz.datasets._review import reviewed
from milviz.datasets._tables._cells import groups_from, means_number, tidy_name
from milviz.datasets._tables._columns import find_features, find_roles, settle_features
from milviz.datasets._tables._rows import by_roles, not_a_number
from milviz.datasets._tables._table import Table

if TYPE_CHECKING:
    import pandas as pd


def from_frame(
    frame: "pd.DataFrame",
    *,
    bag: Columns = None,
    label: Column | None = None,
    instance_label: Column | None = None,
    features: Columns = None,
    ignore: Columns = None,
    positive: object = None,
    groups: Column | None = None,
    witness: object = None,
    like: Any = None,
) -> BagData:
    """Group a DataFrame's rows into bags. The arguments are those of `read`.

    Named levels of the index count as columns. A column of vectors gives a feature per entry.
    """
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise ValueError(f"from_frame takes a pandas DataFrame; got a {type(frame).__name__}.")
    if frame.empty:
        raise ValueError("The DataFrame is empty. Give it one row per instance.")
    index, own = frame.index, list(frame.columns)
    levels = [name for name in index.names if name is not None and name not in own]
    columns = [frame.iloc[:, at] for at in range(len(own))]
    columns += [pd.Series(index.get_level_values(index.names.index(name))) for name in levels]

    def by_name(column: Any) -> Any:
        return str(column) if column is not None and column in own else column

    def by_names(given: Any) -> list[Any] | None:
        return None if given is None else list(map(by_name, as_columns(given) or ()))

    options = Options(
        label=by_name(label),
        instance_label=by_name(instance_label),
        groups=by_name(groups),
        positive=positive,
        witness=witness,
        like=None if like is None else fitted_model(like),
    )
    options.set_columns(by_names(bag), by_names(features), by_names(ignore))
    top = list(zip(*(map(_text, column.iloc[:200]) for column in columns), strict=True))
    table = Table(list(map(str, own + levels)), lambda: enumerate(map(list, top)), row_noun="row")
    roles = find_roles(table, options)
    labelled = [c for c in roles.label_columns if like is None or columns[c].notna().any()]
    for column in sorted({roles.bag, *roles.bag_within} | {roles.label} & {*labelled}):
        if (gaps := np.flatnonzero(columns[column].isna())).size:
            name = quoted(table.names[column])
            raise ValueError(f"Row {index[gaps[0]]} has no {name}. Fill it in or drop it.")
    candidates = find_features(table, roles.columns, options)
    if options.features is None:
        candidates = [column for column in candidates if column < len(own)]
    numbers = {c: _numbers(columns[c], table, c, options.features is not None) for c in candidates}
    kept = {column: values for column, values in numbers.items() if values is not None}
    settle_features(table, list(kept), [c for c in numbers if c not in kept], options)

    parts = (_ids(columns[column]) for column in (*roles.bag_within, roles.bag))
    ids = list(map("/".join, zip(*parts, strict=True)))
    labels = {column: _labels(columns[column]) for column in labelled}
    matrix, names = np.column_stack(list(kept.values())), []
    for column, values in kept.items():
        endings = [""] if values.ndim == 1 else [f"_{i + 1}" for i in range(values.shape[1])]
        names += [table.names[column] + ending for ending in endings]
    cells = None if roles.groups is None else columns[roles.groups].tolist()
    sources = None if cells is None else groups_from(cells, ids, options)
    rows = by_roles(roles, matrix, ids, labels, names, lambda row: f"row {index[row]}", sources)
    data = reviewed(group(rows, options), options)
    options.warn()
    return data


def to_frame(data: BagData) -> "pd.DataFrame":
    """One row per instance: bag, label, instance_label and groups (where known), then the features.

    A name that repeats gains " (2)", " (3)", ..., so that bags and columns stay apart.
    """
    if not isinstance(data, BagData):
        raise ValueError(f"to_frame takes a BagData; got a {type(data).__name__}.")
    return data.to_frame()


def _numbers(column: "pd.Series[Any]", table: Table, at: int, required: bool) -> Floats | None:
    """The column's values; None if it holds text, dates or the like."""
    import pandas as pd

    if column.dtype.kind == "O" and any(map(_is_vector, column)):
        return _vectors(column, table, at, required)
    numeric = column
    if column.dtype.kind not in "biuf":
        if not required and not any(
            means_number(str(text)) for text in column.astype(str).unique()
        ):
            return None
        numeric = pd.to_numeric(column.astype(object), errors="coerce")
    if numeric.dtype.kind == "c":
        raise not_a_number(table, column.index[0], at, str(column.iloc[0]))
    values = numeric.to_numpy(np.float32 if column.dtype == np.float32 else float, na_value=np.nan)
    if (bad := np.flatnonzero(~np.isfinite(values))).size:
        raise not_a_number(table, column.index[bad[0]], at, str(column.iloc[bad[0]]))
    return values


def _vectors(column: "pd.Series[Any]", table: Table, at: int, required: bool) -> Floats | None:
    """A column of embeddings, as a matrix; None for lists of words."""
    rows = [np.asarray(cell, dtype=None if hasattr(cell, "dtype") else object) for cell in column]
    if not required and any(isinstance(row.flat[0], str) for row in rows if row.size):
        return None
    for line, row in zip(column.index, rows, strict=True):
        if row.ndim != 1 or row.shape != rows[0].shape:
            raise ValueError(
                f"{table.place(line, at)} has the shape {row.shape}. Give every row a vector of "
                f"one length, or pass ignore={[table.names[at]]}. If it is a whole bag: {BY_HAND}"
            )
    matrix = np.stack(rows)
    entries = type(column)(matrix.ravel(), column.index.repeat(matrix.shape[1]))
    values = _numbers(entries, table, at, required=True) if matrix.size else None
    return None if values is None else values.reshape(matrix.shape)


def _is_vector(cell: object) -> bool:
    return isinstance(cell, list | tuple | np.ndarray)


def _text(cell: object) -> str:
    return "vector" if _is_vector(cell) else str(cell)


def _ids(column: "pd.Series[Any]") -> list[str]:
    ids = list(map(str, column.tolist()))
    return list(map(tidy_name, ids)) if column.dtype.kind == "f" else ids


def _labels(column: "pd.Series[Any]") -> Labels:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    values = column.tolist()
    if len({isinstance(value, str) for value in column.dropna()}) > 1:
        raise ValueError(f"{quoted(column.name)} mixes text and numbers. Use one kind of label.")
    return with_gaps(values) if column.hasnans else np.array(values)
