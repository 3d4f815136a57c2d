"""What lessons 09 to 11 say beyond the cells that test_lessons.py reads."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from milviz import MILIS, MiFV, MiVLAD, _numerics, course, datasets, evaluation, maths, walkthroughs
from milviz.baselines import MILES, MiGraph
from milviz.course._exercises import EXERCISES
from tools.build_notebooks import NOTEBOOKS


def test_examples_by_hand():
    splits = [np.array(sides) for sides in product([False, True], repeat=5)]
    assert sum(EXERCISES["leaked_bags"].solution(np.zeros(5), split) for split in splits) == 30
    table = np.array([[81, 71, 91, 61, 50], [80, 70, 90, 60, 90]]).T
    rows = [
        (i, method, a) for i, pair in enumerate(table) for method, a in zip("AB", pair, strict=True)
    ]
    results = pd.DataFrame(rows, columns=["dataset", "method", "accuracy"])
    assert evaluation.score_table(results).mean(axis=1).tolist() == pytest.approx([70.8, 78])
    assert evaluation.friedman(results).mean_ranks.to_dict() == pytest.approx({"A": 1.2, "B": 1.8})
    assert EXERCISES["mean_ranks"].solution(table) == pytest.approx([1.2, 1.8])
    bag, representatives = np.array([[-1.0], [1], [5], [9], [12]]), np.array([[0.0], [10]])
    sums = maths.representatives.summed_distances(bag, representatives)
    assert sums.tolist() == [12, 10, 10, 10, 14]


def test_one_digit_in_four_of_a_positive_bag_is_a_nine():
    digits = datasets.digit_bags(9)
    assert len(digits) == 150
    assert {(len(truth), truth.sum()) for truth in digits.instance_y[1::2]} == {(8, 2)}


def test_milis_and_mifv_trade_places_between_ring_and_needle():
    models = {"miFV": MiFV(), "MILIS": MILIS()}
    ring, needle = (course.over_seeds(scene, models, n_seeds=5) for scene in ("ring", "needle"))
    assert all(ring.miFV > ring.MILIS + 0.05)
    assert all(needle.miFV + 0.3 < needle.MILIS)


def test_five_data_sets_cannot_order_thirteen_methods():
    results = evaluation.stored_results("accuracy")
    ranking = evaluation.friedman(results)
    assert (len(ranking.mean_ranks), ranking.n_datasets, results.fold.nunique()) == (13, 5, 10)
    assert min(map(len, ranking.groups)) >= 7


@pytest.mark.slow
def test_tuning_on_the_test_folds_flatters():
    """With labels that mean nothing, only honest tuning stays at guessing."""
    grid, folds = {"n_clusters": [1, 2, 3, 4], "C": [0.1, 10]}, {"n_folds": 3, "progress": False}
    every = {str(one): MiVLAD(**one) for one in ParameterGrid(grid)}
    honest, flattering = [], []
    for seed in range(6):
        noise = np.random.default_rng(seed).normal(size=(36, 4, 2)), np.arange(36) % 2
        nested = evaluation.compare(noise, "miVLAD", grids={"miVLAD": grid}, inner_folds=2, **folds)
        honest.append(nested.accuracy.mean())
        flattering.append(
            evaluation.score_table(evaluation.compare(noise, every, **folds)).bags.max()
        )
    assert np.mean(honest) < 0.55 < np.mean(flattering)


@pytest.mark.parametrize(
    ("model", "power"), [(MiVLAD(), 1), (MiFV(), 1), (MILIS(), 2), (MILES(), 2), (MiGraph(), 2)]
)
def test_methods_that_compare_instances_scale_worse(model, power, monkeypatch):
    """By the distances that a fit works out: no test here runs against the clock."""
    pairs, real = [], _numerics.matching_rows

    def counted(points, centres, name):
        pairs[-1] += len(points) * len(centres)
        return real(points, centres, name)

    monkeypatch.setattr(_numerics, "matching_rows", counted)
    for n_bags in (10, 80):
        pairs.append(0)
        data = datasets.toy("between", n_bags)
        clone(model).set_params(random_state=0).fit(data.bags, data.y)
    assert np.log(pairs[1] / pairs[0]) / np.log(8) == pytest.approx(power, abs=0.25)


@pytest.mark.parametrize("K", range(1, 9))
def test_a_codebook_of_negatives_keeps_away_from_the_witnesses(K):
    source = (NOTEBOOKS / "source/11_open_problem.md").read_text(encoding="utf-8")
    exec(re.search(r"(?s)def my_codebook.*?(?=```)", source)[0], names := {"np": np})
    data = datasets.toy("witness", random_state=K)
    centroids = walkthroughs.vlad(data, K, codebook=names["my_codebook"]).frames.states[-1]
    assert np.linalg.norm(centroids - [0, 3.5], axis=1).min() > 2


@pytest.mark.parametrize("seed", range(5))
def test_the_picks_are_witnesses_and_their_centroid_blinds_vlad(seed):
    data = datasets.toy("witness", random_state=seed)
    walk = walkthroughs.representatives(data)
    assert walk.model.encoder_.centroids_[1] == pytest.approx([0, 3.5], abs=0.7)
    assert walk.accuracy < walkthroughs.vlad(data).accuracy - 0.05


def test_the_figures_in_the_list_of_the_papers_experiments():
    text = (NOTEBOOKS.parent / "docs/papers.md").read_text(encoding="utf-8")
    five, corel = (
        100 * evaluation.score_table(evaluation.stored_results(study))
        for study in ("accuracy", "corel")
    )
    tuning = evaluation.stored_results("tuning").groupby("method")[["defaults", "nested"]].mean()
    figures = [*(100 * tuning.loc[["miVLAD", "miFV"]]).to_numpy().ravel()]
    figures += [*five.mean(axis=1)[["miV&F", "miVLAD", "miFV"]]]
    figures += [*corel.loc[["miFV", "miVLAD", "miGraph"]].to_numpy().ravel()]
    assert re.findall(r"(\d\d\.\d)%", text) == [f"{figure:.1f}" for figure in figures]
    for table, n_wins in ((five, 1), (corel, 2)):
        assert (table.loc["miV&F"] > table.loc[["miVLAD", "miFV"]].max()).sum() == n_wins
