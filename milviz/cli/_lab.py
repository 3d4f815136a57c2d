"""``milviz lab``: open the course in JupyterLab."""

import argparse
import hashlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from milviz._files import bundled, is_checkout, replacing
from milviz.demo import JUPYTER_FILES

PASSES_OPTIONS = True
_DEFAULT_FOLDER = "~/milviz-course"
_FIRST_LESSON = "00_start_here.ipynb"
_ORIGINS = ".milviz"  # in the student's folder: the checksum of each lesson as it was copied


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dir",
        type=Path,
        help="your folder for the notebooks; missing ones are copied there, and none is ever "
        f"overwritten (default: the checkout's own, or else {_DEFAULT_FOLDER})",
    )
    parser.epilog = "Other options, such as --port 9000 or --no-browser, go to JupyterLab."


def run(arguments: argparse.Namespace) -> int:
    folder = course_folder(arguments.dir)
    print(f"Your notebooks are in {folder}", flush=True)
    if outdated := outdated_lessons(folder):
        print(
            f"This milviz has newer versions of {', '.join(outdated)}.\nYours are untouched. To "
            "get a new one, rename yours or move it away, and run this command again.",
            flush=True,
        )
    ours = {"--LabApp.default_url": f"/lab/tree/{_FIRST_LESSON}"}
    options = with_defaults(ours, arguments.extra)
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        options.insert(0, "--allow-root")  # as in most containers
    return serve(["jupyterlab", *options], folder)


def with_defaults(ours: Mapping[str, object], theirs: list[str]) -> list[str]:
    given = {word.partition("=")[0] for word in theirs}
    return [*(f"{name}={value}" for name, value in ours.items() if name not in given), *theirs]


def course_folder(chosen: Path | None) -> Path:
    """Where the student works, with every notebook present."""
    source = bundled("notebooks")
    if chosen is None and is_checkout():
        return source
    folder = (chosen or Path(_DEFAULT_FOLDER)).expanduser().resolve()
    for original in [*source.glob("*.ipynb"), *source.glob("images/*")]:
        copy = folder / original.relative_to(source)
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with replacing(copy) as scratch:
                shutil.copyfile(original, scratch)
            if original.suffix == ".ipynb":
                (folder / _ORIGINS).mkdir(exist_ok=True)
                _origin(copy).write_bytes(_checksum(original))
    return folder


def outdated_lessons(folder: Path) -> list[str]:
    """Those copied from another version. A copy with no record counts unless it is the same."""
    names = []
    for original in sorted(bundled("notebooks").glob("*.ipynb")):
        origin = _origin(copy := folder / original.name)
        if _checksum(original) not in (_checksum(copy), origin.is_file() and origin.read_bytes()):
            names.append(copy.name)
    return names


def _origin(copy: Path) -> Path:
    return copy.parent / _ORIGINS / f"{copy.stem}.sha256"


def _checksum(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).hexdigest().encode()


def serve(module_and_options: list[str], folder: Path) -> int:
    """Run a Jupyter server from this Python in `folder`, and leave Ctrl-C to it."""
    if version("ipywidgets").startswith("7."):  # pip keeps it, for Colab's sake
        print("Explorers may be blank with ipywidgets 7. Run milviz doctor.", flush=True)
    command = [sys.executable, "-m", *module_and_options]
    os.chdir(folder)
    # The demo's template and Lab's quieter defaults, which only some ways of installing put there.
    for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
        os.environ[name] = os.pathsep.join(filter(None, [str(JUPYTER_FILES), os.getenv(name)]))
    if os.name == "posix":
        os.execv(sys.executable, command)
    with subprocess.Popen(command) as server:  # on Windows, exec would detach from the console
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return server.wait()
