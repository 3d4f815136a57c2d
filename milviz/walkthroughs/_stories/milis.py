"""MILIS: prototypes hop from instance to instance while the objective falls."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from milviz._numerics import squared_distances
from milviz._palette import label_colours
from milviz._parameters import whole_number
from milviz._types import Floats, Indices
from milviz._words import count, number, numbers, precise, short_names, tex, tex_term
from milviz.drawing import INNER, RIGHT, Frame, Layer, LazyFrame, Panel, Segments, Slot, Texts
from milviz.maths.milis import MILISStep, Update
from milviz.walkthroughs._parts import plane as marks
from milviz.walkthroughs._parts.bag_list import all_bags, bag_list_by_label
from milviz.walkthroughs._parts.charts import bag_links
from milviz.walkthroughs._parts.overview import Entries, Stages, overview
from milviz.walkthroughs._parts.patch_frames import prototype_patches
from milviz.walkthroughs._parts.plane import legend_entry, plane
from milviz.walkthroughs._parts.rounds import RoundFrame, named_frames
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._parts.svm_frames import SvmFrames
from milviz.walkthroughs._parts.thumbnails import picture_noun
from milviz.walkthroughs._run import CloseUp, PreparedBags, TrainedSVM
from milviz.walkthroughs._run.controls import BETA, C_SLIDER, GAMMA
from milviz.walkthroughs._run.method import LIKENESS, Landmarks, Method
from milviz.walkthroughs._stories import milis_panels as panels
from milviz.walkthroughs._stories.density import DensityRun, prototype_marks, witness_count
from milviz.walkthroughs._stories.milis_run import MilisRun, ends_of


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
    scene="decoy",
    own_controls=(GAMMA, BETA, C_SLIDER),
    opens_on="result",
    most_instances=7000,
    landmarks=Prototypes(),
    family=LIKENESS,
    question="Can the classifier correct a bad guess?",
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

    The two moves that matter most get frames of their own; the rest are folded.
    """
    if np.ndim(start) == 1 and len(start) == len(data.bags) + len(data.given.set_aside):
        start = np.delete(start, np.array(data.given.set_aside, int)).tolist()
    density = DensityRun(data, beta, squared=False)
    run = MilisRun(density, start, gamma, C, max_iter)
    shown, first = _MilisFrames(run), run.start
    opening, warning = [all_bags(data)], shown.warning
    if start is None:
        opening.append(density.all_prototypes())
        warning = warning or density.warning
    elif callable(start):
        opening.append(shown.chosen_by_the_user())
    opening = [one._replace(phase="Start") for one in opening] + [shown.one_bag(), shown.matrix()]
    return Story(
        "MILIS",
        [one._replace(state=first) for one in opening] + shown.frames(),
        shown.headline,
        shown.trained,
        settings={"start": start},
        drawn={"start": first},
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
        hops = self.run.hops
        return f"hop-{hops[0].iteration}-{hops[0].bag}" if hops else "result"

    def _frames_between(self, before: MILISStep, now: MILISStep) -> list[RoundFrame]:
        run, state, both = self.run, now.prototypes, (before, now)
        if isinstance(now, Update) and now in run.hops:
            at = f"{now.iteration}-{now.bag}"
            asking = RoundFrame(f"candidates-{at}", before.prototypes, self._candidates, both)
            hop = RoundFrame(f"hop-{at}", state, self._hop, both)
            why = RoundFrame(f"why-{at}", state, self._why, both)
            return [asking, hop, why] if now is run.hops[0] else [asking, hop]
        if not isinstance(now, Update) and np.array_equal(before.prototypes, state):
            return [RoundFrame(f"train-{now.iteration}", state, self._train, (now,))]
        first_bag = before.bag + 1 if isinstance(before, Update) else 0
        first_round = int(run.time(before)) + 1
        name = f"others-{first_round}-{first_bag}"
        return [RoundFrame(name, state, self._fold, (*both, first_round))]

    def frames(self) -> list[LazyFrame]:
        shown = self.run.shown
        pairs = pairwise([shown[0], *shown])
        round_frames = [one for pair in pairs for one in self._frames_between(*pair)]
        frames = named_frames("Train and move", round_frames, end="result")
        if nouns := picture_noun(self.data):
            pictures = prototype_patches(self.data, self.state, several=nouns[1])
            frames.append(pictures._replace(state=self.state))
        return [*frames, *self.classifying(), overview(self)]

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

    @property
    def stages(self) -> Stages:
        titles = "The bag and the prototypes", "Prototype distances", "Similarities"
        learnt = count(len(self.state), "prototype")
        return self.svm_stages(titles, "result", "one-bag", "matrix", learnt)

    def among_landmarks(self, bag: CloseUp) -> Panel:
        return self.close_up(bag)[0]

    def entries(self, bag: CloseUp) -> Entries:
        squared = squared_distances(self._xy(self.state), bag.instances)
        least, nearest = squared.min(axis=1), bag.first_row + squared.argmin(axis=1)
        names = [f"bag {name}" for name in short_names(self.data.train.bag_ids, 8)]
        links = [f"b{j} i{row}" for j, row in enumerate(nearest)]
        values = np.sqrt(least), np.exp(-self.run.gamma * least), self.trained.weights[:-1]
        return Entries(names, links, label_colours(self.data.positive), *values)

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

    def _right(self, step: MILISStep, marked: Any, beside: Panel | None = None) -> list[Panel]:
        return [
            panels.matrix(self.run, step.prototypes, marked, step.weights),
            beside or panels.scores(self.run, step),
            *panels.progress(self.run, step),
        ]

    def _objective(self, step: MILISStep) -> str:
        q, w, C = step.objective, step.weights, self.trained.C
        return (
            rf"Q = \frac{{1}}{{2}} \|w\|^2 + C \cdot \text{{loss}} \approx {tex(w @ w / 2, 4)} + "
            rf"{tex(C)} \cdot {tex((q - w @ w / 2) / C, 3)} \approx {tex(q, 4)}"
        )

    def _train(self, step: MILISStep) -> Frame:
        run, q, is_last = self.run, precise(step.objective), step is self.run.final
        if not step.iteration:
            fixed = "pinned" if is_last else "held still"
            caption = (
                f"With the prototypes {fixed}, an SVM learns from the rows: its objective is {q}."
            )
        elif is_last:
            why = "No prototype moved, so MILIS stops" if run.converged else "MILIS is stopped"
            caption = (
                f"{why} after {count(step.iteration, 'round')}, having brought Q from "
                f"{precise(run.history[0].objective)} to {q}."
            )
        else:
            caption = f"The SVM is trained again on the new columns, which brings Q to {q}."
        left = self._plane("The result" if is_last else "Train", step.prototypes)
        formula = self._objective(step) + witness_count(self.data, step.prototypes)
        return Frame(caption, formula, [left, *self._right(step, [])])

    def _arrows(self, before: MILISStep, now: MILISStep, width: float) -> Segments:
        bags = np.intersect1d(np.flatnonzero(before.prototypes != now.prototypes), self.data.listed)
        tails, heads = self._xy(before.prototypes)[bags], self._xy(now.prototypes)[bags]
        keys, legend = [f"{now.iteration}-{bag}" for bag in bags], legend_entry("move", "arrow")
        look: dict[str, Any] = {"width": width, "link": bag_links(bags), "legend": legend}
        return Segments("moves", tails, heads, key=keys, arrow=True, **look)

    def _candidates(self, before: MILISStep, move: Update) -> Frame:
        """It asks, so it must not show the candidates' losses yet."""
        bag = self.data.close_up(move.bag)
        ring = marks.chosen_ring(bag.instances[move.previous], "its prototype", move.bag)
        title = f"The candidates of {bag.name}"
        left = self._plane(title, before.prototypes, marks.spotlight(bag), ring, faint=True)
        return Frame(
            f"The SVM stays as it is, and {bag.name} tries each of its "
            f"{count(len(move.losses), 'instance')} as its prototype. Which gives the least loss, "
            "summed over all bags?",
            r"\text{loss} = \sum \max(0,\, 1 - y f)^2, \qquad "
            rf"\text{{now }} {tex(move.losses[move.previous])}",
            [left, *self._right(before, [move.bag])],
        )

    def _at_the_ends(self, move: Update, words: list[str]) -> list[Layer]:
        """Words beside the old prototype and the new, which gets the ring."""
        xy = self.data.bags[move.bag][ends_of(move)]
        heights = self.data.view.place(xy)[:, 1]
        apart = [-23, 23] if heights[1] < heights[0] else [23, -23]
        texts = Texts("ends", xy, words, dy=apart, size=15, bold=True, halo=True)
        return [marks.chosen_ring(xy[1], "its prototype", move.bag), texts]

    def _winner(self, move: Update) -> str:
        truth = self.data.close_up(move.bag).witnesses
        is_witness = truth is not None and truth[move.prototypes[move.bag]]
        return "a witness" if is_witness else "the best candidate"

    def _hop(self, before: MILISStep, move: Update) -> Frame:
        bag = self.data.close_up(move.bag)
        tip = marks.bag_tip(bag, "\ntotal loss as prototype: {0}", numbers(move.losses[bag.drawn]))
        layers = [self._arrows(before, move, width=3), marks.spotlight(bag, tip=tip)]
        layers += self._at_the_ends(move, numbers(move.losses[ends_of(move)]))
        left = self._plane("A prototype hops", move.prototypes, *layers, faint=True)
        return Frame(
            f"The prototype of {bag.name} hops to {self._winner(move)}: one column of the matrix "
            f"changes, and Q falls by about {number(before.objective - move.objective)}.",
            self._objective(move),
            [left, *self._right(move, [move.bag], panels.losses(bag, move))],
        )

    def _why(self, before: MILISStep, move: Update) -> Frame:
        data, run = self.data, self.run
        squared = squared_distances(data.points[data.drawn], data.bags[move.bag][ends_of(move)])
        likeness = np.exp(-run.gamma * squared.min(axis=1))
        pool = marks.pool_by_label(data, opacity=0.12 + 0.88 * likeness, size=3 + 2.5 * likeness)
        title, ends = "Bright instances are like the old prototype or the new", ["old", "new"]
        lifts = [run.lifts(move)[side].mean().round(5) for side in (data.positive, ~data.positive)]
        positive, negative = (f"{'+' if lift > 0 else ''}{number(lift)}" for lift in lifts)
        weight = tex_term(move.weights[move.bag])
        formula = (
            rf"\text{{change in }} f = w_j \, (z_j^{{\text{{new}}}} - z_j), \quad w_j = {weight}"
        )
        if data.is_tested:
            was, now = (100 * run.accuracies[run.shown.index(step)] for step in (before, move))
            formula += rf", \qquad \text{{held-out accuracy }} {was:.0f}\% \to {now:.0f}\%"
        return Frame(
            f"Why {self._winner(move)} wins: its column changes the scores of the positive bags by "
            f"{positive} on average, and those of the negative bags by {negative}.",
            formula,
            [plane(data, title, pool, *self._at_the_ends(move, ends)), *panels.columns(run, move)],
        )

    def _fold(self, before: MILISStep, now: MILISStep, first_round: int) -> Frame:
        moved = np.flatnonzero(before.prototypes != now.prototypes)
        gain = before.objective - now.objective
        title = f"Round {first_round}"
        if now.iteration > first_round:
            title = f"Rounds {first_round} to {now.iteration}"
        what = f"{count(len(moved), 'prototype')} {'moves' if len(moved) == 1 else 'move'}"
        if not np.array_equal(before.weights, now.weights):
            what += ", the SVM is trained again"
        left = self._plane(title, now.prototypes, self._arrows(before, now, 1.4))
        return Frame(
            f"{title}: {what}, and Q falls by {number(gain) if gain >= 1e-6 else 'a tiny amount'}.",
            self._objective(now) + witness_count(self.data, now.prototypes),
            [left, *self._right(now, moved)],
        )
