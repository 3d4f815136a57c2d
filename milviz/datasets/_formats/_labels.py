"""A table of its own for the bags' labels, beside a folder of bags or a table of instances."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from milviz._types import Labels
from milviz.datasets._formats._xlsx import sheet_table
from milviz.datasets._options import RECIPE, Options, errors_prefixed, quoted
from milviz.datasets._tables._cells import groups_from, labels_from, on_lines, tidy_name
from milviz.datasets._tables._columns import BAG_NAMES, LABEL_NAMES, find_roles, named_like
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
    source: Path, known: Mapping[str, set[Bag]], given: Options
) -> tuple[list[Bag], Labels, Labels | None]:
    """The bags that the table lists, their labels and their groups. `known` is by name."""
    options = Options(given.bag, given.label, groups=given.groups, encoding=given.encoding)

    def called(cell: str) -> set[Bag]:
        path = PureWindowsPath(tidy_name(cell))  # takes either slash; may be another machine's
        names = [tidy_name(cell), path.as_posix(), path.name]
        for _ in range(2):  # it may name the picture that the features came from: a.ome.tiff
            names += [re.sub(r"\.[A-Za-z]\w{0,4}$", "", name) for name in names[-2:]]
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
        table.settings = ""
        hits = [len(set(filter(called, table.sample_of(c)))) for c in range(len(table.names))]
        for column in named_like(table.names, LABEL_NAMES):
            hits[column] = 0  # 0 and 1 may well be the names of bags too
        if not any(hits) or len(hits) < 2:
            raise ValueError(
                "It needs a column of labels and one with the bags' names, such as "
                f"{quoted(next(iter(known)))}. If one table holds all instances, read that with "
                f"labels={source.name!r}. milviz reads no other layout. {RECIPE}"
            )
        named = named_like([n if hits[c] else "" for c, n in enumerate(table.names)], BAG_NAMES)
        bag = max(named or range(len(hits)), key=hits.__getitem__)
        if len(hits) == 2:
            table.usual_label = 1 - bag
        roles = find_roles(table, replace(options, bag=bag) if given.bag is None else options)
        lines, rows = zip(*table.full_rows(), strict=True)
        columns = list(zip(*rows, strict=True))
        chosen: dict[Bag, int] = {}
        for line, cell in zip(lines, columns[roles.bag], strict=True):
            if len(bags := called(cell)) != 1:
                raise ValueError(
                    f"Line {line} names the bag {quoted(cell)}, which fits {len(bags)} files or "
                    f"bags. {'Give its path' if bags else 'Correct it'}, or remove that line."
                )
            if (first := chosen.setdefault(next(iter(bags)), line)) != line:
                raise ValueError(f"Lines {first} and {line} name the same bag. Remove one.")
        options.notes = given.notes
        y = labels_from(columns[roles.label], on_lines(lines), options)
        if roles.groups is None:
            return list(chosen), y, None
        return list(chosen), y, groups_from(columns[roles.groups], columns[roles.bag], options)
