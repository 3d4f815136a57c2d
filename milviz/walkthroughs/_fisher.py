"""miFV: how a bag pulls at each Gaussian becomes its vector."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from milviz._palette import centre_colours
from milviz._types import Mask, Seed
from milviz._words import count, number, numbers, subscript, tex, tex_term, tex_vector
from milviz.drawing import (
    RIGHT,
    Axis,
    Ellipses,
    Frame,
    Layer,
    LazyFrame,
    LegendItem,
    Panel,
    Segments,
    Texts,
    Tip,
)
from milviz.fitting import FISHER_BLOCKS, FisherEncoding, kept_entries
from milviz.maths.fisher import pulled
from milviz.maths.gmm import Mixture, e_step
from milviz.walkthroughs import _gmm
from milviz.walkthroughs._bag_list import opening
from milviz.walkthroughs._charts import bars, round_up
from milviz.walkthroughs._plane import (
    backdrop,
    bag_legend,
    bag_tip,
    centre_legend,
    centre_links,
    plane,
    spotlight,
)
from milviz.walkthroughs._plotted import CloseUp, PlottedData
from milviz.walkthroughs._sum_frames import TERM_LEGEND, Level, SumFrames
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough, estimator_of

_GHOST_LEGEND = LegendItem("ghost: this bag's pull", "dashed", "soft")
_ENTRIES = ("w{}", "μ{} →", "μ{} ↑", "σ{} →", "σ{} ↑")


def fisher(
    data: Any = None,
    n_components: int = 2,
    *,
    C: float = 1.0,
    blocks: Sequence[str] = FISHER_BLOCKS,
    root: bool = True,
    unit_length: bool = True,
    start: Any = None,
    max_iter: int = 100,
    bag: int | None = None,
    reveal: bool = False,
    unseen: Any = None,
    random_state: Seed = 0,
) -> Walkthrough:
    """miFV from EM to a prediction.

    `blocks` keeps some of "w", "mu" and "sigma". `start` and `max_iter` are as in `gmm`.
    """
    plot = PlottedData.of("fisher", data, bag, reveal, unseen)
    run = _gmm.EMRun(plot, n_components, start, max_iter, random_state)
    encoding = FisherEncoding(run.mixture, kept_entries(blocks, 2), root, unit_length)
    shown = _FisherFrames(plot, encoding, blocks, C)
    model = estimator_of(
        "fisher",
        plot,
        {"mixture": run.mixture},
        n_components=run.K,
        mixture=None if start is None and max_iter == 100 else run.mixture,
        blocks=blocks,
        root=root,
        unit_length=unit_length,
        C=C,
        max_instances=None,
        random_state=random_state,
    )
    frames = [*opening(plot, "the mixture"), *run.frames(most_rounds=1), *shown.frames()]
    headline = f"pull-{shown.blocks[-1]}"
    return MethodWalkthrough(
        "miFV", plot, frames, headline, warning=run.warning, svm=lambda: shown.svm, model=model
    )


class _FisherFrames(SumFrames):
    learnt = "Gaussians"

    def __init__(
        self, plot: PlottedData, encoding: FisherEncoding, blocks: Sequence[str], C: float
    ) -> None:
        super().__init__(plot, encoding, C)
        mixture = encoding.mixture
        self.mixture, self.K = mixture, len(mixture.weights)
        self.kept = self._entries_of(blocks)
        self.blocks = [block for block in FISHER_BLOCKS if block in blocks]
        self.entry_centres = np.repeat(np.arange(self.K), len(_ENTRIES))
        self.entry_names = [e.format(subscript(k + 1)) for k in range(self.K) for e in _ENTRIES]
        ghosts = [self._ghost(bag) for bag in (plot.focus, plot.other_bag, plot.new_bag) if bag]
        _gmm.make_room_for([mixture, *ghosts], plot)

    def frames(self) -> list[LazyFrame]:
        state = self.mixture
        pulls = [
            LazyFrame("Encode", f"pull-{b}", partial(self._pull, b), state) for b in self.blocks
        ]
        return [
            LazyFrame("Encode", "one-bag", self._one_bag, state),
            *pulls,
            LazyFrame("Encode", "other-bag", self._other_bag, state),
            LazyFrame("Encode", "kernel", self._kernel, state),
            *self.normalising(state),
            *self.classifying(state),
        ]

    def landmarks(self) -> list[Layer]:
        ellipses, markers = _gmm.gaussian_marks(self.plot, self.mixture, 7)
        return [ellipses, *markers]

    def picture(self, bag: CloseUp, level: Level) -> tuple[Panel, Sequence[LegendItem]]:
        return self._plane(bag, self.kept), self._legend()

    def _entries_of(self, blocks: Sequence[str]) -> Mask:
        return np.tile(kept_entries(blocks, 2), self.K)

    def _legend(self) -> list[LegendItem]:
        return [*centre_legend(self.K, "Gaussian"), _GHOST_LEGEND]

    def _ghost(self, bag: CloseUp, entries: Mask | bool = True) -> Mixture:
        return pulled(self.mixture, self.vector(bag, "sum") * entries, 1 / len(bag.instances))

    def _ghost_marks(self, bag: CloseUp, entries: Mask) -> tuple[list[Layer], list[Layer]]:
        """Those that go under the Gaussians' centres, and those that go over them."""
        ks, ghost, means = np.arange(self.K), self._ghost(bag, entries), self.mixture.means
        style: dict[str, Any] = {"colour": centre_colours(ks), "link": centre_links(ks)}
        radii = _gmm.ELLIPSE_SIGMAS * np.sqrt(ghost.variances)
        widths = _gmm.outline_widths(ghost.weights)
        under: list[Layer] = [
            Ellipses("ghosts", ghost.means, radii, width=widths, dashed=True, **style),
            Segments("shifts", means, ghost.means, width=3, arrow=True, **style),
        ]
        if not entries[0] or self.K > 4:
            return under, []
        words = np.where(ghost.weights > self.mixture.weights, "heavier", "lighter")
        words = np.where(np.isclose(ghost.weights, self.mixture.weights, rtol=0.01), "", words)
        lowest = means[:, 1] - _gmm.ELLIPSE_SIGMAS * np.sqrt(self.mixture.variances[:, 1])
        below = np.column_stack([means[:, 0], np.minimum(lowest, ghost.means[:, 1] - radii[:, 1])])
        y = self.plot.y
        below[:, 1] = np.maximum(below[:, 1], y.start + 0.07 * (y.stop - y.start))  # stay in view
        return under, [Texts("weights", below, words, dy=10, bold=True, halo=True, **style)]

    def _instances(self, bag: CloseUp) -> Layer:
        posteriors = e_step(bag.xy, self.mixture)[0]
        line, columns = _gmm.posterior_lines(posteriors)
        rows, ks = np.arange(len(posteriors)), posteriors.argmax(axis=1)
        u = (bag.xy - self.mixture.means[ks]) / np.sqrt(self.mixture.variances[ks])
        terms = self.encoding.terms(bag.xy).reshape(len(rows), self.K, -1)[rows, ks]
        details = [
            f"u = (x − μ{k}) / σ{k} = ({', '.join(numbers(own_u))})\n"
            "adds {} to w{k}, ({}, {}) to μ{k}, ({}, {}) to σ{k}".format(*numbers(own), k=k)
            for k, own_u, own in zip((subscript(k + 1) for k in ks), u, terms, strict=True)
        ]
        tip = bag_tip(bag, f"{line}\n{{{3 + self.K}}}", *columns, details)
        return spotlight(bag, size=4.6, link=_gmm.soft_links(bag, posteriors), tip=tip)

    def _plane(self, bag: CloseUp, entries: Mask | None) -> Panel:
        ellipses, *markers = self.landmarks()
        under, over = ([], []) if entries is None else self._ghost_marks(bag, entries)
        title = f"{bag.title} " + ("and the mixture" if entries is None else "pulls the mixture")
        layers = [backdrop(self.plot), ellipses, *under, self._instances(bag), *markers, *over]
        return plane(self.plot, title, *layers)

    def _one_bag(self) -> Frame:
        focus = self.plot.focus
        return Frame(
            f"Now take one bag, and ask how each Gaussian would have to change to suit the "
            f"{count(len(focus.instances), 'instance')} of {focus.name} better.",
            rf"v \propto \nabla \, \log p(X), \qquad \text{{length}} = K \cdot (1 + d + d) = "
            rf"{self.K} \cdot 5 = {5 * self.K}",
            [self._plane(focus, None), self.bars(focus, "sum", summed=False)],
            [bag_legend(focus), *centre_legend(self.K, "Gaussian"), _gmm.ELLIPSE_LEGEND],
        )

    def _pull(self, block: str) -> Frame:
        focus, own = self.plot.focus, self._entries_of([block])
        so_far = self._entries_of(self.blocks[: self.blocks.index(block) + 1])
        vector = self.vector(focus, "sum")
        k, entry = divmod(int(np.argmax(np.where(own, np.abs(vector), -1))), len(_ENTRIES))
        caption, formula = self._explain(focus, k, entry, float(vector[k * len(_ENTRIES) + entry]))
        return Frame(
            caption,
            formula,
            [self._plane(focus, so_far), self.bars(focus, "sum", summed=so_far, dotted=own)],
            [bag_legend(focus), *self._legend(), TERM_LEGEND],
        )

    def _explain(self, bag: CloseUp, k: int, entry: int, value: float) -> tuple[str, str]:
        """The caption and formula for the largest entry of a block."""
        w, n, gaussian = self.mixture.weights[k], f"{{{k + 1}}}", f"Gaussian {k + 1}"
        if entry == 0:
            got, due = e_step(bag.instances, self.mixture)[0][:, k].sum(), len(bag.instances) * w
            wish = "heavier" if value > 0.005 else "lighter" if value < -0.005 else "as it is"
            return (
                f"Weight: {gaussian} gets {number(got)} of this bag's instances where it expects "
                f"{number(due)}, so the bag wants it {wish}.",
                rf"f_{{w_{n}}} = \sum (g - w_{n}) / \sqrt{{w_{n}}} = ({tex(got)} - {tex(due)}) / "
                rf"\sqrt{{{tex(w)}}} = {{{tex(value)}}}",
            )
        up = entry in (2, 4)
        if entry <= 2:
            way = (("left", "right"), ("down", "up"))[up][value > 0]
            return (
                "Mean: each instance tugs the Gaussians that share it towards itself, and the "
                f"strongest pull takes {gaussian} {way}.",
                rf"f_{{\mu_{n}}} = \sum g \, u / \sqrt{{w_{n}}} = {{{tex(value * np.sqrt(w))}}} / "
                rf"\sqrt{{{tex(w)}}} = {{{tex(value)}}}, \qquad u = (x - \mu_{n}) / \sigma_{n}",
            )
        shape = (("narrower", "wider"), ("flatter", "taller"))[up][value > 0]
        return (
            "Width: instances far from a mean stretch its Gaussian and near ones squeeze it, and "
            f"most of all this bag wants {gaussian} {shape}.",
            rf"f_{{\sigma_{n}}} = \sum g \, (u^2 - 1) / \sqrt{{2 w_{n}}} = "
            rf"{{{tex(value * np.sqrt(2 * w))}}} / \sqrt{{{tex(2 * w)}}} = {{{tex(value)}}}",
        )

    def _other_bag(self) -> Frame:
        other = self.plot.other_bag
        return Frame(
            f"For comparison, {other.name} is {other.kind}: the Gaussians are the same, but it "
            "has its own pulls, and so its own ghosts and bars.",
            rf"v = {tex_vector(self.vector(other, 'sum'), 10)}",
            [self._plane(other, self.kept), self.bars(other, "sum")],
            [bag_legend(other), *self._legend()],
        )

    def _kernel(self) -> Frame:
        one, other = self.plot.focus, self.plot.other_bag
        a, b = self.vector(one, "sum"), self.vector(other, "sum")
        products = a * b
        total, reach = products.sum(), round_up(1.04 * np.abs(products).max())
        largest = np.argsort(-np.abs(products))[:3]
        terms = " + ".join(rf"{tex_term(a[i])} \cdot {tex_term(b[i])}" for i in largest)
        panel = bars(
            "vector",
            f"{one.title} times {other.name}, entry by entry",
            RIGHT,
            Axis(-reach, reach, "← they disagree, they agree →", room=40),
            products,
            self.entry_names,
            colour=centre_colours(self.entry_centres),
            fill=0.8,
            link=centre_links(self.entry_centres),
            tip=Tip("{0}\n{1} × {2} = {3}", self.entry_names, *map(numbers, (a, b, products))),
        )
        ellipses, *markers = self.landmarks()
        layers: list[Layer] = [backdrop(self.plot), ellipses]
        for name, bag in [("ghosts", other), ("first-ghosts", one)]:
            ghost = self._ghost(bag)
            radii = _gmm.ELLIPSE_SIGMAS * np.sqrt(ghost.variances)
            links = centre_links(range(self.K))
            layers.append(
                Ellipses(name, ghost.means, radii, colour=bag.kind, dashed=True, link=links)
            )
        return Frame(
            f"The dot product of two bags' vectors is the Fisher kernel: here {number(total)}, so "
            f"on the whole these two pull in {'the same' if total > 0 else 'opposite'} directions.",
            rf"k(A, B) = v_A \cdot v_B = {terms} + \ldots = {{{tex(total)}}}",
            [plane(self.plot, "The ghosts of both bags", *layers, *markers), panel],
            [
                *centre_legend(self.K, "Gaussian"),
                *(LegendItem(f"ghosts of {bag.name}", "dashed", bag.kind) for bag in (one, other)),
            ],
        )
