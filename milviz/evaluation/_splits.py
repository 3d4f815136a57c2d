"""Which bags are trained on and which are tested, in the outer folds and in a search's own."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold, check_cv

from milviz._types import Indices, Labels

Folds = list[tuple[Indices, Indices]]  # the training and test bags of each


def splits(
    codes: Indices, n_folds: int, n_repeats: int, seed: int, groups: Labels | None = None
) -> Iterator[tuple[int, int, Indices, Indices]]:
    """Repeat, fold, training bags and test bags. Asking for more repeats keeps the earlier ones."""
    seen: set[frozenset[bytes]] = set()
    for repeat in range(n_repeats):
        folds = first_draw(codes, n_folds, repeat, seed, groups)
        if groups is not None and _parts(folds) in seen:  # it seeks the one best balance
            others = _dealt(codes, groups, folds, derived_seed(seed, repeat))
            folds = next((other for other in others if _parts(other) not in seen), folds)
        seen.add(_parts(folds))
        for fold, (train, test) in enumerate(folds):
            yield repeat, fold, train, test


def first_draw(
    codes: Indices, n_folds: int, repeat: int, seed: int, groups: Labels | None
) -> Folds:
    return _stratified(codes, groups, n_folds, derived_seed(seed, repeat))


def _parts(folds: Folds) -> frozenset[bytes]:
    return frozenset(test.tobytes() for _, test in folds)


def _dealt(codes: Indices, groups: Labels, usual: Folds, seed: int) -> Iterator[Folds]:
    """Groups dealt out like cards, class by class. The folds lack no more classes than `usual`."""

    def n_classes(folds: Folds) -> Any:
        return np.sum(
            [[np.count_nonzero(np.bincount(codes[part])) for part in fold] for fold in folds],
            axis=0,
        )

    rng, numbers = np.random.default_rng(seed), np.unique(groups, return_inverse=True)[1]
    holds = np.zeros((codes.max() + 1, numbers.max() + 1), bool)
    holds[codes, numbers] = True
    for _ in range(100):
        order = np.lexsort([rng.random(holds.shape[1]), *holds])
        fold_of = order.argsort()[numbers] % len(usual)
        folds = [
            (np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(len(usual))
        ]
        if np.all(n_classes(folds) >= n_classes(usual)):
            yield folds


def derived_seed(*numbers: int) -> int:
    return int(np.random.SeedSequence([len(numbers), *numbers]).generate_state(1)[0] >> 1)


def with_inner_folds(search: Any, codes: Indices, groups: Labels | None, seed: int) -> Any:
    """`search` with folds that these training bags can fill, and that keep their groups whole."""
    is_search = all(hasattr(search, name) for name in ("cv", "estimator", "scoring"))
    if groups is not None and hasattr(search, "get_params"):
        for name in search.get_params():
            if name.endswith("__cv") or (name == "cv" and not is_search):
                warnings.warn(
                    f"The folds of {name} cannot be told the groups, and may split them. To tune, "
                    "put the search outermost, or use grids=.",
                    stacklevel=4,
                )
    if not is_search:
        return search
    folds = check_cv(search.cv)
    if not isinstance(folds, KFold | StratifiedKFold):  # the user's own kind, which may want groups
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            search.cv = list(folds.split(codes, codes, groups))
        if groups is not None and any({*groups[a]} & {*groups[b]} for a, b in search.cv):
            warnings.warn(
                f"The search's {type(folds).__name__} splits groups between training and testing, "
                "so tuning favours settings that recognise the patient. Pass cv=5, which keeps "
                "them whole, or a splitter such as GroupShuffleSplit.",
                stacklevel=4,
            )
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


def effective_groups(groups: Labels) -> float:
    """The number of groups if they have one size, and fewer if some hold most of the bags."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / np.sum(sizes**2))


def _stratified(codes: Indices, groups: Labels | None, n_folds: int, seed: int) -> Folds:
    if groups is None:
        return list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(codes, codes))
    names, numbers = np.unique(groups, return_inverse=True)
    # Its own shuffle loses the stratification in older releases of scikit-learn.
    shuffled = np.random.default_rng(seed).permutation(len(names))[numbers]
    return list(StratifiedGroupKFold(n_folds).split(codes, codes, shuffled))
