"""course.toml, and what the build says of lessons that it leaves out."""

import signal
import subprocess
import sys
import time
from functools import partial

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from milviz.cli import main
from milviz.site import _build
from milviz.site._article import article
from milviz.site._course import read_course
from milviz.site._mentions import missing_lessons


@pytest.fixture
def folder(tmp_path):
    for stem in ("01_a", "02_b", "03_c", "index"):
        cells = [new_markdown_cell(f"# {stem[:2]} · {stem[-1].upper()}")]
        nbformat.write(new_notebook(cells=cells), tmp_path / f"{stem}.ipynb")
    return tmp_path


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("title = “Bags”", "straight quotes"),
        ('titel = "Bags"', "one of 'title', 'author', .* got 'titel'"),
        ("title = 3", "Write title as in"),
        ('language = "Brazilian Portuguese"', "pt-BR"),
        ("lessons = [1, 2]", r'as in lessons = \["01_bags"'),
        ("lessons = []", "as in lessons"),
        ('lessons = "01_a"', "as in lessons"),
        ('lessons = ["01_a.ipynb"]', "without .ipynb, so it must be one of '01_a'"),
        ('lessons = ["../01_a"]', "got '../01_a'"),
        ('lessons = ["01_a", "01_a"]', "'01_a' is listed twice"),
        ('lessons = ["index"]', "its own page"),
        ("tagline = true", "Write tagline as in"),
        ('picture = "front.png"', "front.png is not there"),
        ('picture = "01_a.ipynb"', "must be one of '.png'"),
    ],
)
def test_a_wrong_entry_is_named(folder, text, said):
    (folder / "course.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=f"course.toml: .*{said}"):
        read_course(folder)


def test_the_flag_chooses_among_the_file_s_lessons_in_the_file_s_order(folder):
    (folder / "course.toml").write_text('lessons = ["03_c", "01_a"]', encoding="utf-8")
    assert [path.stem for path in read_course(folder, ["1", "3"]).lessons] == ["03_c", "01_a"]
    with pytest.raises(ValueError, match=r"no lesson '2' in .*course\.toml"):
        read_course(folder, ["2"])


def test_its_words_stay_text_and_the_contents_do_not_count_backwards(folder, monkeypatch, page):
    def unrun(lesson, *_, **__):
        return [None, *nbformat.read(lesson, 4).cells, None]

    monkeypatch.setattr(_build, "executed", unrun)
    words = '</title><img src=x> "{{ 1 }}" & β'
    entries = f"title = '{words}'\nauthor = '{words}'\nlessons = ['03_c', '01_a']"
    entries += f"\ntagline = '{words}'\npicture = 'my #1.png'"
    (folder / "course.toml").write_text(entries, encoding="utf-8")
    Image.new("RGB", (900, 300)).save(folder / "my #1.png")
    assert main(["site", str(folder / "out"), "--notebooks", str(folder)]) == 0
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((folder / "out/index.html").as_uri())
    assert page.title() == page.inner_text("h1") == page.inner_text(".author") == words
    assert page.locator(".gallery h3").all_inner_texts() == ["C lesson 03", "A lesson 01"]
    assert page.inner_text(".standfirst") == words
    assert page.locator("img").evaluate_all("all => all.map((img) => img.naturalWidth)") == [900]
    assert page.locator(".puzzle, .minutes").count() == 0
    assert page.locator(".shelf h2").all_inner_texts() == ["The lessons"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("Lesson\n07 left us, but lesson 3 did not.", ["lesson 07"]),
        ("As lessons 03 to 05 and 09 showed.", ["lesson 04", "lesson 05", "lesson 09"]),
        ("In lesson 03, 40 bags were enough.", []),
        ("[Lesson 15](15_where.ipynb) and [that](04_blind.ipynb#x).", ["lesson 15", "lesson 04"]),
        ("[Mine](my%20own.ipynb), [data](a.csv) and [this](03_mivlad.ipynb).", ["my own"]),
    ],
)
def test_each_mention_of_an_unpublished_lesson_is_listed(tmp_path, text, missing):
    cells = [new_markdown_cell(text)]
    lines = missing_lessons([article(tmp_path / "03_mivlad.ipynb", cells, ["03_mivlad.ipynb"])])
    assert [line.partition(":")[0] for line in lines] == [
        f"03_mivlad mentions {m}" for m in missing
    ]


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["while the kernel starts", "in a cell"])
def test_ctrl_c_ends_a_build_quietly(tmp_path, moment):
    endless = new_code_cell("open('running', 'w').close()\n__import__('time').sleep(90)")
    nbformat.write(new_notebook(cells=[endless]), tmp_path / "1_slow.ipynb")
    command = [sys.executable, "-m", "milviz", "site", "out", "--notebooks", "."]
    # A test run that was started in the background ignores Ctrl+C, and so would its child.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True, "preexec_fn": listen}
    with psutil.Popen(command, **options) as build:
        while not (build.children() if "kernel" in moment else (tmp_path / "running").exists()):
            assert build.poll() is None
            time.sleep(0.05)
        kernels = build.children()
        build.send_signal(signal.SIGINT)
        assert (build.communicate(timeout=60)[1], build.returncode) == ("", 130)
    assert not any(kernel.is_running() for kernel in kernels)
    assert not (tmp_path / "out").exists()
