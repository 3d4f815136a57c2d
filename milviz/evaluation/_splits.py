"""Which bags are trained on and which are tested, in the outer folds and in a search's own."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold, check_cv

from milviz._types import Indices, Labels


def splits(
    codes: Indices, n_folds: int, n_repeats: int, seed: int, groups: Labels | None = None
) -> Iterator[tuple[int, int, Indices, Indices]]:
    """Repeat, fold, training bags and test bags. Asking for more repeats keeps the earlier ones."""
    for repeat in range(n_repeats):
        folds = _stratified(codes, groups, n_folds, derived_seed(seed, repeat))
        for fold, (train, test) in enumerate(folds):
            yield repeat, fold, train, test


def derived_seed(*numbers: int) -> int:
    return int(np.random.SeedSequence([len(numbers), *numbers]).generate_state(1)[0] >> 1)


def with_inner_folds(search: Any, codes: Indices, groups: Labels | None, seed: int) -> Any:
    """`search` with folds that these training bags can fill, and that keep their groups whole."""
    if not all(hasattr(search, name) for name in ("cv", "estimator", "scoring")):
        return search
    folds = check_cv(search.cv)
    if not isinstance(folds, KFold | StratifiedKFold):  # the user's own kind, which may want groups
        search.cv = list(folds.split(codes, codes, groups))
    elif (fewest := rarest_class(codes, groups)[1]) < 2:
        message = "Some training folds are too small to tune in, so no search was made there."
        warnings.warn(message, stacklevel=4)
        return search.estimator
    elif groups is not None or fewest < folds.n_splits:
        search.cv = _stratified(codes, groups, min(fewest, folds.n_splits), seed)
    return search


def rarest_class(labels: Labels, groups: Labels | None) -> tuple[Any, int]:
    """The label that the fewest groups hold, or else the fewest bags, and how many do."""
    units = np.arange(len(labels)) if groups is None else groups
    counts = {label: len(set(units[labels == label])) for label in np.unique(labels).tolist()}
    return min(counts.items(), key=lambda pair: pair[1])


def _stratified(
    codes: Indices, groups: Labels | None, n_folds: int, seed: int
) -> list[tuple[Indices, Indices]]:
    if groups is None:
        return list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(codes, codes))
    names, numbers = np.unique(groups, return_inverse=True)
    # Its own shuffle loses the stratification in older releases of scikit-learn.
    shuffled = np.random.default_rng(seed).permutation(len(names))[numbers]
    return list(StratifiedGroupKFold(n_folds).split(codes, codes, shuffled))
