"""A scene at the end of a web address."""

import base64
import json
import zlib

import numpy as np
import pytest

from milviz import explore
from milviz.datasets import BagData, toy
from milviz.session import Messenger, Session, link_text, new_setup, parse_link, scene_text
from tests.explore.student import WITH_BAGS_TO_EDIT, Student


def edited(text, **changes):
    record = json.loads(zlib.decompress(base64.urlsafe_b64decode(text + "==")))
    for name, change in changes.items():
        record[name] = record[name] | change if isinstance(change, dict) else change
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(record).encode())).decode()


@pytest.mark.parametrize("name", WITH_BAGS_TO_EDIT)
@pytest.mark.slow
def test_a_short_link_reopens_the_same_scene(name):
    student = Student(getattr(explore, name)())
    student.press("delete")
    student.drag("instance", 3, (1, 1))
    student.go_to(0)
    text = link_text(student.session.setup)
    assert len(text) < 1600
    assert scene_text(parse_link(text)) == scene_text(student.session.setup)
    assert Student(Messenger(Session(parse_link(text)), print)).frame.name == student.frame.name


def test_every_cut_or_slip_is_called_damage():
    text = link_text(new_setup("vlad", None, None, None, {}))
    slips = (text[:at] + "AB"[text[at] == "A"] + text[at + 1 :] for at in range(9, 600, 37))
    for broken in [*(text[:at] for at in range(0, len(text) - 1, 23)), *slips, "ü", "%3Cb%3E"]:
        with pytest.raises(ValueError, match="link is damaged"):
            parse_link(broken)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"recipe": {"n_bags": 10**9}}, "too large"),
        ({"train": {"bags": [0] * 5000}}, "too large"),
        ({"recipe": None, "train": {"bags": [[[0, 0]] * 30_000]}}, "too large"),
        ({"remark": " " * 3_000_000}, "too large"),
        ({"recipe": {"scene": "os.system"}}, "damaged"),
        ({"settings": {"codebook": "print(1)"}}, "damaged"),
        ({"version": 2}, "newer milviz"),
    ],
)
def test_an_oversized_or_foreign_link_is_refused(changes, words):
    with pytest.raises(ValueError, match=words):
        parse_link(edited(link_text(new_setup("vlad", None, None, None, {})), **changes))


def test_a_scene_too_large_for_a_link_points_to_the_file():
    large = BagData(np.random.default_rng(0).normal(size=(40, 300, 2)), toy().y)
    with pytest.raises(ValueError, match="Save the scene"):
        link_text(new_setup("bags", large, None, None, {}))
