"""Where nothing says which class is positive, a method is trained both ways."""

import numpy as np

from milviz._types import Floats, Mask


def misfit(scores: Floats, positive: Mask, objective: float | None) -> tuple[float, float]:
    """How badly a model fits its training bags: its error rate and, for a tie, its `objective`.

    Without an objective, the hinge loss of the scores breaks a tie. Both classes count equally.
    """
    margins = np.where(positive, scores, -scores)
    errors = np.mean(margins[positive] <= 0) + np.mean(margins[~positive] < 0)
    if objective is None:
        losses = np.maximum(0, 1 - margins) ** 2
        objective = losses[positive].mean() + losses[~positive].mean()
    return round(float(errors), 6), round(float(objective), 6)
