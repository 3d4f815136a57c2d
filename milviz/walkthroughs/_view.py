"""How the run is looked at: one linear map from the instances' space to the page."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from milviz._types import Floats, Mask
from milviz._words import count, shortened
from milviz.bags import Bags
from milviz.drawing import LEFT, Axis, Ellipses, Layer, Points, Segments, Texts, equal_axes
from milviz.fitting import principal_axes
from milviz.walkthroughs._run.inputs import evenly
from milviz.walkthroughs._run.plotted import PlottedData

_TAIL, _LEEWAY = 0.02, 0.6  # an outlier is among the outer 2%, and 0.6 widths beyond the others
_MOST_SCORED = 500_000  # numbers, in the instances that the classifier's direction is fitted to
_RIDGE = 0.1  # of the variance of an average feature
_NO_FENCE = np.array([[-np.inf, -np.inf], [np.inf, np.inf]])


@dataclass(frozen=True, eq=False)
class View:
    x: Axis
    y: Axis
    matrix: Floats | None = None  # (2, d), on what the method sees; None for flat bags
    directions: Floats | None = None  # the same on the features, where PCA cannot turn it
    fence: Floats | None = None  # the lower left and upper right corner; beyond it lie outliers
    note: str = ""

    def place(self, points: Floats) -> Floats:
        return points if self.matrix is None else points @ self.matrix.T

    def moved(self, points: Floats, to: Floats) -> Floats:
        """The nearest points that are seen at `to`: what the view hides of them stays as it is."""
        if self.matrix is None:
            return to
        return np.asarray(points + (to - self.place(points)) @ np.linalg.pinv(self.matrix, 1e-6).T)

    def without_outliers(self, xy: Floats) -> Floats:
        return xy if self.fence is None else xy[_within(self.fence, xy)]

    def axes_round(self, xy: Floats, margin: float) -> tuple[Axis, Axis]:
        return equal_axes(xy, LEFT, [self.x.label, self.y.label], margin)

    def shown(self, layer: Layer) -> Layer:
        """Places, arrows and Gaussians are mapped. Areas and pictures are on the page already."""
        if self.matrix is None:
            return layer
        if isinstance(layer, Points | Texts):
            return replace(layer, xy=self.place(layer.xy))
        if isinstance(layer, Segments):
            return replace(layer, xy=self.place(layer.xy), to=self.place(layer.to))
        if isinstance(layer, Ellipses):
            radii, angle = _tilted(self.matrix, layer.radii)
            return replace(layer, xy=self.place(layer.xy), radii=radii, angle=angle)
        return layer


def choose_view(plot: PlottedData, scores: Callable[[int], Floats | None] | None = None) -> View:
    """`scores` gives those of a training bag's instances. Without them, the bag's label serves."""
    wanted, editing, pca_axes = plot.wanted_view, plot.editing, plot.rescaling.axes
    margin = 0.07 if editing else 0.05
    if plot.is_flat and editing and editing.axes and not plot.standardize:
        return View(*editing.axes)
    if plot.is_flat:
        return View(*equal_axes(plot.all_points, LEFT, _labels(plot, np.ones(2)), margin))
    if editing and editing.held and editing.held.directions is not None:
        directions = editing.held.directions
    elif isinstance(wanted, tuple):
        directions = np.zeros((2, plot.raw.shape[1]))
        directions[[0, 1], wanted] = 1
    else:
        scored = _scored(plot, scores) if wanted == "classifier" else (plot.pool, None)
        directions = _fitted(*scored)
        directions = directions if pca_axes is None else directions @ pca_axes.T
    matrix = directions if pca_axes is None else directions @ pca_axes

    xy = plot.all_points @ matrix.T
    fence = _fence(own := xy[: len(plot.points)])
    on_show = plot.pool_rows[_within(fence, own[plot.pool_rows])]
    variance = plot.rescaling.before_pca(plot.raw[on_show]).var(axis=0).sum()
    shares = own[on_show].var(axis=0) / variance if variance else np.array([1.0, 0.0])
    x, y = equal_axes(xy[_within(fence, xy)], LEFT, _labels(plot, shares), margin)
    is_lost = ~_within(np.array([[x.start, y.start], [x.stop, y.stop]]), own)
    return View(x, y, matrix, directions, fence, _note(plot, shares.sum(), int(is_lost.sum())))


def _scored(
    plot: PlottedData, scores: Callable[[int], Floats | None] | None
) -> tuple[Floats, Floats]:
    """The instances of enough bags to find a direction, and their scores."""
    share = _MOST_SCORED / plot.points.size
    sides = (np.flatnonzero(side) for side in (plot.positive, ~plot.positive))
    bags = np.concatenate([evenly(side, 1 + int(share * len(side))) for side in sides])
    each = []
    for bag in bags:
        own = scores(bag) if scores else None
        each.append(np.full(plot.bags.sizes[bag], 1.0 * plot.positive[bag]) if own is None else own)
    return np.asarray(plot.bags.take(bags), dtype=float), np.concatenate(each)


def _fitted(points: Floats, scores: Floats | None) -> Floats:
    """(2, d). Outliers can take a direction for themselves, so a second try leaves them out."""
    directions = _directions(points, scores)
    usual = _within(_fence(points @ directions.T), points @ directions.T)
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


def _within(corners: Floats, xy: Floats) -> Mask:
    return np.asarray(np.all((corners[0] <= xy) & (xy <= corners[1]), axis=1))


def _tilted(matrix: Floats, radii: Floats) -> tuple[Floats, Floats]:
    """A Gaussian is seen with the covariance P diag(σ²) P′: its radii, and its angle."""
    (xx, xy), (_, yy) = np.einsum("id,kd,jd->ijk", matrix, radii**2, matrix)
    # The turn of at most 45°, so that an ellipse takes the short way when it glides.
    turn = np.arctan2(2 * xy * np.where(xx < yy, -1, 1), np.abs(xx - yy)) / 2
    lean = (xx - yy) / 2 * np.cos(2 * turn) + xy * np.sin(2 * turn)
    squares = np.column_stack([(xx + yy) / 2 + lean, (xx + yy) / 2 - lean])
    return np.sqrt(np.maximum(squares, 0)), np.degrees(turn)


def _labels(plot: PlottedData, shares: Floats) -> list[str]:
    if isinstance(plot.wanted_view, tuple):
        unit = ", standardised" if plot.standardize else ""
        return [shortened(plot.train.feature_names[j], 40) + unit for j in plot.wanted_view]
    names = ["principal component 1", "principal component 2"]
    if plot.wanted_view == "classifier":
        names = ["widest other direction", "the classifier's direction"]
    return [f"{name} ({share:.0%})" for name, share in zip(names, shares, strict=True)]


def _note(plot: PlottedData, share: float, n_outside: int) -> str:
    runs_on = count(plot.raw.shape[1], "standardised feature" if plot.standardize else "feature")
    if plot.pca_energy is not None:
        runs_on = f"{count(plot.n_features, 'component')} of {runs_on}"
    outside = f", and leaves out {count(n_outside, 'far instance')}" if n_outside else ""
    return f"{runs_on}; the view shows {share:.0%} of the variance{outside}."
