"""The engine stands alone, and its pictures agree with the estimators."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from milviz import walkthroughs
from milviz.datasets import SCENES, BagData, toy
from tests.marks import frame_named, layer

ALONE = """
import sys

class OnlyTheEngine:
    def find_spec(self, name, path, target=None):
        ours = {"milviz", "tests", "numpy", "contourpy", "latex2mathml"}
        if name.partition(".")[0] not in ours | sys.stdlib_module_names:
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyTheEngine())
assert not {"scipy", "sklearn", "pandas", "matplotlib", "ipywidgets", "anywidget"} & {*sys.modules}

from milviz import datasets, walkthroughs
from milviz.walkthroughs import WALKTHROUGHS
from milviz.session import Messenger, Session, new_setup, parse_scene, scene_text
from tests.explore.student import Student
from tests.marks import NAMES, packed

NAMES = [name for name in NAMES if WALKTHROUGHS[name].is_live]
for name in NAMES:
    assert packed(getattr(walkthroughs, name)().frames)
for name in (*NAMES, "compare"):
    setup = new_setup(name, datasets.toy("ring", 8), None, None, {})
    student = Student(Messenger(Session(setup), print))
    student.drag("instance", 3, (1, 1))
    student.turn("scene", "needle")
    student.press("Undo")
    student.press("Save the scene")
    student.pause()
    assert abs(student.session.setup.train.bags[0][3] - 1).max() < 0.1
    assert not any(m.get("news") for m in student.received) and not student.session.result.problem
    print(name)

sys.platform = "emscripten"  # as in a page, where explore needs no widgets
from milviz import course
from milviz.live._cell import run

earlier = []
for name in course.EXERCISES:
    earlier.append(course.solution(name).text)
    assert run(f"course.check({name})", earlier).value, name

smears = datasets.smears(6)
for name in ("bags", "vlad", "milis", "attention"):
    scene = scene_text(new_setup(name, smears, None, None, {}))[0]
    assert "data:image/png" in packed(parse_scene(scene, name).walkthrough().frames)
assert new_setup("compare", None, None, None, {"methods": ["AttentionMIL"]})
"""


@pytest.mark.slow
def test_it_needs_only_numpy_contourpy_and_latex2mathml():
    printed = subprocess.check_output([sys.executable, "-c", ALONE], text=True)
    assert printed.split()[-1] == "compare"


ODDITIES = {
    "a constant feature": lambda bag: bag * [1, 0],
    "constant but for rounding": lambda bag: np.c_[
        np.resize([0.3, 0.1 + 0.2], len(bag)), bag[:, 1]
    ],
    "one point": lambda bag: 0 * bag + 1,
    "whole numbers": lambda bag: bag.round().astype(int),
    "single precision": lambda bag: bag.astype(np.float32),
    "lone instances": lambda bag: bag[:1],
    "repeated instances": lambda bag: np.repeat(bag[:2], 3, axis=0),
    "on a slanted line": lambda bag: bag[:, [0, 0]],
    "far away": lambda bag: bag + 1e6,
    "tiny": lambda bag: bag * 1e-7,
    "mixed units": lambda bag: bag * [1e4, 1e-2],
}


@pytest.mark.parametrize(
    "name", ["vlad", "fisher", "milis", "representatives", "attention", "encoder"]
)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(SCENES),
    st.integers(0, 999),
    st.lists(st.sampled_from(list(ODDITIES)), max_size=2),
    st.sampled_from([(0, 1), ("ill", "well"), (2.5, -1.0)]),
    st.sampled_from([0.01, 1, 100]),
)
@pytest.mark.slow
def test_a_picture_agrees_with_its_model_and_a_fresh_fit(name, scene, seed, oddities, labels, C):
    def odd(data, changes):
        bags = data.bags
        for change in changes:
            bags = list(map(ODDITIES[change], bags))
        return BagData(bags, np.array(labels)[data.y])

    train = odd(toy(scene, 10, random_state=seed), oddities)
    unseen = odd(toy(scene, 20, random_state=seed + 1), oddities[1:])  # odd in fewer ways
    walk = getattr(walkthroughs, name)(train, C=C, unseen=unseen)
    drawn = layer(frame_named(walk, "accuracy"), "space/unseen").xy[:, 0]
    for model in (walk.model, clone(walk.model).fit(train.bags, train.y)):
        assert_array_equal(walk.predictions, model.predict(unseen.bags))
        assert walk.accuracy == np.mean(model.predict(unseen.bags) == unseen.y)
        sign = 1 if model.positive_ == model.classes_[1] else -1  # pictures favour `positive_`
        assert_allclose(sign * drawn, model.decision_function(unseen.bags), rtol=1e-5, atol=1e-5)


def test_a_feature_that_was_constant_is_ignored_and_a_note_says_so():
    scene = toy("witness")
    flat = BagData([bag * [1, 0] for bag in scene.bags], scene.y)
    walk = walkthroughs.milis(flat, unseen=toy("witness", 100, random_state=5))
    assert walk.accuracy == walk.model.score(walk.unseen.bags, walk.unseen.y) > 0.85
    assert "x2 is constant in training" in walk.frames[-1].note
