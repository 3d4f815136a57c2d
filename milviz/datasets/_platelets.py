"""Real blood smears: one crop from each photograph of the BCCD set.

The pictures and boxes are by cosmicad and akshaylamba, published by Shenggan under the MIT licence.
"""

import csv
import hashlib
import zipfile
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

from milviz._types import Indices, Mask
from milviz.datasets._data import BagData
from milviz.datasets._download import fetch
from milviz.datasets._pixels import decoded
from milviz.datasets._smears import SIDE, smear_bags

_COMMIT = "d272fb14cdff6e473fafeeeba32aba5f560e9e43"
ADDRESS = f"https://github.com/Shenggan/BCCD_Dataset/archive/{_COMMIT}.zip"
SHA256 = "80cafd81b0d6e399ded28b25636ef8fe99f9fb978719b91420983479400da65b"
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError)


def platelets() -> BagData:
    path = fetch("bccd.zip", SHA256, ADDRESS, checksum)
    try:
        with zipfile.ZipFile(path) as archive:
            return _crops(archive)
    except _DAMAGE as error:
        raise ValueError(f"{path} is damaged ({error}). Delete it to fetch it again.") from None


def checksum(path: Path) -> str:
    """Of the members that are used, since GitHub may pack the same files into other bytes."""
    try:
        with zipfile.ZipFile(path) as archive:
            return hashlib.sha256(b"".join(map(archive.read, _used(archive).values()))).hexdigest()
    except _DAMAGE:
        return ""


def _used(archive: zipfile.ZipFile) -> dict[str, str]:
    """The table of boxes and the photographs, by their bare names."""
    inside = {name.partition("/")[2]: name for name in sorted(archive.namelist())}
    photographs = (n for n in inside if n.startswith("BCCD/JPEGImages/") and n.endswith(".jpg"))
    return {Path(name).name: inside[name] for name in ("test.csv", *photographs)}


def _crops(archive: zipfile.ZipFile) -> BagData:
    """Never with a white cell; with a whole platelet where that can be, or else with none."""
    members, boxes = _used(archive), defaultdict(list)
    for row in csv.DictReader(archive.read(members.pop("test.csv")).decode().splitlines()):
        corners = [int(row[name]) for name in ("xmin", "ymin", "xmax", "ymax")]
        boxes[row["filename"], row["cell_type"]].append(corners)
    rng, crops = np.random.default_rng(0), {}
    for name, member in members.items():
        pixels = decoded(archive.open(member))
        white, found = (np.reshape(boxes[name, kind], (-1, 4)) for kind in ("WBC", "Platelets"))
        top, left = np.mgrid[: len(pixels) - SIDE + 1 : 8, : pixels.shape[1] - SIDE + 1 : 8]
        starts = np.column_stack([left.ravel(), top.ravel()])
        free = ~_holds(starts, white[:, [2, 3, 0, 1]])
        whole = free & _holds(starts, found)
        allowed = whole if whole.any() else free & ~_holds(starts, found[:, [2, 3, 0, 1]])
        if allowed.any():
            x, y = rng.choice(starts[allowed])
            marked = np.zeros(pixels.shape[:2], bool)
            for x1, y1, x2, y2 in found:
                marked[y1:y2, x1:x2] = True
            crop = np.s_[y : y + SIDE, x : x + SIDE]
            crops[Path(name).stem] = pixels[crop].copy(), marked[crop].copy()
    pictures, marks = zip(*crops.values(), strict=True)
    data = smear_bags(pictures, marks, 1, "platelets")
    data.bag_ids = [name.removeprefix("BloodImage_") for name in crops]
    return data


def _holds(starts: Indices, boxes: Indices) -> Mask:
    """Which crops hold a whole box; or, if its corners are swapped, any part of one."""
    within = (starts[:, None] <= boxes[:, :2]) & (boxes[:, 2:] <= starts[:, None] + SIDE)
    return np.asarray(np.any(within.all(axis=2), axis=1))
