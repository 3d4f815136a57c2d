import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from milviz import charts, evaluation

TESTS = ["one", "larger", "poison", "absence", "both", "count"]


class SideCue:
    """A tree on something that has no part in any rule."""

    def __init__(self, cue):
        self.cue = cue

    def fit(self, bags, y):
        self.tree = DecisionTreeClassifier(random_state=0).fit(self.cues(bags), y)

    def predict(self, bags):
        return self.tree.predict(self.cues(bags))

    def cues(self, bags):
        assert type(bags) is list
        assert all(type(bag) is np.ndarray and bag.base is None for bag in bags)
        return [self.cue(place, bag) for place, bag in enumerate(bags)]


class TooFew:
    def fit(self, bags, y):
        pass

    def predict(self, bags):
        return [1]


@pytest.mark.slow
def test_some_method_passes_each_test_and_some_method_fails_all_but_the_first():
    grid = evaluation.rule_tests(["miFV", "mi-SVM", "miGraph"])
    assert list(grid) == TESTS
    assert evaluation.PASS_MARK == 0.85
    assert (grid.max() >= 0.85).all()
    assert (grid.min()[1:] < 0.7).all()
    assert grid.loc["miGraph", "poison"] < 0.15


@pytest.mark.slow
def test_side_cues_stay_at_chance():
    cues = {
        "size": lambda _, bag: [len(bag)],
        "place in the list": lambda place, _: [place, place % 2],
        "place in the bag": lambda _, bag: [np.abs(bag[:, 1]).argmax() / len(bag)],
    }
    grid = evaluation.rule_tests({name: SideCue(cue) for name, cue in cues.items()}, n_seeds=5)
    assert grid.to_numpy() == pytest.approx(0.5, abs=0.08)  # 3.6 standard errors of 500 guesses


def test_a_failing_method_is_named_and_the_others_go_on():
    methods = {"mine": TooFew(), "other": SideCue(lambda _, bag: bag[0])}
    with pytest.warns(UserWarning, match="mine failed on .* one label"):
        grid = evaluation.rule_tests(methods, n_seeds=1)
    assert grid.notna().sum(axis=1).tolist() == [0, 6]
    assert grid[1:].equals(evaluation.rule_tests({"other": methods["other"]}, n_seeds=1))


def test_the_grid_keeps_its_order_and_a_fixed_scale():
    grid = pd.DataFrame({"poison": [0.6, np.nan], "one": [0.85, 0.99]}, index=["b", "<a>"])
    figure = charts.scores(grid)
    (cells,) = figure.data
    np.testing.assert_array_equal(cells.z, grid)
    assert (cells.zmin, cells.zmax) == (0, 1)
    assert [*map(list, cells.text)] == [["60.0", "<b>85.0</b>"], ["no result", "<b>99.0</b>"]]
    assert figure.layout.xaxis.ticktext == ("poison", "one")
    assert figure.layout.yaxis.ticktext == ("b", "&lt;a&gt;")
    with pytest.raises(ValueError, match="from 0 to 1"):
        charts.scores(100 * grid)
