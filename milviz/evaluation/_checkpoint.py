"""Finished folds on disk, one line of JSON each, so that an interrupted run can go on."""

import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from milviz.evaluation._fold import Row

_HEADER = b'{"milviz_checkpoint": 1}\n'
_COMPUTING = (
    "_numerics",
    "bags/*",
    "maths/*",
    "fitting/*",
    "models/*",
    "baselines/*",
    "evaluation/*",
)


class Checkpoint:
    """The rows that today's code computed, by their "key". With no path, nothing is kept."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._path = None if path is None else Path(path).expanduser()
        self.rows: dict[str, Row] = {}
        self._outdated: set[tuple[object, ...]] = set()
        if self._path is None:
            return
        if not self._path.parent.is_dir():
            raise FileNotFoundError(f"Cannot write {path}: its folder does not exist.")
        with self._path.open("a+b") as file:
            file.seek(0)
            header = file.read(len(_HEADER))
            if not _HEADER.startswith(header):
                raise ValueError(
                    f"{path} exists and is not a milviz checkpoint. Name another file."
                )
            if header != _HEADER:  # new, or cut short
                file.write(_HEADER[len(header) :])
            for line in file:
                # A line that was cut short is computed again.
                with suppress(ValueError, KeyError, TypeError, AttributeError):
                    row = json.loads(line)
                    if row.get("code") == _code():
                        self.rows[row["key"]] = row
                    else:
                        self._outdated.add(_place(row))

    def has_outdated(self, row: Row) -> bool:
        return _place(row) in self._outdated

    def add(self, row: Row) -> None:
        if self._path is not None:
            with self._path.open("ab") as file:
                line = json.dumps(row | {"code": _code()})
                file.write(b"\n" + line.encode())  # never joins a line cut short


def _place(row: Row) -> tuple[object, ...]:
    return row["dataset"], row["method"], row["repeat"], row["fold"]


@cache
def _code() -> str:
    """A hash of the source that scores depend on, so that no change to it can be forgotten."""
    package = Path(__file__).parents[1]
    files = [file for part in _COMPUTING for file in sorted(package.glob(f"{part}.py"))]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    return hashlib.sha256(source.encode()).hexdigest()[:16]
