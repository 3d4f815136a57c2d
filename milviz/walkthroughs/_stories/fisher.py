"""miFV: how a bag pulls at each Gaussian becomes its vector."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from milviz._types import Floats, Mask, Seed
from milviz._words import cleaned, count, number, numbers, subscript, tex, tex_term, tex_vector
from milviz.drawing import RIGHT, Axis, Frame, Layer, LazyFrame, Panel, Segments, Texts, Tip, extent
from milviz.fitting import FISHER_BLOCKS, FisherEncoding, embedding_steps, fit_svms, kept_entries
from milviz.maths import mifv
from milviz.maths.fisher import pulled
from milviz.maths.gmm import Mixture, e_step
from milviz.walkthroughs._parts.charts import bars, centre_look, round_up
from milviz.walkthroughs._parts.overview import Stages, overview
from milviz.walkthroughs._parts.plane import (
    backdrop,
    bag_tip,
    legend_entry,
    plane,
    spotlight,
    unlisted,
)
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._parts.sum_frames import Level, SumFrames
from milviz.walkthroughs._run import CloseUp, PreparedBags
from milviz.walkthroughs._run.controls import C_SLIDER, ROOT, START, UNIT_LENGTH, Control
from milviz.walkthroughs._run.method import VECTORS, Method
from milviz.walkthroughs._stories import gmm

_FLAT_ENTRIES = ("π{}", "μ{} →", "μ{} ↑", "σ{} →", "σ{} ↑")
# What a flat bag wants, by block and feature: if the entry is negative, and if it is positive.
_WISHES = {
    "mu": [("left", "right"), ("down", "up")],
    "sigma": [("narrower", "wider"), ("flatter", "taller")],
}


_BLOCKS = Control(
    "blocks",
    "blocks",
    "toggles",
    "Vector",
    ("pull-{}", "one-point"),
    {"w": "π", "mu": "μ", "sigma": "σ"},
)


def _checked_blocks(_: str, blocks: Any) -> list[str]:
    kept_entries(blocks, 2)
    return [block for block in FISHER_BLOCKS if block in blocks]


@Method(
    own_controls=(gmm.COMPONENTS, START, _BLOCKS, ROOT, UNIT_LENGTH, C_SLIDER),
    landmarks=gmm.Gaussians(),
    family=VECTORS,
    question="How would this bag change the mixture?",
    checks={"blocks": _checked_blocks},
)
def fisher(
    data: PreparedBags,
    n_components: int = 2,
    *,
    C: float = 1.0,
    blocks: Sequence[str] = FISHER_BLOCKS,
    root: bool = True,
    unit_length: bool = True,
    start: Any = None,
    max_iter: int = 100,
    random_state: Seed = 0,
) -> Story:
    """miFV from EM to a prediction.

    `blocks` keeps some of "w", "mu" and "sigma". `start` and `max_iter` are as in `gmm`.
    """
    run = gmm.EMRun(data, n_components, start, max_iter, random_state)
    kept = kept_entries(blocks, data.n_features)
    steps = embedding_steps(root, unit_length, kept, gmm=lambda *_: run.state, svm=fit_svms)
    mixture, weights = mifv.train(data.bags, data.positive, C=C, step=steps)
    shown = FisherFrames(data, FisherEncoding(mixture, kept, root, unit_length), weights, C)
    given = None if start is None and max_iter == 100 else run.state
    return Story(
        "miFV",
        [*run.frames(most_rounds=1), *shown.frames(), overview(shown)],
        f"pull-{shown.kinds[-1]}",
        shown.trained,
        settings={"n_components": run.K, "mixture": given, "max_instances": None},
        drawn={"mixture": run.state},
        warning=run.warning,
    )


def _scaled(value: float, weight: float) -> str:
    return rf"{{{tex(value * weight**0.5)}}} / \sqrt{{{tex(weight, 3)}}} \approx {{{tex(value)}}}"


class FisherFrames(SumFrames):
    learnt = "Gaussians"

    def __init__(
        self, data: PreparedBags, encoding: FisherEncoding, weights: Floats, C: float
    ) -> None:
        super().__init__(data, encoding, weights, C)
        self.mixture = self.state = encoding.mixture
        self.K, self.d = self.mixture.means.shape
        self.kept = np.tile(encoding.kept, self.K)
        self.kinds = [
            block for block in FISHER_BLOCKS if self.kept[self._entries_of([block])].all()
        ]
        ks, entries = [subscript(k + 1) for k in range(self.K)], np.arange(encoding.length)
        self.entry_centres = entries // (1 + 2 * self.d)
        self.entry_names = [entry.format(k) for k in ks for entry in _FLAT_ENTRIES]
        self.entry_features = [name for k in ks for name in [f"π{k}", *data.feature_names * 2]]
        self.centres = {f"mean {k + 1}": mean for k, mean in enumerate(self.mixture.means)}
        self.blocks = {"π": entries[:: 1 + 2 * self.d]}
        for k, own in zip(ks, entries.reshape(self.K, -1), strict=True):
            self.blocks |= {f"μ{k}": own[1 : 1 + self.d], f"σ{k}": own[1 + self.d :]}

    def frames(self) -> list[LazyFrame]:
        encoding = [self._one_bag(), *map(self._pull, self.kinds), self._other_bag()]
        return [*encoding, self._kernel(), *self.normalising(), *self.classifying()]

    @property
    def stages(self) -> Stages:
        return self.sum_stages("Gaussian", "Summed pulls", "one-bag", f"pull-{self.kinds[0]}")

    def members(self, bag: CloseUp) -> Mask:
        return np.asarray(e_step(bag.points, self.mixture)[0] >= 0.1)

    def landmarks(self) -> list[Layer]:
        ellipses, markers = gmm.gaussian_marks(self.data, self.mixture, 7)
        return [unlisted(ellipses), *markers]

    def picture(self, bag: CloseUp, level: Level) -> Panel:
        return self._plane(bag, self.kept)

    def _entries_of(self, blocks: Sequence[str]) -> Mask:
        return np.tile(kept_entries(blocks, self.d), self.K)

    def _ghost(self, bag: CloseUp, entries: Mask | bool = True) -> Mixture:
        return pulled(self.mixture, self.vector(bag, "sum") * entries, 1 / len(bag.instances))

    def _ghost_marks(self, bag: CloseUp, entries: Mask) -> tuple[list[Layer], list[Layer]]:
        """Those that go under the Gaussians' centres, and those that go over them."""
        ks, ghost, means = np.arange(self.K), self._ghost(bag, entries), self.mixture.means
        style, legend = centre_look(ks), legend_entry("ghost: this bag's pull", "dashed", "soft")
        ghosts = gmm.outlines("ghosts", ghost, dashed=True, legend=legend)
        under = [ghosts, Segments("shifts", means, ghost.means, width=3, arrow=True, **style)]
        if not entries[0] or self.K > 4:
            return under, []
        words = np.where(ghost.weights > self.mixture.weights, "heavier", "lighter")
        words = np.where(np.isclose(ghost.weights, self.mixture.weights, rtol=0.01), "", words)
        view = self.data.view
        both = [view.shown(ghosts), view.shown(gmm.outlines("solid", self.mixture))]
        lowest = extent(both)[:, 1].reshape(-1, self.K).min(axis=0)
        below = view.moved(means, np.column_stack([view.place(means)[:, 0], lowest]))
        return under, [Texts("weights", below, words, dy=10, bold=True, halo=True, **style)]

    def _instances(self, bag: CloseUp) -> Layer:
        posteriors = e_step(bag.points, self.mixture)[0]
        line, columns = gmm.posterior_lines(posteriors)
        rows, ks = np.arange(len(posteriors)), posteriors.argmax(axis=1)
        u = (bag.points - self.mixture.means[ks]) / np.sqrt(self.mixture.variances[ks])
        terms = self.encoding.terms(bag.points).reshape(len(rows), self.K, -1)[rows, ks]
        details = list(map(self._working, ks, u, terms))
        tip = bag_tip(bag, f"{line}\n{{{self.K}}}", *columns, details)
        return spotlight(bag, size=4.6, link=gmm.soft_links(bag, posteriors), tip=tip)

    def _working(self, gaussian: int, u: Floats, term: Floats) -> str:
        """How one instance pulls at the Gaussian that has most of it."""
        k = subscript(gaussian + 1)
        if not self.data.is_flat:
            return f"u = (x − μ{k}) / σ{k} has the length {number(float(np.linalg.norm(u)))}"
        adds = "adds {} to π{k}, ({}, {}) to μ{k}, ({}, {}) to σ{k}".format(*numbers(term), k=k)
        return f"u = (x − μ{k}) / σ{k} = ({', '.join(numbers(u))})\n{adds}"

    def _plane(self, bag: CloseUp, entries: Mask) -> Panel:
        ellipses, *markers = self.landmarks()
        under, over = self._ghost_marks(bag, entries)
        layers = [backdrop(self.data), ellipses, *under, self._instances(bag), *markers, *over]
        whole = gmm.outlines("room", self._ghost(bag), opacity=0)  # one view for all three pulls
        return plane(self.data, f"{bag.title} pulls the mixture", *layers, whole, zoom=True)

    @frame("Encode", "one-bag")
    def _one_bag(self) -> Frame:
        focus = self.data.focus
        return Frame(
            "The dashed ghosts show how each Gaussian would change to fit the "
            f"{count(len(focus.instances), 'instance')} of {focus.name} better. Which bars will "
            "be positive?",
            rf"v \propto \nabla \, \log p(X), \qquad \text{{length}} = K \cdot (1 + d + d) = "
            rf"{self.K} \cdot {1 + 2 * self.d} = {self.encoding.length}",
            [self._plane(focus, self.kept), self.bars(focus, "sum", summed=False)],
        )

    @frame("Encode", "pull-{}")
    def _pull(self, block: str) -> Frame:
        focus, own = self.data.focus, self._entries_of([block])
        so_far = self._entries_of(self.kinds[: self.kinds.index(block) + 1])
        vector = self.vector(focus, "sum").round(9)
        largest = int(np.argmax(np.where(own, np.abs(vector), -1)))
        caption, formula = self._explain(focus, block, largest, float(vector[largest]))
        return Frame(
            caption,
            formula,
            [self._plane(focus, so_far), self.bars(focus, "sum", summed=so_far, dotted=own)],
        )

    def _explain(self, bag: CloseUp, block: str, entry: int, value: float) -> tuple[str, str]:
        """The caption and formula for the largest entry of a block."""
        k, place = divmod(entry, 1 + 2 * self.d)
        w, n, gaussian = self.mixture.weights[k], f"{{{k + 1}}}", f"Gaussian {k + 1}"
        if block == "w":
            got, due = e_step(bag.instances, self.mixture)[0][:, k].sum(), len(bag.instances) * w
            got = round(got, 4)
            wish = "heavier" if value > 0.005 else "lighter" if value < -0.005 else "as it is"
            return (
                f"{gaussian} gets {number(got)} of this bag's instances, and its weight predicts "
                f"{number(due)}. So the bag wants it {wish}.",
                rf"f_{{\pi_{n}}} = \sum (g - \pi_{n}) / \sqrt{{\pi_{n}}} \approx "
                rf"({tex(got)} - {tex(due)}) / \sqrt{{{tex(w, 3)}}} \approx {{{tex(value)}}}",
            )
        wish = self._wish(block, (place - 1) % self.d, value)
        if block == "mu":
            return (
                "Each instance pulls the means of its Gaussians towards itself. The strongest "
                f"pull takes {gaussian} {wish}.",
                rf"f_{{\mu_{n}}} = \sum g \, u / \sqrt{{\pi_{n}}} \approx "
                rf"{_scaled(value, w)}, \qquad u = (x - \mu_{n}) / \sigma_{n}",
            )
        return (
            "Far instances stretch a Gaussian, and near ones squeeze it. Most of all, this bag "
            f"wants {gaussian} {wish}.",
            rf"f_{{\sigma_{n}}} = \sum g \, (u^2 - 1) / \sqrt{{2 \pi_{n}}} \approx "
            + _scaled(value, 2 * w),
        )

    def _wish(self, block: str, feature: int, value: float) -> str:
        if self.data.is_flat:
            less, more = _WISHES[block][feature]
            return more if value > 0 else less
        less, more = ("lower", "higher") if block == "mu" else ("narrower", "wider")
        return f"{more if value > 0 else less} in {self.data.feature_names[feature]}"

    @frame("Encode", "other-bag")
    def _other_bag(self) -> Frame:
        other = self.data.other_bag
        return Frame(
            f"For comparison, {other.name} is {other.kind}: the Gaussians are the same, but it "
            "has its own pulls, and so its own ghosts and bars.",
            rf"v = {tex_vector(self.vector(other, 'sum'), 10)}",
            [self._plane(other, self.kept), self.bars(other, "sum")],
        )

    @frame("Encode", "kernel")
    def _kernel(self) -> Frame:
        one, other = self.data.focus, self.data.other_bag
        a, b = (np.array(cleaned(self.vector(bag, "sum"))) for bag in (one, other))
        products = a * b
        total, reach = products.sum(), round_up(1.04 * np.abs(products).max())
        largest = np.argsort(-np.abs(products))[:3]
        terms = " + ".join(rf"{tex_term(a[i])} \cdot {tex_term(b[i])}" for i in largest)
        title = f"{one.title} times {other.name}, entry by entry"
        if self.data.is_flat:
            axis = Axis(-reach, reach, "← they disagree, they agree →", room=40)
            tip = Tip("{0}\n{1} × {2} ≈ {3}", self.entry_names, *map(numbers, (a, b, products)))
            look = centre_look(self.entry_centres)
            panel = bars("vector", title, RIGHT, axis, products, self.entry_names, tip=tip, **look)
        else:
            panel = self.long_vector(title, RIGHT, products, np.abs(products).max())
        ellipses, *markers = self.landmarks()
        layers: list[Layer] = [backdrop(self.data), ellipses]
        for name, bag in [("ghosts", other), ("first-ghosts", one)]:
            legend = legend_entry(f"ghosts of {bag.name}", "dashed", bag.kind)
            ghost = self._ghost(bag)
            layers.append(gmm.outlines(name, ghost, colour=bag.kind, dashed=True, legend=legend))
        return Frame(
            f"The dot product of two bags' vectors is the Fisher kernel: here {number(total)}, so "
            f"overall these two pull in {'the same' if total > 0 else 'opposite'} directions.",
            rf"k(A, B) = v_A \cdot v_B \approx {terms} + \ldots \approx {{{tex(total)}}}",
            [plane(self.data, "The ghosts of both bags", *layers, *markers), panel],
        )
