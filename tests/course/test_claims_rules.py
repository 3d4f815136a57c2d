"""The numbered tasks of lesson 17, and what it claims about its pictures and questions."""

import numpy as np

from milviz import MiFV, baselines, course, datasets
from tests.course.test_tasks import explorer, on_show


def verdict(student):
    return on_show(student, "verdict/score", "text")[1]


def accuracies(student):
    return [int(text[:-1]) for text in on_show(student, "accuracy/values", "text")]


def test_harmless_instances_turn_the_verdict():
    student = explorer(17)
    assert (student.accuracy, verdict(student)) == (100, "positive")
    assert len(on_show(student, "plane-overview/truth")) == 2
    for size, said in [(1.25, "positive"), (1.5, "positive"), (2.0, "negative"), (5.0, "negative")]:
        student.turn("bag size", size)
        assert verdict(student) == said
        assert len(on_show(student, "plane-overview/truth")) == 2
    assert student.status == ["50%", "it calls every bag negative"]
    student.turn("bag size", 1.0)
    student.turn("witnesses", 1)
    assert verdict(student) == "negative"


def test_the_model_learnt_a_share():
    model = MiFV(random_state=0).fit(datasets.toy("witness"))
    same_share = datasets.toy("witness", 100, bag_size=60, random_state=1)
    assert model.score(same_share) >= 0.95 > 0.6 > model.score(datasets.shifted(same_share, 5))


def test_a_sum_is_diluted_and_a_maximum_is_not():
    student = explorer(17, 1)
    student.turn("bag size", 5.0)
    fisher, milis, misvm = accuracies(student)
    assert fisher == 50 < 95 <= min(milis, misvm)
    student.turn("bag size", 1.0)
    student.turn("witnesses", 1)
    fisher, milis, misvm = accuracies(student)
    assert max(fisher, milis) < misvm == 100


def test_attention_takes_the_shortcut_and_a_maximum_cannot():
    student = explorer(17, 2)
    network = student.explorer.walkthrough.story.trained.pooling
    at_marker, at_witness = network.merits(np.array([[0, -10], [0, 3.5]]))
    assert at_marker > at_witness
    assert student.accuracy == 100
    student.turn("move the marker", True)
    points, sizes = (on_show(student, "plane-overview/spotlight", own) for own in ("xy", "size"))
    assert points[sizes.argmax(), 1] < -9
    assert (student.accuracy, verdict(student)) == (0, "negative")
    student.turn("pooling", "max")
    assert student.accuracy == 100


def test_each_rule_has_another_winner():
    student = explorer(17, 4)
    fisher, misvm, migraph = accuracies(student)
    assert fisher < 70 <= misvm <= 80 < migraph
    at_a, at_b = student.explorer.model["mi-SVM"].predict([[[-4, 4]], [[4, 4]]])
    assert at_a != at_b
    student.turn("scene", "count")
    fisher, *others = accuracies(student)
    assert fisher > max(others)
    student.turn("scene", "absence")
    fisher, misvm, migraph = accuracies(student)
    assert misvm <= 55 < 95 <= min(fisher, migraph)


def test_an_absence_is_a_witness_of_the_other_class_whatever_c_is():
    train, test = datasets.toy("absence"), datasets.toy("absence", 100, random_state=1)
    assert baselines.MiSVM(positive=0).fit(train).score(test) >= 0.95
    assert max(baselines.MiSVM(C=C).fit(train).score(test) for C in (0.1, 1, 100)) <= 0.6


def test_the_hand_example_and_the_one_rule_for_all_scenes():
    heights = np.array([3.0, 0, 0, 0, 0])
    assert course.EXERCISES["instances_to_turn"].solution(heights - 0.5, -0.5) <= 2
    assert heights.mean() > 0.5 > np.append(heights, [0, 0]).mean()
    bounds = {"witness": ([1, 0], 12), "both": (1, 12), "count": ([3, 0], 12), "absence": (0, 0)}
    for scene, (least, most) in bounds.items():
        data = datasets.toy(scene)
        counts = [np.bincount(truth, minlength=3)[1:] for truth in data.instance_y]
        labels = [course.EXERCISES["follows_rule"].solution(n, least, most) for n in counts]
        assert labels == data.y.tolist()
