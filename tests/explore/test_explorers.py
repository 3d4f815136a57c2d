import gc
import weakref

import ipywidgets
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import PredefinedSplit, cross_val_score

import milviz
from milviz import explore, maths
from milviz.datasets import BagData, toy
from milviz.drawing._packing import to_json
from milviz.session import link_text, parse_link
from tests.explore.student import Student
from tests.marks import NAMES, layer

PIXEL = 0.03


@pytest.mark.parametrize("name", [*NAMES, "compare"])
@pytest.mark.slow
def test_each_is_a_widget_whose_every_control_shows_its_effect_and_can_be_undone(name):
    explorer = getattr(explore, name)(toy(n_bags=12))
    assert isinstance(explorer, ipywidgets.Widget)
    student = Student(explorer)
    for control in student.session.setup.method.controls.keys() - {"map", "draw", "share", "view"}:
        if control == "move_marker":
            student.turn("marker", True)
        found, before = student.find(control), student.picture
        values = [value for value, _ in found["options"] if value != found["value"]]
        values = values[:1] if control in ("scene", "pca_energy") else values
        student.turn(control, values[:1] if found["kind"] == "toggles" else values[-1])
        assert student.picture != before or len(student.received[-1]["frames"]) > 1, control
        assert explorer.walkthrough.frames[-1].caption
        student.press("Undo")
        assert student.picture == before, control
        if control == "move_marker":
            student.press("Undo")
    if name != "compare":
        before = student.picture
        bag = explorer.settings["bag"] if name == "evidence" else 4
        student.act("click", handle="instance", key=12 * bag)
        assert student.picture != before
    student.press("Reset")
    assert explorer.settings == student.session.first.settings
    assert_array_equal(explorer.data.bags, toy(n_bags=12).bags)


def test_one_slide_is_one_step_and_undo_goes_back_to_its_frame():
    student = Student(explore.vlad(frame="assign-1"))
    before = student.picture
    for kind, k in [("slide", 3), ("slide", 4), ("turn", 4)]:
        student.turn("K", k, kind)
    student.go_to("margin")
    student.press("Undo")
    assert (student.picture, student.frame.name) == (before, "assign-1")
    assert not student.find("Undo")["value"]


def test_the_view_stands_still_during_a_drag_and_then_makes_room():
    student = Student(explore.vlad())
    view, keys = student.frame.panels[0].y, layer(student.frame, "plane/spotlight").key
    student.act("drag", (-3, view.stop), "instance", keys[0])
    assert student.frame.panels[0].y == view
    student.act("drop", (-3, view.stop), "instance", keys[0])
    assert student.frame.panels[0].y.stop > view.stop


def test_a_centroid_that_comes_from_the_instances_moves_none_of_them():
    student = Student(explore.representatives(frame="codebook"))
    student.drag(layer(student.frame, "plane/centres").handle, 0, (1, 1))
    assert "come from the instances" in student.message
    assert_array_equal(student.explorer.data.bags, toy().bags)


def test_while_drawing_all_bags_are_plain_and_stay_in_view():
    student = Student(explore.vlad())
    student.take("move-bag")
    plane = student.frame.panels[0]
    student.drag("instance", 0, (plane.x.stop, plane.y.stop))
    pool = layer(student.frame, "plane/pool")
    assert set(pool.colour) == {"positive", "negative"}
    assert pool.opacity > 0.8
    assert np.all(pool.xy < [plane.x.stop, plane.y.stop])


@pytest.mark.parametrize("name", ["bags", "vlad", "fisher", "milis", "compare"])
@pytest.mark.slow
def test_a_drawn_test_bag_gets_the_model_s_verdict_and_is_not_learnt_from(name, tmp_path):
    student, bag = Student(getattr(explore, name)(toy())), [(-2, 0), (0, 3.5)]
    student.take("test")
    for at in bag:
        student.act("click", at)
    assert_allclose(
        layer(student.frame, f"{student.frame.panels[0].id}/test-bag").xy, bag, atol=0.1
    )
    assert student.message.startswith("Your test bag is called positive")
    assert_array_equal(student.explorer.data.bags, toy().bags)
    again = Student(explore.load(student.explorer.save(tmp_path / "scene.json")))
    assert again.message == student.message


def test_a_teacher_chooses_the_controls():
    controls = Student(explore.vlad(controls=["n_clusters", "seed"])).controls
    assert list(controls) == ["tab", "resume", "undo", "reset", "n_clusters", "seed"]
    assert controls["tab"]["options"] == []
    with pytest.raises(ValueError, match=r"n_clusters.*'beta'"):
        explore.vlad(controls=["beta"])
    with pytest.raises(ValueError, match=r"setting.*'K'"):
        explore.vlad(K=3)


def test_a_change_keeps_the_phase_and_shows_the_new_accuracy():
    student = Student(explore.vlad(toy("witness"), frame="root"))
    student.turn("n_clusters", 3)
    assert student.frame.name == "root"
    accuracy = milviz.walkthroughs.vlad(toy("witness"), 3).accuracy
    assert student.received[-1]["status"] == [f"{accuracy:.0%}", "held-out accuracy"]
    student.turn("root", False)
    assert student.frame.phase == "Normalise"
    student = Student(explore.fisher(frame="pull-sigma"))
    student.turn("blocks", ["w", "mu"])
    assert student.frame.name == "pull-mu"


def test_a_dragged_centroid_is_pinned_until_the_fit_resumes():
    student = Student(explore.vlad())
    explorer, fitted = student.explorer, student.explorer.state
    student.drag("centroid", 0, (-2, 1), (-1, 1.5))
    assert_allclose(explorer.state, [(-1, 1.5), fitted[1]], atol=PIXEL)
    assert_array_equal(explorer.model.encoder_.centroids_, explorer.state)
    student.turn("C", 10.0)
    student.drag("instance", 0, (0, 0))
    assert_allclose(explorer.state[0], (-1, 1.5), atol=PIXEL)
    student.press("Undo")
    student.press("Resume the fit")
    assert_allclose(explorer.state, fitted, atol=0.05)


def test_a_drag_draws_and_sends_one_frame_and_only_what_changed():
    student = Student(explore.vlad())
    first = len(to_json(student.received[0]))
    student.act("drag", (-2, 1), "centroid", 0)
    student.received.clear()
    student.act("drag", (-2, 1.2), "centroid", 0)
    (shown,) = student.received
    assert len(shown["frames"]) == len(student.explorer.walkthrough.frames._drawn) == 1
    assert len(to_json(shown)) < first / 3
    bag = student.explorer.data.bags[student.explorer.settings["bag"]]
    vector = maths.vlad_vector(bag, student.explorer.state)
    assert_allclose(layer(student.frame, "vector/bars").to[:, 0], vector)


def test_a_gaussian_s_centre_and_widths_can_be_dragged():
    student = Student(explore.fisher())
    student.drag("mean", 1, (1, 1))
    student.drag("width", 1, (4, 0))
    student.drag("height", 1, (0, 2))
    _, means, variances = student.explorer.state
    assert_allclose([means[1], np.sqrt(variances[1])], [(1, 1), (1.5, 0.5)], atol=PIXEL)
    assert_array_equal(student.explorer.model.encoder_.variances_, variances)


def test_dragging_the_unseen_bag_changes_its_score_and_not_the_data():
    student = Student(explore.vlad(frame="prediction"))
    before = layer(student.frame, "space/new").xy[0, 0]
    student.drag("instance", layer(student.frame, "plane/spotlight").key[0], (-5, 3))
    assert layer(student.frame, "space/new").xy[0, 0] != pytest.approx(before)
    assert_array_equal(student.explorer.data.bags, toy("between").bags)


def test_a_click_chooses_a_bag_or_in_milis_a_prototype():
    student = Student(explore.vlad())
    student.act("click", handle="instance", key=12 * 7 + 3)
    assert student.find("bag")["value"] == 7
    student.say(type="click", link="i9 b4", side=1, x=50, y=50, player=1)
    assert student.explorer.settings["bag"] == 4

    student = Student(explore.milis())
    ordinary = int(student.explorer.data.instance_y[7].argmin())
    student.act("click", handle="instance", key=12 * 7 + ordinary)
    model = student.explorer.model
    assert model.prototype_indices_[7] == ordinary
    assert f"to {model.objective_history_[-1]:.4f}" in student.message


def test_drawing_bags_from_a_blank_sheet():
    student = Student(explore.vlad())
    student.press("Blank sheet")
    for tool, y in [("positive", 2), ("negative", -2)]:
        student.take(tool)
        student.act("click", (0, y))
        student.act("click", (1, y))
    data = student.explorer.data
    assert (data.y.tolist(), [len(bag) for bag in data.bags]) == ([0, 1, 1, 0], [1, 1, 2, 2])
    assert student.status[1] == "cross-validated"
    student.take("move-bag")
    student.drag("instance", 4, (2, -1))
    assert_allclose(student.explorer.data.bags[3], [(2, -1), (3, -1)], atol=2 * PIXEL)
    student.take("erase")
    student.act("click", handle="instance", key=2)
    student.press("flip")
    assert student.explorer.data.y.tolist() == [0, 1, 1, 1]
    student.press("delete")
    assert [len(bag) for bag in student.explorer.data.bags] == [1, 1, 1]
    for _ in range(4):
        student.press("Undo")
    assert all(map(np.array_equal, student.explorer.data.bags, data.bags))
    assert len(milviz.MiVLAD().fit(data.bags, data.y).predict(data.bags)) == 4


def test_own_data_comes_back_whole_and_the_caller_s_copy_is_untouched():
    scene = toy(n_bags=20)
    mine = BagData(scene.bags, np.array(["no", "yes"])[scene.y])
    student = Student(explore.fisher(mine))
    assert_array_equal(student.explorer.data.bags, mine.bags)
    assert student.explorer.data.y.tolist() == mine.y.tolist()
    student.drag("instance", 0, (1, 1))
    assert_array_equal(mine.bags, scene.bags)
    student.turn("scene", "ring")
    student.press("Undo")
    assert_allclose(student.explorer.data.bags[0][0], (1, 1), atol=PIXEL)


@pytest.mark.slow
def test_compare_fits_each_method_and_maps_accuracy():
    student = Student(explore.compare(toy("ring", 12)))
    student.turn("methods", ["miVLAD", "miFV", "MILIS", "MILES"])
    models, unseen = student.explorer.model, student.explorer.walkthrough.unseen
    scores = [100 * model.score(unseen.bags, unseen.y) for model in models.values()]
    assert isinstance(models["MILES"], milviz.baselines.MILES)
    assert_allclose(layer(student.frame, "accuracy/bars").to[:, 0], scores)
    student.turn("tab", "Accuracy map")
    student.turn("map_method", "miFV")
    bags, y = student.explorer.data.bags, student.explorer.data.y
    folds = PredefinedSplit((np.arange(12) // 2 + 1) % 3)
    score = cross_val_score(
        milviz.MiFV(2, C=10, standardize=False, random_state=0), bags, y, cv=folds
    )
    cells = layer(student.frame, "map/scores")
    assert cells.text[cells.xy.tolist().index([1, 3])] == f"{score.mean():.0%}"


def test_every_baseline_can_join_the_comparison():
    explorer = explore.compare(toy(n_bags=8, bag_size=5), methods=milviz.evaluation.METHODS)
    assert [frame.name for frame in explorer.walkthrough.frames[1:]] == list(explorer.model)
    assert len(explorer.model) == 13


@pytest.mark.parametrize("name", ["fisher", "compare"])
def test_closing_frees_every_widget_and_keeps_the_data(name):
    # ipywidgets 7, which Colab has, keeps them in the class.
    registry = getattr(ipywidgets.widgets.widget, "_instances", None)
    registry = ipywidgets.Widget.widgets if registry is None else registry
    before = set(registry)
    explorer = getattr(explore, name)(toy(n_bags=6))
    run = weakref.ref(explorer.walkthrough)
    explorer.close()
    gc.collect()
    assert set(registry) == before
    assert run() is None
    assert len(explorer.data) == 6


@pytest.mark.parametrize("name", NAMES)
def test_each_has_a_fitted_model_with_what_is_on_show(name):
    explorer = getattr(explore, name)(toy(n_bags=8))
    model, walk = explorer.model, explorer.walkthrough
    assert len(model.predict(walk.train.bags)) == 8
    if name == "kmeans":
        assert_array_equal(model.encoder_.centroids_, explorer.state)
    if walk.predictions is not None:
        assert_array_equal(model.predict(walk.unseen.bags), walk.predictions)


@pytest.mark.slow
def test_the_accuracy_map_s_method_is_part_of_the_scene(tmp_path):
    student = Student(explore.compare(toy(n_bags=6, bag_size=3)))
    student.turn("K", 3)
    student.turn("tab", "Accuracy map")
    student.turn("map_method", "MILIS")
    student.press("Undo")
    assert student.find("map_method")["value"] == "miVLAD"
    assert student.explorer.settings["n_clusters"] == 3
    student.turn("map_method", "miFV")
    student.turn("tab", "Share")
    assert "accuracy of miFV" in student.explorer.export(tmp_path / "a.html").read_text("utf-8")
    path, link = student.explorer.save(tmp_path / "a.json"), link_text(student.session.setup)
    for opened in (explore.load(path), explore.Explorer(parse_link(link))):
        assert Student(opened).frame.caption == student.frame.caption
    student.press("Reset")
    assert (student.frame.name, student.session.setup.map_method) == ("overview", "miVLAD")


def test_a_control_that_cannot_have_its_way_says_why():
    student = Student(explore.representatives(n_clusters=8, n_positives=1, source="positive"))
    assert "K = 8, but there is only 1 centroid" in student.frame.note
    for student, name in [
        (Student(explore.fisher()), "blocks"),
        (Student(explore.compare()), "methods"),
    ]:
        student.turn(name, [])
        assert student.message.startswith("At least one of these must stay on.")
        assert student.find(name)["value"]


def test_on_a_blank_sheet_a_centroid_is_a_ring_round_its_instance():
    student = Student(explore.kmeans())
    student.press("Blank sheet")
    assert np.all(layer(student.frame, "plane/centres").hollow)
