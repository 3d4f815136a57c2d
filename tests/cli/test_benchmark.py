import pandas as pd
import pytest

from milviz import datasets, evaluation
from milviz._methods import ESTIMATORS
from milviz.baselines import MiGraph
from milviz.cli import main

QUICK = ["--methods", "simple-mi", "migraph", "--folds", "2", "--quiet"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def benchmark(*words):
    return main(["benchmark", *words, *QUICK, "--out", "out"])


def fail_with(error, monkeypatch):
    def fit(*_):
        raise error

    monkeypatch.setattr(MiGraph, "_fit", fit)


def test_it_writes_tables_and_a_report_for_names_and_files(tmp_path, capsys):
    datasets.toy("ring", 12).save("=1+1 & 袋.csv")
    assert benchmark("witness", "=1+1 & 袋.csv") == 0
    folds = pd.read_csv("out/folds.csv")
    assert folds.dataset.unique().tolist() == ["witness", "'=1+1 & 袋.csv"]
    expected = evaluation.compare("witness", ["Simple-MI", "miGraph"], n_folds=2, progress=False)
    assert folds.accuracy[:4].tolist() == pytest.approx(expected.accuracy.tolist())
    assert len(pd.read_csv("out/summary.csv")) == 4
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "Friedman" in page
    assert "=1+1 &amp; 袋.csv" in page
    assert "miGraph" in capsys.readouterr().out


def test_tuning_records_what_it_chose():
    assert benchmark("witness", "--tune") == 0
    assert pd.read_csv("out/folds.csv").parameters.str.contains('"C"').all()


def test_every_tuning_grid_starts_with_the_defaults():
    for method in ESTIMATORS.values():
        defaults = method.new_estimator().get_params()
        assert all(values[0] == defaults[parameter] for parameter, values in method.grid.items())


def test_a_failing_method_is_reported_as_text_and_sets_the_status(tmp_path, monkeypatch, capsys):
    fail_with(RuntimeError("<img src=x>"), monkeypatch)
    assert benchmark("witness") == 1
    assert "miGraph failed on witness" in capsys.readouterr().err
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in page
    assert "<img src=x>" not in page


def test_an_interrupted_run_is_written_and_resumed(monkeypatch):
    with monkeypatch.context() as patch:
        fail_with(KeyboardInterrupt, patch)
        assert benchmark("witness") == 130
    part = pd.read_csv("out/folds.csv")
    assert benchmark("witness") == 0
    whole = pd.read_csv("out/folds.csv")
    assert (len(part), len(whole), whole.fit_time[0]) == (1, 4, part.fit_time[0])


@pytest.mark.parametrize(("word", "message"), [("musk3", "musk1"), ("gone.csv", "gone.csv")])
def test_unknown_data_is_refused_before_anything_is_written(word, message, tmp_path, capsys):
    assert benchmark(word) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_other_files_are_not_overwritten(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "report.html").write_bytes(b"mine")
    assert benchmark("witness") == 1
    assert (tmp_path / "out" / "report.html").read_bytes() == b"mine"
