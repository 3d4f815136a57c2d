"""Which class is positive, and which instances are its witnesses, however both are labelled."""

from typing import Any

import numpy as np

from milviz._types import Labels, Mask
from milviz.datasets._options import listed, quoted


def is_plain(labels: Labels) -> bool:
    """Whether these are 0 and 1, -1 and 1, or booleans, of which 1 is positive by custom."""
    if labels.dtype.kind not in "biuf":
        return False
    return any(((labels == 1) | (labels == other)).all() for other in (0, -1))


def other_than_flags(instance_y: list[Labels]) -> list[Any]:
    """The two kinds of instance label that `read` turns into 0 and 1; otherwise []."""
    kinds: list[Any] = np.unique(np.concatenate(instance_y)).tolist()
    return kinds if len(kinds) == 2 and kinds != [0, 1] else []


def label_called(positive: Any, y: Labels) -> Any:
    """The label that `positive` means. Bags of a single class need not hold it."""
    classes = np.unique(y).tolist()
    if np.isscalar(positive):
        for label in classes:
            if label == positive or str(label) == str(positive):
                return label
        if len(classes) == 1 and isinstance(positive, str) == isinstance(classes[0], str):
            return np.asarray(positive).item()
    raise ValueError(f"positive={positive!r} is not among the labels {listed(classes)}.")


def positive_and_note(y: Labels, instance_y: list[Labels] | None, given: Any) -> tuple[Any, str]:
    """The positive label and, if only its place in the sort order chose it, a word about that."""
    y = np.asarray(y)
    classes = np.unique(y).tolist()
    if given is not None and (given in classes or len(classes) == 1):
        return given, ""
    if len(classes) == 2 and instance_y is not None:
        for label in reversed(classes):
            if _holds_the_witnesses(y == label, instance_y):
                return label, ""
    if is_plain(y):
        return y.dtype.type(1).item(), ""
    if len(classes) != 2:
        return classes[-1], ""
    return classes[1], sorts_last(*classes)


def sorts_last(first: object, last: object) -> str:
    return (
        f"{quoted(last)} is the positive class, because it sorts last; pass "
        f"positive={first!r} if the witnesses are in those bags."
    )


def witnesses_of(y: Labels, instance_y: list[Labels], positive: Any) -> list[Mask]:
    y, labels = np.asarray(y), np.concatenate(instance_y)
    sizes = [len(bag) for bag in instance_y]
    inside = np.repeat(y == positive, sizes)
    found = inside & ~np.isin(labels, labels[~inside])  # what no other bag holds
    if len(np.unique(y)) != 2 or not found.any():
        values, codes = np.unique(labels, return_inverse=True)
        if is_plain(labels):
            found = labels > 0
        elif positive in values.tolist() and not is_plain(y):
            found = labels == positive
        else:  # the value that is most bound to the positive bags; of equals, the rarest
            counts = np.bincount(codes)
            best = np.lexsort((-counts, np.bincount(codes, inside) / counts))[-1]
            found = (codes == best) & inside.any()
    return np.split(found, np.cumsum(sizes[:-1], dtype=int))


def _holds_the_witnesses(chosen: Mask, instance_y: list[Labels]) -> bool:
    labels, sizes = np.concatenate(instance_y), [len(bag) for bag in instance_y]

    def share_holding(marked: Mask, among: Mask) -> float:
        return float(np.logical_or.reduceat(marked, np.cumsum([0, *sizes[:-1]]))[among].mean())

    inside = np.repeat(chosen, sizes)
    shared = np.isin(labels, np.intersect1d(labels[inside], labels[~inside]))
    # The standard assumption: only positive bags add a kind of instance to the common background.
    for among in (chosen, ~chosen):
        adds = share_holding(~shared, among) > 0.5 >= share_holding(~shared, ~among)
        if adds and share_holding(shared, among) > (0.5 if is_plain(labels) else 0):
            return among is chosen
    return is_plain(labels) and (
        share_holding(labels > 0, chosen) > 0.5 >= share_holding(labels > 0, ~chosen)
    )
