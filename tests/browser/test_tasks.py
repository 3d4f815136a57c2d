"""Guided tasks in a page, with the site's scripts, and a session in the test's own process."""

import json
from pathlib import Path

import milviz
from milviz import explore
from milviz.drawing import THEME, script, stylesheet
from milviz.session import Messenger
from tests.browser.reading import centre, expect, marks, serious_faults, wait_until_still
from tests.lab import PHONE, watched_page

STATIC = Path(milviz.__file__).with_name("site") / "static"
PAGE = """<!doctype html><html lang="en" class="milviz-follows-system"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><style>{styles}</style>
<main><header class="opening"></header><article>
<figure class="wide explorer" style="margin: 0"><div class="milviz-explorer"></div></figure>
<figure>The end</figure></article><nav class="clicker"><output></output></nav></main>
<script type="module">{site}</script>
<script type="module">{player}
const host = document.querySelector(".milviz-explorer");
const connection = new Connection(host, {theme}, async (m) => {{
  for (const answer of JSON.parse(await ask(m))) connection.receive(answer);
}});
connection.send({{ type: "hello" }});</script>"""


def hosted(page, explorer, folder):
    outbox = []
    messenger = Messenger(explorer._session, outbox.append)

    def ask(message):
        outbox.clear()
        messenger.receive(message)
        return json.dumps(outbox)

    page.expose_function("ask", ask)
    text = PAGE.format(
        styles=stylesheet("explorer.css") + (STATIC / "present.css").read_text(encoding="utf-8"),
        site=script(STATIC / "present.js") + script(STATIC / "progress.js"),
        player=script("connection.js"),
        theme=json.dumps(THEME),
    )
    (folder / "page.html").write_text(text, encoding="utf-8")
    page.goto((folder / "page.html").as_uri())
    return page.locator(".milviz-player"), page.locator(".milviz-player .milviz-task")


def spoil():
    return explore.vlad(milviz.datasets.toy(), n_clusters=3, frame="residuals", tasks="04-spoil")


def test_tasks_by_hand_and_by_keyboard_are_remembered(page, tmp_path):
    player, task = hosted(page, spoil(), tmp_path)
    ring = player.locator(".mv-task-rings circle")
    expect(ring).to_have_count(1)
    before = player.bounding_box()
    assert before["height"] <= 720 - 132
    x, y = centre(ring)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + 30, steps=2)
    page.mouse.up()
    expect(task).to_have_attribute("data-done", "")
    expect(task.locator("[aria-live]")).to_contain_text("gone from 61% to")
    expect(ring).to_have_count(0)
    assert player.bounding_box() == before

    task.get_by_role("button", name="Next task").press("Enter")
    expect(player.locator(".mv-wanted")).to_have_text("Resume the fit")
    task.get_by_role("button", name="Show me").press(" ")
    expect(task).to_contain_text("down to 61%")

    page.reload()
    expect(task).to_contain_text("3/3")
    assert not serious_faults(page, ".milviz-task")
    task.get_by_role("button", name="Yes").press("Enter")
    expect(player.locator(".mv-wanted").first).to_have_attribute("data-control", "scene")
    task.get_by_role("button", name="Show me").click()
    expect(task).to_contain_text("Not “Yes”. The accuracy is 48%")
    task.get_by_role("button", name="Close the tasks").click()
    page.reload()
    task.get_by_role("button", name="Open the tasks").click()
    expect(task).to_have_attribute("data-done", "")


def test_page_down_performs_each_task_and_then_leaves(page, tmp_path):
    player, task = hosted(page, spoil(), tmp_path)
    task.get_by_role("button", name="Show me").click()  # a rehearsal, which the class must not see
    expect(task).to_have_attribute("data-done", "")
    page.evaluate("location.hash = '#slide-2'")
    for words in ["Try 1/3", "✓ 1/3", "✓ 2/3", "Predict:", "✓ 3/3"]:
        expect(task).to_contain_text(words)
        expect(page.locator(".clicker output")).to_have_text("2 / 3")
        wait_until_still(player)
        page.keyboard.press("PageDown")
    expect(page.locator(".clicker output")).to_have_text("3 / 3")


def test_a_phone_shows_the_whole_formula_and_says_how_to_drag(browser, tmp_path):
    with watched_page(browser, **PHONE) as page:
        page.emulate_media(color_scheme="dark")
        player, _ = hosted(page, explore.milis(), tmp_path)
        expect(player.get_by_text("rest your finger")).to_be_visible()
        expect(player.locator("[data-control=C]")).to_contain_text("mistake cost")
        expect(marks(player, "plane/pool").first).to_have_css("fill-opacity", "0.5")
        pieces = [piece.bounding_box() for piece in player.locator(".mv-formula math").all()]
        assert len(pieces) > 1
        assert all(0 <= box["x"] <= box["x"] + box["width"] <= 390 for box in pieces)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
