"""Lesson 16: its stages, their pictures, and the three methods that they add up to."""

import inspect
import linecache
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from numpy.testing import assert_allclose

from milviz import course, maths
from milviz.course._exercises import STAGES
from milviz.drawing import extent
from tests.course import project_answers
from tools.build_notebooks import NOTEBOOKS

LESSON = nbformat.read(NOTEBOOKS / "16_build_it_yourself.ipynb", 4)
CELLS = [cell.source for cell in LESSON.cells if cell.cell_type == "code"]
METHODS = ("my_mivlad", "my_mifv", "my_milis")
each_stage = pytest.mark.parametrize("name", STAGES)


def run(code, names):
    file = f"<cell {hash(code)}>"
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    exec(compile(code, file, "exec"), names)


def notebook(style):
    """What the lesson has defined, with its stages unwritten, borrowed or in another style."""
    names = {"__name__": "__main__"}
    run(CELLS[0], names)
    for cell in CELLS:
        if cell.startswith("def "):
            run(cell.partition("course.check")[0], names)
    if style == "borrowed":
        names |= {name: course.borrow(names[name]) for name in STAGES}
    if style == "another":
        run(inspect.getsource(project_answers), names)
    return names


def named(name, function):
    def attempt(*case):
        return function(*case)

    attempt.__name__ = name
    return attempt


def drawn(walk, side):
    """Every place, size and colour in one panel of each frame."""
    layers = [layer for frame in walk.frames for layer in frame.panels[side].layers]
    numbers = [getattr(one, n, 0) for one in layers for n in ("size", "width", "values")]
    colours = [str(np.asarray(layer.colour).tolist()) for layer in layers]
    return np.hstack([extent(layers).ravel(), *map(np.ravel, numbers)]).round(5).tolist(), colours


@each_stage
def test_another_style_passes_and_draws_the_solution_s_picture(name):
    answer = getattr(project_answers, name)
    assert course.check(answer), course.check(answer)
    walk = course.draw(answer)
    assert drawn(walk, 0) == drawn(walk, 1)
    assert not walk.frames[0].note


@pytest.mark.slow
@each_stage
def test_a_slip_is_seen_or_the_picture_says_why_not(name):
    unseen = []
    for words, slip in STAGES[name].mistakes.items():
        walk = course.draw(named(name, slip))
        if drawn(walk, 0) == drawn(walk, 1):
            unseen.append(words)
        assert bool(walk.frames[0].panels[0].layers) != ("cannot be drawn" in walk.frames[0].note)
        assert re.search("cannot be drawn|does not pass", walk.frames[-1].note)
    assert len(unseen) < len(STAGES[name].mistakes) / 2, unseen
    for odd in (None, "text", 1 / 3, [[1], [2, 3]]):
        assert "cannot be drawn" in course.draw(named(name, lambda *_, odd=odd: odd)).frames[0].note


def test_a_borrowed_stage_builds_on_the_student_s_and_the_earlier_fault_is_named():
    names = notebook("unwritten")
    assert course.unwritten(names["my_mivlad"]) == ["fit_codebook", *list(STAGES)[2:5]]
    borrowed = course.borrow(names["vlad_encode"])
    run("def squared_distances(a, b):\n    return -((a[:, None] - b) ** 2).sum(2)", names)
    assert "your `squared_distances`, which does not pass" in course.check(borrowed).text
    names["squared_distances"] = course.borrow(names["squared_distances"])
    assert course.check(borrowed)


def test_a_stage_that_changes_its_input_fails_and_a_later_one_names_it():
    names = notebook("borrowed")
    run(course.solution("move_prototypes").text.replace("chosen.copy()", "chosen"), names)
    feedback = course.check(names["move_prototypes"])
    assert not feedback
    assert "changes `chosen`" in feedback.text
    assert "your `move_prototypes`, which does not pass" in course.check(names["fit_milis"]).text


def test_a_failing_stage_is_named_by_the_score_the_pictures_and_the_file(capsys):
    names = notebook("borrowed")
    run("def squared_distances(a, b):\n    return abs(a[:, None] - b).sum(2)", names)
    assert "squared_distances does not pass" in course.draw(names["vlad_encode"]).frames[0].note
    assert "do not pass their checks: <code>squared_d" in course.as_file(names["my_mivlad"]).body
    small = next(cell for cell in CELLS if "musk1" in cell).replace(
        'load("musk1")', "toy('ring', 10)"
    )
    run(small, names)
    assert capsys.readouterr().out.count("no score: squared_distances fails its check") == 3


def test_a_density_that_would_give_nan_in_milis_does_not_pass():
    def density(a, b, beta, least):
        squared = np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * a @ b.T
        return np.exp(-beta * np.sqrt(np.maximum(least, squared))).mean(axis=1)

    assert course.check(lambda *case: density(*case, 0), "negative_density")
    feedback = course.check(lambda *case: density(*case, -np.inf), "negative_density")
    assert "root of a negative" in feedback.text


def test_the_stages_are_the_library_s_formulas_and_no_step_raises_q():
    rng, ours = np.random.default_rng(0), notebook("borrowed")
    points, start, signs = rng.normal(size=(30, 4)), rng.normal(size=(2, 4)), np.tile([1, -1], 15)
    assert_allclose(ours["vlad_encode"](points, start), maths.vlad_vector(points, start))
    mixture = ours["fit_mixture"](points, start, 3)
    assert_allclose(ours["fisher_encode"](points, *mixture), maths.fisher_vector(points, *mixture))
    density = maths.density.log_density(points, start, 2)
    assert_allclose(np.log(ours["negative_density"](points, start, 2)), density)
    path = [ours["fit_svm"](points, signs, 2, steps) for steps in [*range(20), 500]]
    q = [maths.svm.objective(w, maths.svm.scores(points, w), signs, 2) for w in path]
    assert np.all(np.diff(q) < 0)
    assert_allclose(path[-1], maths.svm.train(points, signs, 2), atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["borrowed", "another"])
def test_right_answers_come_near_the_library_and_leave_as_one_file(style, capsys, tmp_path):
    names = notebook(style)
    run(next(cell for cell in CELLS if "musk1" in cell), names)
    scores = np.array(re.findall(r"library (\d+)% +yours (\d+)%", capsys.readouterr().out), int)
    assert scores.shape == (3, 2)
    assert np.abs(scores[:, 0] - scores[:, 1]).max() <= 5, scores

    code = course.as_file(*(names[method] for method in METHODS)).text
    (tmp_path / "my_mil.py").write_text(code, encoding="utf-8")
    bags, signs = np.random.default_rng(0).normal(size=(8, 4, 3)), np.tile([1.0, -1.0], 4)
    np.savez(tmp_path / "bags.npz", bags=bags, signs=signs)
    script = (
        "import sys; sys.modules['milviz'] = sys.modules['scipy'] = None\n"
        "import my_mil, numpy; bags, signs = numpy.load('bags.npz').values()\n"
        f"for name in {METHODS}: print(getattr(my_mil, name)(bags, signs, bags)[0])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    expected = [names[method](bags, signs, bags)[0] for method in METHODS]
    assert_allclose(np.array(printed.split(), float), expected)


def test_a_file_that_would_need_milviz_is_refused():
    run("def mine(bag):\n    return maths.normalize(bag)", names := {"maths": maths})
    with pytest.raises(ValueError, match="uses `maths`"):
        course.as_file(names["mine"])
