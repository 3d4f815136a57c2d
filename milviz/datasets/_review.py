"""A look at assembled bags: which class is positive, and what would give the answer away."""

import numpy as np

from milviz._types import Floats
from milviz.datasets._data import BagData
from milviz.datasets._options import Options, listed

_ENOUGH_ROWS = 20  # below this, a column may match the labels by chance
_AGREEMENT = 0.9  # not 1: Elephant's column contradicts its own labels on a few rows


def reviewed(data: BagData, options: Options) -> BagData:
    with np.errstate(over="ignore"):
        _note_giveaways(data, len(np.unique(data.y)), options)
    if options.positive is not None:
        _make_positive(data, options.positive)
    data._notes = list(options.notes)  # the card has its own place for the next one
    if data.positive_note and data.y.dtype.kind == "U" and data.positive.lower() != "positive":
        options.note(data.positive_note)
    return data


def _make_positive(data: BagData, positive: object) -> None:
    data.positive = positive
    y = (data.y == data.positive).astype(np.int64)
    if not y.any():
        raise ValueError(f"positive={positive!r} is not among the labels {listed(data.y[:1])}.")
    if any(flags.any() for flags, label in zip(data.witnesses or (), y, strict=False) if not label):
        raise ValueError(
            f"positive={positive!r} contradicts the instance labels, whose greater value marks "
            "a witness. Recode them as 1 for a witness and 0 otherwise, or ignore= them."
        )
    data.y, data.positive = y, 1


def _note_giveaways(data: BagData, n_classes: int, options: Options) -> None:
    """Columns that repeat the label or count the rows; sorted data lets the second predict too."""
    sizes = [len(bag) for bag in data.bags]
    is_settled = options.features or options.label_column is False
    if is_settled or sum(sizes) < _ENOUGH_ROWS or n_classes < 2:
        return
    codes = np.unique(data.y, return_inverse=True)[1]
    starts = np.array([bag[0] for bag in data.bags])  # (n_bags, d)
    of_class = starts[np.unique(codes, return_index=True)[1]]  # (n_classes, d)
    repeats = (starts == of_class[codes]).all(axis=0) & (np.ptp(of_class, axis=0) > 0)
    counts = (np.diff(starts, axis=0) == np.array(sizes)[:-1, None]).all(axis=0)
    for suspects, step, what in ((repeats, 0, "repeats the label"), (counts, 1, "counts the rows")):
        names = [
            data.feature_names[column]
            for column in np.flatnonzero(suspects)
            if all((np.diff(bag[:, column]) == step).all() for bag in data.bags)
        ]
        if names and len(data) > n_classes:
            options.note(f"The feature {listed(names)} {what}. Leave it out with ignore=.")


def without_label_column(data: BagData, options: Options) -> BagData:
    """LAMDA-style bags often end in a column of labels."""
    if options.label_column is False or (len(data.feature_names) < 2 and not options.label_column):
        return data
    if len(data.feature_names) < 2:
        raise ValueError("label_column=True would leave no feature: the bags have one column.")
    columns = [bag[:, -1] for bag in data.bags]
    values = set(np.unique(np.concatenate(columns)).tolist())
    if options.label_column is None:
        is_binary = values <= {-1, 0, 1, 2} and len(values) <= 2
        if not (is_binary or values <= set(data.y.tolist())):
            return data
        agreement = _agreement(columns, data)
        if agreement < _AGREEMENT:
            if len(values) > 1:
                options.note(
                    "Kept the last column as a feature: it looks like labels, but follows the "
                    f"labels of only {agreement:.0%} of the bags. label_column=True drops it."
                )
            return data
        options.note(
            f"Dropped the last column: it gives away the label of {agreement:.0%} of the bags. "
            "label_column=False keeps it."
        )
    instance_y = data.instance_y or _witnesses(columns, data, values)
    bags = [bag[:, :-1] for bag in data.bags]
    return BagData(bags, data.y, instance_y=instance_y, bag_ids=data.bag_ids)


def _agreement(columns: list[Floats], data: BagData) -> float:
    """The share of bags whose label is the column's greatest value, in any coding."""
    tops = np.array([column.max() for column in columns])
    classes, codes = np.unique(data.y, return_inverse=True)
    if len(classes) != 2:
        same = np.maximum(tops, 0) == np.maximum(data.y, 0) if data.y.dtype.kind != "U" else [0]
        return float(np.mean(same))
    high = tops == tops.max()
    # Balanced, or a column of zeros would agree with data that is mostly negative.
    share = float(high[codes == 1].mean() + (~high[codes == 0]).mean()) / 2
    return max(share, 1 - share)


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
