"""Scenes can be handed on."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from milviz import explore
from milviz.datasets import BagData, toy
from tests.explore.student import WITH_BAGS_TO_EDIT, Student
from tests.marks import packed

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.mark.parametrize("name", WITH_BAGS_TO_EDIT)
@pytest.mark.slow
def test_a_saved_scene_opens_to_the_same_picture(name, tmp_path):
    scene = toy(n_bags=10)
    labels, ids = np.array(["健康", "病"])[scene.y], [f"<b>{i}" for i in range(10)]
    student = Student(getattr(explore, name)(BagData(scene.bags, labels, bag_ids=ids)))
    student.go_to(student.session.result.frames.names[3])
    student.drag("instance", 5, (0.3, 0.7))
    if handle := {"vlad": "centroid", "fisher": "mean"}.get(name):
        student.drag(handle, 0, (1, 1))
    opened = Student(explore.load(student.explorer.save(tmp_path / "scene.json")))
    assert packed([opened.frame]) == packed([student.frame])
    assert opened.explorer.settings == student.explorer.settings
    assert opened.explorer.data.bag_ids == ids


def test_format_1_still_opens():
    explorer = explore.load(FIXTURES / "format-1.json")
    assert Student(explorer).frame.name == "residuals"
    assert_allclose(explorer.state, [(-1, 0.5), (2, 0)])
    assert (explorer.settings["C"], explorer.settings["root"]) == (5, False)
    assert list(Student(explorer).controls)[4:] == ["n_clusters", "seed"]
    assert explorer.data.y.tolist() == [0, 1, 0, 1]
    assert len(explorer.walkthrough.unseen) == 2


def test_damage_to_any_field_gets_our_own_error_or_a_working_explorer(tmp_path):
    text, path = (FIXTURES / "format-1.json").read_text(encoding="utf-8"), tmp_path / "bad.json"
    record = json.loads(text)
    places = [(key,) for key in record]
    places += [(k, inner) for k in ("settings", "train", "recipe") for inner in record[k]]
    for *outer, key in places:
        for junk in (None, "x", -1, [], {}, [[1]], float("nan")):
            damaged = json.loads(text)
            (damaged[outer[0]] if outer else damaged)[key] = junk
            path.write_text(json.dumps(damaged), encoding="utf-8")
            try:
                student = Student(explore.load(path))
            except ValueError as error:
                assert str(error).startswith("bad.json is"), (key, junk)
            else:
                assert not student.session.result.problem, (key, junk)
                student.explorer.close()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "{}", "not a milviz scene"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer milviz.*Upgrade"),
        (lambda text: text.replace('"train"', '"t"'), "'train' is missing"),
    ],
)
def test_damaged_and_newer_files(change, message, tmp_path):
    text = (FIXTURES / "format-1.json").read_text(encoding="utf-8")
    (tmp_path / "a.json").write_text(change(text), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        explore.load(tmp_path / "a.json")


def test_a_failed_write_leaves_the_old_scene(tmp_path, monkeypatch):
    explorer = explore.kmeans()
    old = explorer.save(tmp_path / "a.json").read_bytes()
    explorer.update(n_clusters=3)

    def disk_full(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        explorer.save(tmp_path / "a.json")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [old]


def test_the_share_tab_downloads_and_opens_scenes_of_any_method():
    giver, taker = Student(explore.milis(toy("decoy", 8))), Student(explore.vlad())
    giver.press("Save the scene")
    (file,) = (message["download"] for message in giver.received if "download" in message)

    def upload(content):
        taker.say(type="open", name="a.json", text=content.decode(), player=1)

    upload(b"{")
    assert "a.json is damaged" in taker.message
    upload(base64.b64decode(file["data"]))
    assert packed([taker.frame]) == packed([giver.frame])
    assert "gamma" in taker.controls


@pytest.mark.slow
def test_export_shows_the_current_view(tmp_path):
    student = Student(explore.vlad(toy(n_bags=6), frame="root"))
    assert "square root" in student.explorer.export(tmp_path / "a.svg").read_text(encoding="utf-8")
    page = student.explorer.export(tmp_path / "a.html").read_text(encoding="utf-8")
    assert f'"step":{student.session.step},' in page
