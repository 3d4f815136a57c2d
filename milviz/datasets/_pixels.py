"""A picture in any form, as red, green and blue from 0 to 255."""

import os
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from milviz._types import Floats
from milviz.datasets._options import errors_prefixed

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".pgm", ".ppm")
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM")  # some others run programs
_CHANNELS = ((), (1,), (2,), (3,), (4,))
_MOST_PIXELS = 60_000_000
_TOO_LARGE = f"It has over {_MOST_PIXELS:,} pixels. Shrink it, or cut it into smaller pictures."
_AS_ARRAYS = (
    "milviz would misread that. Save it as 8-bit RGB; or read it with tifffile.imread, scale it "
    "from 0 to 1, and pass a list of (height, width, 3) arrays."
)
# By EXIF orientation. Pillow's own function fails on a fault anywhere else in the EXIF.
_TURNS = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE"}
_TURNS |= {6: "ROTATE_270", 7: "TRANSVERSE", 8: "ROTATE_90"}


def pixels_of(picture: Any) -> Floats:
    """(height, width, 3), upright and on white; bytes, unless that would lose shades."""
    if isinstance(picture, os.PathLike):
        with errors_prefixed(f"{os.fspath(picture)}:"), Path(picture).open("rb") as file:
            return decoded(file)
    return _from_image(picture) if hasattr(picture, "getbands") else _from_array(picture)


def decoded(file: IO[bytes]) -> Floats:
    from PIL import Image  # the engine does without

    with _refusing_damage():
        image = Image.open(file, formats=_FORMATS)
    return _from_image(image)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):  # of size or bad EXIF; they name no file
            yield
    except Image.DecompressionBombError:
        raise ValueError(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, struct.error):
        raise ValueError(
            "It is damaged, or no picture that milviz reads. Save it again as JPEG or PNG, or "
            "remove it. Read an unusual TIFF with tifffile.imread, and pass arrays."
        ) from None


def _tiff_fault(image: Any) -> str:
    """What Pillow would read wrongly in it, or ""."""
    tags = getattr(image, "tag_v2", None)
    if tags is None:
        return ""
    bits, n_samples, description = max(tags.get(258, [1])), tags.get(277, 1), str(tags.get(270))
    is_grey = tags.get(262) in (0, 1)
    if tags.get(284) == 2 and n_samples > 1 and bits > 8 and tags.get(259, 1) == 1:
        return f"planar {bits}-bit colour"
    if tags.get(262) == 0 and bits > 8:
        return f"{bits}-bit grey in which white is zero"
    if bits == 12 or (bits == 32 and image.mode != "F"):
        return f"{bits}-bit integers"
    if bits == 8 and 2 in tags.get(339, ()):
        return "signed 8-bit integers"
    channels = re.search(r'(?m)(?:^channels=|SizeC=")(\d+)', description)  # ImageJ's, or OME's
    n_channels = max(n_samples, int(channels[1]) if channels else 1)
    if (is_grey or image.mode == "P") and n_channels > len(image.getbands()):
        return f"{n_channels} separate channels, as in an ImageJ composite"
    return ""


def _from_image(image: Any) -> Floats:
    from PIL import ExifTags, Image

    if fault := _tiff_fault(image):
        raise ValueError(f"It is a TIFF with {fault}. {_AS_ARRAYS}")
    if image.width * image.height > _MOST_PIXELS:
        raise ValueError(_TOO_LARGE)
    is_deep = re.search(";16[BLN]", str(getattr(image, "tile", "")))  # Pillow keeps 8 of these bits
    with _refusing_damage():
        image.load()  # a TIFF turns itself here
    if is_deep and image.mode.startswith("RGB") and np.asarray(image)[..., :3].max() < 16:
        raise ValueError(f"It has 16-bit colour, of which it uses 12 bits or fewer. {_AS_ARRAYS}")
    if image.mode == "I" and image.format is None and np.max(image) <= 255:  # made from an array
        return _from_array(image)
    turn = None
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # bad EXIF turns nothing
        turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation))
    if turn:
        image = image.transpose(Image.Transpose[turn])
    if image.mode == "F" or image.mode.startswith("I"):  # `convert` would clip these at 255
        values = np.asarray(image)
        is_16_bit = image.mode != "F" and values.min() >= 0 and values.max() < 2**16
        return _from_array(values.astype(np.uint16) if is_16_bit else values)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return _from_array(image if image.mode == mode else image.convert(mode))


def _from_array(given: Any) -> Floats:
    values = np.asarray(given)
    if values.dtype.kind not in "biuf" or values.ndim < 2 or values.shape[2:] not in _CHANNELS:
        raise ValueError(
            f"It holds {values.dtype} in the shape {values.shape}. Pass a path, or numbers in the "
            "shape (height, width), (height, width, 3) or (height, width, 4)."
        )
    values = np.atleast_3d(values)
    if values.shape[0] * values.shape[1] > _MOST_PIXELS:
        raise ValueError(_TOO_LARGE)
    if values.dtype != np.uint8 and values.size:
        is_share = values.dtype.kind in "bf" and values.max() <= 1
        white = 1 if is_share else 65535 if values.dtype.str[1:] == "u2" else 255
        if not 0 <= values.min() <= values.max() <= white:
            raise ValueError(
                f"Its values run from {values.min():g} to {values.max():g}. Fill in any that are "
                "missing, and rescale them to run from 0 to 1, or from 0 to 255."
            )
        values = values.astype(np.float32) * np.float32(255 / white)
    if values.shape[2] % 2 == 0:
        values, alpha = values[..., :-1], values[..., -1:]
        if alpha.min(initial=255) < 255:
            values = 255 - (255 - values) * (alpha / np.float32(255))
    return np.broadcast_to(values, (*values.shape[:2], 3))
