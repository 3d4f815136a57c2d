"""The one splitter: a group is never split, and every fold holds every class if it can."""

import numpy as np

from milviz._types import Indices, Labels


def most_folds(labels: Labels, groups: Labels | None) -> int:
    """How many folds can each hold every class: the number of groups that hold the rarest."""
    units = np.arange(len(labels)) if groups is None else groups
    return min(len(np.unique(units[labels == label])) for label in np.unique(labels))


def assign_folds(
    labels: Labels,
    groups: Labels | None,
    n_folds: int,
    seed: int | None = None,
    *,
    balanced: bool = True,
) -> Indices:
    """The fold of each bag. Without a seed, bags and groups are taken in their own order.

    Folds of groups that need not be `balanced` in size differ more from one seed to the next.
    """
    if groups is not None:
        return _by_groups(labels, groups, n_folds, seed, balanced)
    folds, n_dealt = np.empty(len(labels), np.intp), 0
    rng = None if seed is None else np.random.RandomState(seed)
    for label in dict.fromkeys(labels.tolist()):
        members = np.flatnonzero(labels == label)
        if rng is None:
            folds[members] = np.arange(len(members)) % n_folds
        else:  # the same folds as scikit-learn's StratifiedKFold gives with this seed
            turns = np.arange(n_dealt, n_dealt + len(members))
            folds[members] = rng.permutation(np.sort(turns % n_folds))
            n_dealt += len(members)
    return folds


def _by_groups(
    labels: Labels, groups: Labels, n_folds: int, seed: int | None, balanced: bool
) -> Indices:
    """Each group in turn goes to the fold that has the greatest need of its classes."""
    group_of, class_of = (np.unique(values, return_inverse=True)[1] for values in (groups, labels))
    shares = np.zeros((group_of.max() + 1, class_of.max() + 1))  # of each class, in each group
    np.add.at(shares, (group_of, class_of), 1 / np.bincount(class_of)[class_of])
    order = list(range(len(shares)))
    if seed is not None:
        np.random.default_rng(seed).shuffle(order)
    if balanced:
        order.sort(key=lambda group: -shares[group].sum())
    order.sort(key=lambda group: -np.count_nonzero(shares[group]))  # mixed groups go first
    filled, fold_of = np.zeros((n_folds, shares.shape[1])), np.empty(len(shares), np.intp)
    for group in order:
        n_lacking = np.sum((filled == 0) & (shares[group] > 0), axis=1)
        neediest = np.flatnonzero(n_lacking == n_lacking.max())
        fold_of[group] = neediest[(filled[neediest] @ shares[group]).argmin()]
        filled[fold_of[group]] += shares[group]
    return fold_of[group_of]
