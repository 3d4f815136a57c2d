"""Explorers of bags with more than two features, and of more bags than are run on."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from milviz import explore, walkthroughs
from milviz.datasets import BagData, digit_bags, load, text_bags, toy
from milviz.session import Messenger, Session, link_text, parse_link
from tests.explore.student import Student
from tests.marks import layer, packed

MUSK = load("musk1")


@pytest.mark.parametrize("view", ["pca", "classifier", ["f3", 7]], ids=str)
@pytest.mark.parametrize("energy", [None, 0.9])
def test_a_dragged_point_follows_the_finger_and_the_others_stay(view, energy):
    student = Student(explore.vlad(MUSK, view=view, pca_energy=energy, frame="codebook"))
    before = layer(student.frame, "plane/pool").xy
    near = 0.05 * np.ptp(before)  # the rescaling is fitted again, with the moved instance
    student.drag("instance", 5, before[9], before[200])
    after = layer(student.frame, "plane/pool").xy
    assert_allclose(after, [*before[:5], before[200], *before[6:]], atol=near)
    centroids, view = student.explorer.state, student.explorer.walkthrough.data.view
    student.drag("centroid", 0, before[30])
    assert_allclose(layer(student.frame, "plane/centres").xy[0], before[30], atol=near / 5)
    step = student.explorer.state[0] - centroids[0]
    assert_allclose(step, np.linalg.pinv(view.matrix) @ view.place(step), atol=1e-9)


def test_a_drag_leaves_constant_pixels_alone():
    digits = digit_bags(n_bags=10)
    student = Student(explore.kmeans(digits))
    student.drag("instance", 0, (3, 3))
    is_constant = np.ptp(np.vstack(digits.bags), axis=0) == 0
    assert not np.vstack(student.explorer.data.bags)[:, is_constant].any()


def test_what_cannot_work_is_not_offered():
    student = Student(explore.fisher(toy(n_bags=8)))
    assert {"Draw", "View"} & set(student.tabs()) == {"Draw"}
    student.turn("noise features", 3)
    assert {"Draw", "View"} & set(student.tabs()) == {"View"}
    assert student.find("view")["value"] == "features"
    assert student.find("standardise")["value"] is True
    assert not {"width", "height"} & {one.id for one in student.frame.panels[0].layers}
    student.act("add")
    assert "only be drawn among 2-D bags" in student.message
    student.turn("up", 4)
    student.turn("across", 4)
    assert student.explorer.settings["view"] == [4, 0]
    student.turn("noise features", 0)
    assert "Draw" in set(student.tabs())
    assert not student.session.result.problem


def test_rescaling_is_the_estimator_s_and_lets_go_of_what_was_pinned():
    student = Student(explore.fisher(toy(n_bags=8)))
    student.turn("scene", "musk1")
    student.drag("mean", 0, (0, 0))
    student.turn("PCA energy", 0.9)
    student.turn("standardise", False)
    model, walk = (
        student.explorer.model,
        walkthroughs.fisher(MUSK, standardize=False, pca_energy=0.9),
    )
    assert (model.standardize, model.pca_energy) == (False, 0.9)
    assert_array_equal(student.explorer.state.means, walk.frames.states[-1].means)


def test_a_scene_file_and_a_link_hold_the_view_and_a_named_set_s_name(tmp_path):
    student = Student(explore.fisher(MUSK, pca_energy=0.9))
    student.turn("view", "classifier")
    student.drag("instance", 3, (1, 1))
    path, link = student.explorer.save(tmp_path / "a.json"), link_text(student.session.setup)
    train = json.loads(path.read_text(encoding="utf-8"))["train"]
    assert train["named"] == "musk1"
    assert [type(bag) for bag in train["bags"]] == [list] + [int] * 73
    assert len(link) < 12_000
    for opened in (explore.load(path), Messenger(Session(parse_link(link)), print)):
        assert packed([Student(opened).frame]) == packed([student.frame])
    assert_array_equal(np.vstack(explore.load(path).data.bags[1:]), np.vstack(MUSK.bags[1:]))


def test_noise_features_and_passages_come_back(tmp_path):
    student = Student(explore.milis(toy("needle", 8, n_noise=5), view=(3, 1)))
    assert len(link := link_text(student.session.setup)) < 1500
    assert Student(Messenger(Session(parse_link(link)), print)).picture == student.picture
    texts = text_bags(["cat\n\ndog", "cat\n\nfish"] * 2, [0, 1] * 2)
    opened = explore.load(explore.kmeans(texts).save(tmp_path / "a.json"))
    assert opened.data.origins[1].passages == ("cat", "fish")


def test_positions_mean_the_user_s_bags_though_a_sample_is_run():
    many = toy(n_bags=400, bag_size=2)
    for bag in (250, 350, 399):
        assert f"bag {bag}," in walkthroughs.density(many, bag=bag).frames[4].caption
    assert walkthroughs.milis(many, start=[1] * 400, max_iter=0).frames.states[-1].sum() == 400
    own, start = BagData(many.bags, many.y), np.arange(400) % 2
    walk = walkthroughs.milis(own, start=start, max_iter=0)
    assert_array_equal(walk.model.prototype_indices_, walk.train.y)

    student = Student(explore.density(many, bag=350))
    student.explorer.update(bag=251)
    assert student.find("bag")["value"] == student.explorer.settings["bag"] == 251
    shown = student.explorer.walkthrough.train.bag_ids
    student.act("click", handle="instance", key=2 * 290)
    assert student.explorer.settings["bag"] == int(shown[290])
    shown = student.explorer.walkthrough.train.bag_ids
    student.drag("instance", 2 * 280 + 1, (0, 0))
    assert_allclose(student.explorer.data.bags[int(shown[280])][1], (0, 0), atol=0.05)
    assert len(student.explorer.data) == 400
