"""A cell of the live site runs after just those earlier statements that it depends on."""

import pytest

from milviz.course._exercises import STAGES
from milviz.live._cell import run


@pytest.mark.parametrize(
    ("earlier", "value"),
    [
        (["x = 1", "x += 1\nprint(x)"], 2),
        (["x = [1]", "x.append(2)", "for i in [0]:\n    x[i] = 5"], [5, 2]),
        (["def f():\n    return late", "late = 3", "x = f()"], 3),
        (["import heapq\nx = [2, 1]\nheapq.heapify(x)\nx"], [1, 2]),
        (["%time\nfrom math import *", "x = floor(2.5)"], 2),
        (["from math import nothing, inf as x"], float("inf")),
        (["x = 1\nwhile True:\n    y = x", "def broken(:", "import sys\nsys.exit(x)"], 1),
    ],
)
def test_it_has_the_earlier_definitions_and_none_of_their_printing(earlier, value):
    assert run("print('own')\nx", earlier) == (value, "own\n", "")


@pytest.mark.parametrize(
    ("earlier", "words"),
    [
        (["x = 1", "x = 1 / 0"], "could not define x. At x = 1 / 0\nZeroDivisionError"),
        (["def x(:"], "SyntaxError"),
        (["import absent as x"], "needs absent, which this page lacks"),
    ],
)
def test_an_earlier_error_is_named(earlier, words):
    assert words in run("x", earlier).error


@pytest.mark.parametrize("last", range(len(STAGES)))
def test_a_borrowed_stage_finds_the_earlier_ones_that_it_calls(last):
    cells = [f"def {n}(): ...\n{n} = course.borrow({n})\ncourse.check({n})" for n in STAGES]
    feedback, _, error = run(cells[last], ["def unrelated(:", *cells[:last]])
    assert feedback, feedback
    assert not error
