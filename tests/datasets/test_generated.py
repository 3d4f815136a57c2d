"""Toy scenes and digit bags."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from milviz.datasets import SCENES, digit_bags, load, toy, toy_arguments_of
from tests.datasets.samples import assert_same


def witnesses_and_background(scene, **options):
    data = toy(scene, 400, **options)
    instances, is_witness = np.concatenate(data.bags), np.concatenate(data.instance_y) == 1
    return instances[is_witness], instances[~is_witness]


def assert_blobs(points, centres, sd):
    offsets = points[:, None] - np.array(centres)
    nearest = np.linalg.norm(offsets, axis=2).argmin(axis=1)
    for index in range(len(centres)):
        blob = offsets[nearest == index, index]
        assert len(blob) == pytest.approx(len(points) / len(centres), rel=0.1)
        assert blob.mean(axis=0) == pytest.approx([0, 0], abs=0.25 * sd)
        assert blob.std() == pytest.approx(sd, rel=0.1)


@pytest.mark.parametrize(
    ("scene", "size", "n_witnesses"),
    [
        ("between", 12, 4),
        ("witness", 12, 2),
        ("spread", 12, 12),
        ("needle", 20, 1),
        ("decoy", 12, 2),
        ("ring", 12, 2),
    ],
)
def test_only_positive_bags_hold_witnesses(scene, size, n_witnesses):
    data = toy(scene)
    assert np.shape(data.bags) == (40, size, 2)
    assert data.y.tolist() == [0, 1] * 20
    assert np.sum(data.instance_y, axis=1).tolist() == [0, n_witnesses] * 20


@pytest.mark.parametrize("noise", [1, 0.5])
@pytest.mark.parametrize(
    ("scene", "witness_centres", "witness_sd", "centres", "sd"),
    [
        ("between", [(-1.2, 0), (1.2, 0)], 0.25, [(-3, 0), (3, 0)], 0.5),
        ("witness", [(0, 3.5)], 0.3, [(-2, 0), (2, 0)], 0.6),
        ("spread", [(0, 0)], 1.6, [(0, 0)], 0.8),
    ],
)
def test_blob_scenes(scene, witness_centres, witness_sd, centres, sd, noise):
    witnesses, background = witnesses_and_background(scene, noise=noise)
    assert_blobs(witnesses, witness_centres, witness_sd * noise)
    assert_blobs(background, centres, sd * noise)


def test_only_needles_lie_in_the_hole():
    witnesses, background = witnesses_and_background("needle")
    assert_blobs(witnesses, [(1.5, 1)], 0.15)
    assert np.linalg.norm(background - (1.5, 1), axis=1).min() > 1
    assert 3.9 < np.abs(background).max() <= 4


def test_decoys_are_in_bags_of_both_classes():
    data = toy("decoy", 1000)
    has_decoy = np.isclose(np.linalg.norm(data.bags, axis=2), 7).any(axis=1)
    assert [has_decoy[data.y == c].mean() for c in (0, 1)] == pytest.approx([0.4, 0.4], abs=0.07)


def test_ring_goes_all_the_way_round():
    witnesses, background = witnesses_and_background("ring")
    assert np.linalg.norm(witnesses, axis=1) == pytest.approx(3.5, abs=0.5)
    assert witnesses.mean(axis=0) == pytest.approx([0, 0], abs=0.4)
    assert_blobs(background, [(0, 0)], 0.8)


@pytest.mark.parametrize("scene", SCENES)
def test_scenes_are_seeded_and_adjustable(scene):
    assert_same(toy(scene), toy(scene))
    assert not np.array_equal(toy(scene).bags, toy(scene, random_state=1).bags)
    data = toy(scene, 5, bag_size=10, witness_rate=0.3, random_state=None)
    assert np.sum(data.instance_y, axis=1).tolist() == [0, 3, 0, 3, 0]
    assert_same(toy(**toy_arguments_of(data)), data)
    assert toy(scene, 2, bag_size=1, witness_rate=0.01).instance_y[1].tolist() == [1]


@pytest.mark.parametrize(
    "option",
    [{"scene": "moon"}, {"n_bags": 1}, {"bag_size": 0}, {"witness_rate": 2}, {"noise": -1}],
)
def test_bad_scene_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        toy(**option)


def test_digit_bags_hold_real_images_once_each_with_true_labels():
    digits = {image.tobytes(): d for image, d in zip(*load_digits(return_X_y=True), strict=True)}
    data = digit_bags(3, 60)
    found = np.array([[digits[image.tobytes()] for image in bag] for bag in data.bags])
    assert np.array_equal(found == 3, data.instance_y)
    assert np.array_equal((found == 3).any(axis=1), data.y)
    assert len(np.unique(np.concatenate(data.bags), axis=0)) == 60 * 8
    assert_same(load("digits"), digit_bags())


def test_digit_bags_run_out_of_images():
    with pytest.raises(ValueError, match="Lower n_bags"):
        digit_bags(n_bags=1000)


def test_noise_features_leave_the_others_as_they_were():
    plain, few, many = (np.vstack(toy("needle", n_noise=n).bags) for n in (0, 2, 10))
    assert np.array_equal(many[:, :4], few)
    assert np.array_equal(few[:, :2], plain)
    assert (many[:, 2:].mean(), many[:, 2:].std()) == pytest.approx((0, 1), abs=0.03)
    with pytest.raises(ValueError, match="n_noise"):
        toy(n_noise=-1)
