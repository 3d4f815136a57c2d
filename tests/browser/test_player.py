"""The player in a page of its own."""

import pytest

from milviz import maths, walkthroughs
from milviz.datasets import BagData, toy
from milviz.drawing._html import embed
from tests.browser.reading import (
    bar_values,
    centre,
    expect,
    go_to,
    marks,
    serious_faults,
    wait_for_step,
)
from tests.lab import PHONE, watched_page
from tests.marks import NAMES, as_numbers, layer


@pytest.fixture
def show(page, tmp_path):
    def opened(walk, motion="reduce"):
        page.emulate_media(reduced_motion=motion)
        page.goto(walk.save(tmp_path / "walk.html").as_uri())
        return page.locator(".milviz-player")

    return opened


@pytest.mark.parametrize("name", NAMES)
def test_every_frame_is_drawn_on_one_screen_without_jumping(name, page, show):
    walk = getattr(walkthroughs, name)()
    player = show(walk)
    seen = player.evaluate(
        """(root) => Array.from({ length: Number(root.dataset.steps) }, () => {
            const box = (selector) => root.querySelector(selector).getBoundingClientRect();
            const frame = {
                caption: root.querySelector("[aria-live=polite]").textContent,
                places: [box(".mv-stage").top, box(".mv-transport").bottom],
                fits: box("math").width <= box(".mv-formula").width && !/NaN/.test(root.innerHTML),
            };
            root.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
            return frame;
        })"""
    )
    assert [frame["caption"] for frame in seen] == [frame.caption for frame in walk.frames]
    assert all(frame["fits"] for frame in seen)
    assert len({tuple(frame["places"]) for frame in seen}) == 1
    assert seen[0]["places"][1] <= 720


def test_keys_buttons_scrubber_and_play(page, show):
    walk = walkthroughs.vlad()
    player, last = show(walk), len(walk.frames) - 1
    for key, step in [("End", last), ("ArrowRight", last), ("ArrowLeft", last - 1), ("Home", 0)]:
        page.keyboard.press(key)
        wait_for_step(player, step)
    player.get_by_role("button", name="Forward").click()
    wait_for_step(player, 1)
    player.get_by_role("button", name="Back").click()
    wait_for_step(player, 0)
    phases = list(dict.fromkeys(walk.frames.phases))
    assert player.locator(".mv-phase-name").all_text_contents() == phases
    player.locator(".mv-notch").nth(last - 3).click()
    wait_for_step(player, last - 3)
    player.get_by_label("Speed").select_option("4")
    player.press(" ")
    expect(player.get_by_role("button", name="Pause")).to_be_visible()
    wait_for_step(player, last)
    expect(player.get_by_role("button", name="Play")).to_be_visible()


def test_hover_ties_the_two_sides_and_shows_the_arithmetic(page, show):
    data = toy("between")
    walk = walkthroughs.vlad(data, bag=1)
    player, centroids = show(walk), walk.model.encoder_.centroids_
    go_to(player, walk.frames.names.index("sum"))
    assert bar_values(player) == pytest.approx(
        maths.vlad_vector(data.bags[1], centroids), abs=0.005
    )
    cells = maths.kmeans.assign(data.bags[1], centroids)

    def lit(layer):
        return marks(player, layer).evaluate_all("(all) => all.map((m) => 'lit' in m.dataset)")

    page.mouse.move(*centre(marks(player, "vector/bars").first))
    assert lit("plane/spotlight") == (cells == 0).tolist()
    expect(player.get_by_role("tooltip")).to_contain_text("sum:")

    top = int(data.bags[1][:, 1].argmax())
    page.mouse.move(*centre(marks(player, "plane/spotlight").nth(top)))
    assert lit("vector/bars") == [cells[top] == k for k in (0, 0, 1, 1)]
    residual = (data.bags[1] - centroids[cells])[top]
    expect(player.get_by_role("tooltip")).to_contain_text(f", {residual[1]:.2f})")


@pytest.mark.parametrize(("motion", "glides"), [("no-preference", True), ("reduce", False)])
def test_marks_glide_unless_the_reader_prefers_not(show, motion, glides):
    walk = walkthroughs.kmeans(start=[[-3, 0], [-2, 0]])
    player, step = show(walk, motion), walk.frames.names.index("move-1")
    go_to(player, step - 1)
    mark = marks(player, "plane/centres").last.element_handle()
    at_once = player.evaluate(
        """(root, mark) => {
            root.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
            return mark.getAttribute("transform");
        }""",
        mark,
    )
    wait_for_step(player, step)
    assert (at_once != mark.get_attribute("transform")) == glides


def test_fast_scrubbing_ends_on_the_same_picture(show):
    walk = walkthroughs.fisher()
    pictures = []
    for motion in ("reduce", "no-preference"):
        player = show(walk, motion)
        for key in ["End", "Home", "End", "ArrowLeft"] if pictures else ["End", "ArrowLeft"]:
            player.press(key)
        wait_for_step(player, len(walk.frames) - 2)
        describe = "(m) => [m.parentNode.dataset.layer, m.dataset.key, m.getAttribute('transform')]"
        found = player.locator("[data-key]").evaluate_all(f"(all) => all.map({describe})")
        pictures.append(sorted(map(str, found)))
    assert pictures[0] == pictures[1]


def test_players_on_one_page_do_not_interfere(page, tmp_path):
    walk = walkthroughs.kmeans()
    twice = '<meta charset="utf-8">' + embed(walk.frames, walk.title) * 2
    (tmp_path / "two.html").write_text(twice, encoding="utf-8")
    page.goto((tmp_path / "two.html").as_uri())
    first, second = page.locator(".milviz-player").all()
    go_to(second, 3)
    wait_for_step(first, 0)
    assert (marks(first, "plane/centres").count(), marks(second, "plane/centres").count()) == (0, 2)


def test_names_stay_text(page, show):
    scene, name = toy(n_bags=4), "</script><img src=x>{0}"
    ids = [f"{name}{i}" for i in range(4)]
    player = show(
        walkthroughs.bags(BagData(scene.bags, scene.y, bag_ids=ids, feature_names=ids[:2]))
    )
    expect(player.locator(".mv-caption")).to_contain_text(name)
    go_to(player, 2)
    page.mouse.move(*centre(marks(player, "plane/pool").first))
    expect(player.get_by_role("tooltip")).to_contain_text(name)
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("name", ["fisher", "milis"])
def test_on_a_phone_every_frame_fits_one_screen(browser, tmp_path, name):
    with watched_page(browser, reduced_motion="reduce", **PHONE) as page:
        page.goto(getattr(walkthroughs, name)().save(tmp_path / "walk.html").as_uri())
        player = page.locator(".milviz-player")
        for _ in range(int(player.get_attribute("data-steps"))):
            top, bar = (
                player.locator(part).bounding_box() for part in (".mv-caption", ".mv-transport")
            )
            assert bar["y"] + bar["height"] - top["y"] <= PHONE["viewport"]["height"]
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            assert player.locator(".mv-formula").evaluate("(f) => f.scrollWidth <= f.clientWidth")
            player.get_by_role("button", name="Forward").tap()
        for button in player.get_by_role("button").all():
            assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44


def test_in_firefox(firefox, tmp_path):
    walk = walkthroughs.fisher()
    firefox.navigate(walk.save(tmp_path / "walk.html").as_uri())
    step = walk.frames.position("pull-sigma")
    firefox.find_element("css selector", ".milviz-player").send_keys("\ue014" * step)  # →
    player = firefox.find_element("css selector", f'[data-step="{step}"]:not([data-gliding])')
    assert walk.frames[step].caption in player.text
    values = player.find_elements("css selector", '[data-layer="vector/values"] > *')
    bars = layer(walk.frames[step], "vector/bars").to[:, 0]
    assert as_numbers(value.text for value in values) == pytest.approx(bars, abs=0.005)
    assert 15 < player.find_element("css selector", "math").rect["height"] < 70
    assert player.rect["height"] < 720


def test_full_screen(page, show):
    player = show(walkthroughs.bags())
    before = player.locator(".mv-stage").bounding_box()["width"]
    player.press("f")
    page.wait_for_function("document.fullscreenElement?.matches('.milviz-player')")
    assert player.locator(".mv-stage").bounding_box()["width"] > before
    bar = player.locator(".mv-transport").bounding_box()
    assert bar["y"] + bar["height"] <= 720


@pytest.mark.parametrize(("scheme", "paper"), [("light", "255, 255, 255"), ("dark", "17, 17, 17")])
def test_both_themes_are_accessible(browser, tmp_path, scheme, paper):
    with watched_page(browser, color_scheme=scheme) as page:
        page.goto(walkthroughs.vlad().save(tmp_path / "walk.html").as_uri())
        player = page.locator(".milviz-player")
        go_to(player, 13)
        expect(player).to_have_css("background-color", f"rgb({paper})")
        assert serious_faults(page, "html") == []


def test_the_overview_lights_relatives_and_leads_to_its_stages(page, show):
    walk = walkthroughs.vlad()
    player, names = show(walk), walk.frames.names
    player.press("End")
    wait_for_step(player, len(names) - 1)
    page.mouse.move(*centre(marks(player, "Times its weight/bars").first))
    for stage in ("Summed residuals", "Normalised"):
        expect(player.locator(f'[data-layer="{stage}/bars"] > [data-lit]')).to_have_count(1)
    assert player.locator('[data-layer^="plane-overview/"] > [data-lit]').count() > 1
    page.mouse.click(*centre(marks(player, "Summed residuals/stage")))
    wait_for_step(player, names.index("sum"))
