"""A small live site in WebKitGTK, which has Safari's engine, and on a faulty server."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from milviz import maths
from milviz.cli import main
from milviz.session import parse_link
from tests.browser.reading import expect
from tests.conftest import need
from tests.lab import PATIENCE_MS, free_port, serving
from tests.marks import as_numbers

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    need("npm", shutil.which("npm"))
    root = tmp_path_factory.mktemp("hosts")
    code = "from milviz import explore\nexplore.vlad()"
    cells = [new_markdown_cell("# 01 · One"), new_code_cell(code)]
    nbformat.write(new_notebook(cells=cells), root / "01_one.ipynb")
    assert main(["site", str(root / "site"), "--live", "--notebooks", str(root)]) == 0
    with serving(root / "site") as (address, _):
        yield address


@pytest.fixture
def webkit(tmp_path):
    """A function that sends a WebDriver command. Playwright drives only its own build of WebKit."""
    need(
        "WebKitWebDriver and xvfb-run", shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")
    )
    port, session = free_port(), "/session"

    def send(path, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", port, timeout=2 * PATIENCE_MS / 1000)
        connection.request(method, session + path, json.dumps(body) if method == "POST" else None)
        answer = connection.getresponse()
        value = json.load(answer)["value"]
        assert answer.status == 200, value
        return value

    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x900x24"]
    driver = subprocess.Popen(
        [*screen, "WebKitWebDriver", f"--port={port}"],
        env=os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)},
        start_new_session=True,
    )
    try:
        deadline, started = time.monotonic() + PATIENCE_MS / 1000, None
        while not started:
            assert time.monotonic() < deadline
            time.sleep(0.2)
            with suppress(ConnectionRefusedError):
                started = send("", capabilities={})
        session += f"/{started['sessionId']}"
        send("/timeouts", implicit=PATIENCE_MS)
        yield send
    finally:
        os.killpg(driver.pid, signal.SIGTERM)
        driver.wait(60)


def test_in_webkit_a_drag_gives_the_library_s_numbers(webkit, site):
    def find(selector):
        return webkit("/element", using="css selector", value=selector)

    def script(code, *elements):
        return webkit("/execute/sync", script=code, args=elements)

    webkit("/url", url=f"{site}/01_one.html")
    mark = find('[data-live]:not([data-gliding]) [data-layer="plane/centres"] > *')
    script("arguments[0].scrollIntoView({ block: 'center', behavior: 'instant' })", mark)
    drag = [
        {"type": "pointerMove", "origin": mark, "x": 0, "y": 0},
        {"type": "pointerDown", "button": 0},
        {"type": "pointerMove", "origin": "pointer", "x": 30, "y": -20},
        {"type": "pointerUp", "button": 0},
    ]
    webkit("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": drag}])
    find("[data-control=resume] :enabled")
    script("arguments[0].click()", find(".share button"))
    setup = parse_link(script("return arguments[0].value", find(".share input")).rpartition(":")[2])
    assert setup.is_pinned
    bars = find('[data-live]:not([data-gliding]) [data-layer="vector/values"]')
    shown = script("return [...arguments[0].children].map((value) => value.textContent)", bars)
    centroids = setup.walkthrough().model.encoder_.centroids_
    vector = maths.vlad_vector(setup.train.bags[setup.settings["bag"]], centroids)
    assert as_numbers(shown) == pytest.approx(vector, abs=0.0051)


def test_a_server_that_sends_javascript_as_text_is_named(browser, site, monkeypatch):
    monkeypatch.setitem(SimpleHTTPRequestHandler.extensions_map, ".js", "text/plain")
    with browser.new_page() as page:
        page.goto(f"{site}/01_one.html")
        expect(page.locator(".byline")).to_contain_text("server sends .js files as text/plain")
