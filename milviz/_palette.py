"""Colours and shapes. Marks name them, so that one frame serves the light and the dark theme."""

import numpy as np

from milviz._types import Floats

# (light, dark). Hues are after Okabe and Ito's colour-blind-safe set; shape always backs them up.
COLOURS = {
    "paper": ("#ffffff", "#111111"),
    "panel": ("#f7f8fa", "#1b1d21"),
    "grid": ("#e3e6eb", "#30343b"),
    "grey": ("#98a0ab", "#7d8590"),
    "soft": ("#555e6b", "#aab2bd"),
    "ink": ("#1a1f27", "#f0f2f5"),
    "positive": ("#cc4f00", "#ff8f4d"),
    "negative": ("#0b6fb8", "#5cb3f5"),
    "light": ("#ffc800", "#c9a227"),
    "shade": ("#1a1f27", "#000000"),
    "k0": ("#008563", "#2fd0a2"),
    "k1": ("#8a4fd0", "#c09aff"),
    "k2": ("#a87800", "#f0c93c"),
    "k3": ("#cf3f86", "#ff8fc4"),
    "k4": ("#1490b0", "#6fdcf5"),
    "k5": ("#6c8200", "#b8d14a"),
    "k6": ("#8c5a3c", "#d6a482"),
    "k7": ("#44509c", "#9aa6f0"),
}

LIGHT = {name: light for name, (light, _) in COLOURS.items()}
# Halfway between the two, for where the theme is not known.
EITHER = {
    name: "#"
    + bytes((x + y) // 2 for x, y in zip(*(bytes.fromhex(c[1:]) for c in pair), strict=True)).hex()
    for name, pair in COLOURS.items()
}


def themed(selector: str) -> str:
    """CSS that gives an element the colours of its notebook's or its system's theme."""
    light = "".join(f"--mv-{name}:{pair[0]};" for name, pair in COLOURS.items())
    dark = "".join(f"--mv-{name}:{pair[1]};" for name, pair in COLOURS.items())
    return (
        f"{selector}{{{light}color-scheme:light}}"
        f':is([data-jp-theme-light="false"],.vscode-dark) {selector}{{{dark}color-scheme:dark}}'
        "@media (prefers-color-scheme:dark){"
        f":is(.milviz-page,.milviz-follows-system) {selector}{{{dark}color-scheme:dark}}}}"
    )


def _polygon(radii: list[float], repeats: int, turn: float = 0.0) -> list[list[float]]:
    """Corners round the origin, starting at the top; y points down, as on a screen."""
    lengths = np.tile(radii, repeats)
    angles = 2 * np.pi * (np.arange(len(lengths)) / len(lengths) + turn)
    corners = np.column_stack([lengths * np.sin(angles), -lengths * np.cos(angles)])
    return [[round(x, 2), round(y, 2)] for x, y in corners.tolist()]


# Each has about the area of the unit circle, which has no corners.
SHAPES = {
    "circle": [],
    "triangle": _polygon([1.45], 3),
    "square": _polygon([1.25], 4, 1 / 8),
    "diamond": _polygon([1.35], 4),
    "wedge": _polygon([1.45], 3, 1 / 2),
    "pentagon": _polygon([1.15], 5),
    "right": _polygon([1.45], 3, 1 / 4),
    "left": _polygon([1.45], 3, 3 / 4),
    "hexagon": _polygon([1.1], 6),
    "spark": _polygon([1.5, 0.75], 4, 1 / 8),
    "star": _polygon([1.6, 0.72], 5),
}
_CENTRE_SHAPES = np.array(list(SHAPES)[2:10])
_CENTRE_COLOURS = np.array([f"k{k}" for k in range(8)])


def centre_colours(centres: Floats | int) -> Floats:
    return np.take(_CENTRE_COLOURS, centres, mode="wrap")


def centre_shapes(centres: Floats | int) -> Floats:
    return np.take(_CENTRE_SHAPES, centres, mode="wrap")


def label_colours(positive: Floats | bool) -> Floats:
    return np.where(positive, "positive", "negative")


def label_shapes(positive: Floats | bool) -> Floats:
    return np.where(positive, "triangle", "circle")


def blended_colours(shares: Floats) -> list[str]:
    """Each row's two largest shares as a blend, written "k0 k1 70" for 70% of k0."""
    order = np.argsort(-shares, axis=1)[:, [0, min(1, shares.shape[1] - 1)]]
    top = np.take_along_axis(shares, order, axis=1)
    percents = np.where(order[:, 0] == order[:, 1], 100, np.round(20 * top[:, 0] / top.sum(1)) * 5)
    return [
        first if percent == 100 else f"{first} {second} {percent:.0f}"
        for (first, second), percent in zip(centre_colours(order).tolist(), percents, strict=True)
    ]
