"""The rounds of a run: a few of them get frames, beside the curve of them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from milviz._types import Floats
from milviz._words import precise
from milviz.drawing import (
    Axis,
    Frame,
    Layer,
    LazyFrame,
    Panel,
    Points,
    Segments,
    Slot,
    Texts,
    Tip,
    padded,
)
from milviz.walkthroughs._run import evenly


class RoundFrame(NamedTuple):
    """One moment of a run. `draw` takes the arguments that follow it."""

    name: str
    state: Any
    draw: Callable[..., Frame]
    arguments: tuple[Any, ...]


def named_frames(phase: str, round_frames: Iterable[RoundFrame], end: str) -> list[LazyFrame]:
    """The last frame is called `end`, so that it is found again however long the run is."""
    *frames, last = (
        LazyFrame(phase, one.name, partial(one.draw, *one.arguments), one.state)
        for one in round_frames
    )
    return [*frames, last._replace(name=end)]


def shown_steps(steps: Sequence[Any], most_rounds: int, n_later: int = 0) -> list[int]:
    """Of steps in pairs: the first rounds, the first half of a few later ones, and the last."""
    last = len(steps) - 1
    if steps[last].iteration <= most_rounds + 1:
        return list(range(last + 1))
    later = evenly(np.arange(2 * most_rounds + 1, last, 2), n_later)
    return [*range(2 * most_rounds + 1), *later.tolist(), last]


@dataclass(frozen=True, eq=False)
class Curve:
    """A quantity over the whole run, such as its objective."""

    title: str
    symbol: str  # such as "Q = "
    times: Floats
    values: Floats
    unit: str = "round"
    write: Callable[[float], str] = precise
    most: float = np.inf  # that the quantity can be, such as 100 for a percentage

    def panel(self, slot: Slot, n_past: int, **style: Any) -> Panel:
        """The first `n_past` of the values as a line, on axes that hold them all."""
        xy = np.column_stack([self.times, self.values])[:n_past]
        last = max(float(self.times.max()), 1)
        ticks = [(t, str(t)) for t in range(0, int(last) + 1, 1 + int(last) // 10)]
        x = Axis(-0.05 * last, 1.05 * last, self.unit, ticks if last <= 20 else None, 38)
        y = padded(self.values, "", room=56 if slot.width > 300 else 36, margin=0.15)
        y = replace(y, stop=min(y.stop, self.most))
        written = [self.write(value) for value in xy[:, 1].tolist()]
        defaults: dict[str, Any] = {"tip": Tip(self.symbol + "{0}", written), "size": 3}
        layers: list[Layer] = [
            Segments("line", xy[:-1], xy[1:], colour="soft", width=2),
            Points("past", xy, **defaults | style),
        ]
        if written:
            text, corner = self.symbol + written[-1], np.array([x.stop, y.stop])
            layers += [
                Points("now", xy[-1], size=5),
                Texts("value", corner, text, anchor="end", dy=-13, size=14),
            ]
        return Panel(self.title, layers, x, y, slot, "history" if self.symbol else "held-out")
