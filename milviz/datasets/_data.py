"""A data set: bags, their labels, and their names."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz._parameters import flag
from milviz._types import Floats, Labels, Mask
from milviz.bags import (
    NO_LABEL,
    Schema,
    check_bags,
    check_labels,
    in_bag_order,
    pandas_index,
    positive_note,
)
from milviz.datasets._card import card_html
from milviz.datasets._origins import Origin
from milviz.datasets._positive import (
    kinds_of,
    label_called,
    settled_positive,
    with_gaps,
    witness_kinds,
)
from milviz.datasets._recipes import Recipe
from milviz.datasets._save import dataframe, save

if TYPE_CHECKING:
    import pandas as pd


class BagData:
    """Bags with one label each.

    Attributes
    ----------
    bags : a list of (n_i, d) arrays.
    y : (n_bags,). New bags that came without labels have "(no label)".
    instance_y : one array of labels per bag; or None. NaN or "" is a missing label.
    groups : (n_bags,), the patient or source of each bag; or None.
    origins : for bags of patches or passages, where each bag came from; otherwise None. A picture's
        entry has `boxes`, a row (left, top, right, bottom) for each instance, and `picture()`;
        a document's has `passages`.
    bag_ids, feature_names : lists of str.
    name : what the data set is called in pictures.
    variance_share : for a projection, the share of the variance that it keeps; otherwise None.
    """

    _made_by: Recipe | None = None  # for pictures and documents
    _label_names: dict[Any, str] | None = None  # what `read` turned into 1 and 0

    def __init__(
        self,
        bags: Any,
        y: Any,
        *,
        instance_y: Sequence[Any] | None = None,
        bag_ids: Iterable[object] | None = None,
        feature_names: Iterable[object] | None = None,
        name: str = "bags",
        positive: object = None,
        groups: Any = None,
        witness: Any = None,
    ) -> None:
        index = pandas_index(bags)
        instance_y = in_bag_order("instance_y", instance_y, index)
        bag_ids = in_bag_order("bag_ids", bag_ids, index)
        groups = in_bag_order("groups", groups, index)
        ids = None if bag_ids is None else [str(bag_id) for bag_id in bag_ids]
        if ids is not None and hasattr(bags, "__len__"):
            _check_count("bag_ids", ids, len(bags), "bags")
        checked = check_bags(bags, names=ids)
        self.bags: list[Floats] = list(checked)
        self.y: Labels = check_labels(y, checked, need_two_classes=False)
        self.instance_y = None if instance_y is None else _check_instance_y(instance_y, self.bags)
        self.bag_ids = ids or [str(index) for index in range(len(checked))]
        columns = checked.schema.feature_names
        if feature_names is None:
            feature_names = columns or (f"x{column + 1}" for column in range(checked.n_features))
        self.feature_names = [str(feature) for feature in feature_names]
        _check_count("feature_names", self.feature_names, checked.n_features, "features")
        if columns and sorted(set(columns)) == sorted(self.feature_names):
            order = [columns.index(feature) for feature in self.feature_names]
            self.bags = checked.split(checked.instances.take(order, axis=1))
        self.name = name
        self.positive, self.witness = positive, witness
        self.groups = None if groups is None else _check_groups(groups, self.bag_ids)
        self.variance_share: float | None = None
        self.origins: list[Origin | None] | None = None
        self._toy_arguments: dict[str, Any] | None = None  # to draw fresh bags
        self._named: str | None = None  # the argument of `load` that these bags came from
        self._notes: list[str] = []  # what `read` left out or assumed

    @property
    def positive(self) -> Any:
        """The positive label: as given or assigned, else by the instance labels, else the last."""
        settled = self._settled_positive
        return np.unique(self.y).tolist()[-1] if settled is None else settled

    @positive.setter
    def positive(self, label: object) -> None:
        self._positive = None if label is None else label_called(label, self.y)

    @property
    def positive_note(self) -> str:
        """Which of two classes was taken as positive, if nothing settled it; otherwise ""."""
        classes = np.unique(self.y).tolist()
        is_guess = len(classes) == 2 and self._settled_positive is None
        return positive_note(classes[1], classes[0]) if is_guess else ""

    @property
    def witness(self) -> list[Any]:
        """The instance labels that mark a witness: as given, else the one that fits, else none."""
        if self.instance_y is None:
            return []
        if self._witness is not None:
            return self._witness
        return witness_kinds(self.y, self.instance_y, self.positive)

    @witness.setter
    def witness(self, kinds: Any) -> None:
        self._witness: list[Any] | None = None
        if kinds is not None:
            if self.instance_y is None:
                raise ValueError("witness= names a kind of instance. Pass instance labels too.")
            given = [kinds] if np.isscalar(kinds) else kinds
            known = kinds_of(self.instance_y)
            self._witness = [label_called(kind, known, "witness") for kind in given]

    @property
    def witnesses(self) -> list[Mask] | None:
        """For each bag, which instances are known to be witnesses; None without a `witness`."""
        kinds = self.witness
        return [np.isin(bag, kinds) for bag in self.instance_y or ()] if kinds else None

    @property
    def _settled_positive(self) -> Any:
        """None where `positive` is only a guess."""
        return settled_positive(self.y, self.instance_y, self._positive, self._witness)

    @property
    def _has_labels(self) -> bool:
        return NO_LABEL not in np.asarray(self.y).tolist()

    @property
    def _schema(self) -> Schema:
        width = np.shape(self.bags[0])[-1]  # a user may have replaced the bags
        names = list(self.feature_names) if len(self.feature_names) == width else None
        return Schema(width, names, self._made_by, self._label_names)

    # With these three, scikit-learn splits a data set into data sets, which keep their facts.
    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        return len(self.bags)

    def __getitem__(self, key: Any) -> Any:
        return self.bags[key] if isinstance(key, int | np.integer) else self.subset(key)

    def __repr__(self) -> str:
        return (
            f"<BagData {self.name!r}: {len(self)} bags, {sum(map(len, self.bags))} instances, "
            f"{len(self.feature_names)} features>"
        )

    def _repr_html_(self) -> str:
        return card_html(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .csv or .npz file that `read` gives back exactly; a failure keeps the old."""
        save(self, path)

    def to_frame(self) -> "pd.DataFrame":
        """One row per instance: bag, label, any instance_label and groups, then the features."""
        return dataframe(self)

    def subset(self, indices: Any) -> "BagData":
        """The bags at these positions (or where this mask is true), in that order."""
        chosen = np.arange(len(self))[indices].tolist()
        part = BagData(
            [self.bags[i] for i in chosen],
            np.asarray(self.y)[chosen],
            instance_y=self.instance_y and [self.instance_y[i] for i in chosen],
            bag_ids=[self.bag_ids[i] for i in chosen],
            feature_names=self.feature_names,
            name=self.name,
            groups=None if self.groups is None else np.asarray(self.groups)[chosen],
        )
        part.origins = self.origins and [self.origins[i] for i in chosen]
        part.variance_share, part._named = self.variance_share, self._named
        part._made_by = self._made_by
        return self._with_label_facts(part)

    def _with_label_facts(self, part: "BagData") -> "BagData":
        """What all the bags settle holds for a part of them, even if that part cannot show it."""
        part._positive, part._witness = self._positive, self._witness
        part._label_names = self._label_names
        if self._settled_positive not in (None, part._settled_positive):
            part._positive = self._settled_positive
        if part.witness != self.witness:
            part._witness = self.witness
        return part

    def project(self, *, standardize: bool | str = "auto") -> "BagData":
        """A data set of two features: the instances on their first two principal components.

        With "auto", features are standardised first if their ranges suggest different units.
        """
        checked = check_bags(self.bags)
        centred = checked.instances - checked.instances.mean(axis=0, dtype=np.float64)
        ranges = np.ptp(centred, axis=0)
        varying = ranges[ranges >= 1e-12 * ranges.max()]
        # Among many features, a few narrow ones are usual whatever the units.
        limit = min(10 * np.median(varying), 30 * varying.min() if len(varying) < 50 else np.inf)
        if standardize == "auto":
            standardize = len(varying) > 2 and ranges.max() > limit
        if flag("standardize", standardize):
            centred /= np.where(ranges > 0, centred.std(axis=0), 1)
        plane, shares = _first_two_components(centred)
        view = BagData(
            checked.split(plane),
            self.y,
            instance_y=self.instance_y,
            bag_ids=self.bag_ids,
            feature_names=[f"PC {i + 1} ({s:.0%} of variance)" for i, s in enumerate(shares)],
            name=self.name,
            groups=self.groups,
        )
        view.origins = self.origins and list(self.origins)
        view.variance_share = float(shares.sum()) * (self.variance_share or 1.0)
        return self._with_label_facts(view)


def _first_two_components(centred: Floats) -> tuple[Floats, Floats]:
    from sklearn.decomposition import PCA  # slow to import, and rarely needed

    plane, shares = np.zeros((len(centred), 2)), np.array([1.0, 0.0])
    if np.ptp(centred, axis=0).any():
        kept = min(2, *centred.shape)
        pca = PCA(kept, random_state=0)
        plane[:, :kept] = pca.fit_transform(centred)
        shares[:kept] = pca.explained_variance_ratio_
    return plane, shares


def _check_count(name: str, values: Sequence[object], expected: int, what: str) -> None:
    if len(values) != expected:
        raise ValueError(f"{name} has {len(values)} entries for {expected} {what}.")


def _check_groups(groups: Any, bag_ids: list[str]) -> Labels:
    if np.ndim(groups) != 1:
        raise ValueError("groups must be a flat sequence with a patient or source for each bag.")
    values = np.asarray(groups, dtype=object).tolist()
    _check_count("groups", values, len(bag_ids), "bags")
    for bag_id, value in zip(bag_ids, values, strict=True):
        if str(value) in ("", "None", "nan", "<NA>", "NaT"):
            raise ValueError(f"Bag {bag_id!r} has no entry in groups. Give it a group of its own.")
    array = np.array(values)
    return array.astype(str) if array.dtype == object else array


def _check_instance_y(instance_y: Sequence[Any], bags: list[Floats]) -> list[Labels]:
    _check_count("instance_y", instance_y, len(bags), "bags")
    labels = []
    for index, (given, bag) in enumerate(zip(instance_y, bags, strict=True)):
        own = np.array([None] * len(bag) if given is None else given, ndmin=1)
        _check_count(f"instance_y of bag {index}", own.tolist(), len(bag), "instances")
        labels.append(own)
    if all(own.dtype.kind in "biuf" for own in labels):
        return labels
    return np.split(
        with_gaps(np.concatenate(labels, dtype=object).tolist()),
        np.cumsum([len(bag) for bag in bags[:-1]], dtype=int),
    )
