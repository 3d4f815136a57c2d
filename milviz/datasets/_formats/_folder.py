"""A folder with one file per bag, and a table of labels."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path, PureWindowsPath

import numpy as np

from milviz._types import Floats, Labels
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._formats._npz import array_in
from milviz.datasets._formats._xlsx import sheet_table
from milviz.datasets._options import Options, errors_prefixed, listed, quoted
from milviz.datasets._tables._cells import labels_from, tidy_name, witness_flags
from milviz.datasets._tables._columns import find_roles
from milviz.datasets._tables._delimited import delimited_table
from milviz.datasets._tables._extent import counts_up
from milviz.datasets._tables._rows import read_unlabelled
from milviz.datasets._tables._table import Table
from milviz.datasets._text import file_bytes

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".npy")
_LABEL_FILE = re.compile(r"(bag[\W_]?)?(labels?|classes|targets?)|标签", re.IGNORECASE)
_NOT_A_BAG = re.compile(r"\.|~\$|__MACOSX|readme|licen[cs]e", re.IGNORECASE)


def read(folder: Path, options: Options) -> BagData:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in _SUFFIXES
        and not any(map(_NOT_A_BAG.match, file.relative_to(folder).parts))
        and file.is_file()
    ]
    _limits.check_bytes(sum(file.stat().st_size for file in files))
    source = _label_file(folder, files, options)
    files = [file for file in files if not file.samefile(source)]
    with errors_prefixed(f"{source.name}:"):
        chosen, y = _labels(source, _by_name(folder, files), options)
    if unlabelled := listed(file.name for file in sorted(set(files) - set(chosen))):
        options.note(f"Left out, having no label in {source.name}: {unlabelled}.")

    if options.header is None and len(chosen) > 1 and all(_is_numbered(f, options) for f in chosen):
        options = replace(options, header=True)
    bags: list[Floats] = []
    label_cells, first_names, n_values = [], None, 0
    for file in chosen:
        with errors_prefixed(f"{file.name}:"):
            values, names, own_cells = _bag(file, options)
            if not bags:
                first_names = names
            elif names != first_names:
                values = _reordered(values, names, first_names, chosen[0])
            _limits.check_values(n_values := n_values + values.size)
        bags.append(values)
        label_cells.append(own_cells)
    data = BagData(bags, y, bag_ids=[tidy_name(f.stem) for f in chosen], feature_names=first_names)
    if all(label_cells):
        flags = witness_flags(labels_from(list(chain(*label_cells)), "instance {}".format, options))
        data.instance_y = np.split(flags, np.cumsum([len(bag) for bag in bags[:-1]]))
    return data


def _label_file(folder: Path, files: list[Path], options: Options) -> Path:
    if options.labels is not None:
        for place in (folder / options.labels, options.labels):
            if place.is_file():
                return place
        raise FileNotFoundError(f"There is no table of labels at {options.labels}.")
    found = [file for file in files if _LABEL_FILE.fullmatch(file.stem) and file.suffix != ".npy"]
    if len(found) != 1:
        raise ValueError(
            f"It needs one table of labels, such as labels.csv with the columns bag and label, "
            f"and has {listed(file.name for file in found) or 'none'}. Name it with labels=."
        )
    return found[0]


def _by_name(folder: Path, files: list[Path]) -> dict[str, set[Path]]:
    """Names from the table are looked up here, never opened, so none can lead out of the folder."""
    known = defaultdict(set)
    for file in files:
        inside = file.relative_to(folder)
        for name in (file.stem, file.name, inside.as_posix(), inside.with_suffix("").as_posix()):
            known[tidy_name(name)].add(file)
    for name, paths in list(known.items()):
        known.setdefault(name.casefold(), paths)
    return known


def _table(file: Path, options: Options) -> Table:
    parse = sheet_table if file.suffix.lower() == ".xlsx" else delimited_table
    return parse(file_bytes(file), options)


def _labels(source: Path, known: dict[str, set[Path]], given: Options) -> tuple[list[Path], Labels]:
    options = Options(bag=given.bag, label=given.label, encoding=given.encoding, notes=given.notes)

    def files_called(cell: str) -> set[Path]:
        path = PureWindowsPath(tidy_name(cell))  # takes either slash; may be another machine's
        names = (path.as_posix(), path.as_posix().casefold(), path.name, path.name.casefold())
        return next((known[name] for name in names if name in known), set())

    table = _table(source, replace(options, header=False, notes=[]))
    # A header names no file, and no label that comes again below it.
    has_header = not any(
        files_called(cell) or (cell and table.sample_of(column).count(cell) > 1)
        for column, cell in enumerate(table.sample[0][1])
    )
    table = _table(source, replace(options, header=has_header))
    if len(table.names) == 2:
        hits = [len({c for c in table.sample_of(column) if files_called(c)}) for column in (0, 1)]
        table.usual_bag = int(hits[1] > hits[0])
        table.usual_label = 1 - table.usual_bag
    roles = find_roles(table, replace(options, notes=[]))  # the files confirm the bag column
    rows = list(table.full_rows())
    chosen: dict[Path, int] = {}
    for line, cells in rows:
        files = files_called(cells[roles.bag])
        if len(files) != 1:
            raise ValueError(
                f"Line {line} names the bag {quoted(cells[roles.bag])}, which fits {len(files)} "
                f"files ({', '.join(_SUFFIXES)}). Give the file's name, or remove that line."
            )
        if (first := chosen.setdefault(min(files), line)) != line:
            raise ValueError(f"Lines {first} and {line} name the same bag. Remove one.")
    labels = [cells[roles.label] for _, cells in rows]
    return list(chosen), labels_from(labels, lambda row: f"line {rows[row][0]}", options)


def _is_numbered(file: Path, options: Options) -> bool:
    """Whether it begins 0, 1, 2, ...: pandas's header if every file does, otherwise an instance."""
    with suppress(ValueError):  # reported when the bag is read
        if file.suffix.lower() != ".npy":
            return counts_up(_table(file, replace(options, header=False, notes=[])).sample[0][1])
    return False


def _bag(file: Path, given: Options) -> tuple[Floats, list[str] | None, list[str]]:
    """Its instances, the features' names, and the cells of its instance labels."""
    if file.suffix.lower() == ".npy":
        return array_in(file_bytes(file), file.name), None, []
    options = replace(given, bag=None, label=None)
    is_data = options.header is None and _is_numbered(file, options)  # other files are not
    table = _table(file, replace(options, header=False) if is_data else options)
    found, label_cells = read_unlabelled(table, options)
    return found.values, found.feature_names, label_cells


def _reordered(
    values: Floats, names: list[str] | None, wanted: list[str] | None, first: Path
) -> Floats:
    keys, wanted_keys = ([name.casefold() for name in row or ()] for row in (names, wanted))
    if sorted(keys) != sorted(set(wanted_keys)):
        raise ValueError(
            f"Its columns ({listed(names or ()) or 'no header'}) are not those of {first.name} "
            f"({listed(wanted or ()) or 'no header'}). Give every file the same header, or none."
        )
    return values[:, [keys.index(key) for key in wanted_keys]]
