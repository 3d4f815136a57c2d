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
from milviz.datasets._options import Column, Options, errors_prefixed
from milviz.datasets._origins import Origin, Patches, contact_sheet
from milviz.datasets._patch_features import FEATURES
from milviz.datasets._pixels import SUFFIXES, pixels_of
from milviz.datasets._recipes import Recipe, arguments_like, described, fingerprint, fitted_model
from milviz.datasets._sources import Kind, checked_features, files_in, gathered, without_masks

_PIXELS_AT_ONCE = 400_000


class _Usual(int):
    """The default, which `like` may overrule; a 32 that the user typed, it may not."""


_PATCH = _Usual(32)


def image_bags(
    pictures: Any,
    y: Any = None,
    patch: int | None = _PATCH,
    features: str | Callable[[Floats], Any] = "colour",
    *,
    stride: int | None = None,
    positive: object = None,
    like: Any = None,
    bag: Column | None = None,
    label: Column | None = None,
    groups: Any = None,
    encoding: str | None = None,
) -> BagData:
    """Each picture becomes a bag of square patches, in reading order. No patch crosses an edge.

    Parameters
    ----------
    pictures : arrays or paths, with a label for each in `y`; or one folder, without `y`, that
        has a subfolder for each class or a table called labels.csv.
    patch, stride : a patch's side and the step to the next, in pixels; None steps by `patch`.
        With ``patch=None`` the patches are cut already, and a bag is a folder or a list of them.
    features : "colour" (each channel's mean, deviation and minimum), "texture" (13 contrasts),
        "stain" (brightness and blueness), or your function from some patches, as (n, patch,
        patch, 3) floats from 0 to 255, to an (n, d) array.
    positive : the label of the pictures that hold what is looked for.
    like : a fitted model. The pictures are cut and measured as its own were, and need no labels.
    bag, label, groups : the table's columns of file names, labels and patients. With a list of
        pictures, `groups` is a list too.
    encoding : of the table, if it is not UTF-8 or UTF-16.
    """
    if like is not None:
        typed: dict[str, Any] = {} if patch is _PATCH else {"patch": patch}
        typed |= {} if stride is None else {"stride": stride}
        typed |= {} if features == "colour" else {"features": features}
        like = fitted_model(like)
        same = arguments_like(like, "image_bags", typed)
        patch, stride, features = same["patch"], same["stride"], same["features"]
    if patch is None and stride is not None:
        raise ValueError("With patch=None nothing is cut. Leave stride out.")
    side = None if patch is None else whole_number("patch", patch)
    step = side if stride is None else whole_number("stride", stride)
    function, names = (
        (features, None)
        if callable(features)
        else FEATURES[one_of("features, unless it is a function,", features, FEATURES)]
    )
    options = Options(bag, label, groups=groups, positive=positive, encoding=encoding, like=like)
    sources = gathered(pictures, y, Kind("pictures", SUFFIXES, side is None), options)
    bags: list[Floats] = []
    origins: list[Origin] = []
    sizes: set[tuple[int, ...]] = set()  # of ready-cut patches
    for index, item in enumerate(sources.items):
        width = bags[0].shape[1] if bags else None
        if side is None:
            # Reading a whole folder has reported its masks already.
            own = Options() if isinstance(pictures, str | Path) else options
            tiles, rows = _tiles(item, index, own), []
            for tile in tiles:
                pixels = pixels_of(tile)
                sizes.add(pixels.shape[1::-1])
                rows.append(_measured(pixels[None], function, width))
                width = rows[0].shape[1]
            bags.append(np.vstack(rows))
            origins.append(contact_sheet(tiles))
            continue
        opened = pixels_of(item) if isinstance(item, Path) else None  # which names the file itself
        with errors_prefixed(f"Picture {index}:" if opened is None else f"{item}:"):
            pixels = pixels_of(item) if opened is None else opened
            size = pixels.shape[1], len(pixels)
            boxes = _boxes(*size, side, step)
        bags.append(_cut_and_measured(pixels, boxes, function, width))
        origins.append(Patches(item, size, boxes))
    settings = {"patch": side, "stride": step, "features": described(features)}
    common_size = list(next(iter(sizes))) if len(sizes) == 1 else None
    recipe = Recipe("image_bags", settings, common_size, fingerprint(features), function)
    data = sources.with_bags(bags, origins, names, recipe)
    options.warn()
    return data


def _tiles(item: Any, index: int, options: Options) -> list[Any]:
    """The ready-cut patches of one bag."""
    if isinstance(item, Path):
        files = [f for f in files_in(item) if f.parent == item and f.suffix.lower() in SUFFIXES]
        item = without_masks(item, files, options)
    if not (isinstance(item, list | tuple) or np.ndim(item) == 4) or not len(item):
        raise ValueError(
            f"Bag {index} holds no patches. With patch=None, each bag must be a folder of "
            "pictures, a list of them, or an array (n, height, width, 3)."
        )
    return [Path(tile).expanduser().absolute() if isinstance(tile, str) else tile for tile in item]


@lru_cache(maxsize=16)  # pictures of one size share one array
def _boxes(width: int, height: int, side: int, step: int) -> Indices:
    if min(width, height) < side:
        raise ValueError(
            f"It is {width} × {height} pixels, too small for patch={side}. Lower patch, or leave "
            "this picture out. If it is a ready-cut patch, pass patch=None."
        )
    top, left = np.mgrid[: height - side + 1 : step, : width - side + 1 : step].reshape(2, -1)
    boxes: Any = np.column_stack([left, top, left + side, top + side]).astype(np.int32)
    boxes.flags.writeable = False
    return np.asarray(boxes)


def _cut_and_measured(pixels: Floats, boxes: Indices, function: Any, width: int | None) -> Floats:
    side, parts = int(boxes[0, 2]), []
    windows = sliding_window_view(pixels, (side, side, 3))[:, :, 0]
    for start in range(0, len(boxes), length := 1 + _PIXELS_AT_ONCE // side**2):
        left, top = boxes[start : start + length, :2].T
        parts.append(_measured(windows[top, left], function, width))
        width = parts[0].shape[1]
    return np.vstack(parts)


def _measured(patches: Floats, function: Any, width: int | None) -> Floats:
    values = call("features", function, patches=patches.astype(np.float32))
    return checked_features("features", values, len(patches), "patches", width)
