"""Pixels as the address of a PNG, without pillow, which the engine must do without."""

import base64
import zlib

import numpy as np

from milviz._types import Floats


def png_url(pixels: Floats) -> str:
    """From (height, width, 3) bytes; "" if there are none."""
    if not pixels.size:
        return ""
    height, width, _ = pixels.shape
    steps = np.diff(pixels, axis=1, prepend=np.uint8(0)).reshape(height, -1)  # they pack better
    rows = np.insert(steps, 0, 1, axis=1)  # 1 tells a reader to add the steps up
    header = width.to_bytes(4) + height.to_bytes(4) + bytes([8, 2, 0, 0, 0])
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    body = b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()
