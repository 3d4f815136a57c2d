"""What lesson 18 says about its explorers, its hand example and its curves."""

import numpy as np
import pytest

from milviz import MILIS, AttentionMIL, MiFV, MiVLAD, course, datasets, evaluation, explore
from milviz.datasets import toy
from tests.datasets.samples import SHARED, needs_shared
from tests.explore.student import Student
from tests.marks import layer

MANY = toy("witness", witness_rate=0.5)


class Reader(Student):
    @property
    def bag(self):
        return self.session.result.data.focus

    @property
    def witnesses(self):
        return np.flatnonzero(self.bag.witnesses)

    @property
    def f(self):
        return layer(self.frame, "verdict/bars").to[1, 1]

    @property
    def scores(self):
        return layer(self.frame, "scores/bars").to[:, 0]

    def click(self, *positions):
        for position in positions:
            self.act("click", handle="instance", key=self.bag.first_row + position)

    def hottest(self):
        marks = layer(self.frame, "plane/scores")
        return np.where(marks.colour == "positive", marks.size, 0).argmax()


def hit_rate(model, data, how=None):
    pairs = zip(model.instance_scores(data, how), data.witnesses, strict=True)
    return np.mean([truth[scores.argmax()] for scores, truth in pairs if truth.any()])


def test_the_platelet_is_hottest_and_no_three_other_patches_decide():
    reader = Reader(explore.evidence(datasets.smears(24)))
    (platelet,) = reader.witnesses
    assert reader.hottest() == platelet
    others = np.delete(np.arange(36), platelet)
    for three in others[:33].reshape(-1, 3):
        reader.click(*three)
        assert reader.f > 0
        reader.press("reset")


def test_the_hand_example():
    values = np.array([9.0, 9, 2, 1, 0])
    assert not course.EXERCISES["removal_scores"].solution(values).any()
    curve = course.EXERCISES["deletion_curve"].solution(values, np.arange(5.0)[::-1])
    assert list(curve) == [9, 9, 2, 1, 0]


@pytest.mark.parametrize("method", ["miFV", "MILIS", "mi-SVM", "max pooling"])
def test_the_hottest_of_six_witnesses_is_hardly_missed(method):
    reader = Reader(explore.evidence(MANY, method))
    whole = reader.f
    reader.click(reader.hottest())
    assert reader.f > whole * 5 / 6


def test_the_witnesses_are_the_top_group_and_five_have_no_removal_score():
    reader = Reader(explore.evidence(MANY, "mi-SVM", how="removal"))
    assert set(reader.bag.instances[:, 1].argsort()[-6:]) == set(reader.witnesses)
    assert np.isclose(reader.scores[reader.witnesses], 0).sum() == 5


def test_shapley_values_find_every_witness_of_max_pooling():
    reader = Reader(explore.evidence(MANY, "max pooling", how="shapley"))
    assert np.array_equal(reader.scores > 0, reader.bag.witnesses)


def test_the_wrong_positive_class_inverts_the_map():
    named = datasets.BagData(MANY.bags, np.where(MANY.y == 1, "infected", "uninfected"))
    inverted = Reader(explore.evidence(named, bag=1))
    assert np.array_equal(inverted.scores < 0, MANY.witnesses[1])
    assert inverted.frame.panels[0].title == "Bag 1: infected (negative)"
    named.positive = "infected"
    assert Reader(explore.evidence(named, bag=1)).scores == pytest.approx(-inverted.scores)


def test_the_deletion_curves_of_max_pooling():
    new = toy("witness", witness_rate=0.5, random_state=1)
    network = AttentionMIL(pooling="max", random_state=0).fit(MANY)
    own, alone = (evaluation.deletion(new, network, how=how) for how in (None, "alone"))
    assert (own.random - own.top).mean() < (alone.random - alone.top).mean() / 4
    assert np.array_equal(alone.top < 0, alone.index >= 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_attention_classifies_by_the_marker_and_points_elsewhere(seed):
    train = toy("witness", marker=True, noise=2, random_state=2 * seed)
    test = toy("witness", 200, marker=True, noise=2, random_state=2 * seed + 1)
    attention = AttentionMIL(random_state=0).fit(train)
    maximum = AttentionMIL(pooling="max", random_state=0).fit(train)
    assert attention.score(test) > maximum.score(test)
    assert hit_rate(attention, test) < 0.1 < 0.9 < hit_rate(maximum, test)
    pairs = zip(test.bags, test.witnesses, strict=True)
    without_witnesses = [bag[~truth] for bag, truth in pairs if truth.any()]
    assert attention.predict(without_witnesses).mean() > 0.95


@pytest.mark.slow
def test_from_other_starts_attention_is_as_accurate_and_finds_the_witnesses():
    train = toy("witness", marker=True, noise=2)
    test = toy("witness", 200, marker=True, noise=2, random_state=1)
    for start in range(1, 6):
        attention = AttentionMIL(random_state=start).fit(train)
        assert attention.score(test) >= 0.99
        assert hit_rate(attention, test) > 0.8


@needs_shared
@pytest.mark.slow
def test_the_real_platelets(monkeypatch):
    monkeypatch.setenv("MILVIZ_DATA", str(SHARED / "benchmarks"))
    real = datasets.load("platelets")
    train, test = real.subset(slice(0, None, 2)), real.subset(slice(1, None, 2))
    vlad, fisher, milis = (
        model.fit(train) for model in (MiVLAD(random_state=0), MiFV(random_state=0), MILIS())
    )
    assert abs(fisher.score(test) - milis.score(test)) < 0.04
    assert hit_rate(fisher, test) > hit_rate(milis, test) + 0.1
    shapley, alone = (evaluation.deletion(test, vlad, how=how) for how in ("shapley", "alone"))
    assert (shapley.top < alone.top).iloc[1:5].all()

    # The test of all guided tasks has no real smears, and skips these.
    reader = Reader(explore.evidence(real.subset(slice(0, None, 8)), tasks="18-real"))
    assert reader.hottest() in reader.witnesses
    for at in range(len(reader.messenger.guide.listed.tasks)):
        reader.say(type="task", value=at, player=1)
        assert not reader.received[-1]["task"]["said"]
        reader.say(type="show", value=at, player=1)
        assert reader.received[-1]["task"]["said"], reader.message
