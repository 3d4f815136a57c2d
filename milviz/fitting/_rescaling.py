"""Standardising and PCA of instances, learnt on the training bags a block at a time."""

from dataclasses import dataclass, replace

import numpy as np

from milviz._numerics import beyond_rounding
from milviz._parameters import share
from milviz._types import Floats
from milviz.bags import Bags


@dataclass(frozen=True)
class Rescaling:
    """x -> ((x - shift) * scale + rest) @ axes."""

    shift: Floats  # (d,)
    scale: Floats  # (d,); 0 for a column that was constant, so a later change in it is ignored
    rest: Floats  # (d,); the value at which such a column is held
    axes: Floats | None = None  # (d, kept components)

    def apply(self, bags: Bags) -> Bags:
        if self.axes is not None:
            return bags.transformed(self._rescale, self.axes.shape[1])
        if not self.shift.any() and np.all(self.scale == 1):
            return bags
        return bags.transformed(self._rescale, bags.n_features)

    def before_pca(self, instances: Floats) -> Floats:
        features: Floats = instances - self.shift
        features *= self.scale
        if self.rest.any():
            features += self.rest
        return features

    def restore(self, points: Floats) -> Floats:
        """Back in the user's units, without what PCA has dropped."""
        features = points if self.axes is None else points @ self.axes.T
        return np.asarray(features / np.where(self.scale > 0, self.scale, 1) + self.shift)

    def _rescale(self, instances: Floats) -> Floats:
        features = self.before_pca(instances)
        return features if self.axes is None else features @ self.axes


def check_standardize(name: str, value: object) -> bool | str:
    if not isinstance(value, bool | np.bool_) and str(value) not in ("auto", "range"):
        raise ValueError(
            f'{name} must be True, False or "range", or left at "auto"; got {value!r}.'
        )
    return value if isinstance(value, str) else bool(value)


def has_unit_length(bags: Bags) -> bool:
    """Whether every instance has, as far as a file's rounding allows. Empty text gives zeros."""
    for block in bags.blocks():
        lengths = np.linalg.norm(block.clip(-2, 2), axis=1)  # huge values would overflow
        if not np.all((np.abs(lengths - 1) < 0.01) | ~block.any(axis=1)):
            return False
    return True


def fit_rescaling(bags: Bags, standardize: object, pca_energy: object) -> Rescaling:
    standardize = check_standardize("standardize", standardize)
    if standardize == "auto":  # standardising would give a rare word a huge value
        standardize = not has_unit_length(bags)
    energy = None if pca_energy is None else share("pca_energy", pca_energy)
    mean, spread = mean_and_spread(bags)
    varies, zero = beyond_rounding(spread, mean), np.zeros(bags.n_features)
    if not standardize and energy is None:
        return Rescaling(zero, varies * 1.0, np.where(varies, 0.0, mean))
    if standardize == "range":
        ends = [end(block, axis=0) for block in bags.blocks() for end in (np.min, np.max)]
        spread = np.ptp(np.array(ends, dtype=float), axis=0)
    scale = np.divide(1.0, spread if standardize else 1.0, out=zero.copy(), where=varies)
    rescaling = Rescaling(mean, scale, zero)
    if energy is None:
        return rescaling
    return replace(rescaling, axes=principal_axes(rescaling.apply(bags), energy))


def mean_and_spread(bags: Bags, unit: float = 1.0) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, in one pass."""
    origin = bags.rows(0, 1)[0].astype(float)  # a point of the data, so that little cancels
    sums, squares = np.zeros((2, bags.n_features))
    for block in bags.blocks():
        moved = block - origin
        if unit != 1:
            moved /= unit
        sums += np.ones(len(moved)) @ moved
        squares += np.einsum("nd,nd->d", moved, moved)
    mean = sums / bags.n_instances
    spread = np.sqrt(np.maximum(squares / bags.n_instances - mean**2, 0))
    tiny = (spread < 1e-140) & ((mean != 0) | ((origin != 0) & (np.abs(origin) < 1e-120)))
    if unit == 1 and tiny.any():  # their squares underflowed, so measure them in a smaller unit
        with np.errstate(over="ignore", invalid="ignore"):
            spread = np.where(tiny, mean_and_spread(bags, 1e-200)[1], spread)
    return origin + mean * unit, spread * unit


def principal_axes(centred: Bags, energy: float) -> Floats:
    """The fewest principal axes that reach `energy` of the variance."""
    if centred.n_instances > centred.n_features:
        scatter = np.zeros((centred.n_features, centred.n_features))
        for block in centred.blocks(at_least=centred.n_features):
            block = block.astype(float, copy=False)
            scatter += block.T @ block
        variances, axes = np.linalg.eigh(scatter)
        variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1]
    else:
        _, singular, rows = np.linalg.svd(centred.instances.astype(float), full_matrices=False)
        variances, axes = singular**2, rows.T
    reached = np.cumsum(variances) >= energy * variances.sum() * (1 - 1e-12)
    return np.ascontiguousarray(axes[:, : reached.argmax() + 1])
