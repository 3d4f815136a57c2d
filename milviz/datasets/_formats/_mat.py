"""MATLAB files: LAMDA's cell table, cells with labels, PRTools objects, Andrews' matrices."""

import io
import warnings
from pathlib import Path
from typing import Any, cast

import numpy as np

from milviz._types import Floats
from milviz._words import listed
from milviz.bags import check_bags
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._formats._arrays import (
    Arrays,
    choose_variable,
    dense,
    from_arrays,
    from_matrix,
    is_vector,
    labelled,
    need_labels,
    vector,
)
from milviz.datasets._formats._mat_check import safe_for_scipy
from milviz.datasets._limits import Refusal
from milviz.datasets._options import Options
from milviz.datasets._review import without_label_column
from milviz.datasets._tables._columns import BAG_NAMES
from milviz.datasets._text import file_bytes


def read(path: Path, options: Options) -> BagData:
    arrays = _contents(file_bytes(path))
    holders = [name for name, value in arrays.items() if _holds_bags(value)]
    if not holders or (options.bag in arrays and options.bag not in holders):
        return from_arrays(arrays, options)
    if not any(arrays[name].dtype.names or _lamda_table(arrays[name]) for name in holders):
        need_labels(arrays, options)
    held = arrays.pop(choose_variable(arrays, "bag", options.bag, BAG_NAMES[:1], _holds_bags))
    if held.dtype.names:
        return _prtools(held.flat[0], options)
    if table := _lamda_table(held):
        data = _lamda(*table, options)
    else:
        bags = _oriented(held.ravel(), options, is_lamda=False)
        data = labelled(bags, arrays, options)
    return without_label_column(data, options)


def _contents(raw: bytes) -> Arrays:
    from scipy.io import loadmat

    with _limits.refusing_damage("a MATLAB file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of repeated names, and of defaults that will change
        safe, objects = safe_for_scipy(raw)
        loaded = loadmat(cast(Any, io.BytesIO(safe)))  # its stubs know only paths
    arrays = _flattened({k: v for k, v in loaded.items() if not k.startswith("__")})
    if objects and not any(value.ndim > 1 and max(value.shape) > 1 for value in arrays.values()):
        raise ValueError(
            f"It holds a MATLAB object of class {listed(objects)}, which only MATLAB can open. "
            "There, save its contents as plain arrays `features`, `bag_ids` and `labels`."
        )
    return arrays


def _flattened(variables: Arrays) -> Arrays:
    """A struct's fields count as variables; those of a struct array, as cell arrays."""
    variables = {name: value for name, value in variables.items() if hasattr(value, "dtype")}
    is_alone = sum(bool(value.dtype.names) for value in variables.values()) == 1
    flat = {}
    for name, value in variables.items():
        if not value.dtype.names or _is_prtools(value):
            flat[name] = value
            continue
        plain = np.asarray(value)
        fields = {f: plain[f].flat[0] if plain.size == 1 else plain[f] for f in value.dtype.names}
        for field, member in _flattened(fields).items():
            flat[field if is_alone and field not in variables else f"{name}.{field}"] = member
    return flat


def _is_matrix(cell: Any) -> bool:
    return getattr(cell, "ndim", 0) == 2 and cell.dtype.kind in "biuf"


def _are_bags(cells: Any) -> bool:
    return all(map(_is_matrix, cells)) and any(max(cell.shape) > 1 for cell in cells)


def _is_prtools(value: Any) -> bool:
    return {"data", "nlab", "lablist"} <= set(value.dtype.names or ()) and value.size == 1


def _holds_bags(value: Any) -> bool:
    if value.dtype != object or value.ndim != 2 or not value.size:
        return _is_prtools(value)
    return bool(_lamda_table(value)) or (1 in value.shape and _are_bags(value.ravel()))


def _lamda_table(cells: Any) -> tuple[Any, Any, list[Any]] | None:
    """Of a cell array with a row (or column) per bag: its bags, labels, and other matrices."""
    for table in (cells, cells.T):
        if 2 <= table.shape[1] <= 8:
            columns = list(table.T)
            matrices = [column for column in columns if _are_bags(column)]
            scalars = [column for column in columns if is_vector(column)]
            numeric = [column for column in scalars if column[0].dtype.kind != "U"]
            if matrices and scalars:
                # Beside a column of names or numbers, the labels are those that repeat.
                labels = min(numeric or scalars, key=lambda column: len(np.unique(vector(column))))
                return matrices[0], labels, matrices[1:]
            if len(matrices) == 2 <= len(table) and all(map(is_vector, matrices[1])):
                return matrices[0], None, matrices[1:]
    return None


def _lamda(cells: Any, labels: Any, others: list[Any], options: Options) -> BagData:
    bags = _oriented(cells, options, is_lamda=True)
    sizes = [len(bag) for bag in bags]
    per_instance = [
        np.concatenate([vector(cell) for cell in column])
        for column in others
        if all(map(is_vector, column)) and [max(cell.shape) for cell in column] == sizes
    ]
    if labels is None:
        if not per_instance:
            raise ValueError("Its second column has neither one label per bag nor per instance.")
        owners = np.repeat(np.arange(len(bags)), sizes)
        return from_matrix(check_bags(bags).instances, owners, per_instance[0], options)
    flags = [column for column in per_instance if len(np.unique(column)) == 2]
    instance_y = np.split(flags[0], np.cumsum(sizes[:-1], dtype=int)) if flags else None
    return BagData(bags, vector(labels), instance_y=instance_y)


def _oriented(cells: Any, options: Options, *, is_lamda: bool) -> list[Floats]:
    """With a row per instance. The side that all bags share is the features."""
    shapes = [cell.shape for cell in cells if 0 not in cell.shape]
    heights, widths = {height for height, _ in shapes}, {width for _, width in shapes}
    transpose = options.transpose
    if transpose is None:
        transpose = len(heights) == 1 and len(widths) > 1
        if len(heights) == len(widths) == 1 and not is_lamda:
            options.note(
                f"Every bag is {min(heights)}×{min(widths)}, so its rows were taken for instances. "
                "If its columns are, pass transpose=True."
            )
    n_values = sum(cell.shape[0] * cell.shape[1] for cell in cells)
    _limits.check_values(n_values)
    _limits.check_shape(sum(cell.shape[transpose] for cell in cells), 1)
    _limits.check_unpacked(8 * n_values, packed=8 * sum(cell.size for cell in cells))
    return [dense(cell).T if transpose else dense(cell) for cell in cells]


def _prtools(fields: Any, options: Options) -> BagData:
    with _limits.refusing_damage("a PRTools data set"):
        if "milbag" not in (fields["ident"].dtype.names or ()):
            raise Refusal("Its PRTools data set has no bags (ident.milbag). Add them with genmil.")
        owners = vector(fields["ident"].flat[0]["milbag"])
        classes, current = fields["lablist"], 0
        if classes.dtype == object and classes.shape[1:] == (4,):
            current = int(classes[-1, 1].item()) - 1  # of several lists, the last row picks one
            classes = classes[current, 0]
        codes = vector(fields["nlab"][:, current])
        if codes.min() < 1:
            raise Refusal(f"Instance {codes.argmin()} has no label. Label or remove it in PRTools.")
        labels, values = vector(classes)[codes - 1], dense(fields["data"])
        texts = fields["featlab"] if "featlab" in fields.dtype.names else np.empty(0)
        has_names = texts.dtype.kind == "U" and texts.shape == values.shape[1:]
    names = vector(texts).tolist() if has_names else None
    return from_matrix(values, owners, labels, options, feature_names=names)
