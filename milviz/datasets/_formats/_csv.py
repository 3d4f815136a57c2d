"""CSV and similar files: an ordinary table, or the typed one that `save` writes."""

import re
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from milviz._types import Labels
from milviz._words import listed
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._formats._labels import labels_file, read_labels
from milviz.datasets._formats._xlsx import sheet_table
from milviz.datasets._grouping import group
from milviz.datasets._options import Options
from milviz.datasets._save import VERSION
from milviz.datasets._tables._cells import number
from milviz.datasets._tables._columns import normal_name
from milviz.datasets._tables._delimited import delimited_table
from milviz.datasets._tables._extent import TYPED_HEADER
from milviz.datasets._tables._rows import LabelledRows, labelled_rows, read_instances
from milviz.datasets._tables._table import Table
from milviz.datasets._text import file_bytes

_TYPES = re.compile(
    re.escape(TYPED_HEADER) + r"1(?: bag_number=(?P<bag_number>i8))? label=(?P<label>\w+)"
    r"(?: instance_label=(?P<instance_label>\w+))?(?: groups=(?P<groups>\w+))?"
    r"(?: positive=(?P<positive>\w+))?(?: witness=(?P<witness>b1))? features=(?P<features>f[48])\)"
)
_DTYPE = re.compile(r"b1|[iu][1248]|f[248]|U\d{1,4}")


def read(path: Path, options: Options) -> BagData:
    raw = file_bytes(path)
    table = delimited_table(raw, options)
    data = _from_table(table, path, options)
    options.keeps_features |= _is_written_by_save(raw, table)
    return data


def _is_written_by_save(raw: bytes, table: Table) -> bool:
    """A plain CSV of ours has no mark, but it has our header, line ends and way to write floats."""
    header = re.match(rb"(?:\xef\xbb\xbf)?bag,label,(instance_label,)?[^\n]*\r\n", raw)
    if not header:
        return False
    cells = [cell for _, row in table.sample for cell in row[3 if header[1] else 2 :]]
    return all(cell == repr(number(cell)) for cell in cells)


def read_workbook(path: Path, options: Options) -> BagData:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that we do not read
        return _from_table(sheet_table(file_bytes(path), options), path, options)


def _from_table(table: Table, path: Path, options: Options) -> BagData:
    if table.names[0].startswith(TYPED_HEADER):
        is_as_saved = all(getattr(options, n) in (None, n) for n in ("bag", "label", "groups"))
        chosen = options.features or options.ignore or options.labels or options.bag_within
        if is_as_saved and not chosen and options.instance_label is None:
            return _from_typed_table(table, options)
        table.names[0] = "bag"
        options.note("Read as a plain table, without the saved types, since columns were chosen.")
    if options.labels is None:
        return group(labelled_rows(table, options), options)
    return _with_labels(table, labels_file(path.parent, options.labels), options)


def _with_labels(table: Table, source: Path, options: Options) -> BagData:
    """`bag` is a column of the instances' table, `label` of the labels', `groups` of either."""
    is_here = normal_name(str(options.groups)) in map(normal_name, table.names)
    here = replace(options, label=None, groups=options.groups if is_here else None)
    data = group(labelled_rows(table, here), options)
    there = replace(options, bag=None, groups=None if is_here else options.groups)
    chosen, y, groups = read_labels(source, {n: {i} for i, n in enumerate(data.bag_ids)}, there)
    if unlabelled := listed(np.delete(data.bag_ids, chosen)):
        options.note(f"Left out, having no label in {source.name}: {unlabelled}.")
    data, order = data.subset(sorted(chosen)), np.argsort(chosen)
    data.y, data.positive, data.witness = y[order], None, None
    if groups is not None and not is_here:
        data.groups = groups[order]
    return data


def check_version(version: int) -> None:
    if version > VERSION:
        raise _limits.Refusal(
            f"It was saved by a newer milviz (format {version}; this one reads up to {VERSION}). "
            "Upgrade milviz."
        )


def _from_typed_table(table: Table, options: Options) -> BagData:
    if version := re.match(r"\d{1,9}", table.names[0].removeprefix(TYPED_HEADER)):
        check_version(int(version[0]))
    match = _TYPES.fullmatch(table.names[0])
    dtypes = {name: kind for name, kind in match.groupdict().items() if kind} if match else {}
    if not dtypes or not all(map(_DTYPE.fullmatch, dtypes.values())):
        raise ValueError("Its first cell is damaged. Change that cell to 'bag'.")
    options.is_saved = True
    precision, n_keys = dtypes.pop("features"), len(dtypes) + 1
    if table.names[1:n_keys] != list(dtypes):
        raise ValueError(
            f"Its first cell announces the columns bag, {', '.join(dtypes)}, in that order. To "
            "use others, change that cell to 'bag'."
        )
    table.names = [name.removeprefix("'") for name in table.names]
    features = range(n_keys, len(table.names))
    found = read_instances(table, range(n_keys), replace(options, features=features))
    ids = [cell.removeprefix("'") for cell in found.texts[0]]
    with _limits.refusing_damage("a table that milviz saved"), np.errstate(over="raise"):
        columns = {
            name: _as_dtype(found.texts[column], np.dtype(kind))
            for column, (name, kind) in enumerate(dtypes.items(), 1)
        }
        values = found.values.astype(precision, copy=False)
    owners = columns["bag_number"].tolist() if "bag_number" in columns else ids
    labels, instance_y = columns["label"], columns.get("instance_label")
    names, groups = table.names[n_keys:], columns.get("groups")
    data = group(
        LabelledRows(values, owners, labels, instance_y, names, found.where, groups), options
    )
    data.positive = columns["positive"][0] if "positive" in columns else None
    if "witness" in columns and instance_y is not None:
        data._witness = np.unique(instance_y[columns["witness"]]).tolist()
    data.bag_ids = list(dict(zip(owners, ids, strict=True)).values())
    return data


def _as_dtype(cells: list[str], dtype: np.dtype) -> Labels:
    if dtype.kind == "U":
        texts = [cell.removeprefix("'") for cell in cells]
        length = max(dtype.itemsize // 4, *map(len, texts))
        _limits.check_unpacked(4 * length * len(texts), packed=sum(map(len, texts)))
        return np.array(texts, dtype=f"U{length}")
    if dtype.kind == "b":
        return np.array([{"true": True, "false": False}[cell.lower()] for cell in cells])
    return np.array(cells, dtype=dtype)
