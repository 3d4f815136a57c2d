"""Nothing that a student can do breaks an explorer."""

import numpy as np
import pytest

from milviz import explore
from milviz.datasets import toy
from milviz.drawing._packing import to_json
from milviz.session import parse_scene, scene_text
from milviz.session._controls import tabs_of
from milviz.walkthroughs import WALKTHROUGHS
from tests.explore.student import Student

TWO_SPOTS = ([[[0, 0], [0, 0]], [[1, 1], [1, 1]]], [0, 1])


@pytest.mark.parametrize(("name", "K"), [("vlad", "n_clusters"), ("fisher", "n_components")])
def test_more_centres_than_points(name, K):
    student = Student(getattr(explore, name)(TWO_SPOTS))
    place = student.frame.name
    student.turn(K, 3)
    assert "only 2 distinct points" in student.frame.note
    student.turn(K, 5)
    assert "more centres than the 4 instances" in student.frame.caption
    student.turn(K, 2)
    assert student.frame.name == place


def test_an_emptied_cell_and_a_collapsed_gaussian_are_named():
    student = Student(explore.vlad(frame="codebook"))
    student.drag("centroid", 0, (0, 0))
    student.drag("centroid", 1, (5.5, 3.5))
    student.drag("centroid", 0, (3, 0))
    assert "no instance is nearest to centroid 2" in student.frame.note
    assert "collapsed" in Student(explore.gmm(TWO_SPOTS)).frame.note


def test_deleting_the_last_positive_bag_keeps_the_rest():
    student = Student(explore.milis(TWO_SPOTS))
    student.press("delete")
    assert "no positive bag left" in student.frame.caption
    with pytest.raises(ValueError, match="no positive bag left"):
        _ = student.explorer.model
    student.press("delete")
    assert "last bag" in student.message
    assert len(student.explorer.data) == 1
    student.take("positive")
    student.act("click", (1, 0))
    assert student.explorer.model.classes_.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"gamma": 1e-12}, "γ is so small"),
        ({"gamma": 1e12}, "γ is so large"),
        ({"beta": 1e-12}, "β is so small"),
        ({"beta": 1e12}, "β is so large"),
    ],
)
def test_extreme_widths_are_explained(setting, words):
    student = Student(explore.milis(toy("decoy", 10)))
    student.explorer.update(**setting)
    student.pause()
    assert words in student.frame.note
    assert not student.session.result.problem


def do_something(student, rng):
    def any_of(options):
        return list(options)[rng.integers(len(options))]

    session, at = student.session, rng.uniform(-9, 9, 2)
    offered = {c.name: c for controls in tabs_of(session.setup).values() for c in controls}
    handles = [m for m in student.frame.panels[0].layers if getattr(m, "handle", None)]
    mark = any_of(handles) if handles else None
    key = mark and any_of(range(len(mark.xy)) if mark.key is None else mark.key)
    match any_of(["turn", "turn", "drag", "drag", "click", "click", "press", "step", "remove"]):
        case "turn":
            control = student.find(any_of(sorted(offered.keys() - {"map", "draw", "share"})))
            if values := [value for value, _ in control["options"]][:7]:
                several = control["kind"] == "toggles"
                student.turn(
                    control["name"], values[: any_of(range(4))] if several else any_of(values)
                )
        case "drag" if mark:
            student.drag(mark.handle, key, at / 2, at)
        case "click" | "remove" as kind:
            if "draw" in offered:
                student.take(any_of(student.find("tool")["options"])[0])
            student.act(kind, at, mark and mark.handle, key)
        case "press":
            buttons = ["Reset", "flip", "delete", "Blank sheet"] if "draw" in offered else ["Reset"]
            buttons += ["Undo"] * bool(session.history)
            student.press(any_of(buttons + ["Resume the fit"] * session.setup.is_pinned))
        case "step":
            for _ in range(5):
                student.go_to(any_of(session.result.frames.names))
            student.pause()


@pytest.mark.slow
@pytest.mark.parametrize("name", WALKTHROUGHS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_random_student(name):
    rng = np.random.default_rng(len(name))
    student = Student(getattr(explore, name)(toy("decoy", 6, bag_size=4)))
    explained = ("bag left", "more centres", "last bag", "At least one", "training bags", "Q ")
    explained += ("test bag is called", "come from the instances", "nothing to reveal")
    explained += ("cannot be moved", "last one stays", "Set them back first")
    for _ in range(20 if name == "compare" else 40):
        do_something(student, rng)
        problem = student.session.result.problem
        for words in filter(None, [problem, student.message]):
            assert any(known in words for known in explained), words
        assert to_json(student.received)
        student.received.clear()
        text = scene_text(student.explorer._setup)
        assert scene_text(parse_scene(text[0], "scene.json")) == text
