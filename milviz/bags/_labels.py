"""The bags' labels: checked, numbered, and set one against the rest."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from milviz._parameters import one_of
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


def class_numbers(labels: Labels, positive: Any = None) -> Indices:
    """Each bag's class, counted from 0. Of two classes, 1 is `positive`, or else the greater."""
    classes, codes = np.unique(labels, return_inverse=True)
    if positive is None:
        return codes
    label = one_of("positive", positive, classes.tolist())
    if len(classes) > 2:
        raise ValueError(
            f"positive={positive!r} needs two classes, but there are {len(classes)}. Leave it out, "
            f"or label the bags by whether they are {label!r}."
        )
    return np.asarray(labels == label, dtype=np.intp)


def positive_note(labels: Labels, positive: Any) -> str:
    """What to say if only the spelling of two labels decides which is positive; otherwise ""."""
    classes = np.unique(labels).tolist()
    if positive is not None or len(classes) != 2 or not isinstance(classes[0], str | bytes):
        return ""
    return (
        f"{classes[1]!r} is the positive class, because it sorts last; pass "
        f"positive={classes[0]!r} if the witnesses are in those bags."
    )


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
