"""The solvers of `maths`, or for large problems those of scikit-learn and SciPy."""

from collections.abc import Iterator

import numpy as np

from milviz._types import Floats
from milviz.maths import kernel_svm, miles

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
