"""What a student can do, as functions from one setup to the next."""

from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from milviz._types import Floats
from milviz.datasets import ON_THE_LIVE_SITE, BagData, Record, from_records, load, records_of, toy
from milviz.session._settings import defaults
from milviz.session._setup import Setup, on_bags
from milviz.walkthroughs import SHIFTS, PreparedBags, choose_view


def whole_data(setup: Setup) -> BagData:
    """A copy of the training bags, with any that were set aside back in their places."""
    records = records_of(setup.train)
    if setup.unseen is not None:
        for position, record in zip(setup.set_aside, records_of(setup.unseen), strict=False):
            records.insert(position, record)
    return from_records(records, setup.train).subset(slice(None))


def released(setup: Setup) -> Setup:
    """Free to iterate, from the user's rule or else from the usual start."""
    usual = {k: v for k, v in defaults(setup.method).items() if k in ("start", "max_iter")}
    if setup.start_rule:
        usual["start"] = setup.start_rule
    return replace(setup.with_settings(**usual), start_number=0)


def resumed(setup: Setup) -> Setup:
    if setup.has_given_landmarks:  # it has no rounds to go on with
        return released(setup)
    return setup.with_settings(max_iter=defaults(setup.method)["max_iter"])


def comparing(setup: Setup, names: list[str]) -> Setup:
    return setup.with_settings(methods={n: setup.own_methods.get(n, n) for n in names})


def changed(setup: Setup, /, **settings: Any) -> Setup:
    landmarks = setup.method.landmarks
    if setup.method.set_by_clicks and settings.keys() & {"bag", "unseen_bag", *SHIFTS}:
        # The clicks were on another bag. A training bag is only shown once no test bag is.
        untested = SHIFTS | {"unseen_bag": None} if "bag" in settings else {}
        settings = untested | {setup.method.set_by_clicks: []} | settings
    if not landmarks or not settings.keys() & {"standardize", "pca_energy", *landmarks.depend_on}:
        return setup.with_settings(**settings)
    after = released(setup).with_settings(**landmarks.with_consequences(setup.settings, settings))
    if setup.start_number and "start" not in settings and not after.has_given_landmarks:
        return restarted(after, setup.start_number)
    return after


def viewed(setup: Setup, menu: str, value: Any) -> Setup:
    if menu == "view":
        return setup.with_settings(view=[0, 1] if value == "features" else value)
    shown = setup.prepared().wanted_view
    across, up = shown if isinstance(shown, tuple) else (0, 1)
    if value in (across, up):  # the other menu has it, so they change places
        return setup.with_settings(view=[up, across])
    return setup.with_settings(view=[value, up] if menu == "across" else [across, value])


def restarted(setup: Setup, number: int) -> Setup:
    """From random instances, the `number`-th such choice; 0 is the best of ten."""
    setup = released(setup)
    if not number or not setup.method.landmarks:
        return setup
    data, K = setup.prepared(), setup.settings[setup.method.landmarks.count]
    instances = np.random.default_rng(number).choice(data.pool, K, replace=len(data.pool) < K)
    start = setup.method.landmarks.start_at(data, instances)
    return replace(setup.with_settings(start=start), start_number=number)


def redrawn(setup: Setup, /, **changes: Any) -> Setup:
    """New toy bags, or a named set. A new scene has its own bag size and witness rate."""
    toy_arguments, settings = dict(setup.toy_arguments or {}), released(setup).settings
    if "scene" in changes:
        carried = ("n_bags", "noise", "n_noise", "marker", "random_state")
        toy_arguments = {key: toy_arguments[key] for key in carried if key in toy_arguments}
    is_named = changes.get("scene") in ON_THE_LIVE_SITE
    data = load(changes["scene"]) if is_named else toy(**toy_arguments | changes)
    if "scene" in changes or settings["bag"] >= len(data):
        settings["bag"] = None
    if changes.keys() & {"scene", "marker"} and setup.method.classifies:
        settings |= {"most_witnesses": None, "move_marker": False}  # the new bags may have neither
    if is_named and setup.method.classifies:  # it has fewer unseen bags
        settings["unseen_bag"] = None
    if setup.method.set_by_clicks:
        settings[setup.method.set_by_clicks] = []
    if data.feature_names != setup.train.feature_names and isinstance(settings["view"], list):
        settings["view"] = None
    kept = ("controls", "tasks", "frame", "own_methods", "start_rule", "map_method")
    return replace(on_bags(setup.method, data, settings), **{n: getattr(setup, n) for n in kept})


def pinned(setup: Setup, start: Any) -> Setup:
    return replace(setup.with_settings(start=start, max_iter=0), start_number=0)


def dragged(
    setup: Setup, data: PreparedBags, key: int, to: Floats, *, shown: Any, handle: str
) -> Setup:
    """`data` and the landmarks `shown` are as they were when the drag began."""
    if handle == "instance":
        return _instance_moved(setup, data, key, to)
    if not setup.method.landmarks:
        raise ValueError("These marks come from the instances: drag those, or change a control.")
    return pinned(setup, setup.method.landmarks.moved(data, shown, handle, key, to))


def _instance_moved(setup: Setup, data: PreparedBags, row: int, to: Floats) -> Setup:
    seen = data.all_points[row]
    was, now = (data.rescaling.restore(point) for point in (seen, data.view.moved(seen, to)))
    if not data.is_flat:  # standardising would blow up a rounding error in a constant feature
        now = np.where(data.rescaling.scale > 0, now, was)

    def moved(instances: Floats, position: int) -> Floats:
        instances = np.array(instances, dtype=float)
        instances[position] = instances[position] - was + now
        return instances

    def with_it_moved(bags: BagData, bag: int, position: int) -> list[Record]:
        records = records_of(bags)
        records[bag] = records[bag]._replace(instances=moved(records[bag].instances, position))
        return records

    beyond = row - len(data.points)
    if beyond >= 0 and setup.test_bag is not None:
        return replace(setup, test_bag=moved(setup.test_bag, beyond))
    if beyond >= 0 and setup.unseen is not None:
        if data.shifts:
            raise ValueError(
                "The controls under Test bags have changed this bag. Set them back first."
            )
        records = with_it_moved(setup.unseen, data.new_bag_index, beyond)
        return replace(setup, unseen=from_records(records, setup.unseen))
    return _trained_on(setup, with_it_moved(setup.train, *data.locate(row)))


def _trained_on(setup: Setup, records: list[Record]) -> Setup:
    """Other bags have other principal components, in which pinned centres would mean nothing."""
    landmarks = setup.method.landmarks
    if setup.settings.get("pca_energy") and landmarks and not landmarks.are_instances:
        setup = released(setup)
    return replace(setup, train=from_records(records, setup.train))


def _with_rows(setup: Setup, rows: list[Record], bag: int) -> Setup:
    if not rows:
        raise ValueError("This is the last bag, so it stays. Add another one first.")
    setup = released(setup) if setup.names_instances else setup
    return _trained_on(setup.with_settings(bag=min(bag, len(rows) - 1)), rows)


def _no_witness(setup: Setup) -> Any:
    """The truth about a drawn instance: nobody has said that it is a witness."""
    if setup.train.instance_y is None:
        return None
    labels = np.concatenate(setup.train.instance_y)
    if (witnesses := setup.train.witnesses) is None:  # any kind may be the witness
        return np.array(["" if labels.dtype.kind == "U" else np.nan])
    return np.append(labels[~np.concatenate(witnesses)], np.zeros_like(labels))[:1]


def test_instance_added(setup: Setup, at: Floats) -> Setup:
    earlier = np.empty((0, 2)) if setup.test_bag is None else setup.test_bag
    return replace(setup, test_bag=np.vstack([earlier, at]))


def instance_added(setup: Setup, at: Floats) -> Setup:
    rows, bag = records_of(setup.train), setup.settings["bag"]
    old = rows[bag]
    truth = None if old.truth is None else np.append(old.truth, _no_witness(setup))
    origin = old.origin and old.origin.take(np.append(np.arange(len(old.origin)), -1))
    rows[bag] = old._replace(instances=np.vstack([old.instances, at]), truth=truth, origin=origin)
    return _with_rows(setup, rows, bag)


def bag_added(setup: Setup, at: Floats, positive: bool) -> Setup:
    rows, taken = records_of(setup.train), set(whole_data(setup).bag_ids)
    name = next(str(n) for n in count(len(taken)) if str(n) not in taken)
    label = setup.classes[1] if positive else setup.classes[0]
    rows.append(Record(at[None], label, _no_witness(setup), name, name))
    return _with_rows(setup, rows, len(rows) - 1)


def instance_removed(setup: Setup, data: PreparedBags, row: int) -> Setup:
    if setup.test_bag is not None and row >= len(data.points):
        rest = np.delete(setup.test_bag, row - len(data.points), axis=0)
        return replace(setup, test_bag=rest if len(rest) else None)
    (bag, position), rows = data.locate(row), records_of(setup.train)
    if len(rows[bag].instances) == 1:
        return bag_removed(setup.with_settings(bag=bag))
    rows[bag] = rows[bag].take(np.delete(np.arange(len(rows[bag].instances)), position))
    return _with_rows(setup, rows, setup.settings["bag"])


def bag_removed(setup: Setup) -> Setup:
    rows, bag = records_of(setup.train), setup.settings["bag"]
    return _with_rows(setup, rows[:bag] + rows[bag + 1 :], bag)


def bag_moved(setup: Setup, data: PreparedBags, row: int, to: Floats) -> Setup:
    """The whole bag goes along with one of its instances, until one of them meets the edge."""
    (bag, position), rows = data.locate(row), records_of(setup.train)
    x, y = data.view.x, data.view.y
    instances, edges = rows[bag].instances, np.array([[x.start, y.start], [x.stop, y.stop]])
    low, high = edges + 0.02 * (edges[::-1] - edges) - [instances.min(0), instances.max(0)]
    shift = np.clip(to - instances[position], np.minimum(low, 0), np.maximum(high, 0))
    rows[bag] = rows[bag]._replace(instances=instances + shift)
    return _trained_on(setup, rows)


def label_flipped(setup: Setup) -> Setup:
    rows, bag = records_of(setup.train), setup.settings["bag"]
    negative, positive = setup.classes
    rows[bag] = rows[bag]._replace(label=negative if rows[bag].label == positive else positive)
    return _with_rows(setup, rows, bag)


def cleared(setup: Setup) -> Setup:
    """A nearly blank sheet: one bag of each class, with one instance each."""
    view = choose_view(setup.prepared())
    x, y = view.x, view.y
    spots = [
        [[x.start + share * (x.stop - x.start), (y.start + y.stop) / 2]] for share in (0.35, 0.65)
    ]
    train = BagData(spots, setup.classes, feature_names=setup.train.feature_names, name="my bags")
    train.positive = setup.classes[1]
    untested = {n: v for n, v in (SHIFTS | {"unseen_bag": None}).items() if n in setup.settings}
    blank = replace(
        released(setup).with_settings(bag=1, **untested),
        test_bag=None,
        remark="",
        positive_is_guess=False,
    )
    return replace(blank, train=train, unseen=None, set_aside=(), toy_arguments=None)
