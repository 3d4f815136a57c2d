"""The seven baselines: what their stories say, and what their controls do."""

import re

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from milviz import evaluation, explore, maths, walkthroughs
from milviz._methods import ESTIMATORS
from milviz.baselines import MiSVM
from milviz.datasets import load, toy
from milviz.drawing import RIGHT
from milviz.drawing._layout import place
from milviz.walkthroughs import WALKTHROUGHS
from milviz.walkthroughs._parts.rounds import Curve
from tests.explore.student import Student
from tests.marks import frame_named, layer

SEVEN = ("emdd", "misvm", "miles", "miwrapper", "miboosting", "migraph", "cce")


def lengths(frame, path):
    return layer(frame, path).to[:, 0]


@pytest.mark.parametrize("name", SEVEN)
@pytest.mark.parametrize("scene", ["strays", "far", "musk1"])
@pytest.mark.slow
def test_the_picture_scores_as_a_fresh_estimator(name, scene):
    data = load(scene) if scene == "musk1" else toy("strays", 16)
    if scene == "far":
        data = [bag + 1e6 for bag in data.bags], data.y
    walk = getattr(walkthroughs, name)(data)
    (method,) = (method for method in ESTIMATORS.values() if method.walkthrough == name)
    fresh = method.new_estimator(standardize=scene == "musk1", random_state=0)
    if name == "miboosting":
        fresh.set_params(n_estimators=20)
    for model in (fresh.fit(walk.train.bags, walk.train.y), walk.model):
        scores = model.decision_function(walk.unseen.bags)
        if name == "emdd":  # the picture shows 2P − 1, and the estimator log 2P
            scores = np.expm1(scores)
        assert walk.story.trained.unseen_scores == pytest.approx(scores, abs=1e-6)
        assert np.array_equal(walk.predictions, model.predict(walk.unseen.bags))


@pytest.mark.parametrize("name", SEVEN)
def test_every_control_changes_the_picture(name):
    for control in WALKTHROUGHS[name].own_controls:
        student = Student(getattr(explore, name)())
        state = student.find(control.name)
        other = next(value for value, _ in state["options"] if value != state["value"])
        student.go_to(control.shows_on[0])
        before = student.picture
        student.turn(control.name, other)
        assert student.picture != before
        assert student.find(control.name)["value"] == other


def area(outlines):
    """By the shoelace formula, in which holes count against it."""
    return sum(x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in map(np.transpose, outlines)) / 2


@pytest.mark.parametrize("scene", ["needle", "ring", "witness"])
def test_each_further_bag_only_takes_light_away(scene):
    walk = walkthroughs.emdd(toy(scene, 16), max_starts=1)
    forming = [frame for frame in walk.frames[:9] if frame.phase == "Diverse Density"]
    areas = np.array([[area(level) for level in layer(f, "plane/DD").rings] for f in forming])
    assert areas[0].min() > 0
    assert np.all(np.diff(areas, axis=0) <= 1e-9)
    assert np.all(areas[1, 2:] < areas[0, 2:])


def test_the_lit_share_is_that_of_the_diverse_density_itself():
    walk = walkthroughs.emdd()
    frame = frame_named(walk, "bag-4")
    s_squared, plane = float(re.search(r"exp\(-([\d.]+)", frame.formula)[1]), frame.panels[0]
    low, high = (plane.x.start, plane.y.start), (plane.x.stop, plane.y.stop)
    places, dd = np.random.default_rng(0).uniform(low, high, (50_000, 2)), 1
    for bag, label in zip(walk.train.bags[:4], walk.train.y, strict=False):
        P = np.exp(-s_squared * np.sum((places[:, None] - bag) ** 2, axis=2))
        dd *= 1 - np.prod(1 - P, axis=1) if label else np.prod(1 - P, axis=1)
    said = float(re.search(r"above 0.01 in about ([\d.]+)%", frame.caption)[1])
    assert said == pytest.approx(100 * np.mean(dd > 0.01), abs=0.5)


@pytest.mark.parametrize(
    ("name", "frame", "panel"),
    [
        ("misvm", "prediction", "scores"),
        ("emdd", "prediction", "scores"),
        ("miwrapper", "prediction", "scores"),
        ("miboosting", "learner-3", "errors"),
    ],
)
def test_a_dashed_line_strikes_out_no_number(name, frame, panel):
    panels = frame_named(getattr(walkthroughs, name)(), frame).panels
    placed = {one["id"]: one for own in panels for one in place(own)}
    line, values = placed[f"{panel}/dashed"], placed[f"{panel}/values"]
    assert line["count"]
    for x, y, dx, text in zip(*(values[key] for key in ("x", "y", "dx", "text")), strict=True):
        left, right = sorted([x + dx, x + dx + np.sign(dx) * 0.6 * values["size"] * len(text)])
        for at, top, bottom in zip(line["x"], line["y"], line["y2"], strict=True):
            assert not (left < at < right and top < y < bottom), text


def test_no_accuracy_axis_counts_past_100():
    for values in ([50, 100], [100, 100]):
        curve = Curve("", "", np.arange(2), np.array(values), most=100)
        assert curve.panel(RIGHT, 2).y.stop == 100
    milis = frame_named(walkthroughs.milis(toy("strays", 16, random_state=12)), "result")
    assert all(panel.y.stop <= 100 for panel in milis.panels if panel.id == "held-out")
    compared = explore.compare(methods=["miFV"], frame="miFV").walkthrough.frames[-1]
    ticks = {one["id"]: one for one in place(compared.panels[1])}["accuracy/_ticks0"]
    assert ticks["text"][-1] == "100"


@pytest.mark.parametrize("name", ["miwrapper", "miboosting"])
def test_a_classifier_may_be_named_or_the_reader_s_own(name):
    for classifier in ("linear", GaussianNB()):
        walk = getattr(walkthroughs, name)(classifier=classifier)
        assert np.array_equal(walk.predictions, walk.model.predict(walk.unseen.bags))
    assert (
        Student(getattr(explore, name)(classifier=GaussianNB())).find("classifier")["value"]
        == "yours"
    )
    with pytest.raises(ValueError, match="stump"):
        getattr(walkthroughs, name)(classifier="stmup")


def test_the_forest_learns_wrong_guesses_by_heart_and_a_small_tree_cannot():
    student = Student(explore.miwrapper())
    assert "agrees with 100%" in student.frame.caption
    by_forest = student.accuracy
    student.turn("classifier", "depth 2")
    assert student.accuracy > by_forest


def test_boosting_moves_weight_to_the_bags_with_most_errors():
    walk = walkthroughs.miboosting()
    before, after = frame_named(walk, "learner-1"), frame_named(walk, "reweigh-1")
    growth = lengths(after, "weights/bars") / lengths(before, "weights/bars")
    assert np.corrcoef(np.log(growth), lengths(before, "errors/bars"))[0, 1] == pytest.approx(1)


def test_the_curve_of_boosting_is_its_exponential_loss():
    walk = walkthroughs.miboosting(n_estimators=8)
    losses = layer(frame_named(walk, "result"), "history/past").xy[:, 1]
    margins = (2 * walk.train.y - 1) * walk.model.decision_function(walk.train.bags)
    assert np.all(np.diff(losses) < 0)
    assert losses[-1] == pytest.approx(np.exp(-margins).mean())


def test_boosting_says_when_it_stops_early():
    data = toy(n_bags=8)
    apart = [bag + 100 * label for bag, label in zip(data.bags, data.y, strict=True)]
    caption = frame_named(walkthroughs.miboosting((apart, data.y)), "result").caption
    assert "stops after 1 round" in caption


@pytest.mark.parametrize(
    "bag", [np.eye(12), np.eye(12)[:2] + 1e6, np.ones((3, 12)), np.ones((1, 2))]
)
def test_instances_at_equal_distances_are_not_linked(bag):
    assert np.array_equal(maths.migraph.links(bag), np.eye(len(bag)))


def test_the_grid_of_cce_shows_the_cells_that_each_bag_touches():
    walk = walkthroughs.cce(cluster_counts=[7])
    shown = layer(frame_named(walk, "last-member"), "grid/grid").colour.reshape(-1, 7) != "grid"
    for row, bag in zip(shown, walk.data.listed, strict=True):
        cells = maths.kmeans.assign(walk.train.bags[bag], walk.model.centroids_[0])
        assert set(np.flatnonzero(row)) == set(cells)


def test_mi_svm_in_capitals_is_the_other_method():
    data = toy("ring", 16, bag_size=8)
    names = ["mi-SVM", "MI-SVM"]
    results = evaluation.compare(data, names, n_folds=2, progress=False)
    own = {"mi-SVM": MiSVM(), "MI-SVM": MiSVM(variant="MI")}
    expected = evaluation.compare(data, own, n_folds=2, progress=False)
    assert results.groupby("method").accuracy.mean().nunique() == 2
    assert results.accuracy.tolist() == expected.accuracy.tolist()
    models = explore.compare(data, methods=names).model
    assert [models[name].variant for name in names] == ["mi", "MI"]
