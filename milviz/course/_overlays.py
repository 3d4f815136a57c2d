"""A student's result drawn over the right one, in tones that suit a light or a dark card."""

import base64
import io
from typing import Any

import numpy as np

from milviz._palette import EITHER

_INK = EITHER["ink"]
_THEME = dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor"), _INK)
_YOURS: dict[str, Any] = {"color": EITHER["k1"], "label": "yours"}
_RIGHT: dict[str, Any] = {"edgecolor": _INK, "facecolor": "none", "label": "right", "lw": 1.5}


def overlay(name: str, inputs: tuple[Any, ...], yours: Any, right: Any) -> str:
    """An HTML image, or nothing unless the two results are a few numbers of one shape."""
    if not all(isinstance(a, np.ndarray) and a.dtype == float for a in (yours, right)):
        return ""
    if yours.shape != right.shape or not 1 < right.size <= 24 or np.any(np.abs(yours) > 1e100):
        return ""
    from matplotlib import rc_context  # slow to import, and unfinished exercises do without
    from matplotlib.figure import Figure

    with rc_context(_THEME):  # type: ignore[arg-type]
        figure, buffer = Figure(figsize=(6, 2.5), layout="constrained"), io.BytesIO()
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(colors=_INK)
        if name in ("lloyd_step", "vlad_sum") and inputs[1].shape[1] == 2:
            tails = inputs[1] * (name == "vlad_sum")  # a block is an arrow from its centroid
            _moves(axes, *inputs, *(tails + result.reshape(-1, 2) for result in (yours, right)))
        else:
            entries = np.arange(right.size)
            axes.bar(entries, yours.ravel(), 0.5, **_YOURS)
            axes.bar(entries, right.ravel(), 0.7, **_RIGHT)
            axes.set(xticks=entries, xlabel="entry", ylabel="value")
        figure.legend(loc="outside right upper", frameon=False)
        figure.savefig(buffer, format="png", dpi=160, transparent=True)
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img src="data:image/png;base64,{data}" alt="Yours over the right one" width="560">'


def _moves(axes: Any, *arrays: Any) -> None:
    points, centroids, yours, right = arrays
    axes.scatter(*points.T, s=16, color=EITHER["negative"], label="instances")
    axes.scatter(*centroids.T, marker="s", color=_INK, label="centroids")
    axes.scatter(*yours.T, s=30, **_YOURS)
    axes.scatter(*right.T, s=150, **_RIGHT)
    for start, end, goal in zip(centroids, yours, right, strict=True):
        axes.plot(*np.transpose([start, goal]), ":", color=_INK, linewidth=1)
        axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": EITHER["k1"]})
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel="x1", ylabel="x2", xmargin=0.12, ymargin=0.12)
