"""What a reader sees and does in a player."""

from pathlib import Path

from playwright.sync_api import expect

from tests.conftest import need
from tests.lab import PATIENCE_MS
from tests.marks import as_numbers

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
expect.set_options(timeout=PATIENCE_MS / 2)


def marks(player, layer):
    return player.locator(f'[data-layer="{layer}"] > *')


def lit_code(player):
    return player.locator("[aria-current=step] > :visible")


def centre(mark):
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def wait_for_step(player, step):
    expect(player).to_have_attribute("data-step", str(step))
    wait_until_still(player)


def wait_until_still(player):
    expect(player.and_(player.page.locator(":not([data-gliding], [data-busy])"))).to_have_count(1)


def go_to(player, step):
    player.press("Home")
    for _ in range(step):
        player.press("ArrowRight")
    wait_for_step(player, step)


def touch(page, *path, rest_ms=0):
    """A finger goes down at the first point, rests, and is drawn through the others."""
    screen = page.context.new_cdp_session(page)
    for kind, points in [("Start", path[:1]), *(("Move", [at]) for at in path[1:]), ("End", [])]:
        touches = [{"x": x, "y": y} for x, y in points]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
        page.wait_for_timeout(rest_ms if kind == "Start" else 20)


def bar_values(player):
    return as_numbers(marks(player, "vector/values").all_text_contents())


def serious_faults(page, selector):
    need("axe-core (run npm install)", AXE.exists())
    page.evaluate(AXE.read_text(encoding="utf-8"))
    faults = page.evaluate("async (selector) => (await axe.run(selector)).violations", selector)
    return [
        (fault["id"], node["html"][:200])
        for fault in faults
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]
