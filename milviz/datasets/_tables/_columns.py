"""Which column is the bag, which is the label, and which are features."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from milviz._words import listed, quoted
from milviz.datasets._options import Column, Options
from milviz.datasets._tables._cells import has_fractions
from milviz.datasets._tables._table import Table

_ID = r"(?:id|ids|name|names|no|nr|num|number|index|idx|key)"
_CLASS = r"(?:labels?|class|classes|target)"
# Patterns for names as `normal_name` spells them. An earlier one wins over a later one.
BAG_NAMES = (
    rf"{_ID}?bags?{_ID}?|milbag|包(?:id|名|名称|号|编号)?",
    rf"{_ID}?(?:molecule|mol|compound|group|image|img|slide|patient|subject|document|doc){_ID}?",
    r"file(?:name)?|id|name",
)
LABEL_NAMES = (
    rf"bag(?:{_CLASS}|y)|(?:{_CLASS}|y)bag|包标签",
    rf"{_CLASS}{_ID}?|classlabel|标签|类别|klasse|classe|clase|etiqueta",
    r"y|outcome|response",
)
INSTANCE_LABEL_NAMES = (rf"inst(?:ance)?(?:{_CLASS}|y)|(?:{_CLASS}|y)inst(?:ance)?|示例标签",)
GROUP_NAMES = (
    rf"groups|{_ID}?(?:patient|subject|donor|participant|患者|病人)s?(?:{_ID}|编号)?",
    rf"(?:case|person|animal){_ID}",
)
RESTARTED_IDS = (
    "If ids repeat from one split to the next, different bags merge: give each its own id or, in "
    "a table, name both columns, as in bag={}."
)
_PLAIN_ID = rf"id|index|idx|no|nr|unnamed\d+|(?:inst|instance|row|conformation){_ID}?|序号|编号"
_MAYBE_ID = r"(?i:(?:^|[\W_])id(?:$|[\W_])|^(?:fold|split)$)|[a-z](?:ID|Id)$"


@dataclass(frozen=True)
class Roles:
    bag: int
    label: int  # `instance_label` if the labels follow from it; `bag` if this table has none
    instance_label: int | None
    groups: int | None
    bag_within: list[int]
    by_position: bool  # whether the format's custom, not a name, placed the bag or the label

    @property
    def label_columns(self) -> list[int]:
        return [c for c in (self.label, self.instance_label) if c is not None and c != self.bag]

    @property
    def columns(self) -> list[int]:
        groups = [] if self.groups is None else [self.groups]
        return sorted({self.bag, *self.bag_within, *self.label_columns, *groups})


def normal_name(name: str) -> str:
    """One spelling for Bag ID, bag_id and bag.id."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def named_like(names: Sequence[str], patterns: Sequence[str]) -> list[int]:
    """The positions of the names that fit the first pattern that any name fits."""
    keys = [normal_name(name) for name in names]
    for pattern in patterns:
        if found := [index for index, key in enumerate(keys) if re.fullmatch(pattern, key)]:
            return found
    return []


def position(names: Sequence[str], column: Column, argument: str) -> int:
    if isinstance(column, Integral) and not isinstance(column, bool):
        if -len(names) <= int(column) < len(names):
            return int(column) % len(names)
    elif isinstance(column, str):
        found = [i for i, name in enumerate(names) if name == column]
        if not found and normal_name(column):
            found = [i for i, name in enumerate(names) if normal_name(name) == normal_name(column)]
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f"{argument}={column!r} fits columns {found}. Pass one position.")
    raise ValueError(
        f"{argument}={column!r} is not among the {len(names)} columns ({listed(names)}). "
        "Pass a name, or a position counted from 0."
    )


def find_roles(table: Table, options: Options) -> Roles:
    given = {
        role: position(table.names, column, role)
        for role in ("bag", "label", "instance_label", "groups")
        if (column := getattr(options, role)) is not None
    }
    within = [position(table.names, column, "bag") for column in options.bag_within]
    spoken_for = {*given.values(), *within, *_positions(table, options, "features")}
    spoken_for |= {*_positions(table, options, "ignore"), *_learnt_from(table, options)}
    free = ["" if i in spoken_for else name for i, name in enumerate(table.names)]
    if named_like(free, ["x"]):  # beside x, y is a coordinate
        free = ["" if normal_name(name) == "y" else name for name in free]

    def find(role: str, patterns: Sequence[str]) -> int | None:
        return (
            given[role] if role in given else _only_column(table, named_like(free, patterns), role)
        )

    bag, label = find("bag", BAG_NAMES), None if options.labels else find("label", LABEL_NAMES)
    if (
        bag is not None
        and "bag" not in given
        and not re.search("bag|mol|包", normal_name(free[bag]))
    ):
        options.note(f"Took {quoted(free[bag])} for the bag column. Choose another with bag=...")
    instance_label = find("instance_label", INSTANCE_LABEL_NAMES)
    if label is None:
        label = instance_label
    is_unlabelled = options.labels is not None or (label is None and _lacks_labels(table, options))
    if is_unlabelled:
        bag = label = 0 if bag is None and not table.has_header else bag
    by_position = bag is None or label is None
    bag = table.usual_bag if bag is None else bag
    label = table.usual_label if label is None else label
    if bag is None or label is None or (bag == label and not is_unlabelled):
        is_missing = {"bag": bag is None, "label": label is None and not is_unlabelled}
        wanted = [role for role in is_missing if is_missing[role]] or ["bag", "label"]
        elsewhere = ""
        if table.settings and "label" in wanted:
            elsewhere = " Pass labels=... if a second table holds them."
        if table.holds_features and "label" in wanted:
            elsewhere += " For new bags that have no labels, pass like=model."
        raise ValueError(
            f"Cannot tell which column holds the {' and which the '.join(wanted)}. The columns "
            f"are {listed(table.names)}. Pass {' and '.join(f'{role}=' for role in wanted)} "
            f"with a name or a position.{elsewhere}{table.other_cut}"
        )
    for column in named_like(free, ["split|fold|set|subset|partition"]):
        if not (
            within or _is_per_bag(table, column, bag) or has_fractions(table.sample_of(column))
        ):
            remedy = RESTARTED_IDS.format([free[column], table.names[bag]])
            options.note(f"A bag lies in more than one {quoted(free[column])}. {remedy}")
            options.ids_restart = True
    named = named_like(["" if i in (bag, label) else n for i, n in enumerate(free)], GROUP_NAMES)
    named = [column for column in named if not has_fractions(table.sample_of(column))]
    groups = given.get(
        "groups", next((c for c in named if within or _is_per_bag(table, c, bag)), None)
    )
    if groups is not None and "groups" not in given and free[groups] != "groups":
        name = free[groups]
        took = f"Took {quoted(name)} for the groups, and compare never splits a group."
        if table.holds_features:
            options.note(
                f"{took} It is not a feature. Confirm that with groups={name!r}, list it in "
                f"features=... to have it as one, or drop it with ignore={[name]}."
            )
        else:
            options.quiet_notes.append(took)
    return Roles(bag, label, instance_label, groups, within, by_position)


def _lacks_labels(table: Table, options: Options) -> bool:
    """Whether a table that names no label column holds new bags for a model."""
    if options.like is None:
        return False
    return table.has_header or len(table.names) == 1 + options.like.n_features_in_


def _is_per_bag(table: Table, column: int, bag: int) -> bool:
    cells, bags = table.sample_of(column), table.sample_of(bag)
    return len(set(zip(bags, cells, strict=False))) == len(set(bags))


def find_features(table: Table, taken: Sequence[int], options: Options) -> list[int]:
    """The columns that may be features, going by their names."""
    barred = {*taken, *_positions(table, options, "ignore")}
    if options.features is not None:
        chosen = _positions(table, options, "features")
        if clash := [table.names[column] for column in chosen if column in barred]:
            raise ValueError(f"features=... names {listed(clash)}, which has another role.")
        return chosen
    kept: list[int] = []
    doubtful: list[int] = []
    learnt = _learnt_from(table, options)
    roles = "|".join([*BAG_NAMES[:1], *LABEL_NAMES[:2], *INSTANCE_LABEL_NAMES, _CLASS + r"\d+"])
    for column, name in enumerate(table.names):
        is_id = re.fullmatch(_PLAIN_ID, normal_name(name))
        if column in barred:
            continue
        if column in learnt:
            kept.append(column)
            continue
        if is_id and not has_fractions(table.sample_of(column)):
            options.quiet_notes.append(f"Left out of the features, as an id: {quoted(name)}.")
            continue
        if column == 0 and name in ("", "#"):  # the row numbers that pandas and R write
            continue
        is_doubtful = is_id or re.search(_MAYBE_ID, name) or re.fullmatch(roles, normal_name(name))
        (doubtful if is_doubtful else kept).append(column)
    _note_left_out(table, doubtful, "named like an id or a label", options)
    return kept


def settle_features(table: Table, kept: list[int], others: list[int], options: Options) -> None:
    if not kept:
        raise ValueError(
            "No column of numbers is left to be a feature. Write the features as numbers, or "
            f"pass features=... to name them.{table.other_cut}"
        )
    _note_left_out(table, others, "holding no numbers", options)


def _note_left_out(table: Table, columns: Sequence[int], why: str, options: Options) -> None:
    if names := listed(table.names[column] for column in columns):
        remedy = "Choose columns with features=... or ignore=..."
        options.note(f"Left out of the features, as {why}: {names}. {remedy}")


def _learnt_from(table: Table, options: Options) -> set[int]:
    """The columns that were features for the model, whatever their names suggest."""
    names = set(getattr(options.like, "feature_names_in_", ()))
    return {column for column, name in enumerate(table.names) if name in names}


def _positions(table: Table, options: Options, argument: str) -> list[int]:
    columns = list(getattr(options, argument) or ())
    if argument == "ignore" and not (table.has_header and all(table.names)):
        # Features without a name are called x1, x2, ... only once the others are set aside.
        later = [c for c in columns if re.fullmatch(r"x\d+", str(c)) and c not in table.names]
        options.ignore_later += [c for c in later if c not in options.ignore_later]
        columns = [column for column in columns if column not in later]
    return [position(table.names, column, argument) for column in columns]


def _only_column(table: Table, found: list[int], role: str) -> int | None:
    if len(found) < 2:
        return found[0] if found else None
    names = [table.names[column] for column in found]
    choice = f"{role}={quoted(names[0])}"
    if role == "bag":
        patients = [found[at] for at in named_like(names, GROUP_NAMES)]
        # Any column but the patient's, and the finest of them: a coarser one would merge bags.
        bag = max(found, key=lambda c: (c not in patients, len(set(table.sample_of(c)))))
        if _group_alike(table, found):
            return bag
        choice = f"bag={quoted(table.names[bag])}"
        if patients and bag not in patients:
            # All rows count here, since the sample may end within the first slide.
            pairs = {(cells[bag], cells[patients[0]]) for _, cells in table.full_rows()}
            if len(pairs) > len(dict(pairs)):  # each patient has a slide 1
                choice = f"bag={[table.names[patients[0]], table.names[bag]]}"
            choice += f" with groups={quoted(table.names[patients[0]])}"
    raise ValueError(
        f"Any of {listed(names)} could be the {role} column. Choose one, as in {choice}."
    )


def _group_alike(table: Table, columns: list[int]) -> bool:
    """Whether columns such as bag_id and bag_name put the same rows together."""
    samples = [table.sample_of(column) for column in columns]
    n_groups = len(set(zip(*samples, strict=False)))
    return n_groups > 1 and all(len(set(sample)) == n_groups for sample in samples)
