"""Three methods' overviews of one test bag, recorded while one of its instances moves."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from milviz._types import Floats
from milviz.datasets import toy
from milviz.drawing import Frame, Frames, LazyFrame, Points, Segments, Texts, embed, equal_axes
from milviz.session import Setup, new_setup

_METHODS = {"miVLAD": "vlad", "miFV": "fisher", "MILIS": "milis"}
_WAY = "From the ordinary instances to the witnesses"
_GRIPS = ("width", "height")  # of a Gaussian, which cannot be dragged here
_N_PLACES, _N_STILL = 15, 5


@cache
def overviews() -> dict[str, str]:
    """Each method's player, with a frame for each place on the way to the witnesses."""
    data = toy("witness")
    instances, is_witness = np.vstack(data.bags), np.concatenate(data.witnesses or [])
    ordinary = instances[~is_witness]
    start, end = ordinary[ordinary[:, 0] < 0].mean(axis=0), instances[is_witness].mean(axis=0)
    path = np.linspace(start + np.array([0, 1]), end, _N_PLACES)
    still = toy("witness", random_state=1).bags[0][:_N_STILL]  # of a new, negative bag
    players = {}
    for name, walkthrough in _METHODS.items():
        setup = new_setup(walkthrough, data, None, None, {"unseen_bag": 0})
        draw = partial(_overview, setup, still, path)
        frames = [LazyFrame(_WAY, str(step), partial(draw, step)) for step in range(_N_PLACES)]
        players[name] = embed(Frames(frames), f"{name}, while one instance moves")
    return players


def _overview(setup: Setup, still: Floats, path: Floats, step: int) -> Frame:
    here = path[step : step + 1]
    frames = replace(setup, test_bag=np.vstack([still, here])).walkthrough().frames
    frame = frames[frames.position("overview")]
    plane, *others = frame.panels
    # The axes hold the whole path, so that they keep still under the reader's finger.
    labels = [plane.x.label, plane.y.label]
    x, y = equal_axes(np.vstack(setup.train.bags), plane.slot, labels, margin=0.05)
    layers = [
        Segments("rail", path[:1], path[-1:], dashed=True, colour="soft"),
        *(layer for layer in plane.layers if layer.id not in _GRIPS),
        Points("path", path, opacity=0),
        Points("halo", here, size=17, colour="ink", opacity=0.12),
        Points("grip", here, size=17, hollow=True),
        Texts("drag", here, "Drag me", dx=-8, dy=-26, anchor="end", bold=True, halo=True),
    ]
    return replace(frame, panels=[replace(plane, layers=layers, x=x, y=y), *others])
