"""Walkthroughs and explorers of bags whose instances are patches."""

import base64
import io
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from milviz import explore, walkthroughs
from milviz.datasets import image_bags, smears, text_bags
from milviz.drawing._layout import Scale
from tests.explore.student import Student
from tests.marks import NAMES, frame_named, layer, packed

DATA = smears(10)
PATCHES = [patch for origin in DATA.origins for patch in origin.patches(range(36))]


def decoded(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def test_each_patch_leaves_its_place_in_the_picture_for_its_place_in_the_plane():
    walk = walkthroughs.bags(DATA, bag=1, unseen=DATA)
    whole, before, after = (
        layer(frame_named(walk, name), f"plane/{marks}")
        for name, marks in [("picture", "whole"), ("picture", "tiles"), ("fly", "tiles")]
    )
    assert_array_equal(decoded(whole.url[0]), DATA.origins[1].picture())
    assert_allclose(
        (before.xy - whole.xy) / (whole.to - whole.xy) * 192,
        DATA.origins[1].boxes[:, :2],
        atol=1e-6,
    )
    assert_array_equal(before.key, after.key)
    assert_allclose((after.xy + after.to) / 2, DATA.bags[1])
    assert_array_equal(list(map(decoded, after.url)), PATCHES[36:72])


def test_centroids_and_prototypes_are_shown_by_the_right_patches():
    walk = walkthroughs.kmeans(DATA, 3)
    for k, centroid in enumerate(walk.frames.states[-1]):
        nearest = np.linalg.norm(np.vstack(DATA.bags) - centroid, axis=1).argmin()
        shown = layer(frame_named(walk, "nearest-patches"), f"gallery/group-{k}")
        assert_array_equal(decoded(shown.url[0]), PATCHES[nearest])
    walk = walkthroughs.milis(DATA, unseen=DATA)
    chosen = 36 * np.arange(10) + walk.model.prototype_indices_
    shown = layer(frame_named(walk, "prototype-patches"), "gallery/group-0")
    assert_array_equal(list(map(decoded, shown.url)), np.take(PATCHES, chosen[1::2], axis=0))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_large_pictures_of_mixed_sizes_and_documents_can_be_drawn(name):
    rng = np.random.default_rng(0)
    pictures = [rng.random((30 + 9 * i, 60, 3)) for i in range(6)]
    view = image_bags(pictures, [0, 1] * 3, 6, stride=4).project(standardize=True)
    assert "tipPicture" in packed(getattr(walkthroughs, name)(view).frames[::3])
    view = text_bags(["cat\n\ndog", "cat\n\nfish"] * 3, [0, 1] * 3).project(standardize=True)
    assert "data:image" not in packed(getattr(walkthroughs, name)(view).frames[::3])


def test_a_still_shows_the_picture(tmp_path):
    walk = walkthroughs.bags(DATA, bag=1)
    still = Image.open(walk.save(tmp_path / "still.png", "picture")).convert("RGB")
    panel, middle = walk.frames[0].panels[0], layer(walk.frames[0], "plane/whole")
    at = Scale.of(panel.slot, panel.x, panel.y).pixels((middle.xy + middle.to) / 2)[0]
    pixel = still.getpixel(tuple(((at + np.array([15, 62])) * still.width / 960).astype(int)))
    assert_allclose(pixel, DATA.origins[1].picture()[96, 96], atol=20)


def test_patches_stay_with_their_instances_through_edits_and_a_scene_file(tmp_path):
    student = Student(explore.attention(DATA, bag=0, frame="bags", unseen=DATA.subset([0, 1])))
    student.drag("instance", 1, (180, 20))
    student.act("remove", (0, 0), "instance", 0)
    student.act("add", (170, 10))
    student.take("positive")
    student.act("click", (190, 30))
    student.turn("tab", "Settings")
    student.turn("bag", 0)
    student.go_to("mean")
    urls = layer(student.frame, "plane/spotlight").tip.picture
    assert_array_equal(list(map(decoded, urls[:-1])), PATCHES[1:36])
    assert urls[-1] == ""
    student.explorer.save(path := tmp_path / "scene.json")
    opened = Student(explore.load(path))
    assert layer(opened.frame, "plane/spotlight").tip.picture == urls
    assert opened.picture == student.picture

    record = json.loads(path.read_text(encoding="utf-8"))
    first = record["train"]["pictures"][0]
    for damage in ({"steps": "AAAA"}, {"shape": [9, 9]}, {"boxes": []}, {"size": [0, 0]}):
        record["train"]["pictures"][0] = first | damage
        path.write_text(json.dumps(record), encoding="utf-8")
        with pytest.raises(ValueError, match=r"scene\.json is damaged"):
            explore.load(path)


def test_in_a_browser_patches_fly_and_a_dot_shows_its_patch(page, tmp_path):
    from tests.browser.reading import centre, expect, go_to, marks

    walk = walkthroughs.bags(DATA, bag=1, unseen=DATA)
    page.emulate_media(reduced_motion="reduce")
    page.goto(walk.save(tmp_path / "walk.html").as_uri())
    player, top = page.locator(".milviz-player"), int(DATA.bags[1][:, 1].argmax())
    go_to(player, walk.frames.position("fly"))
    landed = centre(marks(player, "plane/tiles").nth(top))
    go_to(player, walk.frames.position("one-bag"))
    dot = centre(marks(player, "plane/spotlight").nth(top))
    assert landed == pytest.approx(dot, abs=20)
    page.mouse.move(*dot)
    expect(patch := player.get_by_role("tooltip").locator("img")).to_be_visible()
    assert_array_equal(decoded(patch.get_attribute("src")), PATCHES[36 + top])
    assert patch.evaluate("(img) => img.decode().then(() => img.naturalWidth)") == 32
