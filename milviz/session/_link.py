"""A setup as the end of a web address: its scene file, less what its recipe gives, compressed."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from milviz.datasets import toy
from milviz.session._scene_file import checked_recipe, data_record, parse_scene, scene_text
from milviz.session._setup import Setup
from milviz.walkthroughs import fresh_bags

_MOST_LETTERS, _MOST_BYTES, _MOST_INSTANCES = 100_000, 2_000_000, 20_000


class _TooLarge(ValueError):
    def __str__(self) -> str:
        return "This scene is too large for a link. Pass it on as a file: Share, Save the scene."


def link_text(setup: Setup) -> str:
    _check_size(record := json.loads(scene_text(setup)[0]) | {"controls": None})
    for key, usual in _drawn_by(record["recipe"]).items():
        if own := record[key]:
            places = {bag_id: at for at, bag_id in enumerate(usual["bag_ids"])}
            for at, bag in enumerate(own["bags"]):  # an untouched bag is written as its place
                twin = usual["bags"][place := places.get(own["bag_ids"][at], 0)]
                if len(bag) == len(twin) and np.allclose(bag, twin, rtol=0, atol=1e-12):
                    own["bags"][at] = place
            record[key] = {name: value for name, value in own.items() if value != usual[name]}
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
        for key, usual in _drawn_by(record["recipe"]).items():
            if own := record[key]:
                bags = [usual["bags"][bag] if isinstance(bag, int) else bag for bag in own["bags"]]
                record[key] = usual | own | {"bags": bags}
        _check_size(record)
    except _TooLarge:
        raise
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, zlib.error):
        raise ValueError(damaged) from None
    return parse_scene(json.dumps(record), "This link")


def _check_size(record: dict[str, Any]) -> None:
    sets = filter(None, (record["train"], record["unseen"]))
    if any(sum(map(len, data["bags"])) > _MOST_INSTANCES for data in sets):
        raise _TooLarge


def _drawn_by(record: Any) -> dict[str, dict[str, Any]]:
    if (recipe := checked_recipe(record)) is None:
        return {}
    if max(recipe["n_bags"], 100) * recipe["bag_size"] > _MOST_INSTANCES:
        raise _TooLarge
    return {"train": data_record(toy(**recipe)), "unseen": data_record(fresh_bags(recipe))}
