"""Excel workbooks."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any
from zipfile import ZipFile

from milviz._words import listed, quoted
from milviz.datasets import _limits
from milviz.datasets._options import Options
from milviz.datasets._tables._cells import NumericCell
from milviz.datasets._tables._extent import find_table, names_the_roles
from milviz.datasets._tables._table import Row, Table, first_rows

_KIND = "an .xlsx workbook without a password"
_LAST_ROW = 2**20  # Excel's own


def sheet_table(raw: bytes, options: Options) -> Table:
    from openpyxl import load_workbook

    with _limits.refusing_damage(_KIND):
        _limits.check_archive(ZipFile(io.BytesIO(raw)), len(raw))
        book = load_workbook(io.BytesIO(raw), read_only=True, data_only=True, keep_links=False)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
    table = find_table(partial(_rows, _choose(sheets, options)), options, row_noun="row")
    rows, width = table.rows, len(table.names)
    # A sheet does not store the empty cells at the end of a row.
    table.rows = lambda: ((at, cells + [""] * (width - len(cells))) for at, cells in rows())
    return table


def _choose(sheets: dict[str, Any], options: Options) -> Any:
    if options.sheet is not None:
        for index, (title, sheet) in enumerate(sheets.items()):
            if str(options.sheet).casefold() == title.casefold() or options.sheet == index:
                return sheet
        raise ValueError(f"sheet={options.sheet!r} is not among its sheets: {listed(sheets)}.")
    tops = {title: first_rows(_rows(sheet)) for title, sheet in sheets.items()}
    filled = [title for title, top in tops.items() if top]
    if not filled:
        raise ValueError("It is empty. Export or copy it again.")
    fitting = [t for t in filled if any(names_the_roles(row, options) for _, row in tops[t][:30])]
    if len(filled) > 1:
        if len(fitting) != 1:
            raise ValueError(f"It has the sheets {listed(filled)}. Choose one with sheet=...")
        options.note(f"Read the sheet {quoted(fitting[0])}. Choose another with sheet=...")
    return sheets[(fitting or filled)[0]]


def _rows(sheet: Any) -> Iterator[Row]:
    n_cells = n_kept = n_filled = 0
    with _limits.refusing_damage(_KIND):
        sheet.reset_dimensions()  # the size that a sheet declares is often wrong
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            n_cells += len(values)
            if number > _LAST_ROW or n_cells > _limits.MAX_VALUES:
                raise _limits.too_large(f"its cells reach past the limit at row {number:,}")
            if filled := len(values) - values.count(None):
                n_kept, n_filled = n_kept + len(values), n_filled + filled
                _limits.check_unpacked(8 * n_kept, packed=8 * n_filled)
                yield number, [_text(value) for value in values]


def _text(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return NumericCell(value)
    return "" if value is None else str(value)
