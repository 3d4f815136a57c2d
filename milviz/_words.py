"""How numbers and names are written, the same in captions, formulas, labels and tooltips."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _written(value: float, digits: int = 2) -> tuple[str, str]:
    """Two decimals, or more if `digits` significant ones need them; and any power of ten."""
    size = abs(value)
    if size and not 1e-5 <= size < 1e9:
        mantissa, exponent = f"{value:.{max(digits - 1, 2)}e}".split("e")
        return mantissa, str(int(exponent))
    usual = 0 if size >= 1000 else 1 if size >= 100 else 2
    return f"{value:.{max(usual, digits - 1 - math.floor(math.log10(size)))}f}" if size else "0", ""


def tex(value: float, digits: int = 2) -> str:
    mantissa, power = _written(value, digits)
    return rf"{mantissa} \cdot 10^{{{power}}}" if power else mantissa


@lru_cache(maxsize=8192)  # between two moments of a drag, most numbers stay the same
def number(value: float, digits: int = 2) -> str:
    mantissa, power = _written(value, digits)
    return mantissa.replace("-", "−") + (f"×10{power.translate(_RAISED)}" if power else "")


def precise(value: float) -> str:
    """For a quantity that changes by small steps."""
    return number(value, 4)


def parameter(value: float) -> str:
    """As a person would set it: 1000, 0.5."""
    if not 1e-5 <= value < 1e9:
        return number(value)
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def cleaned(values: Iterable[float]) -> list[float]:
    """With 0 for what is only rounding error beside the others, in whatever units they are."""
    array = np.asarray(values, dtype=float)
    noise = 1e-5 * min(1, np.abs(array).max(initial=0)) + 1e-15
    return list(np.where(np.abs(array) < noise, 0, array).tolist())


def numbers(values: Iterable[float]) -> list[str]:
    return [number(value) for value in cleaned(values)]


def tex_term(value: float) -> str:
    """In brackets if negative, so that it can follow an operator."""
    return f"({{{tex(value)}}})" if value < 0 else tex(value)


def tex_vector(values: Iterable[float], most: int = 6) -> str:
    entries = [f"{{{tex(value)}}}" for value in cleaned(values)]
    shown = entries if len(entries) <= most else [*entries[: most - 1], r"\ldots"]
    return "(" + r",\, ".join(shown) + ")"


def spots(points: ArrayLike) -> list[str]:
    """Each row as "(1.20, −0.30)". Of more than two numbers, the rest become dots."""
    rows = np.atleast_2d(points)
    end = ", …)" if rows.shape[1] > 2 else ")"
    return ["(" + ", ".join(row) + end for row in zip(*map(numbers, rows.T[:2]), strict=True)]


def tex_spot(point: Iterable[float]) -> str:
    return tex_vector(point, 3)


def tex_share(part: int, whole: int) -> str:
    sign = r"\approx" if 100 * part % whole else "="
    return f"{part} / {whole} {sign} {part / whole:.2f}"


def count(n: int | np.integer, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def shortened(value: object, most: int = 24) -> str:
    name = str(value)
    return name if len(name) <= most else name[: most - 1] + "…"


def quoted(value: object) -> str:
    return repr(shortened(value, 40))


def listed(names: Iterable[object], most: int = 8, show: Callable[[object], str] = quoted) -> str:
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(show, every[:most])) + rest


def short_names(names: Sequence[str], most: int) -> list[str]:
    """Cut where they stay apart: at the end or, failing that, further forward."""
    if max(map(len, names)) <= most:
        return list(names)
    for head in range(most - 1, -1, -1):
        tail = most - 1 - head
        cut = [n if len(n) <= most else f"{n[:head]}…{n[len(n) - tail :]}" for n in names]
        if len(set(cut)) == len(set(names)):
            return cut
    return [f"#{position}" for position in range(len(names))]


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


def two_decimals(values: Iterable[float]) -> list[str]:
    """Short enough for a narrow panel. Tooltips give more digits."""
    return [f"{value:z.{2 if abs(value) < 100 else 0}f}".replace("-", "−") for value in values]


def percents(shares: Iterable[float]) -> list[str]:
    return [f"{share:.0%}" for share in shares]
