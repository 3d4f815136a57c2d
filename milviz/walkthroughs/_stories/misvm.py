"""mi-SVM: the instances' guessed labels flip, round by round."""

from typing import Any

import numpy as np

from milviz._palette import label_shapes
from milviz._types import Floats
from milviz._words import count, numbers, tex
from milviz.drawing import LOWER, UPPER, Frame, Layer, Panel, Points
from milviz.fitting import train_misvm
from milviz.maths.kernel_svm import scale_gamma
from milviz.maths.misvm import Round
from milviz.walkthroughs._parts.bag_list import all_bags, bag_list
from milviz.walkthroughs._parts.instance_frames import ByInstances, InstanceFrames
from milviz.walkthroughs._parts.plane import instance_tip, legend_entry, plane, pool
from milviz.walkthroughs._parts.rounds import Curve, RoundFrame, named_frames
from milviz.walkthroughs._parts.story import Story, frame
from milviz.walkthroughs._run import PreparedBags, evenly
from milviz.walkthroughs._run.controls import GAMMA, log_slider, menu
from milviz.walkthroughs._run.method import INSTANCES, Method

_MOST_ROUNDS = 8


@Method(
    scene="ring",
    size={"n_bags": 16, "bag_size": 8},
    own_controls=(
        log_slider("C", "C", "result"),
        GAMMA,
        menu("variant", "variant", "mi MI", "result"),
        menu("kernel", "kernel", "rbf linear", "result"),
    ),
    hint="Drag an instance, and the guesses follow.",
    most_instances=2000,
    family=INSTANCES,
    question="Can an SVM correct its own labels?",
    thumbnail="result",
)
def misvm(
    data: PreparedBags,
    *,
    variant: str = "mi",
    kernel: str = "rbf",
    gamma: float | str = "scale",
    C: float = 1.0,
    max_iter: int = 20,
) -> Story:
    """Guess, train and guess again, as `MiSVM` does, whose parameters these are.

    ``variant="MI"`` shows MI-SVM, which trains on only one instance of each positive bag.
    """
    rounds = train_misvm(data.bags, data.positive, variant, kernel, gamma, C, max_iter).rounds
    shown = _Frames(data, rounds, C, has_one_witness=variant == "MI")
    round_frames = [RoundFrame("start", None, shown.first_guess, ())]
    for i in evenly(np.arange(len(shown.rounds)), _MOST_ROUNDS).tolist():
        round_frames.append(RoundFrame(f"train-{i + 1}", None, shown.training, (i,)))
        round_frames.append(RoundFrame(f"flip-{i + 1}", None, shown.flipping, (i,)))
    frames = [all_bags(data), *named_frames("Guess and train", round_frames, end="result")]
    frames.append(shown.curves())
    frames += [shown.best_of(data.focus), shown.boundary("In that way the SVM"), *shown.testing()]
    return Story(
        "MI-SVM" if variant == "MI" else "mi-SVM",
        frames,
        "result",
        shown.trained,
        misfit=shown.trained.misfit,
        limits={"gamma": lambda: 0} if kernel == "linear" else {},
        warning="A linear kernel has no γ." if kernel == "linear" else "",
        scales={"gamma": lambda: scale_gamma(data.points)},
    )


def _colours(labels: Floats) -> Floats:
    return np.select([labels > 0, labels < 0], ["positive", "negative"], "grey")


class _Frames(InstanceFrames):
    def __init__(
        self, data: PreparedBags, rounds: list[Round], C: float, has_one_witness: bool
    ) -> None:
        super().__init__(ByInstances(data, "SVM", rounds[-1].machine.pruned().scores, by_max=True))
        self.has_one_witness, self.rounds = has_one_witness, rounds
        self.C, self.N = C, len(data.points)
        self.in_positive = data.positive[data.bags.owners]

    def first_guess(self) -> Frame:
        labels = self.rounds[0].labels
        caption = (
            "An SVM needs a label for every instance, so we guess: at first, each has its bag's."
        )
        if self.has_one_witness:
            caption = "MI-SVM lets one point stand for each positive bag: at first, the bag's mean."
        left = plane(self.data, "The first guess", self._guesses(labels), *self._means(labels))
        return Frame(caption, self._tally(labels), [left, self._rows(labels)])

    def training(self, i: int) -> Frame:
        now = self.rounds[i]
        against = int(np.sum((now.labels > 0) & (now.scores <= 0)))
        penalty, loss = self._parts_of_q(now)
        return Frame(
            f"Round {i + 1}: an SVM learns from the guesses, but it puts {against} of the "
            f"{np.sum(now.labels > 0)} orange ones on the blue side.",
            rf"Q = \frac{{1}}{{2}} \|w\|^2 + C \sum \max(0,\, 1 - y f) \approx {tex(penalty)} + "
            rf"{tex(self.C)} \cdot {tex(loss)} \approx {tex(penalty + self.C * loss)}",
            [self._plane(f"Round {i + 1}: train", now, now.labels), self._rows(now.labels)],
        )

    def flipping(self, i: int) -> Frame:
        data, now = self.data, self.rounds[i]
        flips = (now.guesses != now.labels)[: self.N]
        n_forced = int(np.sum((now.guesses > 0) & (now.scores <= 0)))
        flipped = f"In positive bags the guesses now follow the SVM, so {flips.sum()} of them flip"
        caption = f"{flipped}."
        if not flips.any():
            caption = f"No guess changes, so after {count(i + 1, 'round')} this SVM is the result."
        elif self.has_one_witness:
            caption = (
                "Each positive bag now lets its best instance stand for it, and for "
                f"{count(np.sum(flips & (now.guesses[: self.N] > 0)), 'bag')} that is a new one."
            )
        elif n_forced:
            caption = (
                f"{flipped}; but mi-SVM wants a witness in each, which keeps {n_forced} orange."
            )
        rows = data.drawn[flips[data.drawn]]
        look: dict[str, Any] = {"hollow": True, "size": 6.5, "opacity": 0.6}
        legend = legend_entry("just changed", "ring") if len(rows) else []
        rings = Points(f"flips-{i}", data.points[rows], legend=legend, **look)
        left = self._plane(f"Round {i + 1}: guess again", now, now.guesses, rings)
        return Frame(caption, self._tally(now.guesses), [left, self._rows(now.guesses)])

    @frame("Guess and train", "curves")
    def curves(self) -> Frame:
        last, times = self.rounds[-1], np.arange(len(self.rounds)) + 1
        penalties, losses = np.transpose([self._parts_of_q(now) for now in self.rounds])
        q = penalties + self.C * losses
        n_orange = np.array([np.sum(now.labels > 0) for now in self.rounds])
        objective = Curve("The objective", "Q = ", times, q)
        guessed = Curve("Guessed witnesses", "", times, n_orange, write="{:.0f}".format)
        curves = [objective.panel(UPPER, len(q)), guessed.panel(LOWER, len(q))]
        return Frame(
            "Training and guessing both lower the same objective, so the rounds must end. But the "
            "guess at which they end may not be the best one.",
            rf"Q \text{{ goes from }} {tex(q[0])} \text{{ to }} {tex(q[-1])}",
            [self._plane("The result", last, last.labels), *curves],
        )

    def _parts_of_q(self, now: Round) -> tuple[float, float]:
        gaps = np.maximum(0, 1 - now.labels * now.scores)[now.labels != 0]
        weights = now.machine.weights
        return float(weights[:-1] @ (now.scores - weights[-1]) / 2), float(gaps.sum())

    def _tally(self, labels: Floats) -> str:
        bags = count(self.data.positive.sum(), "positive bag")
        words = f"{np.sum(labels > 0)} guessed witnesses, in {bags}"
        if self.data.witnesses is not None:
            words += f"; {np.sum(self.data.witnesses & (labels[: self.N] > 0))} of them are true"
        return rf"\text{{{words}}}"

    def _plane(self, title: str, now: Round, labels: Floats, *extras: Layer) -> Panel:
        tip = instance_tip(self.data, "\nits score: {0}", numbers(now.scores[self.data.drawn]))
        instances, marks = self._guesses(labels, tip=tip), [*self._means(labels), *extras]
        if self.data.is_flat:
            score = now.machine.pruned().scores
            return self.score_plane(title, instances, *marks, score=score)
        return plane(self.data, title, instances, *marks)  # the colours are taken by the guesses

    def _guesses(self, labels: Floats, **style: Any) -> Points:
        drawn = self.data.drawn
        legend = legend_entry("guessed witness", "triangle", "positive")
        if self.has_one_witness:
            legend += legend_entry("left out", "triangle", "grey")
        else:
            legend += legend_entry("guessed ordinary", "triangle", "negative")
        legend += legend_entry("in a negative bag", "circle", "negative")
        look = {"colour": _colours(labels[drawn]), "shape": label_shapes(self.in_positive[drawn])}
        return pool(
            self.data, size=np.where(labels[drawn] > 0, 4.6, 3.4), legend=legend, **look | style
        )

    def _means(self, labels: Floats) -> list[Layer]:
        bags = np.flatnonzero(labels[self.N :])
        points = self.data.bags.means(self.data.points)[bags]
        look: dict[str, Any] = {"colour": "positive", "shape": "diamond", "outline": "ink"}
        legend = legend_entry("a bag's mean", "diamond", "positive")
        return [Points("means", points, size=5.5, legend=legend, **look)] if len(bags) else []

    def _rows(self, labels: Floats) -> Panel:
        colours, shapes = _colours(labels[: self.N]), label_shapes(self.in_positive)
        return bag_list(self.data, "The guesses, one bag a row", colours, shapes)
