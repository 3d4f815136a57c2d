"""The state before a cell, so that a cell can be run again without all those above it."""

import decimal
import hashlib
import io
import os
import pickle
import random
import shutil
import warnings
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np


class Checkpoint:
    """It keeps the objects themselves, so it is of no use once one has been changed in place."""

    def __init__(self, names: dict[str, Any], lost: dict[str, str], folder: Path) -> None:
        self.names, self.lost, self.folder = dict(names), dict(lost), folder
        self.digest = _digest(self.names)
        self.files = {p: p.read_bytes() if p.is_file() else None for p in sorted(folder.rglob("*"))}
        self.random, self.numpy_random = random.getstate(), np.random.get_state()  # noqa: NPY002
        self.printing: Any = np.get_printoptions()
        self.errors, self.filters = np.geterr(), list(warnings.filters)
        self.decimals, self.environment = decimal.getcontext().copy(), dict(os.environ)

    def is_intact(self) -> bool:
        return self.digest is not None and self.digest == _digest(self.names)

    def restore_surroundings(self) -> None:
        """Put back what cells change outside their names."""
        random.setstate(self.random)
        np.random.set_state(self.numpy_random)  # noqa: NPY002
        np.set_printoptions(**self.printing)
        np.seterr(**self.errors)
        warnings.resetwarnings()
        warnings.filters = list(self.filters)
        decimal.setcontext(self.decimals.copy())
        os.environ.clear()
        os.environ.update(self.environment)
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        for path, content in self.files.items():
            if content is None:
                path.mkdir()
            else:
                path.write_bytes(content)


class _Pickler(pickle.Pickler):
    """Writes code as its identity, along with any values that a lesson's own code holds."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.seen: set[int] = set()

    def persistent_id(self, value: Any) -> Any:
        if not isinstance(value, ModuleType | FunctionType | type):
            return None
        if id(value) in self.seen or getattr(value, "__module__", "") != "__main__":
            return id(value)
        self.seen.add(id(value))
        held = [part for name, part in vars(value).items() if not name.startswith("__")]
        if isinstance(value, FunctionType):
            held += [value.__defaults__, value.__kwdefaults__]
            held += [cell.cell_contents for cell in value.__closure__ or ()]
        return id(value), held


def _digest(names: dict[str, Any]) -> bytes | None:
    """None if something cannot be looked into, such as a generator."""
    try:
        _Pickler(file := io.BytesIO()).dump([names[n] for n in names if not n.startswith("__")])
    except Exception:
        return None
    return hashlib.sha256(file.getbuffer()).digest()
