"""Each method's `train` and `decide`, with the steps that `steps.toml` finds in them."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from milviz.drawing import Listing
from milviz.walkthroughs._run.method import Method

STEPS = tomllib.loads(Path(__file__).with_name("steps.toml").read_text(encoding="utf-8"))


def listing_for(method: Method, settings: dict[str, Any]) -> Listing | None:
    """None also where the user's own rule has taken the place of a step."""
    is_replaced = method.landmarks and method.landmarks.are_given(settings)
    return None if is_replaced else _listing(method.walkthrough)


@cache
def _listing(walkthrough: str) -> Listing | None:
    for name, method in STEPS.items():
        if walkthrough in method["walkthroughs"]:
            module = import_module(f"milviz.maths.{name}")
            steps = {module.train: method["train"], module.decide: method["decide"]}
            return Listing(method["title"], steps)
    return None
