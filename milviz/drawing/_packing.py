"""Frames as JSON for the player, with every column and layer sent once."""

import base64
import json
import marshal
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from typing import Any
from xml.etree.ElementTree import tostring

import numpy as np
from latex2mathml.converter import convert_to_element

from milviz._palette import SHAPES
from milviz._types import Floats
from milviz.drawing._frames import HEIGHT, SIDE_WIDTHS, Frame
from milviz.drawing._layout import Placed, place

THEME = {"shapes": SHAPES, "widths": SIDE_WIDTHS, "height": HEIGHT}
# After "(" or "=", a plus or minus is a sign, and should hug its number.
_SIGN = re.compile(r"((?:&#x00028;|&#x0003D;)</mo>)<mo>(?=&#x02212;|&#x0002B;)")


def to_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


@lru_cache(256)  # a drag often leaves the formula as it was
def mathml(formula: str, display: str = "inline") -> str:
    if not formula:
        return ""
    try:
        element = convert_to_element(formula, display=display)
    except Exception as error:  # its exceptions have no base class, and no message
        raise ValueError(f"{formula!r} is not valid TeX ({type(error).__name__}).") from None
    # Its own `convert` would also unescape a "<" in \\text{...}, and so make markup of it.
    markup = tostring(element, encoding="unicode").replace("&amp;#x", "&#x")
    markup = _SIGN.sub(r'\1<mo form="prefix">', markup)
    markup = markup.replace("<mi>log</mi><m", '<mi>log</mi><mspace width="0.17em"/><m')
    return markup.replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")


def png_url(pixels: Floats) -> str:
    """(height, width, 3) bytes as a PNG's address, or "" if empty. The engine has no pillow."""
    if not pixels.size:
        return ""
    height, width, _ = pixels.shape
    steps = np.diff(pixels, axis=1, prepend=np.uint8(0)).reshape(height, -1)  # they pack better
    rows = np.insert(steps, 0, 1, axis=1)  # 1 tells a reader to add the steps up
    header = width.to_bytes(4) + height.to_bytes(4) + bytes([8, 2, 0, 0, 0])
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    body = b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()


class Packer:
    """Remembers the parts that one player holds, and numbers them."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._counter = count()
        self._new: dict[int, Any] = {}
        self._used: set[int] = set()

    def pack(self, frames: Iterable[Frame]) -> dict[str, Any]:
        """The frames, and the parts of them that the player has not been sent yet."""
        self._new, self._used = {}, set()
        return {"frames": [self._frame(frame) for frame in frames], "parts": self._new}

    def forget_unused(self) -> list[int]:
        """Drop every part that the last `pack` did not need, and return their numbers."""
        unused = [number for number in self._numbers.values() if number not in self._used]
        self._numbers = {text: n for text, n in self._numbers.items() if n in self._used}
        return unused

    def _frame(self, frame: Frame) -> dict[str, Any]:
        sides = []
        for side in range(len(SIDE_WIDTHS)):
            panels = [panel for panel in frame.panels if panel.slot.side == side]
            layers = [self._layer(placed) for panel in panels for placed in place(panel)]
            sides.append({"label": "; ".join(panel.title for panel in panels), "layers": layers})
        return {
            "caption": frame.caption,
            "formula": mathml(frame.formula),
            "legend": self._part([list(map(str, item)) for item in frame.legend]),
            "note": frame.note,
            "sides": sides,
        }

    def _layer(self, placed: Placed) -> int:
        shared = {
            name: self._part(value)
            for name, value in placed.items()
            if isinstance(value, list) and (len(value) > 6 or name in ("levels", "rings", "url"))
        }
        own = {name: value for name, value in placed.items() if name not in shared}
        return self._part(own | {"shared": shared})

    def _part(self, value: Any) -> int:
        text = marshal.dumps(value, 2)  # as a key, and far quicker to make than JSON
        if text not in self._numbers:
            self._numbers[text] = next(self._counter)
            self._new[self._numbers[text]] = value
        self._used.add(self._numbers[text])
        return self._numbers[text]
