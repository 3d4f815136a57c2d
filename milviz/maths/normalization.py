"""The two steps that both encodings end with."""

import numpy as np
from numpy.typing import ArrayLike

from milviz._types import Floats

__all__ = ["normalize", "signed_root", "unit_length"]


def signed_root(vectors: Floats) -> Floats:
    """sign(v) √|v|: large entries shrink most, so that no single one dominates."""
    rooted: Floats = np.copysign(np.sqrt(np.abs(vectors)), vectors)
    return rooted


def unit_length(vectors: Floats) -> Floats:
    """v / ||v|| along the last axis, so that only its direction counts. Zero stays zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    scaled: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def normalize(vectors: ArrayLike, *, root: bool = True, unit: bool = True) -> Floats:
    """Signed root first, then unit length, along the last axis. Either step can be left out."""
    v = np.asarray(vectors)
    v = v if v.dtype == np.float32 and root else v.astype(float, copy=False)
    v = signed_root(v) if root else v
    return unit_length(v) if unit else v
