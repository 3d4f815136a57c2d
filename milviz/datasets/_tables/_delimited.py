"""The table in CSV, TSV and similar files: its separator, and its cells."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from milviz.datasets._options import Options
from milviz.datasets._tables._cells import is_number
from milviz.datasets._tables._extent import TYPED_HEADER, find_table
from milviz.datasets._tables._table import Row, Table
from milviz.datasets._text import Text

_SEPARATORS = "\t;,| "  # on a tie, the earlier wins
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_AFTER_TYPED_HEADER = re.compile(rf'"?{re.escape(TYPED_HEADER)}[^)]*\)"?([,;\t])')
_COMMENT, _ROW = re.compile(r"\s*%"), re.compile(r"\s*[^%\s]")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def delimited_table(raw: bytes, options: Options) -> Table:
    text = Text(raw, options.encoding)
    skipped = options.skip_rows or 0
    lines = (line for line in islice(text, skipped, None) if not _COMMENT.match(line))
    head = [line[:400] for line in islice(lines, 60)]
    hint = _EXCEL_HINT.fullmatch(head[0]) if head else None
    stated = hint or (_AFTER_TYPED_HEADER.match(head[0]) if head else None)
    sep = options.sep or (stated[1] if stated else _find_separator(head))

    start = skipped + bool(hint)
    first = next((line for line in islice(text, start, None) if _ROW.match(line)), "")

    def is_comment(line: int, whole: str) -> bool:
        """It begins with %, and is no header such as ``%cover,bag,label``."""
        if not _COMMENT.match(whole):
            return False
        cells = [cell for cell in whole.split(sep) if cell.strip()]
        if sep == " " or len(cells) != first.count(sep) + 1:
            return True
        if not any(map(is_number, cells)):
            return not any(map(is_number, first.split(sep)))  # the header follows
        options.note(f"Skipped line {line} as a comment. If it is data, quote its first cell.")
        return True

    def rows() -> Iterator[Row]:
        return _split(islice(text, start, None), sep, start, is_comment)

    table = find_table(rows, options)
    table.n_rows = text.n_lines
    if sep == ";" and options.decimal is None:
        _note_possible_thousands(table, options)
    return table


def _note_possible_thousands(table: Table, options: Options) -> None:
    """Where semicolons separate, 1.234 may mean 1234."""
    marked = [c for _, cells in table.sample for c in cells if set(c) & {".", ","} and is_number(c)]
    if marked and all(map(_GROUPED.fullmatch, marked)):
        options.note(
            f"Took the point in {marked[0]} for a decimal mark. If it separates thousands, pass "
            "decimal=','."
        )


def _reader(lines: Iterable[str], sep: str) -> Any:
    if sep == " ":  # any run of blanks; numpy.savetxt puts "# " before the header
        lines = (line.strip().removeprefix("# ").replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def _split(
    lines: Iterable[str], sep: str, skipped: int, is_comment: Callable[[int, str], bool]
) -> Iterator[Row]:
    line = start = skipped + 1
    numbered = enumerate(lines, skipped + 1)  # within a quoted cell, `line` lags behind
    kept = ("\n" if at == line and is_comment(at, whole) else whole for at, whole in numbered)
    # The added line is an empty row, unless an open quote swallows it with the rest of the file.
    reader = _reader(chain(kept, ["\n"]), sep)
    cells = []
    try:
        for cells in reader:
            start, line = line, skipped + reader.line_num + 1
            yield start, cells
    except csv.Error as error:
        raise ValueError(
            f"Line {line} cannot be split into cells ({error}). Look for an unclosed quote, "
            "or pass sep=..."
        ) from None
    if cells:
        raise ValueError(f"Line {start} has an unclosed quote. Close it. Is the file cut short?")


def _find_separator(head: list[str]) -> str:
    """The one that cuts out most numbers. (csv.Sniffer takes decimal commas for separators.)"""

    def score(sep: str) -> tuple[float, int]:
        rows = [cells for line in head for cells in _reader([line], sep) if len(cells) > 1]
        n_numbers = sum(is_number(cell) for cells in rows for cell in cells)
        # Names hold blanks more often than blanks separate them.
        return (n_numbers / 2 - len(rows) / 4 if sep == " " else n_numbers), len(rows)

    present = [sep for sep in _SEPARATORS if any(sep in line for line in head)] or [","]
    return present[0] if len(present) == 1 else max(present, key=score)
