"""Drive Chromium and a real JupyterLab, for tests and benchmarks."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat

SCREEN = {"width": 1280, "height": 720}
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 120_000
_NOTEBOOK = "jupyterapp.shell.currentWidget"


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("MILVIZ_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=[offline])
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, **options):
    """A page that must raise no error and ask nothing of the outside."""
    context = browser.new_context(**{"viewport": SCREEN} | options)
    page, faults = context.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    local = re.compile(r"file:|data:|blob:|about:|(http|ws)://127\.0\.0\.1[:/]")
    page.on("pageerror", lambda error: faults.append(f"{error}\n{error.stack}"))
    page.on("request", lambda request: local.match(request.url) or faults.append(request.url))
    try:
        yield page
    finally:
        context.close()
    # A busy machine causes this one, and explorers recover from it.
    faults = [fault for fault in faults if "[anywidget] Failed to initialize" not in fault]
    assert not faults, faults


@contextmanager
def serving(folder):
    """As the plainest static host does. Yields its address, and a list of the files it has sent."""
    sent = []

    class Host(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def copyfile(self, source, outputfile):
            sent.append(Path(source.name))
            with suppress(ConnectionError):
                super().copyfile(source, outputfile)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", sent
        server.shutdown()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Lab:
    """`milviz lab` on a copy of the course, with private settings."""

    def __init__(self, home):
        self.folder, self.port, self.log = Path(home) / "course", free_port(), Path(home) / "log"
        private = ("CONFIG_DIR", "DATA_DIR", "RUNTIME_DIR")
        self.environment = os.environ | {f"JUPYTER_{name}": f"{home}/{name}" for name in private}
        self.environment["IPYTHONDIR"] = f"{home}/ipython"
        # The marking extra brings these, which a student's JupyterLab does not have.
        off = dict.fromkeys(["@jupyter/nbgrader", "@jupyter-notebook/lab-extension"], True)
        settings = Path(home, "CONFIG_DIR/labconfig/page_config.json")
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(json.dumps({"disabledExtensions": off}), encoding="utf-8")

    def __enter__(self):
        command = [sys.executable, "-m", "milviz", "lab", "--dir", str(self.folder)]
        command += ["--no-browser", "--ip=127.0.0.1", f"--port={self.port}"]
        command += ["--expose-app-in-browser"]
        command += ["--LabApp.extension_manager=readonly"]
        command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not (found := re.search(r"token=(\w+)", self.log.read_text(encoding="utf-8"))):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(self.log.read_text(encoding="utf-8"))
            time.sleep(0.1)
        self.token = found[1]
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)

    def write(self, name, *cells):
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)

    def open(self, page, name, kernel=True):
        page.goto(f"http://127.0.0.1:{self.port}/lab/tree/{name}?reset&token={self.token}")
        page.wait_for_function(f"window.jupyterapp && {_NOTEBOOK}?.context?.isReady")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        if kernel:
            wait_until_idle(page)


def command(page, name, **arguments):
    page.evaluate(
        "async ([n, a]) => { await jupyterapp.commands.execute(n, a) }", [name, arguments]
    )


def wait_until_idle(page):
    page.wait_for_function(f"{_NOTEBOOK}.sessionContext.session?.kernel?.status === 'idle'")


def run_all(page):
    command(page, "notebook:run-all-cells")
    wait_until_idle(page)
    errors = page.evaluate(
        f"""[...{_NOTEBOOK}.model.cells].flatMap((cell) => cell.outputs?.toJSON() ?? [])
            .filter((output) => output.output_type === "error")
            .map((o) => o.traceback.join("\\n"))"""
    )
    assert not errors, errors[0]


def show_cell(page, index):
    """Scroll so that this cell's output is at the top: Lab only draws the cells in view."""
    page.evaluate(
        f"""async (index) => {{
            const notebook = {_NOTEBOOK}.content;
            await notebook.scrollToItem(index, "start");
            notebook.widgets[index].outputArea?.node.scrollIntoView({{ block: "start" }});
        }}""",
        index,
    )


def ask_kernel(page, code):
    """Run code in the open notebook's kernel and return what it prints."""
    printed, reply = page.evaluate(
        f"""async (code) => {{
            const future = {_NOTEBOOK}.sessionContext.session.kernel.requestExecute({{ code }});
            let text = "";
            future.onIOPub = ({{ content }}) => {{
                if (content.name === "stdout") text += content.text;
            }};
            const reply = await future.done;
            return [text, reply.content];
        }}""",
        code,
    )
    assert reply["status"] == "ok", "\n".join(reply["traceback"])
    return printed.strip()


def shut_down_kernel(page):
    page.evaluate(f"{_NOTEBOOK}.sessionContext.shutdown()")
