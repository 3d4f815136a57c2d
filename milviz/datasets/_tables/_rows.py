"""One pass over a table's rows: features become a matrix, with a bag and a label for each row."""

from array import array
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from milviz._types import Floats, Labels
from milviz._words import quoted
from milviz.bags import NO_LABEL
from milviz.datasets import _limits
from milviz.datasets._options import Options
from milviz.datasets._tables._cells import (
    RowNamer,
    bag_names,
    groups_from,
    has_fractions,
    instance_labels_from,
    is_missing,
    is_number,
    labels_from,
    means_number,
    number,
    on_lines,
    plain_numbers,
)
from milviz.datasets._tables._columns import (
    INSTANCE_LABEL_NAMES,
    Roles,
    find_features,
    find_roles,
    named_like,
    position,
    settle_features,
)
from milviz.datasets._tables._table import Table

_UNUSUAL_ORDER = (
    "No name says which columns hold the bag and the label, and columns {0.bag} and {0.label}, "
    "the usual ones, do not fit. Pass bag= and label=, counting from 0 (-1 is the last), or name "
    "a second table of labels with labels=..."
)


@dataclass(frozen=True)
class LabelledRows:
    values: Floats  # (N, d)
    bag_ids: Sequence[Hashable]  # (N,), as are the labels
    labels: Labels
    instance_y: Labels | None = None
    feature_names: Sequence[str] | None = None
    where: RowNamer = "row {}".format
    groups: Labels | None = None
    may_differ: bool = False  # whether the labels within one bag may
    remedy: str = ""  # for when they do and may not


@dataclass(frozen=True)
class Instances:
    values: Floats  # (N, d)
    feature_names: list[str] | None
    texts: dict[int, list[str]]  # a column that is no feature -> its N cells
    lines: Sequence[int]  # where each row stands in the file
    where: RowNamer


class _CommaInNumber(Exception):
    """The decimal mark has to be settled before going on."""


def labelled_rows(table: Table, options: Options) -> LabelledRows:
    roles = find_roles(table, options)
    found = read_instances(table, roles.columns, options)
    parts = (
        bag_names(found.texts[c], found.where, options) for c in (*roles.bag_within, roles.bag)
    )
    ids = list(map("/".join, zip(*parts, strict=True)))
    label_cells = found.texts[roles.label]
    if roles.by_position and not _is_plausible(ids, label_cells):
        raise ValueError(_UNUSUAL_ORDER.format(roles))
    if not table.has_header and options.header is None and roles.label != roles.bag:
        _check_first_row_is_data(label_cells, found.where)
    labels = {}
    for column in roles.label_columns:
        parse = labels_from if column == roles.label else instance_labels_from
        labels[column] = parse(found.texts[column], found.where, options)
    groups = None if roles.groups is None else groups_from(found.texts[roles.groups], ids, options)
    return by_roles(roles, found.values, ids, labels, found.feature_names, found.where, groups)


def by_roles(
    roles: Roles,
    values: Floats,
    ids: list[str],
    labels: dict[int, Labels],
    feature_names: list[str] | None,
    where: RowNamer,
    groups: Labels | None,
) -> LabelledRows:
    """`labels` holds the label columns by position."""
    flags = None if roles.instance_label is None else labels.get(roles.instance_label)
    y = labels[roles.label] if roles.label in labels else np.full(len(ids), NO_LABEL)
    may_differ = roles.label == roles.instance_label
    remedy = _UNUSUAL_ORDER.format(roles) if roles.by_position else "Correct one, or pass bag=..."
    if len(np.unique(y)) == 2:
        remedy += (
            f" If column {roles.label} labels instances, pass instance_label={roles.label}: "
            "a bag is then positive if any of its instances is."
        )
    return LabelledRows(values, ids, y, flags, feature_names, where, groups, may_differ, remedy)


def read_instances(table: Table, textual: Sequence[int], options: Options) -> Instances:
    candidates = find_features(table, textual, options)
    _limits.check_shape(table.n_rows, len(candidates))
    features = candidates
    if options.features is None:
        features = [c for c in candidates if any(map(means_number, table.sample_of(c)))]
    others = sorted(set(candidates) - set(features))
    try:
        found = _convert(table, features, [*textual, *others], options.decimal)
    except _CommaInNumber:
        found = _convert(table, features, [*textual, *others], _decimal_mark(table, features))
    for column in others:  # one that began with text or gaps is not dropped if numbers follow
        if any(map(means_number, set(found.texts[column]))):
            raise not_a_number(table, found.lines[0], column, found.texts[column][0])
    # A trailing separator makes a column with neither a name nor values: not worth a note.
    named = [c for c in others if (table.has_header and table.names[c]) or any(found.texts[c])]
    settle_features(table, features, named, options)
    return found


def read_unlabelled(table: Table, options: Options) -> tuple[Instances, list[str]]:
    """A table whose bags are labelled elsewhere; and the cells of its instance labels, if any."""
    textual = named_like(table.names, INSTANCE_LABEL_NAMES)[:1]
    if options.instance_label is not None:
        textual = [position(table.names, options.instance_label, "instance_label")]
    found = read_instances(table, textual, options)
    return found, found.texts[textual[0]] if textual else []


def _convert(
    table: Table, features: list[int], textual: list[int], decimal: str | None
) -> Instances:
    values, lines = array("d"), array("q")
    texts: dict[int, list[str]] = {column: [] for column in textual}
    for line, cells in table.full_rows():
        _limits.check_shape(len(lines) + 1, len(features) + max(0, len(textual) - 3))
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
    where = on_lines(lines, table.row_noun)
    return Instances(matrix, names if table.has_header else None, texts, lines, where)


def _value(table: Table, line: int, column: int, cell: str, decimal: str | None) -> float:
    if decimal is None and "," in cell and means_number(cell):
        raise _CommaInNumber
    value = number(cell, decimal or ".")
    if value is not None:
        return value
    if number(cell, "." if decimal == "," else ",") is not None:
        raise ValueError(
            f"{table.place(line, column)} holds {quoted(cell)}, but the decimal mark is "
            f"{decimal!r}. Write every number the same way, or pass decimal=..."
        )
    raise not_a_number(table, line, column, cell)


def _decimal_mark(table: Table, features: list[int]) -> str:
    """Go by the first number that only one mark can explain."""
    doubt = None
    for line, cells in table.full_rows():
        for column in features:
            with_point, with_comma = number(cells[column], "."), number(cells[column], ",")
            if (with_point is None) != (with_comma is None):
                return "," if with_point is None else "."
            if with_point != with_comma and not doubt:
                doubt = (
                    f"{table.place(line, column)} holds {quoted(cells[column])}, which is "
                    f"{with_comma} with decimal=',' and {with_point} with decimal='.'. Pass one."
                )
    if doubt:
        raise ValueError(doubt)
    return "."


def not_a_number(table: Table, line: object, column: int, cell: str) -> ValueError:
    fault = f"holds {quoted(cell)}, which is not a finite number"
    if is_missing(cell):
        fault = f"has a missing value ({quoted(cell)})"
    name = table.names[column] if table.has_header and table.names[column] else column
    return ValueError(
        f"{table.place(line, column)} {fault}. Correct it, remove that row (a row of units "
        f"or totals too), or leave the column out with ignore=[{name!r}]."
    )


def _check_first_row_is_data(labels: list[str], where: RowNamer) -> None:
    """A header of numbers, such as wavelengths, looks like data except for its label."""
    if not is_number(labels[0]) and labels.count(labels[0]) == 1 and len(set(labels)) > 2:
        raise ValueError(
            f"The label {quoted(labels[0])} appears only on {where(0)}. Pass header=True if that "
            "is a header, or header=False if it is an instance."
        )


def _is_plausible(ids: list[str], labels: list[str]) -> bool:
    """Whether two columns picked by position alone look like bags and their classes."""
    bags, classes = set(ids), set(labels)
    all_single, too_many = len(bags) == len(ids) > 4, len(classes) > max(3, len(bags) // 2)
    return not (has_fractions(bags | classes) or all_single or too_many)
