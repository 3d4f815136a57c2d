"""Finished folds on disk, one line of JSON each, so that an interrupted run can go on."""

import json
import os
from contextlib import suppress
from pathlib import Path

from milviz.evaluation._fold import Row

_HEADER = b'{"milviz_checkpoint": 1}\n'


class Checkpoint:
    """Rows by their "key". With no path, nothing is kept."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._path = None if path is None else Path(path).expanduser()
        self.rows: dict[str, Row] = {}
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
                with suppress(ValueError, KeyError, TypeError):  # a line cut short is redone
                    row = json.loads(line)
                    self.rows[row["key"]] = row

    def add(self, row: Row) -> None:
        if self._path is not None:
            with self._path.open("ab") as file:
                file.write(b"\n" + json.dumps(row).encode())  # never joins a line cut short
