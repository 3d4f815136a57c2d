"""MILIS: prototypes hop from instance to instance while the objective falls."""

from functools import partial
from typing import Any

import numpy as np

from milviz._numerics import squared_distances
from milviz._palette import label_colours
from milviz._parameters import whole_number
from milviz._types import Floats, Indices
from milviz._words import count, number, numbers, precise, tex
from milviz.drawing import INNER, RIGHT, Frame, Layer, LazyFrame, Panel, Segments, Slot, Texts
from milviz.walkthroughs._parts import plane as marks
from milviz.walkthroughs._parts.bag_list import all_bags, bag_list_by_label
from milviz.walkthroughs._parts.patch_frames import prototype_patches
from milviz.walkthroughs._parts.plane import bag_links, legend_entry, plane
from milviz.walkthroughs._parts.rounds import RoundFrame, named_frames
from milviz.walkthroughs._parts.story import Story, estimator_of, frame
from milviz.walkthroughs._parts.svm_frames import SvmFrames
from milviz.walkthroughs._parts.thumbnails import picture_noun
from milviz.walkthroughs._run.close_up import CloseUp
from milviz.walkthroughs._run.controls import BETA, C_SLIDER, GAMMA
from milviz.walkthroughs._run.method import LIKENESS, Gallery, Landmarks, Method
from milviz.walkthroughs._run.prepared import PreparedBags
from milviz.walkthroughs._run.trained import TrainedSVM
from milviz.walkthroughs._stories import milis_panels as panels
from milviz.walkthroughs._stories.density import DensityRun, prototype_marks, witness_count
from milviz.walkthroughs._stories.milis_run import MilisRun, Snapshot


class Prototypes(Landmarks):
    hint = "Click an instance to make it its bag's prototype, or drag it."
    depend_on, first_frame, are_instances = ("beta",), "train-0", True

    def checked(self, name: str, start: Any, n_features: int | None = None) -> Any:
        if callable(start):
            return start
        return [whole_number(f"Each of {name}", at, minimum=0) for at in np.ravel(start)]

    def moved(self, data: PreparedBags, shown: Any, handle: str, key: int, to: Floats) -> Any:
        prototypes, bag = np.array(shown), data.bags.owner(key)
        prototypes[bag] = key - data.bags.offsets[bag]
        return prototypes


@Method(
    "MILIS",
    "MILIS",
    scene="decoy",
    own_controls=(GAMMA, BETA, C_SLIDER),
    opens_on="result",
    most_instances=7000,
    landmarks=Prototypes(),
    gallery=Gallery(
        LIKENESS,
        "Can the classifier correct a bad guess?",
        "Step back to each hop of a prototype. Which of them land on a witness?",
    ),
)
def milis(
    data: PreparedBags,
    gamma: float | str = "scale",
    beta: float | str = "scale",
    C: float = 10.0,
    *,
    max_iter: int = 20,
    start: Any = None,
) -> Story:
    """MILIS from its first prototypes to a prediction. The parameters are those of `MILIS`.

    The longest and the most gainful moves get frames of their own; the rest are folded.
    """
    if np.ndim(start) == 1 and len(start) == len(data.bags) + len(data.given.set_aside):
        start = np.delete(start, np.array(data.given.set_aside, int)).tolist()
    density = DensityRun(data, beta, squared=False)
    run = MilisRun(data, density.training, density.density, start, gamma, C, max_iter)
    shown, first = _MilisFrames(run), run.start
    opening, warning = [all_bags(data)], shown.warning
    if start is None:
        opening.append(density.all_prototypes())
        warning = warning or density.warning
    elif callable(start):
        opening.append(shown.chosen_by_the_user())
    opening = [one._replace(phase="Start") for one in opening] + [shown.one_bag(), shown.matrix()]
    settings = {"gamma": gamma, "beta": beta, "C": C, "max_iter": max_iter, "start": start}
    return Story(
        "MILIS",
        [one._replace(state=first) for one in opening] + shown.frames(),
        shown.headline,
        estimator_of(data, {"start": first}, **settings),
        shown.trained,
        warning=warning,
        misfit=shown.trained.misfit,
        scales={"beta": density.scale, "gamma": partial(density.training.gamma, "scale")},
    )


class _MilisFrames(SvmFrames):
    learnt = "prototypes"

    def __init__(self, run: MilisRun) -> None:
        super().__init__(TrainedSVM(run.data, run.model, run.C))
        self.run, self.state = run, run.final.prototypes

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
        round_frames, snapshots = [], self.run.snapshots
        for before, now in zip([snapshots[0], *snapshots], snapshots, strict=False):
            at, state = f"{now.iteration}-{now.bags.start}", now.prototypes
            if now.kind == "train":
                round_frames.append(
                    RoundFrame(f"train-{now.iteration}", state, self._train, (now,))
                )
            elif now.kind == "fold":
                round_frames.append(RoundFrame(f"others-{at}", state, self._fold, (now,)))
            else:
                round_frames += [
                    RoundFrame(
                        f"candidates-{at}", before.prototypes, self._candidates, (before, now)
                    ),
                    RoundFrame(f"hop-{at}", state, self._hop, (now,)),
                ]
        frames = named_frames("Train and move", round_frames, end="result")
        if nouns := picture_noun(self.data):
            pictures = prototype_patches(self.data, self.state, several=nouns[1])
            frames.append(pictures._replace(state=self.state))
        return frames + self.classifying()

    @frame("Start", "prototypes")
    def chosen_by_the_user(self) -> Frame:
        data, start = self.data, self.run.start
        chosen = np.arange(len(data.points)) == (data.bags.offsets[:-1] + start)[data.bags.owners]
        rows = bag_list_by_label(data, opacity=np.where(chosen, 1, 0.2))
        return Frame(
            "Your rule picks one instance from each bag as its first prototype.",
            rf"{len(start)}\text{{ prototypes}}" + witness_count(data, start),
            [self._plane("The first prototypes", start), rows],
        )

    def landmarks(self) -> list[Layer]:
        return [prototype_marks(self.data, self.run.final.prototypes, size=4.5)]

    def close_up(self, bag: CloseUp) -> tuple[Panel, Panel]:
        return self._compared(bag, self.run.final.prototypes, INNER)

    def _xy(self, prototypes: Indices) -> Floats:
        return np.take(self.data.points, self.data.bags.offsets[:-1] + prototypes, axis=0)

    def _compared(self, bag: CloseUp, prototypes: Indices, slot: Slot) -> tuple[Panel, Panel]:
        data, xy, listed = self.data, self._xy(prototypes), self.data.listed
        squared = squared_distances(xy, bag.instances)
        reaches = Segments(
            "reaches",
            xy[listed],
            bag.instances[squared.argmin(axis=1)][listed],
            key=listed,
            colour=label_colours(data.positive[listed]),
            opacity=0.7,
            link=bag_links(listed),
            legend=legend_entry("to the nearest instance", "line", "soft"),
        )
        served = [bag_links(listed[squared.argmin(axis=1)[listed] == i]) for i in bag.drawn]
        links = bag.links([" ".join([*own, bag.link]) for own in served])
        look = {"colour": "ink", "shape": "spark", "legend": legend_entry(bag.name, "spark")}
        instances = marks.spotlight(bag, size=4.6, link=links, **look)
        chosen = prototype_marks(data, prototypes, size=4, outline="paper")
        title = f"{bag.title} and the prototypes"
        left = plane(data, title, marks.backdrop(data), reaches, chosen, instances)
        title = f"The vector of {bag.name}" if slot == RIGHT else "Its vector"
        right = panels.similarity_bars(data, slot, title, squared.min(axis=1), self.run.gamma)
        return left, right

    @frame("Similarity", "one-bag")
    def one_bag(self) -> Frame:
        focus, run = self.data.focus, self.run
        left, right = self._compared(focus, run.start, RIGHT)
        squared = squared_distances(self._xy(run.start), focus.instances).min(axis=1)
        nearest = float(np.sqrt(np.sort(squared)[len(squared) // 2]))
        return Frame(
            f"{focus.title} becomes {count(len(squared), 'number')}, one for each prototype: "
            "near 1 if it has an instance close to that prototype, and near 0 if not.",
            r"s(B, p) = \exp(-\gamma \min \|x - p\|^2), \qquad \text{for example }\ "
            rf"\exp(-{tex(run.gamma, 3)} \cdot ({tex(nearest, 3)})^2) \approx "
            + tex(round(np.exp(-run.gamma * nearest**2), 5)),
            [left, right],
        )

    @frame("Similarity", "matrix")
    def matrix(self) -> Frame:
        n = len(self.data.bags)
        return Frame(
            "All bags together make a matrix, with a row for each bag and a column for each "
            "prototype; a useful column is strong for one class only.",
            rf"z_i = [\, s(B_i, p_1), \ldots, s(B_i, p_{{{n}}}) \,], \qquad i = 1, \ldots, {n}",
            [
                self._plane("The prototypes", self.run.start),
                panels.matrix(self.run, self.run.start, []),
            ],
        )

    def _plane(self, title: str, prototypes: Indices, *extras: Layer, faint: bool = False) -> Panel:
        size = 2.6 if len(self.data.points) > 200 else 3.6
        pool = marks.pool_by_label(self.data, opacity=0.12 if faint else 0.38, size=size, legend=[])
        look: dict[str, Any] = {"size": 2 * size, "outline": "paper"}
        if faint:
            look |= {"opacity": 0.25, "legend": []}
        return plane(
            self.data, title, pool, prototype_marks(self.data, prototypes, **look), *extras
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
        q, w, C = self.run.objectives[snapshot.n_past - 1], snapshot.weights, self.trained.C
        return (
            rf"Q = \frac{{1}}{{2}} \|w\|^2 + C \cdot \text{{loss}} \approx {tex(w @ w / 2, 4)} + "
            rf"{tex(C)} \cdot {tex((q - w @ w / 2) / C, 3)} \approx {tex(q, 4)}"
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
            self._objective(snapshot) + witness_count(self.data, snapshot.prototypes),
            [
                self._plane("The result" if is_last else "Train", snapshot.prototypes),
                *self._right(snapshot, []),
            ],
        )

    def _arrows(self, snapshot: Snapshot, width: float) -> Segments:
        moves = [move for move in snapshot.moves if move.bag in self.data.listed]
        rows = self.data.bags.offsets[[move.bag for move in moves]]
        tails, heads = (
            self.data.points[rows + np.array([getattr(move, end) for move in moves], int)]
            for end in ("previous", "position")
        )
        keys = [f"{snapshot.iteration}-{move.bag}" for move in moves]
        links, legend = bag_links([move.bag for move in moves]), legend_entry("move", "arrow")
        return Segments(
            "moves", tails, heads, key=keys, width=width, arrow=True, link=links, legend=legend
        )

    def _candidates(self, before: Snapshot, snapshot: Snapshot) -> Frame:
        """It asks, so it must not show the candidates' losses yet."""
        move = snapshot.moves[0]
        bag = self.data.close_up(move.bag)
        ring = marks.chosen_ring(bag.instances[move.previous], "its prototype", move.bag)
        title = f"The candidates of {bag.name}"
        left = self._plane(title, before.prototypes, marks.spotlight(bag), ring, faint=True)
        return Frame(
            f"With the SVM held still, {bag.name} tries each of its "
            f"{count(len(move.losses), 'instance')} as prototype: which will give the least loss, "
            "summed over all bags?",
            r"\text{loss} = \sum \max(0,\, 1 - y f)^2, \qquad "
            rf"\text{{now }} {tex(move.losses[move.previous])}",
            [left, *self._right(before, [move.bag])],
        )

    def _hop(self, snapshot: Snapshot) -> Frame:
        move = snapshot.moves[0]
        bag, ends = self.data.close_up(move.bag), [move.previous, move.position]
        found = bag.witnesses is not None and bag.witnesses[move.position]
        tip = marks.bag_tip(bag, "\ntotal loss as prototype: {0}", numbers(move.losses[bag.drawn]))
        xy = bag.instances[ends]
        heights = self.data.view.place(xy)[:, 1]
        apart = [-21, 21] if heights[1] < heights[0] else [21, -21]
        layers = [
            self._arrows(snapshot, width=3),
            marks.spotlight(bag, tip=tip),
            marks.chosen_ring(xy[1], "its prototype", move.bag),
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
        )

    def _fold(self, snapshot: Snapshot) -> Frame:
        first, last = (self.data.names[snapshot.bags[end]] for end in (0, -1))
        moved, gain = len(snapshot.moves), sum(move.gain for move in snapshot.moves)
        worth = f"lowers Q by {number(gain) if gain >= 1e-6 else 'a tiny amount'}"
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
        )
