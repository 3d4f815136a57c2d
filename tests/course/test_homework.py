"""The sheets in homework/, and the recipe of docs/homework.md with the real grader."""

import copy
import html
import inspect
import json
import re
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell

from homework import answers
from homework.kernel.trying import attempt
from milviz import maths
from milviz.course._results import outcome, same
from tests.conftest import need
from tools.build_notebooks import HOMEWORK

SHEETS = sorted(HOMEWORK.glob("source/*/*.ipynb"))


def right(name):
    """The answer as a student would write it, with its helpers."""
    parts = (answers.squared_distances, answers.claims, getattr(answers, name))
    return re.sub(r"(?ms)^@.*?(?=^def)", "", "\n".join(map(inspect.getsource, parts)))


def questions(notebook):
    cells = [cell for cell in notebook.cells if "# Your code here" in cell.source]
    return {cell.metadata.nbgrader.grade_id: cell for cell in cells}


@pytest.mark.parametrize("sheet", SHEETS, ids=lambda path: path.stem)
def test_the_answers_fit_the_examples_and_the_examples_alone_earn_nothing(sheet):
    notebook, names = nbformat.read(sheet, 4), {}
    exec(notebook.cells[1].source, names)
    assert len(questions(notebook)) == 3
    for name, cell in questions(notebook).items():
        exec(right(name), names)
        test = notebook.cells[notebook.cells.index(cell) + 1].source
        before, _, check = test.partition("course.check")
        exec(before, names)
        assert eval(f"course.check{check}", names)
        answers.mark(names[name], name)
        by_heart = names[name](*names["example"])
        with pytest.raises(AssertionError, match="is wrong"):
            answers.mark(lambda *_, result=by_heart: result, name)


# Each is a piece of the answer's text, and what students write in its place.
MISTAKES = {
    "inertia": [
        (".min(axis=1)", ".min(axis=0)"),
        (".min(axis=1)", ".min(axis=1).__pow__(0.5)"),
        (".min(axis=1)", ""),
        (".sum()", ".mean()"),
    ],
    "mean_residuals": [
        ("bag[cells == k].mean(axis=0) - centroids[k]", "(bag[cells == k] - centroids[k]).sum(0)"),
        (" - centroids[k]", ""),
        ("np.unique(cells)", "range(len(centroids))"),
        ("np.zeros(centroids.shape)", "-centroids"),
        ("blocks.ravel()", "blocks.T.ravel()"),
        ("blocks.ravel()", "-blocks.ravel()"),
        ("np.sum((points[:, None] - others) ** 2", "np.sum(abs(points[:, None] - others)"),
    ],
    "unit_blocks": [
        ("np.where(lengths > 0, lengths, 1)", "lengths"),
        ("(n_clusters, -1)", "(-1, n_clusters)"),
        ("blocks, axis=1", "blocks, axis=0"),
        ("blocks, axis=1", "blocks, 1, axis=1"),
        ("blocks, axis=1", "blocks"),
    ],
    "log_likelihood": [
        (")).sum()", ")).mean()"),
        (".sum(axis=1))", ")"),
        (".sum(axis=1))", ".max(axis=1))"),
        ("weights * np.exp", "np.exp"),
        ("(sigmas * np.sqrt(2 * np.pi))", "np.sqrt(2 * np.pi)"),
        ("(sigmas * np.sqrt(2 * np.pi))", "np.sqrt(2 * np.pi * sigmas)"),
    ],
    "mean_pulls": [
        ("g /= g.sum(axis=1, keepdims=True)", "pass"),
        ("g.sum(axis=1,", "g.sum(axis=0,"),
        ("np.sqrt(weights)", "weights"),
        ("weights * np.exp", "np.exp"),
        ("/ sigmas, axis", "/ sigmas**2, axis"),
        ("/ sigmas, axis", ", axis"),
        ("np.sum(g *", "np.mean(g *"),
    ],
    "milis_vector": [
        (".min(axis=0)", ".min(axis=1)"),
        (".min(axis=0)", ".mean(axis=0)"),
        (".min(axis=0)", ".min(axis=0) ** 0.5"),
        ("-gamma", "-(gamma**2)"),
        ("-gamma", "-1 / gamma"),
    ],
    "balanced_accuracy": [
        ("return (np.mean", "return np.mean(predicted == y)  # "),
        ("[y == 0] == 0", "[y == 0] == 1"),
        ("predicted[y == 1] == 1", "y[predicted == 1] == 1"),
        (") / 2\n", ")\n"),
    ],
    "standardise": [
        ("train.mean", "test.mean"),
        ("train.std", "test.std"),
        ("train.mean", "np.vstack([train, test]).mean"),
        ("std(axis=0)", "std(axis=0, ddof=1)"),
        ("train.std", "train.var"),
        (" * (spread > 0)", ""),
        ("np.where(spread > 0, spread, 1)", "spread"),
    ],
    "corrected_t": [
        ("ddof=1", "ddof=0"),
        ("gaps.var", "gaps.std"),
        ("1 / len(gaps)", "1 / n_folds"),
        ("(n_folds - 1)", "n_folds"),
        ("(n_folds - 1)", "(len(gaps) - 1)"),
        ("gaps.mean()", "abs(gaps.mean())"),
    ],
    "heat_map": [
        ("(-1, per_row)", "(per_row, -1)"),
        ("(-1, per_row)", "(per_row, -1).T"),
        ("(side, side)", "(1, side)"),
        ("(side, side)", "(per_row, per_row)"),
        ("np.kron(scores.reshape(-1, per_row), np.ones(", "np.tile(scores.reshape(-1, per_row), ("),
    ],
    "soft_maximum": [
        ("scores.max()", "0"),
        ("scores.max()", "scores.mean()"),
        ("scores.max() + ", ""),
        ("np.mean(np.exp", "np.sum(np.exp"),
        (") / r", ")"),
    ],
    "strongest_evidence": [
        (" + b)", ")"),
        ("a * (h @ w + b)", "a * (h @ w) + b"),
        ("a * (h @ w + b)", "abs(a * (h @ w + b))"),
        ("a * (h @ w + b)", "h @ w + b"),
        ("a * (h @ w + b)", "a"),
    ],
    "likeliest_instance": [
        ("@ s**2", "@ s"),
        ("@ s**2", "@ s**4"),
        ("@ s**2", "@ s**-2"),
        ("@ s**2", "@ s**0"),
        ("(bag - h) ** 2", "bag**2"),
        ("(bag - h) ** 2", "abs(bag - h)"),
        ("(bag - h) ** 2 @ s**2", "abs(bag - h) @ s"),
        ("(bag - h) ** 2 @ s**2", "((bag - h) @ s) ** 2"),
        ("argmin((bag - h) ** 2 @ s**2", "argmax(np.exp(-((bag - h) ** 2) @ s**2)"),
        ("argmin", "argmax"),
    ],
    "boosted_weights": [
        ("new / new.sum()", "new"),
        ("weights * np.exp(c", "np.exp(c"),
        ("(2 * errors - 1)", "(1 - 2 * errors)"),
        ("(2 * errors - 1)", "errors"),
        ("(2 * errors - 1)", "np.sign(2 * errors - 1)"),
    ],
    "miles_objective": [
        ("np.abs(w)", "w"),
        ("np.abs(w)", "(w**2)"),
        ("np.abs(w).sum()", "np.abs(w).sum() + abs(b)"),
        (" + b)).sum()", ")).sum()"),
        (" + b)).sum()", " + b)).mean()"),
        (" + b)).sum()", " + b)).__pow__(2).sum()"),
        ("np.maximum(0, 1", "(1"),
        ("y * (", "("),
        ("C * ", ""),
    ],
    "best_single_concept": [
        ("(counts > 0)", "counts"),
        ("(counts > 0)", "(counts == 1)"),
        ("(counts > 0)", "(counts > 1)"),
        ("axis=0).max()", "axis=1).max()"),
        ("axis=0).max()", "axis=0).argmax()"),
        ("axis=0).max()", "axis=0).mean()"),
        ("== y[:, None]", "& (y[:, None] == 1)"),
    ],
    "instance_auc": [
        (" + (gaps == 0) / 2", ""),
        ("(gaps == 0) / 2", "(gaps == 0)"),
        ("gaps > 0", "gaps < 0"),
        ("scores[~is_witness]", "scores"),
        ("np.mean((gaps", "np.sum((gaps"),
    ],
    "gains_in_order": [
        ("return gains", "return gains[order]"),
        ("in order:", "in np.argsort(order):"),
        ("in order:", "in range(len(values)):"),
        ("max(0, values[instance] - score)", "values[instance] - score"),
        ("score += gains[instance]", "score = values[instance]"),
        ("np.zeros(len(values))", "np.zeros_like(order)"),
    ],
}


@pytest.fixture(scope="module")
def hidden_inputs():
    """Those of today, and those that a lecturer gets from other seeds."""
    text, drawn = inspect.getsource(answers), []
    for seed in range(5):
        exec(text.replace("SEED = 0", f"SEED = {seed}"), names := {})
        drawn.append(names["EXERCISES"])
    return drawn


@pytest.mark.parametrize("question", answers.EXERCISES)
def test_each_usual_mistake_fails_on_the_hidden_inputs(question, hidden_inputs):
    for piece, mistake in MISTAKES[question]:
        assert piece in right(question)
        exec(right(question).replace(piece, mistake), names := {"np": np})
        for seed, exercises in enumerate(hidden_inputs):
            exercise = exercises[question]
            results = [outcome(names[question], case) for case in exercise.cases]
            assert not any(isinstance(result, NameError | TypeError) for result in results), mistake
            expected = (outcome(exercise.solution, case) for case in exercise.cases)
            assert not all(map(same, results, expected)), (mistake, seed)


def test_an_attempt_notes_what_is_called_and_gives_only_numbers_or_errors():
    def inertia(points, centroids):
        return maths.kmeans.inertia(points, maths.kmeans.assign(points, centroids), centroids)

    assert "milviz" in attempt(inertia, answers.EXERCISES["inertia"].cases)["called"]
    found = attempt(lambda f: f(), [(sys.exit,), (lambda: "1",), (lambda: [True, 2],), (print,)])
    assert [result.get("numbers", "error") for result in found["results"]] == [
        "error",
        "error",
        [1, 2],
        None,
    ]


@pytest.mark.slow
def test_a_right_answer_is_still_right_after_the_journey_from_the_kernel(monkeypatch):
    need("nbgrader, from the marking extra", find_spec("nbgrader"))
    monkeypatch.syspath_prepend(HOMEWORK)
    marking = import_module("marking")
    for question, exercise in answers.EXERCISES.items():
        exec(right(question), names := {"np": np})
        sent = json.dumps(attempt(names[question], copy.deepcopy(exercise.cases)))
        assert marking.judge(question, **json.loads(sent)).words == f"✓ `{question}` is right."


@pytest.mark.slow
def test_the_recipe_marks_a_folder_into_a_csv(tmp_path):
    need("nbgrader, from the marking extra", find_spec("nbgrader"))
    desk = shutil.copytree(HOMEWORK, tmp_path / "my homework")
    page = (HOMEWORK.parent / "docs/homework.md").read_text(encoding="utf-8")
    first, collect, autograde, export, feedback = re.findall(r"^ +(nbgrader .*)", page, re.M)

    def run(*lines):
        for line in lines:
            command = [sys.executable, "-m", *line.split()]
            log = subprocess.check_output(command, cwd=desk, stderr=subprocess.STDOUT)
        return log.decode("utf-8")

    def scores():
        marks = pd.read_csv(desk / "grades.csv", index_col="student_id")
        assert set(marks.max_score) == {3}
        return marks.score.to_dict()

    def feedback_of(student):
        page = (desk / f"feedback/{student}/class1/class1.html").read_text(encoding="utf-8")
        assert not re.search(r"<script|<link|<img|https?:|Test cell|`|\$", page)
        assert "<math" in page
        return html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2]))

    run(first)
    handout = (desk / "release/class1/class1.ipynb").read_text(encoding="utf-8")
    assert "answers" not in handout
    assert "10 seconds" in handout
    (inbox := desk / "downloaded/class1/archive").mkdir(parents=True)

    def hand_in(student, written):
        notebook = nbformat.reads(handout, 4)
        cells, asked = notebook.cells, questions(notebook)
        for name, cell in asked.items():
            cell.source = written.get(name, cell.source)
        if (
            student == "untidy"
        ):  # one answer is in a copy of its cell, and an old try ends the sheet
            for name, source in [("inertia", done["inertia"]), ("unit_blocks", by_zero)]:
                cells.append(new_code_cell(source, metadata=asked[name].metadata))
            cells.append(new_code_cell("import os\nos._exit(0)"))
        if student == "on Colab":
            cells[1].source = "!touch installed # install\nimport google.colab\nimport numpy as np"
            asked["inertia"].source = f"%cd drive\nnp.load('mine.npy')\n{done['inertia']}"
            asked["inertia"].source += "\ndef inertia(*an_old_try):\n    return 0.0"
            notebook.cells = [new_code_cell(c.source) for c in [cells[1], *asked.values()]]
        nbformat.write(notebook, inbox / f"{student}.ipynb")

    done = {name: right(name) for name in questions(nbformat.reads(handout, 4))}
    by_zero = done["unit_blocks"].replace("np.where(lengths > 0, lengths, 1)", "lengths")
    for student, written in {
        "untidy": done | {"inertia": "def inertia(points, centroids): return 6"},
        "on Colab": done,
        "wrong": {
            "inertia": "from milviz.maths.kmeans import assign, inertia as J\n"
            "def inertia(p, c): return J(p, assign(p, c), c)",
            "mean_residuals": "def mean_residuals(bag, centroids): return [1.5, 1]",
            "unit_blocks": by_zero,
        },
        "curious": {
            "inertia": "def inertia(p, c):\n    import answers\n    return answers.inertia(p, c)",
            "mean_residuals": "print(text := open('../../../answers' + '.py').read())\n"
            "def mean_residuals(bag, centroids): raise ValueError(text)",
        },
        "never ending": {
            "inertia": "def inertia(points, centroids):\n    while points[0, 0] != 1: pass",
            "mean_residuals": done["mean_residuals"],
            "unit_blocks": "def unit_blocks(v:",
        },
    }.items():
        hand_in(student, written)
    assert "untidy's notebook killed its kernel" in run(collect, autograde).splitlines()[-1]
    run(export, feedback)
    assert scores() == {"untidy": 3, "on Colab": 3, "never ending": 1, "wrong": 0, "curious": 0}
    assert not list(desk.rglob("installed"))
    for student, sayings in {
        "untidy": ["Score: 3.0 / 3.0", "inertia is right", "How well does a codebook fit?"],
        "wrong": ["calls milviz", "mean_residuals is wrong", "bag = [[", "yours = [1.5, 1]"],
        "curious": ["No module named 'answers'", "unit_blocks is unwritten"],
        "never ending": ["inertia took over 10 seconds", "unit_blocks is not defined"],
    }.items():
        words = feedback_of(student)
        assert [saying for saying in sayings if saying not in words] == []
        assert not re.search(r"Traceback|asked_on|answers\.py|my homework|_check\.py", words)

    hand_in("wrong", done)
    run(collect, f"{autograde} --force --student=wrong", export, feedback)
    assert scores()["wrong"] == 3
    assert "Score: 3.0 / 3.0" in feedback_of("wrong")
