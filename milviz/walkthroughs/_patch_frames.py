"""Frames for bags of patches: a picture falls into the plane, and landmarks are looked at."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from milviz._numerics import squared_distances
from milviz._palette import centre_colours, label_colours
from milviz._types import Floats, Indices
from milviz._words import count, tex_vector
from milviz.datasets import Patches
from milviz.drawing import LEFT, RIGHT, Frame, Layer, LazyFrame, LegendItem, Panel, Scale
from milviz.walkthroughs._inputs import evenly
from milviz.walkthroughs._patches import (
    gallery,
    has_pictures,
    in_the_plane,
    origin_of,
    picture_panel,
    tiles,
    whole,
)
from milviz.walkthroughs._plane import backdrop, centre_legend, plane
from milviz.walkthroughs._plotted import PlottedData

_MOST_TILES, _TILE, _NEAREST = 144, 30, 8
_LABEL_LEGEND = [LegendItem(f"from a {k} picture", "box", k) for k in ("positive", "negative")]


def falling_apart(plot: PlottedData) -> list[LazyFrame]:
    own, other = (origin_of(plot, bag) for bag in (plot.focus, plot.other_bag))
    if not (own and other):
        return []
    shown = _Fall(plot, own, other)
    draws = {"picture": shown.picture, "patches": shown.cut, "fly": shown.fly, "all": shown.crowd}
    return [LazyFrame("Patches", name, draw) for name, draw in draws.items()]


class _Fall:
    """Marks glide only within a panel, so the picture is laid out in the plane's own units."""

    def __init__(self, plot: PlottedData, own: Patches, other: Patches) -> None:
        self.plot, self.own, self.other, self.bag = plot, own, other, plot.focus
        self.shown = evenly(np.arange(len(own)), _MOST_TILES)
        self.rows = self.bag.first_row + self.shown
        self.legend = [LegendItem(f"a patch of {self.bag.name}", "box", self.bag.kind)]

    def picture(self) -> Frame:
        bag, other = self.bag, self.plot.other_bag
        corners = self._laid_out(np.array([[0, 0], self.own.size]))
        right = picture_panel(self.other, other, f"{other.title}: {other.kind}", RIGHT)
        return Frame(
            f"Two of {count(len(self.plot.bags), 'picture')}, each with one label: {bag.name} is "
            f"{bag.kind} and {other.name} is {other.kind}, but nobody says where to look.",
            r"{} \times {} \text{{ pixels, and one label}}".format(*self.own.size),
            [
                self._bare(self._tiles(0), whole(self.own, corners)),
                replace(right, layers=right.layers[:1]),
            ],
            [LegendItem(f"{one.name} ({one.kind})", one.shape, one.kind) for one in (bag, other)],
        )

    def cut(self) -> Frame:
        n, other = len(self.own), self.plot.other_bag
        right = picture_panel(self.other, other, f"{other.title}: {other.kind}", RIGHT)
        return Frame(
            f"Cut into {n:,} patches, the picture is a bag, and each patch is an instance with no "
            "label of its own.",
            rf"X = \{{x_1, \ldots, x_{{{n}}}\}}, \qquad y = {{{1 if self.bag.positive else -1:+}}}",
            [self._bare(self._tiles(0.07)), right],
            self.legend,
            f"{len(self.shown)} of the patches are drawn." * (len(self.shown) < n),
        )

    def fly(self) -> Frame:
        plot, bag = self.plot, self.bag
        odd = np.linalg.norm(bag.instances - np.median(bag.instances, axis=0), axis=1).argmax()
        return Frame(
            f"Each patch is measured by two numbers, {plot.x.label} and {plot.y.label}, and flies "
            "to that place in the plane.",
            rf"\text{{the most unusual one:}}\quad x = {tex_vector(bag.instances[odd])}",
            [plane(plot, f"{bag.title} in instance space", self._landed()), self._source()],
            self.legend,
        )

    def crowd(self) -> Frame:
        plot = self.plot
        squares = Scale.of(LEFT, plot.x, plot.y).pixels(plot.points) // 24
        rows = np.unique(squares, axis=0, return_index=True)[1]  # one for each spot that has any
        colours = label_colours(plot.positive[plot.bags.owners[rows]])
        others = tiles(plot, "crowd", rows, in_the_plane(plot, rows, 23), colour=colours, width=1.2)
        return Frame(
            "The other pictures fall apart in the same way, and patches that look alike land "
            "together; from here on, each is drawn as a dot.",
            rf"{len(plot.bags)}\text{{ bags}}, \qquad N = {len(plot.points)}\text{{ instances}}",
            [plane(plot, "A patch from every part of the plane", others), self._source()],
            _LABEL_LEGEND,
        )

    def _source(self) -> Panel:
        return picture_panel(self.own, self.bag, f"The picture of {self.bag.name}", RIGHT)

    def _landed(self) -> Layer:
        corners = in_the_plane(self.plot, self.rows, _TILE)
        return tiles(self.plot, "tiles", self.rows, corners, colour=self.bag.kind, width=1.2)

    def _tiles(self, gap: float) -> Layer:
        boxes = self.own.boxes[self.shown]
        inset = gap * (boxes[:, 2:] - boxes[:, :2])
        corners = self._laid_out(boxes[:, :2] + inset), self._laid_out(boxes[:, 2:] - inset)
        look = {"colour": self.bag.kind, "width": 1.2 * bool(gap)}
        return tiles(self.plot, "tiles", self.rows, corners, **look)

    def _laid_out(self, pixels: Floats) -> Floats:
        """Pixels of the picture, as points of a plane that it just fills."""
        x, y, size = self.plot.x, self.plot.y, np.array(self.own.size)
        low, high = np.array([[x.start, y.start], [x.stop, y.stop]])
        unit = 0.995 * min((high - low) / size)
        return np.asarray((low + high) / 2 + (pixels - size / 2) * [unit, -unit])

    def _bare(self, *layers: Layer) -> Panel:
        x, y = (replace(axis, label="", ticks=[]) for axis in (self.plot.x, self.plot.y))
        title = f"{self.bag.title}: {self.bag.kind}"
        return Panel(title, layers, x, y, LEFT, "plane", clip=True)


def nearest_patches(
    plot: PlottedData, centroids: Floats, codebook: Callable[[], Frame]
) -> list[LazyFrame]:
    """`codebook` draws the frame whose plane this one keeps."""

    def draw() -> Frame:
        nearest = squared_distances(centroids, plot.points).argsort(axis=1)[:8, :_NEAREST]
        groups = [(f"centroid {k + 1}", str(centre_colours(k)), r) for k, r in enumerate(nearest)]
        return Frame(
            "A centroid is no patch, but the patches nearest to it show what it stands for.",
            rf"\text{{the {nearest.shape[1]} least }} \|x - c_k\| \text{{ for each centroid}}",
            [codebook().panels[0], gallery(plot, "The nearest patches", groups)],
            centre_legend(len(centroids), "cell"),
        )

    return [LazyFrame("Codebook", "nearest-patches", draw, centroids)] * has_pictures(plot)


def prototype_patches(plot: PlottedData, prototypes: Indices) -> list[LazyFrame]:
    draw = partial(_prototypes, plot, (plot.bags.offsets[:-1] + prototypes)[plot.listed])
    return [LazyFrame("Patches", "prototype-patches", draw, prototypes)] * has_pictures(plot)


def _prototypes(plot: PlottedData, rows: Indices) -> Frame:
    kinds = label_colours(plot.positive[plot.listed])
    groups = [(f"from {kind} bags", kind, rows[kinds == kind]) for kind in ("positive", "negative")]
    corners = in_the_plane(plot, rows, 20)
    placed = tiles(plot, "prototype-patches", rows, corners, colour=kinds, width=1.2)
    return Frame(
        "A prototype is one of its bag's own instances, so we can look at it: these are the "
        "patches that MILIS chose.",
        rf"{len(plot.bags)}\text{{ prototypes, one from each bag}}",
        [
            plane(plot, "The prototypes, as patches", backdrop(plot), placed),
            gallery(plot, "The same patches, in rows", groups),
        ],
        _LABEL_LEGEND,
    )
