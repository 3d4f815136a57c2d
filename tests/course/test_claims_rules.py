"""What lesson 17 claims, beyond what its guided tasks can read off a picture."""

import numpy as np

from milviz import MiFV, baselines, course, datasets, explore, walkthroughs


def test_the_model_learnt_a_share():
    model = MiFV(random_state=0).fit(datasets.toy("witness"))
    same_share = datasets.toy("witness", 100, bag_size=60, random_state=1)
    assert model.score(same_share) >= 0.95 > 0.6 > model.score(datasets.shifted(same_share, 5))


def test_attention_looks_harder_for_the_marker_than_for_a_witness():
    network = walkthroughs.attention(datasets.toy("witness", marker=True)).story.trained.pooling
    at_marker, at_witness = network.merits(np.array([[0, -10], [0, 3.5]]))
    assert at_marker > at_witness


def test_mi_svm_takes_concept_a_for_the_witness():
    data = datasets.toy("both")
    a, b = (np.vstack(data.bags)[np.concatenate(data.instance_y) == kind] for kind in (1, 2))
    assert a[:, 0].max() < 0 < b[:, 0].min()
    model = explore.compare(data, methods=["mi-SVM"]).model["mi-SVM"]
    assert model.predict([[a.mean(axis=0)], [b.mean(axis=0)]]).tolist() == [1, 0]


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
