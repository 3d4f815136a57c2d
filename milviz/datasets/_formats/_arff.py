"""Weka's ARFF: relational (a row per bag) or flat (a row per instance).

scipy's reader has no strings, weights or sparse rows.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from milviz._words import listed, quoted
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._grouping import group
from milviz.datasets._options import Options
from milviz.datasets._tables._cells import (
    groups_from,
    instance_labels_from,
    labels_from,
    on_lines,
    tidy_name,
)
from milviz.datasets._tables._columns import (
    GROUP_NAMES,
    LABEL_NAMES,
    find_roles,
    named_like,
    position,
)
from milviz.datasets._tables._rows import labelled_rows, read_unlabelled
from milviz.datasets._tables._table import Row, Table
from milviz.datasets._text import Text, file_bytes

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s,{{}}%'"][^\s,{{}}%]*|\S""", re.DOTALL)
_SPECIAL = re.compile(r"""['"{%\s]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass
class Attribute:
    name: str
    kind: str  # numeric, nominal, string, date or relational
    values: list[str] = field(default_factory=lambda: ["0"])  # a sparse row omits the first
    members: list["Attribute"] = field(default_factory=list)


def read(path: Path, options: Options) -> BagData:
    text = Text(file_bytes(path), options.encoding, comment=b"%")
    attributes = _read_attributes(_statements(text))

    def rows() -> Iterator[Row]:
        lines = _statements(text)
        _read_attributes(lines)
        return ((line, _cells_of(row, attributes, line)) for line, row in lines)

    table = Table([attribute.name for attribute in attributes], rows)
    kinds = [attribute.kind for attribute in attributes]
    if "relational" in kinds:
        return _relational(table, attributes, len(text.raw), options)
    table.n_rows = max(0, text.n_lines - len(attributes))
    _limits.check_sparse(table.n_rows, len(attributes), n_stored=len(text.raw) // 2)
    table.usual_bag = 0 if kinds[0] != "numeric" else None
    table.usual_label = len(kinds) - 1 if kinds[-1] == "nominal" else None
    label = find_roles(table, options).label
    table.rows = lambda: _declared(rows(), attributes[label], label)
    data = group(labelled_rows(table, options), options)
    _note_codes(attributes, data.feature_names, options)
    return data


def _declared(rows: Iterator[Row], attribute: Attribute, column: int) -> Iterator[Row]:
    """The rows, if each label is one that the header allows."""
    allowed = {tidy_name(value).casefold().lstrip("+") for value in [*attribute.values, "?"]}
    for line, cells in rows:
        for label in cells[column : column + 1] if attribute.kind == "nominal" else ():
            if tidy_name(label).casefold().lstrip("+") not in allowed:
                raise ValueError(
                    f"Line {line} has the label {quoted(label)}, but {quoted(attribute.name)} "
                    f"allows only {listed(attribute.values)}. Correct the line or the header."
                )
        yield line, cells


def _note_codes(attributes: list[Attribute], features: list[str], options: Options) -> None:
    used = set(features) - set(map(str, options.features or ()))
    if names := [a.name for a in attributes if a.kind != "numeric" and a.name in used]:
        options.note(
            f"The feature {listed(names)} is nominal, a string or a date, but was taken for a "
            f"quantity. Leave it out with ignore={names}."
        )


def _relational(outer: Table, attributes: list[Attribute], size: int, options: Options) -> BagData:
    inside, bag, label, source = _roles(attributes, options)
    members = attributes[inside].members
    ids: list[str] = []
    lines, labels, sources, contents = [], [], [], []
    for line, cells in _declared(outer.full_rows(), attributes[label], label):
        lines.append(line)
        ids.append(str(len(ids)) if bag is None else cells[bag])
        labels.append(cells[label])
        sources.append(cells[source or 0])
        contents.append(cells[inside].strip())
        if contents[-1] in ("", "?"):
            raise ValueError(f"Bag {quoted(ids[-1])} on line {line} is empty. Remove that line.")

    def rows() -> Iterator[Row]:
        for line, held in zip(lines, contents, strict=True):
            for row in filter(str.strip, held.split("\n")):
                yield line, _cells_of(row.strip(), members, line)

    n_rows = sum(held.count("\n") + 1 for held in contents)
    _limits.check_sparse(n_rows, len(members), n_stored=size // 2)
    inner = Table([member.name for member in members], rows)
    found, label_cells = read_unlabelled(inner, replace(options, decimal=options.decimal or "."))
    starts = np.searchsorted(found.lines, lines[1:])
    _note_codes(members, found.feature_names or [], options)
    flags = instance_labels_from(label_cells, found.where, options) if label_cells else None
    return BagData(
        np.split(found.values, starts),
        labels_from(labels, on_lines(lines), options),
        instance_y=None if flags is None else np.split(flags, starts),
        bag_ids=ids,
        feature_names=found.feature_names,
        groups=None if source is None else groups_from(sources, range(len(ids)), options),
    )


def _roles(
    attributes: list[Attribute], options: Options
) -> tuple[int, int | None, int, int | None]:
    """The positions of the instances, the bag's name, its label and its group."""
    names = [attribute.name for attribute in attributes]
    nested = [i for i, attribute in enumerate(attributes) if attribute.kind == "relational"]
    bag = None if options.bag is None else position(names, options.bag, "bag")
    if len(nested) > 1 and bag not in nested:
        raise ValueError(f"It has the bags {listed(names[i] for i in nested)}. Choose with bag=...")
    inside = bag if bag is not None and bag in nested else nested[0]
    label = None if options.label is None else position(names, options.label, "label")
    rest = [i for i in range(len(names)) if i not in (*nested, bag, label)]
    if bag is None or bag in nested:
        bag = rest.pop(0) if rest[:1] == [0] and len(rest) > (label is None) else None
    source = next((rest[i] for i in named_like([names[i] for i in rest], GROUP_NAMES)), None)
    if options.groups is not None:
        source = position(names, options.groups, "groups")
    rest = [i for i in rest if i != source]
    if label is None:
        called = [rest[i] for i in named_like([names[i] for i in rest], LABEL_NAMES[:2])]
        if len(called or rest) != 1:
            raise ValueError(
                f"It has several labels per bag: {listed((names[i] for i in rest), 30)}. Choose "
                f"one, as in label={names[rest[0]]!r}."
                if rest
                else "It has no attribute for the bags' labels. Add one after @end."
            )
        label = (called or rest)[0]
        if unused := [names[i] for i in rest if i != label]:
            options.note(
                f"Left out {listed(unused)}, which describe whole bags. If one is the label, pass "
                f"label={unused[0]!r} or similar."
            )
    return inside, bag, label, source


def _statements(text: Text) -> Iterator[tuple[int, str]]:
    for line, whole in enumerate(text, 1):
        if (stripped := whole.strip()) and not stripped.startswith("%"):
            yield line, stripped


def _read_attributes(lines: Iterator[tuple[int, str]]) -> list[Attribute]:
    """Consumes `lines` up to and including @data."""
    outer: list[Attribute] = []
    current = outer
    for line, text in lines:
        keyword = text.split(maxsplit=1)[0].lower()
        if keyword == "@data" and outer and current is outer:
            return outer
        if keyword == "@end":
            current = outer
        elif declared := _ATTRIBUTE.match(text):
            attribute = _attribute(_unquoted(declared[1]), declared[2], line)
            current.append(attribute)
            _limits.check_shape(1, len(current))
            if attribute.kind == "relational":
                if current is not outer:
                    raise ValueError(f"Line {line} puts bags inside bags. Flatten them first.")
                current = attribute.members
        elif keyword != "@relation":
            raise ValueError(
                f"Line {line} reads {quoted(text)} where @attribute, @end or @data is expected. "
                "Correct the header, or pass format=... if this is not ARFF."
            )
    raise ValueError("It has no @data line. Is it cut short?")


def _cells_of(text: str, attributes: list[Attribute], line: int) -> list[str]:
    """One row's values, dense or sparse, without any weight."""
    if not _SPECIAL.search(text):
        return text.split(",")
    tokens = [token for token in _TOKEN.findall(text) if token != "," and token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise ValueError(f"Line {line} has an unclosed quote. Is the file cut short?")
    if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
        tokens = tokens[:-3]
    values = [_unquoted(token) for token in tokens]
    if tokens[:1] != ["{"]:
        return values
    cells = [attribute.values[0] for attribute in attributes]
    indices = values[1:-1:2]
    in_range = all(i.isdecimal() and len(i) < 10 and int(i) < len(cells) for i in indices)
    if tokens[-1] != "}" or len(values) % 2 or not in_range:
        raise ValueError(
            f"Line {line} is not a sparse row of {{index value, ...}} with indices below "
            f"{len(cells)}. Correct it, or get a fresh copy."
        )
    for index, value in zip(indices, values[2:-1:2], strict=True):
        cells[int(index)] = value
    return cells


def _attribute(name: str, declaration: str, line: int) -> Attribute:
    if declaration.startswith("{"):
        tokens = takewhile("}".__ne__, _TOKEN.findall(declaration, 1))
        return Attribute(name, "nominal", [_unquoted(t) for t in tokens if t != ","] or [""])
    kind = re.split(r"\W", declaration.lower(), maxsplit=1)[0]
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if kind in ("string", "date", "relational"):
        return Attribute(name, kind, [""])
    raise ValueError(
        f"Line {line} gives {quoted(name)} the unknown type {quoted(declaration)}. "
        "Put a name with blanks in quotes."
    )


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
