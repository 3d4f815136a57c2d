"""How numbers and names are written, the same in captions, formulas, labels and tooltips."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np


def _power_of_ten(value: float) -> str:
    mantissa, exponent = f"{value:.2e}".split("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}"


def tex_parameter(value: float) -> str:
    """However small: `tex` takes anything below a millionth for rounding error."""
    return _power_of_ten(value) if value < 1e-3 else tex(value)


def tex(value: float) -> str:
    size = abs(value)
    if size >= 1e9:
        return _power_of_ten(value)
    if size >= 1000:
        return f"{value:.0f}"
    if size >= 100:
        return f"{value:.1f}"
    if size >= 0.01:
        return f"{value:.2f}"
    return f"{value:.{1 - math.floor(math.log10(size))}f}" if size >= 1e-6 else "0"


def precise(value: float) -> str:
    """Four significant digits, for a positive quantity that changes by small steps."""
    return f"{value:.{3 - math.floor(math.log10(value))}f}" if 1e-6 <= value < 100 else tex(value)


@lru_cache(maxsize=8192)  # between two moments of a drag, most numbers stay the same
def number(value: float) -> str:
    return (f"{value:.2e}" if abs(value) >= 1e9 else tex(value)).replace("-", "−")


def numbers(values: Iterable[float]) -> list[str]:
    return [number(value) for value in np.asarray(values).tolist()]


def tex_term(value: float) -> str:
    """In brackets if negative, so that it can follow an operator."""
    return f"({{{tex(value)}}})" if tex(value).startswith("-") else tex(value)


def tex_vector(values: Iterable[float], most: int = 6) -> str:
    entries = [f"{{{tex(value)}}}" for value in values]
    shown = entries if len(entries) <= most else [*entries[: most - 1], r"\ldots"]
    return "(" + r",\, ".join(shown) + ")"


def count(n: int | np.integer, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def shortened(value: object, most: int = 24) -> str:
    name = str(value)
    return name if len(name) <= most else name[: most - 1] + "…"


def subscript(n: int | np.integer) -> str:
    return str(n).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def round_ticks(start: float, stop: float, most: float) -> list[tuple[float, str]]:
    """At most about `most` multiples of 1, 2 or 5 times a power of ten."""
    low, high = sorted((start, stop))
    rough = (high - low) / max(most, 3.5)
    power = math.floor(math.log10(rough))
    step = next(m * 10.0**power for m in (1, 2, 5, 10) if m * 10.0**power >= rough)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    values = [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    style = f".{decimals}f" if decimals < 6 and step < 1e6 else ".3g"
    return [(value, format(value, style).replace("-", "−")) for value in values]
