"""`read`: check the arguments, pick the format's reader, and name the file in what it says."""

import os
from pathlib import Path
from typing import Any

from milviz._parameters import flag, one_of, whole_number
from milviz.datasets._data import BagData
from milviz.datasets._formats import _arff, _c45, _csv, _folder, _mat, _npz, _svm
from milviz.datasets._options import BY_HAND, RAW_FILES, Column, Columns, Options, errors_prefixed
from milviz.datasets._recipes import fitted_model
from milviz.datasets._review import reviewed
from milviz.datasets._text import unpacked

_ANY_FORMAT = {"positive", "witness", "like", "is_saved", "keeps_features", "ids_restart"}
_COLUMNS = {"bag", "label", "instance_label", "groups", "features", "ignore"}
_LAYOUT = {"header", "skip_rows", "decimal"}
_TEXT_TABLE = {*_COLUMNS, *_LAYOUT, "sep", "encoding"}
_VARIABLES = {*_COLUMNS, "transpose"}
# format -> its reader, and the arguments that it takes
_READERS = {
    "csv": (_csv.read, {*_TEXT_TABLE, "bag_within", "labels"}),
    "xlsx": (_csv.read_workbook, {*_COLUMNS, *_LAYOUT, "bag_within", "labels", "sheet"}),
    "c45": (_c45.read, {*_TEXT_TABLE, "bag_within"}),
    "arff": (_arff.read, {*_COLUMNS, "bag_within", "decimal", "encoding"}),
    "svm": (_svm.read, {"ignore", "encoding"}),
    "mat": (_mat.read, {*_VARIABLES, "label_column"}),
    "npz": (_npz.read, _VARIABLES),
    "folder": (_folder.read, {*_TEXT_TABLE, "sheet", "labels"}),
}
_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    ".data": "c45",
    **{f".{name}": name for name in ("arff", "svm", "mat", "npz")},
}
_ADVICE = {
    (".xls", ".ods", ".numbers"): "Save it as .xlsx or CSV.",
    (".zip", ".tar", ".tgz", ".7z", ".rar", ".z"): "Unpack it first.",
    (
        ".pkl",
        ".pickle",
        ".joblib",
        ".pt",
    ): f"Unpickling can run code. If you trust it: {BY_HAND}",
    (".parquet", ".feather", ".json"): "Open it with pandas and use from_frame.",
    (".h5", ".hdf5", ".npy"): f"If it is one bag of many, read their folder. If not: {BY_HAND}",
    (".png", ".jpg", ".jpeg", ".tif", ".tiff"): RAW_FILES,
    (".names",): "Read the .data file beside it.",
}


def read(
    path: str | os.PathLike[str],
    *,
    bag: Columns = None,
    label: Column | None = None,
    instance_label: Column | None = None,
    features: Columns = None,
    ignore: Columns = None,
    positive: object = None,
    groups: Column | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: Column | None = None,
    label_column: bool | None = None,
    transpose: bool | None = None,
    labels: str | os.PathLike[str] | None = None,
    format: str | None = None,
    witness: object = None,
    like: Any = None,
) -> BagData:
    """Bags from a CSV, TSV, xlsx, C4.5, ARFF, .svm, .mat or .npz file, or from a folder.

    Most files need only the path. Where one is ambiguous, a ValueError names the argument that
    settles it; where something was left out or assumed, a warning says so.

    Parameters
    ----------
    bag, label, instance_label : a column, by name or by position from 0; in .mat and .npz, a
        variable. With only `instance_label`, a bag is positive if any of its instances is.
        Where ids start again in each split, `bag` is a list such as ``["split", "id"]``.
    features, ignore : the columns to use, or to leave out. A column whose values number the rows
        or copy the labels is left out, unless `features` lists it or is "all".
    positive : the label of the positive class; ``y`` is then 1 for it and 0 for all others.
    groups : the column of each bag's patient or source, to be kept as ``data.groups``.
    header, skip_rows : whether there is a header; how many lines above the table to skip.
    sep, decimal, encoding : one character (" " for any blanks); "." or ","; such as "gbk".
    sheet : of a workbook, by name or position.
    label_column : whether the bags in a .mat file end in a column of labels.
    transpose : whether a .mat or .npz file has a column, not a row, per instance.
    labels : a table of the bags' labels, for a folder or for a table that has none.
    format : "csv", "xlsx", "c45", "arff", "svm", "mat" or "npz", where the suffix misleads.
    witness : the instance label that marks a witness, or a list of them.
    like : a fitted model. The bags get the features that it learnt from, and need no labels.
    """
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must name a file; got a {type(path).__name__}. See from_frame.")
    source = Path(path).expanduser()
    options = Options(
        label=label,
        instance_label=instance_label,
        groups=groups,
        positive=positive,
        witness=witness,
        like=None if like is None else fitted_model(like),
        header=None if header is None else flag("header", header),
        skip_rows=None if skip_rows is None else whole_number("skip_rows", skip_rows, 0),
        sep=_separator(sep),
        decimal=one_of("decimal", decimal, (None, ".", ",")),
        encoding=_encoding(encoding),
        sheet=sheet,
        label_column=None if label_column is None else flag("label_column", label_column),
        transpose=None if transpose is None else flag("transpose", transpose),
        labels=None if labels is None else Path(labels).expanduser(),
    )
    options.set_columns(bag, features, ignore)
    data = read_with_options(source, options, format=format)
    options.warn(f"{source.name}: ")
    return data


def read_with_options(source: Path, options: Options, *, format: str | None = None) -> BagData:
    if not (source.is_file() or source.is_dir()):
        raise FileNotFoundError(f"There is no file or folder at {source.absolute()}.")
    with errors_prefixed(f"Cannot read {source.name or source}."):
        kind = "folder" if source.is_dir() else _format_of(unpacked(source).suffix.lower(), format)
        reader, accepted = _READERS[kind]
        for name, value in vars(options).items():
            if name not in accepted | _ANY_FORMAT and value not in (None, [], ()):
                name = "A list for bag" if name == "bag_within" else name
                raise ValueError(f"{name}= does not apply to the {kind} format. Leave it out.")
        if kind in ("svm", "mat", "npz"):
            options.ignore_later += options.ignore or ()
        data = reader(source, options)
        if data.name == "bags":
            data.name = source.resolve().name if source.is_dir() else unpacked(source).stem
        return reviewed(data, options)


def _format_of(suffix: str, given: str | None) -> str:
    formats = list(dict.fromkeys(_SUFFIXES.values()))
    if given is not None:
        return one_of("format", given, formats)
    if suffix not in _SUFFIXES:
        advice = next((text for kinds, text in _ADVICE.items() if suffix in kinds), None)
        raise ValueError(
            f"milviz reads {', '.join(_SUFFIXES)}, not {suffix or 'a name without a suffix'}. "
            + (advice or f"If it is one of those, pass format=... ({', '.join(formats)}).")
        )
    return _SUFFIXES[suffix]


def _separator(sep: object) -> str | None:
    if sep is None or (isinstance(sep, str) and len(sep) == 1 and sep not in '"\r\n'):
        return sep
    raise ValueError(f"sep must be one character, or ' ' for any run of blanks; got {sep!r}.")


def _encoding(name: str | None) -> str | None:
    try:
        "".encode("utf-8" if name is None else name)
    except (LookupError, TypeError):
        raise ValueError(f"encoding must be a name such as 'gbk'; got {name!r}.") from None
    return name
