"""Save frames as a page, an animation, slides or a figure."""

import base64
import io
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from milviz._files import replacing
from milviz._parameters import flag, one_of, positive_number
from milviz.drawing._frames import Frame, Frames, legend_of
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
    shown: int | Sequence[int],
    theme: str,
    opens_on: int = 0,
    *,
    caption: bool = True,
    dpi: float | None = None,
    panels: Iterable[int] | None = None,
    formula: bool = True,
) -> Path:
    """Write the frames `shown`. A page has them all, and so has a GIF unless it gets a list."""
    suffix = one_of("The file's ending", Path(path).suffix.lower(), _SUFFIXES)
    dark, caption = one_of("theme", theme, ("light", "dark")) == "dark", flag("caption", caption)
    dpi = (72 if suffix == ".gif" else 144) if dpi is None else positive_number("dpi", dpi)
    if not 10 <= dpi <= 1200:
        raise ValueError(f"dpi must be from 10 to 1200; got {dpi:g}.")
    if panels is not None:
        panels = list(panels) if isinstance(panels, Iterable) else [panels]
    if isinstance(shown, int):
        shown = range(len(frames)) if suffix in (".html", ".gif") else [shown]
    if suffix == ".html" and list(shown) != list(range(len(frames))):
        raise ValueError("A page holds every frame. Leave frame out, or save as .pdf or .gif.")
    if suffix in (".png", ".svg") and len(shown) > 1:
        raise ValueError(f"A {suffix} holds one frame. Give frame just one, or save as .pdf.")
    with replacing(path) as scratch:
        if suffix == ".html":
            scratch.write_text(page(frames, title, opens_on), encoding="utf-8")
        else:
            simple = [_simplified(frames[position], panels, formula) for position in shown]
            _write_pictures(simple, scratch, dark, caption, dpi)
    return Path(path)


def _simplified(frame: Frame, panels: Any, formula: bool) -> Frame:
    """With only these panels, and the legend of what they show."""
    frame = frame if flag("formula", formula) else replace(frame, formula="")
    if panels is None:
        return frame
    if not panels:
        raise ValueError("panels is empty. List at least one position, or leave it out.")
    name = f"Each of panels, in the frame {frame.name!r},"
    kept = [
        frame.panels[at]
        for at in sorted({one_of(name, at, range(len(frame.panels))) for at in panels})
    ]
    others = set(legend_of(frame.panels)) - set(legend_of(kept))
    return replace(frame, panels=kept, legend=[item for item in frame.legend if item not in others])


def still(frame: Frame) -> str:
    """An HTML image of one frame, for where scripts do not run."""
    buffer = io.BytesIO()
    with _lettering():
        _image(figure(frame), 72).save(buffer, "png")
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img src="data:image/png;base64,{data}" alt="{escape(frame.caption)}" width="940">'


def figure(frame: Frame, dark: bool = False, caption: bool = True) -> "Figure":
    from milviz.drawing._figure import figure  # pages and the engine do without matplotlib

    return figure(frame, dark, caption)


def _write_pictures(frames: list[Frame], path: Path, dark: bool, caption: bool, dpi: float) -> None:
    from matplotlib.backends.backend_pdf import PdfPages

    from milviz.drawing._fonts import unwritable

    with _lettering():
        figures = [figure(frame, dark, caption) for frame in frames]
        if path.suffix.lower() == ".gif":
            first, *rest = (_image(drawn, dpi) for drawn in figures)
            pauses = [max(1000, _READING_MS_PER_LETTER * len(frame.caption)) for frame in frames]
            first.save(path, save_all=True, append_images=rest, duration=pauses, loop=0)
        elif path.suffix.lower() == ".pdf":
            with PdfPages(path) as pages:
                for drawn in figures:
                    pages.savefig(drawn, dpi=dpi)
        else:
            figures[0].savefig(path, dpi=dpi)
    words = "".join(text.get_text() for drawn in figures for text in drawn.axes[0].texts)
    if boxes := unwritable(words):
        warnings.warn(
            f"No installed font has {boxes[:20]!r}, so they are drawn as boxes. Install one that "
            "does, such as Noto Sans for that script, and restart Python.",
            stacklevel=4,
        )


@contextmanager
def _lettering() -> Iterator[None]:
    """Text that publishers accept and editors can change; no warning for each missing glyph."""
    from matplotlib import rc_context

    with rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def _image(drawn: "Figure", dpi: float) -> "Image":
    from PIL import Image

    buffer = io.BytesIO()
    drawn.savefig(buffer, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
    image = Image.open(buffer).convert("RGB")
    return image.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
