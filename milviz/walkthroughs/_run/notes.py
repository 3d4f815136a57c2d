"""The line under every frame."""

import numpy as np

from milviz._words import count, shortened
from milviz.bags import most_folds
from milviz.walkthroughs._run.close_up import MOST_IN_A_BAG
from milviz.walkthroughs._run.prepared import PreparedBags

_RULES = {
    "both": "No single witness: a positive bag holds both an A and a B.",
    "count": "No single witness: a positive bag holds three or more of A.",
    "absence": "No witness: a positive bag holds no A.",
}


def note_on(data: PreparedBags) -> str:
    """What the reader must know about every frame."""
    notes = [_RULES[data.rule]] if data.rule else []
    if data.has_marker:
        moved = ", but in the positive test bags" if "move_marker" in data.shifts else ""
        notes.append(f"A marker lies in the negative training bags{moved}.")
    if factor := data.shifts.get("size_factor"):
        notes.append(f"Test bags are {factor:g} times as large.")
    if most := data.shifts.get("most_witnesses"):
        notes.append(f"Test bags keep at most {most} of their witnesses.")
    if data.train.variance_share is not None:
        notes.append(f"A 2-D projection with {data.train.variance_share:.0%} of the variance.")
    if len(data.classes) > 2 or data.positive_label != 1:
        rest = ", against the rest" if len(data.classes) > 2 else ""
        notes.append(f"Positive means class {shortened(data.positive_label)}{rest}.")
    notes += f"{data.given.remark} {data.sample.note}".split()
    if data.is_flat and data.unseen is not None:
        for name in np.compress(data.rescaling.scale == 0, data.train.feature_names):
            notes.append(f"{shortened(name, 40)} is constant in training, so it is ignored.")
    if data.given.set_aside:
        notes.append(f"Set aside for testing: {count(len(data.given.set_aside), 'bag')}.")
    notes.append(_about_testing(data))
    has_centres = data.method.landmarks and not data.method.landmarks.are_instances
    if len(data.pool) < len(data.points) and has_centres:
        notes.append(f"The centres are learnt from {len(data.pool):,} of the instances.")
    if len(data.drawn) < len(data.points):
        notes.append(f"{len(data.drawn)} of {count(len(data.points), 'instance')} are drawn.")
    if len(data.listed) < len(data.bags) or data.bags.sizes.max() > MOST_IN_A_BAG:
        notes.append("Long lists are thinned.")
    return " ".join(filter(None, notes))


def _about_testing(data: PreparedBags) -> str:
    train, unseen = data.given.train, data.unseen
    if train.groups is None or not data.method.classifies:
        return ""
    if unseen is None and most_folds(train.y == data.positive_label, train.groups) < 2:
        return "No accuracy is shown: one group holds a whole class, and is never split."
    if unseen is None or unseen.groups is None:
        return ""
    shared = set(train.groups.tolist()) & set(unseen.groups.tolist())
    return f"The unseen bags share {count(len(shared), 'group')} with training." if shared else ""
