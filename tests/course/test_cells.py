"""A cell of the live site gives what it gives in a notebook, after all the cells above it."""

import pytest
from nbformat.v4 import new_code_cell, new_output

from milviz.course._exercises import STAGES
from milviz.live import _run
from milviz.live._cell import Notebook
from milviz.site._trial import _agrees


@pytest.mark.parametrize(
    ("earlier", "value"),
    [
        (["x = 1", "x += 1\nprint(x)"], 2),
        (["x = [1, 2, 3]", "last = x.pop()", "alias = x\nalias[0] = 5"], [5, 2]),
        (["def f():\n    return late", "late = 3", "x = f()"], 3),
        (["import random\nrandom.seed(0)", "random.random()", "x = random.randrange(99)"], 97),
        (["x = 1", "%time x = x + 1", "%%time\nx *= 5", "x = %time x + 1"], 11),
        (["%matplotlib inline\n!ls\nlen?\nx = 7 \\\n% 4", "%%bash\nx=9", "%timeit x = 0"], 3),
        (["?len\nx = {}\nx['a'] = %time 3 + 4"], {"a": 7}),
        (["x = '''\n%time a\n!b'''"], "\n%time a\n!b"),
        (["import absent, math\ndisplay(1)\nx = math.inf"], float("inf")),
        (["x = 1\n1 / 0\nx = 2", "def broken(:", "import sys\nsys.exit(x)"], 1),
    ],
)
def test_it_has_the_earlier_definitions_and_none_of_their_printing(earlier, value):
    assert Notebook().run("print('own')\nx", earlier) == (value, "own\n", "")


@pytest.mark.parametrize(
    ("first", "step"),
    [
        ("x = 0", "x += 1\nx"),
        ("x = [1, 2]", "x.pop()"),
        ("x = np.zeros(4)[::2]", "x.base[0] += 1\nx[0]"),
        ("rng = np.random.default_rng(0)", "rng.normal()"),
        ("np.random.seed(0)", "np.random.rand()"),
        ("x = (n for n in range(9))", "next(x)"),
        ("def f(seen=[]):\n    seen.append(0)\n    return len(seen)", "f()"),
        ("f = (lambda seen: lambda: seen.pop())([1, 2, 3])", "f()"),
        ("class A:\n    n = 0", "A.n += 1\nA.n"),
        ("import pathlib\np = pathlib.Path('a')\np.touch()", "p.write_text(p.read_text() + 'a')"),
    ],
)
def test_running_a_cell_again_or_after_a_later_one_gives_the_same(first, step):
    notebook = Notebook()
    once = notebook.run(step, [first])
    assert not once.error
    assert notebook.run(step, [first]) == once
    assert notebook.run(step, [first, step]) != once
    assert notebook.run(step, [first]) == once


@pytest.mark.parametrize(
    ("reading", "change"),
    [
        ("str(decimal.Decimal(1) / 3)", "decimal.getcontext().prec = 3"),
        ("os.getenv('BAGS')", "os.environ['BAGS'] = '3'"),
        ("warnings.warn('few bags')", "warnings.simplefilter('error')"),
    ],
)
@pytest.mark.filterwarnings("ignore:few bags")
def test_a_later_cell_s_setting_does_not_reach_an_earlier_cell(reading, change):
    notebook, first = Notebook(), "import decimal, os, warnings"
    before = notebook.run(reading, [first])
    assert notebook.run(reading, [first, change]) != before
    assert notebook.run(reading, [first]) == before


def test_only_what_an_edit_needs_is_run_again():
    notebook, slow = Notebook(), "import os\nx, token = [1], os.urandom(8)"
    token = notebook.run("token", [slow, "y = 1"]).value
    assert notebook.run("token, y", [slow, "y = 2"]).value == (token, 2)
    assert "NameError" in notebook.run("y", [slow, "z = 2"]).error
    assert notebook.run("token", [slow]).value == token


def test_an_earlier_picture_is_left_out_only_if_it_can_change_nothing():
    notebook = Notebook()
    first = "from milviz import datasets, walkthroughs\nx = [0, 1]"
    assert notebook.catch_up([first, "walkthroughs.vlad(n_clusters=-x.pop())"]) == ""
    assert notebook.names["x"] == [0]
    only_explorers = ["from milviz import explore", "explore.compare()", "explore.evidence()"]
    assert notebook.catch_up(only_explorers) == ""
    own = "def f(positive, rng):\n    x.append(1)\n    return rng.normal(size=(3, 2))"
    data = "data = datasets.toy(f, 8)\nx.clear()"
    assert notebook.run("x", [first, own, data, "walkthroughs.vlad(data)"]).value
    encoder = "walkthroughs.encoder(encoder=lambda bag: x.append(2) or bag[0])"
    assert 2 in notebook.run("x", [first, encoder]).value


def test_what_is_missing_or_wrong_above_is_named():
    notebook = Notebook()
    earlier = ["x = 1", "import absent\nx = absent.f(x)"]
    assert "needs absent, which this page lacks" in notebook.run("x", earlier).error
    assert notebook.catch_up(earlier) == ""
    assert "At x = 1 / 0\nZeroDivisionError" in notebook.catch_up(["x = 1 / 0"])


@pytest.mark.parametrize(
    ("code", "outputs", "agrees"),
    [
        ("print(1)", ["1\n"], True),
        ("print(1)", ["2\n"], False),
        ("%time x = 1", ["CPU times: user 2 ms\nWall time: 3 ms\n"], True),
        ("[1, 2]", [{"text/plain": "[1,\n 2]"}], True),
        ("[1, 2]", [{"text/plain": "[1, 3]"}], False),
        ("x = 1", [{"image/png": ""}], False),
        ("course.hint('softmax')", [{"text/html": "<p>Another hint</p>"}], False),
    ],
)
def test_the_build_compares_the_page_s_result_with_the_notebook_s(code, outputs, agrees):
    outputs = [
        new_output("stream", text=one) if isinstance(one, str) else new_output("display_data", one)
        for one in outputs
    ]
    assert _agrees(_run(code, []), new_code_cell(code, outputs=outputs)) == agrees


def test_a_borrowed_stage_finds_the_earlier_ones_that_it_calls():
    cells = [f"def {n}(): ...\n{n} = course.borrow({n})\ncourse.check({n})" for n in STAGES]
    notebook = Notebook()
    for last, cell in enumerate(cells):
        feedback, _, error = notebook.run(cell, ["def unrelated(:", *cells[:last]])
        assert feedback, feedback
        assert not error
