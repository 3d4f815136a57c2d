"""The right-hand panels of MILIS: the similarity matrix, scores, losses and the objective."""

from typing import Any

import numpy as np

from milviz._palette import label_colours, label_shapes
from milviz._types import Floats, Indices
from milviz._words import number, numbers, parameter, precise
from milviz.drawing import RIGHT, Axis, Boxes, Layer, Panel, Points, Slot, Texts, Tip, padded
from milviz.walkthroughs._parts.charts import bars
from milviz.walkthroughs._parts.matrix import bags_by_columns
from milviz.walkthroughs._parts.plane import bag_links
from milviz.walkthroughs._parts.rounds import Curve
from milviz.walkthroughs._run.close_up import CloseUp
from milviz.walkthroughs._run.prepared import PreparedBags
from milviz.walkthroughs._run.trained import shortfalls
from milviz.walkthroughs._stories.milis_run import MilisRun, Move, Snapshot

_MATRIX, _BESIDE = Slot(1, 0, 0, 222, 216), Slot(1, 222, 0, 188, 216)
_BELOW = Slot(1, 0, 216, 410, 140)
_BELOW_MATRIX, _BELOW_BESIDE = Slot(1, 0, 216, 222, 140), Slot(1, 222, 216, 188, 140)


def matrix(
    run: MilisRun, prototypes: Indices, marked: list[int], weights: Floats | None = None
) -> Panel:
    """Bags by prototypes; small once there are `weights`. `marked` columns are outlined."""
    data, bags = run.data, run.data.listed
    values, positive = run.similarities(prototypes)[np.ix_(bags, bags)], data.positive[bags]
    means = [numbers(values[side].mean(axis=0)) for side in (positive, ~positive)]
    tip = Tip(
        "The prototype of bag {0}\nmean similarity: positive bags {1}, negative bags {2}"
        + ("" if weights is None else "\nits weight in the SVM: {3}"),
        data.ids[bags],
        *means,
        *([] if weights is None else [numbers(weights[bags])]),
    )
    title = "Similarity of each bag to each prototype" if weights is None else "Similarities"
    slot, outlined = RIGHT if weights is None else _MATRIX, np.isin(bags, marked)
    veil = {"fill": 0, "link": bag_links(bags), "tip": tip}
    return bags_by_columns(
        data, title, slot, "prototypes", values, bags, positive, outlined, **veil
    )


def scores(run: MilisRun, snapshot: Snapshot) -> Panel:
    """Each bag's score, level with its row of the matrix."""
    data, bags = run.data, run.data.listed
    f = (run.similarities(snapshot.prototypes) @ snapshot.weights[:-1] + snapshot.weights[-1])[bags]
    positive, n = data.positive[bags], len(bags)
    dots = Points(
        "bags",
        np.column_stack([np.clip(f, -2.4, 2.4), np.arange(n) + 0.5]),
        key=bags,
        colour=label_colours(positive),
        shape=label_shapes(positive),
        size=3 if n > 24 else 4.2,
        link=bag_links(bags),
        tip=Tip(
            "Bag {0}: f = {1}\nloss = max(0, 1 − y f)² ≈ {2}",
            data.ids[bags],
            numbers(f),
            numbers(shortfalls(f, positive) ** 2),
        ),
    )
    margin = Boxes("margin", np.array([-1, -0.03 * n]), np.array([1, n]), colour="grey", fill=0.18)
    x, y = Axis(-2.5, 2.5, "f (grey: the margin)", room=36), Axis(n, -0.03 * n, ticks=[], room=12)
    return Panel("Each bag's score", [margin, dots], x, y, _BESIDE, "scores")


def losses(bag: CloseUp, move: Move, shown: Indices) -> Panel:
    """The total loss with each of the instances `shown` as the bag's prototype."""
    values = move.losses[shown]
    roles = np.select([shown == move.previous, shown == move.position], ["now", "best"], "")
    xy = np.column_stack([values, np.arange(len(shown))])
    style: dict[str, Any] = {
        "colour": bag.kind,
        "shape": bag.shape,
        "link": [f"i{bag.first_row + position}" for position in shown],
        "tip": Tip("With instance {0} as prototype\ntotal loss = {1}", shown, numbers(values)),
    }
    named = roles != ""
    x = padded(values, "total loss", room=36, margin=0.1)
    on_right = values[named] < (x.start + x.stop) / 2
    layers: list[Layer] = [
        Points("candidates", xy, size=np.where(named, 5, 3.4), **style),
        Texts(
            "roles",
            xy[named],
            [f"{role} {number(v)}" for role, v in zip(roles[named], values[named], strict=True)],
            anchor=np.where(on_right, "start", "end"),
            dx=np.where(on_right, 10, -10),
            size=12,
            bold=True,
            halo=True,
        ),
    ]
    y = Axis(len(shown), -1, ticks=[], room=12)
    return Panel("Each candidate's loss", layers, x, y, _BESIDE, "losses")


def progress(run: MilisRun, snapshot: Snapshot) -> list[Panel]:
    """The objective so far and, if there are unseen bags, the accuracy on them."""
    if not run.data.is_tested:
        return [_objective(run, snapshot.n_past, _BELOW)]
    times = run.times[[s.n_past - 1 for s in run.snapshots]]
    percents = 100 * run.accuracies
    curve = Curve("Held-out", "", times, percents, write="{:.0f}% right".format, most=100)
    held_out = curve.panel(_BELOW_BESIDE, run.snapshots.index(snapshot) + 1)
    return [_objective(run, snapshot.n_past, _BELOW_MATRIX), held_out]


def _objective(run: MilisRun, n_past: int, slot: Slot) -> Panel:
    movers = run.movers[:n_past]
    causes = [
        "after training the SVM"
        if bag < 0
        else f"after bag {run.data.ids[bag]} moved its prototype"
        for bag in movers
    ]
    return Curve("Objective", "Q = ", run.times, run.objectives).panel(
        slot,
        n_past,
        colour=np.where(movers < 0, "ink", label_colours(run.data.positive[movers])),
        shape=np.where(movers < 0, "square", label_shapes(run.data.positive[movers])),
        size=np.where(movers < 0, 3.2, 2.4),
        link=["svm" if bag < 0 else f"b{bag}" for bag in movers],
        tip=Tip("Q = {0}\n{1}", list(map(precise, run.objectives[:n_past])), causes),
    )


def similarity_bars(
    data: PreparedBags, slot: Slot, title: str, squared: Floats, gamma: float
) -> Panel:
    """One bag's vector, from its squared distance to every prototype."""
    bags = data.listed
    values = np.exp(-gamma * squared[bags])
    return bars(
        "vector",
        title,
        slot,
        Axis(0, 1.04, "similarity", room=40),
        values,
        [""] * len(bags),
        texts=[""] * len(bags),
        label="prototypes, one from each bag",
        colour=label_colours(data.positive[bags]),
        fill=0.85,
        link=bag_links(bags),
        tip=Tip(
            "To the prototype of bag {0}\nexp(−{1} × {2}²) ≈ {3}",
            data.ids[bags],
            parameter(gamma),
            numbers(np.sqrt(squared[bags])),
            numbers(values.round(3)),
        ),
    )
