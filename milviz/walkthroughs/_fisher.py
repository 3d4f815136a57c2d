"""miFV: how a bag pulls at each Gaussian becomes its vector."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from milviz._types import Mask, Seed
from milviz._words import cleaned, count, number, numbers, subscript, tex, tex_term, tex_vector
from milviz.drawing import (
    RIGHT,
    Axis,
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
from milviz.walkthroughs._charts import bars, centre_look, round_up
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


def _scaled(value: float, weight: float) -> str:
    return rf"{{{tex(value * weight**0.5)}}} / \sqrt{{{tex(weight, 3)}}} \approx {{{tex(value)}}}"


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
        style, ghosts = centre_look(ks), _gmm.outlines("ghosts", ghost, dashed=True)
        under = [ghosts, Segments("shifts", means, ghost.means, width=3, arrow=True, **style)]
        if not entries[0] or self.K > 4:
            return under, []
        words = np.where(ghost.weights > self.mixture.weights, "heavier", "lighter")
        words = np.where(np.isclose(ghost.weights, self.mixture.weights, rtol=0.01), "", words)
        lowest = means[:, 1] - _gmm.ELLIPSE_SIGMAS * np.sqrt(self.mixture.variances[:, 1])
        below = np.column_stack([means[:, 0], np.minimum(lowest, (ghosts.xy - ghosts.radii)[:, 1])])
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

    def _plane(self, bag: CloseUp, entries: Mask) -> Panel:
        ellipses, *markers = self.landmarks()
        under, over = self._ghost_marks(bag, entries)
        layers = [backdrop(self.plot), ellipses, *under, self._instances(bag), *markers, *over]
        whole = _gmm.outlines("room", self._ghost(bag), opacity=0)  # one view for all three pulls
        return plane(self.plot, f"{bag.title} pulls the mixture", *layers, whole, zoom=True)

    def _one_bag(self) -> Frame:
        focus = self.plot.focus
        return Frame(
            f"Now take one bag: the dashed ghosts show how each Gaussian would change to suit the "
            f"{count(len(focus.instances), 'instance')} of {focus.name} better, so which bars "
            "will be positive?",
            rf"v \propto \nabla \, \log p(X), \qquad \text{{length}} = K \cdot (1 + d + d) = "
            rf"{self.K} \cdot 5 = {5 * self.K}",
            [self._plane(focus, self.kept), self.bars(focus, "sum", summed=False)],
            [bag_legend(focus), *self._legend()],
        )

    def _pull(self, block: str) -> Frame:
        focus, own = self.plot.focus, self._entries_of([block])
        so_far = self._entries_of(self.blocks[: self.blocks.index(block) + 1])
        vector = self.vector(focus, "sum").round(9)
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
            got = round(got, 4)
            wish = "heavier" if value > 0.005 else "lighter" if value < -0.005 else "as it is"
            return (
                f"Weight: {gaussian} gets {number(got)} of this bag's instances where it expects "
                f"{number(due)}, so the bag wants it {wish}.",
                rf"f_{{w_{n}}} = \sum (g - w_{n}) / \sqrt{{w_{n}}} \approx "
                rf"({tex(got)} - {tex(due)}) / \sqrt{{{tex(w, 3)}}} \approx {{{tex(value)}}}",
            )
        up = entry in (2, 4)
        if entry <= 2:
            way = (("left", "right"), ("down", "up"))[up][value > 0]
            return (
                "Mean: each instance tugs the Gaussians that share it towards itself, and the "
                f"strongest pull takes {gaussian} {way}.",
                rf"f_{{\mu_{n}}} = \sum g \, u / \sqrt{{w_{n}}} \approx "
                rf"{_scaled(value, w)}, \qquad u = (x - \mu_{n}) / \sigma_{n}",
            )
        shape = (("narrower", "wider"), ("flatter", "taller"))[up][value > 0]
        return (
            "Width: instances far from a mean stretch its Gaussian and near ones squeeze it, and "
            f"most of all this bag wants {gaussian} {shape}.",
            rf"f_{{\sigma_{n}}} = \sum g \, (u^2 - 1) / \sqrt{{2 w_{n}}} \approx "
            + _scaled(value, 2 * w),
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
        a, b = (np.array(cleaned(self.vector(bag, "sum"))) for bag in (one, other))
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
            tip=Tip("{0}\n{1} × {2} ≈ {3}", self.entry_names, *map(numbers, (a, b, products))),
            **centre_look(self.entry_centres),
        )
        ellipses, *markers = self.landmarks()
        layers: list[Layer] = [backdrop(self.plot), ellipses]
        for name, bag in [("ghosts", other), ("first-ghosts", one)]:
            layers.append(_gmm.outlines(name, self._ghost(bag), colour=bag.kind, dashed=True))
        return Frame(
            f"The dot product of two bags' vectors is the Fisher kernel: here {number(total)}, so "
            f"on the whole these two pull in {'the same' if total > 0 else 'opposite'} directions.",
            rf"k(A, B) = v_A \cdot v_B \approx {terms} + \ldots \approx {{{tex(total)}}}",
            [plane(self.plot, "The ghosts of both bags", *layers, *markers), panel],
            [
                *centre_legend(self.K, "Gaussian"),
                *(LegendItem(f"ghosts of {bag.name}", "dashed", bag.kind) for bag in (one, other)),
            ],
        )
