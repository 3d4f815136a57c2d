"""To and from pandas: a table with one row per instance."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz._types import Floats, Labels
from milviz.datasets._data import BagData
from milviz.datasets._grouping import group
from milviz.datasets._options import Column, Options, as_columns, quoted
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
    bag: Column | None = None,
    label: Column | None = None,
    instance_label: Column | None = None,
    features: Column | Iterable[Column] | None = None,
    ignore: Column | Iterable[Column] | None = None,
    positive: object = None,
    groups: Column | None = None,
) -> BagData:
    """Group a DataFrame's rows into bags. The arguments are those of `read`.

    Named levels of the index count as columns.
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

    chosen = None if features is None else list(map(by_name, as_columns(features) or ()))
    ignored = list(map(by_name, as_columns(ignore) or ()))
    options = Options(
        by_name(bag),
        by_name(label),
        by_name(instance_label),
        by_name(groups),
        positive,
        chosen,
        ignored,
    )
    top = list(zip(*(map(str, column.iloc[:200]) for column in columns), strict=True))
    table = Table(list(map(str, own + levels)), lambda: enumerate(map(list, top)), row_noun="row")
    roles = find_roles(table, options)
    for column in (roles.bag, *roles.label_columns):
        if (gaps := np.flatnonzero(columns[column].isna())).size:
            name = quoted(table.names[column])
            raise ValueError(f"Row {index[gaps[0]]} has no {name}. Fill it in or drop it.")
    candidates = find_features(table, roles.columns, options)
    if options.features is None:
        candidates = [column for column in candidates if column < len(own)]
    numbers = {c: _numbers(columns[c], table, c, options.features is not None) for c in candidates}
    kept = {column: values for column, values in numbers.items() if values is not None}
    settle_features(table, list(kept), [c for c in numbers if c not in kept], options)

    ids = list(map(str, columns[roles.bag].tolist()))
    if columns[roles.bag].dtype.kind == "f":
        ids = list(map(tidy_name, ids))
    labels = {column: _labels(columns[column]) for column in roles.label_columns}
    matrix, names = np.column_stack(list(kept.values())), [table.names[c] for c in kept]
    cells = None if roles.groups is None else columns[roles.groups].tolist()
    sources = None if cells is None else groups_from(cells, ids, options)
    rows = by_roles(roles, matrix, ids, labels, names, lambda row: f"row {index[row]}", sources)
    data = reviewed(group(rows), options)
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


def _labels(column: "pd.Series[Any]") -> Labels:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    values = column.tolist()
    if len({isinstance(value, str) for value in values}) > 1:
        raise ValueError(f"{quoted(column.name)} mixes text and numbers. Use one kind of label.")
    return np.array(values)
