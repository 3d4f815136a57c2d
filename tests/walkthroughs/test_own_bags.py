"""A user's bags, with their own labels, edits and sizes."""

from itertools import cycle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from milviz import charts, explore, walkthroughs
from milviz.datasets import BagData, toy
from tests.explore.student import Student
from tests.marks import NAMES, frame_named, layer


def named(data, positive, negative, /, **more):
    return BagData(data.bags, np.array([negative, positive])[data.y], **more)


@pytest.mark.parametrize(
    ("name", "labels"), list(zip(NAMES, cycle([("cancer", "healthy"), ("阳性", "阴性"), (0, 1)])))
)
@pytest.mark.slow
def test_the_pictures_follow_the_positive_label(name, labels):
    scene, walk = toy("needle", 20), getattr(walkthroughs, name)
    plain = walk(BagData(scene.bags, scene.y, instance_y=scene.instance_y))
    theirs = walk(named(scene, *labels, instance_y=scene.instance_y))
    assert [f.formula for f in theirs.frames] == [f.formula for f in plain.frames]
    if theirs.model and theirs.predictions is not None:
        assert_array_equal(theirs.predictions == labels[0], plain.predictions == 1)
        assert_array_equal(theirs.model.predict(theirs.unseen.bags), theirs.predictions)


def test_a_guess_at_the_positive_class_is_stated_with_its_remedy():
    data = named(toy(), "cancer", "healthy")
    assert "data.positive = 'cancer'" in walkthroughs.vlad(data).frames[0].note
    assert "class cancer. Nothing settles that" in walkthroughs.milis(data).frames[0].note
    data.positive = "cancer"
    student = Student(explore.compare(data))
    assert "data.positive" not in student.frame.note
    assert [model.positive for model in student.explorer.model.values()] == ["cancer"] * 3
    student.take("positive")
    student.act("click", (0, 3))
    assert student.explorer.data.y[-1] == student.explorer.data.positive == "cancer"


def test_charts_follow_the_positive_label():
    scene = toy("needle", 10)
    ours, theirs = map(charts.terrain, (scene, named(scene, "a", "b", positive="a")))
    assert_array_equal(ours.data[0].z, theirs.data[0].z)


@pytest.mark.parametrize("edit", ["flip", "rescale", "in place"])
def test_an_edited_toy_scene_is_tested_on_its_own_bags(edit):
    data = toy()
    if edit == "flip":
        data.y = 1 - data.y
    elif edit == "rescale":
        data.bags = [100 * bag for bag in data.bags]
    else:
        for bag in data.bags:
            bag[:, 1] *= -1
    walk = walkthroughs.fisher(data)
    assert (len(walk.train), len(walk.unseen), walk.accuracy) == (32, 8, 1)
    assert explore.fisher(data).accuracy == 1


def test_unseen_bags_must_have_the_training_labels():
    with pytest.raises(ValueError, match=r"Bag 0 of unseen has the label 'no'.*\[0, 1\]"):
        walkthroughs.vlad(toy(), unseen=named(toy(random_state=1), "yes", "no"))


def test_instance_labels_one_and_two_mark_the_same_witnesses():
    scene = toy()
    shifted = BagData(scene.bags, scene.y + 1, instance_y=[own + 1 for own in scene.instance_y])
    assert len(layer(walkthroughs.kmeans(shifted, reveal=True).frames[0], "plane/truth").xy) == 40


def test_one_class_against_many_is_named_and_not_flattered():
    scene = toy("spread", 200)
    walk = walkthroughs.vlad(BagData(scene.bags, np.arange(200) // 10))
    assert set(walk.predictions) == {"not 19"}
    assert "95%, but it calls every bag negative" in frame_named(walk, "accuracy").caption
    assert_array_equal(walk.model.predict(walk.unseen.bags), walk.predictions)


def test_a_group_is_set_aside_whole_and_a_scene_file_keeps_it(tmp_path):
    data = BagData(toy().bags, toy().y, groups=np.arange(40) // 4)
    assert_array_equal(
        explore.load(explore.vlad(data).save(tmp_path / "a.json")).data.groups, data.groups
    )
    walk = walkthroughs.vlad(data)
    assert len(walk.unseen) == 8
    assert not set(walk.unseen.groups) & set(walk.train.groups)


@pytest.mark.slow
def test_large_data_is_shown_from_a_stated_sample_of_whole_bags_or_refused():
    many = toy(n_bags=2000)
    walk = walkthroughs.milis(many)
    assert "a sample: 300 whole bags with 3,600 instances" in walk.frames[0].note
    assert (len(walk.train), walk.train.y.mean()) == (300, 0.5)
    assert "sample of whole bags: MILIS." in explore.compare(many).walkthrough.frames[0].note
    with pytest.raises(ValueError, match=r"too large for a picture of Density.*Use vlad"):
        walkthroughs.density(toy(n_bags=20, bag_size=5000))


def test_long_ids_stay_apart():
    for pattern, first in [("S09-{}", "S09-1"), ("patient 0042 slide {}", "patient…1")]:
        data = BagData(toy().bags[:4], [0, 1] * 2, bag_ids=map(pattern.format, range(4)))
        names = layer(walkthroughs.kmeans(data).frames[0], "list/names").text
        assert (names[0], len(set(names))) == (first, 4)
