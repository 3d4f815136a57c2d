import os
import shutil
import subprocess
from importlib.util import find_spec

import pytest

# Parallel workers, servers and kernels share a few cores; threads would only get in the way.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")

# No folder can be made here, so a lesson that would download a data set goes on as it does offline.
os.environ["MILVIZ_DATA"] = os.devnull

from tests.lab import Lab, chromium, chromium_path, free_port, watched_page  # noqa: E402


def need(what, present):
    """Skip for want of a tool, except in CI, where that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"Needs {what}.")


def poppler(*command):
    need("poppler's pdftotext and pdffonts", shutil.which(command[0]))
    return subprocess.check_output(command, encoding="utf-8")


@pytest.fixture(scope="session")
def browser():
    need("Chromium on PATH, or named by MILVIZ_CHROMIUM", chromium_path())
    need("the playwright package", find_spec("playwright"))
    with chromium() as started:
        yield started


@pytest.fixture
def firefox(tmp_path):
    """Playwright drives only its own build of Firefox, so this is Mozilla's driver."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    need("Firefox on PATH", path)
    from marionette_driver.marionette import Marionette

    driver = Marionette(bin=path, headless=True, port=free_port(), gecko_log=str(tmp_path / "log"))
    driver.start_session({"timeouts": {"implicit": 60_000}})
    driver.set_window_rect(width=1280, height=800)
    yield driver
    driver.quit(in_app=False, clean=True)
    driver.cleanup()


@pytest.fixture
def page(browser):
    with watched_page(browser) as opened:
        yield opened


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever needs a browser is slow."""
    for item in items:
        if {"browser", "firefox"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
