"""A progress bar that appears only once a fit has turned out to be long."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")

PATIENCE = 3.0  # seconds


class Progress:
    """One clock for all the stages of a fit."""

    def __init__(self, wanted: bool) -> None:
        self._due = time.monotonic() + PATIENCE if wanted else float("inf")

    def over(self, items: Iterable[_Item], total: int, stage: str) -> Iterator[_Item]:
        remaining = iter(items)
        for done, item in enumerate(remaining, start=1):
            yield item
            if time.monotonic() >= self._due:
                from tqdm import tqdm  # which the engine otherwise does without

                yield from tqdm(remaining, stage, total=total, initial=done, leave=False)


SILENT = Progress(wanted=False)
