"""How the run is looked at: one linear map from the instances' space to the page."""

from dataclasses import dataclass, replace

import numpy as np

from milviz._types import Floats, Mask
from milviz.drawing import LEFT, Axis, Ellipses, Layer, Points, Segments, Texts, equal_axes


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
        return xy if self.fence is None else xy[within(self.fence, xy)]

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


def within(corners: Floats, xy: Floats) -> Mask:
    return np.asarray(np.all((corners[0] <= xy) & (xy <= corners[1]), axis=1))


def _tilted(matrix: Floats, radii: Floats) -> tuple[Floats, Floats]:
    """A Gaussian is seen with the covariance P diag(σ²) P′: its radii, and its angle."""
    (xx, xy), (_, yy) = np.einsum("id,kd,jd->ijk", matrix, radii**2, matrix)
    # The turn of at most 45°, so that an ellipse takes the short way when it glides.
    turn = np.arctan2(2 * xy * np.where(xx < yy, -1, 1), np.abs(xx - yy)) / 2
    lean = (xx - yy) / 2 * np.cos(2 * turn) + xy * np.sin(2 * turn)
    squares = np.column_stack([(xx + yy) / 2 + lean, (xx + yy) / 2 - lean])
    return np.sqrt(np.maximum(squares, 0)), np.degrees(turn)
