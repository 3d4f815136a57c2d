"""A setup as the end of a web address: its scene file, less its toy scene, compressed."""

import base64
import json
import zlib
from typing import Any

from milviz.datasets import BagData, toy
from milviz.session._scene_file import (
    checked_toy_arguments,
    data_record,
    parse_scene,
    places_or_bags,
    scene_text,
)
from milviz.session._setup import Setup
from milviz.session._tasks import GALLERY
from milviz.walkthroughs import fresh_bags

_MOST_LETTERS, _MOST_BYTES, _MOST_INSTANCES = 100_000, 2_000_000, 20_000


class _TooLarge(ValueError):
    def __str__(self) -> str:
        return "This scene is too large for a link. Send it as a file: Share, Save the scene."


def link_text(setup: Setup) -> str:
    _check_size(record := json.loads(scene_text(setup)[0]) | {"controls": None})
    if record.get("tasks") != GALLERY:  # a lesson's tasks stay with the lesson
        record.pop("tasks", None)
    for key, drawn in _drawn_by(record["recipe"]).items():
        if own := record[key]:
            usual = data_record(drawn)
            own["bags"] = places_or_bags(own["bags"], own["bag_ids"], drawn)
            record[key] = {name: value for name, value in own.items() if value != usual.get(name)}
    content = json.dumps(record, separators=(",", ":")).encode()
    text = base64.urlsafe_b64encode(zlib.compress(content, 9)).decode().rstrip("=")
    if len(text) > _MOST_LETTERS or len(content) > _MOST_BYTES:
        raise _TooLarge
    return text


def parse_link(text: str) -> Setup:
    damaged = "This link is damaged. Was it cut short when it was copied? Ask for it again."
    try:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), _MOST_BYTES)
        if len(text) > _MOST_LETTERS or unpacker.unconsumed_tail:
            raise _TooLarge
        record = json.loads(content if unpacker.eof else b"")  # only the end has the checksum
        for key, drawn in _drawn_by(record["recipe"]).items():
            if own := record[key]:
                usual = data_record(drawn)
                bags = [usual["bags"][bag] if isinstance(bag, int) else bag for bag in own["bags"]]
                record[key] = usual | own | {"bags": bags}
        _check_size(record)
    except _TooLarge:
        raise
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, zlib.error):
        raise ValueError(damaged) from None
    return parse_scene(json.dumps(record), "This link")


def _check_size(record: dict[str, Any]) -> None:
    for data in filter(None, (record["train"], record["unseen"])):
        if sum(len(bag) for bag in data["bags"] if not isinstance(bag, int)) > _MOST_INSTANCES:
            raise _TooLarge


def _drawn_by(record: Any) -> dict[str, BagData]:
    if (toy_arguments := checked_toy_arguments(record)) is None:
        return {}
    n_instances = max(toy_arguments["n_bags"], 100) * toy_arguments["bag_size"]
    if n_instances > _MOST_INSTANCES or n_instances * toy_arguments.get("n_noise", 0) > _MOST_BYTES:
        raise _TooLarge
    return {"train": toy(**toy_arguments), "unseen": fresh_bags(toy_arguments)}
