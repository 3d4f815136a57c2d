"""What the text of a cell means: a number, a bag's name or a label, as people write them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from milviz._types import Labels
from milviz._words import listed, quoted
from milviz.bags import NO_LABEL
from milviz.datasets import _limits
from milviz.datasets._options import Options
from milviz.datasets._positive import with_gaps

_MISSING = {"", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "<na>"}
_SIGNED = re.compile(r"\((.+)\)|(.*\d)-")  # (12) and 12-, as accountants write -12
_WRITTEN_WITH = {
    mark: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+(?:[{mark}]\d*)?"
        rf"|\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_WITH_UNIT = re.compile(r"[$€£¥<>≈~] ?-?[\d.,]+|-?[\d.,]+(?: ?[%€°]| [^\W\d])\S{0,5}")
RowNamer = Callable[[int], str]  # a row's position -> "line 12"
_WHOLE_WITH_POINT = re.compile(r"-?\d{1,15}[.,]0+|-?\d\.\d+[eE]\+\d\d")
_LONGEST_LABEL = 200  # numpy gives every label the room of the longest


class NumericCell(str):
    """A number that the file held as a number, so that no decimal mark applies to it."""


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def number(cell: str, decimal: str = ".") -> float | None:
    """The cell's value where `decimal` is the decimal mark; None if it is not a number."""
    if isinstance(cell, NumericCell):
        return float(cell)
    text = cell.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    if negative := _SIGNED.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    if _WRITTEN_WITH[decimal].fullmatch(text):
        return float(re.sub(rf"[^\deE+\-{decimal}]", "", text).replace(",", "."))
    return {"true": 1.0, "false": 0.0}.get(text.lower())


def is_number(cell: str) -> bool:
    return number(cell) is not None or number(cell, ",") is not None


def means_number(cell: str) -> bool:
    """A number, or something meant as one, such as "12 kg" or "inf"."""
    text = cell.strip()
    return is_number(cell) or bool(_WITH_UNIT.fullmatch(text)) or text.lower() in ("inf", "-inf")


def has_fractions(cells: Iterable[str]) -> bool:
    return any((number(cell) or number(cell, ",") or 0) % 1 for cell in cells)


def plain_numbers(cells: list[str], decimal: str) -> list[float] | None:
    """A whole row at C speed; None if any cell needs a closer look."""
    joined = "\0".join(cells)
    if "_" in joined:  # float() takes "188_1" for 1881
        return None
    if decimal == ",":
        if "." in joined:
            return None
        cells = [cell.replace(",", ".") for cell in cells]
    try:
        return list(map(float, cells))
    except ValueError:
        return None


def bag_names(cells: Sequence[str], where: RowNamer, options: Options) -> list[str]:
    tidy = {cell: tidy_name(cell) for cell in dict.fromkeys(cells)}
    for cell, name in tidy.items():
        if not name or name in ("?", "nan", "NaN", "#N/A"):
            raise ValueError(
                f"There is no bag on {where(cells.index(cell))}. Name the bag on every row "
                "(merged cells leave gaps), and remove rows of units, notes or totals."
            )
    for spellings in _spelt_alike(dict.fromkeys(tidy.values())):
        doubt = f"The bags {listed(spellings)} differ only in how they are typed."
        if options.bag is None:
            raise ValueError(
                f"{doubt} Spell them alike if they are one bag; if not, name the column with "
                "bag=... to take it as written."
            )
        options.note(f"{doubt} They were kept apart.")
        break
    return [tidy[cell] for cell in cells]


def groups_from(
    cells: Sequence[object], bag_ids: Sequence[object], options: Options
) -> Labels | None:
    """Each row's patient or source. A faulty column is refused only if the user chose it."""
    names = {cell: tidy_name(str(cell)) for cell in set(cells)}
    first: dict[object, str] = {}
    for bag, name in dict.fromkeys(zip(bag_ids, map(names.__getitem__, cells), strict=True)):
        if is_missing(name) or name == "None" or first.setdefault(bag, name) != name:
            fault = f"Bag {quoted(bag)} needs the same patient or source on all its rows, but has "
            fault += f"{listed([first[bag], name] if bag in first else [name])}. Correct that"
            if options.groups is not None:
                raise ValueError(f"{fault}, or choose another column with groups=...")
            options.note(f"{fault} to have data.groups.")
            return None
    for spellings in _spelt_alike(dict.fromkeys(first.values())):
        options.note(f"Kept the groups {listed(spellings)} apart. If they are one, spell it alike.")
    _limits.check_unpacked(4 * len(cells) * max(map(len, first.values())), packed=4 * len(cells))
    return np.array([names[cell] for cell in cells])


def tidy_name(cell: str) -> str:
    text = _tidy(cell)
    if _WHOLE_WITH_POINT.fullmatch(text) and (value := float(text.replace(",", "."))) % 1 == 0:
        return str(int(value))  # numpy and spreadsheets write bag 7 as 7.0
    return text


def labels_from(cells: Sequence[str], where: RowNamer, options: Options) -> Labels:
    """Booleans, integers, other numbers or text: the first that fits every cell."""
    counts = Counter(cells)
    if options.like is not None and all(is_missing(cell) and cell != "-" for cell in counts):
        return np.full(len(cells), NO_LABEL)
    for cell in counts:
        if is_missing(cell) and cell.strip() != "-":  # + and - are labels
            raise ValueError(
                f"There is no label on {where(cells.index(cell))} ({quoted(cell)}). Label every "
                "row (merged cells leave gaps), and remove rows of units, notes or totals."
            )
        if len(cell) > _LONGEST_LABEL:
            raise ValueError(
                f"The label on {where(cells.index(cell))} has {len(cell):,} characters. "
                "Look for an unclosed quote, or pass label=..."
            )
    numbers = {cell: _label_number(cell) for cell in counts}
    words = [cell for cell, value in numbers.items() if value is None]
    if not words:
        values = np.array([numbers[cell] for cell in cells], dtype=float)
        if all(cell.strip().lower() in ("true", "false") for cell in counts):
            return values.astype(bool)
        return whole_if_possible(values)
    if len(words) < len(counts) and options.label is None:
        raise ValueError(
            f"The label on {where(cells.index(words[0]))} is {quoted(words[0])}, but other labels "
            "are numbers. Correct it, or name the column with label=... to take them all as text."
        )
    spelling = {cell: _tidy(cell) for cell in counts}
    for spellings in _spelt_alike(dict.fromkeys(spelling[c] for c, _ in counts.most_common())):
        if options.label is None or len(spellings[0]) > 1:  # A and a may be two classes
            options.note(f"Took the labels {listed(spellings)} for one, {quoted(spellings[0])}.")
            spelling = {c: spellings[0] if s in spellings else s for c, s in spelling.items()}
    return np.array([spelling[cell] for cell in cells])


def instance_labels_from(cells: Sequence[str], where: RowNamer, options: Options) -> Labels:
    """As `labels_from`, but an instance may have no label."""
    rows = [row for row, cell in enumerate(cells) if not is_missing(cell) or cell.strip() == "-"]
    known = labels_from([cells[row] for row in rows], lambda at: where(rows[at]), options)
    by_row = dict(zip(rows, known.tolist(), strict=True))
    return with_gaps([by_row.get(row) for row in range(len(cells))])


def whole_if_possible(labels: Labels) -> Labels:
    """Labels as int64 where they are whole, whatever type the file stored them in."""
    if labels.dtype.kind in "iuf" and np.all(np.abs(labels) < 2**53) and np.all(labels % 1 == 0):
        return labels.astype(np.int64)
    return labels


def _label_number(cell: str) -> float | None:
    value = number(cell)
    return number(cell, ",") if value is None or "," in cell else value


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip().strip("\0\u200b\ufeff"))


def _spelt_alike(names: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(name)
    return [group for group in groups.values() if len(group) > 1]


def on_lines(lines: Sequence[int], row_noun: str = "line") -> RowNamer:
    return lambda row: f"{row_noun} {lines[row]}"
