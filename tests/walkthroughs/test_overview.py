"""The frame that shows a whole method, and miV&F's story, which is built from the same parts."""

import numpy as np
import pytest

from milviz import explore, walkthroughs
from milviz.datasets import BagData
from tests.explore.student import Student
from tests.marks import as_numbers, frame_named, layer

METHODS = ["vlad", "fisher", "mivf", "milis", "attention"]
FEATURES = ["size", "roundness", "stain", "texture", "density"]


def measured(n_features=5):
    rng, labels = np.random.default_rng(0), np.arange(30) % 2
    bags = [rng.normal(0.5 * label, size=(8, n_features)) for label in labels]
    names = FEATURES if n_features == 5 else [f"gene {j}" for j in range(n_features)]
    return BagData(bags, labels, feature_names=names)


def lengths(frame, panel):
    return layer(frame, f"{panel.id}/bars").to[:, 0]


def score_shown(frame):
    return as_numbers([layer(frame, "verdict/score").text[0].removeprefix("f = ")])[0]


@pytest.mark.parametrize("data", [None, measured(40)], ids=["toy", "40 features"])
@pytest.mark.parametrize("name", METHODS)
def test_the_products_add_up_to_the_estimator_s_score(name, data):
    walk = getattr(walkthroughs, name)(data)
    frame = walk.frames[-1]
    assert frame.name == "overview"
    products = frame.panels[3]
    rest = [one.to.reshape(2)[0] for one in products.layers if one.id == "rest"]
    bias = as_numbers(layer(frame, "verdict/bias").text[1:])[0]
    f = walk.model.decision_function(walk.train.bags)[walk.data.focus_index]
    assert lengths(frame, products).sum() + sum(rest) + bias == pytest.approx(f, abs=0.01)
    assert score_shown(frame) == pytest.approx(f, abs=0.01)
    weights = as_numbers(text.removeprefix("× ") for _, text in products.y.ticks)
    z = lengths(frame, frame.panels[2])
    np.testing.assert_allclose(z * weights, lengths(frame, products), atol=0.006)
    for panel in frame.panels[:5]:
        assert layer(frame, f"{panel.id}/stage").goes_to in walk.frames.names


def test_a_long_vector_names_its_largest_products():
    walk = walkthroughs.vlad(measured(40))
    products = walk.vectors[walk.data.focus_index] * walk.story.trained.weights[:-1]
    largest = np.sort(np.argsort(-np.abs(products))[:12])
    names = [f"v{'₁₂'[entry // 40]} gene {entry % 40}" for entry in largest]
    assert [text for _, text in walk.frames[-1].panels[1].y.ticks] == [*names, "68 more"]


def test_a_few_bars_are_named_in_the_order_of_the_features():
    frame = frame_named(walkthroughs.vlad(measured()), "sum")
    assert list(layer(frame, "vector/names").text) == FEATURES


@pytest.mark.parametrize("name", METHODS)
def test_a_drag_runs_through_to_the_verdict(name):
    student = Student(getattr(explore, name)(frame="overview"))
    before, bag = score_shown(student.frame), student.explorer.walkthrough.data.focus
    for witness in bag.keys[bag.points[:, 1].argsort()[-3:]]:
        student.drag("instance", witness, bag.points.mean(axis=0))
    walk = student.explorer.walkthrough
    f = walk.model.decision_function(walk.train.bags)[walk.data.focus_index]
    assert before != score_shown(student.frame) == pytest.approx(f, abs=0.01)


@pytest.mark.parametrize("name", ["vlad", "fisher"])
def test_a_landmark_s_drag_does_too(name):
    student = Student(getattr(explore, name)(frame="overview"))
    before = score_shown(student.frame)
    student.drag(layer(student.frame, "plane-overview/centres").handle, 0, (0, 1))
    assert student.frame.name == "overview"
    assert score_shown(student.frame) != before


def test_the_halves_of_mivf_share_the_weight_and_the_gap():
    walk = walkthroughs.mivf()
    frame, f = frame_named(walk, "halves"), walk.model.decision_function(walk.train.bags)
    positive, w = walk.train.y == 1, walk.story.trained.weights[:-1]
    shares, gaps = (lengths(frame, panel) for panel in frame.panels[1:])
    assert shares[0] == pytest.approx(100 * (w[:4] @ w[:4]) / (w @ w))
    assert gaps.sum() == pytest.approx(f[positive].mean() - f[~positive].mean(), abs=1e-4)
    for half in (walk.vectors[:, :4], walk.vectors[:, 4:]):
        np.testing.assert_allclose(np.linalg.norm(half, axis=1), 1)


def test_a_slide_keeps_only_the_chosen_panels_and_no_formula(tmp_path):
    walk = walkthroughs.vlad()
    whole = walk.save(tmp_path / "whole.svg", "overview").read_text(encoding="utf-8")
    path = walk.save(tmp_path / "slide.svg", "overview", panels=[0, 1], formula=False)
    slide = path.read_text(encoding="utf-8")
    assert "Summed residuals" in slide
    assert "Verdict" in whole
    assert "Verdict" not in slide
    assert "products" in whole
    assert "products" not in slide
    with pytest.raises(ValueError, match="Each of panels, in the frame 'sum'"):
        walk.save(tmp_path / "slide.svg", "sum", panels=[3])
