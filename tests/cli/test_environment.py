"""What Binder, a JupyterHub and Windows need of the repository."""

import io
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
import yaml

from benchmarks.classroom import measure
from milviz.cli import _COMMANDS, main
from milviz.demo import JUPYTER_FILES

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
CONDA = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))


def test_binder_finds_a_python_version_and_installs_the_package():
    python, *_, pip = CONDA["dependencies"]
    assert re.fullmatch(r"python=3\.\d+", python)
    assert pip == {"pip": ["-e ."]}
    assert CONDA["channels"] == ["conda-forge"]
    assert not any((ROOT / hides_root).exists() for hides_root in ("binder", ".binder"))


def test_conda_provides_every_dependency_but_one():
    offered = {line.replace("matplotlib-base", "matplotlib") for line in CONDA["dependencies"][:-1]}
    (left_to_pip,) = set(PROJECT["project"]["dependencies"]) - offered
    assert left_to_pip.startswith("math-core")


def test_installing_gives_every_jupyter_server_the_demo_s_template():
    shared = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"].get("shared-data", {})
    assert shared.get(JUPYTER_FILES.relative_to(ROOT).as_posix()) == "share/jupyter"


def test_windows_can_hold_every_file():
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True)
    if listed.returncode:
        pytest.skip("Needs a git checkout.")
    names = listed.stdout.decode("utf-8").lower().split("\0")[:-1]
    assert len(set(names)) == len(names)
    forbidden = r'[<>:"\\|?*]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)'
    assert not [name for name in names if re.search(forbidden, name) or len(name) > 120]


@pytest.mark.parametrize("command", _COMMANDS)
def test_help_prints_in_a_japanese_windows_pipe(command, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp932", write_through=True))
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert b"usage: milviz" in sys.stdout.buffer.getvalue()
    print("Voilà")  # as a path or a label might be


@pytest.mark.slow
def test_the_classroom_check_notices_a_stray_write_and_an_unnamed_encoding(tmp_path):
    stray = tmp_path.resolve() / "stray"
    code = f"open('mine.txt', 'w').close()\nopen({str(stray)!r}, 'wb').close()"
    lesson = tmp_path / "01.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), lesson)
    found = measure(lesson)
    assert (found["kept"], found["outside"]) == (["mine.txt"], [str(stray)])
    assert len(found["text"]) == 1
    assert found["MB"] > 10
