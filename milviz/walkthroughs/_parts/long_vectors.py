"""Vectors with too many entries for a bar and a name each: as strips, or as small pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz._types import Floats, Indices
from milviz._words import number, numbers, parameter, short_names
from milviz.drawing import (
    Axis,
    Boxes,
    Layer,
    Panel,
    Pictures,
    Segments,
    Slot,
    Texts,
    Tip,
    plot_size,
)
from milviz.walkthroughs._parts.charts import round_up
from milviz.walkthroughs._parts.plane import legend_entry

_MOST_BARS, _FEWEST_PLACES, _MOST_NAMED = 680, 12, 12
_HEADING, _LETTER = 17, 6.6  # pixels


@dataclass(frozen=True, eq=False)
class LongVector:
    values: Floats
    names: Sequence[str]  # of each entry's feature
    blocks: dict[str, Indices]  # the entries of each, by its name
    colours: Floats
    links: Floats
    largest: float  # the size that fills a strip

    def strips(self, title: str, slot: Slot) -> Panel:
        """A strip of bars for each block, under the names of its strongest entries."""
        longest, y_room, n_strips = max(map(len, self.blocks.values())), 30, len(self.blocks)
        are_few = longest <= _MOST_NAMED
        x_room = 84 if are_few else 40
        width, height = plot_size(slot, x_room, y_room)
        heading = _HEADING * n_strips / height if height / n_strips > 2.2 * _HEADING else 0
        reach, rows = round_up(self.largest), np.arange(n_strips)
        zeros = rows + (1 + heading) / 2
        most = min(_MOST_BARS * longest // len(self.values), int(width / 1.2))
        shown = [self._strongest_of_each_run(block, most) for block in self.blocks.values()]

        entries, strip = np.concatenate(shown), np.repeat(rows, list(map(len, shown)))
        pitch = np.array([1 / max(len(own), min(longest, _FEWEST_PLACES)) for own in shown])[strip]
        left = np.concatenate([np.arange(len(own)) for own in shown]) * pitch
        tops = zeros[strip] - self.values[entries] / reach * 0.48 * (1 - heading)
        corners = (
            np.column_stack([left, zeros[strip]]),
            np.column_stack([left + 0.85 * pitch, tops]),
        )
        ends = np.column_stack([0 * rows, zeros]), np.column_stack([1 + 0 * rows, zeros])
        pointing = self._pointing(dict(zip(self.blocks, shown, strict=True)))
        layers: list[Layer] = [
            Segments("zeros", *ends, colour="grey", width=0.6),
            Boxes("strips", *corners, colour=self.colours[entries], **pointing),
        ]
        if heading:
            words = [self._strongest(block, int(width / _LETTER)) for block in self.blocks.values()]
            xy = np.column_stack([0 * rows, rows + heading * 0.6])
            layers.append(Texts("strongest", xy, words, anchor="start", dx=5, size=12.5))
        if are_few:  # every block has the same features, in the same places
            names = short_names([self.names[i] for i in [*self.blocks.values()][-1]], 9)
            xy = np.column_stack(
                [(np.arange(len(names)) + 0.43) / longest, [n_strips] * len(names)]
            )
            is_upright = width / longest < _LETTER * max(map(len, names))
            where: dict[str, Any] = {"anchor": "end", "dy": 5} if is_upright else {"dy": 12}
            layers.append(Texts("names", xy, names, upright=is_upright, size=12, **where))
        across = (
            "a bar for each" if longest <= most else f"the strongest of each {-(-longest // most)}"
        )
        label = f"up to ±{parameter(reach)}"
        if slot.width > 300:
            label = f"{longest:,} entries, {across}; {label}"
        y = Axis(n_strips, 0, ticks=list(zip(zeros, self.blocks, strict=True)), room=y_room)
        return Panel(title, layers, Axis(0, 1, label, [], x_room), y, slot, "vector")

    def pictures(
        self, title: str, slot: Slot, shape: tuple[int, int], centres: dict[str, str]
    ) -> Panel:
        """For instances that are pixels: each centre's own picture, then those of its blocks."""
        width, height = plot_size(slot, 40, 12)
        pictured = {name: own for name, own in self.blocks.items() if len(own) == np.prod(shape)}
        corners, side = _tiled(len(centres), 1 + len(pictured) // len(centres), width, height)
        own, of_blocks = corners[:, 0], corners[:, 1:].reshape(-1, 2)
        blocks, pixel = list(pictured.values()), side / max(shape)
        within = np.indices(shape)[::-1].reshape(2, -1).T * pixel
        xy, entries = (of_blocks[:, None] + within).reshape(-1, 2), np.concatenate(blocks)
        values, size = self.values[entries], np.array(shape[::-1]) * pixel
        style: dict[str, Any] = {
            "colour": np.where(values > 0, self.colours[entries], "ink"),
            "fill": np.minimum(np.abs(values) / (self.largest or 1), 1) ** 0.7,
            "legend": legend_entry("pixel below 0 (above: in colour)", "square"),
        }
        headings = np.vstack([own, of_blocks]), [*centres, *pictured]
        label = f"strongest: ±{number(self.largest)}"
        for name, block in self.blocks.items():  # such as the weights, which have no picture
            if name not in pictured and slot.width > 300:
                label += f";  {self._strongest(block, 36)}"
        layers = [
            Pictures("centres", own, own + size, list(centres.values())),
            Boxes("sheets", of_blocks, of_blocks + size, colour="paper"),
            Boxes("pixels", xy, xy + pixel, **self._pointing(pictured) | style),
            Texts("headings", *headings, anchor="start", dy=-8, size=12.5),
        ]
        x = Axis(0, width, label, ticks=[], room=40)
        return Panel(title, layers, x, Axis(height, 0, ticks=[], room=12), slot, "vector")

    def _pointing(self, shown: dict[str, Indices]) -> dict[str, Any]:
        entries = np.concatenate(list(shown.values()))
        blocks = np.repeat(list(shown), [len(own) for own in shown.values()])
        names, values = np.take(self.names, entries), numbers(self.values[entries])
        return {"link": self.links[entries], "tip": Tip("{0}, {1} = {2}", blocks, names, values)}

    def _strongest_of_each_run(self, block: Indices, most: int) -> Indices:
        length = -(-len(block) // most)
        runs = np.pad(block, (0, -len(block) % length), "edge").reshape(-1, length)
        return np.asarray(runs[np.arange(len(runs)), np.abs(self.values[runs]).argmax(axis=1)])

    def _strongest(self, block: Indices, letters: int) -> str:
        """As many as fit, of the three strongest, in the order of their bars."""
        order = block[np.argsort(-np.abs(self.values[block]), kind="stable")[:3]]
        named = {i: f"{self.names[i]}: {number(self.values[i])}" for i in order if self.values[i]}
        while len(",  ".join(named.values())) > letters:
            named.popitem()
        return ",  ".join(named[i] for i in sorted(named))


def _tiled(n_groups: int, per_group: int, width: float, height: float) -> tuple[Floats, float]:
    """The top left corners, (n_groups, per_group, 2), and the side of the largest squares."""

    def side_with(n_columns: int) -> float:
        n_lines = -(-n_groups * per_group // n_columns)
        return min((width - 6) / n_columns - 6, (height - 4) / n_lines - _HEADING - 3)

    widths = [per_group * n for n in range(1, n_groups + 1)]  # a line for each group is clearest
    n_columns = next(n for n in widths if side_with(n) > 0.8 * max(map(side_with, widths)))
    side = side_with(n_columns)
    lines, places = np.divmod(np.arange(n_groups * per_group), n_columns)
    left = (width - n_columns * (side + 6)) / 2 + 3
    corners = [left + places * (side + 6), _HEADING + 3 + lines * (side + _HEADING + 3)]
    return np.column_stack(corners).reshape(n_groups, per_group, 2), side
