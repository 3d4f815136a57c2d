"""What lessons 01 to 04, their quizzes and their things to try say about the pictures."""

import numpy as np
import pytest

from milviz import MiVLAD, course, maths, walkthroughs
from milviz.course._exercises import EXERCISES
from milviz.datasets import BagData, toy

each_seed = pytest.mark.parametrize("seed", range(5))


def codebook(walk):
    return walk.frames.states[-1]


@each_seed
def test_on_spread_one_instance_says_little_and_the_whole_bag_says_much(seed):
    data = toy("spread", 200, random_state=seed)
    negative, positive = (np.array(data.subset(data.y == label).bags) for label in (0, 1))
    assert positive.std() / negative.std() == pytest.approx(2, abs=0.15)
    ordinary = np.linalg.norm(positive, axis=2) < np.linalg.norm(negative, axis=2).max()
    assert ordinary.mean() > 0.75
    assert (
        np.mean([(bag.std() > 1.1) == y for bag, y in zip(data.bags, data.y, strict=True)]) > 0.95
    )


def test_frames_are_where_the_lessons_say():
    assert walkthroughs.bags().frames.names[2:4] == ("bags", "truth")
    assert walkthroughs.kmeans().frames.names[1] == "pool"
    assert walkthroughs.density().frames.names[1] == "negatives"
    phases = [frame.phase for frame in walkthroughs.vlad().frames]
    assert list(dict.fromkeys(phases))[2:6] == ["Encode", "Normalise", "Classify", "Predict"]
    assert phases.count("Normalise") == 2


@each_seed
def test_only_the_top_cloud_lacks_blue(seed):
    data = toy("witness", random_state=seed)
    for bag, label, truth in zip(data.bags, data.y, data.instance_y, strict=True):
        assert np.array_equal(np.linalg.norm(bag - [0, 3.5], axis=1) < 1.3, truth == 1)
        assert truth.sum() == 2 * label
        assert len(bag) == 12


@each_seed
def test_fewer_witnesses_or_more_noise_spoil_the_mean(seed):
    def accuracy(**changes):
        return walkthroughs.bags(toy("witness", random_state=seed, **changes)).accuracy

    assert max(accuracy(witness_rate=1 / 12), accuracy(noise=3)) < accuracy() - 0.05


def test_k_means_by_hand():
    points = np.array([[0.0], [2], [4], [9], [11]])
    moves = [s.centroids.ravel().tolist() for s in maths.kmeans.steps(points, points[:2] * 3)]
    assert (moves[1], moves[-1]) == ([1, 8], [2, 10])


def test_k_means_sees_no_labels():
    data = toy("between")
    flipped = BagData(data.bags, 1 - data.y)
    assert np.array_equal(*(codebook(walkthroughs.kmeans(d)) for d in (data, flipped)))


@each_seed
def test_on_between_counts_agree_but_sums_point_opposite_ways(seed):
    data = toy("between", random_state=seed)
    centroids = codebook(walkthroughs.vlad(data))
    for label, inwards in [(1, 1), (0, -1)]:
        bags = data.bags[label::2]
        left = np.mean([np.sum(maths.kmeans.assign(bag, centroids) == 0) for bag in bags])
        assert abs(left - 6) < 1.3
        v = np.mean([maths.vlad_vector(bag, centroids) for bag in bags], axis=0)
        assert inwards * v[0] > 1
        assert inwards * v[2] < -1


def test_hinge_losses_by_hand():
    pairs = [(2, 1), (0.5, 1), (-0.5, 1), (-0.2, -1), (-0.2, 1)]
    losses = [maths.milis.hinge_loss(np.array([f]), np.array([y])) for f, y in pairs]
    assert losses == pytest.approx([0, 0.25, 2.25, 0.64, 1.44])


def test_witnesses_that_cancel_by_hand():
    centroids, negative = [[-2, 0], [0, 4], [2, 0]], [[-2, 1], [2, 1], [3, 0]]
    for bag in (negative, [*negative, [-1, 4], [1, 4]], [*negative, [0, 4]]):
        assert maths.vlad_vector(bag, centroids).tolist() == [0, 1, 0, 0, 1, 1]


def test_the_third_centroid_blinds_vlad_on_every_seed():
    scores = course.over_seeds("witness", {"two": MiVLAD(2), "three": MiVLAD(3)})
    assert scores.two.min() >= 0.95
    assert scores.three.max() <= 0.65
    assert scores.three[3] == walkthroughs.vlad(toy("witness", random_state=3), 3).accuracy


@each_seed
def test_a_lowered_centroid_or_a_count_sees_the_witnesses(seed):
    data = toy("witness", random_state=seed)
    centroids = codebook(walkthroughs.vlad(data, 3))
    assert centroids[1] == pytest.approx([0, 3.5], abs=0.2)  # the purple one
    lowered = centroids - np.array([[0, 0], [0, 1], [0, 0]])
    assert walkthroughs.vlad(data, 3, start=lowered, max_iter=0).accuracy >= 0.9
    assert walkthroughs.vlad(data, 3, start=lowered).accuracy <= 0.65
    assert walkthroughs.vlad(data, 3).model.score(data.bags, data.y) < 0.8  # not overfitting
    counts = [EXERCISES["cell_counts"].solution(bag, centroids)[1] for bag in data.bags]
    assert np.array_equal(np.array(counts) >= 2, data.y)


def test_one_centroid_is_blind_to_spread():
    assert course.over_seeds("spread", {"one": MiVLAD(1)}).one.mean() < 0.56


def test_ordinary_instances_drown_the_witnesses():
    walks = [walkthroughs.vlad(toy("between"), size_factor=factor) for factor in (1, 2, 5)]
    assert [walk.accuracy for walk in walks] == pytest.approx([1, 0.75, 0.5], abs=0.05)
    assert {truth.sum() for truth in toy("between").instance_y[1::2]} == {4}
    assert {truth.sum() for truth in toy("between", bag_size=60).instance_y[1::2]} == {20}
