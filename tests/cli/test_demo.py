import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import milviz
from milviz.cli import _demo, main
from milviz.demo import JUPYTER_FILES
from tests.lab import PATIENCE_MS, PHONE, free_port, watched_page


def wait_for_log(home, pattern):
    log, deadline = home / "server.log", time.monotonic() + PATIENCE_MS / 1000
    while not (found := re.findall(pattern, log.read_text("utf-8", "replace"))):
        assert time.monotonic() < deadline, log.read_text("utf-8", "replace")
        time.sleep(0.1)
    return found[-1]


@contextmanager
def running(arguments, home, **variables):
    """A server with private settings, and its address."""
    log = home / "server.log"
    private = {f"JUPYTER_{n}_DIR": str(home / n) for n in ("CONFIG", "DATA", "RUNTIME")}
    environment = os.environ | private | {"IPYTHONDIR": str(home / "ipython")} | variables
    command = [sys.executable, "-m", *arguments, "--no-browser", f"--port={free_port()}"]
    with log.open("wb") as file:
        server = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
    try:
        yield wait_for_log(home, r"http://127\S+(?=\s)")
    finally:
        server.terminate()
        server.wait(60)


def running_demo(home):
    return running(["milviz", "demo"], home)


def drag_a_centroid(page):
    from playwright.sync_api import expect

    from tests.browser.reading import bar_values, centre, marks, wait_until_still

    page.wait_for_selector(".milviz-player[data-step]")
    player = page.locator(".milviz-player")
    wait_until_still(player)
    before, (x, y) = bar_values(player), centre(marks(player, "plane/centres").first)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 50, y - 60, steps=4)
    page.mouse.up()
    expect(page.get_by_role("button", name="Resume the fit")).to_be_visible()
    wait_until_still(player)
    assert bar_values(player) != before
    assert centre(marks(player, "plane/centres").first)[0] == pytest.approx(x + 50, abs=2)


@pytest.fixture
def launches(monkeypatch):
    calls = []
    monkeypatch.setattr(_demo, "serve", lambda command, _: calls.append(command) or 0)
    return calls


def test_the_gallery_s_words_are_those_of_the_table_of_methods():
    from milviz.demo.__main__ import TEMPLATE, words

    written = (TEMPLATE / "explorers.j2").read_text(encoding="utf-8")
    assert written == words(), "Run: python -m milviz.demo"


def test_listens_on_loopback_unless_told_otherwise(launches):
    main(["demo", "--port", "9000"])
    main(["demo", "--ip", "0.0.0.0"])
    assert "--Voila.ip=127.0.0.1" in launches[0]
    assert "--MappingKernelManager.cull_interval=30" in launches[0]
    assert launches[0][-2:] == ["--port", "9000"]
    assert [word for word in launches[1] if "ip=" in word] == ["--Voila.ip=0.0.0.0"]


@pytest.mark.oldest
def test_the_gallery_leads_to_an_explorer_that_follows_a_drag(page, tmp_path):
    from milviz.demo.__main__ import GALLERY

    with running_demo(tmp_path) as address:
        page.goto(f"{address}?show=no-such-explorer")
        cards = page.locator("#gallery li a")
        links = cards.evaluate_all("all => all.map((a) => a.search)")
        assert links == [f"?show={method.walkthrough}" for method in GALLERY]
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            page.wait_for_function(
                """([scheme, n]) => [...document.querySelectorAll("#gallery img")].filter(
                    (img) => img.naturalWidth && img.currentSrc.includes(scheme)).length === n""",
                arg=[scheme, len(GALLERY)],
            )
        for width in (390, 800, 1024, 1280):
            page.set_viewport_size({"width": width, "height": 720})
            assert page.locator("nav").evaluate("nav => nav.scrollWidth <= nav.clientWidth")
        assert page.locator("nav a:visible").count() == len(GALLERY) + 1
        cards.filter(has_text="miVLAD").click()
        drag_a_centroid(page)
        assert page.locator("#gallery").is_hidden()
        assert page.locator(".milviz-still").is_hidden()
        assert "parse_qs" not in page.content()
        kernel = wait_for_log(tmp_path, r"Kernel started: (\S+)")
        page.goto("about:blank")
        wait_for_log(tmp_path, f"Kernel shutdown: {kernel}")


def test_on_a_phone_a_swipe_scrolls_and_the_page_follows_its_scene_and_its_kernel(
    browser, tmp_path
):
    from tests.browser.reading import centre, expect, marks, touch, wait_until_still

    with running_demo(tmp_path) as address, watched_page(browser, **PHONE) as page:
        page.goto(f"{address}?show=kmeans")
        player = page.locator(".milviz-player[data-step]")
        undo, dot = (player.get_by_role("button", name="Undo"), marks(player, "plane/pool").first)
        wait_until_still(player)
        x, y = centre(dot)
        touch(page, (x, y), (x, y - 30), (x, y - 60))
        page.wait_for_function("scrollY || document.querySelector('#rendered_cells').scrollTop")
        expect(undo).to_be_disabled()
        page.wait_for_timeout(800)  # the page glides on
        x, y = centre(dot)
        touch(page, (x, y), (x, y - 20), (x, y - 40), rest_ms=600)
        expect(undo).to_be_enabled()

        player.get_by_role("button", name="Share").tap()
        scene = milviz.explore.milis().save(tmp_path / "scene.json")
        player.locator("[type=file]").set_input_files(scene)
        expect(page.get_by_role("heading", level=1)).to_have_text("MILIS")

        kernel = wait_for_log(tmp_path, r"Kernel started: (\S+)")
        page.evaluate("dispatchEvent(new Event('pagehide'))")  # all that iOS sends
        wait_for_log(tmp_path, f"Kernel shutdown: {kernel}")
        expect(player.get_by_role("alert")).to_contain_text("reload this page")


def test_binder_s_link_opens_the_same_app_on_a_dark_phone(browser, tmp_path):
    """As on Binder: Voilà inside a Jupyter server that serves the repository under a prefix."""
    from milviz._files import bundled

    server = ["jupyter_server", "--ip=127.0.0.1", "--allow-root", "--ServerApp.base_url=/user/a/"]
    server.append(f"--ServerApp.root_dir={bundled('notebooks').parent}")
    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    with (
        running(server, tmp_path, JUPYTER_PATH=str(JUPYTER_FILES)) as address,
        watched_page(browser, **phone) as page,
    ):
        page.goto(address.replace("?", f"voila/render/notebooks/{_demo.NOTEBOOK}?"))
        page.wait_for_function("document.querySelector('#gallery img').naturalWidth")
        page.locator("#gallery").get_by_role("link", name="miVLAD").click()
        drag_a_centroid(page)
        assert page.locator("body").get_attribute("data-jp-theme-light") == "false"
        assert page.evaluate("document.body.scrollWidth") <= 390
