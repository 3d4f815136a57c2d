"""Bags from named arrays, as .mat and .npz files hold them."""

import re
from typing import Any

import numpy as np

from milviz._types import Floats, Labels
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._formats._variables import Arrays, choose, dense, is_vector, vector
from milviz.datasets._grouping import group
from milviz.datasets._options import Options, quoted
from milviz.datasets._tables._columns import (
    BAG_NAMES,
    INSTANCE_LABEL_NAMES,
    LABEL_NAMES,
    named_like,
)
from milviz.datasets._tables._keys import tidy_name, witness_flags
from milviz.datasets._tables._labelled import LabelledRows

_FEATURE_NAMES = (r"features?|x|instances|data|fea",)
_OWNER_NAMES = (*BAG_NAMES[:2], r"groups|ids|id")
_SIZES, _OFFSETS = r"(bag)?(sizes?|lengths?|counts)", r"(bag)?(offsets|indptr)"
_NUMBERED = re.compile(r"(?:arr|bag)_?(\d{1,9})", re.IGNORECASE)
_LABEL_NAMES = (*LABEL_NAMES, r"l|lab|labs|targets")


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
    values = dense(rest.pop(choose(rest, "features", given, _FEATURE_NAMES, fits)))
    if len(values) != len(owners) if options.transpose is None else options.transpose:
        values = values.T
    truths = _truths(rest, owners, options)
    if truths is not None and not any(map(is_vector, rest.values())):
        return stacked(values, owners, truths, truths)
    return stacked(values, owners, _row_labels(rest, owners, options), truths)


def _separate_bags(arrays: Arrays, options: Options) -> list[Floats]:
    stacks = [name for name, value in arrays.items() if value.ndim == 3]
    if stacks and options.features is None and options.bag in (None, *stacks):
        names = BAG_NAMES[:1] + _FEATURE_NAMES
        held = arrays[choose(arrays, "bag", options.bag, names, lambda value: value.ndim == 3)]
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
    name = choose(arrays, "bag", options.bag, (*_OWNER_NAMES, _SIZES, _OFFSETS), is_vector)
    owners = vector(arrays.pop(name))
    if owners.dtype.kind != "i" or not named_like([name], (_SIZES, _OFFSETS)):
        return owners
    sizes = owners if named_like([name], [_SIZES]) else np.diff(owners)
    if not len(sizes) or sizes.min() < 1:
        raise ValueError(f"{quoted(name)} describes an empty bag. Remove it and its label.")
    _limits.check_shape(sum(sizes.tolist()), 1)
    return np.repeat(np.arange(len(sizes)), sizes)


def stacked(
    values: Floats,
    owners: Labels,
    labels: Labels,
    truths: Labels | None = None,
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
    return group(LabelledRows(values, ids, labels, truths, feature_names, may_differ=True))


def labels_for(arrays: Arrays, n_bags: int, options: Options) -> Labels:
    def fits(value: Any) -> bool:
        return is_vector(value) and n_bags in value.shape

    return vector(arrays[choose(arrays, "label", options.label, _LABEL_NAMES, fits)])


def _row_labels(arrays: Arrays, owners: Labels, options: Options) -> Labels:
    distinct, owner_of = np.unique(owners, return_inverse=True)

    def fits(value: Any) -> bool:
        return is_vector(value) and max(value.shape) in (len(owners), len(distinct))

    name = choose(arrays, "label", options.label, _LABEL_NAMES, fits)
    labels = vector(arrays[name])
    if len(labels) == len(owners):
        return labels
    is_index = (
        distinct.dtype.kind == "i" and distinct[0] in (0, 1) and np.ptp(distinct) < len(distinct)
    )
    in_order = list(dict.fromkeys(owners.tolist())) == distinct.tolist()
    if not (is_index or in_order):
        raise ValueError(
            f"{quoted(name)} has one label per bag, but the bag ids are neither 0, 1, 2, ... nor "
            "sorted, so the order of the labels is unknown. Save one label per instance."
        )
    return labels[owner_of]


def _truths(arrays: Arrays, owners: Labels, options: Options) -> Labels | None:
    def fits(value: Any) -> bool:
        return is_vector(value) and max(value.shape) == len(owners)

    named = named_like([name for name in arrays if fits(arrays[name])], INSTANCE_LABEL_NAMES)
    if options.instance_label is None and not named:
        return None
    name = choose(arrays, "instance_label", options.instance_label, INSTANCE_LABEL_NAMES, fits)
    return witness_flags(vector(arrays.pop(name)))
