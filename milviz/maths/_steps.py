"""What every iterative algorithm leaves behind: named steps that cannot be changed."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from milviz._types import Floats


@dataclass(frozen=True, eq=False)
class Step:
    name: ClassVar[str]

    def __post_init__(self) -> None:
        for field, value in vars(self).items():
            if isinstance(value, np.ndarray):
                object.__setattr__(self, field, read_only(value))


def read_only(array: Floats) -> Floats:
    frozen = np.array(array)
    frozen.flags.writeable = False
    return frozen
