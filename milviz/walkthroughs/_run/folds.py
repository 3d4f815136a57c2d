"""Cross-validation, for bags that have no unseen ones beside them."""

from collections.abc import Iterator

from milviz.bags import assign_folds, most_folds
from milviz.walkthroughs._run.inputs import TOO_FEW, Split, part_of, why_unsplittable
from milviz.walkthroughs._run.method import Method
from milviz.walkthroughs._run.prepared import Editing, PreparedBags


def folds(data: PreparedBags, method: Method | None = None) -> Iterator[PreparedBags]:
    """Up to three ways to test on some of the bags; none if no honest split exists."""
    whole, editing = data.given.train, Editing(data.positive_label, None)
    positive, is_guess = whole.y == data.positive_label, data.given.positive_is_guess
    n_folds = 0 if why_unsplittable(whole, positive) else min(3, most_folds(positive, whole.groups))
    for fold in range(n_folds):
        test = assign_folds(positive, whole.groups, n_folds) == fold
        given = Split(part_of(whole, ~test), part_of(whole, test), positive_is_guess=is_guess)
        yield PreparedBags(method or data.method, given, data.rescaling_settings, editing)


def why_untested(data: PreparedBags) -> str:
    whole = data.given.train
    return why_unsplittable(whole, whole.y == data.positive_label) or TOO_FEW
