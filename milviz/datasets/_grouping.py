"""From one row per instance to bags."""

import numpy as np

from milviz._types import Indices, Labels
from milviz._words import quoted
from milviz.bags import positive_note
from milviz.datasets._data import BagData
from milviz.datasets._options import Options
from milviz.datasets._positive import is_plain, label_called
from milviz.datasets._tables._columns import RESTARTED_IDS
from milviz.datasets._tables._rows import LabelledRows


def group(rows: LabelledRows, options: Options) -> BagData:
    """Bags in order of first appearance. One that may hold both labels takes the positive."""
    labels, instance_y = rows.labels, rows.instance_y
    numbers = {name: count for count, name in enumerate(dict.fromkeys(rows.bag_ids))}
    owners = np.array([numbers[name] for name in rows.bag_ids], dtype=np.intp)
    order = np.argsort(owners, kind="stable")
    starts = np.searchsorted(owners[order], np.arange(len(numbers)))
    y, restart = labels[order[starts]], _restart(rows, owners)
    if (odd := np.flatnonzero(labels != y[owners])).size:
        if not rows.may_differ or len(np.unique(labels)) > 2:
            row = int(odd[0])
            both = (int(order[starts[owners[row]]]), row)
            first, second = (f"{quoted(labels[at])} on {rows.where(at)}" for at in both)
            fault = f"Bag {quoted(rows.bag_ids[row])} has the label {first} but {second}."
            raise ValueError(" ".join(filter(None, (fault, rows.remedy, restart))))
        is_mixed = np.bincount(owners[odd], minlength=len(y)) > 0
        y[is_mixed] = _witness_label(labels, y[~is_mixed], options)
        instance_y = labels if instance_y is None else instance_y
    if restart and not options.ids_restart:
        options.note(restart)
    is_grouped = bool(np.all(np.diff(owners) >= 0))
    return BagData(
        np.split(rows.values if is_grouped else rows.values[order], starts[1:]),
        y,
        instance_y=None if instance_y is None else np.split(instance_y[order], starts[1:]),
        bag_ids=numbers,
        feature_names=rows.feature_names,
        groups=None if rows.groups is None else rows.groups[order[starts]],
    )


def _witness_label(labels: Labels, of_pure_bags: Labels, options: Options) -> object:
    """The greater of the two, unless most bags with a single label have that one."""
    if options.positive is not None:
        return label_called(options.positive, labels)
    if options.witness is not None:
        return label_called(options.witness, labels, "witness")
    lesser, greater = np.unique(labels).tolist()
    n_lesser, n_greater = np.sum(of_pure_bags == lesser), np.sum(of_pure_bags == greater)
    if n_greater > 3 * n_lesser and not is_plain(labels):
        return lesser
    if n_lesser <= 3 * n_greater and isinstance(greater, str):
        options.note(positive_note(greater, lesser))
    return greater


def _restart(rows: LabelledRows, owners: Indices) -> str:
    """A word about bags that come back, in a table that otherwise keeps their rows together."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))  # of each run of rows
    again = firsts[1:][owners[firsts[1:]] <= np.maximum.accumulate(owners[firsts])[:-1]]
    by_chance = np.sum((np.bincount(owners) / len(owners)) ** 2)
    if len(set(owners[again])) < 2 or 1 - len(firsts) / len(owners) < min(0.5, by_chance + 0.25):
        return ""
    row = int(again[0])
    remedy = RESTARTED_IDS.format(["split", "bag"])
    return f"Bag {quoted(rows.bag_ids[row])} starts again on {rows.where(row)}. {remedy}"
