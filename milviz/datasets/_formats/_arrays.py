"""Bags from named arrays, as .mat and .npz files hold them."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from milviz._types import Floats, Labels
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._grouping import group
from milviz.datasets._options import Column, Options, listed, quoted
from milviz.datasets._tables._cells import tidy_name, whole_if_possible, witness_flags
from milviz.datasets._tables._columns import (
    BAG_NAMES,
    INSTANCE_LABEL_NAMES,
    LABEL_NAMES,
    named_like,
    position,
)
from milviz.datasets._tables._rows import LabelledRows

_FEATURE_NAMES = (r"features?|x|instances|data|fea",)
_OWNER_NAMES = (*BAG_NAMES[:2], r"groups|ids|id")
_SIZES, _OFFSETS = r"(bag)?(sizes?|lengths?|counts)", r"(bag)?(offsets|indptr)"
_NUMBERED = re.compile(r"(?:arr|bag)_?(\d{1,9})", re.IGNORECASE)
_LABEL_NAMES = (*LABEL_NAMES, r"l|lab|labs|targets")
Arrays: TypeAlias = dict[str, Any]  # numpy arrays, cell arrays and sparse matrices


def from_arrays(arrays: Arrays, options: Options) -> BagData:
    """A 3-D array of bags, an array per bag, or one matrix of instances; and their labels."""
    if bags := _separate_bags(arrays, options):
        bags = [bag.T for bag in bags] if options.transpose else bags
        return BagData(bags, labels_for(arrays, len(bags), options))
    if options.features is not None and len(options.features) != 1:
        raise ValueError("Here features= names one variable, the matrix of instances.")
    rest = dict(arrays)
    owners = _owners(rest, options)

    def fits(value: Any) -> bool:
        return value.ndim == 2 and len(owners) in value.shape and value.dtype.kind in "biuf"

    given = options.features[0] if options.features else None
    values = dense(rest.pop(choose_variable(rest, "features", given, _FEATURE_NAMES, fits)))
    if len(values) != len(owners) if options.transpose is None else options.transpose:
        values = values.T
    instance_y = _instance_labels(rest, owners, options)
    if instance_y is not None and not any(map(is_vector, rest.values())):
        return from_matrix(values, owners, instance_y, instance_y)
    return from_matrix(values, owners, _row_labels(rest, owners, options), instance_y)


def _separate_bags(arrays: Arrays, options: Options) -> list[Floats]:
    stacks = [name for name, value in arrays.items() if value.ndim == 3]
    if stacks and options.features is None and options.bag in (None, *stacks):
        names = BAG_NAMES[:1] + _FEATURE_NAMES
        held = arrays[
            choose_variable(arrays, "bag", options.bag, names, lambda value: value.ndim == 3)
        ]
        _limits.check_shape(len(held) * max(1, held.shape[1]), held.shape[2])
        return list(held)
    # np.savez(file, *bags, y=y) calls them arr_0, arr_1, ...
    numbered = {name: _NUMBERED.fullmatch(name) for name in arrays}
    order = {name: int(match[1]) for name, match in numbered.items() if match}
    bags = [arrays[name] for name in sorted(order, key=order.__getitem__) if arrays[name].ndim == 2]
    if len(bags) < 2 or options.bag is not None:
        return []
    _limits.check_values(sum(bag.shape[0] * bag.shape[1] for bag in bags))
    return list(map(dense, bags))


def _owners(arrays: Arrays, options: Options) -> Labels:
    """Each instance's bag, from ids, sizes or offsets. Takes that variable out of `arrays`."""
    name = choose_variable(arrays, "bag", options.bag, (*_OWNER_NAMES, _SIZES, _OFFSETS), is_vector)
    owners = vector(arrays.pop(name))
    if owners.dtype.kind != "i" or not named_like([name], (_SIZES, _OFFSETS)):
        return owners
    sizes = owners if named_like([name], [_SIZES]) else np.diff(owners)
    if not len(sizes) or sizes.min() < 1:
        raise ValueError(f"{quoted(name)} describes an empty bag. Remove it and its label.")
    _limits.check_shape(sum(sizes.tolist()), 1)
    return np.repeat(np.arange(len(sizes)), sizes)


def from_matrix(
    values: Floats,
    owners: Labels,
    labels: Labels,
    instance_y: Labels | None = None,
    feature_names: list[str] | None = None,
) -> BagData:
    """Instances with a bag and a label each."""
    if not len(values) == len(owners) == len(labels) > 0:
        raise ValueError(
            f"It has {len(values)} instances, {len(owners)} bag ids and {len(labels)} labels. "
            "Save it again with one bag id and one label per instance."
        )
    for what, column in (("bag", owners), ("label", labels)):
        if (gaps := np.flatnonzero(column != column)).size:
            raise ValueError(f"Instance {gaps[0]} has NaN for its {what}. Fill it in or remove it.")
    names = {owner: tidy_name(str(owner)) for owner in set(owners.tolist())}
    ids = [names[owner] for owner in owners.tolist()]
    return group(LabelledRows(values, ids, labels, instance_y, feature_names, may_differ=True))


def labels_for(arrays: Arrays, n_bags: int, options: Options) -> Labels:
    return vector(
        arrays[choose_variable(arrays, "label", options.label, _LABEL_NAMES, _vector_of(n_bags))]
    )


def _vector_of(*lengths: int) -> Callable[[Any], bool]:
    return lambda value: is_vector(value) and max(value.shape) in lengths


def _row_labels(arrays: Arrays, owners: Labels, options: Options) -> Labels:
    distinct, owner_of = np.unique(owners, return_inverse=True)
    fits = _vector_of(len(owners), len(distinct))
    name = choose_variable(arrays, "label", options.label, _LABEL_NAMES, fits)
    labels = vector(arrays[name])
    if len(labels) == len(owners):
        return labels
    is_whole = distinct.dtype.kind == "i"
    is_index = is_whole and distinct[0] in (0, 1) and np.ptp(distinct) < len(distinct)
    in_order = list(dict.fromkeys(owners.tolist())) == distinct.tolist()
    if not (is_index or in_order):
        raise ValueError(
            f"{quoted(name)} has one label per bag, but the bag ids are neither 0, 1, 2, ... nor "
            "sorted, so the order of the labels is unknown. Save one label per instance."
        )
    return labels[owner_of]


def _instance_labels(arrays: Arrays, owners: Labels, options: Options) -> Labels | None:
    fits = _vector_of(len(owners))
    named = named_like([name for name in arrays if fits(arrays[name])], INSTANCE_LABEL_NAMES)
    if options.instance_label is None and not named:
        return None
    name = choose_variable(
        arrays, "instance_label", options.instance_label, INSTANCE_LABEL_NAMES, fits
    )
    return witness_flags(vector(arrays.pop(name)))


def choose_variable(
    arrays: Arrays,
    argument: str,
    given: Column | None,
    patterns: tuple[str, ...],
    fits: Callable[[Any], bool],
) -> str:
    """The variable that the user named; or the only one of the right shape, or shape and name."""
    fitting = [name for name, value in arrays.items() if fits(value)]
    if given is not None:
        name = list(arrays)[position(list(arrays), given, argument)]
        if name in fitting:
            return name
        raise ValueError(f"{argument}={given!r} has the wrong shape. {_inventory(arrays)}")
    called = [fitting[index] for index in named_like(fitting, patterns)]
    if len(called or fitting) == 1:
        return (called or fitting)[0]
    if not fitting:
        raise ValueError(
            f"No variable has the right shape for {argument}=. {_inventory(arrays)} Save a "
            "matrix `features` with a row per instance, `bag_ids` and `labels`."
        )
    raise ValueError(f"Any of {listed(called or fitting)} could serve. Choose with {argument}=.")


def is_vector(value: Any) -> bool:
    """A row or a column of numbers or texts, or of cells that hold one each."""
    if value.ndim not in (1, 2) or 0 in value.shape or (value.ndim == 2 and 1 not in value.shape):
        return False
    if value.dtype == object:
        return all(map(_is_scalar, value.flat))
    return value.dtype.kind in "biufUS"


def vector(value: Any) -> Labels:
    _limits.check_shape(max(value.shape), 1)
    flat = dense(value).ravel()
    if flat.dtype == object:
        items = [cell.item() for cell in flat]
        lengths = [len(str(item)) for item in items]
        _limits.check_unpacked(4 * len(items) * max(lengths), packed=sum(lengths))
        flat = np.array(items)
    if flat.dtype.kind == "S":
        flat = np.char.decode(flat, "utf-8")
    return np.char.strip(flat) if flat.dtype.kind == "U" else whole_if_possible(flat)


def dense(value: Any) -> Floats:
    if isinstance(value, np.ndarray):
        _limits.check_values(value.size)
        return value
    _limits.check_sparse(max(value.shape), min(value.shape), n_stored=value.nnz)
    with _limits.refusing_damage("a sparse matrix"):
        matrix = value.tocsc()
        matrix.check_format(full_check=True)  # toarray() would write wherever the indices point
        if np.any(np.diff(matrix.indptr) < 0):
            raise ValueError("its columns overlap")
    return np.asarray(matrix.toarray())


def _is_scalar(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.size == 1 and cell.dtype.kind in "biufU"


def _inventory(arrays: Arrays) -> str:
    shapes = (f"{name} ({'×'.join(map(str, value.shape))})" for name, value in arrays.items())
    return f"It holds {listed(shapes, 12) or 'nothing'}."
