"""Read frames back, as a picture would show them."""

from milviz.drawing._packing import Packer, to_json
from milviz.walkthroughs import WALKTHROUGHS

NAMES = tuple(name for name, method in WALKTHROUGHS.items() if method.estimator)


def frame_named(walk, name):
    return walk.frames[walk.frames.names.index(name)]


def layer(frame, path):
    """The layer "panel/layer"."""
    panel_id, layer_id = path.split("/")
    (panel,) = (panel for panel in frame.panels if panel.id == panel_id)
    (found,) = (layer for layer in panel.layers if layer.id == layer_id)
    return found


def packed(frames):
    """What the player would be sent; raises on a NaN or an infinity."""
    return to_json(Packer().pack(frames))


def as_numbers(texts):
    return [float(text.replace("−", "-")) for text in texts]


def last(steps):
    return list(steps)[-1]
