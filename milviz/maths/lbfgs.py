"""L-BFGS (Liu and Nocedal 1989), for many starts at once: each row goes downhill by itself."""

from collections import deque
from collections.abc import Callable

import numpy as np

from milviz._types import Floats


def minimise(
    function: Callable[[Floats], tuple[Floats, Floats]], x: Floats, n_steps: int, tol: float
) -> Floats:
    """`function` gives each row's value and gradient. A row stops once it gains less than `tol`."""
    value, gradient = function(x)
    past: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=10)  # step, turn, 1 / (step·turn)
    scale = 1 / np.maximum(np.linalg.norm(gradient, axis=1), 1e-100)  # a first step of length 1
    rate = np.ones(len(x))
    for _ in range(n_steps):
        direction = -_newton_step(gradient, past, scale)
        enough = 1e-4 * np.vecdot(gradient, direction)
        for _ in range(20):  # shorten each step until its value falls far enough
            step = rate[:, None] * direction
            new_value, new_gradient = function(x + step)
            is_too_long = ~(new_value <= value + rate * enough)
            if not is_too_long.any():
                break
            rate[is_too_long] /= 4
        step[is_too_long] = 0
        turn = new_gradient - gradient
        curvature = np.vecdot(step, turn)
        is_curved = curvature > 1e-10 * np.vecdot(turn, turn)
        past.append((step, turn, np.divide(1, curvature, out=0 * rate, where=is_curved)))
        np.divide(curvature, np.vecdot(turn, turn), out=scale, where=is_curved)
        goes_on = ~is_too_long & (value - new_value > tol * np.maximum(np.abs(value), 1))
        x, value, gradient, rate = x + step, new_value, new_gradient, 1.0 * goes_on
        if not goes_on.any():
            break
    return x


def _newton_step(
    gradient: Floats, past: deque[tuple[Floats, Floats, Floats]], scale: Floats
) -> Floats:
    """The gradient times the inverse Hessian, as the past steps and their turns suggest it."""
    result, shares = gradient.copy(), []
    for step, turn, inverse in reversed(past):
        shares.append(inverse * np.vecdot(step, result))
        result -= shares[-1][:, None] * turn
    result *= scale[:, None]
    for step, turn, inverse in past:
        result += (shares.pop() - inverse * np.vecdot(turn, result))[:, None] * step
    return result
