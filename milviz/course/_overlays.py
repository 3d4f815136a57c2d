"""A student's result drawn over the right one, in tones that suit a light or a dark card."""

import base64
from collections.abc import Iterator
from typing import Any

import numpy as np

from milviz._palette import EITHER
from milviz._types import Floats
from milviz._words import number
from milviz.course._results import is_numbers

_WIDTH, _HEIGHT, _MARGIN = 430, 220, 26  # of the drawing; its key stands to the right
_YOURS, _RIGHT = f'fill="{EITHER["k1"]}"', f'fill="none" stroke="{EITHER["ink"]}" stroke-width="2"'
_KEY = {
    "yours": f'r="5" {_YOURS}',
    "right": f'r="10" {_RIGHT}',
    "instances": f'r="3.5" fill="{EITHER["negative"]}"',
    "centroids": 'r="5"',
}


def overlay(name: str, inputs: tuple[Any, ...], yours: Any, right: Any) -> str:
    """An HTML image, or nothing unless the two results are a few numbers of one shape."""
    if not is_numbers(yours) or not is_numbers(right):
        return ""
    if yours.shape != right.shape or not 1 < right.size <= 24 or not np.all(abs(yours) < 1e100):
        return ""
    if name in ("lloyd_step", "vlad_sum") and inputs[1].shape[1] == 2:
        tails = inputs[1] if name == "vlad_sum" else 0  # a block is an arrow from its centroid
        ends = [tails + result.reshape(-1, 2) for result in (yours, right)]
        marks, key = [*_moves(dict(zip(_KEY, [*ends, *inputs], strict=True)))], list(_KEY)
    else:
        marks, key = [*_bars(yours.ravel(), right.ravel())], list(_KEY)[:2]
    for row, label in enumerate(key, 1):
        marks.append(f'<circle cx="{_WIDTH + 20}" cy="{26 * row}" {_KEY[label]}/>')
        marks.append(f'<text x="{_WIDTH + 38}" y="{26 * row + 5}">{label}</text>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 {_HEIGHT}" font-size="14" '
        f'font-family="sans-serif" fill="{EITHER["ink"]}">{"".join(marks)}</svg>'
    )
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return f'<img src="{source}" alt="Yours over the right one" width="560">'


def _bars(yours: Floats, right: Floats) -> Iterator[str]:
    span = min(0, *yours, *right), max(0, *yours, *right)
    step = (_WIDTH - 60) / len(right)

    def level(value: float) -> float:
        return float(np.interp(value, span, [_HEIGHT - _MARGIN, 10]))

    yield f'<path d="M60 {level(0)}H{_WIDTH}" stroke="{EITHER["ink"]}"/>'
    for end in span:
        yield f'<text x="54" y="{level(end) + 5}" text-anchor="end">{number(end)}</text>'
    for entry, values in enumerate(zip(yours, right, strict=True)):
        x = 60 + step * (entry + 0.5)
        yield f'<text x="{x}" y="{_HEIGHT - 4}" text-anchor="middle">{entry}</text>'
        for value, half, look in zip(values, (step / 4, step / 3), (_YOURS, _RIGHT), strict=True):
            yield f'<path d="M{x - half} {level(0)}V{level(value)}H{x + half}V{level(0)}" {look}/>'


def _moves(points: dict[str, Floats]) -> Iterator[str]:
    every, size = np.vstack(list(points.values())), np.array([_WIDTH, _HEIGHT])
    scale = ((size - _MARGIN) / np.maximum(np.ptp(every, axis=0), 1e-9)).min() * np.array([1, -1])
    middle = (every.min(axis=0) + every.max(axis=0)) / 2
    at = {name: (xy - middle) * scale + size / 2 for name, xy in points.items()}
    for name, colour, dashes in [("right", EITHER["ink"], "2 4"), ("yours", EITHER["k1"], "none")]:
        look = f'stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        for (x, y), (to_x, to_y) in zip(at["centroids"], at[name], strict=True):
            yield f'<path d="M{x} {y}L{to_x} {to_y}" {look}/>'
    for name in reversed(at):
        yield from (f'<circle cx="{x}" cy="{y}" {_KEY[name]}/>' for x, y in at[name])
