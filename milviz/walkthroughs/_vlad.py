"""miVLAD: residual arrows add up to a bag's vector."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from milviz._palette import centre_colours
from milviz._types import Floats, Indices, Seed
from milviz._words import count, numbers, subscript, tex_vector
from milviz.drawing import Frame, Layer, LazyFrame, LegendItem, Panel, Segments, Texts, Tip
from milviz.fitting import VladEncoding, fit_centroids, is_kmeans
from milviz.maths.kmeans import assign
from milviz.walkthroughs._bag_list import all_bags, opening
from milviz.walkthroughs._charts import centre_look
from milviz.walkthroughs._kmeans import KMeansRun, cell_areas, centroid_marks
from milviz.walkthroughs._plane import (
    backdrop,
    bag_legend,
    bag_tip,
    centre_legend,
    plane,
    spotlight,
)
from milviz.walkthroughs._plotted import CloseUp, PlottedData
from milviz.walkthroughs._sum_frames import TERM_LEGEND, Level, SumFrames
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough, estimator_of

_RESIDUAL_LEGEND = LegendItem("residual x − c", "arrow", "soft")


def vlad(
    data: Any = None,
    n_clusters: int = 2,
    *,
    codebook: Any = "kmeans",
    C: float = 1.0,
    root: bool = True,
    unit_length: bool = True,
    start: Any = None,
    max_iter: int = 100,
    bag: int | None = None,
    reveal: bool = False,
    unseen: Any = None,
    random_state: Seed = 0,
) -> Walkthrough:
    """miVLAD from its codebook to a prediction. `start` and `max_iter` are as in `kmeans`.

    `codebook` is as in `MiVLAD`. With any but "kmeans", `start` pins centroids in its place.
    """
    plot = PlottedData.of("vlad", data, bag, reveal, unseen)
    if is_kmeans(codebook):
        run = KMeansRun(plot, n_clusters, start, max_iter, random_state)
        frames = [*opening(plot, "k-means"), *run.frames(most_rounds=2)]
        codebook = codebook if start is None and max_iter == 100 else run.centroids
    else:
        codebook = codebook if start is None else start
        chosen = fit_centroids(plot.bags, plot.positive, codebook, n_clusters, random_state)
        run = KMeansRun(plot, n_clusters, chosen, 0, random_state)
        frames = [LazyFrame("Bags", "bags", partial(all_bags, plot)), *run.chosen_by_the_user()]
    shown = VladFrames(plot, VladEncoding(run.centroids, root, unit_length), C)
    model = estimator_of(
        "vlad",
        plot,
        {"codebook": run.centroids},
        n_clusters=run.K,
        codebook=codebook,
        root=root,
        unit_length=unit_length,
        C=C,
        max_instances=None,
        random_state=random_state,
    )
    frames += run.nearest_patches() + shown.frames()
    return MethodWalkthrough(
        "miVLAD", plot, frames, "sum", warning=run.warning, svm=lambda: shown.svm, model=model
    )


class VladFrames(SumFrames):
    learnt = "centroids"

    def __init__(
        self, plot: PlottedData, encoding: VladEncoding, C: float, handle: str = "centroid"
    ) -> None:
        super().__init__(plot, encoding, C)
        centroids = encoding.centroids
        self.centroids, self.K, self.handle = centroids, len(centroids), handle
        self.entry_centres = np.repeat(np.arange(self.K), 2)
        self.entry_names = [f"v{subscript(k + 1)} {way}" for k in range(self.K) for way in "→↑"]

    def frames(self) -> list[LazyFrame]:
        state = self.centroids
        return [
            LazyFrame("Encode", "one-bag", self._one_bag, state),
            LazyFrame("Encode", "residuals", self._residuals, state),
            LazyFrame("Encode", "head-to-tail", self._head_to_tail, state),
            LazyFrame("Encode", "sum", self._sum, state),
            LazyFrame("Encode", "other-bag", self._other_bag, state),
            *self.normalising(state),
            *self.classifying(state),
        ]

    def landmarks(self) -> list[Layer]:
        return centroid_marks(self.centroids, 7.5, self.handle)

    def picture(self, bag: CloseUp, level: Level) -> tuple[Panel, Sequence[LegendItem]]:
        arrows = self._arrows(bag, chained=level == "sum", opacity=0.6 if level == "sum" else 0.3)
        sums = self._sum_arrows(bag, level)
        legend = [
            *centre_legend(self.K, "cell"),
            _RESIDUAL_LEGEND,
            LegendItem("their sum v (thick)", "arrow"),
        ]
        return self._plane(bag, "its sums", [arrows, sums[0]], sums[1:], opacity=0.8), legend

    def _cells(self, bag: CloseUp) -> Indices:
        return assign(bag.instances, self.centroids)

    def _links(self, bag: CloseUp) -> list[str]:
        return bag.links([f"k{k} {bag.link}" for k in self._cells(bag)[bag.drawn]])

    def _residual_tip(self, bag: CloseUp) -> Tip:
        cells = self._cells(bag)[bag.drawn]
        own = self.centroids[cells]
        return bag_tip(
            bag,
            "\nnearest centroid: c{3} = ({4}, {5})\nx − c{3} ≈ ({6}, {7})",
            [subscript(k + 1) for k in cells],
            *map(numbers, own.T),
            *map(numbers, (bag.xy - own).T),
        )

    def _chain(self, bag: CloseUp) -> tuple[Floats, Floats]:
        """Each residual's tail and head when those of a cell are joined, from its centroid."""
        cells = self._cells(bag)
        residuals = bag.instances - self.centroids[cells]
        heads = np.empty_like(residuals)
        for k in np.unique(cells):
            members = np.flatnonzero(cells == k)
            # In order of direction, starting opposite the sum, the chain never crosses itself.
            as_complex = residuals[members] @ [1, 1j]
            order = members[np.argsort(np.angle(as_complex * np.conj(as_complex.sum() or 1)))]
            heads[order] = self.centroids[k] + np.cumsum(residuals[order], axis=0)
        return heads - residuals, heads

    def _arrows(self, bag: CloseUp, chained: bool, opacity: float = 1.0) -> Segments:
        cells = self._cells(bag)
        tails, heads = self._chain(bag) if chained else (self.centroids[cells], bag.instances)
        return Segments(
            "residuals",
            tails[bag.drawn],
            heads[bag.drawn],
            key=bag.keys,
            colour=centre_colours(cells[bag.drawn]),
            opacity=opacity,
            width=2,
            arrow=True,
            link=self._links(bag),
            tip=self._residual_tip(bag),
        )

    def _sum_arrows(self, bag: CloseUp, level: Level) -> list[Layer]:
        ks, blocks = np.arange(self.K), self.vector(bag, level).reshape(-1, 2)
        heads, names = self.centroids + blocks, [f"v{subscript(k + 1)}" for k in ks]
        style, tip = centre_look(ks), Tip("{0} = ({1}, {2})", names, *map(numbers, blocks.T))
        above = np.where(blocks[:, 1] >= 0, -15, 16)
        return [
            Segments("sums", self.centroids, heads, width=4.5, arrow=True, tip=tip, **style),
            Texts("sum-names", heads, names, dy=above, size=16, bold=True, halo=True, **style),
        ]

    def _plane(
        self,
        bag: CloseUp,
        what: str,
        arrows: Sequence[Layer] = (),
        labels: Sequence[Layer] = (),
        opacity: float = 1.0,
    ) -> Panel:
        tip = self._residual_tip(bag)
        instances = spotlight(bag, size=4.4, opacity=opacity, link=self._links(bag), tip=tip)
        under = [cell_areas(self.plot, self.centroids), backdrop(self.plot), instances]
        title = f"{bag.title} and {what}"
        return plane(self.plot, title, *under, *arrows, *self.landmarks(), *labels, zoom=True)

    def _one_bag(self) -> Frame:
        focus = self.plot.focus
        return Frame(
            f"Now take one bag: the {count(len(focus.instances), 'instance')} of {focus.name} "
            f"must become a vector of {2 * self.K} numbers, two for each centroid.",
            rf"\text{{length}} = K \cdot d = {self.K} \cdot 2 = {2 * self.K}",
            [self._plane(focus, "the codebook"), self.bars(focus, "sum", summed=False)],
            [bag_legend(focus), *centre_legend(self.K, "cell")],
        )

    def _residuals(self) -> Frame:
        focus = self.plot.focus
        cells = self._cells(focus)
        residuals = focus.instances - self.centroids[cells]
        j = int(np.linalg.norm(residuals, axis=1).argmax())
        return Frame(
            "Each instance gets an arrow from its nearest centroid: its residual, or how it "
            "differs from the usual.",
            rf"\text{{the longest:}}\quad x - c_{{{cells[j] + 1}}} = "
            rf"{tex_vector(focus.instances[j])} - {tex_vector(self.centroids[cells[j]])} \approx "
            + tex_vector(residuals[j]),
            [
                self._plane(focus, "its residuals", [self._arrows(focus, chained=False)]),
                self.bars(focus, "sum", summed=False, dotted=True),
            ],
            [bag_legend(focus), *centre_legend(self.K, "cell"), _RESIDUAL_LEGEND, TERM_LEGEND],
        )

    def _head_to_tail(self) -> Frame:
        focus = self.plot.focus
        blocks = self.vector(focus, "sum").reshape(-1, 2)
        k = int(np.linalg.norm(blocks, axis=1).argmax())
        n = np.sum(self._cells(focus) == k)
        chain = [self._arrows(focus, chained=True)]
        return Frame(
            "Within each cell the arrows join head to tail: those that disagree cancel, and "
            "those that agree go far.",
            rf"v_{{{k + 1}}} = \sum (x - c_{{{k + 1}}}) = {tex_vector(blocks[k])}, \qquad "
            rf"\text{{from {count(n, 'arrow')}}}",
            [
                self._plane(focus, "its residuals, joined", chain, opacity=0.3),
                self.bars(focus, "sum", summed=False, dotted=True),
            ],
            [bag_legend(focus), *centre_legend(self.K, "cell"), _RESIDUAL_LEGEND, TERM_LEGEND],
        )

    def _summed(self, bag: CloseUp, caption: str) -> Frame:
        left, legend = self.picture(bag, "sum")
        blocks = r"v_1, \ldots, " * (self.K > 2) + "v_1, " * (self.K == 2) + f"v_{{{self.K}}}"
        formula = rf"v = [{blocks}] = {tex_vector(self.vector(bag, 'sum'), 8)}"
        return Frame(caption, formula, [left, self.bars(bag, "sum")], [bag_legend(bag), *legend])

    def _sum(self) -> Frame:
        return self._summed(
            self.plot.focus,
            "Each chain adds up to one thick arrow, whose reach across (→) and up (↑) becomes "
            "two bars of its colour.",
        )

    def _other_bag(self) -> Frame:
        other = self.plot.other_bag
        return self._summed(
            other,
            f"For comparison, {other.name} is {other.kind}: the same centroids give it other "
            f"arrows, and again {2 * self.K} numbers.",
        )
