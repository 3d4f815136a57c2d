"""A folder with one file per bag, and a table of labels."""

import io
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from milviz._types import Floats
from milviz._words import listed
from milviz.bags import NO_LABEL
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._formats._arrays import FEATURE_NAMES, Arrays, choose_variable, optional_vector
from milviz.datasets._formats._labels import labels_file, read_labels, table_in
from milviz.datasets._formats._npz import array_in, arrays_in
from milviz.datasets._options import BY_HAND, RAW_FILES, Options, errors_prefixed
from milviz.datasets._tables._cells import instance_labels_from, tidy_name
from milviz.datasets._tables._columns import INSTANCE_LABEL_NAMES
from milviz.datasets._tables._extent import counts_up
from milviz.datasets._tables._rows import read_unlabelled
from milviz.datasets._text import file_bytes, unpacked

_TABLES, _ARCHIVES = (".csv", ".tsv", ".txt", ".xlsx"), (".npz", ".h5", ".hdf5")
_SUFFIXES = (*_TABLES, ".npy", *_ARCHIVES)
_LABEL_FILE = re.compile(r"(bag[\W_]?)?(labels?|classes|targets?)|标签", re.IGNORECASE)
_NOT_A_BAG = re.compile(r"\.|~\$|__MACOSX|readme|licen[cs]e", re.IGNORECASE)


def read(folder: Path, options: Options) -> BagData:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if _suffix(file) in _SUFFIXES
        and not any(map(_NOT_A_BAG.match, file.relative_to(folder).parts))
        and file.is_file()
    ]
    _limits.check_bytes(sum(file.stat().st_size for file in files))
    is_unlabelled = options.like is not None and not (options.labels or label_tables(files))
    source = None if is_unlabelled else _label_file(folder, files, options)
    files = [file for file in files if source is None or not file.samefile(source)]
    if not files:
        raise ValueError(
            f"It has no bags in files that milviz reads ({', '.join(_SUFFIXES)}). {RAW_FILES} "
            f"For anything else: {BY_HAND}"
        )
    chosen, y, groups = files, np.full(len(files), NO_LABEL), None
    if source is not None:
        chosen, y, groups = read_labels(source, by_name(folder, files), options)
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
    ids = [tidy_name(unpacked(file).stem) for file in chosen]
    data = BagData(bags, y, bag_ids=ids, feature_names=first_names, groups=groups)
    if all(label_cells):
        flags = instance_labels_from(list(chain(*label_cells)), "instance {}".format, options)
        data.instance_y = np.split(flags, np.cumsum([len(bag) for bag in bags[:-1]]))
    return data


def _suffix(file: Path) -> str:
    return unpacked(file).suffix.lower()


def label_tables(files: list[Path]) -> list[Path]:
    return [f for f in files if _LABEL_FILE.fullmatch(unpacked(f).stem) and _suffix(f) in _TABLES]


def _label_file(folder: Path, files: list[Path], options: Options) -> Path:
    if options.labels is not None:
        return labels_file(folder, options.labels)
    found = label_tables(files)
    if len(found) != 1:
        raise ValueError(
            f"It needs one table of labels, such as labels.csv with the columns bag and label, "
            f"and has {listed(file.name for file in found) or 'none'}. Pass labels=... to name it. "
            f"milviz does not read labels from folders or from a file for each bag. {RAW_FILES} "
            f"For anything else: {BY_HAND}"
        )
    return found[0]


def by_name(folder: Path, files: list[Path]) -> dict[str, set[Path]]:
    """Names from the table are looked up here, never opened, so none can lead out of the folder."""
    known = defaultdict(set)
    for file in files:
        parts = file.relative_to(folder).parts
        for path in (Path(*parts[start:]) for start in range(len(parts))):
            for form in (path, unpacked(path).with_suffix("")):
                known[tidy_name(form.as_posix())].add(file)
    for name, paths in list(known.items()):
        # Archives and packed copies often lie beside the bags' own files.
        plain = {path for path in paths if path.suffix.lower() in (*_TABLES, ".npy")}
        known[name] = plain or paths
        known.setdefault(name.casefold(), known[name])
    return known


def _is_numbered(file: Path, options: Options) -> bool:
    """Whether it begins 0, 1, 2, ...: pandas's header if every file does, otherwise an instance."""
    with suppress(ValueError):  # reported when the bag is read
        if _suffix(file) in _TABLES:
            return counts_up(table_in(file, replace(options, header=False, notes=[])).sample[0][1])
    return False


def _bag(file: Path, given: Options) -> tuple[Floats, list[str] | None, list[str]]:
    """Its instances, the features' names, and the cells of its instance labels."""
    if _suffix(file) not in _TABLES:
        given.ignore_later[:] = given.ignore or ()
        if _suffix(file) == ".npy":
            return array_in(file_bytes(file), file.name), None, []
        arrays = (arrays_in if _suffix(file) == ".npz" else _hdf5_arrays)(file_bytes(file))
        return _from_archive(arrays, given)
    options = replace(given, bag=None, label=None)
    is_data = options.header is None and _is_numbered(file, options)  # other files are not
    table = table_in(file, replace(options, header=False) if is_data else options)
    found, label_cells = read_unlabelled(table, options)
    return found.values, found.feature_names, label_cells


def _hdf5_arrays(raw: bytes) -> Arrays:
    try:
        import h5py
    except ImportError:
        raise ValueError("HDF5 files need the extra h5py. Run pip install h5py.") from None
    with _limits.refusing_damage("an HDF5 file"), h5py.File(io.BytesIO(raw)) as file:
        every: Arrays = {}
        file.visititems(every.__setitem__)
        held = {
            name: item
            for name, item in every.items()
            if isinstance(item, h5py.Dataset)
            and item.shape
            and item.dtype.kind in "biuf"
            and not (item.external or item.is_virtual)  # these would open other files
        }
        _limits.check_unpacked(sum(item.nbytes for item in held.values()), packed=len(raw))
        return {name: item[()] for name, item in held.items()}


def _from_archive(arrays: Arrays, options: Options) -> tuple[Floats, None, list[str]]:
    given = options.features[0] if options.features else None
    if given is None:  # the patches' places are no features, even where they are all there is
        arrays = {name: value for name, value in arrays.items() if "coord" not in name.lower()}
    values = arrays[
        choose_variable(arrays, "features", given, FEATURE_NAMES, lambda v: v.ndim == 2)
    ]
    flags = optional_vector(arrays, "instance_label", INSTANCE_LABEL_NAMES, options, len(values))
    return values, None, [] if flags is None else list(map(str, flags))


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
