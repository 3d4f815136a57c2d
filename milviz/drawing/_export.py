"""Save frames as a page, an animation or a figure."""

import base64
import io
import os
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from milviz._files import replacing
from milviz._parameters import one_of
from milviz.drawing._frames import Frame, Frames
from milviz.drawing._html import page

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL.Image import Image

_SUFFIXES = (".html", ".gif", ".png", ".svg", ".pdf")
_READING_MS_PER_LETTER = 22


def save(
    frames: Frames,
    path: str | os.PathLike[str],
    title: str,
    shown: int,
    theme: str,
    opens_on: int = 0,
) -> Path:
    """Write all frames (.html, .gif) or frame `shown` (.png, .svg, .pdf)."""
    suffix = one_of("The file's ending", Path(path).suffix.lower(), _SUFFIXES)
    dark = one_of("theme", theme, ("light", "dark")) == "dark"
    with replacing(path) as scratch:
        if suffix == ".html":
            scratch.write_text(page(frames, title, opens_on), encoding="utf-8")
        elif suffix == ".gif":
            first, *rest = (_image(frame, dark) for frame in frames)
            pauses = [max(1000, _READING_MS_PER_LETTER * len(frame.caption)) for frame in frames]
            first.save(scratch, save_all=True, append_images=rest, duration=pauses, loop=0)
        else:
            figure(frames[shown], dark).savefig(scratch, dpi=144)
    return Path(path)


def still(frame: Frame) -> str:
    """An HTML image of one frame, for where scripts do not run."""
    buffer = io.BytesIO()
    _image(frame, dark=False).save(buffer, "png")
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img src="data:image/png;base64,{data}" alt="{escape(frame.caption)}" width="940">'


def figure(frame: Frame, dark: bool = False) -> "Figure":
    from milviz.drawing._figure import figure  # pages and the engine do without matplotlib

    return figure(frame, dark)


def _image(frame: Frame, dark: bool) -> "Image":
    from PIL import Image

    drawn, buffer = figure(frame, dark), io.BytesIO()
    drawn.savefig(buffer, format="rgba", dpi=72)
    width, height = (drawn.get_size_inches() * 72).round().astype(int).tolist()
    image = Image.frombytes("RGBA", (width, height), buffer.getvalue()).convert("RGB")
    return image.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
