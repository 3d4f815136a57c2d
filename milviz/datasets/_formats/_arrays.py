"""Bags from named arrays, as .mat and .npz files hold them."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from milviz._types import Floats, Labels, Mask
from milviz._words import listed, quoted
from milviz.bags import NO_LABEL
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._grouping import group
from milviz.datasets._options import BY_HAND, Column, Options
from milviz.datasets._tables._cells import groups_from, tidy_name, whole_if_possible
from milviz.datasets._tables._columns import (
    BAG_NAMES,
    GROUP_NAMES,
    INSTANCE_LABEL_NAMES,
    LABEL_NAMES,
    named_like,
    position,
)
from milviz.datasets._tables._rows import LabelledRows

FEATURE_NAMES = (r"features?|x|instances|data|fea", r"feats?|embeddings?")
_OWNER_NAMES = (*BAG_NAMES[:2], r"groups|ids|id")
_SIZES, _OFFSETS = r"(bag)?(sizes?|lengths?|lens|counts)|n(um)?instances", r"(bag)?(offsets|indptr)"
_MARKERS = (_SIZES, r"\w*masks?|valid")
_NUMBERED = re.compile(r"(?:arr|bag)_?(\d{1,9})", re.IGNORECASE)
_LABEL_NAMES = (*LABEL_NAMES, r"l|lab|labs|targets")
Arrays: TypeAlias = dict[str, Any]  # numpy arrays, cell arrays and sparse matrices


def from_arrays(arrays: Arrays, options: Options) -> BagData:
    """A 3-D array of bags, an array per bag, or one matrix of instances; and their labels."""
    rest = dict(arrays)
    if bags := _stacked_bags(rest, options) or _numbered_bags(rest, options):
        return labelled(bags, rest, options)
    if options.features is not None and len(options.features) != 1:
        raise ValueError("Here features=... names one variable, the matrix of instances.")
    owners = _owners(rest, options)

    def fits(value: Any) -> bool:
        return value.ndim == 2 and len(owners) in value.shape and value.dtype.kind in "biuf"

    given = options.features[0] if options.features else None
    values = dense(rest.pop(choose_variable(rest, "features", given, FEATURE_NAMES, fits)))
    if len(values) != len(owners) if options.transpose is None else options.transpose:
        values = values.T
    instance_y = optional_vector(rest, "instance_label", INSTANCE_LABEL_NAMES, options, len(owners))
    groups = optional_vector(
        rest, "groups", GROUP_NAMES, options, len(owners), len(set(owners.tolist()))
    )
    if groups is not None:
        groups = groups_from(_per_row(groups, "groups", owners).tolist(), owners.tolist(), options)
    labels = instance_y
    if labels is None and _is_unlabelled(rest, options):
        labels = np.full(len(owners), NO_LABEL)
    elif labels is None or any(map(is_vector, rest.values())):
        per_bag_or_row = _vector_of(len(owners), len(set(owners.tolist())))
        name = choose_variable(rest, "label", options.label, _LABEL_NAMES, per_bag_or_row)
        labels = _per_row(vector(rest[name]), name, owners)
    return from_matrix(values, owners, labels, options, instance_y, groups=groups)


def _stacked_bags(arrays: Arrays, options: Options) -> list[Floats]:
    """The bags of a 3-D array, without their padding. Takes the mask or lengths out of `arrays`."""
    stacks = [name for name, value in arrays.items() if value.ndim == 3]
    given = options.features[0] if options.features else options.bag
    if not stacks or given not in (None, *stacks):
        return []
    need_labels(arrays, options)
    names = BAG_NAMES[:1] + FEATURE_NAMES
    held = arrays[choose_variable(arrays, "bag", given, names, lambda value: value.ndim == 3)]
    _limits.check_shape(len(held) * max(1, held.shape[1]), held.shape[2])
    held = held.swapaxes(1, 2) if options.transpose else held
    real = ~np.isnan(held).all(axis=2) if held.dtype.kind == "f" else np.ones(held.shape[:2], bool)
    masks = [(name, mask) for name, mask in _masks(arrays, *real.shape) if mask.any()]
    # Whichever way a mask is meant, the rows that it hides hold one filler throughout.
    fitting = [pair for pair in masks if len(np.unique(held[~pair[1]])) == 1]
    if fitting := fitting or [pair for pair in masks if named_like(pair[:1], _MARKERS)]:
        name, real = fitting[0]
        del arrays[name]
    elif unused := listed(name for name in arrays if named_like([name], _MARKERS)):
        options.note(
            f"Did not take {unused} to mark padding: it does not fit {real.shape[1]} rows to a "
            "bag. If the instances are columns, pass transpose=True."
        )
    return [bag[rows] for bag, rows in zip(held, real, strict=True)]


def _masks(arrays: Arrays, n_bags: int, size: int) -> Iterator[tuple[str, Mask]]:
    """Each way in which a variable could mark the real rows of padded bags; the usual one first."""
    for name, value in arrays.items():
        is_label = named_like([name], _LABEL_NAMES + INSTANCE_LABEL_NAMES)
        if is_label or value.dtype.kind not in "biuf":
            continue
        if value.shape in ((n_bags, size), (n_bags, size, 1)):
            if np.isin(flags := dense(value).reshape(n_bags, size), (0, 1)).all():
                usual = flags != ("pad" in name.lower())
                yield from ((name, usual), (name, ~usual))
        elif _vector_of(n_bags)(value) and vector(value).max() <= size:
            mask = np.arange(size) < vector(value)[:, None]
            yield from ((name, mask), (name, mask[:, ::-1]))


def _numbered_bags(arrays: Arrays, options: Options) -> list[Floats]:
    # np.savez(file, *bags, y=y) calls them arr_0, arr_1, ...
    numbered = {name: _NUMBERED.fullmatch(name) for name in arrays}
    order = {name: int(match[1]) for name, match in numbered.items() if match}
    bags = [arrays[name] for name in sorted(order, key=order.__getitem__) if arrays[name].ndim == 2]
    if len(bags) < 2 or options.bag is not None:
        return []
    _limits.check_values(sum(bag.shape[0] * bag.shape[1] for bag in bags))
    return [dense(bag).T if options.transpose else dense(bag) for bag in bags]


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
    options: Options,
    instance_y: Labels | None = None,
    feature_names: list[str] | None = None,
    groups: Labels | None = None,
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
    rows = LabelledRows(
        values, ids, labels, instance_y, feature_names, groups=groups, may_differ=True
    )
    return group(rows, options)


def labelled(bags: list[Floats], arrays: Arrays, options: Options) -> BagData:
    groups = optional_vector(arrays, "groups", GROUP_NAMES, options, len(bags))
    if _is_unlabelled(arrays, options):
        return BagData(bags, [NO_LABEL] * len(bags), groups=groups)
    name = choose_variable(arrays, "label", options.label, _LABEL_NAMES, _vector_of(len(bags)))
    return BagData(bags, vector(arrays[name]), groups=groups)


def _is_unlabelled(arrays: Arrays, options: Options) -> bool:
    """New bags for a model have labels only where a name says so."""
    is_named = options.label is not None or named_like(list(arrays), _LABEL_NAMES)
    return options.like is not None and not is_named


def need_labels(arrays: Arrays, options: Options) -> None:
    """Refuse a variable for each class, where no choice among them could help."""
    if options.like is None and not any(is_vector(value) for value in arrays.values()):
        raise ValueError(
            f"milviz does not read bags without labels, except with like=model. "
            f"{_inventory(arrays)} {BY_HAND}"
        )


def _vector_of(*lengths: int) -> Callable[[Any], bool]:
    return lambda value: is_vector(value) and max(value.shape) in lengths


def _per_row(labels: Labels, name: str, owners: Labels) -> Labels:
    distinct, owner_of = np.unique(owners, return_inverse=True)
    if len(labels) == len(owners):
        return labels
    is_whole = distinct.dtype.kind == "i"
    is_index = is_whole and distinct[0] in (0, 1) and np.ptp(distinct) < len(distinct)
    in_order = list(dict.fromkeys(owners.tolist())) == distinct.tolist()
    if not (is_index or in_order):
        raise ValueError(
            f"{quoted(name)} has one entry per bag, but the bag ids are neither 0, 1, 2, ... nor "
            "sorted, so the order of the labels is unknown. Save one label per instance."
        )
    return labels[owner_of]


def optional_vector(
    arrays: Arrays, argument: str, patterns: tuple[str, ...], options: Options, *lengths: int
) -> Labels | None:
    """A vector that the user named, or that is named for this role. Takes it out of `arrays`."""
    fits, given = _vector_of(*lengths), getattr(options, argument)
    if given is None and not named_like([name for name in arrays if fits(arrays[name])], patterns):
        return None
    return vector(arrays.pop(choose_variable(arrays, argument, given, patterns, fits)))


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
            f"milviz does not read this layout: no variable could serve as {argument}. "
            f"{_inventory(arrays)} {BY_HAND}"
        )
    choices = called or fitting
    raise ValueError(
        f"Any of {listed(choices)} could be meant. Choose one, as in {argument}={choices[0]!r}."
    )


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
