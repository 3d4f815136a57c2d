"""What a data set holds. The card and the writers take this, since `BagData` calls them."""

from typing import Any, Protocol

from milviz._types import Floats, Labels, Mask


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
    _notes: list[str]
    _label_names: dict[Any, str] | None

    @property
    def witnesses(self) -> list[Mask] | None: ...
