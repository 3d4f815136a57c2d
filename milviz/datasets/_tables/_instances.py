"""One pass over a table's rows: the features become a matrix, the key columns stay text."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from milviz._types import Floats
from milviz.datasets import _limits
from milviz.datasets._options import Options, quoted
from milviz.datasets._tables._columns import find_features, note_left_out
from milviz.datasets._tables._keys import Where, on_lines
from milviz.datasets._tables._numbers import is_amount, is_missing, number, plain_numbers
from milviz.datasets._tables._table import Table


@dataclass(frozen=True)
class Instances:
    values: Floats  # (N, d)
    feature_names: list[str] | None
    keys: dict[int, list[str]]  # column -> its N cells
    lines: Sequence[int]  # where each row stands in the file
    where: Where


class _CommaInNumber(Exception):
    """The decimal mark has to be settled before going on."""


def read_instances(table: Table, keys: Sequence[int], options: Options) -> Instances:
    candidates = find_features(table, keys, options)
    _limits.check_shape(table.n_rows, len(candidates))
    features = [
        column
        for column in candidates
        if options.features is not None or any(map(is_amount, table.sample_of(column)))
    ]
    others = sorted(set(candidates) - set(features))
    try:
        found = _convert(table, features, [*keys, *others], options.decimal)
    except _CommaInNumber:
        found = _convert(table, features, [*keys, *others], _decimal_mark(table, features))
    for column in others:
        _check_holds_no_number(table, column, found)
    if not features:
        raise ValueError(
            "No column of numbers is left to be a feature. Check sep=, or name the columns "
            "with features=."
        )
    # A trailing separator makes a column with neither a name nor values: not worth a note.
    named = [c for c in others if (table.has_header and table.names[c]) or any(found.keys[c])]
    if named:
        note_left_out(table, named, "holding no numbers", options)
    return found


def fitted(table: Table, line: int, cells: list[str]) -> list[str]:
    """The row with one cell per column; only blank cells and unnamed columns may be spare."""
    width = len(table.names)
    if len(cells) == width:
        return cells
    if any(map(str.strip, cells[width:])) or any(table.names[len(cells) :]):
        remedy = (
            "Look for a stray separator or an unquoted decimal comma, or pass sep= or skip_rows=."
            if len(cells) > width
            else "Is the file cut short? Complete or remove that row, or pass sep= or skip_rows=."
        )
        raise ValueError(
            f"{table.unit.capitalize()} {line} has {len(cells)} values where the table has "
            f"{width} columns. {remedy}"
        )
    return (cells + [""] * width)[:width]


def _convert(table: Table, features: list[int], keys: list[int], decimal: str | None) -> Instances:
    values, lines = array("d"), array("q")
    texts: dict[int, list[str]] = {column: [] for column in keys}
    for line, ragged in table.rows():
        cells = fitted(table, line, ragged)
        _limits.check_shape(len(lines) + 1, len(features) + max(0, len(keys) - 3))
        row = plain_numbers([cells[column] for column in features], decimal or ".")
        if row is None:
            row = [_value(table, line, column, cells[column], decimal) for column in features]
        values.fromlist(row)
        lines.append(line)
        for column, kept in texts.items():
            kept.append(cells[column])
    if not lines:
        raise ValueError("It has no rows of data. Export or copy it again.")
    matrix = np.frombuffer(values).reshape(len(lines), len(features))
    if not np.isfinite(matrix).all():
        at, index = np.argwhere(~np.isfinite(matrix))[0]
        raise not_a_number(table, lines[at], features[index], str(matrix[at, index]))
    names = [table.names[column] or f"x{i + 1}" for i, column in enumerate(features)]
    where = on_lines(lines, table.unit)
    return Instances(matrix, names if table.has_header else None, texts, lines, where)


def _value(table: Table, line: int, column: int, cell: str, decimal: str | None) -> float:
    if decimal is None and "," in cell and is_amount(cell):
        raise _CommaInNumber
    value = number(cell, decimal or ".")
    if value is not None:
        return value
    if number(cell, "." if decimal == "," else ",") is not None:
        raise ValueError(
            f"{_place(table, line, column)} holds {quoted(cell)}, but the decimal mark is "
            f"{decimal!r}. Write every number the same way, or pass decimal=."
        )
    raise not_a_number(table, line, column, cell)


def _decimal_mark(table: Table, features: list[int]) -> str:
    """Go by the first number that only one mark can explain."""
    doubt = None
    for line, ragged in table.rows():
        cells = fitted(table, line, ragged)
        for column in features:
            with_point, with_comma = number(cells[column], "."), number(cells[column], ",")
            if (with_point is None) != (with_comma is None):
                return "," if with_point is None else "."
            if with_point != with_comma and not doubt:
                doubt = (
                    f"{_place(table, line, column)} holds {quoted(cells[column])}, which is "
                    f"{with_comma} with decimal=',' and {with_point} with decimal='.'. Pass one."
                )
    if doubt:
        raise ValueError(doubt)
    return "."


def _check_holds_no_number(table: Table, column: int, found: Instances) -> None:
    """A column that began with text or gaps must not be dropped if numbers follow."""
    cells = found.keys[column]
    if any(map(is_amount, set(cells))):
        raise not_a_number(table, found.lines[0], column, cells[0])


def not_a_number(table: Table, line: object, column: int, cell: str) -> ValueError:
    fault = f"holds {quoted(cell)}, which is not a finite number"
    if is_missing(cell):
        fault = f"has a missing value ({quoted(cell)})"
    name = table.names[column] if table.has_header and table.names[column] else column
    return ValueError(
        f"{_place(table, line, column)} {fault}. Correct it, remove that row (a row of units "
        f"or totals too), or leave the column out with ignore=[{name!r}]."
    )


def _place(table: Table, line: object, column: int) -> str:
    name = quoted(table.names[column]) if table.has_header else column
    return f"{table.unit.capitalize()} {line}, column {name},"
