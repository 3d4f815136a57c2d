"""The two directions in which a run is seen, chosen after the run so that no number changes."""

from collections.abc import Callable

import numpy as np

from milviz._types import Floats
from milviz._words import count, shortened
from milviz.bags import Bags
from milviz.drawing import LEFT, equal_axes
from milviz.fitting import principal_axes
from milviz.walkthroughs._run import PreparedBags, View, evenly, within

_TAIL, _LEEWAY = 0.02, 0.6  # an outlier is among the outer 2%, and 0.6 widths beyond the others
_MOST_SCORED = 500_000  # numbers, in the instances that the classifier's direction is fitted to
_RIDGE = 0.1  # of the variance of an average feature
_NO_FENCE = np.array([[-np.inf, -np.inf], [np.inf, np.inf]])


def choose_view(data: PreparedBags, scores: Callable[[int], Floats | None] | None = None) -> View:
    """`scores` gives those of a training bag's instances. Without them, the bag's label serves."""
    wanted, editing, pca_axes = data.wanted_view, data.editing, data.rescaling.axes
    margin = 0.07 if editing else 0.05
    if data.is_flat and editing and editing.axes and not data.standardize:
        return View(*editing.axes)
    if data.is_flat:
        return View(*equal_axes(data.all_points, LEFT, _labels(data, np.ones(2)), margin))
    if editing and editing.frozen_view and editing.frozen_view.directions is not None:
        directions = editing.frozen_view.directions
    elif isinstance(wanted, tuple):
        directions = np.zeros((2, data.raw.shape[1]))
        directions[[0, 1], wanted] = 1
    else:
        scored = _scored(data, scores) if wanted == "classifier" else (data.pool, None)
        directions = _fitted(*scored)
        directions = directions if pca_axes is None else directions @ pca_axes.T
    matrix = directions if pca_axes is None else directions @ pca_axes

    xy = data.all_points @ matrix.T
    fence = _fence(own := xy[: len(data.points)])
    on_show = data.pool_rows[within(fence, own[data.pool_rows])]
    variance = data.rescaling.before_pca(data.raw[on_show]).var(axis=0).sum()
    shares = own[on_show].var(axis=0) / variance if variance else np.array([1.0, 0.0])
    x, y = equal_axes(xy[within(fence, xy)], LEFT, _labels(data, shares), margin)
    is_lost = ~within(np.array([[x.start, y.start], [x.stop, y.stop]]), own)
    return View(x, y, matrix, directions, fence, _note(data, shares.sum(), int(is_lost.sum())))


def _scored(
    data: PreparedBags, scores: Callable[[int], Floats | None] | None
) -> tuple[Floats, Floats]:
    """The instances of enough bags to find a direction, and their scores."""
    share = _MOST_SCORED / data.points.size
    sides = (np.flatnonzero(side) for side in (data.positive, ~data.positive))
    bags = np.concatenate([evenly(side, 1 + int(share * len(side))) for side in sides])
    each = []
    for bag in bags:
        own = scores(bag) if scores else None
        each.append(np.full(data.bags.sizes[bag], 1.0 * data.positive[bag]) if own is None else own)
    return np.asarray(data.bags.take(bags), dtype=float), np.concatenate(each)


def _fitted(points: Floats, scores: Floats | None) -> Floats:
    """(2, d). Outliers can take a direction for themselves, so a second try leaves them out."""
    directions = _directions(points, scores)
    usual = within(_fence(points @ directions.T), points @ directions.T)
    if usual.all():
        return directions
    return _directions(points[usual], None if scores is None else scores[usual])


def _directions(points: Floats, scores: Floats | None) -> Floats:
    """The first two principal components; or, upwards, the direction in which `scores` rise."""
    centred = points - points.mean(axis=0)
    components = _components(centred)
    if scores is not None:
        along = centred @ components.T
        spreads = np.sum(along**2, axis=0)
        ridge = _RIDGE * spreads.sum() / points.shape[1] or 1.0
        up = (scores - scores.mean()) @ along / (spreads + ridge) @ components
        if up.any():
            up /= np.linalg.norm(up)
            across = _components(centred - np.outer(centred @ up, up))[0]
            return np.array([across - (across @ up) * up, up])
    return np.vstack([components, 0 * components[0]])[:2]


def _components(centred: Floats) -> Floats:
    """A row for each, with its largest entry positive, so that the picture does not flip."""
    rows = principal_axes(Bags(centred, np.array([0, len(centred)])), energy=1.0).T
    largest = rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)]
    return np.asarray(rows * np.sign(largest)[:, None])


def _fence(xy: Floats) -> Floats:
    if len(xy) < 20:
        return _NO_FENCE
    n_outer = max(1, int(_TAIL * len(xy)))
    low, high = np.sort(xy, axis=0)[[n_outer, -1 - n_outer]]
    leeway = _LEEWAY * (high - low).max()
    return np.array([low - leeway, high + leeway]) if leeway else _NO_FENCE


def _labels(data: PreparedBags, shares: Floats) -> list[str]:
    if isinstance(data.wanted_view, tuple):
        unit = ", standardised" if data.standardize else ""
        return [shortened(data.train.feature_names[j], 40) + unit for j in data.wanted_view]
    names = ["principal component 1", "principal component 2"]
    if data.wanted_view == "classifier":
        names = ["widest other direction", "the classifier's direction"]
    return [f"{name} ({share:.0%})" for name, share in zip(names, shares, strict=True)]


def _note(data: PreparedBags, share: float, n_outside: int) -> str:
    runs_on = count(data.raw.shape[1], "standardised feature" if data.standardize else "feature")
    if data.pca_energy is not None:
        runs_on = f"{count(data.n_features, 'component')} of {runs_on}"
    outside = f", and leaves out {count(n_outside, 'far instance')}" if n_outside else ""
    return f"{runs_on}; the view shows {share:.0%} of the variance{outside}."
