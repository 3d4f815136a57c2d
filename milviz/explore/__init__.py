"""Explorers: a walkthrough with knobs to turn and points to drag.

Each function takes the data and the keyword parameters of the walkthrough of the same name, and:

controls
    The controls to show, in place of the usual tabs, such as ``["n_clusters", "reveal"]``.
frame
    The name or position of the frame to open on.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from milviz.explore._explorer import Explorer
from milviz.session import new_setup, parse_scene

__all__ = [
    "Explorer",
    "attention",
    "bags",
    "compare",
    "density",
    "encoder",
    "fisher",
    "gmm",
    "kmeans",
    "load",
    "milis",
    "representatives",
    "vlad",
]


class _Opener(Protocol):
    def __call__(
        self,
        data: Any = None,
        *,
        controls: Sequence[str] | None = None,
        frame: str | int | None = None,
        **settings: Any,
    ) -> Explorer: ...


def _opener(method: str, summary: str) -> _Opener:
    def open_explorer(
        data: Any = None,
        *,
        controls: Sequence[str] | None = None,
        frame: str | int | None = None,
        **settings: Any,
    ) -> Explorer:
        return Explorer(new_setup(method, data, controls, frame, settings))

    open_explorer.__name__ = open_explorer.__qualname__ = method
    open_explorer.__doc__ = f"{summary}\n{__doc__.partition(chr(10))[2] if __doc__ else ''}"
    return open_explorer


bags = _opener("bags", "Explore bags, their hidden witnesses and their means.")
kmeans = _opener("kmeans", "Explore k-means: change K and the start, or drag a centroid.")
vlad = _opener("vlad", "Explore miVLAD: drag a centroid, and the arrows and bars follow.")
gmm = _opener("gmm", "Explore a mixture: drag a Gaussian's centre or widths, then resume EM.")
fisher = _opener("fisher", "Explore miFV: switch its blocks off, or drag a Gaussian.")
density = _opener("density", "Explore the density of negatives: change beta, or drag a negative.")
milis = _opener("milis", "Explore MILIS: click an instance to make it its bag's prototype.")
representatives = _opener("representatives", "Explore the representative codebook's variants.")
attention = _opener("attention", "Explore attention: drag an instance, or change the pooling.")
encoder = _opener(
    "encoder", "Explore your own `encoder`: drag an instance, and its vector follows."
)
compare = _opener(
    "compare",
    "Compare `methods` on the same bags: any of `evaluation.METHODS`, with `n_clusters` centroids "
    "or Gaussians, or a dict of those and your own estimators by name.",
)


def load(path: str | os.PathLike[str]) -> Explorer:
    """Open a scene that `Explorer.save` wrote, to the same picture."""
    return Explorer(parse_scene(Path(path).expanduser().read_bytes(), Path(path).name))
