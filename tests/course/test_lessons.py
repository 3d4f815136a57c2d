"""Run every notebook as Run All would, and check what its prose says about its own cells.

Claims about pictures, explorers and hand examples are in test_claims_*.py.
"""

import pickle
import re
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from milviz import evaluation
from tools.build_notebooks import NOTEBOOKS

EXAMPLES = ("example_bags.csv", "example_pictures", "example_model.npz")
KEEP_RESULTS = """
import pathlib, pickle, numpy, pandas
kinds = (numpy.ndarray, pandas.DataFrame, pandas.Series, list)
kept = {k: v for k, v in globals().items() if isinstance(v, kinds) and k[0] != "_"}
kept.pop("runs", None)  # a list of walkthroughs
if "search" in globals():
    kept["grid_scores"] = search.cv_results_["mean_test_score"]
pathlib.Path("results.pickle").write_bytes(pickle.dumps(kept))
"""


PASTE_SOLUTIONS = """
for _name in {names}:
    exec(course.solution(_name).text)
    assert "is right" in repr(course.check(globals()[_name])), _name
"""


def run(path, folder):
    notebook = nbformat.read(path, as_version=4)
    names = re.findall(r"course\.check\((\w+)\)", "".join(cell.source for cell in notebook.cells))
    afterwards = KEEP_RESULTS + PASTE_SOLUTIONS.format(names=names)
    notebook.cells.append(nbformat.v4.new_code_cell(afterwards))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    cells = [cell for cell in notebook.cells[:-1] if cell.cell_type == "code"]
    outputs = [output for cell in cells for output in cell.outputs]
    streams = [output for output in outputs if output.output_type == "stream"]
    assert not [output.text for output in streams if "Warning" in output.text]
    assert {file.name for file in folder.iterdir()} <= {"results.pickle", *EXAMPLES}

    def shown(code):
        """What the one cell that contains this code prints or shows."""
        (cell,) = (cell for cell in cells if code in cell.source)
        return "".join(o.get("text") or o.data.get("text/plain", "") for o in cell.outputs)

    def percents(code):
        return [int(number) for number in re.findall(r"(\d+)%", shown(code))]

    def chart_means(code):
        """The mean accuracies in that cell's seed chart."""
        (cell,) = (cell for cell in cells if code in cell.source)
        chart = cell.outputs[-1].data["application/vnd.plotly.v1+json"]
        labels = [note["text"] for note in chart["layout"]["annotations"]]
        return [int(label[3:-4]) for label in labels if label.startswith("<b>")]

    variables = pickle.loads((folder / "results.pickle").read_bytes())
    return SimpleNamespace(shown=shown, percents=percents, chart_means=chart_means, **variables)


def lesson_00(ran):
    assert "166 features" in ran.shown('load("musk1")')
    assert min(ran.percents("hidden molecules")) >= 78


def lesson_01(ran):
    assert ran.shown("label:").endswith("label: 1\n")
    _, worst_witness, _, between, *_ = ran.percents("on average")
    assert worst_witness >= 90
    assert 45 <= between <= 53
    assert ran.widths[0::2].max() < ran.widths[1::2].min()


def lesson_02(ran):
    inertias = [int(word) for word in ran.shown("end.inertia").split()]
    assert max(inertias) > 2 * min(inertias)


def lesson_03(ran):
    small, large = (line.split("becomes") for line in ran.shown("copies").splitlines())
    assert "[ 4.  0. -1.  4.]" in small[0]
    assert small[1] == large[1]
    one, two = ran.percents("over ten seeds")
    assert 45 <= one <= 55
    assert two >= 95
    as_few, same_share = ran.percents("60 instances")
    assert as_few <= 55 < 95 <= same_share


def lesson_04(ran):
    _, two, *more = ran.chart_means("over_seeds")
    assert two >= 95
    assert all(45 <= mean <= 56 for mean in more)
    negative, positive = ran.blocks[0::2], ran.blocks[1::2]
    assert not negative.any()
    assert len(np.unique(np.sign(positive), axis=0)) == 4  # all round zero
    np.testing.assert_allclose(positive.mean(axis=0), 0, atol=1e-9)


def lesson_05(ran):
    assert "def m_step" in ran.shown("course.source")


def lesson_06(ran):
    positives, negatives, mixed = map(float, re.findall(r"[+-]\d\.\d+", ran.shown("one of each")))
    assert min(positives, negatives) > 0 > mixed
    vlad, fisher = ran.chart_means("The puzzle")
    assert vlad <= 56
    assert fisher >= 99


def lesson_07(ran):
    assert max(ran.chart_means("over_seeds")) <= 62
    np.testing.assert_allclose(np.exp(ran.log_f), 2 / 3)


def lesson_08(ran):
    before, after = ran.percents("near chance")
    assert 85 < before < after - 3
    guessed, still_guess = map(int, re.findall(r"(\d+) draws", ran.shown("near chance")))
    assert 0 < still_guess < guessed / 2 < 10
    assert len(set(re.findall(r"at ([\d.]+)", ran.shown("Q ends")))) == 5
    *others, milis = ran.chart_means("over_seeds")
    assert max(others) <= 62
    assert milis >= 98


def lesson_09(ran):
    shadow, whole = map(float, re.findall(r"0\.\d+", ran.shown("the shadow")))
    assert shadow < 0.62
    assert 0.87 < whole < 0.94
    leaky, honest = ran.percents("split by")
    assert leaky >= 65
    assert 44 <= honest <= 55
    grid = ran.grid_scores.reshape(4, 4)  # K by energy
    assert np.all(grid[:, 0] < grid[:, 1:].min(axis=1) - 0.05)
    in_grid, afresh = ran.percents("on fresh folds")
    assert afresh <= in_grid - 3
    assert ran.nested.parameters.nunique() > 1
    joined = evaluation.score_table(ran.joined).musk1
    assert joined["miVLAD"] < joined["miV&F"] < joined["miFV"]
    top, bottom, both = ran.percents("MultiView(")
    assert both > max(top, bottom)
    assert np.mean(ran.is_nine) > 0.8


def lesson_10(ran):
    screening = ran.screening.groupby("method")[["accuracy", "f1"]].mean()
    assert screening.accuracy.min() > 0.85
    assert screening.f1["miFV"] > 0.5
    assert screening.f1.drop("miFV").max() < 0.1
    assert len(ran.times.dropna().method.unique()) == 7


def lesson_11(ran):
    assert "40 bags" in ran.shown('read("example_bags.csv")')
    kmeans, representatives = ran.percents("random_state=4")
    assert representatives > kmeans
    assert ran.gaps.mean() < -2 * ran.gaps.sem()
    assert (ran.gaps > 0).sum() <= 3
    at_four, *_, negative, _, _, _, at_two = ran.chart_means("variants")
    assert negative >= max(at_four + 30, 90)
    assert at_two >= negative
    assert ran.repeats.min().max() < ran.repeats.max().min()  # the dots overlap
    assert np.ptp(ran.repeats.mean()) < 0.05
    low, high = map(float, re.findall(r"interval (\S+) to (\S+),", ran.shown("paired_test"))[0])
    assert low < -3 < 3 < high
    assert ran.shown("latex_table").count(r"\textbf") == 1
    mine, at_four, at_two = ran.chart_means("my codebook")
    assert at_four + 30 <= mine <= at_two + 1


def lesson_12(ran):
    means, *others = ran.percents("set_params")
    assert means < 65 < 85 < min(others)
    assert min(ran.percents("def report")) >= 95
    with_ink, without = ran.percents("cheat")
    assert with_ink >= 90 > 60 > without
    assert "bccd.zip" in ran.shown('load("platelets")')
    assert "100 bags" in ran.shown("your own folder")
    score, guess = ran.percents("held_back")
    assert score >= 90 > 55 > guess
    assert "do not trust" not in ran.shown("held_back")
    assert "'clear'" in ran.shown("next_week")


def lesson_13(ran):
    mean, maximum, attention = ran.chart_means("poolings")
    assert max(mean, maximum) < 65 < 80 < attention < 95  # some seeds are trapped
    one, eight, default = ran.chart_means("best of eight")
    assert min(eight, default) >= one + 5
    weight, part, *swapped = map(float, re.findall(r"\S\d*\.\d+", ran.shown("swapped")))
    assert part > 1
    assert swapped == [weight, -part]
    assert "bccd.zip" in ran.shown('load("platelets")')
    assert min(ran.percents("test.name")) >= 95


def lesson_14(ran):
    needle, *others = ran.chart_means("one small place")
    assert max(others) < 65 < 95 < needle
    concept, svm, *means = ran.chart_means("all round")
    assert max(concept, *means) + 5 < svm


def lesson_15(ran):
    assert min(ran.percents("columns to train on")) >= 95
    columns, kept, *milis = map(int, re.findall(r"(\d+) (?:col|kept)", ran.shown("n_kept")))
    assert (columns, milis) == (192, [16, 16])
    assert kept <= 5
    bits, arrows = ran.chart_means("their own cell")
    assert bits >= 90 > 65 > arrows
    bits, arrows = ran.chart_means("share a cell")
    assert arrows >= 90 > 60 > bits
    assert "webkb-data.gtar.gz" in ran.shown('load("course")')


def lesson_16(ran):
    assert ran.shown("musk1").count("yours still needs") == 3
    assert min(ran.percents("musk1")) > 75
    assert "def my_milis" in ran.shown("as_file")


def lesson_17(ran):
    percents = ran.percents("for seed in range(5)")
    assert set(percents[::2]) == {100}
    assert min(percents[1::2]) <= 5 < 95 <= max(percents[1::2])
    assert ran.grid.shape == (13, 6)
    assert (ran.grid.min(axis=1) < 0.8).all()
    assert (ran.grid.one >= 0.9).sum() >= 11
    assert (ran.grid.drop(columns="one").agg(np.ptp) > 0.25).all()


def lesson_18(ran):
    attention, its_hits, maximum, hits = ran.percents("def report")
    assert attention > maximum >= 90
    assert its_hits < 10 < 90 < hits
    assert "bccd.zip" in ran.shown('load("platelets")')


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_lesson_runs_and_shows_what_it_says(path, tmp_path):
    globals()[f"lesson_{path.stem[:2]}"](run(path, tmp_path))
