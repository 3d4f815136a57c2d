"""Pages where recent CSS is unknown, and answers that an earlier release saved."""

import json
import re
from pathlib import Path

import pytest

import milviz
from milviz import course, walkthroughs
from milviz._palette import COLOURS
from milviz.course._quiz import quizzes
from tests.browser.reading import expect, go_to, marks
from tests.lab import watched_page

RECENT = re.compile(r"light-dark\(|:has\(|color-mix\(|text-wrap:")


def test_no_page_needs_a_selector_or_a_colour_from_after_early_2023():
    sources = [p for kind in ("css", "js") for p in Path(milviz.__file__).parent.rglob(f"*.{kind}")]
    assert len(sources) > 20
    newest = re.compile(r"light-dark\(|:has\(|&[ :.]\w+ \{")
    assert [path.name for path in sources if newest.search(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pictures_and_quizzes_keep_their_colours_with_recent_css_switched_off(
    browser, tmp_path, scheme
):
    walk, path = walkthroughs.gmm(), tmp_path / "old.html"
    html = walk.save(path).read_text(encoding="utf-8")
    html += course.quiz("00-predict")._repr_html_()
    path.write_text(RECENT.sub(lambda found: f"{found[0][:-1]}-no{found[0][-1]}", html), "utf-8")
    colours = {
        "rgb({}, {}, {})".format(*bytes.fromhex(pair[scheme == "dark"][1:])): name
        for name, pair in COLOURS.items()
    }
    with watched_page(browser, color_scheme=scheme) as page:
        page.goto(path.as_uri())
        go_to(page.locator(".milviz-player"), walk.frames.position("E-0"))
        fills = marks(page, "plane/pool").evaluate_all(
            "(all) => all.map(m => getComputedStyle(m).fill)"
        )
        assert {colours[fill] for fill in fills} == {"k0", "k1"}
        page.locator(".milviz-right summary").click()
        expect(page.get_by_role("button", name="Clear my answers")).to_be_visible()
        edge = page.locator(".milviz-right").evaluate(
            "(node) => getComputedStyle(node).borderColor"
        )
        assert colours[edge] == "k0"


@pytest.mark.parametrize("head", ["", '<meta name="generator" content="milviz site">'])
def test_quiz_answers_that_a_release_saved_still_open(page, tmp_path, head):
    saved = json.loads((Path(__file__).parents[1] / "release/2ce20cf/answers.json").read_bytes())
    cards = "".join(course.quiz(name)._repr_html_() for name in quizzes())
    (tmp_path / "all.html").write_text(f"<meta charset=utf-8>{head}{cards}", encoding="utf-8")
    page.goto((tmp_path / "all.html").as_uri())
    page.evaluate("(saved) => Object.assign(localStorage, saved)", saved)
    page.reload()
    expect(page.locator(".milviz-right[open]")).to_have_count("".join(saved.values()).count("1"))
    expect(page.locator(".milviz-wrong[open]")).to_have_count(0)
    for clear in page.locator(".milviz-clear:enabled").all()[::-1]:
        clear.click()
    expect(page.locator(".milviz-clear:enabled")).to_have_count(0)
    page.reload()
    expect(page.locator("details[open]")).to_have_count(0)
