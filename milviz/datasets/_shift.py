"""Test bags that differ from the training bags, in ways that leave every label true."""

import copy

import numpy as np

from milviz._parameters import flag, positive_number, whole_number
from milviz._types import Labels, Mask
from milviz.datasets._data import BagData
from milviz.datasets._positive import is_known
from milviz.datasets._toy import MARKER

_LARGEST_FACTOR = 20


def shifted(
    data: BagData,
    size_factor: float = 1.0,
    most_witnesses: int | None = None,
    move_marker: bool = False,
) -> BagData:
    """Ordinary instances of the other bags are added to each bag, or replace some of its own."""
    if not 1 <= positive_number("size_factor", size_factor) <= _LARGEST_FACTOR:
        raise ValueError(f"size_factor must be from 1 to {_LARGEST_FACTOR}; got {size_factor!r}.")
    sizes, witnesses = [len(bag) for bag in data.bags], data.witnesses or []
    if most_witnesses is not None and not witnesses:
        raise ValueError("No instance of these bags is a known witness. Leave most_witnesses out.")
    instances = np.vstack(data.bags)
    labels = np.concatenate(data.instance_y or [np.full(len(instances), np.nan)])
    ordinary = np.flatnonzero(_is_ordinary(labels, np.repeat(data.y != data.positive, sizes)))
    markers = np.flatnonzero(labels == MARKER) if flag("move_marker", move_marker) else ordinary[:0]

    members = []  # for each bag, the rows of the instances that it now holds
    for bag, rows in enumerate(np.split(np.arange(len(instances)), np.cumsum(sizes)[:-1])):
        # A larger factor draws the same spare instances, and then more.
        spares = np.random.default_rng(bag).choice(ordinary, round(size_factor * len(rows)))
        is_replaced = np.isin(rows, markers)
        if most_witnesses is not None:
            most = whole_number("most_witnesses", most_witnesses)
            is_replaced[np.flatnonzero(witnesses[bag])[most:]] = True
        own = np.where(is_replaced, spares[: len(rows)], rows)
        if len(markers) and data.y[bag] == data.positive:  # in place of an ordinary one, if any
            own = np.delete(own, np.flatnonzero(labels[own] == 0)[:1])
            own = np.insert(own, bag // 2 % (len(own) + 1), markers[bag % len(markers)])
        members.append(np.append(own, spares[len(rows) :]))

    result = copy.copy(data)
    result.bags, result.origins = [instances[rows] for rows in members], None
    result.instance_y = data.instance_y and [labels[rows] for rows in members]
    return data._with_label_facts(result)


def _is_ordinary(labels: Labels, in_negative: Mask) -> Mask:
    """The instances of negative bags; where they have labels, those with the commonest one."""
    if not in_negative.any():
        raise ValueError("The unseen bags need a negative bag, to take ordinary instances from.")
    kinds, counts = np.unique(labels[in_negative & is_known(labels)], return_counts=True)
    return in_negative & (labels == kinds[counts.argmax()]) if len(kinds) else in_negative
