"""Which bags are trained on and which are tested, in the outer folds and in a search's own."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, check_cv

from milviz._types import Indices, Labels
from milviz.bags import assign_folds, most_folds

Folds = list[tuple[Indices, Indices]]  # the training and test bags of each
_MOST_ATTEMPTS = 100


def splits(
    codes: Indices, n_folds: int, n_repeats: int, seed: int, groups: Labels | None = None
) -> Iterator[tuple[int, int, Indices, Indices]]:
    """Repeat, fold, training bags and test bags. Asking for more repeats keeps the earlier ones."""
    seen: set[frozenset[bytes]] = set()
    for repeat in range(n_repeats):
        folds = stratified(codes, groups, n_folds, derived_seed(seed, repeat))
        # Groups have few splits that are balanced in size, so a repeat may need another kind.
        for attempt in range(0 if groups is None else _MOST_ATTEMPTS):
            if _parts(folds) not in seen:
                break
            folds = stratified(codes, groups, n_folds, derived_seed(seed, repeat, attempt), False)
        seen.add(_parts(folds))
        for fold, (train, test) in enumerate(folds):
            yield repeat, fold, train, test


def stratified(
    codes: Indices, groups: Labels | None, n_folds: int, seed: int, balanced: bool = True
) -> Folds:
    fold_of = assign_folds(codes, groups, n_folds, seed, balanced=balanced)
    return [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(n_folds)]


def _parts(folds: Folds) -> frozenset[bytes]:
    return frozenset(test.tobytes() for _, test in folds)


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
    elif (fewest := most_folds(codes, groups)) < 2:
        message = "Some training folds are too small to tune in, so no search was made there."
        warnings.warn(message, stacklevel=4)
        return search.estimator
    elif groups is not None or fewest < folds.n_splits:
        search.cv = stratified(codes, groups, min(fewest, folds.n_splits), seed)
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
