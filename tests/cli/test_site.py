import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from milviz._files import bundled
from milviz.cli import main
from milviz.demo import GALLERY
from milviz.session import RunResult, Session, new_setup
from milviz.site import _build, _runtime
from milviz.site._article import article
from milviz.site._course import read_course
from milviz.site._sweep import EXPLORER, sweep
from tests.lab import watched_page

pytestmark = pytest.mark.slow

LESSONS = read_course(bundled("notebooks")).lessons
OWN_TEXT = """# 20 · Größe & <b>β</b>

## Sums

$$v = \\sum_i x_i$$

[Back](03_mivlad.ipynb), or [absent](04_vlad_goes_blind.ipynb)."""
OWN_CODE = """import plotly.graph_objects as go
print("<i>naïve</i>")
for _ in range(2):
    go.Figure(go.Bar(y=[1, 2], name="</script>")).show()"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A real lesson and a lecturer's own."""
    folder = tmp_path_factory.mktemp("site") / "my cöurse #1"
    shutil.copytree(bundled("notebooks"), folder)
    own = new_notebook(cells=[new_markdown_cell(OWN_TEXT), new_code_cell(OWN_CODE)])
    nbformat.write(own, folder / "20_own.ipynb")
    words = [str(folder / "out"), "--notebooks", str(folder), "--lessons", "20", "3"]
    assert main(["site", *words]) == 0
    return folder / "out"


def test_a_reader_goes_through_it_with_no_network(site, page):
    from tests.browser.reading import wait_for_step

    page.goto((site / "index.html").as_uri())
    assert page.locator(".gallery h3").all_inner_texts() == ["03 miVLAD", "20 Größe & <b>β</b>"]
    page.locator(".gallery img").scroll_into_view_if_needed()
    page.wait_for_function("document.querySelector('.gallery img').naturalWidth")
    page.locator(".gallery a").first.click()
    page.wait_for_load_state()
    walkthrough = page.locator("article .milviz-player").first
    walkthrough.press("Home")
    walkthrough.press("ArrowRight")
    wait_for_step(walkthrough, 1)

    player = page.locator(".sweep .milviz-player", has_text="K = 6").first
    assert player.locator(".mv-caption").inner_text().startswith("K = 2, held-out accuracy")
    player.press("ArrowRight")
    wait_for_step(player, 2)
    assert player.locator('[data-layer="plane/centres"] > *').count() == 3

    for fold, shown in [(".milviz-right", "✓ Yes."), (".exercise details:last-child", "return")]:
        page.locator(f"{fold} summary").first.click()
        assert shown in page.locator(fold).first.inner_text()
    assert "$" not in page.inner_text("article")
    assert "Drag an orange instance" in page.locator(".tasks").nth(1).inner_text()
    for words in ("Now see what the vector depends on", "Write the three parts"):
        assert "live site" in page.locator(".needs", has_text=words).inner_text().lower()

    page.get_by_role("button", name="Present").click()
    page.goto(f"{(site / '03_mivlad.html').as_uri()}#slide-5")
    page.keyboard.press("PageDown")
    assert page.inner_text(".on-show .mv-caption").startswith("K = 4")
    page.keyboard.press("Escape")

    page.locator("[rel=next]").click()
    page.wait_for_function("document.querySelectorAll('.chart .point').length === 4")
    assert page.inner_text(".printed") == "<i>naïve</i>"
    assert page.locator("math[display=block]").count() == page.locator("[rel=prev]").count() == 1
    assert page.locator("article a[href]").all_inner_texts() == ["Back"]
    page.get_by_role("link", name="Back").click()
    page.wait_for_url("**/03_mivlad.html")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_fits_a_phone_and_is_accessible(site, browser, scheme):
    from tests.browser.reading import serious_faults

    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": scheme}
    with watched_page(browser, **phone) as page:
        for path in site.glob("*.html"):
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") == 360
            assert not serious_faults(page, {"exclude": [".milviz-player", ".chart"]})


def test_there_is_one_copy_of_each_script(site):
    texts = [path.read_bytes() for path in site.rglob("*") if path.is_file()]
    for sign in (b"* plotly.js v", b"class Player "):
        assert sum(text.count(sign) for text in texts) == 1


@pytest.mark.parametrize("method", [method.walkthrough for method in GALLERY])
def test_every_explorer_has_a_sweep_that_opens_on_its_own_picture(method):
    scene = Session(new_setup(method, None, None, None, {})).setup
    _, frames, opening = sweep(scene)
    own = RunResult(scene).frames
    assert len(set(frames.phases)) >= 4
    # CCE's slider changes only its last member.
    shown = "last-member" if method == "cce" else scene.frame
    assert frames[opening].caption.endswith(own[own.names.index(shown)].caption)
    assert "Your points are kept" not in frames[-1].note


def test_a_sweep_varies_the_control_that_the_lesson_offers():
    symbol, frames, opening = sweep(new_setup("vlad", None, ["C"], "margin", {}))
    assert (symbol, frames.phases[opening]) == ("C", "C = 1")
    assert frames[0].formula != frames[-1].formula


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_page_never_asks_for_the_impossible_without_a_mark(path):
    cells = nbformat.read(path, 4).cells
    for cell in cells:
        if cell.cell_type == "code" and cell.source.splitlines()[-1].startswith("explore."):
            shown = {"player": "", "what": "K", "start": {"scene": ""}, "tasks": []}
            cell.outputs = [new_output("display_data", data={EXPLORER: shown})]
    body = article(path, cells, []).body
    unmarked = re.sub(r'(?s)<div class="needs.*?</div>|<pre.*?</pre>|<figure.*?</figure>', "", body)
    asks = r"Shift\+Enter|Run All|[Rr]un the \w* ?cell|terminal|machine,|>Reset|Drag (?!to turn)"
    assert re.findall(asks, unmarked) == []
    assert "<!--" not in body.replace("<!-- slide -->", "")  # Present reads that one


@pytest.mark.parametrize(
    ("npm", "words"),
    [(None, "Install Node.js"), ("exit 1", "npm could not fetch"), ("echo > a.tgz", "checksum")],
)
def test_a_runtime_that_cannot_be_had_is_named(tmp_path, monkeypatch, capsys, npm, words):
    monkeypatch.setattr(_runtime, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    if npm:
        (tmp_path / "npm").write_text(f"#!/bin/sh\n{npm}", encoding="utf-8")
        (tmp_path / "npm").chmod(0o755)
    assert main(["site", str(tmp_path / "out"), "--live"]) == 1
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_wheel_that_was_deleted_gets_advice_on_pinning_another(tmp_path, monkeypatch):
    monkeypatch.setattr(_runtime, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(ValueError, match=r"(?s)numpy==.*pip download.*pip hash.*runtime\.toml"):
        _runtime._fetched("wheels")


def test_warnings_stay_off_the_page(tmp_path):
    streams = [("stdout", "a"), ("stderr", "/home/me: warning"), ("stdout", "b")]
    outputs = [new_output("stream", name=name, text=text) for name, text in streams]
    body = article(tmp_path / "1.ipynb", [new_code_cell("", outputs=outputs)], []).body
    assert body == '<pre class="printed" tabindex="0">ab</pre>'


def test_every_lesson_is_found_and_a_wrong_number_is_named(tmp_path, capsys):
    assert sorted(bundled("notebooks").glob("*.ipynb")) == LESSONS
    assert main(["site", str(tmp_path), "--lessons", "77"]) == 1
    assert "no lesson '77'" in capsys.readouterr().err


def test_a_lesson_that_fails_is_named_and_nothing_is_written(tmp_path, capsys):
    nbformat.write(new_notebook(cells=[new_code_cell("1 / 0")]), tmp_path / "1_bad.ipynb")
    assert main(["site", str(tmp_path / "out"), "--notebooks", str(tmp_path)]) == 1
    message = capsys.readouterr().err
    assert "1_bad.ipynb stopped" in message
    assert "ZeroDivisionError" in message
    assert not (tmp_path / "out").exists()


def test_the_table_of_methods_has_a_page_while_its_lesson_is_published(tmp_path, monkeypatch):
    def only_the_text(lesson, *_, **__):
        cells = nbformat.read(lesson, as_version=4).cells
        return [None, *(cell for cell in cells if cell.cell_type == "markdown"), None]

    monkeypatch.setattr(_build, "executed", only_the_text)
    assert main(["site", str(tmp_path), "--lessons", "10"]) == 0
    sheet, lesson, index = (
        (tmp_path / f"{stem}.html").read_text(encoding="utf-8")
        for stem in ("which-method", "10_which_method", "index")
    )
    table = sheet.partition("<table>")[2].partition("</table>")[0]
    assert table.count("<tr>") == 14
    assert table.replace("10_which_method.html#", "#") in lesson
    anchors = {link.partition('"')[0] for link in table.split("10_which_method.html#")[1:]}
    assert len(anchors) == 5
    assert all(f'<h2 id="{anchor}"' in lesson for anchor in anchors)
    assert [page.count('href="which-method.html"') for page in (index, lesson)] == [1, 2]

    assert main(["site", str(tmp_path), "--lessons", "2"]) == 0
    assert not (tmp_path / "which-method.html").exists()
    assert "which-method" not in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_only_its_own_pages_are_replaced_or_removed(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(_build, "executed", lambda *_, **__: [None, None])
    mine = tmp_path / "index.html"
    mine.write_bytes(b"mine")
    assert main(["site", str(tmp_path)]) == 1
    assert "was not written by milviz site" in capsys.readouterr().err
    mine = mine.rename(tmp_path / "mine.html")
    for lesson in ("1", "2"):
        assert main(["site", str(tmp_path), "--lessons", lesson]) == 0
    assert {p.stem for p in tmp_path.glob("*.html")} == {"index", "glossary", "02_codebook", "mine"}
    assert mine.read_bytes() == b"mine"
