"""A control offers only what does something on the bags on show, or says why it cannot."""

import pytest

from milviz import explore
from milviz.datasets import load, toy
from tests.explore.student import Student


def offered(student, name):
    return [value for value, _ in student.find(name)["options"]]


def test_restarts_reads_the_climbs_that_run():
    student = Student(explore.emdd(frame="restarts"))
    for n_start_bags, n_climbs in [(3, 30), (6, 60), (1, 10)]:
        student.turn("from bags", n_start_bags)
        assert student.find("restarts")["value"] == offered(student, "restarts")[-1] == n_climbs
        assert f"from {n_climbs} instances" in student.frame.caption
    student.turn("restarts", 4)
    assert offered(student, "restarts")[-1] == 10


@pytest.mark.parametrize(
    ("name", "settings", "control", "most"),
    [
        ("emdd", {}, "from bags", 2),
        ("representatives", {"n_negatives": 20}, "n", 6),
        ("representatives", {"n_positives": 20}, "m", 2),
    ],
)
def test_a_counter_ends_with_the_bags(name, settings, control, most):
    student = Student(getattr(explore, name)(toy(n_bags=4, bag_size=3), **settings))
    assert student.find(control)["value"] == offered(student, control)[-1] == most


def test_the_rounds_end_where_boosting_stops():
    data = toy(n_bags=8)
    apart = [bag + 100 * label for bag, label in zip(data.bags, data.y, strict=True)]
    assert offered(Student(explore.miboosting((apart, data.y))), "rounds") == [1]


@pytest.mark.parametrize(("name", "frame"), [("migraph", "result"), ("cce", "boundary")])
def test_c_ends_where_the_margin_is_hard(name, frame):
    student, pictures = Student(getattr(explore, name)(frame=frame)), []
    for C in offered(student, "C")[:-4:-1]:
        student.turn("C", C)
        pictures.append(student.picture)
    assert len(set(pictures)) == 3
    assert pictures[0] == Student(getattr(explore, name)(C=5000, frame=frame)).picture


def test_each_pca_energy_keeps_another_number_of_components():
    student, kept = Student(explore.kmeans(toy(n_noise=2))), []
    for share in offered(student, "PCA energy")[:-1]:
        student.turn("PCA energy", share)
        kept.append(student.explorer.walkthrough.data.n_features)
    assert kept == [1, 2, 3, 4]


def test_a_slider_that_the_method_does_not_use_is_switched_off():
    assert not offered(Student(explore.misvm(kernel="linear")), "gamma")
    assert not offered(Student(explore.compare(methods=["MILIS"])), "K")
    assert offered(Student(explore.compare(methods=["MILIS", "miFV"])), "K")


def test_reveal_says_so_when_no_witness_is_known():
    student = Student(explore.vlad(load("musk1"), frame="sum"))
    student.turn("reveal", True)
    assert student.frame.name == "sum"
    assert "nothing to reveal" in student.message
    assert student.find("reveal")["value"] is False
