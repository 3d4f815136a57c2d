"""Ways to a frame besides the scrubber: a mark that leads to it, and its line of the code."""

import pytest

from milviz import walkthroughs
from milviz.drawing import Boxes, Frame, Panel, Points, Texts
from milviz.walkthroughs import Walkthrough
from tests.browser.reading import centre, expect, lit_code, marks, serious_faults, wait_for_step
from tests.lab import PHONE, watched_page


def test_a_click_on_a_box_or_on_words_goes_to_the_frame_that_they_name(page, tmp_path):
    layers = [
        Boxes("stages", [[0, 0], [2, 0]], [[1, 1], [3, 1]], goes_to=["first", ""]),
        Points("cover", [[0.5, 0.5]], size=20),
        Texts("words", [[1.5, 0.5]], "second", goes_to="second"),
    ]
    frames = [Frame(name, panels=[Panel("", layers)], name=name) for name in ("first", "second")]
    page.goto(Walkthrough("Stages", frames).save(tmp_path / "walk.html").as_uri())
    player = page.locator(".milviz-player")
    for layer, step in [("words", 1), ("cover", 0)]:
        page.mouse.move(*centre(marks(player, f"0/{layer}")))
        expect(player.locator(".mv-side").first).to_have_css("cursor", "pointer")
        page.mouse.click(*centre(marks(player, f"0/{layer}")))
        wait_for_step(player, step)
    page.mouse.move(*centre(marks(player, "0/stages").last))
    expect(player.locator(".mv-side").first).to_have_css("cursor", "auto")


def opened(page, walk, folder):
    page.emulate_media(reduced_motion="reduce")
    page.goto(walk.save(folder / "walk.html").as_uri())
    return page.locator(".milviz-player")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_code_follows_the_frames_and_leads_to_them(browser, tmp_path, scheme):
    walk = walkthroughs.vlad(frame="sum")
    with watched_page(browser, color_scheme=scheme) as page:
        player = opened(page, walk, tmp_path)
        expect(lit_code(player)).to_have_count(0)
        player.get_by_role("button", name="Code").click()
        expect(lit_code(player)).to_have_text("sums = step.vlad_vectors(bags, centroids)")
        player.get_by_text("centroids = step.kmeans").click()
        wait_for_step(player, walk.frames.position("start"))
        page.keyboard.press("ArrowLeft")
        expect(lit_code(player)).to_have_text("instances = step.pool(bags)")
        assert serious_faults(page, "html") == []

        player.get_by_role("switch", name="In words").click()
        expect(lit_code(player)).to_have_text("Pool the instances of all the bags.")
        player.get_by_role("link", name="Train a linear SVM").press("Enter")
        wait_for_step(player, walk.frames.position("boundary"))
        assert serious_faults(page, "html") == []
        page.keyboard.press("w")
        expect(lit_code(player)).to_have_text("weights = step.svm(vectors, y, C)")
        page.keyboard.press("c")
        expect(lit_code(player)).to_have_count(0)
        page.keyboard.press("Home")  # the keys still work, although a line had the focus
        wait_for_step(player, 0)


def test_without_the_pair_there_is_no_button(page, tmp_path):
    player = opened(page, walkthroughs.bags(), tmp_path)
    page.keyboard.press("c")
    expect(player.get_by_role("button", name="Code")).to_have_count(0)
    expect(player.get_by_role("switch")).to_have_count(0)


@pytest.mark.parametrize("name", ["fisher", "milis", "misvm", "miboosting"])
def test_every_frame_fits_one_screen_beside_its_lit_lines(page, tmp_path, name):
    player = opened(page, getattr(walkthroughs, name)(), tmp_path)
    page.keyboard.press("c")
    seen = player.evaluate(
        """(root) => Array.from({ length: Number(root.dataset.steps) }, () => {
            const box = (selector) => root.querySelector(selector).getBoundingClientRect();
            const holds = (outer, inner) => [...root.querySelectorAll(inner)].every((node) => {
                const [a, b] = [box(outer), node.getBoundingClientRect()];
                return b.top >= a.top - 1 && b.bottom <= a.bottom + 1 && b.width <= a.width;
            });
            const frame = {
                fits: holds(".mv-steps", "[aria-current=step]")
                    && holds(".mv-formula", ".mv-formula math"),
                places: [box(".mv-stage").top, box(".mv-stage").width, box(".mv-body").bottom],
            };
            root.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
            return frame;
        })"""
    )
    assert [step for step, frame in enumerate(seen) if not frame["fits"]] == []
    ((_, width, bottom),) = {tuple(frame["places"]) for frame in seen}
    assert width > 700
    assert bottom <= 720
    assert lit_code(player).first.evaluate("(n) => parseFloat(getComputedStyle(n).fontSize)") >= 16


def test_on_a_phone_the_code_lies_below(browser, tmp_path):
    with watched_page(browser, **PHONE) as page:
        player = opened(page, walkthroughs.milis(), tmp_path)
        player.get_by_role("button", name="Code").tap()
        code, bar = (player.locator(part).bounding_box() for part in (".mv-code", ".mv-transport"))
        assert code["y"] >= bar["y"] + bar["height"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
