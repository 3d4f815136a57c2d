"""MIWrapper, MIBoosting and CCE, whose loops wrap scikit-learn's classifiers."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from milviz._parameters import draw_seed, one_of, positive_number, whole_number
from milviz._types import Floats, Indices, Mask, Seed
from milviz.bags import Bags
from milviz.fitting._codebooks import quick_kmeans
from milviz.fitting._kernel_svm import gaussian_kernel, kernel_gamma
from milviz.fitting._users import seeded_copy
from milviz.maths import cce, miboosting, miwrapper

_LARGEST_SAY = 50.0


def named_classifier(given: Any) -> Any:
    """The classifier that a walkthrough's reader has named. Anything but a name stays as it is."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.tree import DecisionTreeClassifier

    if not isinstance(given, str):
        return given
    depths = {"stump": 1, "depth 2": 2, "depth 3": 3, "depth 5": 5}
    if one_of("classifier", given, ["linear", *depths]) == "linear":
        return LogisticRegression(max_iter=1000)
    return DecisionTreeClassifier(max_depth=depths[given])


def new_classifier(given: Any, seed: int, *, weighted: bool = False, needs: str = "predict") -> Any:
    """An unfitted copy of the user's classifier, seeded unless it has a seed of its own."""
    from sklearn.base import clone, is_classifier
    from sklearn.utils.validation import has_fit_parameter

    usable = hasattr(given, "__sklearn_tags__") and not isinstance(given, type)
    if not (usable and is_classifier(given) and hasattr(given, needs)):
        raise ValueError(
            f"classifier must be a scikit-learn classifier with {needs}; got {given!r}."
        )
    if weighted and not has_fit_parameter(given, "sample_weight"):
        raise ValueError(f"classifier must accept sample_weight in fit; {given!r} does not.")
    own = seeded_copy(clone(given), seed)
    shapes = [name for name in own.get_params() if name.endswith("decision_function_shape")]
    return own.set_params(**dict.fromkeys(shapes, "ovr"))  # a score per class, not per pair


def classifier_origin(classifier: Any, bags: Bags) -> Floats:
    """Where to measure from, since far from zero our own trees would round to float32.

    A classifier that users supply gets the values as they are, since it may need them so.
    """
    mean: Floats = bags.instances.mean(axis=0, dtype=np.float64)
    is_far = np.abs(mean) > 100 * np.ptp(bags.instances, axis=0)
    return np.where(is_far & (classifier is None), mean, 0)


def train_miwrapper(bags: Bags, codes: Indices, classifier: Any, random_state: Seed) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    given = RandomForestClassifier(50) if classifier is None else classifier
    own = new_classifier(given, draw_seed(random_state), weighted=True, needs="predict_proba")

    def fit(points: Floats, guesses: Indices, weights: Floats) -> Any:
        own.fit(points, guesses, sample_weight=weights)
        return own

    return miwrapper.train(fit, bags.instances, bags.sizes, codes)


def weak_learner(classifier: Any, random_state: Seed) -> Any:
    given = named_classifier("depth 3") if classifier is None else classifier
    return new_classifier(given, draw_seed(random_state), weighted=True)


def train_miboosting(
    bags: Bags, positive: Mask, costs: Floats, weak: Any, n_estimators: int
) -> list[miboosting.Round]:
    from scipy.optimize import minimize_scalar

    n_rounds = whole_number("n_estimators", n_estimators)
    points, options = _checked_once(weak, bags.instances)

    def learn(guesses: Indices, weights: Floats) -> tuple[Any, Indices]:
        learner = deepcopy(weak).fit(points, guesses, sample_weight=weights, **options)
        return learner, learner.predict(points, **options)

    def minimise(loss: Callable[[float], float]) -> float:
        return float(minimize_scalar(loss, bounds=(0, _LARGEST_SAY), method="bounded").x)

    signs, weights = np.where(positive, 1, -1), costs / costs.sum()
    return list(miboosting.steps(learn, minimise, bags.sizes, signs, weights, n_rounds))


def summed_votes(ensemble: Sequence[tuple[float, Any]], points: Floats) -> Floats:
    """Σ c h(x), over pairs of a weight c and a learner h."""
    points, options = _checked_once(ensemble[0][1], points)
    return np.asarray(sum(say * learner.predict(points, **options) for say, learner in ensemble))


def train_cce(
    bags: Bags, sides: Sequence[Mask], costs: Floats, counts: Any, C: float, random_state: Seed
) -> list[cce.Member]:
    """A member's classifier is a list, with an SVM for each of the two-class problems `sides`."""
    from sklearn.svm import SVC

    C, seed = positive_number("C", C), draw_seed(random_state)
    if np.ndim(counts) != 1 or not len(counts):
        raise ValueError(f"cluster_counts must list numbers; got {counts!r}.")
    n_distinct = len({instance.tobytes() for instance in bags.instances + 0.0})
    counts = [min(whole_number("Each of cluster_counts", K), n_distinct) for K in counts]
    # Random starts, because k-means++ spends its clusters on outliers that few bags touch.
    cluster = partial(quick_kmeans, init="random", random_state=seed)

    def train(bits: Floats) -> list[Any]:
        gamma = kernel_gamma("scale", bits)
        return [SVC(C=C, gamma=gamma).fit(bits, positive, costs) for positive in sides]

    return list(cce.members(cluster, train, bags.instances, bags.owners, counts))


def member_scores(members: Sequence[cce.Member], bags: Bags) -> Floats:
    """(n_members, n_bags, n_problems)."""
    each = [(m, cce.bits(bags.instances, bags.owners, m.centroids)) for m in members]
    return np.array([scores_of_bits(member, bits) for member, bits in each])


def scores_of_bits(member: cce.Member, bits: Floats) -> Floats:
    """Each SVM's decision function, without scikit-learn's checks, which take far longer."""
    return np.column_stack(
        [
            gaussian_kernel(bits, svm.support_vectors_, svm.gamma) @ svm.dual_coef_[0]
            + svm.intercept_[0]
            for svm in member.classifier
        ]
    )


def _checked_once(learner: Any, points: Floats) -> tuple[Floats, dict[str, bool]]:
    """A small tree spends more time on checking its input than on using it."""
    from sklearn.tree import DecisionTreeClassifier
    from sklearn.utils import check_array

    if type(learner) is DecisionTreeClassifier:
        return check_array(points, dtype=np.float32), {"check_input": False}
    return points, {}
