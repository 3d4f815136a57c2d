"""What VLAD and Fisher vectors share: terms add up to bars, which are then normalised."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from milviz._palette import centre_colours
from milviz._types import Floats, Indices, Mask
from milviz._words import cleaned, number, numbers, tex, tex_vector
from milviz.drawing import (
    INNER,
    RIGHT,
    Axis,
    Frame,
    Layer,
    LazyFrame,
    LegendItem,
    Panel,
    Points,
    Slot,
    Tip,
)
from milviz.fitting import SumEncoding
from milviz.maths import normalize
from milviz.walkthroughs._charts import bars, round_up
from milviz.walkthroughs._classifier_frames import ClassifierFrames
from milviz.walkthroughs._plotted import CloseUp

Level = Literal["sum", "root", "unit"]
TERM_LEGEND = LegendItem("one instance's part", "circle", "soft")
_MOST_TERMS_IN_A_TIP = 8


class SumFrames(ClassifierFrames):
    encoding: SumEncoding
    entry_names: list[str]
    entry_centres: Indices

    def picture(self, bag: CloseUp, level: Level) -> tuple[Panel, Sequence[LegendItem]]:
        """The bag and its vector in instance space, with a legend."""
        raise NotImplementedError

    def vector(self, bag: CloseUp, level: Level) -> Floats:
        root, unit = self.encoding.root and level != "sum", self.encoding.unit and level == "unit"
        return normalize(self.encoding.terms(bag.instances).sum(axis=0), root=root, unit=unit)

    def encoded(self, bag: CloseUp) -> tuple[Panel, Panel, Sequence[LegendItem]]:
        left, legend = self.picture(bag, "unit")
        return left, self.bars(bag, "unit", INNER), legend

    def normalising(self, state: object) -> list[LazyFrame]:
        steps = [
            (self.encoding.root, "root", self._root),
            (self.encoding.unit, "unit-length", self._unit_length),
        ]
        return [LazyFrame("Normalise", name, draw, state) for wanted, name, draw in steps if wanted]

    def bars(
        self,
        bag: CloseUp,
        level: Level,
        slot: Slot = RIGHT,
        *,
        summed: Mask | bool = True,
        dotted: Mask | bool = False,
    ) -> Panel:
        """The entries that are `summed` as bars; for those `dotted`, each instance's term."""
        summed = np.broadcast_to(summed, len(self.entry_names))
        values = np.where(summed, self.vector(bag, level), 0)
        reach = self._reach if slot == RIGHT else round_up(self._final_reach)
        links = [f"k{k}" + f" {bag.link}" * (slot == INNER) for k in self.entry_centres]
        return bars(
            "vector",
            f"The vector of {bag.name}" if slot == RIGHT else "Its vector",
            slot,
            Axis(-reach, reach, "value", room=40),
            values,
            self.entry_names,
            texts=np.where(summed, numbers(values), "").tolist(),
            extras=[self._dots(bag, np.broadcast_to(dotted, len(values)))],
            colour=centre_colours(self.entry_centres),
            link=links,
            tip=Tip("{0} = {1}\n{2}", self.entry_names, numbers(values), self._sums(bag, level)),
        )

    @cached_property
    def _reach(self) -> float:
        """One axis for the sum, the root and unit length, so that the bars are seen to shrink."""
        terms = [
            self.encoding.terms(bag.instances) for bag in (self.plot.focus, self.plot.other_bag)
        ]
        largest = max(max(np.abs(t).max(), np.abs(t.sum(axis=0)).max()) for t in terms)
        return round_up(1.04 * max(largest, largest**0.5, float(self.encoding.unit)))

    @cached_property
    def _final_reach(self) -> float:
        seen = [bag for bag in (self.plot.focus, self.plot.new_bag) if bag]
        return (
            1.0
            if self.encoding.unit
            else max(np.abs(self.vector(bag, "unit")).max() for bag in seen)
        )

    def _dots(self, bag: CloseUp, dotted: Mask) -> Layer:
        terms = self.encoding.terms(bag.xy)
        instances, entries = np.nonzero(dotted & (np.abs(terms) > 1e-3 * self._reach))
        values, keys = terms[instances, entries], bag.keys[instances]
        spread = (instances / max(len(terms) - 1, 1) - 0.5) * min(0.55, 0.09 * terms.shape[1])
        return Points(
            "terms",
            np.column_stack([values, entries + spread]),
            key=keys * terms.shape[1] + entries,
            colour=centre_colours(self.entry_centres[entries]),
            size=4 if terms.shape[1] < 9 else 2.8,
            link=[f"i{key} k{k}" for key, k in zip(keys, self.entry_centres[entries], strict=True)],
            tip=Tip(
                "One instance adds {0} to {1}", numbers(values), np.take(self.entry_names, entries)
            ),
        )

    def _sums(self, bag: CloseUp, level: Level) -> list[str]:
        """The arithmetic behind each bar."""
        terms = self.encoding.terms(bag.instances)
        sums, rooted = cleaned(terms.sum(axis=0)), self.vector(bag, "root")
        lines = []
        for column, total, root in zip(terms.T, sums, rooted, strict=True):
            parts = column[np.abs(column) >= 1e-3 * np.abs(column).max(initial=1e-300)]
            shown = " + ".join(numbers(parts[:_MOST_TERMS_IN_A_TIP])).replace("+ −", "− ")
            more = " + …" if len(parts) > _MOST_TERMS_IN_A_TIP else ""
            line = f"sum: {shown}{more} ≈ {number(total)}" if total else "its sum is 0"
            if total and self.encoding.root and level != "sum":
                line += f"\nroot: {'−' * int(total < 0)}√{number(abs(total))} ≈ {number(root)}"
            if total and self.encoding.unit and level == "unit":
                length = float(np.linalg.norm(rooted))
                line += (
                    f"\nunit length: {number(root)} / {number(length)} ≈ {number(root / length)}"
                )
            lines.append(line)
        return lines

    def _root(self) -> Frame:
        focus = self.plot.focus
        sums = self.vector(focus, "sum")
        largest = float(sums[np.abs(sums).argmax()])
        rooted, sign = float(normalize(largest, unit=False)), "-" * (largest < 0)
        left, legend = self.picture(focus, "root")
        return Frame(
            f"Each entry becomes its square root and keeps its sign, so the largest goes from "
            f"{number(largest)} to {number(rooted)} and cannot drown the others.",
            r"v \leftarrow \mathrm{sign}(v) \sqrt{|v|}, \qquad "
            rf"{{{tex(largest)}}} \mapsto {{{sign}\sqrt{{{tex(abs(largest))}}}}}"
            rf" \approx {{{tex(rooted)}}}",
            [left, self.bars(focus, "root")],
            legend,
        )

    def _unit_length(self) -> Frame:
        focus = self.plot.focus
        length = float(np.linalg.norm(self.vector(focus, "root")))
        left, legend = self.picture(focus, "unit")
        return Frame(
            f"The whole vector is divided by its length, {number(length)}, so that large and "
            "small bags can be compared."
            if length
            else "The vector is all zeros, so it has no length to divide by and stays as it is.",
            rf"z = v / \|v\| = v / {tex(length)} \approx {tex_vector(self.vector(focus, 'unit'))}"
            if length
            else "z = 0",
            [left, self.bars(focus, "unit")],
            legend,
        )
