"""What pictures and documents share: finding them and their labels, and checking their features."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from milviz._types import Floats
from milviz.datasets._data import BagData
from milviz.datasets._formats._folder import by_name, label_tables
from milviz.datasets._formats._labels import read_labels
from milviz.datasets._options import Options, errors_prefixed, listed
from milviz.datasets._origins import Origin

_HIDDEN = re.compile(r"(\.|~\$|__MACOSX).*|thumbs\.db|desktop\.ini", re.IGNORECASE)
_ABOUT = re.compile(r"(readme|licen[cs]e)(\.txt|\.md)?", re.IGNORECASE)


class Things(NamedTuple):
    items: list[Any]  # a file is a Path
    y: Any
    ids: list[str]
    name: str
    groups: Any = None

    def with_bags(
        self, bags: list[Floats], origins: list[Origin], feature_names: Any, positive: object
    ) -> BagData:
        # `BagData` would stack the bags, and so need their memory twice. They are checked already.
        named = {"bag_ids": self.ids, "name": self.name, "groups": self.groups}
        firsts = [bag[:1] for bag in bags]
        data = BagData(firsts, self.y, feature_names=feature_names, positive=positive, **named)
        data.bags, data.origins = bags, list(origins)
        return data


def gathered(
    given: Any, y: Any, kind: str, suffixes: tuple[str, ...], options: Options, any_path: bool
) -> Things:
    """A string in a list is a path if `any_path`, or if it is one word with one of `suffixes`."""
    if isinstance(given, str | os.PathLike):
        folder = Path(given).expanduser()
        if y is not None or not os.path.isdir(folder):  # noqa: PTH112 (a long text is no error)
            raise ValueError(
                f"Pass a folder that exists, without y; or a list of {kind}, with y. Got "
                f"{str(given)[:200]!r}, {'without' if y is None else 'with'} y."
            )
        with errors_prefixed(f"{folder}:"):
            return _in_folder(folder.resolve(), kind, suffixes, options)
    if not isinstance(given, Iterable) or isinstance(given, Mapping) or not (items := list(given)):
        raise ValueError(f"There are no {kind}. Pass a list of them, or one folder.")
    if y is None or not hasattr(y, "__len__") or len(y) != len(items):
        raise ValueError(f"y must hold one label for each of the {len(items)} {kind}.")

    def is_path(item: Any) -> bool:
        if not isinstance(item, str):
            return isinstance(item, os.PathLike)
        is_named_so = item.lower().endswith(suffixes)
        return any_path or (is_named_so and (len(item.split()) == 1 or os.path.isfile(item)))  # noqa: PTH113

    items = [Path(item).expanduser().absolute() if is_path(item) else item for item in items]
    return Things(items, y, _ids(items), kind)


def checked_features(name: str, values: Any, n: int, what: str, width: int | None) -> Floats:
    """What the user's function `name` returned for `n` patches or passages."""
    table = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    if table.dtype.kind not in "biuf" or table.ndim != 2 or len(table) != n or not table.size:
        raise ValueError(
            f"{name} must return a row of numbers for each of the {n} {what}, ({n}, d); got "
            f"{table.dtype} in the shape {table.shape}."
        )
    if width not in (None, table.shape[1]):
        raise ValueError(f"{name} must always return {width} columns; got {table.shape[1]}.")
    if not np.isfinite(table).all():
        raise ValueError(f"{name} returned NaN or infinity. Make it return finite numbers.")
    return table.astype(np.float32 if table.dtype == np.float32 else float)


def _in_folder(folder: Path, kind: str, suffixes: tuple[str, ...], options: Options) -> Things:
    every = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(map(_HIDDEN.fullmatch, file.relative_to(folder).parts))
        and not _ABOUT.fullmatch(file.name)
    ]
    tables = label_tables([file for file in every if file.parent == folder])
    files = [file for file in every if file.suffix.lower() in suffixes and file not in tables]
    if not files:
        raise ValueError(f"It has no {kind} in files that milviz reads ({', '.join(suffixes)}).")
    chosen, groups = [file for file in files if file.parent != folder], None
    classes = [file.relative_to(folder).parts[0] for file in chosen]
    y: Any
    if len(tables) == 1:
        chosen, y, groups = read_labels(tables[0], by_name(folder, files), options)
    elif tables or len(set(classes)) < 2:
        raise ValueError(
            f"Put the {kind} of each class in a subfolder of their own, or have one table called "
            "labels.csv, with the columns file and label."
        )
    else:
        y = list(map(int, classes)) if all(map(str.isdecimal, classes)) else classes
    if strays := listed(file.name for file in sorted({*every} - {*files, *tables})):
        options.note(f"Left out, not being {kind} that milviz reads: {strays}.")
    if unlabelled := listed(file.name for file in sorted({*files} - {*chosen})):
        options.note(f"Left out, having no label: {unlabelled}.")
    return Things(list(chosen), y, _ids(chosen), folder.name, groups)


def _ids(items: list[Any]) -> list[str]:
    """Files by name, with as little of their path as tells them apart; all else by position."""
    for name_of in (lambda path: path.stem, lambda path: f"{path.parent.name}/{path.name}", str):
        ids = [name_of(item) if isinstance(item, Path) else str(i) for i, item in enumerate(items)]
        if len(set(ids)) == len(ids):
            break
    return ids
