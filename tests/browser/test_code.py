"""Ways to a frame besides the scrubber: a mark that leads to it, and its line of the code."""

from milviz.drawing import Boxes, Frame, Panel, Points, Texts
from milviz.walkthroughs import Walkthrough
from tests.browser.reading import centre, expect, marks, wait_for_step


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
