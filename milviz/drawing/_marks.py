"""What a picture is made of. A layer holds many marks of one kind, as columns.

A column is one value for the whole layer, or one per mark. Positions are in the units of the
panel's axes; sizes, widths and offsets are in pixels.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeAlias

from milviz._types import Floats

Column: TypeAlias = Any


@dataclass(frozen=True, init=False)
class Tip:
    """A tooltip: `template` with {0}, {1}, ... filled from columns. Users' text goes in columns."""

    template: str
    columns: tuple[Column, ...]
    picture: Column  # from `png_url`, to show under the words

    def __init__(self, template: str, *columns: Column, picture: Column = None) -> None:
        object.__setattr__(self, "picture", picture)
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "columns", columns)


class LegendItem(NamedTuple):
    """One entry of a legend. `symbol` is a shape, or arrow, line, dashed, ring, box or area."""

    label: str
    symbol: str
    colour: str = "ink"


@dataclass(frozen=True, eq=False)
class Layer:
    """A mark's id is its layer's `id` and its `key` (by default, its position in the layer).

    A mark with the same id in the next frame glides there. `link` holds space-separated words:
    hovering a mark lights those that contain its first word, or whose first word it contains.
    `legend` says what the marks mean, for a frame that has no legend of its own.
    """

    id: str
    _: KW_ONLY
    key: Column = None
    colour: Column = "ink"
    opacity: Column = 1.0
    link: Column = None
    tip: Tip | None = None
    legend: Sequence[LegendItem] = ()


@dataclass(frozen=True, eq=False)
class Points(Layer):
    """A symbol at each row of `xy`, which is (n, 2)."""

    xy: Floats
    _: KW_ONLY
    shape: Column = "circle"
    size: Column = 3.5
    outline: Column = "paper"
    hollow: Column = False
    handle: str | None = None  # what an explorer is told that the reader dragged or clicked


@dataclass(frozen=True, eq=False)
class Segments(Layer):
    """Lines or arrows from `xy` to `to`."""

    xy: Floats
    to: Floats
    _: KW_ONLY
    width: Column = 1.5
    arrow: bool = False
    dashed: Column = False


@dataclass(frozen=True, eq=False)
class Ellipses(Layer):
    """Ellipses round `xy`, turned anticlockwise by `angle` degrees."""

    xy: Floats
    radii: Floats  # (n, 2)
    _: KW_ONLY
    angle: Column = 0.0
    width: Column = 2.0
    fill: float = 0.0
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Boxes(Layer):
    """Rectangles or bars, with opposite corners at `xy` and `to`."""

    xy: Floats
    to: Floats
    _: KW_ONLY
    width: Column = 0.0
    fill: Column = 1.0
    grow: bool = False  # a new box grows sideways out of `xy`, as a bar does
    goes_to: Column = None  # the name of the frame that a click inside the box goes to


@dataclass(frozen=True, eq=False)
class Areas(Layer):
    rings: Sequence[Sequence[Floats]]  # for each area, its outlines and those of its holes
    _: KW_ONLY
    width: Column = 0.0
    fill: Column = 0.1


@dataclass(frozen=True, eq=False)
class Texts(Layer):
    """Words at `xy`."""

    xy: Floats
    text: Column
    _: KW_ONLY
    dx: Column = 0.0
    dy: Column = 0.0  # downwards
    anchor: Column = "middle"  # or "start", "end"
    size: Column = 13.0
    bold: Column = False
    upright: bool = False  # reads from bottom to top
    halo: bool = False
    goes_to: Column = None  # the name of the frame that a click on the words goes to


@dataclass(frozen=True, eq=False)
class Pictures(Layer):
    """A picture from `png_url` for each mark, from its top left `xy` to its bottom right `to`."""

    xy: Floats
    to: Floats
    url: Column
    _: KW_ONLY
    width: Column = 0.0  # of its outline


@dataclass(frozen=True, eq=False)
class Heatmap(Layer):
    """Values between 0 and 1 as the strength of one colour. Row 0 and column 0 lie at `xy`."""

    xy: Floats
    to: Floats
    values: Floats
