"""What lesson 15 claims about its pictures and about WebKB, beyond its guided tasks."""

import nbformat
import numpy as np
import pytest

from milviz import datasets, maths, walkthroughs
from tests.course.test_tasks import explorer, on_show, walkthrough
from tests.datasets.samples import SHARED, needs_shared
from tests.marks import frame_named, layer
from tools.build_notebooks import NOTEBOOKS

DATA = datasets.toy("witness", 16)


def is_witness(points):
    return np.asarray(points)[:, 1] > 2


def test_miles_keeps_only_a_few_columns_and_all_are_of_witnesses():
    kept = walkthrough(15).model.prototypes_
    assert np.sum(DATA.witnesses) == 16
    assert 1 <= len(kept) <= 5
    assert is_witness(kept).all()


def test_miles_can_be_stepped_with_no_column_left():
    student = explorer(15)
    student.turn("C", 0.1)
    student.go_to("one-bag")
    assert "No prototype is left" in student.frame.caption
    assert not len(on_show(student, "vector/bars"))
    assert student.explorer.walkthrough.vectors.shape == (16, 0)


def test_three_cells_cannot_tell_how_widely_a_bag_spreads():
    student = explorer(15, 1)
    student.turn("scene", "spread")
    student.go_to("member-1")
    assert np.mean(on_show(student, "grid/grid", "colour") != "grid") > 0.9


def test_vlad_is_shown_on_the_cells_of_cce():
    cells = on_show(explorer(15, 1), "plane/centres")
    assert on_show(explorer(15, 2), "plane/centres") == pytest.approx(cells)


def test_the_weights_by_hand():
    bag = np.array([[0.0], [1], [2], [10]])
    assert round(maths.migraph.mean_distance(maths.migraph.distances(bag))) == 5
    assert maths.migraph.instance_weights(bag) == pytest.approx([1 / 6, 1 / 6, 1 / 6, 1 / 2])


def test_two_witnesses_hold_more_than_a_third_of_the_weight():
    frame = frame_named(walkthroughs.migraph(DATA), "one-bag")
    witnesses = is_witness(layer(frame, "plane/spotlight").xy)
    assert witnesses.mean() == 1 / 6
    assert layer(frame, "own/bars").to[witnesses, 0].sum() > 1 / 3


def test_the_needle_weighs_no_more_than_an_ordinary_instance():
    needle = datasets.toy("needle", 16)
    weights = np.concatenate([maths.migraph.instance_weights(bag) for bag in needle.bags])
    assert weights[np.concatenate(needle.witnesses)].mean() < weights.mean()


@needs_shared
@pytest.mark.slow
def test_the_race_on_the_real_pages(monkeypatch):
    monkeypatch.setenv("MILVIZ_DATA", str(SHARED / "benchmarks"))
    cells = nbformat.read(NOTEBOOKS / "15_where_they_came_from.ipynb", 4).cells
    first, *others = (cell.source for cell in cells if cell.cell_type == "code")
    names = {}
    for cell in [first, *(cell for cell in others if "pages" in cell)]:
        exec(cell, names)
    right = names["results"]["930 pages"]["% right"]
    best = right[["miVLAD", "MILIS", "MILES"]]
    assert np.ptp(best) <= 2
    assert right["CCE"] < best.min() - 8
    assert all(name.startswith("course") for name in names["shown"].bag_ids)
    assert names["chart"]
