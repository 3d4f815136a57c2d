from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from milviz import AttentionMIL, charts
from milviz.datasets import BagData, image_bags, text_bags, toy

PICTURES = image_bags([np.zeros((20, 30)), np.ones((20, 30))], ["ill", "well"], 10, positive="ill")
SCORES = [np.array([0, 1, 5, -2, 0, 0.0]), -np.ones(6)]


def words(figure):
    return [note.text for note in figure.layout.annotations]


def test_scores_lie_on_their_patches_beside_the_label_and_the_prediction():
    figure = charts.evidence(PICTURES, SCORES, ["ill", "ill"])
    heat, under, (frame,) = figure.data[0], figure.layout.images[1], figure.layout.shapes
    assert_array_equal(heat.z, SCORES[0].reshape(2, 3))
    edges = [under.x, under.x + under.sizex, under.y, under.y + under.sizey]
    assert [heat.x[0], heat.x[-1], heat.y[0], heat.y[-1]] == pytest.approx(edges)
    assert (frame.x0, frame.x1, frame.y0) == pytest.approx((2 / 3, 1, 0))
    assert words(figure)[1] == "bag 1<br>label <b>well</b><br>predicted <b>ill</b> ✗"
    assert (figure.layout.coloraxis.cmin, figure.layout.coloraxis.cmax) == (-5, 5)


def test_of_many_classes_the_predicted_one_is_shown():
    data, scores = image_bags([np.zeros((10, 10))] * 3, [*"abc"], 10), [[[1, 2, 3]]] * 3
    assert charts.evidence(data, scores, bags=[1]).data[0].z[0][0] == 2
    assert charts.evidence(data, scores, [*"ccc"], bags=[1]).data[0].z[0][0] == 3


def test_passages_and_file_names_stay_text(page, tmp_path):
    (path := tmp_path / "&lt; $a$.txt").write_text("Fine.\n\n<a href='x'>cold</a> $x$", "utf-8")
    figure = charts.evidence(text_bags([path], [1]), [[-1, 2]])
    assert [shape.fillcolor[5:8] for shape in figure.layout.shapes] == ["11,", "255"]
    page.set_content(figure.to_html())
    shown = page.locator(".annotation-text")
    shown.last.wait_for()
    heading, *rows = shown.all_text_contents()
    assert heading == "bag &lt; $a$: label 1"
    assert rows == ["−1.00", "Fine.", "+2.00", "<a href='x'>cold</a> $x$"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PICTURES, SCORES[:1]), "scores must"),
        ((PICTURES, None), "scores must"),
        ((PICTURES, [SCORES[0] * np.nan] * 2), "bag '0' hold NaN"),
        ((PICTURES, np.zeros((2, 6, 3))), "columns of scores"),
        ((PICTURES, SCORES, ["ill"]), "predicted must"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        charts.evidence(*arguments)


def key(figure):
    return figure.layout.title.subtitle.text


def spotted(labels):
    """Dark pictures, with a bright first patch in the channel that their label numbers."""
    pictures = np.random.default_rng(0).integers(50, size=(len(labels), 20, 20, 3), dtype=np.uint8)
    for picture, label in zip(pictures, labels, strict=True):
        if label != "healthy":
            picture[:10, :10, "abc".index(label[0])] = 255
    return pictures


def test_the_key_names_the_class_that_the_scores_speak_for():
    y = ["cancer", "healthy"] * 4
    train = image_bags(spotted(y), y, 10, positive="cancer")
    model = AttentionMIL(n_steps=20, random_state=0).fit(train)
    for new in (image_bags(spotted(y), y, 10), image_bags(spotted(y), like=model)):
        for scores in (model, model.instance_scores(new.bags)):
            figure = charts.evidence(new, scores, bags=[0])
            assert "speaks for label cancer" in key(figure)
            assert figure.data[0].z[0][0] > 0
    assert words(charts.evidence(new, model))[0].endswith("no label<br>predicted <b>cancer</b>")
    with pytest.warns(UserWarning, match="sorts last"):
        untold = model.fit(train.bags, train.y).instance_scores(train.bags)
    assert "speaks for label healthy" in key(charts.evidence(train, untold))
    assert "label" not in key(charts.evidence(train, [-bag for bag in untold]))


def test_three_classes_on_pictures_that_lack_one():
    data = image_bags(spotted("abc" * 3), [*"abc" * 3], 10)
    model, few = AttentionMIL(n_steps=20, random_state=0).fit(data), data.subset([2])
    scores = model.instance_scores(few)
    for given in (model, scores):
        assert_array_equal(np.ravel(charts.evidence(few, given).data[0].z), scores[0][:, 2])


@pytest.mark.parametrize(
    ("stride", "edges"), [(20, [0, 10, 20, 30]), (10, [0, 10, 20, 30]), (8, [0, 9, 17, 26])]
)
def test_a_patch_is_painted_where_it_lies(stride, edges):
    data = image_bags([np.zeros((10, 30))], [1], 10, stride=stride)
    heat = charts.evidence(data, [np.ones(len(data.bags[0]))]).data[0]
    assert np.multiply(heat.x, 30) == pytest.approx(edges)
    assert np.isnan(heat.z[0][1]) == (stride == 20)


def test_a_failed_model_looks_failed_and_the_title_is_text():
    figure = charts.evidence(PICTURES, SCORES, ["ill", "ill"], bags=[0], title="<Mine>")
    assert "50% of 2 bags: no better than always guessing" in key(figure)
    assert figure.layout.title.text == "&lt;Mine&gt;"
    assert "no better" not in key(charts.evidence(PICTURES, SCORES, ["ill", "well"]))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["TCGA-A1-A0SB-01Z-00-DX1-B34C267B-{}", "病理切片第一批扫描图像文件{}"]
)
def test_long_names_stay_apart(page, name):
    data = image_bags([np.zeros((20, 20))] * 4, [0, 1] * 2, 10)
    data.bag_ids = [name.format(i) for i in range(4)]
    page.set_content(charts.evidence(data, np.ones((4, 4))).update_layout(width=760).to_html())
    shown = page.locator(".annotation-text")
    shown.last.wait_for()
    boxes = [one.bounding_box() for one in shown.all()]
    assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(boxes))
    assert len({words.partition("label")[0] for words in shown.all_text_contents()}) == 4


def test_shortened_names_and_labels_keep_what_tells_them_apart():
    y = ["adenocarcinoma in situ", "adenocarcinoma invasive"]
    data = image_bags([np.zeros((20, 20))] * 2, y, 10)
    data.bag_ids = [f"TCGA-A1-A0SB-01Z-00-DX{i}.B34C267B-CAAA-4AB6" for i in (7, 9)]
    assert words(charts.evidence(data, np.ones((2, 4)), bags=[0, 1])) == [
        "bag …00-DX7.B34C26…<br>label <b>…a in situ</b>",
        "bag …00-DX9.B34C26…<br>label <b>…a invasive</b>",
    ]


@pytest.mark.parametrize("n_features", [1, 2, 300])
def test_any_bags_are_points_with_their_scores_and_named_features(n_features):
    bags = np.random.default_rng(0).normal(size=(2, 30, n_features))
    bags[0, 7, -1] = 50
    names = [f"<{column}>" for column in range(n_features)]
    data, scores = BagData(bags, [1, 0], feature_names=names), bags[..., -1]
    figure = charts.evidence(data, scores)
    plane, ranked = figure.data[:2]
    assert_array_equal(ranked.y[::-1], np.sort(scores[0])[::-1])
    assert_array_equal(plane.marker.color, ranked.y)
    assert f"&lt;{n_features - 1}&gt; = 50" in plane.hovertext[-1]
    assert ("projection of" in key(figure)) == (n_features > 2)
    if n_features <= 2:
        assert plane.x[-1] == bags[0, 7, 0]


def test_a_large_bag_keeps_its_highest_and_lowest_instances():
    figure = charts.evidence(toy(n_bags=2, bag_size=5000), [np.arange(5000)] * 2)
    drawn = figure.data[1].y
    assert len(set(drawn)) == 400
    assert {*range(100), *range(4900, 5000)} <= set(drawn)
    assert "shows 400 instances" in key(figure)


@pytest.mark.parametrize("kind", ["points", "patches", "passages"])
def test_tooltips_name_the_instances_of_every_kind_of_bag(kind):
    data = {
        "points": lambda: BagData([np.eye(2)], [1]),
        "patches": lambda: image_bags([np.zeros((10, 20))], [1], 10),
        "passages": lambda: text_bags(["A bird sings.\n\nThe wind blows."], [1]),
    }[kind]()
    data.instance_y = [np.array(["<wren>", ""])]
    drawn = str(charts.evidence(data, [[2, 1]]).to_dict())
    assert "<b>&lt;wren&gt;</b><br>score 2" in drawn
    assert "<br>score 1" not in drawn
