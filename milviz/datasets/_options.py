"""What the caller of `read` settled, and what the readers want to tell them."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

Column: TypeAlias = str | int  # a name, or a position counted from 0
Columns: TypeAlias = Column | Iterable[Column] | None
# Remedies that several messages end with.
BY_HAND = (
    "Load the arrays yourself and call milviz.datasets.BagData(bags, y), with a list of "
    "(n_instances, n_features) arrays and a label for each."
)
RAW_FILES = (
    "For pictures, run milviz.datasets.image_bags(folder).save('bags.npz') in Python, and read "
    "that file. For documents, use text_bags."
)


@dataclass
class Options:
    bag: Column | None = None
    label: Column | None = None
    instance_label: Column | None = None
    groups: Column | None = None
    positive: object = None
    witness: object = None
    like: Any = None  # a fitted model, whose columns are wanted; then labels are not needed
    features: Sequence[Column] | None = None
    ignore: Sequence[Column] | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: Column | None = None
    label_column: bool | None = None
    transpose: bool | None = None
    labels: Path | None = None
    bag_within: Sequence[Column] = ()  # such as a split, in each of which the bags' ids start again
    is_saved: bool = False  # whether milviz wrote the file, so that its labels are to stay exact
    ignore_later: list[Column] = field(default_factory=list)  # features that no table has named
    keeps_features: bool = False  # even those that look like ids or labels
    ids_restart: bool = False  # whether a note has already said that bags may have merged
    quiet_notes: list[str] = field(default_factory=list)  # for the card only, with no warning
    notes: list[str] = field(default_factory=list)

    def set_columns(self, bag: Columns, features: Columns, ignore: Columns) -> None:
        """Several columns may name a bag together. `features` lists columns, or is "all"."""
        if bag_columns := as_columns(bag):
            *self.bag_within, self.bag = bag_columns
        self.features, self.ignore = as_columns(features), as_columns(ignore)
        if self.features == ["all"]:
            self.features, self.keeps_features = None, True

    def note(self, text: str) -> None:
        """Record a decision that the user may want to overrule."""
        if text not in self.notes:
            self.notes.append(text)

    def warn(self, prefix: str = "") -> None:
        for text in self.notes:
            warnings.warn(prefix + text, stacklevel=3)


def as_columns(given: Columns) -> list[Column] | None:
    if given is None:
        return None
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


@contextmanager
def errors_prefixed(prefix: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{prefix} {error}") from None
