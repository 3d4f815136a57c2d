"""Pictures as bags of patches."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from milviz._parameters import call, one_of, whole_number
from milviz._types import Floats, Indices
from milviz.datasets._data import BagData
from milviz.datasets._options import Options, errors_prefixed
from milviz.datasets._origins import Origin, Patches
from milviz.datasets._patch_features import FEATURES
from milviz.datasets._pixels import SUFFIXES, pixels_of
from milviz.datasets._things import checked_features, gathered

_PIXELS_AT_ONCE = 400_000


def image_bags(
    pictures: Any,
    y: Any = None,
    patch: int = 32,
    features: str | Callable[[Floats], Any] = "colour",
    *,
    stride: int | None = None,
    positive: object = None,
) -> BagData:
    """Each picture becomes a bag of square patches, in reading order. No patch crosses an edge.

    Parameters
    ----------
    pictures : arrays or paths, with a label for each in `y`; or one folder, without `y`, that
        has a subfolder for each class or a table called labels.csv.
    patch, stride : a patch's side and the step to the next, in pixels; None steps by `patch`.
    features : "colour" (each channel's mean, deviation and minimum), "texture" (13 contrasts),
        "stain" (brightness and blueness), or your function from some patches, as (n, patch,
        patch, 3) floats from 0 to 255, to an (n, d) array.
    positive : the label of the pictures that hold what is looked for.
    """
    side = whole_number("patch", patch)
    step = side if stride is None else whole_number("stride", stride)
    function, names = (
        (features, None)
        if callable(features)
        else FEATURES[one_of("features, unless it is a function,", features, FEATURES)]
    )
    options = Options(positive=positive)
    things = gathered(pictures, y, "pictures", SUFFIXES, options, any_path=True)
    bags: list[Floats] = []
    origins: list[Origin] = []
    for index, item in enumerate(things.items):
        pixels = pixels_of(item) if isinstance(item, Path) else None  # which names the file itself
        with errors_prefixed(f"Picture {index}:" if pixels is None else f"{item}:"):
            pixels = pixels_of(item) if pixels is None else pixels
            size = pixels.shape[1], len(pixels)
            boxes = _boxes(*size, side, step)
        bags.append(_measured(pixels, boxes, function, bags[0].shape[1] if bags else None))
        origins.append(Patches(item, size, boxes))
    data = things.with_bags(bags, origins, names, positive)
    options.warn()
    return data


@lru_cache(maxsize=16)  # pictures of one size share one array
def _boxes(width: int, height: int, side: int, step: int) -> Indices:
    if min(width, height) < side:
        raise ValueError(
            f"It is {width} × {height} pixels, too small for patch={side}. Lower patch, or leave "
            "this picture out."
        )
    top, left = np.mgrid[: height - side + 1 : step, : width - side + 1 : step].reshape(2, -1)
    boxes: Any = np.column_stack([left, top, left + side, top + side]).astype(np.int32)
    boxes.flags.writeable = False
    return np.asarray(boxes)


def _measured(pixels: Floats, boxes: Indices, function: Any, width: int | None) -> Floats:
    side, parts = int(boxes[0, 2]), []
    windows = sliding_window_view(pixels, (side, side, 3))[:, :, 0]
    for start in range(0, len(boxes), length := 1 + _PIXELS_AT_ONCE // side**2):
        left, top = boxes[start : start + length, :2].T
        values = call("features", function, patches=windows[top, left].astype(np.float32))
        parts.append(checked_features("features", values, len(left), "patches", width))
        width = parts[0].shape[1]
    return np.vstack(parts)
