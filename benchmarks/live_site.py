"""The live site beside JupyterLab and bare Pyodide, in one Chromium.

Run as ``python -m benchmarks.live_site``. Rounds of the rivals alternate; the figures are medians.
"""

import gzip
import shutil
import statistics
import tempfile
from pathlib import Path

import psutil

from benchmarks.explorer_speed import STOPWATCH, WITH_DRAGS, drag, handles, run_cell
from milviz.demo import GALLERY
from milviz.site import _runtime, build
from tests.lab import Lab, chromium, serving, watched_page

ROUNDS = 5
LESSONS = ["03_mivlad", "07_density"]  # the first has two explorers, the second the most charts
BARE = """
import { loadPyodide } from "./pyodide.mjs";
const pyodide = await loadPyodide();
await pyodide.loadPackage(new URL("numpy-0-py3-none-any.whl", location).href);
pyodide.runPython("import numpy");
postMessage("ready");
"""
BARE_PAGE = """<script>
new Worker("bare.js", { type: "module" }).onmessage = () => document.body.dataset.live = "";
</script><body>Pyodide</body>"""
WHEN_LIVE = """new MutationObserver(() => (window.liveAt ??= performance.now()))
    .observe(document, { subtree: true, attributeFilter: ["data-live"] })"""


def write_bare_pyodide(folder):
    folder.mkdir()
    for name, content in _runtime._members(*_runtime._fetched("pyodide").values()).items():
        (folder / name).write_bytes(content)
    (numpy,) = (path for name, path in _runtime._fetched("wheels").items() if "numpy" in name)
    shutil.copy(numpy, folder / "numpy-0-py3-none-any.whl")
    (folder / "bare.js").write_text(BARE, encoding="utf-8")
    (folder / "index.html").write_text(BARE_PAGE, encoding="utf-8")


def seconds_until_live(browser, address):
    with watched_page(browser) as page:  # with an empty cache
        page.add_init_script(WHEN_LIVE)
        page.goto(address)
        return page.wait_for_function("window.liveAt", polling=500).json_value() / 1000


def starting(browser, site):
    pages = ["bare/", "playground.html#vlad", *(f"{lesson}.html" for lesson in LESSONS)]
    rounds = [[seconds_until_live(browser, f"{site}/{p}") for p in pages] for _ in range(ROUNDS)]
    bare, *ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"Bare Pyodide imports numpy after {bare:.1f} s")
    for page, seconds in zip(pages[1:], ours, strict=True):
        print(f"{page} is live after {seconds:.1f} s ({seconds / bare:.2f}×)", flush=True)


def fetching_and_memory(site, sent):
    """In a browser of its own, whose largest renderer is the tab."""
    others = set(psutil.Process().children(recursive=True))
    with chromium() as browser, watched_page(browser) as page:
        for lesson in LESSONS[::-1]:
            sent.clear()
            page.goto(f"{site}/{lesson}.html")
            page.wait_for_selector("[data-live][data-complete]")
            page.get_by_role("button", name="Check").first.click()  # starts the second Python
            page.wait_for_selector(".exercise .milviz-card")
            sizes = {path: len(gzip.compress(path.read_bytes())) / 1e6 for path in sent}
            runtime = sum(size for path, size in sizes.items() if "live-" in str(path))
            ours = set(psutil.Process().children(recursive=True)) - others
            tabs = (
                p.memory_full_info() for p in ours if "--type=renderer" in " ".join(p.cmdline())
            )
            tab = max(tabs, key=lambda memory: memory.rss)
            print(
                f"{lesson} fetches {sum(sizes.values()):.1f} MB gzipped ({runtime:.1f} runtime); "
                f"the tab holds {tab.uss / 1e6:.0f} MB, {tab.rss / 1e6:.0f} with shared libraries"
            )


def dragging(browser, site, lab):
    print("| Explorer | JupyterLab | Live site | Speed-up |\n|---|---|---|---|")
    with watched_page(browser) as in_lab, watched_page(browser) as in_site:
        lab.write("speed.ipynb", "")
        lab.open(in_lab, "speed.ipynb")
        in_site.goto(f"{site}/playground.html")
        times = {in_lab: [], in_site: []}
        for page in times:
            page.add_script_tag(content=STOPWATCH)
        for name in (m.walkthrough for m in GALLERY if m.is_live and m.walkthrough in WITH_DRAGS):
            run_cell(in_lab, 0, f"import milviz\nmilviz.explore.{name}()")
            in_site.goto(f"{site}/playground.html#{name}")
            for round_ in range(ROUNDS):
                for page, own in times.items():
                    ready = f"[data-method={name}][data-complete]:not([data-gliding], [data-busy])"
                    page.locator(ready).scroll_into_view_if_needed()
                    own += drag(page, handles(name)[0], (-1) ** round_)[0]
                    page.get_by_role("button", name="Undo").click()
                    page.wait_for_timeout(1500)
            slow, fast = (statistics.median(own[-5 * ROUNDS :]) for own in times.values())
            print(f"| {name} | {slow:.0f} | {fast:.0f} | {slow / fast:.1f}× |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as home, serving(Path(home, "site")) as (site, sent):
        build(Path(home, "site"), None, LESSONS, live=True)
        write_bare_pyodide(Path(home, "site", "bare"))
        fetching_and_memory(site, sent)
        with chromium() as browser:
            starting(browser, site)
            with Lab(home) as lab:
                dragging(browser, site, lab)


if __name__ == "__main__":
    main()
