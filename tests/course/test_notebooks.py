"""The committed notebooks are what their sources give, and follow the course's conventions."""

import re

import nbformat
import pytest
from latex2mathml.converter import convert
from PIL import Image

from milviz.course._exercises import EXERCISES
from milviz.course._quiz import quizzes
from tools.build_notebooks import NOTEBOOKS, built

SOURCES = sorted(NOTEBOOKS.glob("source/*.md"))
each_lesson = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)


def cells(source, kind):
    notebook = nbformat.read(NOTEBOOKS / f"{source.stem}.ipynb", as_version=4)
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


def test_every_notebook_has_a_source():
    assert sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb")) == [s.stem for s in SOURCES]


@each_lesson
def test_notebook_has_not_drifted(source):
    committed = (NOTEBOOKS / f"{source.stem}.ipynb").read_text(encoding="utf-8")
    assert committed == built(source), "Run: python -m tools.build_notebooks"


@each_lesson
def test_opens_with_its_title_and_a_small_picture(source):
    first = cells(source, "markdown")[0]
    assert first.startswith(f"# {source.stem[:2]} · ")
    assert f"](images/{source.stem}.png)" in first
    assert (NOTEBOOKS / f"images/{source.stem}.png").stat().st_size < 100_000
    with Image.open(NOTEBOOKS / f"images/{source.stem}.png") as picture:  # to suit any theme
        assert picture.convert("RGBA").getpixel((0, 0))[3] < 5


def test_links_between_lessons_lead_somewhere():
    for source in SOURCES:
        for target in re.findall(r"\]\(([^#].*?)\)", "\n".join(cells(source, "markdown"))):
            assert (NOTEBOOKS / target).is_file(), f"{source.name}: {target}"


def test_every_exercise_is_set_once():
    code = "\n".join(cell for source in SOURCES for cell in cells(source, "code"))
    assert sorted(re.findall(r"course\.check\((\w+)\)", code)) == sorted(EXERCISES)


@each_lesson
def test_formulas_convert_to_mathml(source):
    for text in cells(source, "markdown"):
        assert text.count("$") % 2 == 0, text
        for formula in re.findall(r"\$+([^$]+)\$+", text):
            assert "\\" not in convert(formula), formula


@each_lesson
def test_has_exercises_and_questions_but_no_solutions(source):
    code = "\n".join(cells(source, "code"))
    exercises = re.findall(r"course\.check\((\w+)\)", code)
    assert len(exercises) >= 2
    assert code.count("# Your code here") == len(exercises)
    assert "course.solution" not in code
    asked = re.findall(r'course\.quiz\("(.+?)"\)', code)
    assert sorted(asked) == sorted(name for name in quizzes() if name[:2] == source.stem[:2])
    assert f"{source.stem[:2]}-predict" in asked
    assert 2 <= len(quizzes()[f"{source.stem[:2]}-quiz"]) <= 3
