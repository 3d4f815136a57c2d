"""C4.5 and UCI: rows of bag, instance, features, class in .data; the columns' names in .names."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from milviz.datasets._data import BagData
from milviz.datasets._grouping import group
from milviz.datasets._options import Options
from milviz.datasets._review import LIKE_IDS, left_out
from milviz.datasets._tables._cells import is_number
from milviz.datasets._tables._delimited import delimited_table
from milviz.datasets._tables._rows import labelled_rows
from milviz.datasets._tables._table import Row, Table
from milviz.datasets._text import file_bytes

# On a line of its own, after a full stop, or after the third cell, so that a name may hold a |.
_COMMENT = re.compile(rb"(?m)(^[ \t]*+|\.[ \t]*+|^(?:[^,\r\n]*+,){2}[^|\r\n]*+)\|[^\r\n]*")
_ENTRY = re.compile(r"^([^:|\n]+):([^|\n]*)", re.MULTILINE)


def read(path: Path, options: Options) -> BagData:
    raw = file_bytes(path)
    is_c45 = options.sep != "|" and re.search(rb"(?m)^[^|\r\n,]*+,[^|\r\n,]*+,", raw)
    table = delimited_table(_COMMENT.sub(rb"\1", raw) if is_c45 else raw, options)
    if table.has_header:  # .data also names ordinary tables
        return group(labelled_rows(table, options), options)
    names = _declared_names(path, len(table.names) - 1, options)
    last = "class"
    if names is None:
        names = [f"x{column}" for column in range(len(table.names) - 1)]
        if len(names) > 2 and _names_instances(table.sample_of(1), options):
            is_first = options.bag in (None, 0)
            is_feature = not (is_first or _names_instances(table.sample_of(0), options))
            names = ["x0" if is_feature else "", "instance", *names[1:-1]]
        label = options.instance_label if options.label is None else options.label
        if label not in (None, "class", -1, len(names)):  # so the last column is not the class
            last = f"x{len(names) - names.count('instance')}"

    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            yield line, [*cells[:-1], cells[-1].rstrip().removesuffix(".")]

    named = Table([*names, last], rows, n_rows=table.n_rows, settings=table.settings, usual_bag=0)
    return group(labelled_rows(named, options), options)


def _declared_names(path: Path, count: int, options: Options) -> list[str] | None:
    stem = re.sub(r"\.data(\.\w+)?$", "", path.name, flags=re.IGNORECASE)
    beside = [path.with_name(stem + suffix) for suffix in (".names", ".NAMES")]
    source = next((file for file in beside if file.is_file() and file.stat().st_size), None)
    if source is None:
        return None
    # Only names are taken from it, so a stray byte in its comments is no reason to stop.
    text = file_bytes(source).decode(options.encoding or "utf-8-sig", "replace")
    entries = [(name.strip(), kind.strip(" .\t\r")) for name, kind in _ENTRY.findall(text)]
    if len(entries) != count:
        options.note(
            f"Did not use {source.name}: it lists {len(entries)} columns, and the rows have "
            f"{count} before the class."
        )
        return None
    return [
        "instance" if column and kind in ("ignore", "label") else name
        for column, (name, kind) in enumerate(entries)
    ]


def _names_instances(cells: list[str], options: Options) -> bool:
    """Text, or whole numbers that count the rows, afresh in each bag or not."""
    if not any(map(is_number, cells)):
        return True
    if not all(cell.strip().isdecimal() and len(cell) < 19 for cell in cells):
        return False
    counts = list(map(int, cells))
    if all(after in (before + 1, counts[0]) for before, after in pairwise(counts)):
        return len(set(counts)) > 1
    is_chosen = options.features or options.ignore or options.keeps_features or options.like
    if len(set(counts)) == len(counts) > 12 and not is_chosen:
        options.ignore_later.append("x1")  # the usual place of ids, but it may be data
        options.note(left_out(["x1"], LIKE_IDS))
    return False
