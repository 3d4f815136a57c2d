"""The controls under Test bags change the unseen bags, and never the model."""

import numpy as np
import pytest

from milviz import explore, walkthroughs
from milviz.datasets import RULES, load, toy
from milviz.session import Session, link_text, parse_link, parse_scene, scene_text
from milviz.walkthroughs import WALKTHROUGHS
from tests.explore.student import Student

CLASSIFIERS = [name for name, one in WALKTHROUGHS.items() if one.classifies and one.estimator]
CHANGES = {"size_factor": 5.0, "most_witnesses": 1, "move_marker": True}


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_model_stays_and_the_accuracy_follows(name):
    student = Student(getattr(explore, name)(toy("witness", 12, marker=True)))
    model = student.explorer.model
    scores = student.session.result.walk.story.trained.scores
    for control, value in CHANGES.items():
        student.turn(control, value)
        walk = student.explorer.walkthrough
        assert np.array_equal(walk.story.trained.scores, scores)
        assert student.accuracy == round(100 * model.score(walk.unseen))
    assert all(frame.caption for frame in walk.frames)
    assert {len(bag) for bag in walk.unseen.bags} == {60}


@pytest.mark.parametrize("name", ["vlad", "fisher", "mivf", "milis", "attention"])
def test_the_overview_follows_one_test_bag(name):
    student = Student(getattr(explore, name)(toy("witness", 12), frame="overview"))
    for factor in (3.0, 1.0):
        student.turn("bag size", factor)
        walk, bag = student.explorer.walkthrough, student.find("test bag")["value"]
        f = walk.model.decision_function(walk.unseen)[bag]
        assert student.frame.name == "overview"
        assert "the unseen bag" in student.frame.caption
        assert student.frame.formula.endswith(f"{{{f:.2f}}}") or abs(f) < 0.1
        lit = next(one for one in student.frame.panels[0].layers if one.id == "spotlight")
        assert len(lit.xy) == 12 * factor


def test_undo_scenes_and_links_carry_the_changes():
    student = Student(explore.fisher(toy("witness", marker=True), frame="overview"))
    pictures = [student.picture]
    for control, value in (CHANGES | {"unseen_bag": 4}).items():
        student.turn(control, value)
        pictures.append(student.picture)
    setup = student.session.setup
    for again in (parse_scene(scene_text(setup)[0], "It"), parse_link(link_text(setup))):
        assert again.settings == setup.settings
        assert Session(again).result.score == student.session.result.score
    while pictures.pop() == student.picture and pictures:
        student.press("undo")
    assert not pictures


@pytest.mark.parametrize("rule", RULES)
def test_every_menu_has_the_rules_and_links_keep_them(rule):
    student = Student(explore.bags(most_witnesses=1, frame="truth"))
    student.turn("scene", rule)
    student.turn("reveal", True)
    student.turn("bag size", 2.0)
    student.go_to("truth")
    legend = [item.label for item in student.frame.legend]
    assert {"concept A", "true concept"} <= set(legend)
    assert "star" not in [item.symbol for item in student.frame.legend]
    assert not student.find("witnesses")["options"] + student.find("witness rate")["options"]
    again = Session(parse_link(link_text(student.session.setup)))
    assert again.frames[again.step].caption == student.frame.caption
    assert again.result.score == student.session.result.score


@pytest.mark.slow
@pytest.mark.parametrize("name", WALKTHROUGHS)
def test_no_frame_claims_a_witness_under_another_rule(name):
    explorer = getattr(explore, name)(toy("absence", 12), reveal=True)
    for frame in explorer.walkthrough.frames:
        assert "No witness" in frame.note
        words = " ".join([frame.caption, frame.formula, *(item.label for item in frame.legend)])
        assert not any(
            claim in words for claim in ("true witness", "to a witness", "are witnesses")
        )


def test_real_bags_grow_but_have_no_witness_or_marker():
    student = Student(explore.fisher(load("musk1"), frame="overview"))
    before = student.explorer.walkthrough.unseen
    student.turn("bag size", 2.0)
    after = student.explorer.walkthrough.unseen
    assert [len(bag) for bag in after.bags] == [2 * len(bag) for bag in before.bags]
    assert not student.find("witnesses")["options"] + student.find("move_marker")["options"]
    assert len(student.explorer.data) == 92
    assert sum(map(len, student.explorer.data.bags)) == 476


def test_a_blank_sheet_has_no_test_bags_to_change():
    student = Student(explore.vlad(size_factor=3.0, unseen_bag=5))
    student.press("blank")
    assert not student.message
    assert not student.find("bag size")["options"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"move_marker": True}, r"toy\(marker=True\)"),
        ({"unseen_bag": 100}, "the unseen bags are 0 to 99"),
        ({"size_factor": 2, "unseen": toy().bags}, "needs unseen bags with labels"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(settings, words):
    with pytest.raises(ValueError, match=words):
        walkthroughs.vlad(**settings)
