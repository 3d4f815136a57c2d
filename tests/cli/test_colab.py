"""What Colab needs. .ci/oldest runs these with its versions; Colab itself is untried."""

import base64
import re
import shlex
import subprocess
import sys
from urllib.parse import unquote

import nbformat
import pytest
import yaml
from jupyter_client.manager import start_new_kernel
from packaging.requirements import Requirement

from milviz._files import bundled
from milviz.cli import main

LESSONS = sorted(bundled("notebooks").glob("*.ipynb"))
COLAB = {"anywidget": "0.9.21", "ipywidgets": "7.7.1", "plotly": "5.24.1"}
VIEW = "application/vnd.jupyter.widget-view+json"
# What anywidget uses of Colab's own package.
STAND_IN = """
import sys
from types import SimpleNamespace as Names
sys.modules["google.colab.output"] = Names(
    enable_custom_widget_manager=lambda: None, _widgets=Names(_installed_url="manager.js")
)
from milviz import explore
made = []
"""


def test_each_copy_has_its_pictures_its_links_and_one_cell_that_installs(tmp_path, capsys):
    assert main(["links", "owner/repo", "--ref", "term/2", "--colab", str(tmp_path)]) == 0
    branch = "https://colab.research.google.com/github/owner/repo/blob/colab-term%2F2/"
    assert f"({branch}{LESSONS[0].name})" in capsys.readouterr().out
    for lesson in LESSONS:
        nbformat.validate(copy := nbformat.read(tmp_path / lesson.name, 4))
        install = copy.cells.pop(1).source
        for cell, original in zip(copy.cells, nbformat.read(lesson, 4).cells, strict=True):
            if cell.cell_type == "code":
                assert cell == original
                continue
            targets = (re.findall(r"\]\(([^#)]+)", one.source) for one in (cell, original))
            for target, file in zip(*targets, strict=True):
                if file.endswith(".png"):
                    picture = base64.b64decode(target.removeprefix("data:image/png;base64,"))
                    assert picture == (lesson.parent / file).read_bytes()
                elif ":" not in file:
                    assert unquote(target) == unquote(branch) + file

    _, ours, others = map(shlex.split, install.splitlines())
    assert ours[-2:] == ["--no-deps", "git+https://github.com/owner/repo@term/2"]
    needs = {need.name: need.specifier for need in map(Requirement, others[3:])}
    assert all(version in needs[name] for name, version in COLAB.items())
    assert "latex2mathml" in needs
    assert not {"jupyterlab", "voila"} & set(needs)

    assert main(["links", "owner/repo", "--colab", str(tmp_path)]) == 1
    assert "new or empty folder" in capsys.readouterr().err


@pytest.mark.slow
def test_the_workflow_pushes_the_copies_to_the_branch_of_the_link(tmp_path):
    workflow = (bundled("notebooks").parent / ".github/workflows/colab.yml").read_bytes()
    push = yaml.safe_load(workflow)["jobs"]["copies"]["steps"][-1]["run"]
    script = f"""
        milviz() {{ {shlex.quote(sys.executable)} -m milviz "$@"; }}
        GITHUB_REPOSITORY=owner/repo GITHUB_REF_NAME=main GITHUB_SHA=1 RUNNER_TEMP=$PWD
        git init --bare origin; git clone origin clone; cd clone; touch README; git add README
        git -c user.name=a -c user.email=a@example.org commit -m first
        {push}"""
    printed = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, encoding="utf-8")
    (branch,) = re.findall(r"/blob/([^/]+)/", printed)
    listing = ["git", "-C", tmp_path / "origin", "ls-tree", "--name-only", branch]
    assert subprocess.check_output(listing).decode().split() == [path.name for path in LESSONS]


@pytest.mark.slow
@pytest.mark.oldest
def test_an_explorer_is_shown_and_is_closed_when_its_cell_runs_again():
    manager, client = start_new_kernel()

    def run(code, metadata):
        """What the cell displays."""
        request = client.session.msg("execute_request", {"code": code, "silent": False})
        client.shell_channel.send(request | {"metadata": metadata})
        shown = []
        while True:
            message = client.get_iopub_msg(timeout=120)
            content = message["content"]
            assert message["msg_type"] != "error", "\n".join(content["traceback"])
            if message["msg_type"] == "display_data":
                shown.append(content)
            is_ours = message["parent_header"].get("msg_id") == request["msg_id"]
            if is_ours and content.get("execution_state") == "idle":
                return shown

    try:
        run(STAND_IN, {})
        for cell in [{"colab": {"cell_id": "a"}}, {"cell_id": "b"}, {"cellId": "c"}] * 2:
            widget, still = run("made.append(explore.kmeans())\nmade[-1]", cell)
        assert widget["metadata"][VIEW]["colab"]["custom_widget_manager"]["url"] == "manager.js"
        assert "<img" in still["data"]["text/html"]
        run(f"assert made[-1].model_id == {widget['data'][VIEW]['model_id']!r}", {})
        run("assert [one.comm is None for one in made] == [True] * 3 + [False] * 3", {})
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
