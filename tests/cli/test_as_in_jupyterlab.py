"""A lecturer's own notebook looks on a page as it does in JupyterLab."""

import base64
import json
import re
from urllib.parse import unquote

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from milviz._files import bundled
from milviz.cli import main
from milviz.site._article import article
from milviz.site._lessons import executed
from milviz.site._sweep import EXPLORER

PICTURE = (bundled("notebooks") / "images" / "01_bags.png").read_bytes()


@pytest.fixture
def publish(tmp_path):
    """The article of these cells, and its page. Text is a Markdown cell."""

    def publish(*cells):
        cells = [new_markdown_cell(c) if isinstance(c, str) else c for c in cells]
        made = article(tmp_path / "1_mine.ipynb", cells, ["1_mine.ipynb", "2 next.ipynb"])
        return made, BeautifulSoup(made.body, "html.parser")

    return publish


def showing(data, **more):
    data = {"text/plain": "<IPython.core.display.Thing object>"} | data
    return new_code_cell("", outputs=[new_output("display_data", data=data, **more)])


def signs(page):
    return re.sub(r"[\s\u2061-\u2063\ufe00]", "", page.text)


@pytest.mark.parametrize("around", ["{}", "$${}$$", "So\n{}\nholds."])
@pytest.mark.parametrize(
    "name", ["aligned", "align", "align*", "split", "eqnarray", "alignat}{1", "flalign", "gather"]
)
def test_two_equations_are_two_rows(publish, name, around):
    tex = f"\\begin{{{name}}}\na &= b \\\\[2mm]\n- c\n&\n=\nd\n\\end{{{name.split('}')[0]}}}"
    made, page = publish(around.format(tex.replace("&", "") if name == "gather" else tex))
    assert [signs(row) for row in page.select("mtr")] == ["a=b", "−c=d"]
    assert made.unshown == []


@pytest.mark.parametrize(
    ("definition", "use", "seen"),
    [
        (r"\newcommand{\wt}{\omega}", r"\wt_k", "ωk"),
        (r"\newcommand{\R}{\mathbb{R}}", r"\R^d", "ℝd"),
        (r"\newcommand\pair[2]{(#2, #1)}", r"\pair{a}{b}", "(b,a)"),
        (r"\renewcommand{\vec}[1]{\mathbf{#1}}", r"\vec{x}", "𝐱"),
        (r"\def\half{\frac12}", r"\half", "12"),
        (r"\DeclareMathOperator*{\best}{arg\,max}", r"\best_x f", "argmaxxf"),
        ("x", r"\text{n_bags if $x > 0$} \tag{3}", "n_bagsifx>0(3)"),
        ("x", r"\sum_{\substack{i \\ j}} \boldsymbol{\mu} \mbox{ so}", "∑ij𝝁so"),
    ],
)
def test_tex_that_mathjax_reads_is_read(publish, definition, use, seen):
    made, page = publish(f"${definition}$", f"$${use}$$")
    assert (signs(page.select("math")[-1]), made.unshown) == (seen, [])


def test_a_macro_stays_in_its_lesson(publish):
    publish(r"$\newcommand{\wt}{\omega}$")
    made, page = publish("Fine.", r"The weight is $\wt$.")
    assert page.code.text == r"$\wt$"
    assert re.fullmatch(r"1_mine.ipynb, cell 2: The formula \$\\wt\$ .*Unknown.*", *made.unshown)


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("| a | b |\n|---|---|\n| $P(y|x)$ | last |", "td:first-child"),
        ('<div class="alert">$P(y|x)$</div>', ".alert"),
        ("> $$\n> P(y|x)\n> $$", "blockquote"),
        (r"- **\\(P(y|x)\\)**", "li strong"),
        ("`$a` and \\$5 or \\\\$6 at http://a.example/?$b, then $P(y|x)$", "p"),
        ("```sh\necho $HOME\n```\n\n\\\\[P(y|x)\\\\]", ".math.block"),
    ],
)
def test_a_formula_is_found_wherever_it_stands(publish, text, where):
    _, page = publish(text)
    assert [signs(math) for math in page.select(f"{where} math")] == ["P(y|x)"]
    assert len(page.select("math")) == 1


def test_code_and_attributes_keep_their_dollars(publish):
    made, page = publish("# On $K$ & <b>", '    a = "$x<y$"\n\n<b title="$x$">my_mil.py</b>')
    assert (page.pre.text, page.b["title"], page.a) == ('a = "$x<y$"\n', "$x$", None)
    assert BeautifulSoup(made.heading, "html.parser").text == "On K & <b>"


def test_a_task_keeps_its_formula(publish):
    shown = {"player": "", "what": "K", "start": None, "tasks": []}
    _, page = publish("First.\n\nMake this small:\n\n$$\na\n\n+ b\n$$", showing({EXPLORER: shown}))
    assert signs(page.select_one(".needs")) == "NeedsthenotebookMakethissmall:a+b"


def test_pictures_and_linked_files_are_published(publish, tmp_path):
    (tmp_path / "my figs").mkdir()
    (tmp_path / "my figs" / "a.png").write_bytes(PICTURE)
    (tmp_path / "bags 1.csv").write_bytes(b"bag,x")
    pasted = new_markdown_cell('![](attachment:a%20b.png) <img src="attachment:a b.png">')
    pasted.attachments = {"a b.png": {"image/png": base64.b64encode(PICTURE).decode()}}
    tag = "<center><IMG width=200 SRC='my figs/a.png?raw=1'></center>"
    links = '[Data](bags%201.csv) <a href="./bags 1.csv">again</a>'
    made, page = publish(pasted, tag, showing({"text/html": tag}), links)
    assert [made.files[unquote(img["src"])] for img in page("img")] == [PICTURE] * 4
    assert [made.files[unquote(a["href"])] for a in page("a")] == [b"bag,x"] * 2
    assert page.a["href"].endswith("/bags%201.csv")
    assert made.unshown == []


def test_a_link_publishes_no_notebook_and_nothing_hidden_or_outside(publish, tmp_path):
    for name in ("answers.ipynb", ".env", "../marks.csv"):
        (tmp_path / name).write_bytes(b"secret")
    made, page = publish(f"[a](answers.ipynb) [b](.env) [c](../marks.csv) [d]({tmp_path}/.env)")
    assert (made.files, page.select("a[href]"), len(made.unshown)) == ({}, [], 3)


def test_links_find_their_headings(publish):
    links = "[a](#What's-a-Bag?) [b](#Here) [c](2%20next.ipynb#One) https://example.org"
    _, page = publish("Hello.", f"### What's a Bag?\n\n<a name='Here'></a>{links}")
    to_headings = [f"#{tag['id']}" for tag in page.select("[id]")]
    expected = [*to_headings, "2%20next.html#one", "https://example.org"]
    assert [a["href"] for a in page.select("a[href]")] == expected


def test_each_form_of_output_is_shown(publish):
    made, page = publish(
        showing({"text/markdown": "There are **42** bags, so $n > 0$."}),
        showing({"text/latex": r"$\displaystyle \alpha_i * \beta_i$"}),
        showing({"text/latex": r"So \(x\)."}),
        showing({"image/svg+xml": "<svg><circle r='1'/></svg>"}),
        showing({"image/gif": "R0lG"}, metadata={"image/gif": {"width": 80}}),
        showing({"application/json": {"größe": 1}}),
    )
    assert [signs(math) for math in page("math")] == ["n>0", "αi∗βi", "x"]
    assert (page.strong.text, page.pre.text) == ("42", '{\n  "größe": 1\n}')
    svg, gif = page("img")
    assert b'<svg xmlns="http' in base64.b64decode(svg["src"].partition(",")[2])
    assert (gif["width"], made.unshown) == ("80", [])
    assert "IPython" not in made.body


def test_printed_text_is_as_a_terminal_leaves_it(publish):
    texts = ["1%\r", "99%\r100%\r\n", "\x1b[1;31m<bad>\x1b[0m\x1b[K"]
    outputs = [new_output("stream", name="stdout", text=text) for text in texts]
    _, page = publish(new_code_cell("", outputs=outputs))
    assert page.pre.text.split() == ["100%", "<bad>"]
    assert page.select_one("[class*=ansi-red].ansi-bold").text == "<bad>"


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("![A cell](https://example.org/a.png)", "only links to it"),
        (showing({"text/html": '<iframe src="//example.org/film"></iframe>'}), "only links to it"),
        (showing({"text/html": '<script>load("https://example.org")</script>'}), "another host"),
        ('<img src="absent.png">', "absent.png is left out"),
        ("[Data](absent.csv)", "absent.csv is plain words"),
        ("```mermaid\ngraph LR\n```", "Mermaid"),
        (showing({"application/pdf": "JVBE"}), "application/pdf"),
        (new_raw_cell("Notes"), "raw cell"),
    ],
)
def test_what_cannot_be_shown_is_named_with_its_cell(publish, cell, words):
    made, page = publish("Hello.", cell)
    (line,) = made.unshown
    assert line.startswith("1_mine.ipynb, cell 2: ")
    assert words in line
    assert page.select("[src]") == []


@pytest.mark.parametrize(
    "lesson", sorted(bundled("notebooks").glob("*.ipynb")), ids=lambda p: p.stem
)
def test_all_the_text_of_our_lessons_can_be_shown(lesson):
    assert article(lesson, nbformat.read(lesson, 4).cells, []).unshown == []


WIDGETS = """from ipywidgets import interact
from IPython.display import HTML, display

@interact(k=(1, 5))
def show(k):
    print(k, "cells")

display(HTML('<script>fetch("http://localhost:9/").catch(() => document.title = "no")</script>'))"""
SLIDE = """# Mine

## The sum <!-- slide -->

A bag's vector is

$$v = \\sum_i x_i$$

where each x is an instance. [Its data](bags.csv).

This is not on the slide."""


@pytest.mark.slow
def test_a_whole_notebook_in_a_browser(tmp_path, browser, capsys):
    def build(*cells):
        nbformat.write(new_notebook(cells=list(cells)), tmp_path / "1_mine.ipynb")
        assert main(["site", str(tmp_path / "out"), "--notebooks", str(tmp_path)]) == 0

    (tmp_path / "bags.csv").write_bytes(b"bag,x")
    build(new_markdown_cell(SLIDE), new_code_cell(WIDGETS))
    said = capsys.readouterr().out
    assert "1_mine.ipynb, cell 2: A widget's controls" in said
    assert "links to them:\n  bags.csv" in said

    with browser.new_page() as page:
        asked = []
        page.route("http://**", lambda route: (asked.append(route), route.abort()))
        page.goto((tmp_path / "out" / "1_mine.html").as_uri() + "#slide-2")
        page.wait_for_function("document.title === 'no'")
        assert asked == []
        assert page.text_content(".printed") == "3 cells"
        assert page.locator(".on-show math").count() == 1
        assert page.inner_text(".on-show").endswith("Its data.")

    build(new_markdown_cell("# Mine"))
    assert list((tmp_path / "out").rglob("*.csv")) == []


def test_a_large_scene_is_a_file_and_a_player_s_photographs_are_webp(tmp_path):
    player = f"data:image/png;base64,{base64.b64encode(PICTURE).decode()}"
    start = {"scene": "x" * 1_000_000}
    shown = {"player": player, "what": "K", "start": start, "tasks": []}
    made = article(tmp_path / "1.ipynb", [showing({EXPLORER: shown})], [], live=True)
    page = BeautifulSoup(made.body, "html.parser")
    assert json.loads(made.files[json.loads(page.script.text)["file"]]) == start
    assert page.select_one(".sweep").text.startswith("data:image/webp;base64,UklGR")


@pytest.mark.slow
def test_many_widgets_all_give_their_results(tmp_path):
    """With so many, the build hangs if it answers their messages."""
    cells = [new_code_cell(WIDGETS) for _ in range(100)]
    nbformat.write(new_notebook(cells=cells), tmp_path / "1.ipynb")
    _, *cells, _ = executed(tmp_path / "1.ipynb", tmp_path, "")
    assert [cell.outputs[1].text for cell in cells] == ["3 cells\n"] * 100


def test_an_opening_picture_may_have_a_space_in_its_name(publish, tmp_path):
    (tmp_path / "my bag.png").write_bytes(PICTURE)
    made, _ = publish("# Mine\n\n![A bag](my bag.png)")
    assert made.files[unquote(made.picture)] == PICTURE
