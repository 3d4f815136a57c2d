"""Every guided task of the lessons and the gallery is performed, and its claim checked."""

import json
import re
from functools import cache

import pytest

from milviz import explore
from milviz.demo import GALLERY
from milviz.live._cell import run
from milviz.session import link_text, parse_link, parse_scene, scene_text
from milviz.session._tasks import course_lists
from tests.explore.student import Student
from tools.build_notebooks import NOTEBOOKS

MOST_LETTERS = 190  # two lines of an explorer


@cache
def uses():
    """From each list's name to the cells of its lesson, up to the one that opens it."""
    found = {}
    for path in sorted(NOTEBOOKS.glob("source/*.md")):
        cells = re.findall(r"(?ms)^```python\n(.*?)^```", path.read_text(encoding="utf-8"))
        for at, cell in enumerate(cells):
            for name in re.findall(r'tasks="([\w-]+)"', cell):
                found[name] = cells[: at + 1]
    return found


def opened(name):
    """As the live site opens it."""
    if name.startswith("gallery-"):
        return Student(getattr(explore, name.removeprefix("gallery-"))())
    *earlier, cell = uses()[name]
    explorer, _, error = run(cell, earlier)
    assert not error
    if explorer is None:
        pytest.skip("Its data set is not on this machine.")
    return Student(explorer)


def said(student):
    return student.received[-1]["task"]["said"]


def test_every_list_is_used_and_every_explorer_of_the_gallery_has_one():
    assert set(course_lists()) == {*uses(), *(f"gallery-{m.walkthrough}" for m in GALLERY)}


@pytest.mark.slow
@pytest.mark.parametrize("name", course_lists())
def test_each_task_is_done_by_show_me_and_its_claim_holds(name):
    student = opened(name)
    guide = student.messenger.guide
    offered = {control for _ in student.tabs() for control in student.controls} | {"across", "up"}
    for at, task in enumerate(guide.listed.tasks):
        student.say(type="task", value=at, player=1)
        assert not (task.do and said(student)), f"{task.id} is done before the reader begins"
        assert {one["turn"] for one in task.do if "turn" in one} <= offered
        student.say(type="show", value=at, player=1)
        assert said(student), f"{task.id}: {student.message}"
        print(f"{task.id}: {said(student)}")
        readings = guide.readings("")
        assert not {one: readings[one].text for one in readings.unmet(task.claim)}, task.id
        assert said(student).count("?") == task.then.count("?"), "a reading is missing"
        verdict = max((len(f"Not “{o['text']}”. {o['why']}") for o in task.options), default=0)
        question = len(task.ask) + sum(len(option["text"]) + 4 for option in task.options)
        assert max(len(task.say), question, verdict + len(said(student))) <= MOST_LETTERS, task.id


def test_a_task_is_done_by_hand_and_only_where_its_sentence_is_true():
    student = opened("04-spoil")
    assert student.received[-1]["task"]["marks"] == [["plane", "centroid", "1"]]
    student.drag("centroid", 0, (-3, 1))
    assert not said(student)
    student.press("Reset")
    student.act("drag", (0.1, 2.4), "centroid", 1)
    assert "task" not in student.received[-1]
    student.act("drop", (0.1, 2.4), "centroid", 1)
    assert said(student).endswith(f"to {student.accuracy}%.")

    student.say(type="task", value=2, player=1)
    assert student.received[-1]["task"]["controls"] == ["scene", "n_clusters"]
    student.turn("n_clusters", 1)
    assert (said(student), student.received[-1]["task"]["controls"]) == (None, ["scene"])
    student.turn("scene", "spread")
    assert said(student)


def test_show_me_works_from_any_scene_and_is_one_step_to_undo():
    student = opened("gallery-bags")
    student.turn("scene", "ring")
    student.take("erase")
    student.press("Blank sheet")
    mine = student.picture
    student.say(type="show", value=1, player=1)
    assert said(student)
    assert student.controls["tab"]["value"] == "Data"
    student.press("Undo")
    student.say(type="turn", name="tab", value="Draw", player=1)
    student.take("erase")
    assert student.picture == mine


def test_stepping_to_a_frame_does_a_task():
    student = opened("gallery-bags")
    student.go_to("boundary")
    assert said(student)


def test_a_scene_holds_its_tasks_and_a_link_only_the_name_of_the_gallerys():
    setup = opened("04-spoil").session.setup
    text = scene_text(setup)[0]
    assert parse_scene(text, "scene").tasks == setup.tasks
    bare = json.dumps({key: value for key, value in json.loads(text).items() if key != "tasks"})
    assert link_text(setup) == link_text(parse_scene(bare, "scene"))

    student = opened("gallery-bags")
    student.turn("scene", "ring")
    friend = Student(explore.Explorer(parse_link(link_text(student.session.setup))))
    friend.say(type="show", value=0, player=1)
    assert said(friend)
    assert explore.bags(tasks=False)._setup.tasks is explore.bags(C=2)._setup.tasks is None


MINE = """[[mine]]
say = "Draw a bag."
do = [{ tool = "positive" }, { click = "picture", at = [0, 3] }]
when = { n_bags = { above = "{first n_bags}" } }
then = "Now there are {n_bags}."
"""


def test_a_lecturers_file(tmp_path):
    path = tmp_path / "week.toml"
    path.write_text(MINE + MINE.replace("mine", "hard").replace("above", "below"))
    student = Student(explore.vlad(tasks=f"{path}#mine"))
    assert student.controls["tab"]["value"] == "Draw"
    student.say(type="show", value=0, player=1)
    assert said(student) == "Now there are 41."
    student = Student(explore.vlad(tasks=f"{path}#hard"))
    student.say(type="show", value=0, player=1)
    assert student.message == "This does not meet the task's condition: n_bags is 41."
    with pytest.raises(ValueError, match=r"week\.toml#.*mine.*hard"):
        explore.vlad(tasks=path)


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("say =", "sya =", "sya"),
        ("tool =", "turn =", "turn"),
        ("[0, 3]", "[0]", "at"),
        ("when =", "claim =", "when"),
        ("above", "over", "when.n_bags"),
        ("are {n_bags}", "are {n_bags.__class__}", "then"),
        ("then =", 'ask = "Why?"\nthen =', "ask"),
    ],
)
def test_a_bad_task_is_named_with_its_file_and_key(tmp_path, old, new, key):
    path = tmp_path / "week.toml"
    path.write_text(MINE + MINE.replace(old, new))
    with pytest.raises(ValueError, match=rf"week\.toml, \[\[mine\]\], task 2: .*{key}"):
        explore.vlad(tasks=path)
