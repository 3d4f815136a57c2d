"""What a data set holds. The card and the writers take this, since `BagData` calls them."""

from typing import Any, Protocol

from milviz._types import Floats, Labels, Mask
from milviz.datasets._recipes import Recipe


class Fields(Protocol):
    bags: list[Floats]
    y: Labels
    instance_y: list[Labels] | None
    bag_ids: list[str]
    feature_names: list[str]
    name: str
    variance_share: float | None
    groups: Labels | None
    _positive: Any  # as it was given, or None
    _witness: list[Any] | None  # likewise
    _made_by: Recipe | None
    _notes: list[str]
    _label_names: dict[Any, str] | None

    @property
    def positive(self) -> Any: ...

    @property
    def positive_note(self) -> str: ...

    @property
    def witnesses(self) -> list[Mask] | None: ...
