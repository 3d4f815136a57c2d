"""One look at the assembled bags, whatever their format: their labels, and what is not data."""

from math import comb
from statistics import mode
from typing import Any

import numpy as np

from milviz._types import Floats, Indices, Labels
from milviz._words import listed
from milviz.bags import Bags, are_made_up, check_bags, check_labels
from milviz.datasets._data import BagData
from milviz.datasets._options import Options
from milviz.datasets._positive import is_known, other_than_flags, settled_positive
from milviz.datasets._recipes import schema_of
from milviz.datasets._tables._columns import position

_AGREEMENT = 0.9  # not 1: Elephant's column contradicts its own labels on a few rows
LIKE_IDS = "looks like the instances' ids"


def reviewed(data: BagData, options: Options) -> BagData:
    if options.ignore_later:
        _drop(data, [position(data.feature_names, c, "ignore") for c in options.ignore_later])
    if options.witness is not None:
        data.witness = options.witness
    if data._has_labels:
        _review_labels(data, options)
    is_each_asked_for = len(options.features or ()) == len(data.feature_names)
    with np.errstate(over="ignore", invalid="ignore"):
        _note_padding(data, options)
        if options.like is not None:
            _keep_learnt_features(data, options)
        elif not (is_each_asked_for or options.keeps_features or options.is_saved):
            _review_features(data, options)
    data._notes = [note for note in options.notes if note != data.positive_note]  # shown apart
    data._notes += dict.fromkeys(options.quiet_notes)
    return data


def _review_labels(data: BagData, options: Options) -> None:
    if options.positive is not None:
        _make_positive(data, options.positive)
    elif options.like is not None:
        label_like(data, options.like)
    classes = np.unique(data.y).tolist()
    kinds = other_than_flags(data.instance_y) if data.instance_y else []
    if kinds and not (options.is_saved or options.witness is not None or data.positive_note):
        witness = data.witness if len(classes) == 2 else kinds[1:]
        data.instance_y = [_as_flags(bag, witness) for bag in data.instance_y or ()]
    elif data.instance_y and not options.is_saved and not data.witness:
        options.note("No single instance label marks the witnesses. Name it with witness=...")
    if data.positive_note and data.y.dtype.kind == "U":
        options.note(data.positive_note)
    if len(classes) > 2:
        try:
            check_labels(data.y, Bags(np.empty((0, 1)), np.arange(len(data) + 1)))
        except ValueError as error:  # the file still opens, so that its labels can be cut
            options.note(f"Every classifier will refuse these bags. {error}")


def _as_flags(labels: Labels, witness: list[Any]) -> Labels:
    flags, known = np.isin(labels, witness).astype(np.int64), is_known(labels)
    return flags if known.all() else np.where(known, flags, np.nan)


def label_like(data: BagData, model: Any) -> None:
    """Labels in the model's own coding, and its positive class unless it only guessed that."""
    words, labels = schema_of(model).label_names, data.y.astype(str)
    if words and set(labels) <= {words[1], *words[0].split(", ")}:
        data.y, data._label_names = (labels == words[1]).astype(np.int64), words
    is_known_to_it = set(data.y.tolist()) <= set(getattr(model, "classes_", np.empty(0)).tolist())
    if is_known_to_it and not model._has_guessed_positive:
        data.positive = model.positive_


def _keep_learnt_features(data: BagData, options: Options) -> None:
    """A model needs its own columns, whatever they look like in these few bags."""
    schema = schema_of(options.like)
    wanted, names = schema.feature_names, data.feature_names
    is_numbered = wanted == [f"x{column + 1}" for column in range(schema.n_features)]
    if wanted and not is_numbered and set(wanted) < set(names):
        others = [column for column, name in enumerate(names) if name not in wanted]
        unused = listed(names[column] for column in others)
        options.note(f"Left out, as the model did not learn from them: {unused}.")
        _drop(data, others)
    ordered = check_bags(data, names=data.bag_ids, trained=schema)
    data.bags = list(ordered)
    if wanted and (sorted(wanted) == sorted(data.feature_names) or not are_made_up(wanted)):
        data.feature_names = list(wanted)


def _drop(data: BagData, columns: list[int]) -> None:
    data.feature_names = np.delete(data.feature_names, columns).tolist()
    if not data.feature_names:
        raise ValueError("That would leave no feature. Keep at least one column.")
    data.bags = [np.delete(bag, columns, axis=1) for bag in data.bags]


def _make_positive(data: BagData, positive: object) -> None:
    data.positive = positive
    y = (data.y == data.positive).astype(np.int64)
    if not y.any():
        raise ValueError(f"positive={positive!r} is not among the labels {listed(data.y[:1])}.")
    if settled_positive(y, data.instance_y, None, data._witness) != 1:
        raise ValueError(
            f"positive={positive!r} contradicts the instance labels, whose witnesses are in the "
            f"other bags. Pass positive={data.y[y == 0].tolist()[0]!r}, or correct those labels."
        )
    others = np.unique(data.y[y == 0]).tolist()
    if data.positive != 1 or others not in ([], [0]):
        data._label_names = {1: str(data.positive), 0: ", ".join(map(str, others))}
    data.y, data.positive = y, 1


def _note_padding(data: BagData, options: Options) -> None:
    """Bags of one size, with runs of rows at one end that hold a single value throughout."""
    if len({len(bag) for bag in data.bags}) > 1:
        return
    ends = [row[0] for bag in data.bags for row in bag[[0, -1]] if not np.ptp(row)]
    filler = mode(ends) if ends and len(data.feature_names) > 1 else 0
    blank = np.array([(bag == filler).all(axis=1) for bag in data.bags], dtype=int)
    steps = np.unique(np.diff(blank))
    if np.count_nonzero(steps) == 1 and blank.sum() > 1:
        options.note(
            f"{blank.any(axis=1).sum():,} of the bags end or begin in rows of {filler:g}, which "
            "look like padding but were kept. Save a `mask` or `lengths` beside a 3-D array, or "
            f"run data.bags = [bag[(bag != {filler}).any(axis=1)] for bag in data.bags]."
        )


def _review_features(data: BagData, options: Options) -> None:
    """Labels among the features give the answer away; so do ids, once the bags are sorted."""
    codes = np.unique(data.y, return_inverse=True)[1]
    sizes = np.array([len(bag) for bag in data.bags])
    lows, highs = (np.array([end(bag, axis=0) for bag in data.bags]) for end in (np.min, np.max))
    # The bags' extremes rule out nearly every column at once.
    few = np.maximum(_n_distinct(lows), _n_distinct(highs)) <= codes.max() + 2
    n_unusual = sum((ends != np.median(ends, axis=0)).sum(axis=0) for ends in (lows, highs))
    may_label = few & (2 * n_unusual >= np.bincount(codes).min())
    may_count = (highs - lows >= sizes[:, None] - 1).all(axis=0) | (lows == highs).all(axis=0)
    may_count &= ~(lows % 1).any(axis=0)
    found: dict[str, list[int]] = {}
    for at in np.flatnonzero(may_label | may_count):
        if options.label_column is False and at == len(few) - 1:
            break
        values = np.concatenate([bag[:, at] for bag in data.bags])
        low, high = lows[:, at], highs[:, at]
        what = _as_labels(values, low, high, codes, int(few.sum())) if may_label[at] else ""
        if what := what or _as_ids(values, low, high, sizes, codes):
            found.setdefault(what, []).append(int(at))
    suspects = [column for columns in found.values() for column in columns]
    has_others = len(suspects) < len(data.feature_names)
    for what, columns in found.items():
        names = [data.feature_names[column] for column in columns]
        kept = f"The feature {listed(names)} {what}. It is kept, since there is no other."
        options.note(left_out(names, what) if has_others else kept)
    if suspects and has_others:
        _drop(data, suspects)


def left_out(names: list[str], reason: str) -> str:
    return f"The feature {listed(names)} {reason}, so it is left out. Keep it with features='all'."


def _as_labels(values: Floats, lows: Floats, highs: Floats, codes: Indices, n_rivals: int) -> str:
    """`values` is one column, (N,); `lows` and `highs` are its extremes in each bag, (n_bags,)."""
    counts, agreement = np.bincount(codes), max(_agreement(lows, codes), _agreement(highs, codes))
    if agreement < _AGREEMENT or not 1 < len(counts) < len(codes) - 1:
        return ""
    # Among few bags and many such columns, one may follow the labels by chance.
    n, misses = len(codes), round((1 - agreement) * len(codes))
    rest = n - counts.max()
    is_chance = rest < 100 and comb(n, rest) < 10 * n_rivals * comb(n, misses)
    if is_chance or len(np.unique(values)) > len(counts) + 1:
        return ""
    return "repeats the label" if (lows == highs).all() else "looks like the instances' labels"


def _as_ids(values: Floats, lows: Floats, highs: Floats, sizes: Indices, codes: Indices) -> str:
    n, n_values, span = len(values), len(np.unique(values)), np.ptp(values) + 1
    if (values % 1).any():
        return ""
    if n_values == n > 12:
        order = np.argsort(lows)
        is_in_blocks = n >= 2 * len(sizes) > 4 and (lows[order][1:] > highs[order][:-1]).all()
        # Measurements in so narrow a range would repeat, and those of different bags would mingle.
        if n * n > 15 * span or is_in_blocks or (np.diff(values) > 0).all():
            return "counts the rows" if span == n else LIKE_IDS
    if n - len(sizes) < 10:
        return ""
    if (highs - lows == sizes - 1).all():
        bags = np.split(values, np.cumsum(sizes[:-1]))
        never_repeats = all(len(set(bag)) == len(bag) for bag in bags)
        return "counts the rows of each bag" if never_repeats else ""
    is_pure = (lows == highs).all() and _agreement(lows, codes) == 1
    if is_pure and n_values > 3 and (span == n_values or len(sizes) - n_values > 3):
        return "looks like the id of a bag or of a patient"
    return ""


def _n_distinct(per_bag: Floats) -> Indices:
    return np.asarray(1 + np.count_nonzero(np.diff(np.sort(per_bag, axis=0), axis=0), axis=0))


def _agreement(per_bag: Floats, y: Labels) -> float:
    """The share of bags whose class their value tells, in any coding. Classes count equally."""
    keys, codes = (np.unique(values, return_inverse=True)[1] for values in (per_bag, y))
    pairs, counts = np.unique(keys * len(y) + codes, return_counts=True)
    best = np.zeros(keys.max() + 1)
    np.maximum.at(best, pairs // len(y), counts / np.bincount(codes)[pairs % len(y)])
    return round(float(best.sum() / (codes.max() + 1)), 9)


def without_label_column(data: BagData, options: Options) -> BagData:
    """LAMDA-style bags often end in a column of labels."""
    if options.label_column is False or (len(data.feature_names) < 2 and not options.label_column):
        return data
    if options.like is not None and options.label_column is None:
        if len(data.feature_names) == options.like.n_features_in_ + 1:
            _drop(data, [-1])
        return data
    columns = [bag[:, -1] for bag in data.bags]
    values = set(np.unique(np.concatenate(columns)).tolist())
    if options.label_column is None:
        is_binary = values <= {-1, 0, 1, 2} and len(values) <= 2
        if not (is_binary or values <= set(data.y.tolist())):
            return data
        agreement = _agreement(np.array([column.max() for column in columns]), data.y)
        if agreement < _AGREEMENT or (len(np.unique(data.y)) == 1 and values != {data.y[0]}):
            if len(values) > 1:
                options.note(
                    "Kept the last column as a feature: it looks like labels, but follows the "
                    f"labels of only {agreement:.0%} of the bags. label_column=True drops it."
                )
            return data
        options.note(
            f"Dropped the last column: it reveals the label of {agreement:.0%} of the bags. "
            "label_column=False keeps it."
        )
    data.instance_y = data.instance_y or _witnesses(columns, data, values)
    _drop(data, [-1])
    return data


def _witnesses(columns: list[Floats], data: BagData, values: set[float]) -> list[Floats] | None:
    """The column as instance labels, if it says more than the bags' labels do."""
    if len(values) != 2:
        return None
    flags = [(column == max(values)).astype(np.int64) for column in columns]
    positive = data.y == np.unique(data.y)[-1]
    if not np.array_equal([bag.any() for bag in flags], positive):
        return None
    within = np.concatenate([bag for bag in flags if bag.any()])
    return flags if within.mean() < _AGREEMENT else None
