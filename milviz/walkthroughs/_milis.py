"""MILIS: prototypes hop from instance to instance while the objective falls."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from milviz._numerics import squared_distances
from milviz._palette import label_colours
from milviz._types import Floats, Indices
from milviz._words import count, number, numbers, precise, shortened, tex
from milviz.drawing import (
    INNER,
    RIGHT,
    Frame,
    Layer,
    LazyFrame,
    LegendItem,
    Panel,
    Segments,
    Slot,
    Texts,
)
from milviz.walkthroughs import _milis_panels as panels
from milviz.walkthroughs import _plane
from milviz.walkthroughs._bag_list import all_bags, bag_list_by_label
from milviz.walkthroughs._classifier_frames import ClassifierFrames
from milviz.walkthroughs._density import (
    PROTOTYPE_LEGEND,
    DensityRun,
    prototype_marks,
    witness_count,
)
from milviz.walkthroughs._milis_run import MilisRun, Snapshot
from milviz.walkthroughs._patch_frames import prototype_patches
from milviz.walkthroughs._plane import bag_legend, bag_links, plane
from milviz.walkthroughs._plotted import CloseUp, PlottedData
from milviz.walkthroughs._trained_svm import TrainedSVM
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough, estimator_of

_LEGEND = (*PROTOTYPE_LEGEND, LegendItem("similar", "area", panels.MATRIX_COLOUR))
_MOVE_LEGEND = LegendItem("move", "arrow")


def milis(
    data: Any = None,
    gamma: float | str = "scale",
    beta: float | str = "scale",
    C: float = 10.0,
    *,
    max_iter: int = 20,
    start: Any = None,
    bag: int | None = None,
    reveal: bool = False,
    unseen: Any = None,
) -> Walkthrough:
    """MILIS from its first prototypes to a prediction. The parameters are those of `MILIS`.

    The longest and the most gainful moves get frames of their own; the rest are folded.
    """
    plot = PlottedData.of("milis", data, bag, reveal, unseen)
    density = DensityRun(plot, beta, squared=False)
    first = density.density.first_prototypes(start)
    shown = _MilisFrames(MilisRun(plot, density.training, first, gamma, C, max_iter))
    frames = [LazyFrame("Start", "bags", partial(all_bags, plot), first)]
    if start is None:
        frames.append(LazyFrame("Start", "prototypes", density.all_prototypes, first))
    elif callable(start):
        frames.append(LazyFrame("Start", "prototypes", shown.chosen_by_the_user, first))
    settings = {"gamma": gamma, "beta": beta, "C": C, "max_iter": max_iter, "start": start}
    return MethodWalkthrough(
        "MILIS",
        plot,
        frames + shown.frames(),
        shown.headline,
        warning=shown.warning or density.warning * (start is None),
        svm=lambda: shown.svm,
        model=estimator_of("milis", plot, {"start": first}, **settings),
        scales={"beta": density.scale, "gamma": partial(density.training.gamma, "scale")},
    )


class _MilisFrames(ClassifierFrames):
    learnt = "prototypes"

    def __init__(self, run: MilisRun) -> None:
        super().__init__(run.plot, run.model.encodings[0], run.C)
        self.run, self.svm = run, TrainedSVM(run.plot, run.model, self.C)

    @property
    def warning(self) -> str:
        values = self.run.similarities(self.run.start)
        if values.min() > 0.95:
            return "γ is so small that every bag is similar to every prototype."
        if values.sum() - len(values) < 0.01 * len(values):
            return "γ is so large that each bag is similar only to its own prototype."
        return ""

    @property
    def headline(self) -> str:
        hops = [snapshot for snapshot in self.run.snapshots if snapshot.kind == "move"]
        best = max(hops, key=lambda snapshot: self.run.reach(snapshot.moves[0]), default=None)
        return f"hop-{best.iteration}-{best.bags.start}" if best else "result"

    def frames(self) -> list[LazyFrame]:
        run = self.run
        frames = [
            LazyFrame("Similarity", "one-bag", self._one_bag, run.start),
            LazyFrame("Similarity", "matrix", self._matrix, run.start),
        ]
        for before, snapshot in zip(
            [run.snapshots[0], *run.snapshots], run.snapshots, strict=False
        ):
            at = f"{snapshot.iteration}-{snapshot.bags.start}"
            if snapshot.kind == "move":
                draw = partial(self._candidates, before, snapshot)
                frames.append(
                    LazyFrame("Train and move", f"candidates-{at}", draw, before.prototypes)
                )
            name, show = {
                "train": (f"train-{snapshot.iteration}", self._train),
                "move": (f"hop-{at}", self._hop),
                "fold": (f"others-{at}", self._fold),
            }[snapshot.kind]
            name = "result" if snapshot is run.snapshots[-1] else name
            frames.append(
                LazyFrame("Train and move", name, partial(show, snapshot), snapshot.prototypes)
            )
        frames += prototype_patches(self.plot, run.final.prototypes)
        return [*frames, *self.classifying(run.final.prototypes)]

    def chosen_by_the_user(self) -> Frame:
        plot, start = self.plot, self.run.start
        chosen = np.arange(len(plot.points)) == (plot.bags.offsets[:-1] + start)[plot.bags.owners]
        rows = bag_list_by_label(plot, opacity=np.where(chosen, 1, 0.2))
        return Frame(
            "Your rule picks one instance from each bag as its first prototype.",
            rf"{len(start)}\text{{ prototypes}}" + witness_count(plot, start),
            [self._plane("The first prototypes", start), rows],
            PROTOTYPE_LEGEND,
        )

    def landmarks(self) -> list[Layer]:
        return [prototype_marks(self.plot, self.run.final.prototypes, size=4.5)]

    def encoded(self, bag: CloseUp) -> tuple[Panel, Panel, Sequence[LegendItem]]:
        return self._compared(bag, self.run.final.prototypes, INNER)

    def _xy(self, prototypes: Indices) -> Floats:
        return np.take(self.plot.points, self.plot.bags.offsets[:-1] + prototypes, axis=0)

    def _compared(
        self, bag: CloseUp, prototypes: Indices, slot: Slot
    ) -> tuple[Panel, Panel, Sequence[LegendItem]]:
        plot, xy, listed = self.plot, self._xy(prototypes), self.plot.listed
        squared = squared_distances(xy, bag.instances)
        reaches = Segments(
            "reaches",
            xy[listed],
            bag.instances[squared.argmin(axis=1)][listed],
            key=listed,
            colour=label_colours(plot.positive[listed]),
            opacity=0.7,
            link=bag_links(listed),
        )
        served = [bag_links(listed[squared.argmin(axis=1)[listed] == i]) for i in bag.drawn]
        links = bag.links([" ".join([*own, bag.link]) for own in served])
        instances = _plane.spotlight(bag, colour="ink", shape="spark", size=4.6, link=links)
        marks = prototype_marks(plot, prototypes, size=4, outline="paper")
        title = f"{bag.title} and the prototypes"
        left = plane(plot, title, _plane.backdrop(plot), reaches, marks, instances)
        title = f"The vector of {bag.name}" if slot == RIGHT else "Its vector"
        right = panels.similarity_bars(plot, slot, title, squared.min(axis=1), self.run.gamma)
        legend = [*PROTOTYPE_LEGEND, LegendItem("to the nearest instance", "line", "soft")]
        is_named = slot == RIGHT or bag.index is not None
        return left, right, [*[LegendItem(bag.name, "spark")] * is_named, *legend]

    def _one_bag(self) -> Frame:
        focus, run = self.plot.focus, self.run
        left, right, legend = self._compared(focus, run.start, RIGHT)
        squared = squared_distances(self._xy(run.start), focus.instances).min(axis=1)
        nearest = float(np.sqrt(np.sort(squared)[len(squared) // 2]))
        return Frame(
            f"{focus.title} becomes {count(len(squared), 'number')}, one for each prototype: "
            "near 1 if it has an instance close to that prototype, and near 0 if not.",
            r"s(B, p) = \exp(-\gamma \min \|x - p\|^2), \qquad \text{for example }\ "
            rf"\exp(-{tex(run.gamma, 3)} \cdot ({tex(nearest, 3)})^2) \approx "
            + tex(round(np.exp(-run.gamma * nearest**2), 5)),
            [left, right],
            legend,
        )

    def _matrix(self) -> Frame:
        n = len(self.plot.bags)
        return Frame(
            "All bags together make a matrix, with a row for each bag and a column for each "
            "prototype; a useful column is strong for one class only.",
            rf"z_i = [\, s(B_i, p_1), \ldots, s(B_i, p_{{{n}}}) \,], \qquad i = 1, \ldots, {n}",
            [
                self._plane("The prototypes", self.run.start),
                panels.matrix(self.run, self.run.start, []),
            ],
            _LEGEND,
        )

    def _plane(self, title: str, prototypes: Indices, *extras: Layer, faint: bool = False) -> Panel:
        size = 2.6 if len(self.plot.points) > 200 else 3.6
        pool = _plane.pool_by_label(self.plot, opacity=0.12 if faint else 0.38, size=size)
        look = {"size": 2 * size, "opacity": 0.25 if faint else 1, "outline": "paper"}
        return plane(
            self.plot, title, pool, prototype_marks(self.plot, prototypes, **look), *extras
        )

    def _right(
        self, snapshot: Snapshot, marked: list[int], beside: Panel | None = None
    ) -> list[Panel]:
        return [
            panels.matrix(self.run, snapshot.prototypes, marked, snapshot.weights),
            beside or panels.scores(self.run, snapshot),
            *panels.progress(self.run, snapshot),
        ]

    def _objective(self, snapshot: Snapshot) -> str:
        q, w = self.run.objectives[snapshot.n_past - 1], snapshot.weights
        return (
            rf"Q = \frac{{1}}{{2}} \|w\|^2 + C \cdot \text{{loss}} \approx {tex(w @ w / 2, 4)} + "
            rf"{tex(self.C)} \cdot {tex((q - w @ w / 2) / self.C, 3)} \approx {tex(q, 4)}"
        )

    def _train(self, snapshot: Snapshot) -> Frame:
        run, q = self.run, precise(self.run.objectives[snapshot.n_past - 1])
        is_last = snapshot is run.snapshots[-1]
        if not snapshot.iteration:
            fixed = "pinned" if is_last else "held still"
            caption = (
                f"With the prototypes {fixed}, an SVM learns from the rows: its objective is {q}."
            )
        elif is_last:
            why = "No prototype moved, so MILIS stops" if run.converged else "MILIS is stopped"
            caption = (
                f"{why} after {count(snapshot.iteration, 'round')}, having brought Q from "
                f"{precise(run.objectives[0])} to {q}."
            )
        else:
            caption = f"The SVM is trained again on the new columns, which brings Q to {q}."
        return Frame(
            caption,
            self._objective(snapshot) + witness_count(self.plot, snapshot.prototypes),
            [
                self._plane("The result" if is_last else "Train", snapshot.prototypes),
                *self._right(snapshot, []),
            ],
            _LEGEND,
        )

    def _arrows(self, snapshot: Snapshot, width: float) -> Segments:
        moves = [move for move in snapshot.moves if move.bag in self.plot.listed]
        rows = self.plot.bags.offsets[[move.bag for move in moves]]
        tails, heads = (
            self.plot.points[rows + np.array([getattr(move, end) for move in moves], int)]
            for end in ("previous", "position")
        )
        keys = [f"{snapshot.iteration}-{move.bag}" for move in moves]
        links = bag_links([move.bag for move in moves])
        return Segments("moves", tails, heads, key=keys, width=width, arrow=True, link=links)

    def _candidates(self, before: Snapshot, snapshot: Snapshot) -> Frame:
        """It asks, so it must not show the candidates' losses yet."""
        move = snapshot.moves[0]
        bag = self.plot.close_up(move.bag)
        marks = _plane.spotlight(bag), _plane.chosen_ring(bag.instances[move.previous], move.bag)
        left = self._plane(f"The candidates of {bag.name}", before.prototypes, *marks, faint=True)
        return Frame(
            f"With the SVM held still, {bag.name} tries each of its "
            f"{count(len(move.losses), 'instance')} as prototype: which will give the least loss, "
            "summed over all bags?",
            r"\text{loss} = \sum \max(0,\, 1 - y f)^2, \qquad "
            rf"\text{{now }} {tex(move.losses[move.previous])}",
            [left, *self._right(before, [move.bag])],
            [bag_legend(bag), LegendItem("its prototype", "box"), _LEGEND[-1]],
        )

    def _hop(self, snapshot: Snapshot) -> Frame:
        move = snapshot.moves[0]
        bag, ends = self.plot.close_up(move.bag), [move.previous, move.position]
        found = bag.witnesses is not None and bag.witnesses[move.position]
        tip = _plane.bag_tip(bag, "\ntotal loss as prototype: {3}", numbers(move.losses[bag.drawn]))
        xy = bag.instances[ends]
        apart = [-21, 21] if xy[1, 1] < xy[0, 1] else [21, -21]
        layers = [
            self._arrows(snapshot, width=3),
            _plane.spotlight(bag, tip=tip),
            _plane.chosen_ring(xy[1], move.bag),
            Texts("losses", xy, numbers(move.losses[ends]), dy=apart, bold=True, halo=True),
        ]
        losses = panels.losses(bag, move, np.union1d(bag.drawn, ends))
        return Frame(
            f"The prototype of {bag.name} hops to {'a witness' if found else 'the best one'}: "
            f"one column of the matrix changes, and Q falls by about {number(move.gain)}.",
            r"f \leftarrow f + w_j \, (z_j^{\text{new}} - z_j), \qquad "
            + self._objective(snapshot),
            [
                self._plane("A prototype hops", snapshot.prototypes, *layers, faint=True),
                *self._right(snapshot, [move.bag], losses),
            ],
            [bag_legend(bag), LegendItem("its prototype", "box"), _MOVE_LEGEND, _LEGEND[-1]],
        )

    def _fold(self, snapshot: Snapshot) -> Frame:
        first, last = (shortened(self.plot.train.bag_ids[snapshot.bags[end]]) for end in (0, -1))
        moved, gain = len(snapshot.moves), sum(move.gain for move in snapshot.moves)
        worth = f"takes {number(gain) if gain >= 1e-6 else 'a trifle'} off Q"
        if len(snapshot.bags) == 1:
            what = f"makes a small move, which {worth}" if moved else "stays where it is"
            caption = f"Round {snapshot.iteration}: the prototype of bag {first} {what}."
        else:
            movers = f"{count(moved, 'prototype')} {'moves' if moved == 1 else 'move'}"
            what = f"{movers}, which {worth}" if moved else "every prototype stays"
            caption = f"Round {snapshot.iteration}: bags {first} to {last} take turns, and {what}."
        title, marked = f"Round {snapshot.iteration}", [move.bag for move in snapshot.moves]
        return Frame(
            caption,
            self._objective(snapshot),
            [
                self._plane(title, snapshot.prototypes, self._arrows(snapshot, 1.4)),
                *self._right(snapshot, marked),
            ],
            [*_LEGEND, _MOVE_LEGEND],
        )
