import numpy as np
import pytest
from numpy.testing import assert_array_equal

from milviz import charts
from milviz.datasets import image_bags, text_bags, toy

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
        ((toy(n_bags=2), np.zeros((2, 12))), "Bag '1' does not know.*image_bags"),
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
