"""Weka's ARFF: relational (a row per bag) or flat (a row per instance)."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._formats._arff_syntax import Attribute, cells_of, content, read_attributes
from milviz.datasets._grouping import group
from milviz.datasets._options import Options, listed, quoted
from milviz.datasets._tables._columns import (
    LABEL_NAMES,
    instance_label_column,
    named_like,
    position,
)
from milviz.datasets._tables._instances import fitted, read_instances
from milviz.datasets._tables._keys import labels_from, on_lines, witness_flags
from milviz.datasets._tables._labelled import labelled_rows
from milviz.datasets._tables._table import Row, Table
from milviz.datasets._text import Text, file_bytes


def read(path: Path, options: Options) -> BagData:
    text = Text(file_bytes(path), options.encoding, comment=b"%")
    attributes = read_attributes(content(text))

    def rows() -> Iterator[Row]:
        lines = content(text)
        read_attributes(lines)
        return ((line, cells_of(row, attributes, line)) for line, row in lines)

    table = Table([attribute.name for attribute in attributes], rows)
    kinds = [attribute.kind for attribute in attributes]
    if "relational" in kinds:
        return _relational(table, attributes, len(text.raw), options)
    table.n_rows = max(0, text.n_lines - len(attributes))
    _limits.check_sparse(table.n_rows, len(attributes), n_stored=len(text.raw) // 2)
    table.usual_bag = 0 if kinds[0] != "numeric" else None
    table.usual_label = len(kinds) - 1 if kinds[-1] == "nominal" else None
    return group(labelled_rows(table, options))


def _relational(outer: Table, attributes: list[Attribute], size: int, options: Options) -> BagData:
    inside, bag, label = _roles(attributes, options)
    members = attributes[inside].members
    ids: list[str] = []
    lines, labels, contents = [], [], []
    for line, ragged in outer.rows():
        cells = fitted(outer, line, ragged)
        lines.append(line)
        ids.append(str(len(ids)) if bag is None else cells[bag])
        labels.append(cells[label])
        contents.append(cells[inside].strip())
        if contents[-1] in ("", "?"):
            raise ValueError(f"Bag {quoted(ids[-1])} on line {line} is empty. Remove that line.")

    def rows() -> Iterator[Row]:
        for line, held in zip(lines, contents, strict=True):
            for row in filter(str.strip, held.split("\n")):
                yield line, cells_of(row.strip(), members, line)

    n_rows = sum(held.count("\n") + 1 for held in contents)
    _limits.check_sparse(n_rows, len(members), n_stored=size // 2)
    inner = Table([member.name for member in members], rows)
    keys = instance_label_column(inner, options)
    found = read_instances(inner, keys, replace(options, decimal="."))
    starts = np.searchsorted(np.asarray(found.lines), lines[1:])
    truths = [labels_from(found.keys[k], found.where, options) for k in keys]
    return BagData(
        np.split(found.values, starts),
        labels_from(labels, on_lines(lines), options),
        instance_y=np.split(witness_flags(truths[0]), starts) if truths else None,
        bag_ids=ids,
        feature_names=found.feature_names,
    )


def _roles(attributes: list[Attribute], options: Options) -> tuple[int, int | None, int]:
    """The positions of the instances, the bag's name and its label."""
    names = [attribute.name for attribute in attributes]
    nested = [i for i, attribute in enumerate(attributes) if attribute.kind == "relational"]
    bag = None if options.bag is None else position(names, options.bag, "bag")
    if len(nested) > 1 and bag not in nested:
        raise ValueError(f"It has the bags {listed(names[i] for i in nested)}. Choose with bag=.")
    inside = bag if bag is not None and bag in nested else nested[0]
    label = None if options.label is None else position(names, options.label, "label")
    rest = [i for i in range(len(names)) if i not in (*nested, bag, label)]
    if bag is None or bag in nested:
        bag = rest.pop(0) if rest[:1] == [0] and len(rest) > (label is None) else None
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
            options.note(f"Left out {listed(unused)}, which describe whole bags. See label=.")
    return inside, bag, label
