"""The code beside the picture is the code that runs, and every frame is tied to its lines."""

import inspect
from importlib import import_module

import pytest

from milviz import datasets, maths, walkthroughs
from milviz.session import Messenger, Session, new_setup, scene_text
from milviz.walkthroughs import WALKTHROUGHS, listing_for
from milviz.walkthroughs._code import STEPS
from tests.explore.student import Student
from tests.marks import frame_named

WITH_CODE = [name for method in STEPS.values() for name in method["walkthroughs"]]


def lit(walk, name):
    return [walk.code.splitlines()[line - 1].strip() for line in frame_named(walk, name).lines]


def test_every_method_with_the_pair_has_its_steps():
    modules = {name: one for name, one in vars(maths).items() if inspect.ismodule(one)}
    pairs = {name for name, one in modules.items() if {"train", "decide"} <= set(vars(one))}
    assert pairs == set(STEPS)


@pytest.mark.parametrize("name", STEPS)
def test_each_piece_finds_one_line_and_the_steps_keep_the_code_s_order(name):
    module = import_module(f"milviz.maths.{name}")
    for function in (module.train, module.decide):
        lines = inspect.getsource(function).splitlines(keepends=True)
        starts = []
        for step in STEPS[name][function.__name__]:
            found = [at for at, line in enumerate(lines) if step["starts_at"] in line]
            assert len(found) == 1, step["starts_at"]
            starts += found
        assert starts == sorted({0, *starts})
    listing = listing_for(WALKTHROUGHS[STEPS[name]["walkthroughs"][0]], {})
    assert listing.source == "\n\n".join(map(inspect.getsource, (module.train, module.decide)))
    shown = [line for step in listing.shown["steps"] for line in step["python"]]
    assert not [line for line in shown if '"""' in line or "fmt:" in line]


@pytest.mark.parametrize("name", WITH_CODE)
def test_every_frame_lights_a_step_and_every_step_has_a_frame(name):
    walk = getattr(walkthroughs, name)()
    frames = walk.frames
    assert [one for one, lines in zip(frames.names, frames.lines, strict=True) if not lines] == []
    if name not in ("kmeans", "gmm", "density"):  # which show only a part of their method
        steps = frames.listing.shown["steps"]
        assert {step["line"] for step in steps} <= set().union(*frames.lines)


@pytest.mark.parametrize("name", ["vlad", "fisher", "milis", "attention"])
def test_the_frames_of_pictures_light_a_step_too(name):
    assert all(getattr(walkthroughs, name)(datasets.smears(6)).frames.lines)


def test_a_frame_s_lines_count_from_one():
    walk = walkthroughs.vlad()
    assert lit(walk, "move-1") == ["centroids = step.kmeans(instances, n_clusters, random_state)"]
    assert lit(walk, "root") == ["vectors = step.normalize(sums)"]
    decide = inspect.getsource(maths.mivlad.decide).splitlines()
    assert lit(walk, "overview") == [line.strip() for line in decide]


def test_a_story_without_the_pair_has_no_code():
    own = walkthroughs.Walkthrough("Two frames", walkthroughs.vlad().frames[:2])
    for walk in (walkthroughs.bags(), own):
        assert (walk.code, walk.frames[1].lines) == (None, ())


def test_an_explorer_sends_the_code_once_for_each_player_and_method():
    student = Student(Messenger(Session(new_setup("vlad", None, None, None, {})), print))
    student.drag("instance", 3, (1, 1))
    student.turn("n_clusters", 3)
    student.pause()
    assert student.frame.lines == tuple(student.received[-1]["lines"][student.session.step]) != ()
    student.say(type="hello")
    for other in ("milis", "bags"):
        text = scene_text(new_setup(other, None, None, None, {}))[0]
        student.say(type="open", name="scene.json", text=text, player=1)
    sent = [message["listing"] for message in student.received if "listing" in message]
    assert [one and one["title"] for one in sent] == ["miVLAD", "miVLAD", "MILIS", None]
