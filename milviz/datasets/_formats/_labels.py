"""A table of its own for the bags' labels, beside a folder of bags or a table of instances."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

import numpy as np

from milviz._types import Labels
from milviz._words import listed, quoted
from milviz.datasets._formats._xlsx import sheet_table
from milviz.datasets._options import BY_HAND, RAW_FILES, Options, errors_prefixed
from milviz.datasets._tables._cells import groups_from, is_number, labels_from, on_lines, tidy_name
from milviz.datasets._tables._columns import (
    BAG_NAMES,
    LABEL_NAMES,
    find_roles,
    named_like,
    position,
)
from milviz.datasets._tables._delimited import delimited_table
from milviz.datasets._tables._table import Table
from milviz.datasets._text import file_bytes, unpacked

Bag = TypeVar("Bag")


def table_in(file: Path, options: Options) -> Table:
    parse = sheet_table if unpacked(file).suffix.lower() in (".xlsx", ".xlsm") else delimited_table
    return parse(file_bytes(file), options)


def labels_file(folder: Path, name: Path) -> Path:
    for place in (folder / name, name):
        if place.is_file():
            return place
    raise FileNotFoundError(f"There is no table of labels at {name}.")


def read_labels(
    source: Path, known: Mapping[str, set[Bag]], given: Options, remedy: str = ""
) -> tuple[list[Bag], Labels, Labels | None]:
    """The bags that the table lists, their labels and their groups. `known` is by name.

    `remedy` is for a table that names none of them.
    """
    options = Options(given.bag, given.label, groups=given.groups, encoding=given.encoding)

    folders = {name.split("/")[-2] for name in known if "/" in name}

    def called(cell: str) -> set[Bag]:
        path = PureWindowsPath(tidy_name(cell))  # takes either slash; may be another machine's
        ends = ["/".join(path.parts[start:]) for start in range(len(path.parts))]
        if path.parent.name in folders:  # well/1.png is not ill/1.png
            ends.pop()
        names = [tidy_name(cell), *ends]
        for _ in range(2):  # it may name the picture that the features came from: a.ome.tiff
            names += [re.sub(r"\.[A-Za-z]\w{0,4}$", "", name) for name in names]
        return next(
            (known[n] for name in names for n in (name, name.casefold()) if n in known), set()
        )

    with errors_prefixed(f"{source.name}:"):
        table = table_in(source, replace(options, header=False, notes=[]))
        # A header names no bag, and no label that comes again below it.
        has_header = not any(
            called(cell) or (cell and table.sample_of(column).count(cell) > 1)
            for column, cell in enumerate(table.sample[0][1])
        )
        table = table_in(source, replace(options, header=has_header, notes=given.notes))
        table.settings, table.holds_features = "", False
        bag = _bag_column(table, called, {Path(name).suffix for name in known} - {""}, given)
        if bag is None or len(table.names) < 2:
            remedy = remedy or (
                f"If one table holds all instances, read that with labels={source.name!r}. "
                f"{RAW_FILES} milviz reads no other layout. {BY_HAND}"
            )
            raise ValueError(
                "It needs a column of labels and one with the bags' names, such as "
                f"{quoted(next(iter(known), 'a'))}. {remedy}"
            )
        if len(table.names) == 2:
            table.usual_label = 1 - bag
        elif np.argmin([len(set(table.sample_of(c))) for c in range(len(table.names))]) != 0:
            table.usual_label = None  # the first column may count the rows, or name patients
        options.notes, options.quiet_notes = given.notes, given.quiet_notes
        roles = find_roles(table, replace(options, bag=bag))
        lines, rows = zip(*table.full_rows(), strict=True)
        columns = list(zip(*rows, strict=True))
        chosen: dict[Bag, int] = {}
        cells = dict(zip(lines, columns[roles.bag], strict=True))
        if missing := {line: cell for line, cell in cells.items() if not called(cell)}:
            line = min(missing)
            raise ValueError(
                f"Line {line} names the bag {quoted(cells[line])}, which fits 0 files or bags. In "
                f"all, {len(missing):,} of {len(cells):,} are missing: {listed(missing.values())}. "
                "Add them, or correct or remove those lines."
            )
        for line, cell in cells.items():
            if len(bags := called(cell)) > 1:
                raise ValueError(
                    f"Line {line} names the bag {quoted(cell)}, which fits {len(bags)} files or "
                    "bags. Give its path, or remove that line."
                )
            if (first := chosen.setdefault(next(iter(bags)), line)) != line:
                raise ValueError(f"Lines {first} and {line} name the same bag. Remove one.")
        y = labels_from(columns[roles.label], on_lines(lines), options)
        if roles.groups is None:
            return list(chosen), y, None
        return list(chosen), y, groups_from(columns[roles.groups], columns[roles.bag], options)


def _bag_column(
    table: Table, called: Callable[[str], set[Bag]], suffixes: set[str], given: Options
) -> int | None:
    """The column that names the bags. Row numbers and labels may well look like their names."""
    if given.bag is not None:
        return position(table.names, given.bag, "bag")
    cells = [table.sample_of(column) for column in range(len(table.names))]
    hits = [len(set(filter(called, column))) for column in cells]
    labels = named_like(table.names, LABEL_NAMES)
    if given.label is not None:
        labels = [position(table.names, given.label, "label")]
    fits = [column for column, n in enumerate(hits) if n and column not in labels]
    fits = [c for c in fits if not all(map(is_number, filter(called, cells[c])))] or fits
    fits = [c for c in fits if not re.fullmatch(r"|Unnamed: 0|index", table.names[c])] or fits
    named = named_like([table.names[c] for c in fits], (*BAG_NAMES[:2], "file(?:name)?"))
    fits = [fits[at] for at in named] or fits
    best = [column for column in fits if hits[column] == max(hits[c] for c in fits)]
    if best and not named and all(map(is_number, cells[best[0]])):
        # A row counter fits numbered files, even where those of the right column are missing.
        for column, own in enumerate(cells):
            has_names = 2 * hits[column] > len(own) or any(Path(c).suffix in suffixes for c in own)
            if has_names and len(set(own)) == len(own) and column not in (*best, *labels):
                best.append(column)
    if any(list(map(called, cells[c])) != list(map(called, cells[best[0]])) for c in best[1:]):
        raise ValueError(
            f"Any of {listed(table.names[c] for c in best)} could name the bags, and they "
            "disagree. Choose one with bag=..."
        )
    return best[0] if best else None
