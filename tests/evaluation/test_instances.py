import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from milviz import MiFV, charts, evaluation
from milviz.datasets import BagData, toy
from milviz.evaluation._instances import witness_scores

pytestmark = pytest.mark.filterwarnings("ignore:.*always guessing")
DATA = toy("witness", 24)
COLUMNS = ["hit_rate", "hit_chance", "instance_auc"]


def compare(data, methods, **options):
    return evaluation.compare(data, methods, **{"n_folds": 3, "progress": False, **options})


def with_names(data):
    """The positive class sorts first, and the witness is one of three species."""
    species = [
        np.where(own, "wren", np.where(bag[:, 0] > 0, "jay", "owl"))
        for bag, own in zip(data.bags, data.instance_y, strict=True)
    ]
    return BagData(data.bags, np.where(data.y, "found", "none"), instance_y=species, witness="wren")


class Blind:
    def fit(self, bags, y):
        return self

    def predict(self, bags):
        return np.ones(len(bags), int)


class Flat(Blind):
    def instance_scores(self, bags):
        return [np.zeros(len(bag)) for bag in bags]


class Sum(Blind):
    def instance_scores(self, bags):
        return [bag[:, 0] for bag in bags]

    def decision_function(self, bags):
        return [bag.sum() for bag in bags]


def test_ties_share_the_pick_and_unknown_labels_are_left_out():
    scores, truth = np.array([9, 5, 5, 1, 2, 2.0]), np.array([np.nan, 1, 0, 0, 1, 0])
    expected = [1 / 2, 2 / 5, roc_auc_score(truth[1:], scores[1:])]
    assert list(witness_scores([scores], [truth]).values()) == pytest.approx(expected)


def test_equal_scores_get_chance_and_no_scores_get_no_figure():
    summary = evaluation.summarize(compare(DATA, [Flat(), Blind()]))
    assert summary[COLUMNS].iloc[0].tolist() == pytest.approx([1 / 6, 1 / 6, 0.5])
    assert summary[COLUMNS].iloc[1].isna().all()


def test_failing_instance_scores_leave_the_accuracy():
    class Short(Blind):
        def instance_scores(self, bags):
            return [[1] for _ in bags]

    with pytest.warns(UserWarning, match="scores of Short failed.*each instance"):
        results = compare(DATA, Short())
    assert results.accuracy.notna().all()
    assert results.hit_rate.isna().all()


@pytest.mark.parametrize(
    ("data", "options"),
    [(with_names(DATA), {}), (DATA, {"positive": 0}), (DATA, {"grids": {"miFV": {"C": [1]}}})],
)
def test_the_scores_speak_for_the_class_of_the_witnesses(data, options):
    assert compare(data, "miFV", **options).hit_rate.mean() > 0.9


def test_of_three_classes_each_bag_is_judged_for_its_own():
    data = toy("witness", 48)
    y = np.where(np.arange(48) % 4 == 3, 2, data.y)
    bags = [-bag if label == 2 else bag for bag, label in zip(data.bags, y, strict=True)]
    data = BagData(bags, y, instance_y=data.instance_y, witness=1)
    model = MiFV(random_state=0).fit(data)
    assert compare(data, "miFV").hit_rate.mean() > 0.9
    with pytest.raises(ValueError, match=r"Set data\.positive"):
        evaluation.deletion(data, model)
    data.positive = 1
    curves = evaluation.deletion(data, model, n_orders=1)
    assert curves.top[0] == pytest.approx(model.decision_function(data)[y == 1, 1].mean())
    assert curves.top[0.2] < 0 < curves.random[0.2]


def test_tables_and_charts_give_chance_and_leave_out_sets_without_witnesses():
    results = compare([DATA, toy("both", 12), toy("ring", 12)], [Flat(), Sum(), Blind()])
    assert list(evaluation.score_table(results, "instance_auc")) == ["witness", "ring"]
    assert evaluation.friedman(results, "hit_rate").left_out == ("Blind",)
    table = evaluation.latex_table(results, "hit_rate")
    assert r"chance & 16.7 $\pm$ 0.0 & 16.7" in table
    assert "both" not in table
    for chart in (charts.scores, charts.fold_scores):
        assert "chance" in chart(results, "hit_rate").layout.yaxis.ticktext
    without = compare(toy("both", 12), Flat())
    assert not {*COLUMNS} & {*without, *evaluation.summarize(without)}
    with pytest.raises(ValueError, match="no witness was known"):
        evaluation.score_table(without, "hit_rate")


def test_the_paired_test_skips_folds_without_a_known_witness():
    labels = [own if bag < 8 else None for bag, own in enumerate(DATA.instance_y)]
    data = BagData(DATA.bags, DATA.y, instance_y=labels)
    results = compare(data, [Flat(), Sum(), Blind()], n_folds=6)
    test = evaluation.paired_test(results, "Flat", "Sum", "hit_rate")
    assert test.n_pairs == results[results.method == "Flat"].hit_rate.count() < 6
    assert test.difference == pytest.approx(1 / 6)
    with pytest.raises(ValueError, match="needs instance scores"):
        evaluation.paired_test(results, "Flat", "Blind", "hit_rate")


def test_deletion_by_hand():
    data = BagData([[[1], [8], [2], [4]], [[3]], [[100]]], [1, 1, 0])
    curves = evaluation.deletion(data, Sum(), n_orders=100)
    assert (2 * curves.top[[0, 0.25, 0.5, 0.75, 0.95]] - 3).tolist() == [15, 7, 3, 1, 1]
    assert 2 * curves.random[0.5] - 3 == pytest.approx(7.5, abs=1)
    figure = charts.deletion({"<a>": curves, "b": curves})
    assert [list(line.y) for line in figure.data[2:]] == [list(curves.top), list(curves.random)]
    assert figure.layout.annotations[0].text == "&lt;a&gt;"


@pytest.mark.parametrize("trained_for", ["found", "none"])
def test_deletion_speaks_for_the_positive_class_whatever_its_label(trained_for):
    named = with_names(DATA)
    curves = evaluation.deletion(named, MiFV(positive=trained_for, random_state=0).fit(named))
    assert curves.top[0] == pytest.approx(curves.random[0])
    assert curves.top[0.2] < 0 < curves.random[0.2]


def test_deletion_names_what_is_missing():
    with pytest.raises(ValueError, match="instance_scores"):
        evaluation.deletion(DATA, Blind())
    with pytest.raises(ValueError, match="No bag has the positive label"):
        evaluation.deletion(DATA.subset(DATA.y == 0), Sum())
    with pytest.raises(ValueError, match="no 'top' column"):
        charts.deletion(compare(DATA, Blind()))
