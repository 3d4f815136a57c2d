"""A student's result drawn over the right one."""

import base64
import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz._palette import LIGHT
from milviz._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Picture = Callable[["Axes", tuple[Any, ...], Floats, Floats], None]  # axes, inputs, yours, right

_YOURS: dict[str, Any] = {"color": LIGHT["k1"], "label": "yours"}
_RIGHT: dict[str, Any] = {"edgecolor": LIGHT["ink"], "facecolor": "none", "label": "right"}


def overlay(picture: Picture | None, inputs: tuple[Any, ...], yours: Any, right: Floats) -> str:
    """An HTML image, or nothing if the two results cannot share a picture."""
    if picture is None or not isinstance(yours, np.ndarray) or yours.dtype != float:
        return ""
    if yours.shape != right.shape or np.any(np.abs(yours) > 1e100):
        return ""
    from matplotlib.figure import Figure  # slow to import, and unfinished exercises do without

    figure, buffer = Figure(figsize=(6, 2.5), layout="constrained"), io.BytesIO()
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    picture(axes, inputs, yours, right)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(buffer, format="png", dpi=160)
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img src="data:image/png;base64,{data}" alt="Yours over the right one" width="560">'


def bars(axes: "Axes", inputs: tuple[Any, ...], yours: Floats, right: Floats) -> None:
    """One bar for each entry."""
    entries = np.arange(right.size)
    axes.bar(entries, yours.ravel(), 0.5, **_YOURS)
    axes.bar(entries, right.ravel(), 0.7, **_RIGHT)
    axes.axhline(0, color=LIGHT["grey"], linewidth=0.8)
    axes.set(xticks=entries, xlabel="entry", ylabel="value")


def moves(axes: "Axes", inputs: tuple[Any, ...], yours: Floats, right: Floats) -> None:
    """Arrows from the centroids to their new places. The inputs are points and centroids."""
    points, centroids = inputs
    if points.shape[1] != 2:
        bars(axes, inputs, yours, right)
        return
    axes.scatter(points[:, 0], points[:, 1], s=16, color=LIGHT["grey"], label="instances")
    axes.scatter(
        centroids[:, 0], centroids[:, 1], marker="s", color=LIGHT["ink"], label="centroids"
    )
    axes.scatter(yours[:, 0], yours[:, 1], s=30, **_YOURS)
    axes.scatter(right[:, 0], right[:, 1], s=150, **_RIGHT)
    for start, end, goal in zip(centroids, yours, right, strict=True):
        axes.plot(*np.transpose([start, goal]), ":", color=LIGHT["ink"], linewidth=1)
        axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": LIGHT["k1"]})
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.12)
    axes.set(xlabel="x1", ylabel="x2")


def sums(axes: "Axes", inputs: tuple[Any, ...], yours: Floats, right: Floats) -> None:
    """Each block of a VLAD vector as an arrow from its centroid."""
    centroids = inputs[1]
    if centroids.shape[1] != 2:
        bars(axes, inputs, yours, right)
        return
    moves(axes, inputs, centroids + yours.reshape(-1, 2), centroids + right.reshape(-1, 2))
