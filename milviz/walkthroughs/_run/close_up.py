"""One bag, seen close up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from milviz._palette import label_shapes
from milviz._types import Floats, Indices, Labels, Mask
from milviz._words import shortened
from milviz.walkthroughs._run.inputs import evenly

MOST_IN_A_BAG = 36  # instances that are drawn


def in_brackets(labels: Any) -> list[str]:
    """To follow an instance in a tooltip."""
    return [f" ({shortened(label, 40)})" if label else "" for label in labels]


@dataclass(frozen=True, eq=False)
class CloseUp:
    name: str
    instances: Floats
    witnesses: Mask | None
    positive: bool | None  # None if it has no label
    index: int | None = None  # among the training bags; None if it is unseen
    first_row: int = 0
    weights: Floats | None = None  # if it has any, a large bag is thinned to its heaviest
    role: str = "one"  # or "other", for the bag that it is compared with
    is_test_bag: bool = False  # which the reader drew
    most: int = MOST_IN_A_BAG
    labels: Labels | None = None  # the name of each instance's label, or ""

    @cached_property
    def drawn(self) -> Indices:
        if self.weights is not None:
            return np.sort(np.argsort(-self.weights, kind="stable")[: self.most])
        return evenly(np.arange(len(self.instances)), self.most)

    @property
    def points(self) -> Floats:
        return self.instances[self.drawn]

    @property
    def keys(self) -> Indices:
        return self.first_row + self.drawn

    @property
    def label_notes(self) -> list[str]:
        return in_brackets(
            [""] * len(self.drawn) if self.labels is None else self.labels[self.drawn]
        )

    @property
    def link(self) -> str:
        return "unseen" if self.index is None else f"b{self.index}"

    @property
    def kind(self) -> str:
        return "positive" if self.positive else "negative"

    @property
    def shape(self) -> str:
        return str(label_shapes(bool(self.positive)))

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def links(self, groups: Any = None) -> list[str]:
        """For each drawn instance: itself, then the group that it belongs to."""
        groups = [self.link] * len(self.drawn) if groups is None else groups
        return [f"i{key} {group}" for key, group in zip(self.keys, groups, strict=True)]
