"""The right-hand panels of MILIS: the similarity matrix, scores, losses and the objective."""

from functools import partial
from typing import Any

import numpy as np

from milviz._palette import label_colours, label_shapes
from milviz._types import Floats, Indices
from milviz._words import numbers, parameter, precise
from milviz.drawing import RIGHT, Axis, Boxes, Layer, Panel, Points, Slot, Texts, Tip, padded
from milviz.maths.milis import MILISStep, Update
from milviz.walkthroughs._parts.charts import bag_bars, bag_links
from milviz.walkthroughs._parts.matrix import bags_by_columns
from milviz.walkthroughs._parts.plane import bag_points
from milviz.walkthroughs._parts.rounds import Curve
from milviz.walkthroughs._run import CloseUp, PreparedBags, in_brackets, shortfalls
from milviz.walkthroughs._stories.milis_run import MilisRun, ends_of

_MATRIX, _BESIDE = Slot(1, 0, 0, 222, 216), Slot(1, 222, 0, 188, 216)
_BELOW = Slot(1, 0, 216, 410, 140)
_BELOW_MATRIX, _BELOW_BESIDE = Slot(1, 0, 216, 222, 140), Slot(1, 222, 216, 188, 140)
_OLD, _NEW, _LIFTS = Slot(1, 0, 0, 134, 356), Slot(1, 134, 0, 118, 356), Slot(1, 252, 0, 158, 356)


def matrix(
    run: MilisRun, prototypes: Indices, marked: list[int], weights: Floats | None = None
) -> Panel:
    """Bags by prototypes; small once there are `weights`. `marked` columns are outlined."""
    data, bags = run.data, run.data.listed
    values, positive = run.similarities(prototypes)[np.ix_(bags, bags)], data.positive[bags]
    means = [numbers(values[side].mean(axis=0)) for side in (positive, ~positive)]
    labels = data.instance_labels[(data.bags.offsets[:-1] + prototypes)[bags]]
    tip = Tip(
        "The prototype of bag {0}\nmean similarity: positive bags {1}, negative bags {2}"
        + ("" if weights is None else "\nits weight in the SVM: {3}"),
        np.char.add(data.ids[bags], in_brackets(labels)),
        *means,
        *([] if weights is None else [numbers(weights[bags])]),
    )
    title = "Similarity of each bag to each prototype" if weights is None else "Similarities"
    slot, outlined = RIGHT if weights is None else _MATRIX, np.isin(bags, marked)
    veil = {"fill": 0, "link": bag_links(bags), "tip": tip}
    return bags_by_columns(
        data, title, slot, "prototypes", values, bags, positive, outlined, **veil
    )


def scores(run: MilisRun, step: MILISStep) -> Panel:
    """Each bag's score, level with its row of the matrix."""
    data, bags = run.data, run.data.listed
    f = (run.similarities(step.prototypes) @ step.weights[:-1] + step.weights[-1])[bags]
    positive, n = data.positive[bags], len(bags)
    losses = numbers(shortfalls(f, positive) ** 2)
    tip = Tip("Bag {0}: f = {1}\nloss = max(0, 1 − y f)² ≈ {2}", data.ids[bags], numbers(f), losses)
    xy = np.column_stack([np.clip(f, -2.4, 2.4), np.arange(n) + 0.5])
    dots = bag_points(data, "bags", xy, bags, size=3 if n > 24 else 4.2, tip=tip)
    margin = Boxes("margin", np.array([-1, -0.03 * n]), np.array([1, n]), colour="grey", fill=0.18)
    x, y = Axis(-2.5, 2.5, "f (grey: the margin)", room=36), Axis(n, -0.03 * n, ticks=[], room=12)
    return Panel("Each bag's score", [margin, dots], x, y, _BESIDE, "scores")


def losses(bag: CloseUp, move: Update) -> Panel:
    """The total loss with each instance as the prototype, on a scale from the best to the old."""
    old, best = ends = ends_of(move)
    shown = np.union1d(bag.drawn, ends)
    values, named = move.losses[shown], np.isin(shown, ends)
    places = np.minimum((values - move.losses[best]) / np.ptp(move.losses[ends]), 2)
    xy, written = np.column_stack([places, np.arange(len(shown))]), named | (len(shown) <= 8)
    style: dict[str, Any] = {
        "colour": bag.kind,
        "shape": bag.shape,
        "link": [f"i{bag.first_row + position}" for position in shown],
        "tip": Tip("With instance {0} as prototype\ntotal loss = {1}", shown, numbers(values)),
    }
    on_right = np.where(shown == old, True, places < 1)[written]
    side: Any = {"anchor": np.where(on_right, "start", "end"), "dx": np.where(on_right, 10, -10)}
    layers: list[Layer] = [
        Points("candidates", xy, size=np.where(named, 5, 3.4), **style),
        Texts("values", xy[written], numbers(values[written]), bold=named[written], **side),
    ]
    x = Axis(-0.3, 2.4, "total loss", [(0, "best"), (1, "before"), (2, "worse")], room=36)
    y = Axis(len(shown) - 0.3, -0.7, ticks=[], room=12)
    return Panel("Each candidate's loss", layers, x, y, _BESIDE, "losses")


def columns(run: MilisRun, move: Update) -> list[Panel]:
    """Its column before and after a move, and what that adds to the scores. Each bag has a row."""
    data, bags = run.data, run.data.listed
    (old, new), lifts = run.columns(move), run.lifts(move)
    tip = Tip(
        "Bag {0}: the similarity goes from {1} to {2}\nits score changes by {3}",
        data.ids[bags],
        *(numbers(values[bags].round(3)) for values in (old, new, lifts)),
    )
    similarity = Axis(0, 1.08, "similarity", [(0, "0"), (1, "1")], room=40)
    change, column = (
        padded(np.append(lifts[bags], 0), "change in f", 40),
        partial(bag_bars, data, tip=tip),
    )
    return [
        column("old", "Old column", _OLD, similarity, old, label="bags, positive first"),
        column("new", "New column", _NEW, similarity, new, room=12),
        column("lifts", "Change in score", _LIFTS, change, lifts, room=12),
    ]


def progress(run: MilisRun, step: MILISStep) -> list[Panel]:
    """The objective so far and, if there are unseen bags, the accuracy on them."""
    if not run.data.is_tested:
        return [_objective(run, step, _BELOW)]
    times, percents = np.array([run.time(one) for one in run.shown]), 100 * run.accuracies
    curve = Curve("Held-out", "", times, percents, write="{:.0f}% right".format, most=100)
    held_out = curve.panel(_BELOW_BESIDE, run.shown.index(step) + 1)
    return [_objective(run, step, _BELOW_MATRIX), held_out]


def _objective(run: MilisRun, step: MILISStep, slot: Slot) -> Panel:
    times, objectives = np.array([(run.time(one), one.objective) for one in run.history]).T
    past = run.history[: run.history.index(step) + 1]
    movers = np.array([one.bag if isinstance(one, Update) else -1 for one in past])
    moved = [f"after bag {name} moved its prototype" for name in run.data.ids[movers]]
    causes = np.where(movers < 0, "after training the SVM", moved).tolist()
    return Curve("Objective", "Q = ", times, objectives).panel(
        slot,
        len(past),
        colour=np.where(movers < 0, "ink", label_colours(run.data.positive[movers])),
        shape=np.where(movers < 0, "square", label_shapes(run.data.positive[movers])),
        size=np.where(movers < 0, 3.2, 2.4),
        link=["svm" if bag < 0 else f"b{bag}" for bag in movers],
        tip=Tip("Q = {0}\n{1}", [precise(one.objective) for one in past], causes),
    )


def similarity_bars(
    data: PreparedBags, slot: Slot, title: str, squared: Floats, gamma: float
) -> Panel:
    """One bag's vector, from its squared distance to every prototype."""
    bags, values = data.listed, np.exp(-gamma * squared)
    working = parameter(gamma), numbers(np.sqrt(squared[bags])), numbers(values[bags].round(3))
    tip = Tip("To the prototype of bag {0}\nexp(−{1} × {2}²) ≈ {3}", data.ids[bags], *working)
    axis, label = Axis(0, 1.04, "similarity", room=40), "prototypes, one from each bag"
    return bag_bars(data, "vector", title, slot, axis, values, label=label, fill=0.85, tip=tip)
