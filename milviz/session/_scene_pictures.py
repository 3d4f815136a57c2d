"""The pictures behind bags of patches, as a scene file holds them."""

import base64
import zlib
from typing import Any

import numpy as np

from milviz._parameters import whole_number
from milviz.datasets import BagData, Patches

_ALL_PIXELS = 1_500_000  # of all the bags together; more than that are shrunk


def picture_records(data: BagData) -> list[dict[str, Any] | None]:
    most = int((_ALL_PIXELS / len(data)) ** 0.5)
    return [_record(one, most) if isinstance(one, Patches) else None for one in data.origins or ()]


def _record(origin: Patches, most: int) -> dict[str, Any]:
    pixels = origin.picture(most)
    steps = np.diff(pixels, axis=1, prepend=np.uint8(0))  # they pack better
    return {
        "size": origin.size,
        "boxes": origin.boxes.tolist(),
        "shape": pixels.shape[:2],
        "steps": base64.b64encode(zlib.compress(steps.tobytes())).decode(),
    }


def pictures_from(records: list[Any], data: BagData) -> list[Any]:
    if len(records) != len(data):
        raise ValueError("pictures must have an entry for each bag.")
    return [_patches(r, len(bag)) if r else None for r, bag in zip(records, data.bags, strict=True)]


def _patches(record: dict[str, Any], n_instances: int) -> Patches:
    rows, columns, width, height = (
        whole_number("A picture's size", n) for n in (*record["shape"], *record["size"])
    )
    try:
        steps = zlib.decompressobj().decompress(base64.b64decode(record["steps"]), 6 * _ALL_PIXELS)
    except zlib.error as error:
        raise ValueError(f"a picture cannot be unpacked ({error}).") from None
    pixels = np.frombuffer(steps, np.uint8).reshape(rows, columns, 3).cumsum(1, dtype=np.uint8)
    return Patches(pixels, (width, height), np.array(record["boxes"], int).reshape(n_instances, 4))
