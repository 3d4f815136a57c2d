"""The sheets in homework/, and the recipe of docs/homework.md with the real grader."""

import copy
import html
import inspect
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import nbformat
import pandas as pd
import pytest

from homework import answers
from milviz import course, maths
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
        before, _, check = test.partition("\n###")[0].partition("course.check")
        exec(before, names)
        assert eval(f"course.check{check}", names)
        answers.mark(names[name], name)
        by_heart = names[name](*names["example"])
        with pytest.raises(AssertionError, match="is wrong"):
            answers.mark(lambda *_, result=by_heart: result, name)


def test_the_library_s_own_function_is_right_but_earns_nothing():
    def inertia(points, centroids):
        return maths.kmeans.inertia(points, maths.kmeans.assign(points, centroids), centroids)

    assert course.check(inertia, answers.EXERCISES["inertia"])
    with pytest.raises(AssertionError, match="calls milviz"):
        answers.mark(inertia, "inertia")


@pytest.mark.slow
def test_the_recipe_marks_a_folder_into_a_csv(tmp_path):
    need("nbgrader, from the marking extra", find_spec("nbgrader"))
    desk = shutil.copytree(HOMEWORK, tmp_path / "my homework")
    page = (HOMEWORK.parent / "docs/homework.md").read_text(encoding="utf-8")
    first, *later = re.findall(r"^ +(nbgrader .*)", page, re.MULTILINE)
    subprocess.run([sys.executable, "-m", *first.split()], cwd=desk, check=True)
    handout = (desk / "release/class1/class1.ipynb").read_text(encoding="utf-8")
    assert "answers" not in handout

    done = {name: right(name) for name in questions(nbformat.reads(handout, 4))}
    submissions = {
        "right": done,
        "wrong": {
            "inertia": "from milviz.maths.kmeans import assign, inertia as J\n"
            "def inertia(p, c): return J(p, assign(p, c), c)",
            "mean_residuals": "def mean_residuals(bag, centroids): return [1.5, 1]",
            "unit_blocks": done["unit_blocks"].replace(
                "np.where(lengths > 0, lengths, 1)", "lengths"
            ),
        },
        "empty": {},
        "a copier": done,
        "bare": done,
        "never ending": done | {"inertia": "def inertia(points, centroids):\n    while True: pass"},
    }
    (inbox := desk / "downloaded/class1/archive").mkdir(parents=True)
    for student, written in submissions.items():
        notebook = nbformat.reads(handout, 4)
        for name, cell in questions(notebook).items():
            cell.source = written.get(name, cell.source)
        if student == "a copier":  # the answer is in a copy, below a copy of its test
            stub, test = notebook.cells[3:5]
            notebook.cells[5:5] = copy.deepcopy([test, stub])
            notebook.cells[5].id, notebook.cells[6].id, stub.source = "a", "b", "inertia = None"
        if student == "bare":
            for cell in notebook.cells:
                cell.metadata = {}
        if student == "never ending":
            notebook.cells[-2].source = "def unit_blocks(v:"
        nbformat.write(notebook, inbox / f"{student}.ipynb")
    logs = {
        words[1]: subprocess.check_output(
            [sys.executable, "-m", *words], cwd=desk, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        for words in map(str.split, later)
    }
    marks = pd.read_csv(desk / "grades.csv", index_col="student_id")
    assert marks.score.to_dict() == {
        **{"right": 3, "a copier": 3, "never ending": 1},
        **{"wrong": 0, "empty": 0, "bare": 0},
    }
    assert set(marks.max_score) == {3}
    assert "bare gets 0 for inertia, mean_residuals" in logs["autograde"].splitlines()[-1]

    assert "10 seconds" in handout
    for student, sayings in {
        "right": ["`inertia` is right"],
        "wrong": ["calls milviz", "`mean_residuals` is wrong", "bag = [[", "yours = [1.5, 1]"],
        "empty": ["`unit_blocks` is unwritten"],
        "never ending": ["`inertia` took over 10 seconds", "`unit_blocks` is not defined"],
        "bare": ["gets 0 for inertia"],
    }.items():
        page = (desk / f"feedback/{student}/class1/class1.html").read_text(encoding="utf-8")
        words = html.unescape(page.partition("<body")[2])
        assert [saying for saying in sayings if saying not in words] == []
        assert words.count("This notebook gets 0") == (student == "bare")
        assert not re.search(r"Traceback|answers\.py|my homework|_check\.py", words)
