"""A row per instance, each with its bag and its label: what is left to do is to group them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from milviz._types import Floats, Labels
from milviz.datasets._options import Options, quoted
from milviz.datasets._tables._columns import Roles, find_roles
from milviz.datasets._tables._instances import read_instances
from milviz.datasets._tables._keys import Where, bag_names, labels_from, witness_flags
from milviz.datasets._tables._numbers import has_fractions, is_number
from milviz.datasets._tables._table import Table

_USUAL_ORDER = (
    "No name says which columns hold the bag and the label, and columns {0.bag} and {0.label}, "
    "the usual ones, do not fit. Pass bag= and label=, counting from 0 (-1 is the last)."
)


@dataclass(frozen=True)
class LabelledRows:
    values: Floats  # (N, d)
    bag_ids: Sequence[Hashable]  # (N,), as are the labels
    labels: Labels
    instance_y: Labels | None = None
    feature_names: Sequence[str] | None = None
    where: Where = "row {}".format
    may_differ: bool = False  # whether the labels within one bag may
    remedy: str = ""  # for when they do and may not


def labelled_rows(table: Table, options: Options) -> LabelledRows:
    roles = find_roles(table, options)
    found = read_instances(table, roles.columns, options)
    ids = bag_names(found.keys[roles.bag], found.where, options)
    label_cells = found.keys[roles.label]
    if roles.assumed and not _is_plausible(ids, label_cells):
        raise ValueError(_USUAL_ORDER.format(roles))
    if not table.has_header and options.header is None:
        _check_first_row_is_data(label_cells, found.where)
    labels = {c: labels_from(found.keys[c], found.where, options) for c in roles.label_columns}
    return by_roles(roles, found.values, ids, labels, found.feature_names, found.where)


def by_roles(
    roles: Roles,
    values: Floats,
    ids: list[str],
    labels: dict[int, Labels],
    feature_names: list[str] | None,
    where: Where,
) -> LabelledRows:
    """`labels` holds the label columns by position."""
    flags = None if roles.instance_label is None else witness_flags(labels[roles.instance_label])
    remedy = (
        f" {_USUAL_ORDER.format(roles) if roles.assumed else 'Correct one, or pass bag=.'} If "
        f"column {roles.label} labels instances, pass instance_label={roles.label}: a bag is then "
        "positive if any of its instances is."
    )
    may_differ = roles.label == roles.instance_label
    return LabelledRows(
        values, ids, labels[roles.label], flags, feature_names, where, may_differ, remedy
    )


def _check_first_row_is_data(labels: list[str], where: Where) -> None:
    """A header of numbers, such as wavelengths, looks like data but for its label."""
    if not is_number(labels[0]) and labels.count(labels[0]) == 1 and len(set(labels)) > 2:
        raise ValueError(
            f"The label {quoted(labels[0])} stands only on {where(0)}. Pass header=True if that "
            "is a header, or header=False if it is an instance."
        )


def _is_plausible(ids: list[str], labels: list[str]) -> bool:
    """Whether two columns picked by position alone look like bags and their classes."""
    bags, classes = set(ids), set(labels)
    all_single = len(bags) == len(ids) > 4
    return not (
        has_fractions(bags | classes) or all_single or len(classes) > max(3, len(bags) // 2)
    )
