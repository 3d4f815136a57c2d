"""A setup as a scene file, in JSON. docs/explorers.md describes the format."""

import json
import math
from typing import Any

from milviz._methods import WALKTHROUGHS
from milviz._parameters import one_of, positive_number, share, whole_number
from milviz.datasets import SCENES, BagData
from milviz.drawing import Axis
from milviz.session._outcome import Outcome
from milviz.session._scene_pictures import picture_records, pictures_from
from milviz.session._settings import checked_controls, checked_settings, defaults, is_code
from milviz.session._setup import Setup
from milviz.walkthroughs import plane_data

FORMAT, VERSION = "milviz-scene", 1
_RECIPE = {"scene", "n_bags", "bag_size", "witness_rate", "noise", "random_state"}


def scene_text(setup: Setup) -> tuple[str, str]:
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
        "recipe": None if not setup.recipe or is_code(setup.recipe["scene"]) else setup.recipe,
        "classes": setup.classes,
        "axes": list(map(_axis_record, setup.axes)),
        "train": data_record(setup.train),
        "unseen": None if setup.unseen is None else data_record(setup.unseen),
        "set_aside": setup.set_aside,
        "remark": setup.remark,
        "held": setup.held and [setup.held[0], *map(_axis_record, setup.held[1:])],
        "test_bag": None if setup.test_bag is None else setup.test_bag.tolist(),
    }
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
    walk = Outcome(setup).walk if left_out else None
    for name in list(left_out):
        chosen = walk.frames.states[0 if name == "start" else -1] if walk else None
        settings[name] = usual[name] if chosen is None else chosen.tolist()
        if chosen is not None:
            left_out.remove(name)
    if isinstance(methods := settings.get("methods"), dict):
        left_out = [name for name, method in methods.items() if is_code(method)]
        settings["methods"] = {n: m for n, m in methods.items() if n not in left_out} or usual[
            "methods"
        ]
    if settings.get("codebook") == "kmeans":
        del settings["codebook"]  # so that an earlier milviz can open the file too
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
    x, y = map(_axis, record["axes"])
    held, test_bag = record.get("held"), record.get("test_bag")
    setup = Setup(
        method,
        checked_settings(method, dict(record["settings"])),
        _data(record["train"]),
        None if record["unseen"] is None else _data(record["unseen"]),
        tuple(whole_number("set_aside", at, minimum=0) for at in record["set_aside"]),
        checked_recipe(record["recipe"]),
        (negative, positive),
        (x, y),
        checked_controls(method, record["controls"]),
        str(record["frame"]),
        one_of("start_number", record["start_number"], range(10)),
        remark=str(record.get("remark", "")),
        held=held and (str(held[0]), _axis(held[1]), _axis(held[2])),
        test_bag=None if test_bag is None else plane_data(([test_bag], [0]), "test_bag").bags[0],
    )
    if not all(isinstance(label, str | int | float) for label in setup.classes):
        raise ValueError("classes must be two labels.")
    setup.train._positive = positive
    return setup.with_settings(bag=setup.plotted().focus_index)


def _axis_record(axis: Axis) -> dict[str, Any]:
    return {"from": axis.start, "to": axis.stop, "label": axis.label, "room": axis.room}


def _axis(record: dict[str, Any]) -> Axis:
    start, stop = float(record["from"]), float(record["to"])
    if not 0 < stop - start < math.inf:
        raise ValueError("an axis must run from a smaller number to a larger one.")
    return Axis(
        start, stop, str(record["label"]), room=one_of("room", record["room"], range(20, 200))
    )


def checked_recipe(record: Any) -> dict[str, Any] | None:
    if record is None:
        return None
    if set(record) != _RECIPE:
        raise ValueError(f"recipe must have exactly {', '.join(sorted(_RECIPE))}.")
    one_of("recipe's scene", record["scene"], SCENES)
    share("recipe's witness_rate", record["witness_rate"])
    positive_number("recipe's noise", record["noise"], or_zero=True)
    for name, minimum in [("n_bags", 2), ("bag_size", 1), ("random_state", 0)]:
        whole_number(f"recipe's {name}", record[name], minimum)
    return dict(record)


def data_record(data: BagData) -> dict[str, Any]:
    return {
        "name": data.name,
        "feature_names": data.feature_names,
        "variance_share": data.variance_share,
        "bag_ids": data.bag_ids,
        "y": data.y.tolist(),
        "groups": None if data.groups is None else data.groups.tolist(),
        "instance_y": data.instance_y and [truth.tolist() for truth in data.instance_y],
        "bags": [bag.tolist() for bag in data.bags],
        **({"pictures": pictures} if any(pictures := picture_records(data)) else {}),
    }


def _data(record: dict[str, Any]) -> BagData:
    named = {key: record[key] for key in ("instance_y", "bag_ids", "feature_names")}
    named |= {"name": str(record["name"]), "groups": record.get("groups")}
    data = BagData(record["bags"], record["y"], **named)
    if record["variance_share"] is not None:
        data.variance_share = float(record["variance_share"])
    if "pictures" in record:
        data.origins = pictures_from(record["pictures"], data)
    return plane_data(data)
