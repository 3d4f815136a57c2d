"""What a model learnt from, and how new bags are matched to it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from milviz._words import listed


class Schema(NamedTuple):
    """The facts that travel with bags into a model, and into its saved file."""

    n_features: int
    feature_names: list[str] | None = None
    recipe: Any = None  # how pictures or documents were made into these bags
    label_names: dict[Any, str] | None = None  # the words that `read` turned into 1 and 0


def are_made_up(names: Sequence[Any]) -> bool:
    """Whether these names only number the columns, as ours (x1, x2) and those of pandas do."""
    if not all(isinstance(name, str) for name in names):
        return True
    is_ours = all(re.fullmatch(r"(x|noise)\d+", name) for name in names)
    return is_ours or list(names) == [str(column) for column in range(len(names))]


def column_order(given: list[Any], wanted: list[Any], owner: str) -> slice | list[int]:
    """Where each wanted column is among those given. Made-up names are matched by position."""
    if given == wanted:
        return slice(None)
    for spelling in (str, _plain):
        position = {spelling(name): column for column, name in enumerate(given)}
        if len(position) == len(given) and sorted(position) == sorted(map(spelling, wanted)):
            return [position[spelling(name)] for name in wanted]
    if are_made_up(given) or are_made_up(wanted):
        return slice(None)
    given_names, wanted_names = set(map(_plain, given)), set(map(_plain, wanted))
    missing = listed(name for name in wanted if _plain(name) not in given_names)
    unknown = listed(name for name in given if _plain(name) not in wanted_names)
    fault = f"has the column {unknown} where {missing} is expected"
    if not (missing and unknown):
        fault = f"lacks the column {missing}" if missing else f"has the extra column {unknown}"
    raise ValueError(
        f"{owner} {fault if missing or unknown else 'repeats the name of a column'}. Give every "
        "bag the same column names, or pass arrays to match columns by position."
    )


def _plain(name: Any) -> str:
    return str(name).strip().casefold()
