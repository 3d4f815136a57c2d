"""The bags' labels: checked, numbered, and set one against the rest."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from milviz._types import Indices, Labels, Mask
from milviz.bags._bags import Bags


def check_labels(y: Any, bags: Bags, *, need_two_classes: bool = True) -> Labels:
    """One label per bag, as a 1-D array."""
    if y is None:
        raise ValueError("y is missing. Pass one label per bag.")
    try:
        labels = np.asarray(y)
    except ValueError:
        labels = np.empty((0, 0))
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or (labels.dtype == object and any(map(np.ndim, labels))):
        raise ValueError("y must be a flat sequence with one label per bag, not per instance.")
    if len(labels) != len(bags):
        hint = (
            "That looks like one label per instance; pass one label per bag."
            if len(labels) == bags.n_instances
            else "Pass one label per bag."
        )
        raise ValueError(f"y has {len(labels)} labels for {len(bags)} bags. {hint}")
    _check_label_values(y if isinstance(y, list | tuple) else labels.tolist())
    if labels.dtype == object:
        labels = np.array(labels.tolist())
    if need_two_classes and len(np.unique(labels)) < 2:
        raise ValueError(
            f"Every bag has the label {labels.tolist()[0]!r}: there is only one class. "
            "Add bags of a second class."
        )
    return labels


def class_numbers(y: Any, bags: Bags) -> Indices:
    """Each bag's class, counted from 0. Of two classes, 1 is the positive one."""
    return np.unique(check_labels(y, bags), return_inverse=True)[1]


def against_the_rest(codes: Indices) -> list[Mask]:
    """The positive bags of each two-class problem: one problem for two classes, else one each."""
    n_classes = int(codes.max()) + 1
    return [codes == code for code in ([1] if n_classes == 2 else range(n_classes))]


def _check_label_values(labels: Iterable[Any]) -> None:
    kinds = set()
    for index, label in enumerate(labels):
        try:
            missing = label is None or bool(label != label)
        except TypeError:  # pandas.NA has no truth value
            missing = True
        if missing:
            raise ValueError(f"Bag {index} has no label ({label}). Label it or remove it.")
        kinds.add(isinstance(label, str))
    if len(kinds) > 1:
        raise ValueError("y mixes text and numbers. Use one kind of label for all bags.")
