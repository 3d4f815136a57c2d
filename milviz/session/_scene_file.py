"""A setup as a scene file, in JSON. docs/formats.md describes the format."""

import json
import math
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from milviz._methods import ESTIMATORS
from milviz._parameters import flag, is_code, one_of, positive_number, share, whole_number
from milviz.bags import check_bags
from milviz.datasets import NAMES, RULES, SCENES, BagData, Passages, Recipe, load
from milviz.drawing import Axis
from milviz.fitting import has_unit_length, returned_numbers
from milviz.session._edits import released
from milviz.session._result import RunResult
from milviz.session._scene_pictures import picture_records, pictures_from
from milviz.session._settings import checked_controls, checked_settings, defaults
from milviz.session._setup import Setup
from milviz.session._tasks import GALLERY, TaskList, checked_tasks, gallery_tasks
from milviz.walkthroughs import WALKTHROUGHS, FrozenView, Method, checked_data

FORMAT, VERSION = "milviz-scene", 1
_TOY_ARGUMENTS = {"scene", "n_bags", "bag_size", "witness_rate", "noise", "random_state"}
_named_set = cache(load)


def scene_text(setup: Setup, by_name: Collection[str] = NAMES) -> tuple[str, str]:
    """The file's text, and a sentence on the user's code, if any, that it cannot hold."""
    settings, left_out = _without_code(setup)
    record = {
        "format": FORMAT,
        "version": VERSION,
        "method": setup.method.walkthrough,
        "settings": settings,
        "controls": setup.controls,
        "frame": setup.frame,
        "start_number": setup.start_number,
        "recipe": None
        if not setup.toy_arguments or is_code(setup.toy_arguments["scene"])
        else setup.toy_arguments,
        "classes": setup.classes,
        "axes": setup.axes and list(map(_axis_record, setup.axes)),
        "train": data_record(setup.train, by_name),
        "unseen": None if setup.unseen is None else data_record(setup.unseen, by_name),
        "set_aside": setup.set_aside,
        "remark": setup.remark,
        "positive_is_guess": setup.positive_is_guess,
        "held": setup.frozen_view and _frozen_view_record(setup.frozen_view),
        "test_bag": None if setup.test_bag is None else setup.test_bag.tolist(),
    }
    if "map" in setup.method.controls:
        record |= {"mapped": setup.map_method, "shows_map": setup.shows_map}
    if tasks := setup.tasks:
        is_usual = tasks is gallery_tasks(setup.method)
        record["tasks"] = GALLERY if is_usual else {"name": tasks.name, "list": tasks.tables}
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in record.items())
    remark = (
        f"A scene file holds no code, so {', '.join(map(repr, left_out))} was left out. After "
        "opening it, put yours back with explorer.update(...)."
    )
    return "{\n" + ",\n".join(lines) + "\n}\n", remark if left_out else ""


def _without_code(setup: Setup) -> tuple[dict[str, Any], list[str]]:
    """A rule is saved as what it chose, so that the picture is the same."""
    settings, usual = dict(setup.settings), defaults(setup.method)
    left_out = [name for name, value in settings.items() if is_code(value)]
    walk = RunResult(setup).walk if left_out else None
    for name in list(left_out):
        chosen = walk.frames.states[0 if name == "start" else -1] if walk else None
        settings[name] = usual[name] if chosen is None else chosen.tolist()
        if chosen is not None:
            left_out.remove(name)
    if isinstance(methods := settings.get("methods"), dict):
        left_out = [name for name, method in methods.items() if is_code(method)]
        ours = {name: method for name, method in methods.items() if name not in left_out}
        settings["methods"] = ours or usual["methods"]
    return settings, left_out


def parse_scene(content: bytes | str, name: str) -> Setup:
    try:
        record = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is damaged, or not a scene: it is not JSON ({error}).") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise ValueError(f"{name} is not a milviz scene. Make one with explorer.save(path).")
    version = record.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"{name} was saved by a newer milviz (scene format {version}; this one reads up to "
            f"{VERSION}). Upgrade milviz to open it."
        )
    try:
        one_of("version", version, [VERSION])
        return _setup(record)
    except KeyError as error:
        raise ValueError(f"{name} is damaged: {error} is missing.") from None
    except (ValueError, TypeError, AttributeError, OverflowError, IndexError) as error:
        raise ValueError(f"{name} is damaged: {error}") from None


def _setup(record: dict[str, Any]) -> Setup:
    method = WALKTHROUGHS[one_of("method", record["method"], WALKTHROUGHS)]
    negative, positive = record["classes"]
    train, axes = _data(record["train"]), None
    if len(train.feature_names) == 2:
        x, y = map(_axis, record["axes"])
        axes = x, y
    frozen_view, test_bag = record.get("held"), record.get("test_bag")
    mappable = [name for name, method in ESTIMATORS.items() if method.map_parameter]
    setup = Setup(
        method=method,
        settings=checked_settings(method, dict(record["settings"])),
        train=train,
        unseen=None if record["unseen"] is None else _data(record["unseen"]),
        set_aside=tuple(whole_number("set_aside", at, minimum=0) for at in record["set_aside"]),
        toy_arguments=checked_toy_arguments(record["recipe"]),
        classes=(negative, positive),
        axes=axes,
        controls=checked_controls(method, record["controls"]),
        tasks=_tasks(record.get("tasks"), method),
        frame=str(record["frame"]),
        start_number=one_of("start_number", record["start_number"], range(10)),
        remark=str(record.get("remark", "")),
        positive_is_guess=flag("positive_is_guess", record.get("positive_is_guess", False)),
        frozen_view=frozen_view and _frozen_view(frozen_view, train),
        test_bag=None if test_bag is None else checked_data(([test_bag], [0]), "test_bag").bags[0],
        map_method=one_of("mapped", record.get("mapped", Setup.map_method), mappable),
        shows_map=flag("shows_map", record.get("shows_map", False)),
    )
    if not all(isinstance(label, str | int | float) for label in setup.classes):
        raise ValueError("classes must be two labels.")
    setup.train._positive = positive
    tested = [*(setup.unseen.bags if setup.unseen else ()), *([setup.test_bag] if test_bag else ())]
    if any(np.shape(bag)[1] != len(train.feature_names) for bag in tested):
        raise ValueError("all bags must have the same features.")
    return _upgraded(setup, record).checked()


def _tasks(record: Any, method: Method) -> TaskList | None:
    if record == GALLERY:
        return gallery_tasks(method)
    return checked_tasks(str(record["name"]), record["list"], method, "tasks") if record else None


def _upgraded(setup: Setup, record: dict[str, Any]) -> Setup:
    """A scene that names no `standardize` or `n_init` was saved when "auto" did not exist."""
    saved, is_wide = record["settings"], len(setup.train.feature_names) != 2
    if "standardize" not in saved and is_wide and has_unit_length(check_bags(setup.train)):
        setup = setup.with_settings(standardize=True)
    if "n_init" in setup.settings and "n_init" not in saved:
        setup = setup.with_settings(n_init=1)
    if setup.names_instances:
        n_bags = len(setup.train)
        fits = (len(setup.prepared().bags), n_bags, n_bags + len(setup.set_aside))
        if "positive_is_guess" not in record and len(saved["start"]) not in fits:
            remark = "The pinned prototypes belonged to a thinned sample, so they were let go."
            setup = replace(released(setup), remark=remark)
    return setup


def _frozen_view_record(frozen_view: FrozenView) -> list[Any]:
    frame, x, y, directions = frozen_view
    rest = [] if directions is None else [directions.tolist()]
    return [frame, _axis_record(x), _axis_record(y), *rest]


def _frozen_view(record: list[Any], train: BagData) -> FrozenView:
    frame, x, y, *rest = record
    shape, expected = (2, len(train.feature_names)), "held must end in two directions"
    directions = returned_numbers(rest[0], shape, expected) if rest else None
    return FrozenView(str(frame), _axis(x), _axis(y), directions)


def _axis_record(axis: Axis) -> dict[str, Any]:
    return {"from": axis.start, "to": axis.stop, "label": axis.label, "room": axis.room}


def _axis(record: dict[str, Any]) -> Axis:
    start, stop = float(record["from"]), float(record["to"])
    if not 0 < stop - start < math.inf:
        raise ValueError("an axis must run from a smaller number to a larger one.")
    return Axis(
        start, stop, str(record["label"]), room=one_of("room", record["room"], range(20, 200))
    )


def checked_toy_arguments(record: Any) -> dict[str, Any] | None:
    if record is None:
        return None
    if set(record) - {"n_noise", "marker"} != _TOY_ARGUMENTS:
        raise ValueError(f"recipe must have exactly {', '.join(sorted(_TOY_ARGUMENTS))}.")
    if one_of("recipe's scene", record["scene"], (*SCENES, *RULES)) in SCENES:
        share("recipe's witness_rate", record["witness_rate"])
    flag("recipe's marker", record.get("marker", False))
    positive_number("recipe's noise", record["noise"], or_zero=True)
    for name, minimum in [("n_bags", 2), ("bag_size", 1), ("random_state", 0)]:
        whole_number(f"recipe's {name}", record[name], minimum)
    whole_number("recipe's n_noise", record.get("n_noise", 0), minimum=0)
    return dict(record)


def data_record(data: BagData, by_name: Collection[str] = ()) -> dict[str, Any]:
    record = {
        "name": data.name,
        "feature_names": data.feature_names,
        "variance_share": data.variance_share,
        "bag_ids": data.bag_ids,
        "y": data.y.tolist(),
        "groups": None if data.groups is None else data.groups.tolist(),
        "instance_y": data.instance_y and [truth.tolist() for truth in data.instance_y],
    }
    if data._witness is not None:
        record["witness"] = data._witness
    if data._made_by is not None:
        record["made_by"] = data._made_by.record()
    if data._named in by_name:
        named = _named_set(data._named)
        record |= {"named": data._named, "bags": places_or_bags(data.bags, data.bag_ids, named)}
    else:
        record["bags"] = [bag.tolist() for bag in data.bags]
    if any(pictures := picture_records(data)):
        record["pictures"] = pictures
    if any(isinstance(origin, Passages) for origin in data.origins or ()):
        record["passages"] = [getattr(origin, "passages", ()) for origin in data.origins or ()]
    return record


def places_or_bags(bags: list[Any], ids: list[str], usual: BagData) -> list[Any]:
    """An untouched bag is written as its place in the `usual` data, which can be made again."""
    places, written = {bag_id: at for at, bag_id in enumerate(usual.bag_ids)}, []
    for bag, bag_id in zip(map(np.asarray, bags), ids, strict=True):
        place = places.pop(bag_id, None)
        twin = usual.bags[place or 0]
        is_same = bag.shape == twin.shape and np.allclose(bag, twin, rtol=0, atol=1e-12)
        written.append(place if place is not None and is_same else bag.tolist())
    return written


def _data(record: dict[str, Any]) -> BagData:
    bags, set_name = record["bags"], record.get("named")
    if set_name is not None:
        usual = dict(enumerate(_named_set(one_of("named", set_name, NAMES)).bags))
        bags = [usual.pop(bag) if isinstance(bag, int) else bag for bag in bags]
    named = {key: record[key] for key in ("instance_y", "bag_ids", "feature_names")}
    named |= {"name": str(record["name"]), "groups": record.get("groups")}
    data = BagData(bags, record["y"], **named)
    data._named, data._witness = set_name, record.get("witness")
    if "made_by" in record:
        data._made_by = Recipe(**record["made_by"])
    if record["variance_share"] is not None:
        data.variance_share = float(record["variance_share"])
    if "pictures" in record:
        data.origins = pictures_from(record["pictures"], data)
    if passages := record.get("passages"):
        data.origins = [Passages(tuple(map(str, own))) for own in passages]
    return checked_data(data)
