"""Bags of any dimension: the run uses all the features, and the view only draws it."""

import base64
import io
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

import milviz
from milviz import maths, walkthroughs
from milviz.datasets import BagData, digit_bags, load, smears, text_bags, toy
from milviz.drawing import Areas, Ellipses, reach_of
from milviz.walkthroughs import (
    WALKTHROUGHS,
    Method,
    MethodWalkthrough,
    PreparedBags,
    Walkthrough,
    split,
)
from milviz.walkthroughs._parts.bag_list import bag_list_by_label
from milviz.walkthroughs._parts.classifier_frames import ClassifierFrames
from milviz.walkthroughs._parts.story import Story
from milviz.walkthroughs._run.trained import Trained
from tests.marks import NAMES, frame_named, layer, packed

MUSK = load("musk1")
NOISY = toy("witness", 12, bag_size=5, n_noise=3)


@cache
def on_musk(name, **options):
    return getattr(walkthroughs, name)(MUSK, **options)


@pytest.mark.parametrize(
    ("name", "estimator"),
    [("vlad", "MiVLAD"), ("fisher", "MiFV"), ("milis", "MILIS"), ("attention", "AttentionMIL")],
)
@pytest.mark.parametrize("options", [{}, {"standardize": False, "pca_energy": 0.9}], ids=str)
def test_the_run_is_the_real_estimator_s(name, estimator, options):
    walk = on_musk(name, **options)
    real = getattr(milviz, estimator)(random_state=0, **options).fit(walk.train.bags, walk.train.y)
    drawn = layer(frame_named(walk, "accuracy"), "space/unseen").xy[:, 0]
    assert_allclose(drawn, real.decision_function(walk.unseen.bags), atol=1e-6)
    assert_array_equal(walk.predictions, walk.model.predict(walk.unseen.bags))
    assert walk.accuracy == real.score(walk.unseen.bags, walk.unseen.y) > 0.7


@pytest.mark.parametrize("name", NAMES)
def test_a_view_changes_no_number_and_draws_no_area(name):
    views = ("pca", "classifier", ("noise2", 0))
    first, *others = (getattr(walkthroughs, name)(NOISY, view=view) for view in views)
    for walk in others:
        assert [(f.caption, f.formula) for f in walk.frames] == [
            (f.caption, f.formula) for f in first.frames
        ]
        here, there = (layer(w.frames[0], "plane/pool") for w in (walk, first))
        assert_array_equal(here.key, there.key)  # so that they glide
        assert not np.allclose(here.xy, there.xy)
    for frame in first.frames:
        assert re.search(r"5 standardised features; the view shows \d+% of", frame.note)
        assert not [one for one in frame.panels[0].layers if isinstance(one, Areas)]
    said = first.model.predict(NOISY.bags if first.unseen is None else first.unseen.bags)
    assert first.predictions is None or np.array_equal(said, first.predictions)


def test_the_principal_view_and_its_share_are_scikit_learn_s():
    walk = on_musk("kmeans")
    pca = PCA(2).fit(points := scale(np.vstack(MUSK.bags)))
    assert_allclose(
        abs(layer(walk.frames[0], "plane/pool").xy), abs(pca.transform(points)), 0, 1e-6
    )
    assert f"shows {pca.explained_variance_ratio_.sum():.0%} of the variance" in walk.frames[0].note


def test_two_features_are_drawn_as_they_are_even_after_pca():
    for energy in (None, 1.0):
        walk = walkthroughs.kmeans(
            NOISY, view=("noise1", "x2"), standardize=False, pca_energy=energy
        )
        plane, wanted = walk.frames[0].panels[0], np.vstack(NOISY.bags)[:, [2, 1]]
        assert (plane.x.label, plane.y.label) == ("noise1", "x2")
        assert_allclose(plane.layers[0].xy, wanted - wanted.mean(axis=0) * (energy or 0), atol=1e-9)


def test_the_nines_rise_along_the_classifier_s_direction():
    areas = {}
    for view in ("pca", "classifier"):
        walk = walkthroughs.fisher(load("digits"), view=view)
        pool = layer(walk.frames[0], "plane/pool")
        areas[view] = [roc_auc_score(walk.data.witnesses[pool.key], along) for along in pool.xy.T]
    assert max(areas["pca"]) < 0.65 < 0.95 < areas["classifier"][1]
    assert_allclose(walk.data.view.matrix @ walk.data.view.matrix.T, np.eye(2), atol=1e-9)


def test_arrows_add_up_cells_are_true_and_lengths_are_told():
    walk = on_musk("vlad")
    plot, centroids, frame = walk.data, walk.frames.states[-1], frame_named(walk, "sum")
    blocks = maths.vlad_vector(plot.focus.instances, centroids).reshape(2, -1)
    sums, chain = layer(frame, "plane/sums"), layer(frame, "plane/residuals")
    assert_allclose(sums.to - sums.xy, blocks @ plot.view.matrix.T)
    assert_allclose((chain.to - chain.xy).sum(axis=0), (sums.to - sums.xy).sum(axis=0))
    assert sums.tip.columns[1][0].endswith(f"of length {np.linalg.norm(blocks[0]):.2f}")
    cells = maths.kmeans.assign(plot.points, centroids)
    assert list(layer(frame, "plane/pool").colour) == [f"k{k}" for k in cells]
    strongest = np.abs(blocks[1]).argmax()
    assert layer(frame, "vector/strongest").text[1].startswith(f"{MUSK.feature_names[strongest]}: ")
    strips = layer(frame, "vector/strips")
    assert np.corrcoef((strips.xy - strips.to)[:, 1], blocks.ravel())[0, 1] == pytest.approx(1)


def test_a_gaussian_is_seen_with_its_projected_covariance():
    walk = walkthroughs.gmm(NOISY, 3, view="pca")
    seen, P = layer(frame_named(walk, "mixture"), "plane/gaussians"), walk.data.view.matrix
    variances = walk.frames.states[-1].variances
    for radii, turn, variance in zip(seen.radii, np.radians(seen.angle), variances, strict=True):
        axes = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) * radii
        assert_allclose(axes @ axes.T, 4 * P @ np.diag(variance) @ P.T, atol=1e-9)
    assert_allclose(reach_of(seen), 2 * np.sqrt(variances @ P.T**2))


def test_a_still_tilts_an_ellipse_anticlockwise(tmp_path):
    axis, dot = walkthroughs.Axis(-1, 1), Ellipses("e", [0, 0], [1, 0.05], angle=45, fill=1)
    frame = walkthroughs.Frame("", panels=[walkthroughs.Panel("", [dot], axis, axis)])
    still = Image.open(Walkthrough("", [frame]).save(tmp_path / "a.png", dpi=72)).convert("L")
    assert still.getpixel((291 + 60, 230 - 60)) < 60 < 200 < still.getpixel((291 + 60, 230 + 60))


def test_a_few_outliers_are_left_out_and_a_note_says_so():
    data = toy("witness", n_noise=3)
    plain = walkthroughs.milis(data, view="pca", standardize=False, unseen=data)
    for bag in (0, 3, 6):
        data.bags[bag][0, bag // 3] = 500
    walk = walkthroughs.milis(data, view="pca", standardize=False, unseen=plain.unseen)
    usual, shown = (frame_named(w, "result").panels[0].x for w in (plain, walk))
    assert shown.stop - shown.start < 1.3 * (usual.stop - usual.start)
    assert re.search(r"leaves out [23] far instances", walk.frames[0].note)


def test_digits_are_shown_as_pictures_and_passages_as_text():
    def decoded(url):
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))

    digits = digit_bags(n_bags=12)
    walk = walkthroughs.vlad(digits, unseen=digits)
    frame, points = frame_named(walk, "sum"), np.vstack(digits.bags)
    cells = maths.kmeans.assign(walk.data.points, walk.frames.states[-1])
    centroid = decoded(layer(frame, "vector/centres").url[1])[::8, ::8, 0].ravel()
    assert_allclose(16 - centroid / 255 * 16, points[cells == 1].mean(axis=0), atol=0.07)
    assert len(layer(frame, "vector/pixels").xy) == 2 * 64
    instance = decoded(layer(frame, "plane/pool").tip.picture[5])[::2, ::2, 0].ravel()
    assert_allclose(16 - instance / 255 * 16, points[5], atol=0.07)

    texts = text_bags(["cat\n\n<b>{0}</b> dog", "cat\n\nfish"] * 3, [0, 1] * 3)
    tip = layer(walkthroughs.kmeans(texts).frames[0], "plane/pool").tip
    assert tip.columns[-1][1] == "“<b>{0}</b> dog”"
    assert tip.template.endswith("\n{1}")


ODD = {
    "one feature": BagData([bag[:, :1] for bag in NOISY.bags], NOISY.y),
    "all alike": BagData([np.ones((2, 3))] * 6, [0, 1] * 3),
    "more features than instances": BagData(
        np.random.default_rng(0).random((4, 2, 90)), [0, 1] * 2
    ),
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.slow
def test_odd_shapes_give_finite_pictures(name):
    energy = {"pca_energy": 0.3} if "pca_energy" in WALKTHROUGHS[name].controls else {}
    cases = [*((data, {"view": "classifier"}) for data in ODD.values()), (toy(n_bags=6), energy)]
    for data, options in cases:
        text = packed(getattr(walkthroughs, name)(data, **options).frames)
        assert not re.search(r"\b(nan|inf)\b", text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": "tsne"}, '"pca", "classifier", or two features'),
        ({"view": (0, 5)}, "feature 5.*0 to 4"),
        ({"view": ("x1", "x9")}, "'x9'.*feature_names"),
        ({"view": (0, "x1")}, "'x1' twice"),
        ({"standardize": "yes"}, "standardize must be"),
        ({"pca_energy": 90}, "pca_energy must be"),
        ({"start": [[0, 0]]}, r"start.*\(K, 5\)"),
        ({"unseen": toy()}, "unseen has 2 features"),
    ],
)
def test_bad_options_are_named(options, message):
    for package in (milviz.walkthroughs, milviz.explore):
        with pytest.raises(ValueError, match=message):
            package.vlad(NOISY, **options)


@pytest.mark.slow
def test_wide_data_is_run_whole():
    bags = np.random.default_rng(0).random((600, 8, 1024), np.float32)
    walk = walkthroughs.encoder(BagData(bags, np.arange(600) % 2), bag=1)
    assert len(walk.train) == 480
    assert_array_equal(walk.predictions, walk.model.predict(walk.unseen.bags))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_a_lecturer_can_trim_and_reword_our_frames(name):
    data = {"bags": smears(6), "fisher": digit_bags(n_bags=8), "vlad": NOISY}
    for given in filter(None, (toy(n_bags=6), data.get(name))):
        frames = getattr(walkthroughs, name)(given).frames
        reworded = [replace(frame, caption="Mine.") for frame in frames[1:]]
        assert packed(Walkthrough("Mine", reworded).frames) == packed(reworded)


def test_the_closing_frames_need_no_vectors():
    class Highest(Trained):
        def decide(self, bags):
            return bags.maxima(bags.instances)[:, 1] - 2.5

    class Frames(ClassifierFrames):
        def close_up(self, bag):
            return self.everything(), replace(bag_list_by_label(self.data), layers=[])

    @Method("Highest")
    def highest_point(data):
        shown = Frames(Highest(data))
        return Story("", [shown.boundary("It"), *shown.testing()], "accuracy", shown.trained)

    walk = MethodWalkthrough(PreparedBags(highest_point, split(highest_point, toy()), {}), {})
    assert packed(walk.frames)
    assert (walk.accuracy, walk.vectors) == (1, None)
    highest = [bag[:, 1].max() - 2.5 for bag in walk.unseen.bags]
    assert_allclose(layer(walk.frames[-1], "space/unseen").xy[:, 0], highest)
