"""The baselines' `train` functions, with their parameters checked and their solvers chosen.

The solvers are those of `maths`, or for large problems those of scikit-learn and SciPy.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from milviz._parameters import draw_seed, number_or_scale, one_of, positive_number, whole_number
from milviz._types import Floats, Indices, Mask, Seed
from milviz.bags import Bags, against_the_rest
from milviz.fitting._codebooks import quick_kmeans
from milviz.fitting._users import seeded_copy
from milviz.maths import cce, emdd, kernel_svm, miboosting, migraph, miles, misvm, miwrapper, svm
from milviz.maths.svm import Costs

_MOST_POINTS, _MOST_SIMILARITIES = 1000, 150_000  # that numpy solves for


def solve_kernel_svm(kernel: Floats, signs: Floats, costs: Floats) -> Floats:
    """`maths.kernel_svm.train`: a weight for each point, and then the bias."""
    if len(kernel) <= _MOST_POINTS:
        return kernel_svm.train(kernel, signs, costs)
    return svc_weights(kernel, signs > 0, costs, kernel="precomputed")


def svc_weights(rows: Floats, positive: Floats, costs: Floats, /, **options: object) -> Floats:
    from sklearn.svm import SVC

    svm = SVC(**options).fit(rows, positive, sample_weight=costs.copy())
    weights = np.zeros(len(rows) + 1)
    weights[svm.support_], weights[-1] = svm.dual_coef_[0], svm.intercept_[0]
    return weights


def solve_miles(vectors: Floats, signs: Floats, costs: Floats) -> Iterator[miles.Corner]:
    """`maths.miles.steps` or, for many bags, only where they would end."""
    if vectors.size <= _MOST_SIMILARITIES:
        return miles.steps(vectors, signs, costs)
    return iter([_by_scipy(vectors, signs, costs)])


def _by_scipy(vectors: Floats, signs: Floats, costs: Floats) -> miles.Corner:
    """The dual program has one unknown for each bag, and its multipliers are w and b.

    It maximises Σ a, with |Σ a y z| ≤ 1 for each column, Σ a y = 0 and 0 ≤ a ≤ cost.
    """
    from scipy import sparse
    from scipy.optimize import linprog

    rows = sparse.csr_array(vectors.T * signs)
    solution = linprog(  # type: ignore[call-overload]  # the stubs leave out sparse matrices
        -np.ones(len(signs)),
        A_ub=sparse.vstack([rows, -rows]),
        b_ub=np.ones(2 * rows.shape[0]),
        A_eq=signs[None],
        b_eq=[0],
        bounds=np.column_stack([0 * costs, costs]),
        options={"presolve": False},
    )
    if not solution.success:
        raise ValueError(f"MILES's linear program failed ({solution.message}). Lower C.")
    above, below = np.split(solution.ineqlin.marginals, 2)
    return miles.Corner(np.append(below - above, -solution.eqlin.marginals), solution.x)


def train_emdd(
    bags: Bags, positive: Mask, random_state: Seed, costs: Costs = 1.0, **counts: object
) -> emdd.Model:
    checked = {name: whole_number(name, value) for name, value in counts.items()}
    return emdd.train(bags, positive, random_state=random_state, costs=costs, **checked)


def train_misvm(
    bags: Bags, positive: Mask, variant: object, kernel: object, gamma: object, C: object,
    max_iter: object, costs: Costs = 1.0,
) -> misvm.Model:  # fmt: skip
    kinds = one_of("variant", variant, ("mi", "MI")), one_of("kernel", kernel, ("rbf", "linear"))
    numbers = number_or_scale("gamma", gamma), positive_number("C", C) * costs
    rounds = whole_number("max_iter", max_iter)
    return misvm.train(bags, positive, *kinds, *numbers, rounds, solve_kernel_svm)


def train_miles(
    bags: Bags, positive: Mask, gamma: object, C: object, costs: Costs = 1.0,
    solve: Callable[..., Iterator[miles.Corner]] = solve_miles,
) -> miles.Model:  # fmt: skip
    numbers = number_or_scale("gamma", gamma), positive_number("C", C) * costs
    return miles.train(bags, positive, *numbers, solve)


def train_migraph(
    bags: Bags, codes: Indices | Mask, gamma: object, C: object, costs: Costs = 1.0
) -> migraph.Model:
    """The weights have a column for each two-class problem, since all share one kernel."""

    def solve(kernel: Floats, _: Floats, costs: Floats) -> Floats:
        each = [solve_kernel_svm(kernel, svm.signs_of(p), costs) for p in against_the_rest(codes)]
        return np.column_stack(each)

    numbers = number_or_scale("gamma", gamma), positive_number("C", C) * costs
    return migraph.train(bags, codes, *numbers, solve)


def train_cce(
    bags: Bags,
    codes: Indices | Mask,
    counts: Any,
    C: object,
    random_state: Seed,
    costs: Costs = 1.0,
) -> list[cce.Member]:
    """The weights have a column for each two-class problem, since all share the codebooks."""
    if np.ndim(counts) != 1 or not len(counts):
        raise ValueError(f"cluster_counts must list numbers; got {counts!r}.")
    n_distinct = len({instance.tobytes() for instance in bags.instances + 0.0})
    counts = [min(whole_number("Each of cluster_counts", K), n_distinct) for K in counts]

    def cluster(points: Floats, n_clusters: int, seed: int) -> Floats:
        # Random starts, because k-means++ spends its clusters on outliers that few bags touch.
        return quick_kmeans(points, n_clusters, init="random", random_state=seed)

    def fit_svms(rows: Floats, _: Indices, gamma: float, C: float) -> Floats:
        each = np.broadcast_to(costs, len(rows))
        sides = against_the_rest(codes)
        return np.column_stack([svc_weights(rows, p, each, C=C, gamma=gamma) for p in sides])

    settings = positive_number("C", C), draw_seed(random_state)
    return cce.train(bags, codes, counts, *settings, cluster, fit_svms)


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
    return miwrapper.train(bags, codes, own)


def weak_learner(classifier: Any, random_state: Seed) -> Any:
    given = named_classifier("depth 3") if classifier is None else classifier
    return new_classifier(given, draw_seed(random_state), weighted=True)


def train_miboosting(
    bags: Bags, positive: Mask, weak: Any, n_estimators: object, costs: Costs = 1.0
) -> list[miboosting.Round]:
    def learn(instances: Floats, guesses: Indices, weights: Floats) -> Any:
        return deepcopy(weak).fit(instances, guesses, sample_weight=weights)

    n_rounds = whole_number("n_estimators", n_estimators)
    return miboosting.train(bags, positive, learn, n_rounds, costs)
