"""What pictures and documents share: finding them and their labels, and checking their features."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from milviz._types import Floats
from milviz._words import listed
from milviz.bags import NO_LABEL, in_bag_order, pandas_index
from milviz.datasets._data import BagData
from milviz.datasets._formats._folder import by_name, label_tables
from milviz.datasets._formats._labels import read_labels
from milviz.datasets._options import Options, errors_prefixed
from milviz.datasets._origins import Origin
from milviz.datasets._recipes import Recipe
from milviz.datasets._review import label_like

_HIDDEN = re.compile(r"(\.|~\$|__MACOSX).*|thumbs\.db|desktop\.ini", re.IGNORECASE)
_ABOUT = re.compile(r"(readme|licen[cs]e)(\.txt|\.md)?", re.IGNORECASE)
_SPLIT = re.compile(
    r"(?<![a-z])(train|test|val|dev|eval|holdout)(?:ing|id|idation|uation)?(?:set)?(?![a-z])"
)
_MASK = re.compile(
    r"(?<![a-z])(mask|seg|segmentation|anno|annotation|gt|ground.?truth|label)s?(?![a-z])"
)
_NO_CLASS = re.compile(r"(?i)(patient|subject|case|slide|donor)([\W_].+|[a-r])|images|masks|test")
_NUMBERED_CLASS = re.compile(r"(?i)(class|grade|stage|label|type)?[\W_]?\d")
_OR_A_LIST = "a list of paths with y, and with groups= for any patients"


class Sources(NamedTuple):
    items: list[Any]  # a file, or a folder of ready-cut patches, is a Path
    y: Any
    ids: list[str]
    name: str
    groups: Any
    options: Options

    def with_bags(
        self, bags: list[Floats], origins: list[Origin], feature_names: Any, recipe: Recipe
    ) -> BagData:
        # `BagData` would stack the bags, and so need their memory twice. They are checked already.
        named = {"bag_ids": self.ids, "name": self.name, "groups": self.groups}
        data = BagData([bag[:1] for bag in bags], self.y, feature_names=feature_names, **named)
        data.bags, data.origins, data._made_by = bags, list(origins), recipe
        if self.options.positive is not None and data._has_labels:
            data.positive = self.options.positive
        elif self.options.like is not None:
            label_like(data, self.options.like)
        data._notes = self.options.notes + self.options.quiet_notes
        return data


class Kind(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    is_cut: bool = False  # whether a bag is a folder of them


def gathered(given: Any, y: Any, kind: Kind, options: Options) -> Sources:
    """With a model to be `like`, they need no labels."""
    if isinstance(given, str | os.PathLike):
        folder = Path(given).expanduser()
        if y is not None or not os.path.isdir(folder):  # noqa: PTH112 (a long text is no error)
            raise ValueError(
                f"Pass a folder that exists, without y; or a list of {kind.name}, even for one. "
                f"Got {str(given)[:200]!r}, {'without' if y is None else 'with'} y."
            )
        with errors_prefixed(f"{folder}:"):
            return _in_folder(folder.resolve(), kind, options)
    if hasattr(given, "columns"):
        raise ValueError(f"Got a whole table. Pass the column of {kind.name}, as table['name'].")
    if (
        not isinstance(given, Iterable)
        or isinstance(given, Mapping | set)
        or not (items := list(given))
    ):
        raise ValueError(f"There are no {kind.name} in a list. Pass a list of them, or one folder.")
    if y is None and options.like is not None:
        y = [NO_LABEL] * len(items)
    if y is None or not hasattr(y, "__len__") or len(y) != len(items):
        raise ValueError(
            f"y must hold one label for each of the {len(items)} {kind.name}. For new ones that "
            "have no labels, pass like=model."
        )
    if options.bag is not None or options.label is not None:
        raise ValueError("bag= and label= name columns of a folder's table. Leave them out.")
    y = in_bag_order("y", y, pandas_index(given))
    groups = in_bag_order("groups", options.groups, pandas_index(given))

    def is_path(item: Any) -> bool:
        if not isinstance(item, str):
            return isinstance(item, os.PathLike)
        if kind.name == "pictures":
            return True
        is_named_so = item.lower().endswith(kind.suffixes)
        return is_named_so and (len(item.split()) == 1 or os.path.isfile(item))  # noqa: PTH113

    items = [Path(item).expanduser().absolute() if is_path(item) else item for item in items]
    return Sources(items, y, _ids(items, kind), kind.name, groups, options)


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


def files_in(folder: Path) -> list[Path]:
    """All but the hidden ones. Links are followed, unless they lead back upwards."""
    found = []
    for place, folders, names in os.walk(folder, followlinks=True):
        here = Path(place)
        passed = [above.resolve() for above in (here, *here.parents)]
        folders[:] = [
            name
            for name in folders
            if not _HIDDEN.fullmatch(name) and (here / name).resolve() not in passed
        ]
        found += [here / n for n in names if not (_HIDDEN.fullmatch(n) or _ABOUT.fullmatch(n))]
    return sorted(found)


def without_masks(folder: Path, files: list[Path], options: Options) -> list[Path]:
    """A mask has a word such as "mask" in its path, and the rest of its name is a picture's."""

    def rest(file: Path) -> str:
        return re.sub(r"image|img|[\W_]", "", _MASK.sub("", Path(paths[file]).stem))

    # aMask.png is read as a_mask.png.
    paths = {f: re.sub("(?<=[a-z])M", "_M", str(f.relative_to(folder))).lower() for f in files}
    called_so = {file for file in files if _MASK.search(paths[file])}
    # Beside a class called nomask, mask is a class too.
    pictures = {rest(f) for f in files if f not in called_so and "mask" not in paths[f]}
    masks = {file for file in called_so if rest(file) in pictures}
    if names := listed(file.relative_to(folder).as_posix() for file in sorted(masks)):
        options.note(f"Left out, as masks of other pictures: {names}. To keep them, pass a list.")
    unpaired = [f for f in sorted(called_so - masks) if "mask" in Path(paths[f]).stem]
    if unpaired and pictures:
        names = listed(file.name for file in unpaired)
        options.note(f"Took {names} for pictures. If they are masks, move them out of the folder.")
    return [file for file in files if file not in masks]


def _in_folder(folder: Path, kind: Kind, options: Options) -> Sources:
    every = files_in(folder)
    tables = _tables([file for file in every if file.parent == folder], options)
    files = [
        f for f in every if f.suffix.lower() in kind.suffixes and f not in tables and f.is_file()
    ]
    if not files:
        suffixes = ", ".join(kind.suffixes)
        raise ValueError(f"It has no {kind.name} in files that milviz reads ({suffixes}).")
    if strays := listed(file.name for file in sorted({*every} - {*files, *tables})):
        options.note(f"Left out, not being {kind.name} that milviz reads: {strays}.")
    if kind.name == "pictures" and (kind.is_cut or not tables):
        files = without_masks(folder, files, options)
    found = sorted({file.parent for file in files}) if kind.is_cut else files
    y: Any
    if tables:
        remedy = f"Correct it, or pass {_OR_A_LIST}."
        if kind.name == "pictures" and not kind.is_cut:
            remedy += " If it names folders of ready-cut patches, pass patch=None."
        chosen, y, groups = read_labels(tables[0], by_name(folder, found), options, remedy)
    else:
        chosen, y = _by_subfolder(folder, found, kind, options)
        groups = None
    if unlabelled := listed(item.name for item in sorted({*found} - {*chosen})):
        options.note(f"Left out, having no label: {unlabelled}.")
    return Sources(list(chosen), y, _ids(chosen, kind), folder.name, groups, options)


def _tables(files: list[Path], options: Options) -> list[Path]:
    """The one table of labels, or none. Once its columns are named, it may be called anything."""
    tables = label_tables(files)
    is_wanted = any(column is not None for column in (options.bag, options.label, options.groups))
    if is_wanted and not tables:
        tables = [file for file in files if file.suffix.lower() in (".csv", ".tsv", ".xlsx")]
    if len(tables) > 1 or (is_wanted and not tables):
        raise ValueError(
            "It needs one table of labels, called labels.csv, and has "
            f"{listed(table.name for table in tables) or 'none'}. Or pass {_OR_A_LIST}."
        )
    return tables


def _by_subfolder(
    folder: Path, found: list[Path], kind: Kind, options: Options
) -> tuple[list[Path], list[Any]]:
    """Those that are in a subfolder, and its name as their label."""
    parts = {item: item.relative_to(folder).parts for item in found}
    chosen = [item for item in found if len(parts[item]) > 1]
    y = [parts[item][0] for item in chosen]
    names = sorted(set(y))
    if options.like is not None:  # the model knows what a class is called
        classes = getattr(options.like, "classes_", np.empty(0))
        known = {str(label): label for label in classes.tolist()}
        if names and set(names) <= set(known):
            return chosen, [known[name] for name in y]
        if names:
            options.note(f"Took no labels: not all of {listed(names)} are the model's classes.")
        return found, [NO_LABEL] * len(found)
    if len(set(_SPLIT.findall("/".join(names).lower()))) > 1:
        raise ValueError(
            f"Its subfolders {listed(names)} look like sets to train and test on, not classes. "
            f"Read each of them by itself, or pass {_OR_A_LIST}."
        )
    if len(names) < 2:
        what = "folders of patches" if kind.is_cut else kind.name
        problem = (
            f"Put the {what} of each class in a subfolder of their own (found: "
            f"{listed(names) or 'none'}), or add one table called labels.csv, with the columns "
            "file and label. For new ones that have no labels, pass like=model."
        )
        raise ValueError(" ".join([problem, *options.notes]))
    are_ids = all(re.search(r"\d", name) and not _NUMBERED_CLASS.fullmatch(name) for name in names)
    if are_ids or len(names) > 5 or any(map(_NO_CLASS.fullmatch, names)):
        options.note(
            f"Took {len(names)} subfolders for classes: {listed(names)}. If they are patients, "
            f"slides or sets, add a table called labels.csv, or pass {_OR_A_LIST}."
        )
    if len(deeper := [item for item in chosen if len(parts[item]) > 2]) > len(chosen) / 2:
        note = (
            f"Took {listed(names)} for the classes and {'/'.join(parts[deeper[0]])!r} for one "
            f"bag. If the folders between them matter, pass {_OR_A_LIST}."
        )
        if kind.name == "pictures" and not kind.is_cut:
            note += " If each is one bag of ready-cut patches, pass patch=None."
        options.note(note)
    return chosen, list(map(int, y)) if all(map(str.isdecimal, y)) else y


def _ids(items: list[Any], kind: Kind) -> list[str]:
    """Files by name, with as little of their path as tells them apart; all else by position."""

    def short(path: Path) -> str:
        return path.name if kind.is_cut else path.stem

    for name_of in (short, lambda path: f"{path.parent.name}/{path.name}", str):
        ids = [name_of(item) if isinstance(item, Path) else str(i) for i, item in enumerate(items)]
        if len(set(ids)) == len(ids):
            break
    return ids
