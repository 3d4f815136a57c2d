"""A frame is one picture with its words; a walkthrough is a lazy sequence of them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from milviz.drawing._marks import Areas, Layer, LegendItem, Points

if TYPE_CHECKING:
    from milviz.drawing._listing import Listing

HEIGHT = 356
SIDE_WIDTHS = (520, 410)


class Slot(NamedTuple):
    """Where a panel lies, in pixels: on the left (0) or right (1) side of the picture."""

    side: int
    x: float
    y: float
    width: float
    height: float


LEFT = Slot(0, 0, 0, SIDE_WIDTHS[0], HEIGHT)
RIGHT = Slot(1, 0, 0, SIDE_WIDTHS[1], HEIGHT)
INNER, OUTER = Slot(1, 0, 0, 180, HEIGHT), Slot(1, 180, 0, 230, HEIGHT)
UPPER, LOWER = Slot(1, 0, 0, SIDE_WIDTHS[1], 190), Slot(1, 0, 190, SIDE_WIDTHS[1], HEIGHT - 190)


@dataclass(frozen=True)
class Axis:
    """From `start` (left or bottom) to `stop`. Left out, they fit the marks.

    `ticks` holds (value, text) pairs, or is None for round numbers.
    """

    start: float = math.nan
    stop: float = math.nan
    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None
    room: float = 46  # pixels for its labels


@dataclass(frozen=True, eq=False)
class Panel:
    """Layers of marks on one pair of axes, bottom layer first."""

    title: str
    layers: Sequence[Layer]
    x: Axis = Axis()
    y: Axis = Axis()
    slot: Slot = LEFT
    id: str = ""  # marks glide between the panels of one id
    _: KW_ONLY
    clip: bool = False


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture: a sentence on what just happened, its formula in TeX, and panels of marks.

    Attributes
    ----------
    caption, formula, panels, legend, note : what it shows. Without a legend, it gets its layers'.
    phase, name : its part of the scrubber, and what `frame=` calls it.
    lines : the lines of its walkthrough's `code` that it is about, counted from 1.
    """

    caption: str
    formula: str = ""
    panels: Sequence[Panel] = ()
    legend: Sequence[LegendItem] = ()
    note: str = ""
    phase: str = ""
    name: str = ""
    lines: tuple[int, ...] = ()


def legend_of(panels: Iterable[Panel]) -> tuple[LegendItem, ...]:
    """What the layers bring, with that of areas and points before that of lines."""
    layers = [layer for panel in panels for layer in panel.layers]
    layers.sort(key=lambda layer: not isinstance(layer, Areas | Points))
    return tuple(dict.fromkeys(item for layer in layers for item in layer.legend))


class LazyFrame(NamedTuple):
    """A frame yet to be drawn. `name` finds the same moment again in a run with other settings."""

    phase: str
    name: str
    draw: Callable[[], Frame]
    state: Any = None  # the centroids, mixture or prototypes on show, for an explorer to pin


class Frames(Sequence[Frame]):
    """Frames, each drawn when first asked for. `note` is added to all of them."""

    def __init__(
        self,
        frames: Iterable[LazyFrame],
        note: str = "",
        headline: str | None = None,  # the name of the most telling one; None is the last
        listing: "Listing | None" = None,
    ) -> None:
        self._lazy = tuple(frames)
        self._note, self._headline = note.strip(), headline
        self.first = 0
        self._drawn: dict[int, Frame] = {}
        self.phases = tuple(frame.phase for frame in self._lazy)
        self.names = tuple(frame.name for frame in self._lazy)
        self.states = tuple(frame.state for frame in self._lazy)
        self.listing = listing
        self.lines = tuple(listing.lines_of(f.phase, f.name) if listing else () for f in self._lazy)

    def open_on(self, frame: int | str) -> None:
        """Make this frame the headline, and the one that a player shows first."""
        self.first = self.position(frame)
        self._headline = self.names[self.first]

    def position(self, frame: int | str | None) -> int:
        """Of the frame with this name or position; None is the headline."""
        frame = (self._headline or -1) if frame is None else frame
        if frame in self.names:
            return self.names.index(frame)
        if isinstance(frame, str) or frame not in range(-len(self), len(self)):
            raise ValueError(
                f"frame must be a position from 0 to {len(self) - 1} or one of "
                f"{', '.join(self.names)}; got {frame!r}."
            )
        return int(frame) % len(self)

    def __len__(self) -> int:
        return len(self._lazy)

    def __repr__(self) -> str:
        return f"<{len(self)} frames: {', '.join(dict.fromkeys(self.phases))}>"

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> list[Frame]: ...
    def __getitem__(self, index: int | slice) -> Frame | list[Frame]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        position = range(len(self))[index]
        if position not in self._drawn:
            phase, name, draw, _ = self._lazy[position]
            frame = draw()
            self._drawn[position] = replace(
                frame,
                phase=phase,
                name=name,
                lines=self.lines[position],
                note=f"{frame.note} {self._note}".strip(),
                legend=frame.legend or legend_of(frame.panels),
            )
        return self._drawn[position]
