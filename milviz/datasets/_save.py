"""Writing a data set out: as a DataFrame, or as a file that `read` gives back unchanged.

Where a plain CSV would lose something, it is a typed one. Its first cell reads
``bag (milviz 1 label=U3 features=f8)``: a version, then the dtype of each following column.
"""

import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz._files import replacing
from milviz._types import Labels
from milviz.datasets import _limits
from milviz.datasets._options import Options
from milviz.datasets._positive import other_than_flags, settled_positive
from milviz.datasets._tables._delimited import delimited_table
from milviz.datasets._tables._extent import TYPED_HEADER
from milviz.datasets._tables._rows import LabelledRows, labelled_rows

if TYPE_CHECKING:
    import pandas as pd

    from milviz.datasets._data import BagData

VERSION = 1  # of the .npz file and of the typed CSV


def dataframe(data: "BagData") -> "pd.DataFrame":
    import pandas as pd

    ids = np.array(_distinct(data.bag_ids), dtype=object)
    columns = {"bag": _per_instance(ids, data), **_label_columns(data)}
    names = _distinct([*columns, *data.feature_names])[len(columns) :]
    features = pd.DataFrame(np.concatenate(data.bags), columns=names)
    return pd.concat([pd.DataFrame(columns), features], axis="columns")


def save(data: "BagData", path: str | os.PathLike[str]) -> None:
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".npz"):
        raise ValueError(
            f"Cannot save {path}: end the name in .csv or .npz, or use data.to_frame() and pandas."
        )
    for labels in (data.y, *(data.instance_y or ())):
        if labels.dtype.kind not in "biufU":
            raise ValueError(f"Cannot save labels of type {labels.dtype}. Use numbers or text.")
    if suffix == ".npz" and any(n.endswith("\0") for n in (*data.bag_ids, *data.feature_names)):
        raise ValueError("NumPy cannot store a name that ends in NUL. Save as .csv, or rename it.")
    try:
        _limits.check_shape(sum(map(len, data.bags)), len(data.feature_names))
        with replacing(path) as scratch:
            (_write_csv if suffix == ".csv" else _write_npz)(data, scratch)
            _limits.check_bytes(scratch.stat().st_size)
    except _limits.Refusal:
        raise ValueError(
            f"Cannot save {path}: it would pass the size limits of read(). Save it in parts, "
            "with data.subset(), or as .npz, which is smaller than CSV."
        ) from None


def _write_npz(data: "BagData", path: Path) -> None:
    arrays: dict[str, Any] = {
        "milviz_format": np.int64(VERSION),
        "instances": np.concatenate(data.bags),
        "bag_sizes": np.array([len(bag) for bag in data.bags], dtype=np.int64),
        "y": data.y,
        "bag_ids": np.array(data.bag_ids),
        "feature_names": np.array(data.feature_names),
        "name": np.array(str(data.name)),
    }
    if data.instance_y is not None:
        arrays["instance_y"] = np.concatenate(data.instance_y)
    if data.groups is not None:
        arrays["groups"] = data.groups
    if (positive := _positive_to_keep(data)) is not None:
        arrays["positive"] = positive
    if data._witness is not None:
        arrays["witness"] = np.array(data._witness)
    if data._made_by is not None:
        arrays["recipe"] = np.array(json.dumps(data._made_by.record()))
    if data.variance_share is not None:
        arrays["variance_share"] = np.float64(data.variance_share)
    with path.open("wb") as file:
        np.savez(file, **arrays)  # uncompressed, so that `read` never takes it for a bomb


def _write_csv(data: "BagData", path: Path) -> None:
    text = "".join([*data.bag_ids, *data.feature_names, *map(str, data.y)])
    is_tame = text.isprintable() and not set(text) & set(";|")
    if any(fact is not None for fact in (data.groups, _positive_to_keep(data), data._witness)):
        is_tame = False
        text += str(data._positive) + "".join(map(str, () if data.groups is None else data.groups))
    is_plain = is_tame and data.bags[0].dtype == np.float64 and _survives_plain_table(data)
    # Excel needs the byte-order mark to see UTF-8; other programs are happier without.
    with path.open("w", encoding="utf-8" if text.isascii() else "utf-8-sig", newline="") as file:
        # Quoted text stays in one cell even where a spreadsheet splits at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_MINIMAL if is_plain else csv.QUOTE_NONNUMERIC)
        writer.writerows(_rows(data, data.feature_names, is_plain=is_plain))


def _rows(data: "BagData", names: list[str], *, is_plain: bool) -> Iterator[list[Any]]:
    """The header, then each instance with as many features as there are `names`."""
    columns = _label_columns(data)
    if (positive := _positive_to_keep(data)) is not None:
        columns["positive"] = np.full(len(columns["label"]), positive)
    if data._witness is not None and data.instance_y is not None:
        columns["witness"] = np.isin(columns["instance_label"], data._witness)
    if len(set(data.bag_ids)) < len(data.bags):
        numbers = np.arange(len(data.bags), dtype=np.int64)
        columns = {"bag_number": _per_instance(numbers, data), **columns}
    typed = {**columns, "features": data.bags[0]}
    types = " ".join(f"{name}={values.dtype.str[1:]}" for name, values in typed.items())
    first = "bag" if is_plain else f"{TYPED_HEADER}{VERSION} {types})"
    yield [first, *columns, *map(_escaped, names)]
    cells = zip(*(map(_escaped, column.tolist()) for column in columns.values()), strict=True)
    for name, bag in zip(map(_escaped, data.bag_ids), data.bags, strict=True):
        for instance in bag[:, : len(names)].tolist():
            yield [name, *next(cells), *instance]


def _survives_plain_table(data: "BagData") -> bool:
    """Whether the rules of ordinary tables give back every name and label, with no remark."""
    options = Options()

    def parsed(rows: Iterable[list[Any]]) -> LabelledRows:
        buffer = io.StringIO()
        csv.writer(buffer).writerows(rows)
        return labelled_rows(delimited_table(buffer.getvalue().encode(), options), options)

    try:
        # The top of the file decides its separator; below that, only the ids and labels matter.
        top = parsed(islice(_rows(data, data.feature_names, is_plain=True), 201))
        back = parsed(_rows(data, ["x1"], is_plain=True))
    except ValueError:
        return False
    labels = [column for column in (back.labels, back.instance_y) if column is not None]
    return (
        not options.notes
        and not (data.instance_y and other_than_flags(data.instance_y))
        and top.feature_names == data.feature_names
        and list(dict.fromkeys(back.bag_ids)) == data.bag_ids
        and [(column.dtype, column.tobytes()) for column in labels]
        == [(column.dtype, column.tobytes()) for column in _label_columns(data).values()]
    )


def _label_columns(data: "BagData") -> dict[str, Labels]:
    columns = {"label": _per_instance(data.y, data)}
    if data.instance_y is not None:
        columns["instance_label"] = np.concatenate(data.instance_y)
    if data.groups is not None:
        columns["groups"] = _per_instance(data.groups, data)
    return columns


def _positive_to_keep(data: "BagData") -> Any:
    """The positive label, unless the other fields tell it anyway."""
    found = settled_positive(data.y, data.instance_y, None, data._witness)
    return None if data._positive == found else data._positive


def _per_instance(per_bag: Labels, data: "BagData") -> Labels:
    return np.repeat(per_bag, [len(bag) for bag in data.bags])


def _escaped(cell: object) -> object:
    """Text that a spreadsheet would run or trim goes behind an apostrophe."""
    is_risky = isinstance(cell, str) and not re.match(r"[^=+\-@＝＋－＠'\s\ufeff]", cell)
    return f"'{cell}" if is_risky else cell


def _distinct(names: list[str]) -> list[str]:
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        fresh = name
        while seen[name] > 1 and fresh in taken:
            fresh = f"{name} ({seen[name]})"
            seen[name] += fresh in taken
        taken.add(fresh)
        result.append(fresh)
    return result
