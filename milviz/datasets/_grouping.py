"""From one row per instance to bags."""

import numpy as np

from milviz.datasets._data import BagData
from milviz.datasets._options import quoted
from milviz.datasets._tables._rows import LabelledRows


def group(rows: LabelledRows) -> BagData:
    """Bags in order of first appearance. Of two labels that may differ, a bag takes the greater."""
    labels, instance_y = rows.labels, rows.instance_y
    numbers = {name: count for count, name in enumerate(dict.fromkeys(rows.bag_ids))}
    owners = np.array([numbers[name] for name in rows.bag_ids], dtype=np.intp)
    order = np.argsort(owners, kind="stable")
    starts = np.searchsorted(owners[order], np.arange(len(numbers)))
    classes, codes = np.unique(labels, return_inverse=True)
    bag_codes = np.maximum.reduceat(codes[order], starts)
    if (odd := np.flatnonzero(codes != bag_codes[owners])).size:
        if not rows.may_differ or len(classes) > 2:
            row = int(odd[0])
            other = int(np.argmax((owners == owners[row]) & (codes != codes[row])))
            first, second = (f"{quoted(labels[at])} on {rows.where(at)}" for at in (row, other))
            raise ValueError(
                f"Bag {quoted(rows.bag_ids[row])} has the label {first} but {second}.{rows.remedy}"
            )
        if instance_y is None:
            instance_y = codes
    is_grouped = bool(np.all(np.diff(owners) >= 0))
    return BagData(
        np.split(rows.values if is_grouped else rows.values[order], starts[1:]),
        classes[bag_codes] if odd.size else labels[order[starts]],
        instance_y=None if instance_y is None else np.split(instance_y[order], starts[1:]),
        bag_ids=numbers,
        feature_names=rows.feature_names,
        groups=None if rows.groups is None else rows.groups[order[starts]],
    )
