import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from milviz.cli import _doctor, main

posix_only = pytest.mark.skipif(os.name != "posix", reason="Uses POSIX scripts and quoting.")


@pytest.fixture(autouse=True)
def settings(monkeypatch, tmp_path):
    """Private Jupyter folders, which come before the environment's own."""
    for name in ("CONFIG", "DATA"):
        monkeypatch.setenv(f"JUPYTER_{name}_DIR", str(tmp_path / name))
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


def pretend(monkeypatch, **versions):
    real = _doctor._version
    monkeypatch.setattr(_doctor, "_version", lambda name: versions.get(name, real(name)))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def problem(capsys):
    """The one problem that is reported, and its remedy."""
    assert main(["doctor"]) == 1
    (_, found) = capsys.readouterr().out.split("PROBLEM")
    text, remedy = found.split("Fix: ")
    return text, remedy.splitlines()[0]


def test_a_sound_installation(capsys):
    assert main(["doctor"]) == 0
    assert capsys.readouterr().out.count("\nok ") == 6


@posix_only
@pytest.mark.parametrize("state", ["is in another environment", "does not start"])
@pytest.mark.slow
def test_a_stray_kernel_is_mended_by_the_advice(capsys, tmp_path, state):
    if "another" in state:
        venv.create(tmp_path / "other", symlinks=True)
    spec = {"argv": [str(tmp_path / "other/bin/python")], "display_name": "x", "language": "python"}
    write(tmp_path / "DATA/kernels/python3/kernel.json", spec)
    text, remedy = problem(capsys)
    assert state in text
    assert remedy.endswith("--user")
    subprocess.run(shlex.split(remedy), check=True)
    assert main(["doctor"]) == 0


@posix_only
def test_a_server_in_another_environment(capsys, tmp_path, monkeypatch):
    write(tmp_path / "bin/jupyter", f"""#!/bin/sh\necho '{{"data": ["{tmp_path}"]}}'""")
    (tmp_path / "bin/jupyter").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    text, remedy = problem(capsys)
    assert "another environment" in text
    assert "milviz lab" in remedy
    assert "anywidget==" in remedy


def test_an_old_extension_hides_the_right_one(capsys, tmp_path):
    old = tmp_path / "DATA/labextensions/anywidget"
    build = {"load": "static/remoteEntry.js"}
    write(
        old / "package.json",
        {"name": "anywidget", "version": "0.6.1", "jupyterlab": {"_build": build}},
    )
    text, remedy = problem(capsys)
    assert "anywidget 0.6.1" in text
    assert remedy == f"Delete {old}"
    shutil.rmtree(old)
    assert main(["doctor"]) == 0


def test_a_missing_extension(capsys, monkeypatch):
    monkeypatch.setitem(_doctor._EXTENSIONS, "absent", "its-package")
    text, remedy = problem(capsys)
    assert "absent is missing" in text
    assert remedy.endswith("--force-reinstall --no-deps its-package")


def test_a_disabled_extension(capsys, tmp_path):
    write(
        tmp_path / "CONFIG/labconfig/page_config.json", {"disabledExtensions": {"anywidget": True}}
    )
    text, remedy = problem(capsys)
    assert "anywidget is disabled" in text
    assert "labextension enable anywidget" in remedy


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (r"C:\course\.venv\Scripts\python.exe", r"C:\course\.venv\Scripts\python.exe"),
        (r"C:\Program Files\python.exe", r'& "C:\Program Files\python.exe"'),
        (r"C:\it's(1)$x\python.exe", r"""& "C:\it's(1)`$x\python.exe" """.strip()),
    ],
)
def test_powershell_can_run_the_advice(path, command):
    assert _doctor._as_command(path, on_windows=True) == command


@pytest.mark.parametrize(("version", "words"), [("7.8.1", "7.8.1"), (None, "not installed")])
def test_an_old_or_missing_package(capsys, monkeypatch, version, words):
    pretend(monkeypatch, ipywidgets=version)
    text, remedy = problem(capsys)
    assert words in text
    assert sys.executable in remedy
    assert 'install "ipywidgets>=8' in remedy


def test_a_jinja2_that_the_demo_cannot_use(capsys, monkeypatch):
    pretend(monkeypatch, jinja2="3.1.4")
    assert problem(capsys)[1].endswith('install "jinja2>=3.1.5"')


def test_the_advice_does_without_a_missing_pip(capsys, monkeypatch):
    pretend(monkeypatch, pip=None)
    assert problem(capsys)[1].startswith("uv pip install --python")


def test_a_damaged_setting_is_reported_without_a_traceback(capsys, tmp_path):
    write(tmp_path / "DATA/kernels/python3/kernel.json", "{")
    assert "Could not check the kernel" in problem(capsys)[0]
