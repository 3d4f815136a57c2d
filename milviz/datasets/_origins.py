"""Where a bag's instances came from: patches of a picture, or passages of a document."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from milviz._types import Floats, Indices
from milviz.datasets._pixels import pixels_of


@dataclass(frozen=True, eq=False)
class Patches:
    source: Any  # a path, read again when needed; or pixels, perhaps shrunk by a scene file
    size: tuple[int, int]  # width and height, as it was cut
    boxes: Indices  # (n, 4): left, top, right, bottom; all 0 for an instance that was drawn in

    def __len__(self) -> int:
        return len(self.boxes)

    def take(self, rows: Indices) -> "Patches":
        """Row -1 is an instance from nowhere."""
        return replace(self, boxes=self.boxes[rows] * (rows >= 0)[:, None])

    def picture(self, most: int | None = None) -> Floats:
        """(height, width, 3) bytes, shrunk if need be to `most` on a side."""
        return _shrunk(pixels_of(self.source), most)

    def patches(self, rows: Iterable[int], most: int | None = None) -> list[Floats]:
        pixels = pixels_of(self.source)
        boxes = self.boxes[list(rows)] * (pixels.shape[1] / self.size[0])
        starts, stops = np.floor(boxes[:, :2]).astype(int), np.ceil(boxes[:, 2:]).astype(int)
        corners = zip(starts, stops, strict=True)
        return [_shrunk(pixels[y:y2, x:x2], most) for (x, y), (x2, y2) in corners]


@dataclass(frozen=True, eq=False)
class Passages:
    passages: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.passages)

    def take(self, rows: Indices) -> "Passages":
        return Passages(tuple(self.passages[row] if row >= 0 else "" for row in rows))


Origin: TypeAlias = Patches | Passages


@dataclass(frozen=True, eq=False)
class _Sheet:
    """Ready-cut patches side by side, as one picture. They are read only when it is shown."""

    tiles: list[Any]
    size: tuple[int, int]
    boxes: Indices

    def __array__(self, dtype: Any = None, copy: Any = None) -> Floats:
        from PIL import Image  # the engine does without

        sheet = Image.new("RGB", self.size, "white")
        for tile, (x, y, x2, y2) in zip(self.tiles, self.boxes.tolist(), strict=True):
            picture = Image.fromarray(_shrunk(pixels_of(tile), None).copy())
            sheet.paste(picture.resize((x2 - x, y2 - y)), (x, y))
        return np.asarray(sheet)


def contact_sheet(tiles: list[Any]) -> Patches:
    across = math.ceil(math.sqrt(len(tiles)))
    side = max(1, min(64, 2000 // across))
    top, left = np.multiply(np.divmod(np.arange(len(tiles)), across), side)
    boxes = np.column_stack([left, top, left + side, top + side])
    size = across * side, int(boxes[-1, 3])
    return Patches(_Sheet(tiles, size, boxes), size, boxes)


def _shrunk(pixels: Floats, most: int | None) -> Floats:
    """Each square of k × k pixels becomes their mean."""
    k = min(-(-max(pixels.shape[:2]) // most), *pixels.shape[:2]) if most else 1
    if k > 1:
        rows, columns = len(pixels) // k, pixels.shape[1] // k
        squares = pixels[: rows * k, : columns * k].reshape(rows, k, columns, k, 3)
        pixels = squares.mean(axis=1, dtype=np.float32).mean(axis=2)
    return pixels if pixels.dtype == np.uint8 else pixels.round().astype(np.uint8)
