"""The bags' labels: checked, numbered, and set one against the rest."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from milviz._parameters import one_of, positive_number
from milviz._types import Floats, Indices, Labels, Mask
from milviz._words import listed, quoted
from milviz.bags._bags import Bags, pandas_index

NO_LABEL = "(no label)"  # stands in y for new pictures and documents
_FEW_CLASSES = 10


def check_labels(y: Any, bags: Bags, *, need_two_classes: bool = True) -> Labels:
    """One label per bag, as a 1-D array."""
    if y is None:
        raise ValueError("y is missing. Pass one label per bag.")
    y = in_bag_order("y", y, bags.index)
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
    if need_two_classes:
        _check_classes(labels)
    return labels


def in_bag_order(name: str, values: Any, index: Any) -> Any:
    """`values`, in the order of the bags' `index` if both are indexed by the same bag names."""
    own = pandas_index(values)
    if own is None or index is None or own.equals(index):
        return values
    is_same_bags = own.is_unique and len(own) == len(index) and set(own) == set(index)
    if is_same_bags and set(own) != set(range(len(own))):  # which may only number the rows
        return values.loc[index]
    if not own[own.isin(index)].unique().equals(index[index.isin(own)].unique()):
        warnings.warn(
            f"The bags and {name} have their indexes in different orders, but are paired by "
            f"position. Pass {name}.loc[bags.index] to pair them by index, or {name}.to_numpy() "
            "if position is right.",
            stacklevel=4,
        )
    return values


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


def customary_positive(labels: Labels) -> Any:
    """The label that custom makes positive: 1 beside 0 or -1, True, or "positive". Else None."""
    classes = np.unique(labels).tolist()
    if labels.dtype.kind in "biuf":
        is_plain = set(classes) <= {0, 1} or set(classes) <= {-1, 1}
        return labels.dtype.type(1).item() if is_plain else None
    named = [label for label in classes if str(label).lower() == "positive"]
    return named[0] if named and len(classes) == 2 else None


def positive_note(guess: Any, other: Any) -> str:
    """What to say where only the sort order of two labels has chosen the positive one."""
    return (
        f"{quoted(guess)} is the positive class, because it sorts last; pass "
        f"positive={other!r} if the witnesses are in those bags."
    )


def bag_costs(labels: Labels, class_weight: Any) -> Floats:
    """What an error on each bag costs, (n_bags,)."""
    classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if isinstance(class_weight, Mapping):
        costs = dict.fromkeys(classes.tolist(), 1.0)
        for label, cost in class_weight.items():
            label = one_of("Each key of class_weight", label, costs)
            costs[label] = positive_number(f"class_weight[{label!r}]", cost)
        return np.array(list(costs.values()))[codes]
    if class_weight is None:
        return np.ones(len(labels))
    one_of("class_weight, unless it is a dict by label,", class_weight, (None, "balanced"))
    return np.asarray(len(labels) / (len(classes) * counts[codes]))


def against_the_rest(codes: Indices | Mask) -> list[Mask]:
    """The positive bags of each two-class problem: one problem for two classes, else one each."""
    n_classes = int(codes.max()) + 1
    return [codes == code for code in ([1] if n_classes == 2 else range(n_classes))]


def refuse_unknown_labels(y: Any, classes: Labels, owner: str) -> None:
    """No prediction can equal a label that training has not seen."""
    labels, known = np.ravel(y).tolist(), classes.tolist()
    _refuse_unlabelled(labels)
    for bag, label in enumerate(labels):
        if label not in known:
            raise ValueError(
                f"Bag {bag} of {owner} has the label {label!r}, but the training labels are "
                f"[{listed(known, show=repr)}]. Label both sets alike."
            )


def _refuse_unlabelled(labels: list[Any]) -> None:
    if NO_LABEL in labels:
        raise ValueError("These bags have no labels. Read them with labels, or only predict them.")


def _check_classes(labels: Labels) -> None:
    classes, counts = np.unique(labels, return_counts=True)
    _refuse_unlabelled(classes.tolist())
    if len(classes) < 2:
        raise ValueError(
            f"Every bag has the label {labels.tolist()[0]!r}: there is only one class. "
            "Add bags of a second class."
        )
    if labels.dtype.kind in "iuf" and len(classes) > 2:
        many, thin = len(classes) > _FEW_CLASSES, np.mean(counts == 1) > 0.5
        if (many or thin) if np.any(classes != classes.round()) else (many and thin):
            raise ValueError(
                f"The labels look like continuous measurements, not classes: {len(classes)} "
                f"different numbers for {len(labels)} bags. Cut them into classes, as y > "
                f"{np.median(classes):g} does, or write them as text if they really are classes."
            )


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
