"""Each method's `train` and `decide`, with the steps that `steps.toml` finds in them."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path

from milviz.drawing import Listing

STEPS = tomllib.loads(Path(__file__).with_name("steps.toml").read_text(encoding="utf-8"))


@cache
def listing_for(walkthrough: str) -> Listing | None:
    for name, method in STEPS.items():
        if walkthrough in method["walkthroughs"]:
            module = import_module(f"milviz.maths.{name}")
            steps = {module.train: method["train"], module.decide: method["decide"]}
            return Listing(method["title"], steps)
    return None
