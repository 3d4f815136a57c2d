"""Frames for bags of patches: a picture falls into the plane, and landmarks are looked at."""

from dataclasses import replace

import numpy as np

from milviz._numerics import squared_distances
from milviz._palette import centre_colours, label_colours
from milviz._types import Floats, Indices
from milviz._words import count, tex_vector
from milviz.datasets import Patches
from milviz.drawing import LEFT, RIGHT, Frame, Layer, LazyFrame, LegendItem, Panel, Scale
from milviz.walkthroughs._parts.plane import backdrop, legend_entry, plane, spotlight
from milviz.walkthroughs._parts.story import frame
from milviz.walkthroughs._parts.thumbnails import (
    centre_urls,
    gallery,
    in_the_plane,
    picture_noun,
    picture_of,
    picture_panel,
    tiles,
    whole,
)
from milviz.walkthroughs._run import PreparedBags, evenly

_MOST_TILES, _TILE, _NEAREST = 144, 30, 8
_LABEL_LEGEND = [LegendItem(f"from a {k} picture", "box", k) for k in ("positive", "negative")]


def falling_apart(data: PreparedBags) -> list[LazyFrame]:
    own, other = (picture_of(data, bag) for bag in (data.focus, data.other_bag))
    if not (own and other):
        return []
    fall = _Fall(data, own, other)
    return [fall.picture(), fall.cut(), fall.fly(), fall.crowd()]


class _Fall:
    """Marks glide only within a panel, so the picture is laid out in the plane's own units."""

    def __init__(self, data: PreparedBags, own: Patches, other: Patches) -> None:
        self.data, self.own, self.other, self.bag = data, own, other, data.focus
        self.shown = evenly(np.arange(len(own)), _MOST_TILES)
        self.rows = self.bag.first_row + self.shown
        self.legend = legend_entry(f"a patch of {self.bag.name}", "box", self.bag.kind)

    @frame("Patches", "picture")
    def picture(self) -> Frame:
        bag, other = self.bag, self.data.other_bag
        corners = self._laid_out(np.array([[0, 0], self.own.size]))
        right = picture_panel(self.other, other, f"{other.title}: {other.kind}", RIGHT)
        mine = whole(self.own, corners, legend=spotlight(bag).legend)
        theirs = replace(right.layers[0], legend=spotlight(other).legend)
        return Frame(
            f"Two of {count(len(self.data.bags), 'picture')}, each with one label: {bag.name} is "
            f"{bag.kind} and {other.name} is {other.kind}, but nobody says where to look.",
            r"{} \times {} \text{{ pixels, and one label}}".format(*self.own.size),
            [self._bare(self._tiles(0), mine), replace(right, layers=[theirs])],
        )

    @frame("Patches", "patches")
    def cut(self) -> Frame:
        n, other = len(self.own), self.data.other_bag
        right = picture_panel(self.other, other, f"{other.title}: {other.kind}", RIGHT)
        return Frame(
            f"Cut into {n:,} patches, the picture is a bag, and each patch is an instance with no "
            "label of its own.",
            rf"X = \{{x_1, \ldots, x_{{{n}}}\}}, \qquad y = {{{1 if self.bag.positive else -1:+}}}",
            [self._bare(self._tiles(0.07)), right],
            note=f"{len(self.shown)} of the patches are drawn." if len(self.shown) < n else "",
        )

    @frame("Patches", "fly")
    def fly(self) -> Frame:
        data, bag = self.data, self.bag
        odd = np.linalg.norm(bag.instances - np.median(bag.instances, axis=0), axis=1).argmax()
        how = f"{count(data.n_features, 'number')}, and flies to that place in our view of them"
        if data.is_flat:
            across, up = data.view.x.label, data.view.y.label
            how = f"two numbers, {across} and {up}, and flies to that place in the plane"
        return Frame(
            f"Each patch is measured by {how}.",
            rf"\text{{the most unusual one:}}\quad x = {tex_vector(bag.instances[odd])}",
            [plane(data, f"{bag.title} in instance space", self._landed()), self._source()],
        )

    @frame("Patches", "all")
    def crowd(self) -> Frame:
        data = self.data
        squares = (
            Scale.of(LEFT, data.view.x, data.view.y).pixels(data.view.place(data.points)) // 24
        )
        rows = np.unique(squares, axis=0, return_index=True)[1]  # one for each spot that has any
        colours = label_colours(data.positive[data.bags.owners[rows]])
        look = {"colour": colours, "width": 1.2, "legend": _LABEL_LEGEND}
        others = tiles(data, "crowd", rows, in_the_plane(data, rows, 23), **look)
        return Frame(
            "The other pictures are cut up in the same way, and patches that look alike land "
            "together; from here on, each is drawn as a dot.",
            rf"{len(data.bags)}\text{{ bags}}, \qquad N = {len(data.points)}\text{{ instances}}",
            [plane(data, "A patch from every part of the plane", others), self._source()],
        )

    def _source(self) -> Panel:
        return picture_panel(self.own, self.bag, f"The picture of {self.bag.name}", RIGHT)

    def _landed(self) -> Layer:
        corners = in_the_plane(self.data, self.rows, _TILE)
        look = {"colour": self.bag.kind, "width": 1.2, "legend": self.legend}
        return tiles(self.data, "tiles", self.rows, corners, **look)

    def _tiles(self, gap: float) -> Layer:
        boxes = self.own.boxes[self.shown]
        inset = gap * (boxes[:, 2:] - boxes[:, :2])
        corners = self._laid_out(boxes[:, :2] + inset), self._laid_out(boxes[:, 2:] - inset)
        outline = {"width": 1.2, "legend": self.legend} if gap else {}
        return tiles(self.data, "tiles", self.rows, corners, colour=self.bag.kind, **outline)

    def _laid_out(self, pixels: Floats) -> Floats:
        """Pixels of the picture, as points of a plane that it just fills."""
        x, y, size = self.data.view.x, self.data.view.y, np.array(self.own.size)
        low, high = np.array([[x.start, y.start], [x.stop, y.stop]])
        unit = 0.995 * min((high - low) / size)
        return np.asarray((low + high) / 2 + (pixels - size / 2) * [unit, -unit])

    def _bare(self, *layers: Layer) -> Panel:
        x, y = (replace(axis, label="", ticks=[]) for axis in (self.data.view.x, self.data.view.y))
        title = f"{self.bag.title}: {self.bag.kind}"
        return Panel(title, layers, x, y, LEFT, "plane", clip=True)


def nearest_patches(
    data: PreparedBags, centres: Floats, noun: str, before: LazyFrame
) -> list[LazyFrame]:
    """What the centroids or means stand for, beside the plane of the frame `before`."""
    if not (nouns := picture_noun(data)):
        return []
    (one, several), leaders = nouns, centre_urls(data, centres)

    def draw() -> Frame:
        n = _NEAREST - 1 if leaders else _NEAREST
        nearest = squared_distances(centres, data.points).argsort(axis=1)[:8, :n]
        groups = [(f"{noun} {k + 1}", str(centre_colours(k)), r) for k, r in enumerate(nearest)]
        caption = f"A {noun} is not a real {one}, but the nearest {several} show what it means."
        title = f"The nearest {several}"
        if leaders:
            caption = f"A {noun} is an average of {several}, so it is a blurred {one} itself."
            title = f"Each {noun}, then the nearest {several}"
        return Frame(
            caption,
            rf"\text{{the {nearest.shape[1]} least }} \|x - c_k\| \text{{ for each {noun}}}",
            [before.draw().panels[0], gallery(data, title, groups, leaders)],
        )

    phase = "Codebook" if noun == "centroid" else "Mixture"
    return [LazyFrame(phase, "nearest-patches", draw, before.state)]


@frame("Patches", "prototype-patches")
def prototype_patches(data: PreparedBags, prototypes: Indices, several: str) -> Frame:
    rows = (data.bags.offsets[:-1] + prototypes)[data.listed]
    kinds = label_colours(data.positive[data.listed])
    groups = [(f"from {kind} bags", kind, rows[kinds == kind]) for kind in ("positive", "negative")]
    legend = [LegendItem(name, "box", kind) for name, kind, _ in groups]
    corners = in_the_plane(data, rows, 20)
    placed = tiles(data, "prototype-patches", rows, corners, colour=kinds, width=1.2, legend=legend)
    return Frame(
        "A prototype is one of its bag's own instances, so we can look at it: these are the "
        f"{several} that MILIS chose.",
        rf"{len(data.bags)}\text{{ prototypes, one from each bag}}",
        [
            plane(data, f"The prototypes, as {several}", backdrop(data), placed),
            gallery(data, f"The same {several}, in rows", groups),
        ],
    )
