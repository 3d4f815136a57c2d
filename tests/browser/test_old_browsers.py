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


def show(page, folder, *cards, head=""):
    html = "".join(card._repr_html_() for card in cards)
    (folder / "cards.html").write_text(f"<meta charset=utf-8>{head}{html}", encoding="utf-8")
    page.goto((folder / "cards.html").as_uri())


def opened(page):
    """For each card, a 1 for each open option and a 0 for each other."""
    return page.locator(".milviz-quiz").evaluate_all(
        "(cards) => cards.map(c => [...c.querySelectorAll('details')].map(o => +o.open).join(''))"
    )


@pytest.mark.parametrize(
    ("release", "where"),
    [("2ce20cf", "lab"), ("2ce20cf", "site"), ("42b3a51", "lab"), ("42b3a51", "own folder")],
)
def test_quiz_answers_that_a_release_saved_still_open(page, tmp_path, release, where):
    saved = json.loads((Path(__file__).parents[1] / f"release/{release}/answers.json").read_bytes())
    if where == "own folder":
        saved = {k.replace("milviz", f"milviz {tmp_path}/", 1): v for k, v in saved.items()}
    head = "" if where == "lab" else '<meta name="generator" content="milviz site">'
    show(page, tmp_path, *map(course.quiz, quizzes()), head=head)
    page.evaluate("(saved) => Object.assign(localStorage, saved)", saved)
    page.reload()
    n_answers = "".join(saved.values()).count("1")
    expect(page.locator(".milviz-right[open]")).to_have_count(n_answers)
    expect(page.locator(".milviz-wrong[open]")).to_have_count(0)

    page.wait_for_function(f"localStorage.length === {len(saved) + n_answers}")
    page.evaluate("(names) => names.forEach((name) => localStorage.removeItem(name))", [*saved])
    page.reload()  # they are now under their ids
    expect(page.locator(".milviz-right[open]")).to_have_count(n_answers)

    page.evaluate("(saved) => Object.assign(localStorage, saved)", saved)
    page.locator(".milviz-clear").evaluate_all("(all) => all.forEach((one) => one.click())")
    expect(page.locator(".milviz-clear:enabled")).to_have_count(0)
    page.reload()
    expect(page.locator("details[open]")).to_have_count(0)


def own_quiz(folder, *questions):
    options = 'options = [{ right = "Yes", why = "So." }, { wrong = "No", why = "Not so." }]'
    text = "".join(f"[[quiz]]\n{question}\n{options}\n" for question in questions)
    (folder / "mine.toml").write_text(text, encoding="utf-8")
    return course.quiz(folder / "mine.toml")


def test_a_lecturer_s_quiz_keeps_its_answers_without_ids_and_then_with_them(page, tmp_path):
    def reopened(*questions):
        page.wait_for_timeout(100)  # for the toggle events
        show(page, tmp_path, own_quiz(tmp_path, *questions))
        return opened(page)

    assert reopened('ask = "One?"', 'ask = "Two?"') == ["0000"]
    options = "A\u2002Yes✓ Yes. So.B\u2002No✗ No. Not so."
    as_released = f"milviz quiz: Quiz: choose an answer to see whyOne?{options}Two?{options}"
    page.evaluate("(name) => localStorage.setItem(name, '0110')", as_released)
    assert reopened('ask = "One?"', 'ask = "Two?"') == ["0110"]
    assert reopened('ask = "One?"', 'ask = "2?"\nwas = { "2?" = "Two?" }') == ["0110"]
    page.locator("summary").nth(3).click()
    assert reopened('ask = "One?"', 'ask = "2?"') == ["0111"]
    assert reopened('id = "a"\nask = "One?"', 'id = "b"\nask = "2?"') == ["0111"]
    reordered = 'id = "new"\nask = "3?"', 'id = "b"\nask = "Second?"', 'id = "a"\nask = "First?"'
    assert reopened(*reordered) == ["001101"]
