"""MILES's linear program, by the solver that suits its size."""

from collections.abc import Iterator

import numpy as np

from milviz._types import Floats, Mask
from milviz.maths import miles

_IN_NUMPY_UP_TO = 150_000  # similarities


def miles_corners(vectors: Floats, positive: Mask, prices: Floats) -> Iterator[miles.Corner]:
    """`maths.miles.steps` or, for many bags, only where they would end."""
    signs = np.where(positive, 1.0, -1.0)
    if vectors.size <= _IN_NUMPY_UP_TO:
        return miles.steps(vectors, signs, prices)
    return iter([_by_scipy(vectors, signs, prices)])


def _by_scipy(vectors: Floats, signs: Floats, prices: Floats) -> miles.Corner:
    """The dual program has one unknown for each bag, and its multipliers are w and b.

    It maximises Σ a, with |Σ a y z| ≤ 1 for each column, Σ a y = 0 and 0 ≤ a ≤ price.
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
        bounds=np.column_stack([0 * prices, prices]),
        options={"presolve": False},
    )
    if not solution.success:
        raise ValueError(f"MILES's linear program failed ({solution.message}). Lower C.")
    above, below = np.split(solution.ineqlin.marginals, 2)
    return miles.Corner(np.append(below - above, -solution.eqlin.marginals), solution.x)
