"""Rewrite the gallery's words and pictures from the stories: python -m milviz.demo"""

import io
import json

from PIL import Image

from milviz.demo import GALLERY, STATIC, TEMPLATE
from milviz.drawing import HEIGHT, LEFT, figure
from milviz.session import Session, new_setup

_PLOT = (52, 30, LEFT.width - 16, HEIGHT - 44)  # inside the left panel's axes
_SCALE = 1.6


def words() -> str:
    """For the template, which Voilà renders without milviz."""
    rows = [(m.walkthrough, m.name, m.question, m.family) for m in GALLERY]
    listed = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    return f"{{#- Written by python -m milviz.demo -#}}\n{{% set explorers = [\n{listed}\n] %}}\n"


def draw(method: str, frame: str | None, theme: str) -> None:
    session = Session(new_setup(method, None, None, frame, {}))
    drawn = figure(session.frames[session.step], dark=theme == "dark")
    left, top, right, bottom = _PLOT
    drawn.axes[0].set(xlim=(left, right), ylim=(bottom, top))
    drawn.set_size_inches((right - left) / 72, (bottom - top) / 72)
    buffer = io.BytesIO()
    drawn.savefig(buffer, format="png", dpi=72 * _SCALE)
    image = Image.open(buffer).convert("RGB")
    few_colours = image.quantize(255, Image.Quantize.MEDIANCUT, kmeans=2, dither=Image.Dither.NONE)
    few_colours.save(STATIC / f"{method}-{theme}.png", optimize=True)


if __name__ == "__main__":
    (TEMPLATE / "explorers.j2").write_text(words(), encoding="utf-8", newline="\n")
    for shown in GALLERY:
        for theme in ("light", "dark"):
            draw(shown.walkthrough, shown.thumbnail, theme)
