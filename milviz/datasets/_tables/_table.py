"""A table as a format hands it over: column names, and rows of text that can be read again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from milviz._words import quoted

Row: TypeAlias = tuple[int, list[str]]  # its line in the file, from 1, and its cells
RowSource: TypeAlias = Callable[[], Iterator[Row]]


def first_rows(rows: Iterator[Row]) -> list[Row]:
    """Enough rows to judge a table by; fewer where they are very wide."""
    sample, n_cells = [], 0
    for row in islice(rows, 200):
        sample.append(row)
        n_cells += len(row[1])
        if n_cells > 10_000 and len(sample) >= 12:
            break
    return sample


@dataclass
class Table:
    names: list[str]
    rows: RowSource
    has_header: bool = True
    n_rows: int = 0  # an estimate, where one is cheap, to refuse a huge table unread
    row_noun: str = "line"
    settings: str = ""  # the arguments that change how the file is cut into cells
    usual_bag: int | None = None  # where the format keeps these when no name says so
    usual_label: int | None = None
    holds_features: bool = True  # a table of labels does not

    @cached_property
    def sample(self) -> list[Row]:
        return first_rows(self.rows())

    @property
    def other_cut(self) -> str:
        return self.settings and f" If the table has another layout, pass {self.settings}"

    def sample_of(self, column: int) -> list[str]:
        return [cells[column] for _, cells in self.sample if column < len(cells)]

    def full_rows(self) -> Iterator[Row]:
        """Rows with one cell per column; only blank cells and unnamed columns may be spare."""
        width = len(self.names)
        for line, cells in self.rows():
            if len(cells) == width:
                yield line, cells
            elif not any(map(str.strip, cells[width:])) and not any(self.names[len(cells) :]):
                yield line, (cells + [""] * width)[:width]
            else:
                remedy = "Is the file cut short? Complete or remove that row"
                if len(cells) > width:
                    remedy = "Look for a stray separator or an unquoted decimal comma"
                raise ValueError(
                    f"{self.row_noun.capitalize()} {line} has {len(cells)} values where the "
                    f"table has {width} columns. {remedy}.{self.other_cut}"
                )

    def place(self, line: object, column: int) -> str:
        name = quoted(self.names[column]) if self.has_header else column
        return f"{self.row_noun.capitalize()} {line}, column {name},"
