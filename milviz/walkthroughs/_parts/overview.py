"""The whole method in one frame: a bag, three stages of its vector, and the verdict."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from milviz._palette import label_colours
from milviz._types import Floats, Indices
from milviz._words import cleaned, count, number, numbers, tex, tex_term, two_decimals
from milviz.drawing import (
    HEIGHT,
    Axis,
    Boxes,
    Frame,
    Layer,
    Panel,
    Scale,
    Segments,
    Slot,
    Texts,
    Tip,
    equal_axes,
    extent,
)
from milviz.walkthroughs._parts.charts import bars, round_up
from milviz.walkthroughs._parts.story import frame
from milviz.walkthroughs._run import CloseUp

_MOST_ROWS, _ROWS_OF_MANY = 15, 12
_TOP = HEIGHT - 44  # the line about training lies below the stages
_BAG, _RAW = Slot(0, 0, 0, 320, _TOP), Slot(0, 320, 0, 200, _TOP)
_NORMALISED, _PRODUCTS = Slot(1, 0, 0, 130, _TOP), Slot(1, 130, 0, 176, _TOP)
_VERDICT = Slot(1, 306, 0, 104, _TOP)


class Entries(NamedTuple):
    """Of one bag's vector. Its score is Σ weight · normalised, plus the bias."""

    names: list[str]
    links: list[str]  # to the landmark and the instances that each comes from
    colours: Any
    raw: Floats
    normalised: Floats
    weights: Floats

    @property
    def products(self) -> Floats:
        return self.weights * self.normalised

    @property
    def shown(self) -> Indices:
        """All if they fit, and else those with the largest products, in their own order."""
        if len(self.names) <= _MOST_ROWS:
            return np.arange(len(self.names))
        largest_first = np.argsort(-np.abs(self.products), kind="stable")
        return np.sort(largest_first[:_ROWS_OF_MANY])


class Stages(NamedTuple):
    """What a method calls the parts of its overview."""

    titles: tuple[str, str, str]  # of the bag's panel, the raw vector and the normalised one
    frames: tuple[str, ...]  # that explain each of the five stages
    learnt: tuple[str, str]  # what enters at the bag, and what at the weights
    factor: str = "weight"  # of an entry


@frame("Overview", "overview")
def overview(method: Any) -> Frame:
    """`method` is a `ClassifierFrames` with `stages`, `entries(bag)` and `among_landmarks(bag)`."""
    bag, stages, bias = method.data.followed, method.stages, float(method.trained.weights[-1])
    entries: Entries = method.entries(bag)
    products, rows = entries.products, entries.shown
    total = float(products.sum())
    links = [f"e{row} {entries.links[row]}" for row in rows]
    panels = [
        _bag_panel(method.among_landmarks(bag), stages.titles[0]),
        *_vector_panels(entries, rows, links, stages),
        _verdict_panel(total, bias),
    ]
    panels = [_as_stage(*pair) for pair in zip(panels, stages.frames, strict=True)]
    shown = f"; the {len(rows)} largest products are shown" if len(rows) < len(products) else ""
    return Frame(
        f"From left to right, {bag.name} becomes {count(len(products), 'number')}, each is "
        f"multiplied by its {stages.factor}, and the sum {_verdict_on(bag, total + bias)}{shown}.",
        rf"f = \sum \text{{products}} + b \approx {{{tex(total)}}} + {tex_term(bias)} "
        rf"\approx {{{tex(total + bias)}}}",
        [*panels, *_training_line(len(method.data.bags), *stages.learnt)],
    )


def _verdict_on(bag: CloseUp, f: float) -> str:
    said = str(label_colours(f > 0))
    if bag.positive is None:
        return f"calls it {said}"
    return f"calls it {said}, which is {'right' if said == bag.kind else 'wrong'}"


def _bag_panel(plane: Panel, title: str) -> Panel:
    """The same marks in a narrower place, with one unit still as long across as up."""
    seen = extent(layer for layer in plane.layers if layer.id not in ("pool", "room"))
    seen = seen.clip([plane.x.start, plane.y.start], [plane.x.stop, plane.y.stop])
    x, y = equal_axes(seen, _BAG, [plane.x.label, plane.y.label], margin=0.07)
    return replace(plane, title=title, x=x, y=y, slot=_BAG, id="plane-overview")


def _vector_panels(
    entries: Entries, rows: Indices, links: list[str], stages: Stages
) -> list[Panel]:
    """A row for each entry, level in all three. A last row sums the products that are not shown."""
    names, colours = [entries.names[row] for row in rows], np.take(entries.colours, rows)
    columns = entries.raw, entries.normalised, entries.weights, entries.products
    raw, z, w, products = (cleaned(column[rows]) for column in columns)
    tip = Tip("{0}: {1} becomes {2}\n{2} × {3} ≈ {4}", names, *map(numbers, (raw, z, w, products)))
    n_others, rest = len(entries.names) - len(rows), float(np.delete(entries.products, rows).sum())
    names = [*names, f"{n_others:,} more"] if n_others else names

    def column(title: str, slot: Slot, values: list[float], ticks: list[str], **look: Any) -> Panel:
        reach = round_up(1.04 * np.abs([*values, rest if slot == _PRODUCTS else 0]).max())
        axis, texts = Axis(-reach, reach, ticks=[], room=8), two_decimals(values)
        made = bars(title, title, slot, axis, np.array(values), ticks, texts=texts, **look)
        return replace(made, y=replace(made.y, start=len(names) - 0.3))

    look: dict[str, Any] = {"link": links, "tip": tip}
    room = min(14 + 6.6 * max(map(len, names)), 100)
    factors = [f"× {weight}" for weight in two_decimals(w)]
    sides = label_colours(np.array(products) > 0)
    last = column(f"Times its {stages.factor}", _PRODUCTS, products, factors, colour=sides, **look)
    if n_others:
        relatives = dict.fromkeys(" ".join(np.delete(entries.links, rows)).split())
        added = _rest(rest, len(rows), " ".join(["rest", *relatives]))
        last = replace(last, layers=[*last.layers, *added])
    return [
        column(stages.titles[1], _RAW, raw, names, colour=colours, room=room, **look),
        column(stages.titles[2], _NORMALISED, z, [], colour=colours, room=12, **look),
        last,
    ]


def _rest(total: float, row: int, link: str) -> list[Layer]:
    look: dict[str, Any] = {"bold": True, "size": 12.5, "link": link}
    look |= {"anchor": "end", "dx": -7} if total > 0 else {"anchor": "start", "dx": 7}
    corners = np.array([[0, row - 0.35], [total, row + 0.35]])
    return [
        Boxes("rest", *corners, colour="grey", link=link),
        Texts("rest-value", np.array([0, row]), two_decimals([total]), **look),
    ]


def _verdict_panel(total: float, bias: float) -> Panel:
    f, said = total + bias, str(label_colours(total + bias > 0))

    def pair(name: str, top: float, lines: list[str], **look: Any) -> Texts:
        return Texts(name, np.array([[0.5, top], [0.5, top + 0.09]]), lines, **look)

    term: dict[str, Any] = {"size": [13, 16], "bold": [False, True], "colour": ["soft", "ink"]}
    layers = [
        pair("sum", 0.12, ["their sum", number(total)], **term),
        pair("bias", 0.36, ["plus the bias", number(bias)], **term),
        Boxes("verdict", np.array([0, 0.62]), np.array([1, 0.92]), colour=said, fill=0.14),
        pair("score", 0.725, [f"f = {number(f)}", said], size=16, bold=True, colour=said),
    ]
    x, y = Axis(0, 1, ticks=[], room=8), Axis(1, 0, ticks=[], room=4)
    return Panel("Verdict", layers, x, y, _VERDICT, "verdict")


def _as_stage(panel: Panel, frame: str) -> Panel:
    """A click on a stage goes to its frame, and an arrow after its title leads on to the next."""
    corners = np.array([[panel.x.start, panel.y.start], [panel.x.stop, panel.y.stop]])
    layers: list[Layer] = [Boxes("stage", *corners, fill=0, goes_to=frame), *panel.layers]
    ends = []
    if panel.slot == _RAW:  # the bag's panel is clipped, and cannot hold its own arrow
        ends.append((panel.slot.x - 40, panel.slot.x))
    if panel.slot not in (_BAG, _VERDICT):
        right = panel.slot.x + panel.slot.width
        ends.append((right - (40 if panel.slot == _RAW else 26), right))
    if ends:
        scale = Scale.of(panel.slot, panel.x, panel.y)
        pixels = np.array([[(x, 13) for x in pair] for pair in ends])
        xy = scale.start + (pixels - scale.corner) / scale.extent * scale.span
        layers.append(Segments("next", xy[:, 0], xy[:, 1], arrow=True, width=2.2, colour="soft"))
    return replace(panel, layers=layers)


def _training_line(n_bags: int, at_the_bag: str, at_the_weights: str) -> list[Panel]:
    """Under the stages, with an arrow up to each place where something learnt enters."""
    parts = [
        (0, 520, 60, f"Learnt from the {count(n_bags, 'training bag')}: {at_the_bag}"),
        (1, 410, 150, at_the_weights),
    ]
    panels = []
    for side, width, at, words in parts:
        arrow = Segments(
            "enters", np.array([at, 0.75]), np.array([at, -0.35]), arrow=True, width=2.2
        )
        text = Texts("learnt", np.array([at, 0.5]), words, anchor="start", dx=10, size=13.5)
        slot = Slot(side, 0, _TOP - 20, width, HEIGHT - _TOP + 20)
        x, y = Axis(0, width - 14, ticks=[], room=6), Axis(1, 0, ticks=[], room=0)
        panels.append(Panel("", [arrow, text], x, y, slot, f"learnt-{side}"))
    return panels
