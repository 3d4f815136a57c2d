"""The long studies: their shortcuts are exact, and the docs show what the results files hold."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from benchmarks import accuracy, accuracy_tables, fit_time, tuning
from benchmarks._timing import within
from benchmarks.results import ROOT, markdown
from milviz import MILIS, MiFV, MiVLAD, datasets, evaluation
from milviz.evaluation._checkpoint import Checkpoint

pytestmark = pytest.mark.slow

DATA = datasets.toy("ring", 32, noise=1.5)


@pytest.mark.parametrize(
    ("method", "model", "centres"),
    [("miVLAD", MiVLAD, "n_clusters"), ("miFV", MiFV, "n_components")],
)
def test_shared_fits_equal_a_nested_grid_search(method, model, centres):
    grid, fold_of = {centres: [2, 1], "C": [1.0, 0.01]}, np.arange(32) // 8
    folds = [np.flatnonzero(fold_of == fold) for fold in range(4)]
    accuracies = tuning.fold_accuracies(method, grid, DATA, folds, Checkpoint(None), "")
    in_order = [{name: [value] for name, value in one.items()} for one in tuning.settings(grid)]
    expected = []
    for fold in range(4):
        training, test = DATA.subset(fold_of != fold), DATA.subset(fold_of == fold)
        inner = PredefinedSplit(fold_of[fold_of != fold])
        search = GridSearchCV(model(random_state=0), in_order, cv=inner).fit(
            training.bags, training.y
        )
        ours = np.delete(accuracies[fold], fold, axis=0).mean(axis=0)
        assert ours == pytest.approx(search.cv_results_["mean_test_score"])
        expected.append(search.score(test.bags, test.y))
    assert tuning.protocols(accuracies)["nested"] == pytest.approx(np.mean(expected))


def test_shared_distances_equal_separate_milis_fits():
    bags, y, new = DATA.bags[:16], DATA.y[:16], datasets.toy("ring", 60, random_state=1).bags
    grid = {"standardize": [True], "gamma": [1, 0.1], "C": [10.0, 1.0]}
    scale = MILIS().fit(bags, y).gamma_
    shared = tuning.predictions("MILIS", grid, bags, y, new)
    for setting, predicted in zip(tuning.settings(grid), shared, strict=True):
        model = MILIS(gamma=scale * setting["gamma"], C=setting["C"]).fit(bags, y)
        assert np.array_equal(predicted, model.predict(new))


@pytest.mark.parametrize("study", accuracy.STUDIES)
def test_the_accuracy_page_shows_the_stored_results(study):
    page = (ROOT / "docs" / "accuracy.md").read_text(encoding="utf-8")
    for table in accuracy_tables.tables(study).values():
        assert markdown(table) in page


def test_the_fit_time_page_shows_the_stored_results():
    page = (ROOT / "docs" / "fit-time.md").read_text(encoding="utf-8")
    for table in fit_time.stored_tables().values():
        assert markdown(table) in page


def test_a_job_is_ended_at_its_time_limit():
    assert within(5, lambda: 42) == 42
    assert within(0.05, lambda: sum(range(10**12))) is None
    with pytest.raises(RuntimeError, match="code 1"):
        within(5, lambda: 1 / 0)


def test_stored_results_cover_every_method_and_can_be_reproduced():
    stored = evaluation.stored_results()
    assert evaluation.score_table(stored).dropna().shape == (len(evaluation.METHODS), 5)
    live = evaluation.compare("musk1", ["miFV", "MILIS", "miGraph"], progress=False)
    both = live.merge(stored, on=["dataset", "method", "repeat", "fold"])
    assert len(both) == 30
    assert np.mean(np.abs(both.accuracy_x - both.accuracy_y)) < 0.01
