"""k-means: one codebook for all bags."""

import copy
from typing import Any

import numpy as np

from milviz._numerics import squared_distances
from milviz._palette import centre_colours, centre_shapes
from milviz._parameters import whole_number
from milviz._types import Floats, Indices, Seed
from milviz._words import count, number, numbers, spots, subscript, tex, tex_spot
from milviz.drawing import (
    LOWER,
    UPPER,
    Areas,
    Axis,
    Frame,
    Layer,
    LazyFrame,
    Panel,
    Segments,
    Tip,
    voronoi_cells,
)
from milviz.fitting import check_centroids, is_kmeans
from milviz.maths import kmeans as lloyd
from milviz.walkthroughs._parts import plane as marks
from milviz.walkthroughs._parts.bag_list import all_bags, bag_list, one_pool
from milviz.walkthroughs._parts.charts import bars, centre_look, round_up
from milviz.walkthroughs._parts.patch_frames import nearest_patches
from milviz.walkthroughs._parts.plane import centre_links, legend_entry, plane
from milviz.walkthroughs._parts.rounds import Curve, RoundFrame, named_frames, shown_steps
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._parts.thumbnails import centre_urls
from milviz.walkthroughs._run import PreparedBags
from milviz.walkthroughs._run.controls import START, Control, whole_numbers
from milviz.walkthroughs._run.method import VECTORS, Landmarks, Method


def _read_clusters(settings: dict[str, Any], story: Story | None) -> tuple[dict[Any, str], int]:
    """The user's own codebook may set its own size, which the slider then only shows."""
    codebook, K = settings.get("codebook", "kmeans"), settings["n_clusters"]
    if story and not is_kmeans(codebook):
        K = len(story.frames[-1].state)
        if isinstance(codebook, list) or (
            hasattr(codebook, "fit") and not hasattr(codebook, "n_clusters")
        ):
            return {}, K
    return whole_numbers(8, K)


CLUSTERS = Control("n_clusters", "K", shows_on=("codebook",), read=_read_clusters)


class Centroids(Landmarks):
    hint = "Drag a centroid or any point. Click a point to see its bag."
    count, depend_on = "n_clusters", ("n_clusters", "codebook")

    def checked(self, name: str, start: Any, n_features: int | None = None) -> Any:
        return check_centroids(name, start, n_features).tolist()

    def moved(self, data: PreparedBags, shown: Any, handle: str, key: int, to: Floats) -> Any:
        centroids = np.array(shown)
        centroids[key] = data.view.moved(centroids[key], to)
        return centroids

    def are_given(self, settings: dict[str, Any]) -> bool:
        return not is_kmeans(settings.get("codebook", "kmeans"))

    def with_consequences(
        self, settings: dict[str, Any], changes: dict[str, Any]
    ) -> dict[str, Any]:
        if "n_clusters" in changes and hasattr(settings.get("codebook"), "n_clusters"):
            clusterer = copy.deepcopy(settings["codebook"])
            clusterer.n_clusters = changes["n_clusters"]
            return {"codebook": clusterer} | changes
        return changes


@Method(
    "k-means",
    "MiVLAD",
    scene="between",
    classifies=False,
    own_controls=(CLUSTERS, START),
    landmarks=Centroids(),
    family=VECTORS,
    question="How can different bags be described in the same words?",
)
def kmeans(
    data: PreparedBags,
    n_clusters: int = 2,
    *,
    start: Any = None,
    max_iter: int = 100,
    random_state: Seed = 0,
) -> Story:
    """Pool the bags, then assign and move until the centroids settle.

    `start` gives the first centroids, (K, d), after any standardising and PCA; by default the best
    of ten random starts is shown. With ``max_iter=0`` they stay where they are.
    """
    run = KMeansRun(data, n_clusters, start, max_iter, random_state)
    rounds = run.frames(most_rounds=8)
    frames = [all_bags(data), one_pool(data, "k-means"), *rounds, run.shared_codebook()]
    frames += nearest_patches(data, run.state, "centroid", rounds[-1])
    settings = {"n_clusters": run.K, "codebook": run.state}
    return Story(
        "A codebook by k-means", frames, "codebook", settings=settings, warning=run.warning
    )


def cell_areas(data: PreparedBags, centroids: Floats, version: int = -1) -> list[Layer]:
    """Outlines cannot glide, so a new `version` fades in over the old one.

    A view of more features has none: two instances in one spot may lie in different cells.
    """
    if not data.is_flat:
        return []
    ks, outlines = np.arange(len(centroids)), voronoi_cells(centroids, data.view.x, data.view.y)
    style: dict[str, Any] = {"colour": centre_colours(ks), "fill": 0.13, "width": 1.4}
    return [Areas("cells", outlines, key=[f"{version}-{k}" for k in ks], opacity=0.55, **style)]


def faint_cells(data: PreparedBags, centroids: Floats) -> list[Layer]:
    """Behind a bag in the spotlight: the areas or, without them, each instance's true colour."""
    if data.is_flat:
        return [*cell_areas(data, centroids), marks.backdrop(data)]
    cells = lloyd.assign(data.points[data.drawn], centroids)
    return [marks.backdrop(data, colour=centre_colours(cells), shape=centre_shapes(cells))]


def centroid_marks(
    data: PreparedBags,
    centroids: Floats,
    size: float = 10,
    handle: str = "centroid",
    noun: str = "cell",
) -> list[Layer]:
    ks, urls = range(1, len(centroids) + 1), centre_urls(data, centroids)
    tip = Tip("Centroid {0}\n{1}", ks, spots(centroids), picture=urls)
    return marks.centres(data, centroids, noun, size, tip=tip, handle=handle)


class KMeansRun:
    def __init__(
        self, data: PreparedBags, n_clusters: int, start: Any, max_iter: int, random_state: Seed
    ) -> None:
        self.data, self.given_start = data, start is not None
        if start is None:
            start = data.kmeans_start("n_clusters", n_clusters, random_state)
        start = check_centroids("start", start, data.n_features)
        self.max_iter = whole_number("max_iter", max_iter, minimum=0)
        self.steps = list(lloyd.steps(data.pool, start, self.max_iter))
        self.state, self.K = self.steps[-1].centroids, len(start)
        inertias = np.array([step.inertia for step in self.steps])
        times = np.arange(len(inertias)) / 2
        self.curve = Curve("Inertia (squared distances)", "J = ", times, inertias)

    @property
    def warning(self) -> str:
        empty = np.flatnonzero(self._counts(self.steps[-1].cells) == 0) + 1
        if not len(empty):
            return ""
        distinct = len(np.unique(self.data.pool, axis=0))
        if distinct < self.K:
            return f"K = {self.K}, but there are only {count(distinct, 'distinct point')}."
        return f"Empty cell: no instance is nearest to centroid {', '.join(map(str, empty))}."

    def frames(self, most_rounds: int) -> list[LazyFrame]:
        where = "where they were put" if self.given_start else "on instances picked at random"
        caption = f"k-means begins with K = {count(self.K, 'centroid')}, {where}."
        round_frames = [RoundFrame("start", self.steps[0].centroids, self._start, (caption,))]
        shown = shown_steps(self.steps, most_rounds)
        for before, i in zip([-1, *shown], shown, strict=False):
            step = self.steps[i]
            name = f"{step.name}-{step.iteration}"
            if step.name == "move":
                round_frames.append(RoundFrame(name, step.centroids, self._move, (i,)))
            else:
                caption = self._about_assigning(i, has_skipped=i - before > 1)
                round_frames.append(RoundFrame(name, step.centroids, self._assign, (i, caption)))
        return named_frames("k-means", round_frames, end="codebook")

    def chosen_by_the_user(self) -> list[LazyFrame]:
        """In place of `frames`, for centroids that k-means had no part in."""
        places = f"Your codebook has K = {count(self.K, 'centroid')}, in these places."
        cells = "Each instance joins the cell of the nearest centroid in your codebook."
        round_frames = [
            RoundFrame("start", self.state, self._start, (places,)),
            RoundFrame("cells", self.state, self._assign, (0, cells)),
        ]
        return named_frames("Codebook", round_frames, end="codebook")

    @frame("Codebook", "shared")
    def shared_codebook(self) -> Frame:
        data, focus = self.data, self.data.focus
        cells = lloyd.assign(data.points, self.state)
        own = lloyd.assign(focus.instances, self.state)
        drawn, counts = own[focus.drawn], self._counts(own)
        instances = marks.spotlight(
            focus,
            colour=centre_colours(drawn),
            shape=centre_shapes(drawn),
            link=focus.links([f"k{k} {focus.link}" for k in drawn]),
            legend=[],
        )
        layers = [*faint_cells(data, self.state), instances, *centroid_marks(data, self.state)]
        links = np.array([f"i{row} k{k}" for row, k in enumerate(cells.tolist())])
        title = "The bags, by cell"
        return Frame(
            f"Back in their bags, all instances share this one codebook: those of {focus.name} "
            f"fall into {np.sum(counts > 0)} of its {count(self.K, 'cell')}.",
            rf"\text{{instances per cell}} = ({', '.join(map(str, counts))})",
            [
                plane(data, f"{focus.title} in the cells", *layers),
                bag_list(data, title, centre_colours(cells), centre_shapes(cells), link=links),
            ],
        )

    def _counts(self, cells: Indices) -> Indices:
        return np.bincount(cells, minlength=self.K)

    def _start(self, caption: str) -> Frame:
        data, start = self.data, self.steps[0].centroids
        left = plane(data, "Start", marks.pool(data), *centroid_marks(data, start, noun="centroid"))
        return Frame(caption, marks.centres_in_tex(start), [left, *self._charts(-1)])

    def _about_assigning(self, i: int, has_skipped: bool) -> str:
        if not self.max_iter:
            return "The centroids are pinned; each instance joins the cell of the nearest."
        if not i:
            return "Assign: every instance joins the cell of its nearest centroid."
        step = self.steps[i]
        changed = np.sum(step.cells != self.steps[i - 1].cells)
        if step is self.steps[-1]:
            later = f"After {count(step.iteration, 'round')}" if has_skipped else "Now"
            result = "k-means is stopped" if changed else "no instance changes its cell"
            return f"{later} {result}, and these centroids are the codebook."
        return (
            f"Assign: with the centroids in their new places, {count(changed, 'instance')} "
            f"{'changes its' if changed == 1 else 'change their'} cell."
        )

    def _assign(self, i: int, caption: str) -> Frame:
        data, step, is_last = self.data, self.steps[i], i == len(self.steps) - 1
        areas = cell_areas(data, step.centroids, -1 if is_last else i)
        layers = [*areas, self._pool(i), *centroid_marks(data, step.centroids)]
        return Frame(
            caption,
            r"k(x) = \mathrm{argmin}_k \, \|x - c_k\|, \qquad J = \sum \|x - c_{k(x)}\|^2 = "
            + tex(step.inertia),
            [plane(data, "The codebook" if is_last else "Assign", *layers), *self._charts(i)],
        )

    def _move(self, i: int) -> Frame:
        data, before, step = self.data, self.steps[i - 1], self.steps[i]
        k = int(np.linalg.norm(step.centroids - before.centroids, axis=1).argmax())
        members = data.pool[step.cells == k]
        style: dict[str, Any] = {
            "width": 2.4,
            "arrow": True,
            "legend": legend_entry("move", "line"),
        }
        trails = Segments(f"trails-{i}", before.centroids, step.centroids, **style)
        areas = cell_areas(data, before.centroids, i - 1)
        layers = [*areas, self._pool(i), trails, *centroid_marks(data, step.centroids)]
        return Frame(
            "Move: each centroid goes to the mean of its cell, and the inertia J falls from "
            f"{number(before.inertia)} to {number(step.inertia)}.",
            rf"c_{{{k + 1}}} = \frac{{1}}{{n_{{{k + 1}}}}} \sum x = "
            rf"{tex_spot(members.sum(axis=0))} \,/\, {len(members)} \approx "
            + tex_spot(step.centroids[k]),
            [plane(data, "Move", *layers), *self._charts(i)],
        )

    def _pool(self, i: int) -> Layer:
        data, step = self.data, self.steps[i]
        cells = step.cells[data.drawn_of_pool]
        distances = np.sqrt(squared_distances(data.points[data.drawn], step.centroids))
        if self.K <= 3:
            listed = (f"to c{subscript(k + 1)} {{{k + 1}}}" for k in range(self.K))
            text, columns = ", ".join(listed), list(distances.T)
        else:
            text, columns = "to its centroid {1}", [distances[np.arange(len(cells)), cells]]
        tip = marks.instance_tip(
            data, f"\ndistance {text}\nin cell {{0}}", cells + 1, *map(numbers, columns)
        )
        look = {"colour": centre_colours(cells), "shape": centre_shapes(cells), "opacity": 0.5}
        return marks.pool(data, link=centre_links(cells), tip=tip, **look)

    def _charts(self, i: int) -> list[Panel]:
        """As they are after step `i`; -1 is before the first."""
        ks, step = np.arange(self.K), self.steps[max(i, 0)]
        counts = self._counts(step.cells) if i >= 0 else np.zeros(self.K, int)
        errors = np.sum((self.data.pool - step.centroids[step.cells]) ** 2, axis=1)
        shares = numbers(np.bincount(step.cells, errors, self.K))
        most = max(self._counts(other.cells).max() for other in self.steps)
        return [
            self.curve.panel(UPPER, i + 1),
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
