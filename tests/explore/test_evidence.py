"""The explorer in which a click takes an instance out of one bag."""

import numpy as np
import pytest

from milviz import datasets, explore, walkthroughs
from milviz.datasets import BagData, toy
from milviz.session import Session, link_text, parse_link
from milviz.walkthroughs._stories import evidence
from tests.explore.student import Student
from tests.marks import frame_named, layer, packed

METHODS = list(evidence.evidence.controls["method"].options)


def click(student, position):
    key = student.session.result.data.followed.first_row + position
    student.act("click", handle="instance", key=key)


def assert_agrees(student, bag, kinds=(None, "shapley", "removal", "alone")):
    """The bars and the verdict on show are the estimator's, on the bag that is left."""
    model, removed = student.explorer.model, student.explorer.settings["removed"]
    left, sign = np.delete(bag, removed, axis=0), 1 if model.positive_ == model.classes_[1] else -1
    for how in kinds:
        student.turn("how", how)
        expected = np.zeros(len(bag))
        expected[np.delete(np.arange(len(bag)), removed)] = model.instance_scores([left], how)[0]
        first = student.session.result.data.followed.first_row
        rows = [
            int(link.split()[0][1:]) - first for link in layer(student.frame, "scores/bands").link
        ]
        assert layer(student.frame, "scores/bars").to[:, 0] == pytest.approx(
            expected[rows], abs=1e-5
        )
    verdicts = layer(student.frame, "verdict/bars").to[:, 1]
    assert verdicts == pytest.approx(sign * model.decision_function([bag, left]), abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_scores_and_verdict_are_the_estimators(method):
    data = toy("witness", 10, bag_size=8, witness_rate=0.25)
    student = Student(explore.evidence(data, method, bag=1))
    click(student, 0)
    click(student, 5)
    assert student.explorer.settings["removed"] == [0, 5]
    assert_agrees(student, data.bags[1])


def test_only_another_method_trains_again(monkeypatch):
    student, runs, run = Student(explore.evidence()), [], evidence.run
    monkeypatch.setattr(evidence, "run", lambda *given: runs.append(1) or run(*given))
    click(student, 1)
    student.turn("how", "alone")
    student.press("undo")
    student.turn("bag", 0)
    assert not runs
    student.turn("method", "MILIS")
    student.turn("method", "miFV")
    assert len(runs) == 1


def test_clicks_are_undone_saved_and_linked(tmp_path):
    student = Student(explore.evidence())
    whole = student.picture
    student.turn("method", "MILIS")
    student.turn("how", "removal")
    for position in (2, 4, 7, 4):
        click(student, position)
    assert student.explorer.settings["removed"] == [2, 7]
    saved = explore.load(student.explorer.save(tmp_path / "scene.json"))
    linked = explore.Explorer(Session(parse_link(link_text(student.session.setup))))
    assert Student(saved).picture == Student(linked).picture == student.picture
    student.press("undo")
    assert student.explorer.settings["removed"] == [2, 4, 7]
    student.press("reset")
    assert student.picture == whole


@pytest.mark.parametrize("change", [("bag", 0), ("unseen_bag", 3), ("scene", "ring"), ("seed", 2)])
def test_another_bag_is_whole(change):
    student = Student(explore.evidence(removed=[1]))
    student.turn(*change)
    assert student.explorer.settings["removed"] == []
    click(student, 2)
    assert "1 instance out" in student.frame.caption


def test_the_last_instance_stays_and_none_can_be_dragged():
    student = Student(explore.evidence(removed=range(11)))
    click(student, 11)
    assert "the last one stays" in student.message
    before = student.picture
    student.drag("instance", student.session.result.data.focus.first_row, (0, 0))
    assert "cannot be moved" in student.message
    assert student.picture == before
    assert not student.session.history


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"removed": [12]}, "instances 0 to 11"),
        ({"removed": range(12)}, "leave at least one"),
        ({"removed": 3}, "must list positions"),
        ({"method": "CCE"}, "method must be"),
        ({"how": "best"}, "how must be"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(ValueError, match=words):
        explore.evidence(**settings)


def birds(classes=("absent", "present")):
    data = toy("witness", 18)
    names = [np.where(truth, "wren", "robin") for truth in data.witnesses]
    y = [
        classes[-1] if label else classes[b % (len(classes) - 1)] for b, label in enumerate(data.y)
    ]
    return BagData(data.bags, y, instance_y=names)


def reviews():
    ends = ["We sat outside.", "The soup was cold."]
    texts = [f"I had the fish.\n\nTable {b} was free.\n\n{ends[b % 2]}" for b in range(12)]
    return datasets.text_bags(texts, np.arange(12) % 2)


OTHER_BAGS = {
    "smears": lambda: datasets.smears(12),
    "digits": lambda: datasets.load("digits").subset(slice(20)),
    "passages": reviews,
    "musk": lambda: datasets.load("musk1"),
    "large": lambda: toy("witness", 6, bag_size=1000),
    "text labels": birds,
    "a guessed positive class": lambda: BagData(
        birds().bags, np.where(birds().y == "absent", "b", "a")
    ),
    "three classes": lambda: birds(("a", "b", "c")),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", OTHER_BAGS)
@pytest.mark.filterwarnings("ignore:.*positive")
def test_other_bags(name):
    student = Student(explore.evidence(OTHER_BAGS[name](), reveal=True))
    data = student.session.result.data
    student.say(type="click", link=data.focus.links()[1], side=0, x=0, y=0, player=1)
    assert student.explorer.settings["removed"] == [data.focus.drawn[1]]
    assert_agrees(student, data.train.bags[data.focus_index], [None, "removal"])
    assert len(layer(student.frame, "plane/grips").xy) == len(data.focus.instances)
    packed(student.session.frames)
    assert not student.session.result.problem


def test_the_names_of_instance_labels_are_shown():
    data = birds()
    tip = layer(explore.evidence(data).walkthrough.frames[0], "plane/grips").tip
    assert set(tip.columns[1]) == {" (wren)", " (robin)"}
    result = frame_named(walkthroughs.milis(data), "result")
    assert any("(wren) in bag" in text for text in layer(result, "plane/pool").tip.columns[-1])
    assert "(wren)" in str(layer(result, "plane/prototypes").tip.columns)
