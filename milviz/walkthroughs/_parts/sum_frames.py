"""What VLAD and Fisher vectors share: terms add up to bars, which are then normalised."""

from functools import cached_property
from typing import Literal

import numpy as np

from milviz._palette import centre_colours
from milviz._types import Floats, Indices, Mask
from milviz._words import cleaned, count, number, numbers, shortened, tex, tex_vector
from milviz.drawing import INNER, RIGHT, Axis, Frame, Layer, LazyFrame, Panel, Points, Slot, Tip
from milviz.fitting import LinearModel, SumEncoding
from milviz.maths import normalize
from milviz.walkthroughs._parts.charts import bars, round_up
from milviz.walkthroughs._parts.long_vectors import LongVector
from milviz.walkthroughs._parts.overview import Entries, Stages
from milviz.walkthroughs._parts.plane import legend_entry
from milviz.walkthroughs._parts.story import frame
from milviz.walkthroughs._parts.svm_frames import SvmFrames
from milviz.walkthroughs._parts.thumbnails import centre_urls, pixel_shape
from milviz.walkthroughs._run import CloseUp, PreparedBags, TrainedSVM

Level = Literal["sum", "root", "unit"]
_MOST_TERMS_IN_A_TIP = 8


class SumFrames(SvmFrames):
    K: int  # centres
    # Of each entry: its centre; its name among a few bars; the name of its feature.
    entry_centres: Indices
    entry_names: list[str]
    entry_features: list[str]
    blocks: dict[str, Indices]  # the entries of each part of a long vector
    centres: dict[str, Floats]  # by name

    def __init__(
        self, data: PreparedBags, encoding: SumEncoding, weights: Floats, C: float
    ) -> None:
        super().__init__(TrainedSVM(data, LinearModel([encoding], weights), C))
        self.encoding = encoding

    def picture(self, bag: CloseUp, level: Level) -> Panel:
        """The bag and its vector in instance space."""
        raise NotImplementedError

    def vector(self, bag: CloseUp, level: Level) -> Floats:
        root, unit = self.encoding.root and level != "sum", self.encoding.unit and level == "unit"
        return normalize(self.encoding.terms(bag.instances).sum(axis=0), root=root, unit=unit)

    def among_landmarks(self, bag: CloseUp) -> Panel:
        return self.picture(bag, "sum")

    def members(self, bag: CloseUp) -> Mask:
        """Which drawn instances count towards each centre, (n, K)."""
        raise NotImplementedError

    def entries(self, bag: CloseUp) -> Entries:
        keys = [bag.keys[members] for members in self.members(bag).T]
        links = [" ".join([f"k{k}", *(f"i{key}" for key in own)]) for k, own in enumerate(keys)]
        names = self.entry_names
        if not self.data.is_flat:
            names = list(self.entry_features)
            for block, own in self.blocks.items():
                if len(own) != self.data.n_features:  # such as π, which has no entry per feature
                    continue
                for entry in own:
                    names[entry] = f"{block} {shortened(names[entry], 11)}"
        sums = self.vector(bag, "sum")
        values = sums, self.encoding.normalized(sums), self.trained.weights[:-1]
        centres = self.entry_centres
        return Entries(names, [links[k] for k in centres], centre_colours(centres), *values)

    def close_up(self, bag: CloseUp) -> tuple[Panel, Panel]:
        return self.picture(bag, "unit"), self.bars(bag, "unit", INNER)

    def sum_stages(self, landmark: str, sums: str, bag_frame: str, sums_frame: str) -> Stages:
        steps = [frame.name for frame in self.normalising()]
        titles = f"The bag and the {landmark}s", sums, "Normalised" if steps else "Unchanged"
        frames = bag_frame, sums_frame, steps[0] if steps else "one-point"
        return self.svm_stages(titles, *frames, count(self.K, landmark))

    def normalising(self) -> list[LazyFrame]:
        steps = [(self.encoding.root, self._root()), (self.encoding.unit, self._unit_length())]
        return [step for is_wanted, step in steps if is_wanted]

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
        whole = self.vector(bag, level)
        summed = np.broadcast_to(summed, len(whole))
        values = np.where(summed, whole, 0)
        title = f"The vector of {bag.name}" if slot == RIGHT else "Its vector"
        links = [f"k{k} {bag.link}" if slot == INNER else f"k{k}" for k in self.entry_centres]
        if not self.data.is_flat:
            return self.long_vector(title, slot, values, np.abs(whole).max(), links)
        reach = self._reach if slot == RIGHT else round_up(self._final_reach)
        return bars(
            "vector",
            title,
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

    def long_vector(
        self, title: str, slot: Slot, values: Floats, largest: float, links: list[str] | None = None
    ) -> Panel:
        data, colours = self.data, centre_colours(self.entry_centres)
        linked = np.array(links or [f"k{k}" for k in self.entry_centres])
        values = np.array(cleaned(values))
        vector = LongVector(values, self.entry_features, self.blocks, colours, linked, largest)
        shape, urls = pixel_shape(data), centre_urls(data, np.array([*self.centres.values()]))
        if shape is None or urls is None or data.pca_energy is not None:
            return vector.strips(title, slot)
        return vector.pictures(title, slot, shape, dict(zip(self.centres, urls, strict=True)))

    @cached_property
    def _reach(self) -> float:
        """One axis for the sum, the root and unit length, so that the bars are seen to shrink."""
        terms = [
            self.encoding.terms(bag.instances) for bag in (self.data.focus, self.data.other_bag)
        ]
        largest = max(max(np.abs(t).max(), np.abs(t.sum(axis=0)).max()) for t in terms)
        return round_up(1.04 * max(largest, largest**0.5, float(self.encoding.unit)))

    @cached_property
    def _final_reach(self) -> float:
        if self.encoding.unit:
            return 1.0
        seen = [bag for bag in (self.data.focus, self.data.new_bag) if bag]
        return float(max(np.abs(self.vector(bag, "unit")).max() for bag in seen))

    def _dots(self, bag: CloseUp, dotted: Mask) -> Layer:
        terms = self.encoding.terms(bag.points)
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
            legend=legend_entry("one instance's part", "circle", "soft") if dotted.any() else [],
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
                line += f"\nroot: {'−' if total < 0 else ''}√{number(abs(total))} ≈ {number(root)}"
            if total and self.encoding.unit and level == "unit":
                length = float(np.linalg.norm(rooted))
                line += (
                    f"\nunit length: {number(root)} / {number(length)} ≈ {number(root / length)}"
                )
            lines.append(line)
        return lines

    @frame("Normalise", "root")
    def _root(self) -> Frame:
        focus = self.data.focus
        sums = self.vector(focus, "sum")
        largest = float(sums[np.abs(sums).argmax()])
        rooted, sign = float(normalize(largest, unit=False)), "-" if largest < 0 else ""
        return Frame(
            "Each entry becomes its square root and keeps its sign, so that no entry dominates. "
            f"The largest goes from {number(largest)} to {number(rooted)}.",
            r"v \leftarrow \mathrm{sign}(v) \sqrt{|v|}, \qquad "
            rf"{{{tex(largest)}}} \mapsto {{{sign}\sqrt{{{tex(abs(largest))}}}}}"
            rf" \approx {{{tex(rooted)}}}",
            [self.picture(focus, "root"), self.bars(focus, "root")],
        )

    @frame("Normalise", "unit-length")
    def _unit_length(self) -> Frame:
        focus = self.data.focus
        length = float(np.linalg.norm(self.vector(focus, "root")))
        panels = [self.picture(focus, "unit"), self.bars(focus, "unit")]
        if not length:
            return Frame(
                "The vector is all zeros, so it has no length to divide by and stays as it is.",
                "z = 0",
                panels,
            )
        return Frame(
            f"The whole vector is divided by its length, {number(length)}, so that only its "
            "direction counts.",
            rf"z = v / \|v\| = v / {tex(length)} \approx {tex_vector(self.vector(focus, 'unit'))}",
            panels,
        )
