"""miVLAD: residual arrows add up to a bag's vector."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from milviz._palette import centre_colours
from milviz._parameters import is_code, one_of
from milviz._types import Floats, Indices, Mask, Seed
from milviz._words import count, numbers, spots, subscript, tex_spot, tex_vector
from milviz.drawing import RIGHT, Frame, Layer, LazyFrame, Panel, Segments, Texts, Tip
from milviz.fitting import (
    VladEncoding,
    check_centroids,
    embedding_steps,
    fit_centroids,
    fit_svms,
    is_kmeans,
    reads_labels,
)
from milviz.maths import mivlad
from milviz.maths.kmeans import assign
from milviz.walkthroughs._parts.bag_list import all_bags, one_pool
from milviz.walkthroughs._parts.charts import centre_look
from milviz.walkthroughs._parts.overview import Stages, overview
from milviz.walkthroughs._parts.patch_frames import nearest_patches
from milviz.walkthroughs._parts.plane import bag_tip, legend_entry, plane, spotlight
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._parts.sum_frames import Level, SumFrames
from milviz.walkthroughs._run import CloseUp, PreparedBags
from milviz.walkthroughs._run.controls import C_SLIDER, ROOT, START, UNIT_LENGTH
from milviz.walkthroughs._run.method import VECTORS, Method
from milviz.walkthroughs._stories.kmeans import (
    CLUSTERS,
    Centroids,
    KMeansRun,
    centroid_marks,
    faint_cells,
)


def _checked_codebook(name: str, codebook: Any) -> Any:
    if isinstance(codebook, str):
        return one_of(name, codebook, ("kmeans", "representatives"))
    return codebook if is_code(codebook) else check_centroids(name, codebook, None).tolist()


@Method(
    scene="between",
    own_controls=(CLUSTERS, START, ROOT, UNIT_LENGTH, C_SLIDER),
    landmarks=Centroids(),
    family=VECTORS,
    question="How does a bag of any size become one vector?",
    thumbnail="residuals",
    checks={"codebook": _checked_codebook},
)
def vlad(
    data: PreparedBags,
    n_clusters: int = 2,
    *,
    codebook: Any = "kmeans",
    C: float = 1.0,
    root: bool = True,
    unit_length: bool = True,
    start: Any = None,
    max_iter: int = 100,
    random_state: Seed = 0,
) -> Story:
    """miVLAD from its codebook to a prediction. `start` and `max_iter` are as in `kmeans`.

    `codebook` is as in `MiVLAD`. With any but "kmeans", `start` pins centroids in its place.
    """
    is_one_sided = reads_labels(codebook) and start is None
    if is_kmeans(codebook):
        run = KMeansRun(data, n_clusters, start, max_iter, random_state)
        frames = [all_bags(data), one_pool(data, "k-means"), *run.frames(most_rounds=2)]
        codebook = codebook if start is None and max_iter == 100 else run.state
    else:
        codebook = codebook if start is None else start
        chosen = fit_centroids(data.bags, n_clusters, random_state, data.positive, codebook)
        run = KMeansRun(data, n_clusters, chosen, 0, random_state)
        frames = [all_bags(data), *run.chosen_by_the_user()]
    shown = vlad_frames(data, run.state, C, root, unit_length)
    frames += nearest_patches(data, run.state, "centroid", frames[-1]) + shown.frames()
    return Story(
        "miVLAD",
        [*frames, overview(shown)],
        "sum",
        shown.trained,
        settings={"n_clusters": run.K, "codebook": codebook, "max_instances": None},
        drawn={"codebook": run.state},
        warning=run.warning,
        misfit=partial(shown.trained.misfit, 0.0) if is_one_sided else None,
    )


def vlad_frames(
    data: PreparedBags, centroids: Floats, C: float, root: bool = True, unit_length: bool = True
) -> "VladFrames":
    """Trained on the `centroids` of the rounds that the first frames show."""
    steps = embedding_steps(root, unit_length, kmeans=lambda *_: centroids, svm=fit_svms)
    model = mivlad.train(data.bags, data.positive, C=C, step=steps)
    return VladFrames(data, VladEncoding(model.centroids, root, unit_length), model.weights, C)


class VladFrames(SumFrames):
    learnt, handle = "centroids", "centroid"

    def __init__(
        self, data: PreparedBags, encoding: VladEncoding, weights: Floats, C: float
    ) -> None:
        super().__init__(data, encoding, weights, C)
        self.centroids = self.state = encoding.centroids
        self.K, self.d = self.centroids.shape
        names = [f"v{subscript(k + 1)}" for k in range(self.K)]
        self.entry_centres = np.repeat(np.arange(self.K), self.d)
        self.entry_names = [f"{name} {way}" for name in names for way in "→↑"]
        self.entry_features = data.feature_names * self.K
        self.blocks = dict(zip(names, np.arange(self.K * self.d).reshape(self.K, -1), strict=True))
        self.centres = {f"c{subscript(k + 1)}": c for k, c in enumerate(self.centroids)}

    def frames(self) -> list[LazyFrame]:
        encoding = [self._one_bag(), self._residuals(), self._head_to_tail(), self._sum()]
        return [*encoding, self._other_bag(), *self.normalising(), *self.classifying()]

    @property
    def stages(self) -> Stages:
        return self.sum_stages("centroid", "Summed residuals", "residuals", "sum")

    def members(self, bag: CloseUp) -> Mask:
        return np.asarray(self._cells(bag)[bag.drawn, None] == np.arange(self.K))

    def landmarks(self) -> list[Layer]:
        return centroid_marks(self.data, self.centroids, 7.5, self.handle)

    def picture(self, bag: CloseUp, level: Level) -> Panel:
        arrows = self._arrows(bag, chained=level == "sum", opacity=0.6 if level == "sum" else 0.3)
        sums, names = self._sum_arrows(bag, level)
        return self._plane(bag, "its sums", [arrows, sums], [names], opacity=0.8)

    def _cells(self, bag: CloseUp) -> Indices:
        return assign(bag.instances, self.centroids)

    def _links(self, bag: CloseUp) -> list[str]:
        return bag.links([f"k{k} {bag.link}" for k in self._cells(bag)[bag.drawn]])

    def _described(self, arrows: Floats) -> list[str]:
        """A view shortens arrows, so there their true lengths are given."""
        if self.data.is_flat:
            return spots(arrows)
        pairs = zip(spots(arrows), numbers(np.linalg.norm(arrows, axis=1)), strict=True)
        return [f"{spot}, of length {length}" for spot, length in pairs]

    def _residual_tip(self, bag: CloseUp) -> Tip:
        cells = self._cells(bag)[bag.drawn]
        own, ks = self.centroids[cells], [subscript(k + 1) for k in cells]
        lines = "\nnearest centroid: c{0} = {1}\nx − c{0} ≈ {2}"
        return bag_tip(bag, lines, ks, spots(own), self._described(bag.points - own))

    def _chain(self, bag: CloseUp) -> tuple[Floats, Floats]:
        """Each residual's tail and head when those of a cell are joined, from its centroid."""
        cells = self._cells(bag)
        residuals = bag.instances - self.centroids[cells]
        heads = np.empty_like(residuals)
        for k in np.unique(cells):
            members = np.flatnonzero(cells == k)
            # In order of direction, starting opposite the sum, the chain never crosses itself.
            as_complex = self.data.view.place(residuals[members]) @ [1, 1j]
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
            legend=legend_entry("residual x − c", "arrow", "soft"),
        )

    def _sum_arrows(self, bag: CloseUp, level: Level) -> tuple[Segments, Texts]:
        blocks, names = self.vector(bag, level).reshape(self.K, -1), list(self.blocks)
        heads, style = self.centroids + blocks, centre_look(range(self.K))
        above = np.where(self.data.view.place(blocks)[:, 1] >= 0, -15, 16)
        tip = Tip("{0} = {1}", names, self._described(blocks))
        thick: dict[str, Any] = style | {
            "width": 4.5,
            "legend": legend_entry("their sum v (thick)", "arrow"),
        }
        return (
            Segments("sums", self.centroids, heads, arrow=True, tip=tip, **thick),
            Texts("sum-names", heads, names, dy=above, size=16, bold=True, halo=True, **style),
        )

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
        layers = [*faint_cells(self.data, self.centroids), instances, *arrows, *self.landmarks()]
        return plane(self.data, f"{bag.title} and {what}", *layers, *labels, zoom=True)

    @frame("Encode", "one-bag")
    def _one_bag(self) -> Frame:
        focus, length = self.data.focus, self.K * self.d
        return Frame(
            f"Now take one bag: the {count(len(focus.instances), 'instance')} of {focus.name} "
            f"must become a vector of {count(length, 'number')}, "
            f"{'two' if self.d == 2 else self.d} for each centroid.",
            rf"\text{{length}} = K \cdot d = {self.K} \cdot {self.d} = {length}",
            [self._plane(focus, "the codebook"), self.bars(focus, "sum", summed=False)],
        )

    @frame("Encode", "residuals")
    def _residuals(self) -> Frame:
        focus = self.data.focus
        cells = self._cells(focus)
        residuals = focus.instances - self.centroids[cells]
        j = int(np.linalg.norm(residuals, axis=1).argmax())
        if self.data.is_flat:
            right = self.bars(focus, "sum", summed=False, dotted=True)
        else:
            term = self.encoding.terms(focus.instances[[j]])[0]
            right = self.long_vector("The longest residual", RIGHT, term, np.abs(term).max())
        return Frame(
            "Each instance gets an arrow from its nearest centroid. This arrow is its residual, "
            "and shows how it differs from that centroid.",
            rf"\text{{the longest:}}\quad x - c_{{{cells[j] + 1}}} = "
            rf"{tex_spot(focus.instances[j])} - {tex_spot(self.centroids[cells[j]])} \approx "
            + tex_spot(residuals[j]),
            [self._plane(focus, "its residuals", [self._arrows(focus, chained=False)]), right],
        )

    @frame("Encode", "head-to-tail")
    def _head_to_tail(self) -> Frame:
        focus = self.data.focus
        blocks = self.vector(focus, "sum").reshape(self.K, -1)
        k = int(np.linalg.norm(blocks, axis=1).argmax())
        n = np.sum(self._cells(focus) == k)
        chain = [self._arrows(focus, chained=True)]
        return Frame(
            "In each cell, the arrows are joined head to tail. Opposite arrows cancel, and arrows "
            "that point the same way make a long chain.",
            rf"v_{{{k + 1}}} = \sum (x - c_{{{k + 1}}}) = {tex_spot(blocks[k])}, \qquad "
            rf"\text{{from {count(n, 'arrow')}}}",
            [
                self._plane(focus, "its residuals, joined", chain, opacity=0.3),
                self.bars(focus, "sum", summed=not self.data.is_flat, dotted=True),
            ],
        )

    def _summed(self, bag: CloseUp, caption: str) -> Frame:
        last = f"v_{{{self.K}}}"
        blocks = {1: last, 2: f"v_1, {last}"}.get(self.K, rf"v_1, \ldots, {last}")
        formula = rf"v = [{blocks}] = {tex_vector(self.vector(bag, 'sum'), 8)}"
        return Frame(caption, formula, [self.picture(bag, "sum"), self.bars(bag, "sum")])

    @frame("Encode", "sum")
    def _sum(self) -> Frame:
        what = "Its steps across (→) and up (↑) become two bars of its colour"
        if not self.data.is_flat:
            what = f"We see only two of its dimensions, but all {self.d} are on the right"
        return self._summed(self.data.focus, f"Each chain adds up to one thick arrow. {what}.")

    @frame("Encode", "other-bag")
    def _other_bag(self) -> Frame:
        other = self.data.other_bag
        return self._summed(
            other,
            f"For comparison, {other.name} is {other.kind}: the same centroids give it other "
            f"arrows, and again {count(self.K * self.d, 'number')}.",
        )
