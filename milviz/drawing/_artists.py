"""Draw placed layers with matplotlib: the counterpart of the player's marks.js."""

import base64
import io
import re
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from matplotlib.path import Path
from matplotlib.patheffects import Stroke
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from milviz._palette import COLOURS, SHAPES
from milviz._types import Floats
from milviz.drawing._fonts import families
from milviz.drawing._layout import Placed

Mark = dict[str, Any]
Rgba = tuple[float, float, float, float]

_ALIGN = {"start": "left", "middle": "center", "end": "right"}
_TEXT_SCALE = 0.92  # DejaVu Sans runs wider than the fonts of browsers
_NOT_IN_XML = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Painter:
    def __init__(self, axes: Axes, dark: bool) -> None:
        self._axes, self._dark = axes, dark

    def colour(self, name: str, alpha: float = 1.0) -> Rgba:
        first, second, percent = name.split() if " " in name else (name, name, "100")
        ends = np.array([to_rgb(COLOURS[end][self._dark]) for end in (first, second)])
        red, green, blue = ends[1] + (ends[0] - ends[1]) * float(percent) / 100
        return red, green, blue, alpha

    def paint(self, layer: Placed, left: float) -> None:
        marks = [_row(layer, index, left) for index in range(layer["count"])]
        artists: list[Artist]
        if layer["kind"] == "texts":
            shown = [mark for mark in marks if mark["text"] and mark["opacity"]]
            # A halo turns its text into outlines, so it is a second text under the real one.
            artists = [self._text(mark, as_halo=True) for mark in shown if mark.get("halo")]
            artists += map(self._text, shown)
        elif layer["kind"] == "heatmap":
            artists = [self._heatmap(mark) for mark in marks]
        elif layer["kind"] == "pictures":
            artists = [part for mark in marks if mark["url"] for part in self._picture(mark, left)]
        else:
            artists = [self._shapes(marks, left)] if marks else []
        above = len(self._axes.get_children())
        for index, artist in enumerate(artists):
            artist.set_zorder(above + index / len(artists))
            if "clip" in layer:
                box = Bbox.from_bounds(*layer["clip"]).translated(left, 0)
                artist.set_clip_box(TransformedBbox(box, self._axes.transData))

    def write(
        self,
        x: float,
        y: float,
        text: str,
        *,
        colour: str = "ink",
        size: float = 13,
        anchor: str = "middle",
        math: bool = False,
    ) -> Text:
        text = _NOT_IN_XML.sub(" ", text)
        return self._axes.text(
            x,
            y,
            text,
            color=self.colour(colour),
            fontsize=size * _TEXT_SCALE,
            fontfamily=families(text),
            ha=_ALIGN[anchor],
            va="center",
            linespacing=1.4,
            parse_math=math,
            math_fontfamily="stix",
        )

    def _text(self, mark: Mark, as_halo: bool = False) -> Text:
        x, y = mark["x"] + mark["dx"], mark["y"] + mark["dy"] + 0.5
        style = {name: mark[name] for name in ("colour", "size", "anchor")}
        text = self.write(x, y, str(mark["text"]), **style)
        text.set(
            alpha=mark["opacity"],
            fontweight="bold" if mark.get("bold") else "normal",
            rotation=90 if mark.get("upright") else 0,
        )
        if as_halo:
            text.set_path_effects([Stroke(linewidth=3.5, foreground=self.colour("panel"))])
        return text

    def _heatmap(self, mark: Mark) -> Artist:
        levels = np.frombuffer(base64.b64decode(mark["levels"]), np.uint8)
        pixels = np.tile(self.colour(mark["colour"]), (len(levels), 1))
        pixels[:, 3] = levels / 255
        return self._axes.imshow(
            pixels.reshape(-1, mark["columns"], 4),
            extent=(mark["x"], mark["x2"], mark["y2"], mark["y"]),
            aspect="auto",
            interpolation="nearest",
        )

    def _picture(self, mark: Mark, left: float) -> list[Artist]:
        pixels = imread(io.BytesIO(base64.b64decode(mark["url"].partition(",")[2])))
        extent = mark["x"], mark["x2"], mark["y2"], mark["y"]
        image = self._axes.imshow(pixels, extent=extent, aspect="auto", alpha=mark["opacity"])
        return [image, self._shapes([mark | {"kind": "boxes"}], left)]

    def _shapes(self, marks: list[Mark], left: float) -> Artist:
        paths, faces, edges, widths, dashes = [], [], [], [], []
        for mark in marks:
            edge, fill, width = mark["colour"], mark.get("fill", 0), mark.get("width", 0)
            if mark.get("hollow"):
                fill, width = 0, 1.8
            elif mark["kind"] == "points":
                edge, fill, width = mark["outline"], 1, 0.7 if mark["outline"] == "paper" else 1.3
            for path, is_head in _outlines(mark, left):
                paths.append(path)
                faces.append(
                    self.colour(mark["colour"], mark["opacity"] * (1 if is_head else fill))
                )
                edges.append(self.colour(edge, mark["opacity"]))
                widths.append(0 if is_head else width)
                dashed = mark.get("dashed") and not is_head
                dashes.append((0, (6 / width, 4 / width)) if dashed else "solid")
        collection = PathCollection(
            paths, facecolors=faces, edgecolors=edges, linewidths=widths, linestyles=dashes
        )
        return self._axes.add_collection(collection, autolim=False)


def _row(layer: Placed, index: int, left: float) -> Mark:
    mark = {
        name: value[index] if isinstance(value, list) else value
        for name, value in layer.items()
        if name != "clip"
    }
    return mark | {name: mark[name] + left for name in ("x", "x2") if name in mark}


def _closed(corners: Any) -> Path:
    return Path(np.vstack([corners, corners[:1]]), closed=True)


def _outlines(mark: Mark, left: float) -> list[tuple[Path, bool]]:
    """The mark's paths, each with whether it is an arrow's head."""
    if mark["kind"] == "segments":
        return _segment(np.array([mark["x"], mark["y"]]), np.array([mark["x2"], mark["y2"]]), mark)
    if mark["kind"] == "areas":
        rings = [_closed(np.reshape(ring, (-1, 2)) + np.array([left, 0])) for ring in mark["rings"]]
        return [(Path.make_compound_path(*rings), False)]
    if mark["kind"] == "boxes":
        unit, size = Path.unit_rectangle(), (mark["x2"] - mark["x"], mark["y2"] - mark["y"])
    elif mark["kind"] == "ellipses":
        unit, size = Path.unit_circle(), (mark["rx"], mark["ry"])
    else:
        corners = SHAPES[mark["shape"]]
        unit, size = _closed(corners) if corners else Path.unit_circle(), (mark["size"],) * 2
    turned = Affine2D().scale(*size).rotate_deg(-mark.get("angle", 0))  # y points down
    return [(unit.transformed(turned.translate(mark["x"], mark["y"])), False)]


def _segment(tail: Floats, tip: Floats, mark: Mark) -> list[tuple[Path, bool]]:
    length = float(np.linalg.norm(tip - tail))
    if not mark.get("arrow") or length == 0:
        return [(Path([tail, tip]), False)]
    head = (tip - tail) / length * min(length, 4.5 + 2.2 * mark["width"])
    wing = head[::-1] * [0.42, -0.42]
    neck = tip - head
    return [(Path([tail, neck]), False), (_closed(np.array([tip, neck + wing, neck - wing])), True)]
