"""Which class is positive, and which instances are its witnesses, however both are labelled."""

from typing import Any

import numpy as np

from milviz._types import Labels, Mask
from milviz._words import listed
from milviz.bags import customary_positive


def is_plain(labels: Labels) -> bool:
    """Whether these are 0 and 1, -1 and 1, or booleans, of which 1 is positive by custom."""
    return labels.dtype.kind in "biuf" and customary_positive(labels) is not None


def is_known(labels: Labels) -> Mask:
    """A missing instance label is NaN among numbers, and "" among words."""
    return np.asarray(labels != "" if labels.dtype.kind == "U" else labels == labels)


def with_gaps(values: list[Any]) -> Labels:
    """Instance labels as an array, in which any way to write a missing one becomes ours."""
    is_missing = [str(value) in ("", "None", "nan", "<NA>") for value in values]
    known = [value for value, missing in zip(values, is_missing, strict=True) if not missing]
    gap = "" if any(isinstance(value, str) for value in known) else np.nan
    return np.array([gap if m else value for value, m in zip(values, is_missing, strict=True)])


def kinds_of(instance_y: list[Labels]) -> Labels:
    labels = np.concatenate(instance_y)
    return np.unique(labels[is_known(labels)])


def other_than_flags(instance_y: list[Labels]) -> list[Any]:
    """The two kinds of instance label that `read` turns into 0 and 1; otherwise []."""
    kinds: list[Any] = kinds_of(instance_y).tolist()
    return kinds if len(kinds) == 2 and kinds != [0, 1] else []


def label_called(given: Any, labels: Labels, argument: str = "positive") -> Any:
    """The label that `given` means. Bags of a single class need not hold it."""
    classes = np.unique(labels).tolist()
    if np.isscalar(given):
        for label in classes:
            if label == given or str(label) == str(given):
                return label
        if len(classes) == 1 and isinstance(given, str) == isinstance(classes[0], str):
            return np.asarray(given).item()
    raise ValueError(f"{argument}={given!r} is not among the labels {listed(classes)}.")


def settled_positive(
    y: Labels, instance_y: list[Labels] | None, given: Any, witness: list[Any] | None = None
) -> Any:
    """The positive label, if the user, the instance labels or custom settle it; otherwise None."""
    y = np.asarray(y)
    classes = np.unique(y).tolist()
    if given is not None and (given in classes or len(classes) == 1):
        return given
    if len(classes) == 2 and instance_y is not None:
        if witness:
            holds = np.array([np.isin(bag, witness).any() for bag in instance_y])
            return max(reversed(classes), key=lambda label: holds[y == label].mean())
        for label in reversed(classes):
            if _holds_the_witnesses(y == label, instance_y):
                return label
    return customary_positive(y)


def witness_kinds(y: Labels, instance_y: list[Labels], positive: Any) -> list[Any]:
    """The one instance label that marks a witness, in a list; [] if the labels leave it open."""
    y, labels, kinds = np.asarray(y), np.concatenate(instance_y), kinds_of(instance_y)
    inside = np.repeat(y == positive, [len(bag) for bag in instance_y])
    only_inside = np.setdiff1d(kinds, labels[~inside]).tolist()
    if len(only_inside) == 1 and not inside.all():
        # A rare kind may be absent from the negative bags by chance.
        bags = [instance_y[bag] for bag in np.flatnonzero(y == positive)]
        holds = [only_inside[0] in bag for bag in bags if is_known(bag).all()]
        if 2 * sum(holds) >= len(holds):
            return list(only_inside)
    if len(kinds) and is_plain(kinds):
        return [1]
    if positive in kinds.tolist() and not is_plain(y):
        return [positive]
    if len(kinds) == 2 and inside.any():  # the one that is more bound to the positive bags
        ranks = [(inside[labels == kind].mean(), -np.sum(labels == kind)) for kind in kinds]
        return [kinds[ranks.index(max(ranks))].item()]
    return []


def _holds_the_witnesses(chosen: Mask, instance_y: list[Labels]) -> bool:
    labels, sizes = np.concatenate(instance_y), [len(bag) for bag in instance_y]
    known, starts = is_known(labels), np.cumsum([0, *sizes[:-1]])
    is_labelled, has_flags = np.logical_or.reduceat(known, starts), is_plain(labels[known])
    if not (is_labelled[chosen].any() and is_labelled[~chosen].any()):
        return False

    def share_holding(marked: Mask, among: Mask) -> float:
        return float(np.logical_or.reduceat(marked & known, starts)[among & is_labelled].mean())

    inside = np.repeat(chosen, sizes)
    shared = np.isin(labels, np.intersect1d(labels[inside], labels[~inside]))
    # The standard assumption: only positive bags add a kind of instance to the common background.
    for among in (chosen, ~chosen):
        adds = share_holding(~shared, among) > 0.5 >= share_holding(~shared, ~among)
        if adds and share_holding(shared, among) > (0.5 if has_flags else 0):
            return among is chosen
    return has_flags and (
        share_holding(labels > 0, chosen) > 0.5 >= share_holding(labels > 0, ~chosen)
    )
