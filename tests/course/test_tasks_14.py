"""What lesson 14 and the gallery claim about its methods, beyond their guided tasks."""

import re

import numpy as np
import pytest

from milviz import explore, maths, walkthroughs
from milviz.datasets import toy
from tests.course.test_tasks import explorer, on_show, walkthrough
from tests.explore.student import Student
from tests.marks import frame_named, layer


def guessed_and_true(frame):
    found = re.search(r"(\d+) guessed witnesses.*; (\d+) of them are true", frame.formula)
    return int(found[1]), int(found[2])


def test_the_hand_example():
    def bag(*chances):
        return np.sqrt(-np.log(np.clip(chances, 1e-300, 1)))[:, None]

    factors = [
        maths.emdd.bag_likelihood(np.zeros((1, 1)), own, is_positive, 1)[0]
        for own, is_positive in [(bag(0.5, 0.5), True), (bag(0.2, 0, 0), False)]
    ]
    assert factors == pytest.approx([0.75, 0.8])


def lit_outlines(walk, name):
    return layer(frame_named(walk, name), "plane/DD").rings[0]


def test_the_lamps_go_out_until_one_peak_is_left_on_the_needle():
    walk = walkthrough(14)
    assert len(lit_outlines(walk, "bag-1")) > 1
    (peak,) = lit_outlines(walk, "landscape")
    assert np.linalg.norm(peak.mean(axis=0) - [1.5, 1]) < 0.3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("scene", "peaks"),
    [("ring", []), ("witness", [(0, 3.5)]), ("between", [(-1.2, 0), (1.2, 0)])],
)
def test_light_is_left_only_where_all_positive_bags_have_witnesses(scene, peaks, seed):
    walk = walkthroughs.emdd(toy(scene, 16, random_state=seed), max_starts=1)
    middles = sorted(tuple(ring.mean(axis=0)) for ring in lit_outlines(walk, "landscape"))
    assert np.array(middles) == pytest.approx(np.array(peaks), abs=0.4)
    assert ("no place" in frame_named(walk, "landscape").caption) == (not peaks)


def test_one_wrong_label_dims_the_peak():
    def brightness():
        return sum(bool(level) for level in layer(student.frame, "plane/DD").rings)

    student = explorer(14)
    student.turn("reveal", True)
    before = brightness()
    for witness in on_show(student, "plane/truth", "key"):
        student.drag("instance", witness, (-3, -3))
        assert brightness() < before
        student.press("Undo")


@pytest.mark.slow
def test_a_few_wrong_labels_mislead_it_but_not_always_the_same_number():
    student, rng, needed = explorer(14), np.random.default_rng(0), []
    witnesses = np.flatnonzero(student.explorer.walkthrough.data.witnesses)
    for _ in range(15):
        student.press("Reset")
        left = rng.permutation(witnesses).tolist()
        while left and student.accuracy >= 80:
            student.drag("instance", left.pop(), rng.uniform(-4, -1.5, 2))
        needed.append(len(witnesses) - len(left))
    assert np.mean(np.array(needed) <= 5) >= 0.8
    assert len(set(needed)) >= 3


@pytest.mark.slow
def test_one_concept_misses_much_of_the_ring():
    student = explorer(14)
    student.turn("scene", "ring")
    assert not layer(student.frame, "plane/DD").rings[0]
    walk = student.explorer.walkthrough
    scores = np.concatenate(walk.model.instance_scores(walk.train.bags))
    assert np.mean(scores[walk.data.witnesses] < 0) > 0.4


def test_the_guesses_flip_round_by_round_and_q_falls():
    walk = walkthrough(14, 1)
    names = [name for name in walk.frames.names if name.startswith(("start", "flip", "result"))]
    guessed, true = zip(*(guessed_and_true(frame_named(walk, n)) for n in names), strict=True)
    assert (guessed[0], set(true)) == (64, {8})
    assert len(guessed) > 5
    assert np.all(np.diff(guessed[:-1]) < 0)
    assert guessed[-1] <= 10
    assert np.all(np.diff(layer(frame_named(walk, "curves"), "history/past").xy[:, 1]) < 0)


@pytest.mark.slow
def test_the_first_points_of_mi_svm_lie_in_the_crowd():
    student = explorer(14, 1)
    student.turn("variant", "MI")
    student.go_to("start")
    assert np.linalg.norm(on_show(student, "plane/means"), axis=1).max() < 1.5


def test_in_the_gallery_another_column_takes_the_place_of_a_dragged_star():
    for spot in [(-2, 0), (2, 0), (-2.3, 0.4)]:
        student = Student(explore.miles())
        before = layer(student.frame, "plane/kept")
        largest = before.key[before.size.argmax()]
        student.drag("instance", largest, spot)
        after = layer(student.frame, "plane/kept")
        assert after.key[after.size.argmax()] != largest
        assert student.accuracy > 85
