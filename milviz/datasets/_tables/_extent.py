"""Where a table begins and ends, among the titles, blank rows and totals around it."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from statistics import median_high

from milviz._words import quoted
from milviz.datasets import _limits
from milviz.datasets._options import Options
from milviz.datasets._tables._cells import is_missing, is_number
from milviz.datasets._tables._columns import (
    BAG_NAMES,
    INSTANCE_LABEL_NAMES,
    LABEL_NAMES,
    named_like,
    normal_name,
)
from milviz.datasets._tables._table import Row, RowSource, Table, first_rows

TYPED_HEADER = "bag (milviz "  # begins the header of a CSV that is to be read exactly as written
_SHEET = "header=... or skip_rows=..."
_TOTAL = re.compile(r"(grand)?totals?|sum|mean|average|summe|gesamt|合计|总计")


def find_table(source: RowSource, options: Options, *, row_noun: str = "line") -> Table:
    def filled() -> Iterator[Row]:
        for line, cells in source():
            if line > (options.skip_rows or 0) and any(map(str.strip, cells)):
                _limits.check_shape(1, len(cells))
                yield line, cells

    sample = first_rows(filled())
    if not sample:
        raise ValueError("It is empty. Export or copy it again.")
    if sample[0][1][0].startswith(TYPED_HEADER):
        return Table(sample[0][1], lambda: dropwhile(lambda r: r[0] == sample[0][0], filled()))
    start, has_header = _find_start(sample, options)
    first_line, top = sample[start]
    if start:
        options.note(
            f"Skipped what is above {row_noun} {first_line} as a title "
            f"({quoted(' '.join(sample[0][1]).strip())}). Say where the table starts with "
            "skip_rows=... and header=..."
        )
    if has_header:
        names = [name.strip() for name in top]
        if _has_row_numbers(top, sample[start + 1 :]):
            names.insert(0, "")
    else:
        names = [f"column {column}" for column in range(len(top))]

    def body() -> Iterator[Row]:
        rows = dropwhile(lambda row: row[0] < first_line, filled())
        # Files that were joined end to end repeat their header.
        return _without_total(
            (r for r in rows if not (has_header and r[1] == top)), options, row_noun
        )

    table = Table(names, body, has_header, row_noun=row_noun)
    table.settings = "header=..., skip_rows=... or sep=..." if row_noun == "line" else _SHEET
    if not has_header and len(names) > 1:
        table.usual_label, table.usual_bag = 0, 1
    if not table.sample:
        raise ValueError("It has a header but no rows of data. Export or copy it again.")
    return table


def names_the_roles(cells: list[str], options: Options) -> bool:
    """Whether a row names both a bag column and a label column."""

    def names(given: object, patterns: tuple[str, ...]) -> set[int]:
        chosen = (re.escape(normal_name(given)),) if isinstance(given, str) else ()
        return set(named_like(cells, chosen + patterns))

    bags = names(options.bag, BAG_NAMES)
    labels = names(options.label or options.instance_label, LABEL_NAMES + INSTANCE_LABEL_NAMES)
    return bool(bags and (options.labels or labels - bags))


def _find_start(sample: list[Row], options: Options) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header."""
    rows = [cells for _, cells in sample]
    if options.header is not None and options.skip_rows is not None:
        return 0, options.header
    counts = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    usual = median_high(counts[len(counts) // 2 :])
    for index, cells in enumerate(rows[:30]):
        if options.header is not False and names_the_roles(cells, options):
            return index, True
        if counts[index] >= usual and _is_data(cells):
            break

    def is_title(index: int) -> bool:
        short = counts[index] <= usual / 2 or len(rows[index]) < usual - 1
        return rows[index][0].startswith("```") or (short and not _is_data(rows[index]))

    start = next((index for index in range(len(rows)) if not is_title(index)), 0)
    if options.header is not None:
        return start, options.header
    return start, _is_header(rows[start], rows[start + 1 :])


def counts_up(cells: list[str]) -> bool:
    """Whether a row reads 0, 1, 2, ..., perhaps after the blank corner above an index."""
    numbers = cells[1:] if cells[0] == "" else cells
    return numbers == [str(count) for count in range(len(numbers))]


def _is_data(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, filled)) > len(filled)


def _is_header(top: list[str], below: list[list[str]]) -> bool:
    if not any(map(is_number, top)):
        return True
    # pandas names unnamed columns 0, 1, 2, ...; any other number marks a row of data.
    numbers = [cell.strip() for cell in top if is_number(cell)]
    if not (counts_up(numbers) or counts_up(["0", *numbers])):
        return False
    if counts_up(top):
        return len(top) > 3 or any("." in cell for cells in below for cell in cells)
    return any(
        not (is_number(cell) or is_missing(cell))
        and all(is_number(cells[column]) for cells in below if column < len(cells))
        for column, cell in enumerate(top)
        if below
    )


def _has_row_numbers(header: list[str], below: list[Row]) -> bool:
    """R's write.table numbers the rows and gives that column no name."""
    return bool(below) and all(
        len(cells) == len(header) + 1 and cells[-1].strip() and cells[0] == str(count)
        for count, (_, cells) in enumerate(below, 1)
    )


def _without_total(rows: Iterator[Row], options: Options, row_noun: str) -> Iterator[Row]:
    before = last = None
    for row in rows:
        if last:
            yield last
        before, last = last, row
    if last is None or last[1][0].startswith("```"):
        return
    word = next(cell for cell in last[1] if cell.strip())
    if before and _TOTAL.fullmatch(normal_name(word)) and word not in before[1]:
        options.note(f"Skipped {row_noun} {last[0]} ({quoted(word)}) as a row of totals.")
    else:
        yield last
