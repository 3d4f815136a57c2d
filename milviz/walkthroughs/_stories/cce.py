"""CCE: a bag is the cells that it touches, in codebooks from coarse to fine, which then vote."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from milviz._palette import centre_colours, label_colours
from milviz._parameters import whole_number
from milviz._types import Floats, Seed
from milviz._words import count, numbers, tex, tex_term
from milviz.bags import Bags, check_bags
from milviz.drawing import (
    INNER,
    RIGHT,
    Areas,
    Axis,
    Boxes,
    Frame,
    Layer,
    Panel,
    Points,
    Segments,
    Tip,
    voronoi_cells,
)
from milviz.fitting import train_cce
from milviz.maths.cce import bag_bits, decide, vote
from milviz.maths.kmeans import assign
from milviz.walkthroughs._parts.bag_list import all_bags, one_pool
from milviz.walkthroughs._parts.charts import bag_links, bars, round_up
from milviz.walkthroughs._parts.classifier_frames import ClassifierFrames
from milviz.walkthroughs._parts.plane import backdrop, legend_entry, plane, pool_by_label, spotlight
from milviz.walkthroughs._parts.rounds import RoundFrame, named_frames
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._run import CloseUp, PreparedBags, Trained, evenly
from milviz.walkthroughs._run.controls import Control, log_slider
from milviz.walkthroughs._run.method import VECTORS, Method

_SHOWN_MEMBERS, _MOST_BITS, _HUGE_C = 4, 24, 5000


def _odd_counts(largest: int) -> list[int]:
    return list(range(3, whole_number("cluster_counts", largest, 3) + 1, 2))


def _read_largest(settings: dict[str, Any], _: Story | None) -> tuple[dict[Any, str], Any]:
    options = {largest: str(largest) for largest in _odd_counts(31)}
    usual = [largest for largest in options if settings["cluster_counts"] == _odd_counts(largest)]
    return (options, usual[0]) if usual else ({}, "yours")


_LARGEST_COUNT = Control(
    "cluster_counts", "largest K", shows_on=("last-member",), read=_read_largest, write=_odd_counts
)


@Method(
    size={"n_bags": 16},
    own_controls=(_LARGEST_COUNT, log_slider("C", "C", "boundary")),
    is_live=False,
    family=VECTORS,
    question="Is it enough to know which cells a bag touches?",
)
def cce(
    data: PreparedBags,
    cluster_counts: Sequence[int] = tuple(range(3, 24, 2)),
    *,
    C: float = 1.0,
    random_state: Seed = 0,
) -> Story:
    """The members of `CCE`, each with its cells and bits, and their vote. Parameters as there."""
    shown = _CceFrames(_Ensemble(data, cluster_counts, C, random_state))
    chosen = evenly(np.arange(len(cluster_counts)), _SHOWN_MEMBERS).tolist()
    round_frames = [RoundFrame(f"member-{m + 1}", None, shown.member, (m,)) for m in chosen]
    frames = [all_bags(data), one_pool(data, "k-means")]
    frames += [*named_frames("Members", round_frames, end="last-member"), shown.votes()]
    frames += [shown.boundary(f"The majority of {count(len(cluster_counts), 'member')}")]

    def largest_weight() -> float:
        """C is only a cap on the SVMs' weights, so above this it changes nothing."""
        members = train_cce(data.bags, data.positive, cluster_counts, _HUGE_C, random_state)
        return max(float(np.abs(member.weights[:-1]).max()) for member in members)

    frames += shown.testing()
    return Story("CCE", frames, "member-1", shown.trained, limits={"C": cache(largest_weight)})


class _Ensemble(Trained):
    name = "ensemble"

    def __init__(self, data: PreparedBags, counts: Sequence[int], C: float, seed: Seed) -> None:
        super().__init__(data)
        self.members = train_cce(data.bags, data.positive, counts, C, seed)
        self.counts = [len(member.centroids) for member in self.members]

    def each(self, bags: Bags) -> Floats:
        """Each member's score for each bag."""
        return np.array([m.scores(bag_bits(bags, m.centroids)).ravel() for m in self.members])

    def decide(self, bags: Bags) -> Floats:
        return decide(self.members, bags).ravel()


class _CceFrames(ClassifierFrames):
    trained: _Ensemble

    def close_up(self, bag: CloseUp) -> tuple[Panel, Panel]:
        f, names = self._each(bag), [f"K = {K}" for K in self.trained.counts]
        reach = round_up(1.04 * np.abs(f).max())
        axis, tip = Axis(-reach, reach, "score", room=40), Tip("{0}: {1}", names, numbers(f))
        look: dict[str, Any] = {"colour": label_colours(f > 0), "tip": tip, "texts": ()}
        return self._cells(bag, -1), bars("votes", "The votes", INNER, axis, f, names, **look)

    def score_in_tex(self, bag: CloseUp) -> str:
        each = self._each(bag)
        n, n_for, f = len(each), int(np.sum(each > 0)), float(vote(each))
        tie_break = tex_term(round(n * f - (2 * n_for - n), 2))
        return (
            rf"f = (\text{{for}} - \text{{against}} + \text{{tie break}}) \,/\, {n} \approx "
            rf"({n_for} - {n - n_for} + {tie_break}) \,/\, {n} \approx {{{tex(f)}}}"
        )

    def member(self, m: int) -> Frame:
        data, K = self.data, self.trained.counts[m]
        z = bag_bits(data.bags, self.trained.members[m].centroids).astype(int)
        colours = np.where(z[data.listed], centre_colours(np.arange(K)), "grid")
        grid = self._grid(f"The bits of every bag, K = {K}", "cell", range(1, K + 1), colours)
        lead = "A bag gets a 1 for each cell that it touches, with one instance or with many"
        if m:
            rows = count(len(np.unique(z, axis=0)), "different row")
            lead = f"Member {m + 1} has a codebook of its own, which gives {rows} of bits"
        own = [*map(str, z[data.focus_index, :_MOST_BITS]), r"\ldots"][:K]
        return Frame(
            f"{lead}; with {count(K, 'cell')}, an SVM gets {self._n_right[m]} of the {len(z)} "
            "training bags right.",
            rf"\text{{outlined: }} z = ({', '.join(own)})",
            [self._cells(data.focus, m), grid],
        )

    @frame("Classify", "votes")
    def votes(self) -> Frame:
        data, right, counts = self.data, self._n_right, self.trained.counts
        colours = label_colours(self._scores.T[data.listed] > 0)
        grid = self._grid("Each member's vote on each bag", "the member's K", counts, colours)
        legend = legend_entry("a vote for positive", "square", "positive")
        legend += legend_entry("against", "square", "negative")
        n = f"{right.min()} to {right.max()}" if np.ptp(right) else right[0]
        return Frame(
            "Nobody knows the best K, so every member gets one vote. By itself, each member "
            f"gets {n} of the {len(data.bags)} training bags right.",
            self.score_in_tex(data.focus),
            [plane(data, "Instance space", pool_by_label(data, legend=legend)), grid],
        )

    @cached_property
    def _scores(self) -> Floats:
        return self.trained.each(self.data.bags)

    @property
    def _n_right(self) -> Floats:
        return np.asarray(np.sum((self._scores > 0) == self.data.positive, axis=1))

    def _each(self, bag: CloseUp) -> Floats:
        return self.trained.each(check_bags([bag.instances]))[:, 0]

    def _cells(self, bag: CloseUp, m: int) -> Panel:
        """Cells that the bag touches are filled. With more features, lines lead to them."""
        data, centroids = self.data, self.trained.members[m].centroids
        ks, cells = np.arange(len(centroids)), assign(bag.points, centroids)
        is_touched = np.isin(ks, assign(bag.instances, centroids))
        colours = np.where(is_touched, centre_colours(ks), "grey")
        under: Layer = Segments("spokes", bag.points, centroids[cells], colour=colours[cells])
        if data.is_flat:
            outlines, fills = voronoi_cells(centroids, data.view.x, data.view.y), 0.3 * is_touched
            keys = [f"{m}-{k}" for k in ks]
            under = Areas("cells", outlines, key=keys, colour=colours, fill=fills, width=1.2)
        look: dict[str, Any] = {"shape": "square", "size": 5, "hollow": ~is_touched}
        look["tip"] = Tip("Cell {0}: its bit is {1}", ks + 1, is_touched.astype(int))
        legend = legend_entry("a touched cell", "square", "k0")
        legend += legend_entry("untouched", "box", "grey")
        centres = Points("centres", centroids, colour=colours, legend=legend, **look)
        title = f"{bag.title} in {count(len(ks), 'cell')}"
        return plane(data, title, under, backdrop(data), centres, spotlight(bag, outline="ink"))

    def _grid(self, title: str, label: str, names: Sequence[int], colours: Any) -> Panel:
        """A row of boxes for each listed bag."""
        data, bags, (n, m) = self.data, self.data.listed, colours.shape
        rows, columns = np.indices((n, m)).reshape(2, -1)
        middles, half = np.column_stack([columns, rows]), np.array([0.46, 0.42])
        row, last = int(np.argmax(bags == data.focus_index)), data.positive[bags].sum() - 0.5
        look: dict[str, Any] = {"colour": colours.ravel(), "link": bag_links(bags[rows])}
        layers = [
            Boxes("grid", middles - half, middles + half, **look),
            Boxes("focus", *np.array([[0, row], [m, row + 1]]) - 0.5, fill=0, width=2),
            Segments("classes", *np.array([[-0.6, last], [m - 0.4, last]]), dashed=True),
        ]
        ticks = [(at, str(names[at])) for at in range(0, m, 1 + m // 13)]
        sides = [((last - 0.5) / 2, "+"), ((n + last - 0.5) / 2, "−")]
        x, y = Axis(-0.6, m - 0.4, label, ticks, 40), Axis(n - 0.4, -0.6, "bags", sides, 36)
        return Panel(title, layers, x, y, RIGHT, "grid")
