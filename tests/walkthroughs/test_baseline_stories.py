"""The seven baselines: what their stories say, and what their controls do."""

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from milviz import evaluation, explore, maths, walkthroughs
from milviz.baselines import MiSVM
from milviz.datasets import load, toy
from milviz.walkthroughs import WALKTHROUGHS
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
    fresh = WALKTHROUGHS[name].new_estimator(standardize=scene == "musk1", random_state=0)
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
