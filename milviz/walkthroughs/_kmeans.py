"""k-means: one codebook for all bags."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from milviz._numerics import squared_distances
from milviz._palette import centre_colours, centre_shapes
from milviz._parameters import whole_number
from milviz._types import Floats, Indices, Seed
from milviz._words import count, number, numbers, subscript, tex, tex_vector
from milviz.drawing import (
    LOWER,
    UPPER,
    Areas,
    Axis,
    Frame,
    Layer,
    LazyFrame,
    LegendItem,
    Panel,
    Segments,
    Tip,
    voronoi_cells,
)
from milviz.fitting import check_centroids, kmeans_start
from milviz.maths import kmeans as lloyd
from milviz.walkthroughs import _plane
from milviz.walkthroughs._bag_list import bag_list, opening
from milviz.walkthroughs._charts import bars, centre_look, history, round_up
from milviz.walkthroughs._inputs import evenly
from milviz.walkthroughs._patch_frames import nearest_patches
from milviz.walkthroughs._plane import centre_legend, centre_links, plane
from milviz.walkthroughs._plotted import PlottedData
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough


def kmeans(
    data: Any = None,
    n_clusters: int = 2,
    *,
    start: Any = None,
    max_iter: int = 100,
    bag: int | None = None,
    reveal: bool = False,
    random_state: Seed = 0,
) -> Walkthrough:
    """Pool the bags, then assign and move until the centroids settle.

    `start` gives the first centroids, (K, 2); by default the best of ten random starts is shown.
    With ``max_iter=0`` they stay where they are.
    """
    plot = PlottedData.of("kmeans", data, bag, reveal)
    run = KMeansRun(plot, n_clusters, start, max_iter, random_state)
    frames = [
        *opening(plot, "k-means"),
        *run.frames(most_rounds=8),
        LazyFrame("Codebook", "shared", run.shared_codebook, run.centroids),
        *run.nearest_patches(),
    ]
    return MethodWalkthrough("A codebook by k-means", plot, frames, "codebook", warning=run.warning)


def cell_areas(plot: PlottedData, centroids: Floats, version: int = -1) -> Areas:
    """Outlines cannot glide, so a new `version` fades in over the old one."""
    ks = np.arange(len(centroids))
    outlines = voronoi_cells(centroids, plot.x, plot.y)
    keys = [f"{version}-{k}" for k in ks]
    return Areas(
        "cells", outlines, key=keys, colour=centre_colours(ks), fill=0.13, width=1.4, opacity=0.55
    )


def centroid_marks(centroids: Floats, size: float = 10, handle: str = "centroid") -> list[Layer]:
    tip = Tip("Centroid {0}\n({1}, {2})", range(1, len(centroids) + 1), *map(numbers, centroids.T))
    return _plane.centres(centroids, tip, handle, size)


def folded(steps: Sequence[Any], most_rounds: int, n_later: int = 0) -> list[int]:
    """Which steps get a frame: the first rounds, the first half of a few later ones, the last."""
    last = len(steps) - 1
    if steps[last].iteration <= most_rounds + 1:
        return list(range(last + 1))
    later = evenly(np.arange(2 * most_rounds + 1, last, 2), n_later)
    return [*range(2 * most_rounds + 1), *later.tolist(), last]


class KMeansRun:
    def __init__(
        self, plot: PlottedData, n_clusters: int, start: Any, max_iter: int, random_state: Seed
    ) -> None:
        self.plot, self.given_start = plot, start is not None
        if start is None:
            start = kmeans_start(plot.points, "n_clusters", n_clusters, random_state)
        start = check_centroids("start", start, 2)
        self.max_iter = whole_number("max_iter", max_iter, minimum=0)
        self.steps = list(lloyd.steps(plot.points, start, self.max_iter))
        self.centroids, self.K = self.steps[-1].centroids, len(start)

    @property
    def warning(self) -> str:
        empty = np.flatnonzero(self._counts(self.steps[-1].cells) == 0) + 1
        if not len(empty):
            return ""
        distinct = len(np.unique(self.plot.points, axis=0))
        if distinct < self.K:
            return f"K = {self.K}, but there are only {count(distinct, 'distinct point')}."
        return f"Empty cell: no instance is nearest to centroid {', '.join(map(str, empty))}."

    def frames(self, most_rounds: int) -> list[LazyFrame]:
        frames = [LazyFrame("k-means", "start", self._start, self.steps[0].centroids)]
        shown = folded(self.steps, most_rounds)
        for before, i in zip([-1, *shown], shown, strict=False):
            step = self.steps[i]
            name = "codebook" if i == shown[-1] else f"{step.name}-{step.iteration}"
            draw = (
                partial(self._move, i) if step.name == "move" else partial(self._assign, i, before)
            )
            frames.append(LazyFrame("k-means", name, draw, step.centroids))
        return frames

    def chosen_by_the_user(self) -> list[LazyFrame]:
        """In place of `frames`, for centroids that k-means had no part in."""
        captions = {
            "start": f"Your codebook has K = {count(self.K, 'centroid')}, in these places.",
            "codebook": "Each instance joins the cell of the nearest centroid in your codebook.",
        }

        def draw(frame: LazyFrame) -> Frame:
            return replace(frame.draw(), caption=captions[frame.name])

        return [f._replace(phase="Codebook", draw=partial(draw, f)) for f in self.frames(0)]

    def nearest_patches(self) -> list[LazyFrame]:
        return nearest_patches(self.plot, self.centroids, self.frames(0)[-1].draw)

    def shared_codebook(self) -> Frame:
        plot, focus, cells = self.plot, self.plot.focus, self.steps[-1].cells
        own = lloyd.assign(focus.instances, self.centroids)
        drawn, counts = own[focus.drawn], self._counts(own)
        layers = [
            cell_areas(plot, self.centroids),
            _plane.backdrop(plot),
            _plane.spotlight(
                focus,
                colour=centre_colours(drawn),
                shape=centre_shapes(drawn),
                link=focus.links([f"k{k} {focus.link}" for k in drawn]),
            ),
            *centroid_marks(self.centroids),
        ]
        links = np.array([f"i{row} k{k}" for row, k in enumerate(cells.tolist())])
        title = "The bags, by cell"
        return Frame(
            f"Back in their bags, all instances share this one codebook: those of {focus.name} "
            f"fall into {np.sum(counts > 0)} of its {count(self.K, 'cell')}.",
            rf"\text{{instances per cell}} = ({', '.join(map(str, counts))})",
            [
                plane(plot, f"{focus.title} in the cells", *layers),
                bag_list(plot, title, centre_colours(cells), centre_shapes(cells), link=links),
            ],
            centre_legend(self.K, "cell"),
        )

    def _counts(self, cells: Indices) -> Indices:
        return np.bincount(cells, minlength=self.K)

    def _start(self) -> Frame:
        start = self.steps[0].centroids
        where = "where they were put" if self.given_start else "on instances picked at random"
        left = plane(self.plot, "Start", _plane.pool(self.plot), *centroid_marks(start))
        return Frame(
            f"k-means begins with K = {count(self.K, 'centroid')}, {where}.",
            _plane.centres_in_tex(start),
            [left, *self._charts(-1)],
            centre_legend(self.K, "centroid"),
        )

    def _assign(self, i: int, shown_before: int) -> Frame:
        step, is_last = self.steps[i], i == len(self.steps) - 1
        changed = np.sum(step.cells != self.steps[i - 1].cells) if i else len(step.cells)
        if not self.max_iter:
            caption = "The centroids are pinned; each instance joins the cell of the nearest."
        elif not i:
            caption = "Assign: every instance joins the cell of its nearest centroid."
        elif is_last:
            later = f"After {count(step.iteration, 'round')}" if i - shown_before > 1 else "Now"
            outcome = "k-means is stopped" if changed else "no instance changes its cell"
            caption = f"{later} {outcome}, and these centroids are the codebook."
        else:
            caption = (
                f"Assign: with the centroids in their new places, {count(changed, 'instance')} "
                f"{'changes its' if changed == 1 else 'change their'} cell."
            )
        areas = cell_areas(self.plot, step.centroids, -1 if is_last else i)
        layers = [areas, self._pool(i), *centroid_marks(step.centroids)]
        return Frame(
            caption,
            r"k(x) = \mathrm{argmin}_k \, \|x - c_k\|, \qquad J = \sum \|x - c_{k(x)}\|^2 = "
            + tex(step.inertia),
            [plane(self.plot, "The codebook" if is_last else "Assign", *layers), *self._charts(i)],
            centre_legend(self.K, "cell"),
        )

    def _move(self, i: int) -> Frame:
        before, step = self.steps[i - 1], self.steps[i]
        k = int(np.linalg.norm(step.centroids - before.centroids, axis=1).argmax())
        members = self.plot.points[step.cells == k]
        trails = Segments(f"trails-{i}", before.centroids, step.centroids, width=2.4, arrow=True)
        areas = cell_areas(self.plot, before.centroids, i - 1)
        layers = [areas, self._pool(i), trails, *centroid_marks(step.centroids)]
        return Frame(
            "Move: each centroid goes to the mean of its cell, and the inertia J falls from "
            f"{number(before.inertia)} to {number(step.inertia)}.",
            rf"c_{{{k + 1}}} = \frac{{1}}{{n_{{{k + 1}}}}} \sum x = "
            rf"{tex_vector(members.sum(axis=0))} \,/\, {len(members)} \approx "
            + tex_vector(step.centroids[k]),
            [plane(self.plot, "Move", *layers), *self._charts(i)],
            [*centre_legend(self.K, "cell"), LegendItem("move", "line")],
        )

    def _pool(self, i: int) -> Layer:
        plot, step = self.plot, self.steps[i]
        cells = step.cells[plot.drawn]
        distances = np.sqrt(squared_distances(plot.points[plot.drawn], step.centroids))
        if self.K <= 3:
            listed = (f"to c{subscript(k + 1)} {{{k + 4}}}" for k in range(self.K))
            text, columns = ", ".join(listed), list(distances.T)
        else:
            text, columns = "to its centroid {4}", [distances[np.arange(len(cells)), cells]]
        tip = _plane.instance_tip(
            plot, f"\ndistance {text}\nin cell {{3}}", cells + 1, *map(numbers, columns)
        )
        colours, shapes = centre_colours(cells), centre_shapes(cells)
        return _plane.pool(
            plot, colour=colours, shape=shapes, opacity=0.5, link=centre_links(cells), tip=tip
        )

    def _charts(self, i: int) -> list[Panel]:
        """As they are after step `i`; -1 is before the first."""
        ks, step = np.arange(self.K), self.steps[max(i, 0)]
        counts = self._counts(step.cells) * (i >= 0)
        errors = np.sum((self.plot.points - step.centroids[step.cells]) ** 2, axis=1)
        shares = numbers(np.bincount(step.cells, errors, self.K))
        most = max(self._counts(other.cells).max() for other in self.steps)
        inertias = np.array([other.inertia for other in self.steps])
        times = np.arange(len(inertias)) / 2
        return [
            history("Inertia (squared distances)", UPPER, "J = ", times, inertias, i + 1),
            bars(
                "counts",
                "Instances in each cell",
                LOWER,
                Axis(0, round_up(1.15 * most), "instances", room=40),
                counts,
                [f"cell {k + 1}" for k in ks],
                texts=[str(n) if i >= 0 else "" for n in counts],
                tip=Tip("Cell {0} holds {1}\nthey add {2} to J", ks + 1, counts, shares),
                **centre_look(ks),
            ),
        ]
