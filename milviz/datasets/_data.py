"""A data set: bags, their labels, and their names."""

import os
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz._parameters import flag
from milviz._types import Floats, Labels, Mask
from milviz.bags import check_bags, check_labels, check_order
from milviz.datasets._card import card_html
from milviz.datasets._origins import Origin
from milviz.datasets._positive import label_called, positive_and_note, witnesses_of
from milviz.datasets._recipes import Recipe
from milviz.datasets._save import dataframe, save

if TYPE_CHECKING:
    import pandas as pd


class BagData:
    """Bags with one label each.

    Attributes
    ----------
    bags : a list of (n_i, d) arrays.
    y : (n_bags,). New pictures and documents that came without labels have "(no label)".
    instance_y : one array of labels per bag; None where nobody knows. See `witnesses`.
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
    ) -> None:
        ids = None if bag_ids is None else [str(bag_id) for bag_id in bag_ids]
        if ids is not None and hasattr(bags, "__len__"):
            _check_count("bag_ids", ids, len(bags), "bags")
        checked = check_bags(bags, names=ids)
        self.bags: list[Floats] = list(checked)
        self.y: Labels = check_labels(y, checked, need_two_classes=False)
        for what, values in (("instance_y", instance_y), ("bag_ids", bag_ids), ("groups", groups)):
            check_order(what, values, checked.index)
        self.instance_y = None if instance_y is None else _check_instance_y(instance_y, self.bags)
        self.bag_ids = ids or [str(index) for index in range(len(checked))]
        columns = checked.layout[1]
        if feature_names is None:
            feature_names = columns or (f"x{column + 1}" for column in range(checked.n_features))
        self.feature_names = [str(feature) for feature in feature_names]
        _check_count("feature_names", self.feature_names, checked.n_features, "features")
        if columns and sorted(set(columns)) == sorted(self.feature_names):
            order = [columns.index(feature) for feature in self.feature_names]
            self.bags = checked.split(checked.instances.take(order, axis=1))
        self.name = name
        self.positive = positive
        self.groups = None if groups is None else _check_groups(groups, self.bag_ids)
        self.variance_share: float | None = None
        self.origins: list[Origin | None] | None = None
        self._recipe: dict[str, Any] | None = None  # arguments of `toy`, to draw fresh bags
        self._named: str | None = None  # the argument of `load` that these bags came from
        self._notes: list[str] = []  # what `read` left out or assumed

    @property
    def positive(self) -> Any:
        """The positive label: as given or assigned, else by the instance labels, else the last."""
        return positive_and_note(self.y, self.instance_y, self._positive)[0]

    @positive.setter
    def positive(self, label: object) -> None:
        self._positive = None if label is None else label_called(label, self.y)

    @property
    def positive_note(self) -> str:
        """Which of two classes was taken as positive, if nothing settled it; otherwise ""."""
        return positive_and_note(self.y, self.instance_y, self._positive)[1]

    @property
    def witnesses(self) -> list[Mask] | None:
        """For each bag, which instances are witnesses; None without instance labels."""
        if self.instance_y is None:
            return None
        return witnesses_of(self.y, self.instance_y, self.positive)

    def __len__(self) -> int:
        return len(self.bags)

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
        part.variance_share, part._positive = self.variance_share, self._positive
        part._named, part._made_by = self._named, self._made_by
        part._label_names = self._label_names
        if (part.positive, part.positive_note) != (self.positive, self.positive_note):
            part._positive = self.positive  # these bags alone would not show it
        return part

    def project(self, *, standardize: bool = False) -> "BagData":
        """A data set of two features: the instances on their first two principal components.

        Use `standardize` where the features have different units.
        """
        checked = check_bags(self.bags)
        centred = checked.instances - checked.instances.mean(axis=0, dtype=np.float64)
        ranges = np.ptp(centred, axis=0)
        varying = ranges[ranges >= 1e-12 * ranges.max()]
        # Among many features, a few narrow ones are usual whatever the units.
        limit = min(10 * np.median(varying), 30 * varying.min() if len(varying) < 50 else np.inf)
        if flag("standardize", standardize):
            centred /= np.where(ranges > 0, centred.std(axis=0), 1)
        elif len(varying) > 2 and ranges.max() > limit:
            warnings.warn(
                f"{self.feature_names[ranges.argmax()]!r} ranges "
                f"{ranges.max() / varying.min():,.0f} times as far as another feature, and wide "
                "features dominate the projection. If the units differ, pass standardize=True.",
                stacklevel=2,
            )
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
        view._positive, view.origins = self._positive, self.origins and list(self.origins)
        view._label_names = self._label_names
        view.variance_share = float(shares.sum()) * (self.variance_share or 1.0)
        return view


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
    labels = [np.array(per_bag, ndmin=1) for per_bag in instance_y]
    for index, (per_bag, bag) in enumerate(zip(labels, bags, strict=True)):
        _check_count(f"instance_y of bag {index}", per_bag.tolist(), len(bag), "instances")
    return labels
