"""`paired_test` and `latex_table`."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from milviz import evaluation
from milviz.evaluation._splits import effective_groups, splits
from tests.conftest import need, poppler


def results(scores, dataset="d"):
    """From each method's (repeats, folds) accuracies."""
    rows = [
        (dataset, method, *position, accuracy)
        for method, table in scores.items()
        for position, accuracy in np.ndenumerate(table)
    ]
    return pd.DataFrame(rows, columns=["dataset", "method", "repeat", "fold", "accuracy"])


def simulated(rng, signals):
    """10 × 10 folds of 100 bags. Each method is a nearest-mean rule on a feature of its own."""
    classes = rng.normal(size=(50, 2)), rng.normal(size=(50, 2)) + signals
    scores = np.empty((2, 10, 10))
    for repeat in range(10):
        low, high = (rng.permutation(side).reshape(10, 5, 2) for side in classes)
        cut = sum(side.sum(axis=(0, 1)) - side.sum(axis=1) for side in (low, high))[:, None] / 90
        scores[:, repeat] = np.hstack([low < cut, high > cut]).mean(axis=1).T
    return scores


@pytest.mark.slow
def test_it_keeps_its_error_rate_where_the_plain_test_does_not():
    rng = np.random.default_rng(0)
    equal = [simulated(rng, [1, 1]) for _ in range(400)]
    found = [evaluation.paired_test(results({"a": a, "b": b}), "a", "b") for a, b in equal]
    corrected = np.mean([test.p_value < 0.05 for test in found])
    plain = np.mean([stats.ttest_rel(a.ravel(), b.ravel()).pvalue < 0.05 for a, b in equal])
    print(f"False alarms: {corrected:.1%} corrected, {plain:.1%} plain")
    assert 0.01 < corrected < 0.07
    assert plain > 0.4
    assert all((t.p_value < 0.05) != (t.interval[0] <= 0 <= t.interval[1]) for t in found)
    unequal = (results(dict(zip("ab", simulated(rng, [2.5, 1]), strict=True))) for _ in range(40))
    assert np.mean([evaluation.paired_test(r, "a", "b").interval[0] > 0 for r in unequal]) > 0.8


def test_an_example_by_hand_on_the_repeats_that_both_have():
    table = results({"mine": [[0.9, 0.7, 0.8], [0, 0, 0]], "miFV": [[0.6, 0.6, 0.6]]})
    found = evaluation.paired_test(table.sample(frac=1, random_state=0), "mine", "mifv")
    error = 0.1 * np.sqrt(1 / 3 + 1 / 2)
    assert (found.difference, found.statistic) == pytest.approx((0.2, 0.2 / error))
    assert found.interval == pytest.approx((0.2 - 4.3027 * error, 0.2 + 4.3027 * error), abs=1e-4)
    assert str(found) == "+20.0 points, 95% interval -19.3 to +59.3, p = 0.16"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("other", "p_value"), [(1.0, 1), (0.5, 0)])
def test_the_same_gap_on_every_fold(other, p_value):
    table = results({"a": [[1.0, 1.0]], "b": [[other, other]]})
    assert evaluation.paired_test(table, "a", "b").p_value == p_value


@pytest.mark.parametrize(
    ("change", "second", "message"),
    [
        (lambda t: t, "c", "second must be one of 'a', 'b'"),
        (lambda t: t, "a", "two methods"),
        (lambda t: pd.concat([t, t.assign(dataset="e")]), "b", "results.dataset == 'd'"),
        (lambda t: pd.concat([t, t]), "b", "twice"),
        (lambda t: t[1:], "b", "some folds"),
        (lambda t: t[t.fold == 0], "b", "some folds"),
    ],
)
def test_what_cannot_be_paired(change, second, message):
    table = results({"a": [[0.9, 0.7, 0.8]], "b": [[0.6, 0.5, 0.6]]})
    with pytest.raises(ValueError, match=message):
        evaluation.paired_test(change(table), "a", second)


def test_the_table_compiles_and_names_stay_text(tmp_path):
    need("pdflatex", shutil.which("pdflatex"))
    names = ["miV&F", r"[5%] $x #1 {\bye} <a|b>", "*mine"]
    table = pd.concat(
        [
            results(dict(zip(names, [[[0.8, 0.9]], [[0.9, 0.8]], [[0.5, 0.7]]], strict=True))),
            results({"*mine": [[0.1, 0.3]]}, "my_set^~\n\n2"),
        ]
    )
    latex = evaluation.latex_table(table)
    assert latex.count(r"\textbf{85.0 $\pm$ 7.1} & -- \\") == 2
    assert r"& 60.0 $\pm$ 14.1 & \textbf{20.0 $\pm$ 14.1}" in latex
    paper = rf"\documentclass{{article}}\begin{{document}}{latex}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, check=True)
    printed = poppler("pdftotext", tmp_path / "paper.pdf", "-").replace(" ", "")
    assert all(name.replace(" ", "") in printed for name in names)


def test_the_interval_stays_within_what_is_possible():
    table = results({"a": [[1.0, 0.2]], "b": [[0.1, 0.6]]})
    assert evaluation.paired_test(table, "a", "b").interval == (-1, 1)


def test_an_interrupted_run_has_nothing_in_bold():
    flagged = results({"a": [[0.9, 0.7]], "b": [[0.6, 0.5]]})
    cut = flagged[:-1].copy()
    flagged.attrs["interrupted"] = True
    for table in (flagged, cut):
        with pytest.warns(UserWarning, match="interrupted"):
            latex = evaluation.latex_table(table)
        assert "Interrupted" in latex
        assert "textbf" not in latex


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [[20, 30, 40], range(2, 26, 2)], ids=["3 sites", "12 patients"])
def test_it_keeps_its_error_rate_with_groups(sizes):
    """Two nearest-mean rules are equally good, but each suits some groups better than others."""
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    y = np.arange(len(groups)) % 2 if len(sizes) == 3 else groups % 2
    folds, numbers = list(splits(y, 3, 10, 0, groups)), {}
    split = [numbers.setdefault(test.tobytes(), len(numbers)) for *_, test in folds]
    alarms = []
    for _ in range(400):
        own = rng.normal(0, 0.5, size=(len(sizes), 2, 2))[groups, y]
        x, scores = y[:, None] + own + rng.normal(size=(len(y), 2)), []
        for *_, train, test in folds:
            cut = sum(x[train][y[train] == label].mean(axis=0) for label in (0, 1)) / 2
            scores.append(np.mean((x[test] > cut) == y[test, None], axis=0))
        table = results(dict(zip("ab", np.transpose(scores).reshape(2, 10, 3), strict=True)))
        table = table.assign(split=split * 2, effective_groups=effective_groups(groups))
        alarms.append(evaluation.paired_test(table, "a", "b").p_value < 0.05)
    print(f"False alarms: {np.mean(alarms):.1%}")
    assert np.mean(alarms) < 0.06


@pytest.mark.parametrize(("n_groups", "t"), [(0, 2.5706), (40, 2.5706), (4, 3.1824), (1.5, 4.3027)])
def test_few_groups_limit_the_degrees_of_freedom(n_groups, t):
    table = results({"a": [[0.9, 0.7, 0.8], [0.8, 0.8, 0.8]], "b": np.full((2, 3), 0.6)})
    found = evaluation.paired_test(table.assign(effective_groups=n_groups), "a", "b")
    error = np.sqrt(0.004 * (1 / 6 + 1 / 2))
    assert found.interval == pytest.approx((0.2 - t * error, 0.2 + t * error), abs=1e-4)


def test_compare_tells_what_unequal_groups_are_worth():
    for groups, worth in [(np.repeat([0, 1, 2], [10, 10, 20]), 8 / 3), (None, 0)]:
        table = evaluation.compare("witness", "Simple-MI", groups=groups, n_folds=2, progress=False)
        assert table.effective_groups.tolist() == pytest.approx([worth] * 2)
