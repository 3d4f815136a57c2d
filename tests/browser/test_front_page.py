"""A visitor's first minutes: the front page, the top of each lesson, the glossary, and a phone."""

import ast
import gzip
import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook, new_output
from PIL import Image

from milviz._files import bundled
from milviz.datasets import smears
from milviz.explore import Explorer
from milviz.site import _build, _sweep
from milviz.site._glossary import glossary, with_glossary, with_terms
from milviz.site._openings import OPENINGS, PUZZLES
from milviz.site._puzzle import smear_puzzle
from tests.browser.reading import centre, expect, marks, serious_faults, touch, wait_for_step
from tests.conftest import need
from tests.lab import PHONE, serving, watched_page

LESSONS = sorted(bundled("notebooks").glob("*.ipynb"))


def names(code, kind):
    """Those that the code reads (ast.Load) or sets (ast.Store)."""
    nodes = list(ast.walk(ast.parse(code)))
    found = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, kind)}
    defined = {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
    defined |= {n.asname or n.name for n in nodes if isinstance(n, ast.alias)}
    return found | defined if kind is ast.Store else found


def with_only_explorers_run(lesson, *_, **__):
    """A whole lesson takes too long, so this runs its explorers and the lines that they need."""
    cells = nbformat.read(lesson, 4).cells
    needed, lines = set(), []
    for cell in reversed([cell for cell in cells if cell.cell_type == "code"]):
        for line in map(
            ast.unparse, reversed(ast.parse(re.sub(r"(?m)^%.*", "", cell.source)).body)
        ):
            is_explorer = line.startswith("explore.") and " if real " not in line
            if is_explorer or needed & names(line, ast.Store):
                needed = needed - names(line, ast.Store) | names(line, ast.Load)
                lines.insert(0, (cell, line))
    known = {}
    for cell, line in lines:
        if not line.startswith("explore."):
            exec(line, known)
        elif isinstance(shown := eval(line, known), Explorer):
            data = {_sweep.EXPLORER: _sweep.for_a_page(shown._setup)}
            cell.outputs = [new_output("display_data", data=data)]
    return [None, *cells, None]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The live site, with each lesson's words, opening and explorers, and one lecturer's lesson."""
    need("npm", shutil.which("npm"))
    folder = tmp_path_factory.mktemp("front") / "course"
    shutil.copytree(bundled("notebooks"), folder)
    Image.new("RGB", (50, 20)).save(folder / "images" / "own.png")
    own = new_markdown_cell("# 20 · Own\n\n![Mine](images/own.png)")
    nbformat.write(new_notebook(cells=[own]), folder / "20_own.ipynb")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_build, "executed", with_only_explorers_run)
        patch.setattr(_build, "try_in_a_page", lambda *_: None)
        patch.setattr(_build, "alone", lambda *_: b"")
        patch.setattr(_sweep, "_variants", lambda result: ("K", {"K": result.setup}))
        _build.build(folder / "out", folder, None, live=True)
    with serving(folder / "out") as served:
        yield served


def is_on_the_first_screen(part):
    box = part.bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= part.page.viewport_size["height"]


def gzipped_megabytes(files):
    return sum(len(gzip.compress(path.read_bytes(), 6)) for path in set(files)) / 1e6


def test_a_visitor_guesses_and_sees_what_the_method_found(site, page):
    host, sent = site
    sent.clear()
    page.goto(f"{host}/index.html", wait_until="networkidle")
    assert gzipped_megabytes(sent) < 1
    assert all(is_on_the_first_screen(page.locator(part)) for part in (".cards", ".start"))
    reply, cards = page.locator(".replies :visible").first, page.locator(".patches")
    assert not page.locator(".puzzle-finding p").is_visible()
    cards.nth(1).locator("button").first.click()
    expect(reply).to_contain_text("That smear is negative")
    expect(page.locator(".puzzle-finding")).to_contain_text("60 drawn blood smears")
    assert [card.locator(".found").count() for card in cards.all()] == [1, 0, 1, 0, 1, 0]

    row, column = divmod(int(smears(2).instance_y[1].argmax()), 6)
    cards.first.locator("button").first.focus()
    for key in ["ArrowDown"] * row + ["ArrowRight"] * column + ["Enter"]:
        page.keyboard.press(key)
    expect(reply).to_contain_text("Yes, it shows a platelet")
    assert not serious_faults(page, {"exclude": [".milviz-player"]})
    assert page.locator(".shelf h2").all_inner_texts() == ["The core", "What follows"]
    assert page.locator(".minutes").count() == len(LESSONS)


@pytest.mark.parametrize("by", ["mouse", "finger"])
def test_dragging_the_point_turns_each_method_s_verdict(site, browser, by):
    with watched_page(browser, **PHONE if by == "finger" else {}) as page:
        page.goto(f"{site[0]}/index.html")
        assert is_on_the_first_screen(page.locator(".cards"))
        for name in ("miVLAD", "miFV", "MILIS"):
            page.get_by_role("button", name=name, exact=True).click()
            player = page.locator(".overview:visible .milviz-player")
            player.press("Home")
            wait_for_step(player, 0)
            player.scroll_into_view_if_needed()
            expect(player.locator(".mv-caption")).to_contain_text("calls it negative")
            way = [centre(mark) for mark in marks(player, "plane-overview/path").all()]
            if by == "finger":
                touch(page, *way[::2])
            else:
                page.mouse.move(*way[0])
                page.mouse.down()
                page.mouse.move(*way[-1], steps=3)
                page.mouse.up()
            wait_for_step(player, len(way) - 1)
            expect(player.locator(".mv-caption")).to_contain_text("calls it positive")


def test_every_page_opens_on_something_to_touch_and_fits_a_phone_once_live(site, browser):
    host, sent = site
    with watched_page(browser, **PHONE) as page:
        for stem in ["index", "glossary", "playground", *(lesson.stem for lesson in LESSONS)]:
            sent.clear()
            page.goto(f"{host}/{stem}.html")
            if stem[0].isdigit():
                assert is_on_the_first_screen(page.locator(".teaser :is(.mv-side, .patches)").first)
                assert not page.locator(".imports .cell").first.is_visible(), stem
            expect(page.locator(".explorer > script")).to_have_count(0)
            assert page.evaluate("document.documentElement.scrollWidth") == 390, stem
            if stem == "00_start_here":
                assert page.locator("[data-live]").count() == 1
                runtime = [path for path in sent if "live-" in str(path)]
            if stem[0].isdigit():  # as if this page were the first
                assert gzipped_megabytes({*sent, *runtime}) < 13, stem


def test_a_lesson_opens_on_its_frame_and_a_lecturer_s_picture_stays(site, page):
    page.goto(f"{site[0]}/03_mivlad.html")
    player, opening = page.locator(".teaser .milviz-player"), OPENINGS["03_mivlad"]
    frames = opening.walkthrough().frames
    assert (
        player.locator(".mv-caption").inner_text() == frames[frames.position(opening.frame)].caption
    )
    assert is_on_the_first_screen(player)
    player.press("End")
    expect(player.locator(".mv-caption")).to_have_text(
        frames[frames.position(opening.last)].caption
    )
    page.goto(f"{site[0]}/20_own.html")
    assert page.get_by_alt_text("Mine").evaluate("img => img.naturalWidth") == 50


def test_a_term_shows_its_meaning_to_a_pointer_a_finger_and_a_keyboard(site, browser):
    with watched_page(browser, **PHONE) as page:
        page.goto(f"{site[0]}/00_start_here.html")
        term, tip = page.locator(".term[data-english=witness]"), page.locator(".definition")
        for act in (term.focus, term.hover, term.tap):
            act()
            expect(tip).to_contain_text("An instance that makes its bag positive")
            expect(tip).to_be_in_viewport(ratio=1)
            page.keyboard.press("Escape")
            expect(tip).to_be_hidden()
        page.get_by_role("link", name="Glossary").click()
        expect(page.locator("#witness")).to_contain_text("正示例")
        assert page.locator("dt").count() == len(glossary()[1])


def test_a_term_is_marked_once_and_text_stays_text():
    html = with_terms("Positive bags <b> & a positive bag, a bagel, a weight, the SVM", set())
    assert re.findall(r">([^<]+)</span>", html) == ["Positive bags", "SVM"]
    assert "&lt;b&gt; &amp; a" in html


def test_the_docs_have_the_same_glossary():
    docs = (bundled("notebooks").parent / "docs/notation.md").read_text(encoding="utf-8")
    assert docs == with_glossary(docs), "Run: python -m milviz.site._glossary"


def test_each_lesson_has_one_opening():
    assert sorted([*OPENINGS, *PUZZLES]) == [lesson.stem for lesson in LESSONS]


@pytest.mark.slow
def test_the_rings_are_on_witnesses_as_the_words_say():
    for puzzle in [smear_puzzle(), *(make() for make in PUZZLES.values())]:
        for card in puzzle.cards:
            assert card.witnesses[card.found] if card.is_positive else card.found is None
