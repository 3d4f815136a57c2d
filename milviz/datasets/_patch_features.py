"""Ways to measure patches: (n, h, w, 3), from 0 to 255, to (n, d)."""

import numpy as np

from milviz._types import Floats


def colour(patches: Floats) -> Floats:
    # Numpy is far quicker along the last axis.
    channels = np.moveaxis(patches, 3, 1).reshape(len(patches), 3, -1).copy()
    return np.hstack([channels.mean(axis=2), channels.std(axis=2), channels.min(axis=2)])


def texture(patches: Floats) -> Floats:
    """How much the grey level differs between pixels 1, 2 and 4 apart, in four directions."""
    grey, (height, width) = patches @ np.full(3, 1 / 3, patches.dtype), patches.shape[1:3]
    features = [grey.std(axis=(1, 2))]
    for gap in _GAPS:
        dy, dx = min(gap, height - 1), min(gap, width - 1)
        top, bottom = grey[:, : height - dy], grey[:, dy:]
        left, right = np.s_[..., : width - dx], np.s_[..., dx:]
        pairs = [(grey[left], grey[right]), (top, bottom)]
        pairs += [(top[left], bottom[right]), (top[right], bottom[left])]
        features += [np.abs(one - other).mean(axis=(1, 2)) for one, other in pairs]
    return np.column_stack(features)


def stain(patches: Floats) -> Floats:
    """Brightness, and how blue the bluest twentieth of the pixels is."""
    red, green, blue = np.moveaxis(patches, 3, 0)
    blueness = np.percentile(blue - (red + green) / 2, 95, axis=(1, 2))
    return np.column_stack([patches.mean(axis=(1, 2, 3)), blueness])


_GAPS = (1, 2, 4)
_WAYS = ("across", "down", "falling", "rising")
FEATURES = {
    "colour": (
        colour,
        [f"{c} {what}" for what in ("mean", "sd", "minimum") for c in ("red", "green", "blue")],
    ),
    "texture": (texture, ["contrast", *(f"{way} {gap}" for gap in _GAPS for way in _WAYS)]),
    "stain": (stain, ["brightness", "blueness"]),
}
