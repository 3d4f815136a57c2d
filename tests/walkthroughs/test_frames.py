"""What holds for every frame of every walkthrough."""

import re
from functools import cache
from itertools import cycle

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

import milviz
from milviz.datasets import SCENES, BagData, toy
from milviz.drawing._layout import Scale, extent, place
from milviz.drawing._packing import mathml
from tests.marks import NAMES, frame_named, layer, packed

every_walkthrough = pytest.mark.parametrize("name", NAMES)


def walk_of(name, *arguments, **options):
    return getattr(milviz.walkthroughs, name)(*arguments, **options)


default = cache(walk_of)


@every_walkthrough
def test_each_frame_has_one_sentence_a_formula_and_a_legend(name):
    frames = default(name).frames
    assert len(set(frames.names)) == len(frames)
    for frame in frames:
        assert frame.caption[-1] in ".?"
        assert len(re.findall(r"[.?] [A-Z0-9]", frame.caption)) <= 1
        assert len(frame.caption) < 175, frame.caption
        assert frame.phase
        assert frame.legend
        assert re.search(r"\d", frame.formula)


@every_walkthrough
@pytest.mark.slow
def test_formulas_suit_both_renderers(name):
    for frame in default(name).frames:
        assert "\\" not in mathml(frame.formula), frame.formula
        assert MathTextParser("path").parse(f"${frame.formula}$").width > 0


@every_walkthrough
def test_each_view_is_equally_scaled_and_holds_what_its_frame_is_about(name):
    for frame in default(name).frames:
        plane = frame.panels[0]
        scale = Scale.of(plane.slot, plane.x, plane.y)
        across, up = np.abs(scale.extent / scale.span)
        assert across == pytest.approx(up)
        marks = [one for one in plane.layers if one.id != "pool" or np.max(one.opacity) > 0.3]
        marks = [one for one in marks if one.id != "climbs"]  # those that fail may run far off
        marks = [one for one in marks if one.id != "stage"]  # the whole plot, for a click
        shares = (extent(marks) - scale.start) / scale.span
        assert np.all((shares > 0) & (shares < 1)), frame.name


def test_the_view_closes_in_on_a_bag_s_arrows():
    plane = frame_named(default("vlad"), "residuals").panels[0]
    scale, arrows = Scale.of(plane.slot, plane.x, plane.y), plane.layers[3]
    lengths = np.linalg.norm(scale.pixels(arrows.to) - scale.pixels(arrows.xy), axis=1)
    assert np.median(lengths) > 45
    assert np.ptp(scale.pixels(arrows.to)[:, 0]) > 0.8 * scale.extent[0]


@every_walkthrough
def test_marks_have_unique_ids_and_full_columns(name):
    for frame in default(name).frames:
        layers = [placed for panel in frame.panels for placed in place(panel)]
        assert len({placed["id"] for placed in layers}) == len(layers)
        for placed in layers:
            columns = [v for k, v in placed.items() if isinstance(v, list) and k != "clip"]
            assert {len(column) for column in columns} == {placed["count"]}, placed["id"]
            assert len(set(placed.get("key", range(placed["count"])))) == placed["count"]


def test_frames_are_drawn_only_when_asked_for():
    frames = milviz.walkthroughs.vlad().frames
    assert "Predict" in frames.phases
    assert frames[3] is frames[3 - len(frames)]
    assert list(frames._drawn) == [3]


@pytest.mark.parametrize(("name", "scene"), list(zip(NAMES, cycle(SCENES))))
def test_every_scene_can_be_drawn(name, scene):
    frames = walk_of(name, toy(scene, 8, random_state=3), reveal=True).frames
    assert "true witness" in packed(frames)


AWKWARD = {
    "two lone instances": ([[[0, 0]], [[1, 1]]], [0, 1]),
    "identical instances": ([np.ones((3, 2))] * 6, [0, 1] * 3),
    "on a line": ([[[i, 5], [i + 0.5, 5]] for i in range(8)], list("abababab")),
    "far from the origin": ([bag + 1e8 for bag in toy(n_bags=8).bags], [False, True] * 4),
    "tiny units": ([bag * 1e-4 for bag in toy(n_bags=8).bags], [-1, 1] * 4),
    "bytes": ([(bag * 20 + 128).astype(np.uint8) for bag in toy(n_bags=8).bags], [1, 2] * 4),
    "single precision": (np.array(toy(n_bags=8).bags, dtype=np.float32), [0, 1] * 4),
    "an outlier": ([*toy(n_bags=7).bags, [[3000.0, 0], [0, 0]]], [0, 1] * 4),
    "three classes": (toy(n_bags=12).bags, [0, 1, 2] * 4),
}


@pytest.mark.slow
@every_walkthrough
@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_bags_give_finite_pictures(name, case):
    text = packed(walk_of(name, AWKWARD[case]).frames)
    assert not re.search(r"\b(nan|inf)\b", text)


def test_a_projection_says_what_it_is():
    view = milviz.datasets.load("musk1").project()
    for frame in walk_of("vlad", view).frames:
        assert f"projection with {view.variance_share:.0%} of the variance" in frame.note
        assert frame.panels[0].x.label.startswith("PC 1")


@pytest.mark.slow
@every_walkthrough
def test_large_data_is_thinned_and_says_so(name):
    walk = walk_of(name, milviz.datasets.load("musk2"))
    assert len(layer(walk.frames[0], "plane/pool").xy) == 900
    assert all("900 of" in frame.note for frame in walk.frames)
    assert len(packed(walk.frames)) < 1_500_000


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (([np.ones((2, 2)), np.empty((0, 2))], [0, 1]), "Bag 1 is empty"),
        (([np.ones((2, 2)), [[np.nan, 1]]], [0, 1]), "Bag 1 holds NaN"),
        (([np.ones((2, 2)), np.ones((2, 1))], [0, 1]), "Bag 1 has 1 feature"),
        ((np.ones((4, 2)), [0, 1, 0, 1]), "one 2-D matrix"),
        (([np.ones((2, 2))] * 2, [0, 0, 1, 1]), "one label per instance"),
        (([np.ones((2, 2))] * 2, [1, 1]), "one class"),
        ([np.ones((2, 2))] * 3, r"pair \(bags, y\)"),
    ],
)
def test_bad_bags_are_refused_by_walkthroughs_and_explorers(data, message):
    for package in (milviz.walkthroughs, milviz.explore):
        with pytest.raises(ValueError, match=message):
            package.vlad(data)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("vlad", {"n_clusters": 999}, "more centres"),
        ("gmm", {"n_components": 0}, "n_components"),
        ("kmeans", {"start": [[1, 2, 3]]}, "start"),
        ("fisher", {"blocks": []}, "blocks"),
        ("bags", {"bag": 40}, "bag=40"),
        ("density", {"beta": -1}, "beta"),
        ("milis", {"start": [99] * 40}, "instance 99 of bag 0"),
        ("milis", {"C": 0}, "C must"),
    ],
)
def test_bad_parameters_are_named(name, options, message):
    for package in (milviz.walkthroughs, milviz.explore):
        with pytest.raises(ValueError, match=message):
            getattr(package, name)(**options)


def test_own_bags_are_tested_on_bags_that_training_never_saw():
    scene = toy(n_bags=30)
    walk = milviz.walkthroughs.vlad(BagData(scene.bags, scene.y))
    assert sorted(walk.train.bag_ids + walk.unseen.bag_ids, key=int) == scene.bag_ids
    assert walk.unseen.y.tolist().count(1) == walk.unseen.y.tolist().count(0) == 3
