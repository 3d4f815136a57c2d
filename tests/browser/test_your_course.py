"""A lecturer follows docs/your-course.md, and then presents the site that it builds."""

import io
import re
import shutil
from contextlib import chdir, redirect_stdout
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from milviz.cli import main
from milviz.cli._lab import course_folder
from tests.browser.reading import centre, expect, marks, serious_faults, wait_until_still
from tests.conftest import need
from tests.lab import serving, watched_page

PAGE = (Path(__file__).parents[2] / "docs/your-course.md").read_text(encoding="utf-8")
RIGHT = "def bag_maximum(bag):\n    return bag.max(0)\n\ncourse.check(bag_maximum, exercise)"


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The folder that holds `public`, and what the build printed."""
    need("npm", shutil.which("npm"))
    with chdir(root := tmp_path_factory.mktemp("host")), redirect_stdout(io.StringIO()) as printed:
        mine = course_folder(Path("mine"))
        # The last example in each language is the guided tasks', which test_docs.py performs.
        for name, text in zip(["course.toml", "maximum.toml"], blocks("toml")[:-1], strict=True):
            (mine / name).write_text(text, encoding="utf-8-sig")
        cells = [new_markdown_cell(*blocks("markdown")), *map(new_code_cell, blocks("python")[:-1])]
        cells.append(new_markdown_cell("## Zum Merken <!-- slide -->\n\n- Eins\n\nProsa"))
        nbformat.write(new_notebook(cells=cells), mine / "maximum.ipynb")
        assert main(blocks("sh")[0].split()[1:]) == 0
    return root, printed.getvalue()


@pytest.fixture(scope="module")
def host(built):
    with serving(built[0]) as (address, _):
        yield address


def check(page, code):
    box = page.locator(".exercise")
    box.get_by_role("textbox").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")
    return box.locator(".cell-result")


def test_the_site_has_their_name_order_lesson_quiz_and_exercise(page, built, host):
    assert '08_milis mentions lesson 07: "Lesson 07 left us with one prototype' in built[1]
    page.goto(f"{host}/public/")
    expect(page).to_have_title("Learning from bags")
    expect(page.locator("html")).to_have_attribute("lang", "en-US")
    expect(page.locator(".front")).to_contain_text("Department of Statistics")
    expect(page.locator(".gallery h3")).to_have_text(["01 Bags", "The largest value", "08 MILIS"])
    for name, words in [("Pyodide", "Mozilla Public"), ("CPython", "PYTHON SOFTWARE FOUNDATION")]:
        address = page.get_by_role("link", name=name).get_attribute("href")
        assert words in (built[0] / "public" / address).read_text(encoding="utf-8")

    page.get_by_role("link", name="Begin the course").click()
    page.locator("[rel=next]").click()
    page.locator("summary", has_text="None").click()
    expect(page.get_by_text("✓ Yes. One would make it positive.")).to_be_visible()
    expect(check(page, RIGHT.replace("max(0)", "max()"))).to_contain_text("one maximum per feature")
    expect(check(page, RIGHT)).to_contain_text("is right")

    # Another course on the same host starts empty, and this one keeps its answers.
    shutil.copytree(built[0] / "public", built[0] / "other")
    for site, is_done in [("other", False), ("public", True)]:
        page.goto(f"{host}/{site}/maximum.html")
        expect(page.locator(".exercise")).to_have_attribute("data-passed", str(is_done).lower())
        expect(page.locator(".milviz-right[open]")).to_have_count(int(is_done))


def test_check_works_in_a_tab_that_was_open_during_a_republish(page, built, host):
    site = shutil.copytree(built[0] / "public", built[0] / "again")
    page.goto(f"{host}/again/maximum.html")
    page.get_by_role("textbox").last.wait_for()
    (old,) = site.glob("milviz-files/live-*")
    old.rename(old.with_name("live-new"))
    index = site / "index.html"
    index.write_bytes(index.read_bytes().replace(old.name.encode(), b"live-new"))
    expect(check(page, RIGHT)).to_contain_text("is right")


def test_python_is_told_of_an_ipad_s_touch_points(page, host):
    page.add_init_script("Object.defineProperty(navigator, 'maxTouchPoints', { value: 5 })")
    page.goto(f"{host}/public/maximum.html")
    expect(check(page, "import js\njs.navigator.maxTouchPoints")).to_have_text("5")


def slide(page):
    return page.locator(".on-show").last


def test_one_key_goes_through_a_lesson_and_back(page, host):
    page.goto(f"{host}/public/08_milis.html")
    page.locator(".milviz-quiz", has_text="Predict").locator(".milviz-right summary").click()
    for explorer in page.locator("figure.explorer").all():
        explorer.scroll_into_view_if_needed()
        explorer.get_by_role("button", name="Close the tasks").click()  # or each takes a key
    page.evaluate("scrollTo(0, 0)")
    page.get_by_role("button", name="Present").click()
    assert page.evaluate("Boolean(document.fullscreenElement)")
    n_frames = int(page.locator(".player .milviz-player").get_attribute("data-steps"))

    def press(key):
        page.keyboard.press(key)
        assert "Lesson 07" not in page.inner_text("body")
        return page.url.partition("#slide-")[2], slide(page).inner_text()

    assert "Can the classifier" in slide(page).inner_text()
    seen = [press("PageDown") for _ in range(n_frames + 5)]
    assert [number for number, _ in seen] == ["2", *"3" * n_frames, "4", "5", "6", "7"]
    assert seen[0][1].startswith("Predict") and "Yes." not in seen[0][1]
    assert f"{n_frames} / {n_frames}" in seen[n_frames][1]
    assert seen[-1][1].startswith("Three things to keep")
    assert press("PageDown") == seen[-1]
    back = [press("ArrowLeft")[0] for _ in range(n_frames + 5)]
    assert back == ["6", "5", "4", *"3" * n_frames, "2", "1"]
    page.keyboard.press("Escape")
    expect(page.locator(".milviz-right[open]")).to_have_count(1)
    assert (page.evaluate("scrollY"), "#" in page.url) == (0, False)


def test_an_explorer_is_large_and_live_on_its_slide_also_after_a_reload(page, host):
    page.goto(f"{host}/public/08_milis.html")
    page.locator(".explorer").first.evaluate("(figure) => figure.scrollIntoView()")
    page.get_by_role("button", name="Present").click()
    page.reload()
    player = slide(page).locator("[data-live]")
    expect(page.get_by_text("Click a faint orange instance")).to_be_in_viewport(ratio=1)
    expect(player.locator(".mv-transport")).to_be_in_viewport(ratio=1)
    assert marks(player, "plane/_back").first.bounding_box()["height"] > 330
    assert not serious_faults(page, {"exclude": [".mv-side"]})

    before = player.get_attribute("data-revision")
    x, y = centre(marks(player, "plane/pool").first)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y + 30, steps=3)
    page.mouse.up()
    expect(player).not_to_have_attribute("data-revision", before)
    wait_until_still(player)
    player.get_by_role("button", name="Close the tasks").click()
    player.get_by_role("slider", name="C", exact=True).focus()
    page.keyboard.press("PageDown")
    expect(slide(page).locator(".ytick").first).to_be_in_viewport(ratio=1)
    assert slide(page).bounding_box()["width"] > 1100
    page.keyboard.press("Escape")
    expect(page.locator(".chart")).to_be_in_viewport()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_lecturer_s_own_slides_open_from_a_disk(browser, built, scheme):
    with watched_page(browser, color_scheme=scheme) as page:
        page.goto((built[0] / "public/maximum.html").as_uri() + "#slide-99")
        assert slide(page).inner_text().split() == ["Zum", "Merken", "Eins"]
        page.get_by_role("button", name="Back").click()
        expect(slide(page)).to_contain_text("A bag is negative")
        assert not serious_faults(page, "main")
