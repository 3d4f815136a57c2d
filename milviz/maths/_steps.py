"""What every iterative algorithm leaves behind: named steps that cannot be changed."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from milviz._types import Floats


@dataclass(frozen=True, eq=False)
class Step:
    name: ClassVar[str]

    def __post_init__(self) -> None:
        fields = vars(self)
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                fields[name] = read_only(value)


def read_only(array: Floats) -> Floats:
    frozen = np.array(array)
    frozen.setflags(write=False)
    return frozen
