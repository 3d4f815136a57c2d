"""``milviz doctor``: look for the usual causes of blank widgets, and say how to fix each.

A widget has two halves: a Python package in the kernel, and an extension that the server hands to
the browser. It is blank when either is missing, or when they do not match.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import milviz
from milviz._files import is_checkout

_EXTENSIONS = {  # and the package that brings each
    "@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets",
    "anywidget": "anywidget",
    "jupyterlab-plotly": "plotly",
}
_FOR_JUPYTERLAB = "ipywidgets>=8.1"  # milviz also takes Colab's 7, which JupyterLab 4 cannot show
_WIDGET_MANAGER_MAJOR = "5"  # the one for ipywidgets 8


def _as_command(program: str, on_windows: bool) -> str:
    """PowerShell takes a quoted path for a string, unless & stands before it."""
    if not on_windows:
        return shlex.quote(program)
    if re.fullmatch(r"[\w:\\/.-]+", program):
        return program
    return '& "' + re.sub(r"[$`]", r"`\g<0>", program) + '"'


_PYTHON = _as_command(sys.executable, sys.platform == "win32")
_OWN_SERVER = f"{_PYTHON} -m milviz lab"


class Finding(NamedTuple):
    text: str
    remedy: str = ""  # none if all is well


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 if there is something to fix."


def run(arguments: argparse.Namespace) -> int:
    print(f"milviz {milviz.__version__}, Python {sys.version.split()[0]} at {sys.executable}\n")
    faults = 0
    for check in (_packages, _kernel, _extensions, _server):
        try:
            findings = list(check())
        except Exception as error:  # a broken installation is just what this command is for
            reason = f"Could not check the {check.__name__[1:]}: {type(error).__name__}: {error}"
            findings = [
                Finding(reason, "Fix the file named here, or any other problem, and try again.")
            ]
        for text, remedy in findings:
            print(f"PROBLEM  {text}\n         Fix: {remedy}" if remedy else f"ok       {text}")
            faults += bool(remedy)
    if faults:
        print("\nAfter fixing, stop JupyterLab, start it again and reload the page.")
        if _PYTHON.startswith("&"):
            print("These commands are for PowerShell. In cmd.exe, leave out the &.")
    else:
        print(
            "\nNothing is wrong here. If a widget is still blank, reload the page and choose\n"
            "Run > Run All Cells: a saved notebook's widgets work only when their cells run."
        )
    return int(faults > 0)


def requirements() -> list[str]:
    """What milviz needs. After a `git pull`, the installed list may be out of date."""
    if is_checkout():
        project = (Path(milviz.__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8")
        return list(tomllib.loads(project)["project"]["dependencies"])
    return [line for line in metadata.requires("milviz") or () if "extra ==" not in line]


def _packages() -> Iterator[Finding]:
    from packaging.requirements import Requirement

    faults = []
    for line in requirements():
        needed = Requirement(_FOR_JUPYTERLAB if line.startswith("ipywidgets") else line)
        found = _version(needed.name)
        if not found or not needed.specifier.contains(found, prereleases=True):
            state = f"{found} is not {needed.specifier}" if found else "is not installed"
            faults.append(Finding(f"{needed.name} {state}.", f'{_pip_install()} "{needed}"'))
    shown = (f"{name} {_version(name)}" for name in ("jupyterlab", "ipywidgets", "anywidget"))
    yield from faults or [Finding(f"The packages are new enough: {', '.join(shown)}.")]


def _pip_install() -> str:
    """An environment without pip was most likely made by uv."""
    if _version("pip"):
        return f"{_PYTHON} -m pip install"
    return f"uv pip install --python {_PYTHON.removeprefix('& ')}"


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _kernel() -> Iterator[Finding]:
    from jupyter_client.kernelspec import KernelSpecManager

    spec = KernelSpecManager().get_kernel_spec("python3")
    python = spec.argv[0]
    # Jupyter replaces these bare names with the server's own Python.
    own_names = ("python", "python3", f"python3.{sys.version_info.minor}", sys.executable)
    prefix = python in own_names or _ask(python, "-c", "import sys; print(ascii(sys.prefix))")
    if prefix in (True, ascii(sys.prefix)):
        yield Finding("The notebooks' kernel is this Python.")
        return
    state = "is in another environment" if prefix else "does not start"
    is_users = not Path(spec.resource_dir).is_relative_to(sys.prefix)
    yield Finding(
        f"The notebooks' kernel, {python}, {state}. It is registered in {spec.resource_dir}.",
        f"{_PYTHON} -m ipykernel install {'--user' if is_users else '--sys-prefix'}",
    )


def _extensions() -> Iterator[Finding]:
    from jupyter_core.paths import jupyter_path
    from jupyterlab_server.config import get_page_config

    folders = jupyter_path("labextensions")
    settings = str(Path(sys.prefix, "share", "jupyter", "lab", "settings"))
    disabled = get_page_config(folders, settings).get("disabledExtensions", ())
    for name, package in _EXTENSIONS.items():
        reinstall = f"{_pip_install()} --force-reinstall --no-deps {package}"
        folder = _extension_folder(name, folders)
        if folder is None:
            yield Finding(f"The extension {name} is missing.", reinstall)
        elif off := [entry for entry in disabled if entry.partition(":")[0] == name]:
            enable = f"{_PYTHON} -m jupyter labextension enable {off[0]}"
            yield Finding(f"The extension {name} is disabled.", enable)
        elif mismatch := _mismatch(name, folder):
            is_stray = not folder.is_relative_to(sys.prefix)
            yield Finding(mismatch, f"Delete {folder}" if is_stray else f"{reinstall} --upgrade")
        else:
            yield Finding(f"The extension {name} is installed and enabled.")


def _extension_folder(name: str, folders: Sequence[str | Path]) -> Path | None:
    candidates = (Path(folder, name) for folder in folders)
    return next((path for path in candidates if (path / "package.json").is_file()), None)


def _mismatch(name: str, folder: Path) -> str:
    """Why the extension in `folder` does not suit the kernel's package, if it does not."""
    found = json.loads((folder / "package.json").read_text(encoding="utf-8"))["version"]
    package = _EXTENSIONS[name]
    if package == "jupyterlab_widgets":
        package, suits = "ipywidgets", found.split(".")[0] == _WIDGET_MANAGER_MAJOR
    else:
        # anywidget asks the browser for its own minor version; plotly only changes with a major.
        parts = 2 if package == "anywidget" else 1
        suits = found.split(".")[:parts] == (_version(package) or found).split(".")[:parts]
    return (
        ""
        if suits
        else f"The extension {name} {found} does not suit {package} {_version(package)}."
    )


def _server() -> Iterator[Finding]:
    """`milviz lab` always starts the right server, but `jupyter lab` starts the first on PATH."""
    jupyter = shutil.which("jupyter")
    if (
        not jupyter
        or Path(jupyter).resolve().parent == Path(sysconfig.get_path("scripts")).resolve()
    ):
        yield Finding("The server is in the same environment as the kernel.")
        return
    answer = _ask(jupyter, "--paths", "--json")
    folders = [Path(data, "labextensions") for data in json.loads(answer)["data"]] if answer else []
    found = {name: _extension_folder(name, folders) for name in _EXTENSIONS}
    lacking = [name for name, folder in found.items() if not folder or _mismatch(name, folder)]
    where = f"`jupyter lab` would start {jupyter}, in another environment,"
    if lacking:
        packages = " ".join(f"{_EXTENSIONS[n]}=={_version(_EXTENSIONS[n])}" for n in lacking)
        yield Finding(
            f"{where} which lacks a matching {', '.join(lacking)}.",
            f"Start the course with {_OWN_SERVER}, or in that environment: pip install {packages}",
        )
    else:
        yield Finding(f"{where} which has the extensions. Choose this Python as its kernel.")


def _ask(*command: str) -> str:
    """What a program prints, or nothing if it fails."""
    try:
        return subprocess.run(
            command, capture_output=True, check=True, timeout=60, encoding="utf-8", errors="replace"
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
