"""Scenes with other rules than one witness, and test bags that differ from the training bags."""

import numpy as np
import pytest

from milviz.datasets import MARKER, RULES, SCENES, BagData, load, read, shifted, toy

HOLDS = {
    "both": lambda truth: 1 in truth and 2 in truth,
    "count": lambda truth: np.sum(truth == 1) >= 3,
    "absence": lambda truth: 1 not in truth,
}


def follows_its_rule(data, scene):
    holds = HOLDS.get(scene, lambda truth: 1 in truth)
    return [int(holds(truth)) for truth in data.instance_y] == data.y.tolist()


@pytest.mark.parametrize("marker", [False, True])
@pytest.mark.parametrize("rule", RULES)
def test_the_instance_labels_give_the_bag_s_and_its_size_does_not(rule, marker):
    data = toy(rule, 200, marker=marker, n_noise=1)
    assert RULES == ("both", "count", "absence")
    assert follows_its_rule(data, rule)
    assert {len(bag) for bag in data.bags} == {12}
    assert (data.positive, data.witnesses) == (1, None)
    assert data.subset([0, 1]).witnesses is None


def test_the_number_of_concepts_does_not_give_both_away():
    assert {np.count_nonzero(truth) for truth in toy("both").instance_y} == {2}


@pytest.mark.parametrize("suffix", [".csv", ".npz"])
@pytest.mark.parametrize("scene", [*RULES, "witness"])
def test_a_saved_scene_keeps_its_positive_class_and_witnesses(scene, suffix, tmp_path):
    data = toy(scene, marker=scene == "witness")
    data.save(path := tmp_path / f"bags{suffix}")
    again = read(path)
    assert (again.positive, again.witness) == (1, data.witness)
    assert np.array_equal(again.instance_y, data.instance_y)


@pytest.mark.parametrize("scene", [*SCENES, *RULES])
def test_a_shift_leaves_every_label_true(scene):
    data = toy(scene, marker=True)
    assert [np.sum(truth == MARKER) for truth in data.instance_y] == (1 - data.y).tolist()
    after = shifted(data, 5, None if scene in RULES else 1, move_marker=True)
    assert follows_its_rule(after, scene)
    assert {len(bag) for bag in after.bags} == {5 * len(data.bags[0])}
    assert [np.sum(truth == MARKER) for truth in after.instance_y] == data.y.tolist()
    assert scene in RULES or [bag.sum() for bag in after.witnesses] == data.y.tolist()
    assert np.array_equal(data.bags, toy(scene, marker=True).bags)


def test_a_larger_factor_only_adds_instances_of_negative_bags():
    data = load("musk1")
    ordinary = {row.tobytes() for bag in data.subset(data.y == 0).bags for row in bag}
    for bag, twice, thrice in zip(*(shifted(data, n).bags for n in (1, 2, 3)), strict=True):
        assert np.array_equal(twice[: len(bag)], bag)
        assert np.array_equal(thrice[: len(twice)], twice)
        assert {row.tobytes() for row in thrice[len(bag) :]} <= ordinary


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: toy("both", witness_rate=0.5), "Leave witness_rate out"),
        (lambda: toy("count", bag_size=4), "bag_size must be a whole number of at least 6"),
        (lambda: shifted(toy(), 0.5), "size_factor must be from 1 to 20"),
        (lambda: shifted(toy(), most_witnesses=0), "most_witnesses must be"),
        (lambda: shifted(toy("count"), most_witnesses=1), "Leave most_witnesses out"),
        (lambda: shifted(BagData([[[1]]], [1], positive=1), 2), "need a negative bag"),
    ],
)
def test_what_makes_no_sense_is_refused(make, words):
    with pytest.raises(ValueError, match=words):
        make()
