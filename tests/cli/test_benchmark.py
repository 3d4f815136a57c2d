import html
import inspect
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.model_selection import ParameterGrid

from milviz import datasets, evaluation
from milviz._methods import ESTIMATORS, GRIDS
from milviz.baselines import MiGraph
from milviz.cli import main
from milviz.cli._read_options import in_our_words

pytestmark = pytest.mark.slow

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
    printed = capsys.readouterr().out
    assert "miGraph" in printed
    assert folds.hit_rate[:4].tolist() == pytest.approx(expected.hit_rate.tolist())
    assert re.search(r"(?s)hit rate.*\nchance +16\.7.*instance AUC", printed)
    assert "Hit rate of the top instance" in page


def test_without_witnesses_there_is_no_word_of_them(capsys):
    assert benchmark("both") == 0
    written = [Path("out", name).read_text("utf-8") for name in ("folds.csv", "report.html")]
    assert not re.search("(?i)hit[ _]rate", "".join([capsys.readouterr().out, *written]))


def test_tuning_records_what_it_chose():
    assert benchmark("witness", "--tune") == 0
    assert pd.read_csv("out/folds.csv").parameters.str.contains('"C"|"standardize"').all()


def test_every_tuning_grid_starts_with_the_defaults():
    for method in ESTIMATORS.values():
        defaults = method.new_estimator().get_params()
        assert ParameterGrid(GRIDS.get(method.name, {}))[0].items() <= defaults.items()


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


def test_a_run_on_other_data_keeps_the_earlier_report(capsys):
    benchmark("witness")
    first = Path("out/report.html").read_bytes()
    for _ in range(2):
        assert benchmark("ring") == 0
    assert [path.read_bytes() for path in Path("out").glob("report-*")] == [first]
    assert "commonest class is right on 50.0%" in report()
    said = capsys.readouterr().out
    assert "report-1.html" in said
    assert "commonest class" in said


def test_a_folder_of_pictures_is_sent_to_image_bags(capsys):
    for i, origin in enumerate(datasets.smears(4).origins):
        Path(f"slides/{i % 2}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(origin.picture()).save(f"slides/{i % 2}/{i}.png")
    assert benchmark("slides") == 1
    assert "image_bags(folder).save('bags.npz')" in capsys.readouterr().err
    datasets.image_bags("slides").save("bags.npz")
    assert benchmark("bags.npz") == 0


def table(n_bags=12, names=("healthy", "cancer")):
    data = datasets.toy("witness", n_bags, bag_size=4)
    return datasets.BagData(data.bags, np.array(names)[data.y]).to_frame()


def report():
    page = Path("out/report.html").read_text(encoding="utf-8")
    return html.unescape(" ".join(re.findall(r"<p[ >].*?</p>", page.partition("<div")[0])))


def test_every_argument_of_read_is_an_option(capsys):
    with pytest.raises(SystemExit):
        main(["benchmark", "--help"])
    options = set(re.findall(r"--([\w-]+)", capsys.readouterr().out.replace("-\n", "-")))
    for name in list(inspect.signature(datasets.read).parameters)[1:]:
        assert name.replace("_", "-") in options or name == "like"  # a command has no model


def test_positions_and_layout_reach_the_reader():
    rows = table(names=("阴性", "阳性")).assign(junk=7.5)[["x1", "junk", "bag", "x2", "label"]]
    text = rows.to_csv(sep="\t", decimal=",", header=False, index=False)
    Path("mine.txt").write_bytes(f"标题\n{text}".encode("gbk"))
    words = r"--bag 2 --label -1 --ignore 1 --no-header --skip-rows 1 --sep \t --decimal ,"
    assert benchmark("mine.txt", *words.split(), "--encoding", "gbk", "--positive", "阳性") == 0
    assert (
        "12 bags, 48 instances, 2 features. Classes: '阳性' (positive, 6 bags), '阴性' (6 bags)."
    ) in report()


def test_a_name_that_is_a_number_can_be_quoted():
    table().rename(columns={"label": "2024"}).to_csv("mine.csv", index=False)
    assert benchmark("mine.csv", "--label", "'2024'", "--header") == 0


@pytest.mark.parametrize("names", [("healthy", "cancer"), ("not ill", "ill one"), ("no", "-")])
def test_the_advice_on_the_positive_class_is_reported_and_can_be_followed(names, capsys):
    table(names=(0, 1)).to_csv("mine.csv", index=False)
    benchmark("mine.csv")
    expected = pd.read_csv("out/folds.csv")[["accuracy", "f1", "auc"]]
    table(names=names).to_csv("mine.csv", index=False)
    benchmark("mine.csv")
    (said,) = capsys.readouterr().err.splitlines()
    assert said in report()
    assert benchmark("mine.csv", *shlex.split(re.search(r"--positive .*(?= if)", said)[0])) == 0
    assert capsys.readouterr().err == ""
    pd.testing.assert_frame_equal(pd.read_csv("out/folds.csv")[expected.columns], expected)


@pytest.mark.parametrize(
    ("python", "command"),
    [
        ("pass header=, skip_rows= or sep= to read().", "pass --header, --skip-rows or --sep."),
        ("Pass bag=... or sep=... Or use label=...", "Pass --bag or --sep. Or use --label."),
        ("Try header=False or label_column=True.", "Try --no-header or --label-column."),
        ("with ignore=['a b', 2, '3'].", """with --ignore "a b" 2 "'3'"."""),
        (
            "a file's decimal=',' or instance_label=3: a",
            'a file\'s --decimal "," or --instance-label 3: a',
        ),
        ("The column 'bag=1' and BagData(x, positive=1)", None),
    ],
)
def test_advice_names_options(python, command):
    assert in_our_words(python) == (command or python)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--folds", "99"], "Lower --folds to 20"),
        (["--repeats", "0"], "--repeats must"),
        (["--seed", "-1"], "--seed must"),
    ],
)
def test_refusals_name_options(words, message, capsys):
    assert main(["benchmark", "witness", *words]) == 1
    assert message in capsys.readouterr().err


def test_an_option_for_files_is_not_dropped_in_silence():
    assert benchmark("witness", "--groups", "patient") == 0
    assert "--groups applies only to files" in report()


def test_bag_takes_several_columns_and_may_still_come_before_the_file():
    rows = table(names=(0, 1))
    rows.to_csv("mine.csv", index=False)
    assert main(["benchmark", *QUICK, "--out", "out", "--bag", "bag", "mine.csv"]) == 0
    assert "mine.csv</b>: 12 bags" in report()
    number = rows.bag.astype(int)
    rows.assign(bag=number % 6, part=number // 6).to_csv("mine.csv", index=False)
    assert benchmark("mine.csv", "--bag", "part", "bag") == 0
    assert "12 bags, 48 instances, 2 features" in report()


def test_groups_are_kept_whole_and_reported():
    rows = table(16, (0, 1))
    rows.assign(ward=rows.bag.astype(int) // 4).to_csv("mine.csv", index=False)
    assert benchmark("mine.csv", "--groups", "ward", "--tune") == 0
    assert "each of 4 groups whole" in report()


@pytest.mark.parametrize(("n_bags", "tuned"), [(8, True), (4, False)])
def test_tuning_works_on_small_files(n_bags, tuned):
    table(n_bags, (0, 1)).to_csv("mine.csv", index=False)
    assert benchmark("mine.csv", "--tune") == 0
    assert pd.read_csv("out/folds.csv").parameters.notna().tolist() == [tuned] * 4
    assert ("too small to tune in" in report()) != tuned


def test_settings_that_a_small_fold_cannot_fill_are_passed_over_in_one_line(capsys):
    datasets.toy("witness", 8, bag_size=2).save("mine.csv")
    assert main(["benchmark", "mine.csv", "--tune", *QUICK, "--methods", "miVLAD"]) == 0
    (said,) = capsys.readouterr().err.splitlines()
    assert said.startswith("--tune skipped")


def test_long_names_are_given_once_in_full_and_stay_apart_in_charts():
    names = [f"{'a' * 100}{middle}{'b' * 100}.csv" for middle in "xy"]
    for name in names:
        table(names=(0, 1)).to_csv(name, index=False)
    assert benchmark(*names) == 0
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert [page.count(name) for name in names] == [1, 1]
    assert "Friedman" in page


@pytest.mark.parametrize("locked", ["folds.csv", "summary.csv", "report.html"])
@pytest.mark.parametrize("is_first_run", [True, False])
def test_the_three_files_are_replaced_together_or_not_at_all(locked, is_first_run, monkeypatch):
    def files():
        return {p.name: p.read_bytes() for p in Path().glob("out/*") if p.suffix != ".jsonl"}

    def replace(scratch, target, replace=Path.replace):
        if target.name == locked:
            raise PermissionError("It is open in another program")
        return replace(scratch, target)

    if not is_first_run:
        benchmark("ring")
    before = files()
    monkeypatch.setattr(Path, "replace", replace)
    assert benchmark("witness") == 1
    assert files() == before
