"""What a student can do, as functions from one setup to the next."""

import copy
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from milviz._types import Floats
from milviz.datasets import BagData, toy
from milviz.maths import gmm
from milviz.session._settings import defaults
from milviz.session._setup import Setup, on_bags
from milviz.walkthroughs import ELLIPSE_SIGMAS

_NARROWEST = 0.004  # of the picture's width: a dragged Gaussian can be a needle, but not a line


class _Row(NamedTuple):
    instances: Floats
    label: Any
    truth: Any
    id: str
    group: Any
    origin: Any = None


def _rows(data: BagData) -> list[_Row]:
    truths, groups, origins = (
        [None] * len(data) if x is None else x for x in (data.instance_y, data.groups, data.origins)
    )
    return list(map(_Row, data.bags, data.y.tolist(), truths, data.bag_ids, groups, origins))


def _data(rows: list[_Row], like: BagData) -> BagData:
    bags, labels, truths, ids, groups, origins = zip(*rows, strict=True)
    data = BagData(
        bags,
        labels,
        instance_y=None if any(truth is None for truth in truths) else truths,
        bag_ids=ids,
        feature_names=like.feature_names,
        name=like.name,
        groups=None if like.groups is None else groups,
    )
    data.variance_share, data._positive = like.variance_share, like._positive
    data.origins = list(origins) if like.origins else None
    return data


def whole_data(setup: Setup) -> BagData:
    """A copy of the training bags, with any that were set aside back in their places."""
    rows = _rows(setup.train)
    if setup.unseen is not None:
        for position, row in zip(setup.set_aside, _rows(setup.unseen), strict=False):
            rows.insert(position, row)
    return _data(rows, setup.train)


def locate(data: BagData, row: int) -> tuple[int, int]:
    """The bag and the position in it of a row of the stacked instances."""
    offsets = np.cumsum([0, *map(len, data.bags)])
    if not 0 <= row < offsets[-1]:
        raise ValueError("That point is not one of the training bags.")
    bag = int(np.searchsorted(offsets, row, side="right")) - 1
    return bag, row - int(offsets[bag])


def released(setup: Setup) -> Setup:
    """Free to iterate, from the user's rule or else from the usual start."""
    usual = {k: v for k, v in defaults(setup.method).items() if k in ("start", "max_iter")}
    if setup.start_rule:
        usual["start"] = setup.start_rule
    return replace(setup.with_settings(**usual), start_number=0)


def resumed(setup: Setup) -> Setup:
    if setup.has_own_codebook:  # it has no rounds to go on with
        return released(setup)
    return setup.with_settings(max_iter=defaults(setup.method)["max_iter"])


def comparing(setup: Setup, names: list[str]) -> Setup:
    return setup.with_settings(methods={n: setup.own_methods.get(n, n) for n in names} or [])


def changed(setup: Setup, /, **settings: Any) -> Setup:
    """A new codebook, number of centres or beta needs a new start."""
    if "n_clusters" in settings and hasattr(setup.settings.get("codebook"), "n_clusters"):
        clusterer = copy.deepcopy(setup.settings["codebook"])
        clusterer.n_clusters = settings["n_clusters"]
        settings = {"codebook": clusterer} | settings
    if settings.keys() & {"n_clusters", "n_components", "beta", "codebook"}:
        number = 0 if "codebook" in settings else setup.start_number
        setup = released(setup).with_settings(**settings)
        return restarted(setup, number) if number and "start" not in settings else setup
    return setup.with_settings(**settings)


def restarted(setup: Setup, number: int) -> Setup:
    """From random instances, the `number`-th such choice; 0 is the best of ten."""
    setup = released(setup)
    if not number:
        return setup
    points = np.vstack(setup.train.bags, dtype=float)
    K = setup.settings.get("n_clusters") or setup.settings["n_components"]
    start: Any = np.random.default_rng(number).choice(points, K, replace=len(points) < K)
    if setup.method.pins == "mixture":
        start = gmm.round_start(points, start)
    return replace(setup.with_settings(start=start), start_number=number)


def redrawn(setup: Setup, /, **changes: Any) -> Setup:
    """New toy bags. A new scene has its own bag size and witness rate."""
    recipe = dict(setup.recipe or {})
    settings = released(setup).settings
    if "scene" in changes:
        recipe = {
            key: recipe[key]
            for key in ("n_bags", "noise", "random_state")
            if recipe.get(key) is not None
        }
    data = toy(**recipe | changes)
    if "scene" in changes or settings["bag"] >= len(data):
        settings["bag"] = None
    kept = {
        name: getattr(setup, name) for name in ("controls", "frame", "own_methods", "start_rule")
    }
    return replace(on_bags(setup.method, data, settings), **kept)


def pinned(setup: Setup, start: Any) -> Setup:
    return replace(setup.with_settings(start=start, max_iter=0), start_number=0)


def dragged(setup: Setup, key: int, to: Floats, *, shown: Any, handle: str) -> Setup:
    """`shown` is the centroids or mixture of the frame in which the drag began."""
    if handle == "instance":
        return _instance_moved(setup, key, to)
    if handle == "fixed":
        raise ValueError(
            "These centroids come from the instances: drag those, or change a control."
        )
    if handle == "centroid":
        centroids = np.array(shown)
        centroids[key] = to
        return pinned(setup, centroids)
    weights, means, variances = map(np.array, shown)
    if handle == "mean":
        means[key] = to
    else:
        axis = ("width", "height").index(handle)
        narrowest = _NARROWEST * (setup.axes[0].stop - setup.axes[0].start)
        variances[key, axis] = max(abs(to - means[key])[axis] / ELLIPSE_SIGMAS, narrowest) ** 2
    return pinned(setup, (weights, means, variances))


def _instance_moved(setup: Setup, row: int, to: Floats) -> Setup:
    def moved(data: BagData, bag: int, position: int) -> BagData:
        rows = _rows(data)
        instances = np.array(rows[bag].instances, dtype=float)
        instances[position] = to
        rows[bag] = rows[bag]._replace(instances=instances)
        return _data(rows, data)

    beyond = row - sum(map(len, setup.train.bags))
    if beyond >= 0 and setup.test_bag is not None:
        is_moved = np.arange(len(setup.test_bag))[:, None] == beyond
        return replace(setup, test_bag=np.where(is_moved, to, setup.test_bag))
    if beyond >= 0 and setup.unseen is not None:
        return replace(setup, unseen=moved(setup.unseen, setup.plotted().new_bag_index, beyond))
    return replace(setup, train=moved(setup.train, *locate(setup.train, row)))


def _with_rows(setup: Setup, rows: list[_Row], bag: int) -> Setup:
    if not rows:
        raise ValueError("This is the last bag, so it stays. Add another one first.")
    setup = released(setup) if setup.names_instances else setup
    bag = min(bag, len(rows) - 1)
    return replace(setup.with_settings(bag=bag), train=_data(rows, setup.train))


def _no_witness(setup: Setup) -> Any:
    """The truth about a drawn instance: nobody has said that it is a witness."""
    if setup.train.instance_y is None or (witnesses := setup.train.witnesses) is None:
        return None
    labels = np.concatenate(setup.train.instance_y)
    return np.append(labels[~np.concatenate(witnesses)], np.zeros_like(labels))[:1]


def test_instance_added(setup: Setup, at: Floats) -> Setup:
    return replace(
        setup, test_bag=np.vstack([*([] if setup.test_bag is None else setup.test_bag), at])
    )


def instance_added(setup: Setup, at: Floats) -> Setup:
    rows, bag = _rows(setup.train), setup.settings["bag"]
    old = rows[bag]
    truth = None if old.truth is None else np.append(old.truth, _no_witness(setup))
    origin = old.origin and old.origin.take(np.append(np.arange(len(old.origin)), -1))
    rows[bag] = old._replace(instances=np.vstack([old.instances, at]), truth=truth, origin=origin)
    return _with_rows(setup, rows, bag)


def bag_added(setup: Setup, at: Floats, positive: bool) -> Setup:
    rows, taken = _rows(setup.train), set(whole_data(setup).bag_ids)
    name = next(str(n) for n in count(len(taken)) if str(n) not in taken)
    rows.append(_Row(at[None], setup.classes[positive], _no_witness(setup), name, name))
    return _with_rows(setup, rows, len(rows) - 1)


def instance_removed(setup: Setup, row: int) -> Setup:
    if setup.test_bag is not None and (beyond := row - sum(map(len, setup.train.bags))) >= 0:
        rest = np.delete(setup.test_bag, beyond, axis=0)
        return replace(setup, test_bag=rest if len(rest) else None)
    bag, position = locate(setup.train, row)
    rows = _rows(setup.train)
    old = rows[bag]
    if len(old.instances) == 1:
        return bag_removed(setup.with_settings(bag=bag))
    truth = None if old.truth is None else np.delete(old.truth, position)
    kept = np.delete(np.arange(len(old.instances)), position)
    origin = old.origin and old.origin.take(kept)
    rows[bag] = old._replace(instances=old.instances[kept], truth=truth, origin=origin)
    return _with_rows(setup, rows, setup.settings["bag"])


def bag_removed(setup: Setup) -> Setup:
    rows, bag = _rows(setup.train), setup.settings["bag"]
    return _with_rows(setup, rows[:bag] + rows[bag + 1 :], bag)


def bag_moved(setup: Setup, row: int, to: Floats) -> Setup:
    """The whole bag goes along with one of its instances, until one of them meets the edge."""
    bag, position = locate(setup.train, row)
    rows, (x, y) = _rows(setup.train), setup.axes
    instances, edges = rows[bag].instances, np.array([[x.start, y.start], [x.stop, y.stop]])
    low, high = edges + 0.02 * (edges[::-1] - edges) - [instances.min(0), instances.max(0)]
    shift = np.clip(to - instances[position], np.minimum(low, 0), np.maximum(high, 0))
    rows[bag] = rows[bag]._replace(instances=instances + shift)
    return replace(setup, train=_data(rows, setup.train))


def label_flipped(setup: Setup) -> Setup:
    rows, bag = _rows(setup.train), setup.settings["bag"]
    rows[bag] = rows[bag]._replace(label=setup.classes[rows[bag].label != setup.classes[1]])
    return _with_rows(setup, rows, bag)


def cleared(setup: Setup) -> Setup:
    """A nearly blank sheet: one bag of each class, with one instance each."""
    x, y = setup.axes
    spots = [
        [[x.start + share * (x.stop - x.start), (y.start + y.stop) / 2]] for share in (0.35, 0.65)
    ]
    train = BagData(spots, setup.classes, feature_names=setup.train.feature_names, name="my bags")
    train.positive = setup.classes[1]
    blank = replace(released(setup).with_settings(bag=1), test_bag=None, remark="")
    return replace(blank, train=train, unseen=None, set_aside=(), recipe=None)
