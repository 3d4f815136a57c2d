"""Lesson 16's pictures. Each is drawn twice: from the student's function, and from the solution."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from milviz import maths
from milviz._palette import (
    blended_colours,
    centre_colours,
    centre_shapes,
    label_colours,
    label_shapes,
)
from milviz._parameters import one_of
from milviz._types import Floats, Indices
from milviz._words import count
from milviz.course._check import check
from milviz.course._exercises import STAGES, _stages
from milviz.course._project import failing
from milviz.course._results import Function, flaw, outcome
from milviz.datasets import toy
from milviz.drawing import (
    RIGHT,
    Ellipses,
    Frame,
    Heatmap,
    Layer,
    LegendItem,
    Panel,
    Points,
    Segments,
    equal_axes,
    extent,
)
from milviz.walkthroughs import Walkthrough

Steps = Iterator[tuple[str, list[Layer]]]  # each frame's caption and marks

_CLOUDS, _STRAYS = toy("witness", 16), toy("strays", 16, random_state=12)
_POOL, _INSTANCES = np.vstack(_CLOUDS.bags), np.vstack(_STRAYS.bags)
_OWNERS, _SIGNS = np.repeat(range(16), 6), np.tile([-1.0, 1.0], 8)
_CENTROIDS, _START = np.array([[-2, 0.3], [2, 0.3]]), np.array([[-1, 0.5], [0, 0], [0.5, -1]])
_MIXTURE = maths.gmm.Mixture(np.array([0.5, 0.5]), _CENTROIDS, np.array([[1, 1.5], [1, 1.5]]))
_SLOTS = RIGHT._replace(side=0, x=55), RIGHT


def draw(function: Function) -> Walkthrough:
    """The picture of a stage of lesson 16: from your function, beside that from the solution."""
    name = one_of("The function's name", getattr(function, "__name__", function), tuple(STAGES))
    picture, solution = _PICTURES[name], STAGES[name].solution

    def tried(*case: Any) -> Any:
        yours = outcome(function, case)
        if yours is None or yours is ...:
            raise ValueError("It returns nothing yet.")
        if fault := flaw(yours, outcome(solution, case)):
            raise ValueError(fault)
        return yours

    right = list(picture(solution))
    try:
        with np.errstate(all="ignore"):
            return _side_by_side(name, list(picture(tried)), right, _warning(function, name))
    except (ValueError, TypeError, IndexError) as error:
        note = f"Your {name} cannot be drawn. {error}".replace("`", "")
        return _side_by_side(name, [(caption, []) for caption, _ in right], right, note)


def _warning(function: Function, name: str) -> str:
    """A mistake need not show in the picture, and then the picture would pass for a proof."""
    wrong = [*failing(function), *([] if check(function, name) else [name])]
    words = "does not pass its check, so do not trust your picture, even if it looks right"
    return f"Your {wrong[0]} {words}." if wrong else ""


def _side_by_side(name: str, yours: list[Any], right: list[Any], note: str) -> Walkthrough:
    def panels(title: str, steps: list[Any], side: int) -> list[Panel]:
        marks = [layer for _, layers in steps + right for layer in layers if layer.id != "margins"]
        x, y = equal_axes(extent(marks), _SLOTS[side], ["", ""], 0.06)
        return [Panel(title, layers, x, y, _SLOTS[side], title, clip=True) for _, layers in steps]

    pairs = zip(panels(f"Your {name}", yours, 0), panels("The solution", right, 1), strict=True)
    frames = [
        Frame(caption, panels=pair, note=note)
        for (caption, _), pair in zip(right, pairs, strict=True)
    ]
    return Walkthrough(f"Your {name}", frames)


def _labelled(name: str, xy: Floats, signs: Any, meaning: str, **look: Any) -> Points:
    legend = [
        LegendItem(f"{meaning} {kind} bag", shape, kind)
        for kind, shape in [("positive", "triangle"), ("negative", "circle")]
    ]
    colour, shape = label_colours(signs > 0), label_shapes(signs > 0)
    return Points(name, xy, colour=colour, shape=shape, legend=legend, **look)


def _centres(xy: Floats) -> Points:
    k = np.arange(len(xy))
    return Points("centres", xy, colour=centre_colours(k), shape=centre_shapes(k), size=8)


def _bells(name: str, means: Floats, variances: Floats, **look: Any) -> Ellipses:
    colours = centre_colours(np.arange(len(means)))
    return Ellipses(name, means, 2 * np.sqrt(np.abs(variances)), colour=colours, **look)


def _two_bags() -> Iterator[tuple[str, Floats, list[Layer]]]:
    for kind, i in [("positive", 1), ("negative", 0)]:
        bag = _labelled("bag", _CLOUDS.bags[i], _SIGNS[i], "in a", size=4.5)
        yield kind, bag.xy, [Points("pool", _POOL, colour="grey", opacity=0.3), bag]


def _distances(f: Function) -> Steps:
    table = f(_POOL[:36], _CENTROIDS)
    ways, colour = _CENTROIDS[table.argmin(axis=1)] - _POOL[:36], centre_colours(table.argmin(1))
    ways *= np.sqrt(np.abs(table.min(axis=1)) / np.sum(ways**2, axis=1))[:, None]
    lines = Segments("lines", _POOL[:36], _POOL[:36] + ways, colour=colour, opacity=0.6)
    caption = "A line's length is the root of its row's minimum. It should end on a centroid."
    yield caption, [lines, Points("pool", _POOL[:36], colour=colour), _centres(_CENTROIDS)]


def _codebook(f: Function) -> Steps:
    for rounds in range(5):
        centroids = f(_POOL, _START, rounds)
        cells = _stages.squared_distances(_POOL, centroids).argmin(axis=1)
        marks: list[Layer] = [Points("pool", _POOL, colour=centre_colours(cells), opacity=0.6)]
        yield f"The centroids after {count(rounds, 'round')}.", [*marks, _centres(centroids)]


def _vlad(f: Function) -> Steps:
    for kind, bag, marks in _two_bags():
        ends = _CENTROIDS + f(bag, _CENTROIDS).reshape(2, 2)
        blocks = Segments("blocks", _CENTROIDS, ends, colour=["k0", "k1"], arrow=True, width=3)
        caption = f"The two blocks of a {kind} bag, each as an arrow from its centroid."
        yield caption, [*marks, blocks, _centres(_CENTROIDS)]


def _normalised(f: Function) -> Steps:
    blocks = np.array([_stages.vlad_encode(bag, _CENTROIDS)[:2] for bag in _CLOUDS.bags]) / 4
    circle = Ellipses("circle", np.zeros((1, 2)), np.ones((1, 2)), colour="grey", dashed=True)
    moves = Segments("moves", blocks, ends := f(blocks), colour="grey", width=1)
    caption = (
        "Each vector of two numbers moves along its grey line. It should end on the unit circle."
    )
    yield caption, [circle, moves, _labelled("bags", ends, _SIGNS, "a", size=4.5)]


def _svm(f: Function) -> Steps:
    vectors = np.array([bag.mean(axis=0) for bag in _CLOUDS.bags])
    for steps in (10, 30, 100, 1000):
        *w, b = f(vectors, _SIGNS, 10.0, steps)
        nearest = np.outer(np.array([-1, 0, 1]) - b, w) / np.dot(w, w)  # to the origin
        along = 20 * np.array([-w[1], w[0]]) / np.linalg.norm(w)
        lines = Segments("margins", nearest - along, nearest + along, dashed=[True, False, True])
        caption = f"The boundary and its dashed margins after {steps} steps, on the bags' means."
        yield caption, [lines, _labelled("bags", vectors, _SIGNS, "a", size=5)]


def _posteriors(f: Function) -> Steps:
    weights, variances = np.array([0.8, 0.2]), np.array([[4, 3], [0.6, 0.6]])
    g = np.abs(f(_POOL, weights, _CENTROIDS, variances)) + 1e-300
    pool = Points("pool", _POOL, colour=blended_colours(g), size=1.5 + 2.5 * g.sum(1).clip(0, 3))
    caption = "A point's colour mixes its two posteriors. Its size is their sum, which should be 1."
    yield caption, [_bells("bells", _CENTROIDS, variances), pool]


def _mixture(f: Function) -> Steps:
    for rounds in (0, 1, 2, 5, 20):
        weights, means, variances = f(_POOL, _START, rounds)
        bells = _bells("bells", means, variances, width=np.clip(9 * np.array(weights), 1, 12))
        caption = (
            f"The mixture after {count(rounds, 'round')}. A heavier Gaussian has a thicker line."
        )
        yield caption, [Points("pool", _POOL, colour="grey"), bells, _centres(means)]


def _fisher(f: Function) -> Steps:
    for kind, bag, marks in _two_bags():
        ghost = maths.fisher.pulled(_MIXTURE, f(bag, *_MIXTURE), 1 / len(bag))
        wish = _bells("ghosts", *ghost[1:], width=5 * ghost.weights, dashed=True)
        caption = f"The dashed ghosts show how a {kind} bag's vector would change the mixture."
        yield caption, [*marks, _bells("bells", *_MIXTURE[1:], width=2.5), wish]


def _density(f: Function) -> Steps:
    across, up = np.meshgrid(np.linspace(-4, 4, 48), np.linspace(4.5, -2, 39))
    negatives = np.vstack(_CLOUDS.bags[::2])
    values = f(np.column_stack([across.ravel(), up.ravel()]), negatives, 1.0).reshape(up.shape)
    corners = np.array([[-4, 4.5], [4, -2]])
    shade = Heatmap("density", corners[0], corners[1], (3 * values).clip(0, 1), colour="negative")
    rarest = np.array([bag[f(bag, negatives, 1.0).argmin()] for bag in _CLOUDS.bags[1::2]])
    caption = (
        "The density of negatives in blue, and each positive bag's instance of lowest density."
    )
    yield caption, [shade, Points("rarest", rarest, colour="positive", shape="triangle", size=5)]


def _matrix(f: Function) -> Steps:
    bags = _CLOUDS.bags[1::2] + _CLOUDS.bags[::2]
    highest = np.array([bag[bag[:, 1].argmax()] for bag in bags])
    values = np.exp(-f(bags, highest)).clip(0, 1)
    matrix = Heatmap("matrix", np.array([0, 16]), np.array([16, 0]), values, colour="k1")
    rows = np.column_stack([np.full(16, -0.7), 15.5 - np.arange(16)])
    caption = "The similarity of each bag (a row) to the highest instance of each bag (a column)."
    yield caption, [matrix, _labelled("rows", rows, np.repeat([1, -1], 8), "a")]


def _bad_start() -> tuple[Floats, Indices, Indices, Floats]:
    """The table, the owners, each bag's stray as its prototype, and the signs."""
    strays = 6 * np.arange(16) + np.linalg.norm(_STRAYS.bags, axis=2).argmax(axis=1)
    return np.exp(-3 * _stages.bag_distances(_STRAYS.bags, _INSTANCES)), _OWNERS, strays, _SIGNS


def _prototypes(chosen: Indices) -> list[Layer]:
    chosen_xy = _INSTANCES[np.asarray(chosen, int)]
    prototypes = _labelled("prototypes", chosen_xy, _SIGNS, "the prototype of a", size=6)
    return [Points("pool", _INSTANCES, colour="grey", opacity=0.5), prototypes]


def _moves(f: Function) -> Steps:
    table, _, strays, _ = start = _bad_start()
    moved = f(*start, _stages.fit_svm(table[:, strays], _SIGNS, 10.0, 300))
    yield "Every prototype starts on a stray.", _prototypes(strays)
    yield "The prototypes after one move of each bag.", _prototypes(moved)


def _milis(f: Function) -> Steps:
    for rounds in range(4):
        chosen, _ = f(*_bad_start(), 10.0, 300, rounds)
        yield f"The prototypes after {count(rounds, 'round')}.", _prototypes(chosen)


_PICTURES: dict[str, Callable[[Function], Steps]] = {
    "squared_distances": _distances,
    "fit_codebook": _codebook,
    "vlad_encode": _vlad,
    "normalise_rows": _normalised,
    "fit_svm": _svm,
    "mixture_posteriors": _posteriors,
    "fit_mixture": _mixture,
    "fisher_encode": _fisher,
    "negative_density": _density,
    "bag_distances": _matrix,
    "move_prototypes": _moves,
    "fit_milis": _milis,
}
