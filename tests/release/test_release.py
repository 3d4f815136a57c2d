"""Programs and files from release 0.1.0 keep working. Its own code wrote the folder 0.1.0."""

import ast
import inspect
import json
import re
import shutil
from importlib import import_module
from pathlib import Path

import nbformat
import numpy as np
import pytest

import milviz
from milviz import course, datasets, evaluation, explore, walkthroughs
from milviz.cli import main
from tools.build_notebooks import NOTEBOOKS

RELEASE = Path(__file__).with_name("0.1.0")
FACTS = json.loads((RELEASE / "facts.json").read_text(encoding="utf-8"))
NAMES = [key.split()[1] for key in FACTS if key.startswith("walkthrough ")]


def released_names():
    """Each entry of its API page: the module, the class if it is a member, and the usage."""
    for line in (RELEASE / "api.md").read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            module = line[3:]
        elif line.startswith("- "):
            owner = re.match(r"\w+", line[3:])[0]
            yield module, "", line[3:-1]
        else:
            yield module, owner, line[6:-1]


@pytest.mark.parametrize(("module", "owner", "usage"), list(released_names()))
def test_names_keep_their_arguments_positions_and_defaults(module, owner, usage):
    home = getattr(import_module(module), owner) if owner else import_module(module)
    name, rest = re.match(r"(\w+)(.*)", usage).groups()
    thing = getattr(home, name)
    if rest.startswith(" = "):
        before = ast.literal_eval(rest[3:])
        assert thing[: len(before)] == before
    elif rest:
        before = inspect.signature(eval(f"lambda {rest[1:-1]}: None")).parameters
        now = {n: p for n, p in inspect.signature(thing).parameters.items() if n != "self"}
        for position, old in enumerate(before.values()):
            assert old.default in (old.empty, now[old.name].default)
            if old.kind == old.POSITIONAL_OR_KEYWORD:
                assert (list(now)[position], now[old.name].kind) == (old.name, old.kind)
        added = [p for n, p in now.items() if n not in before and p.kind != p.VAR_KEYWORD]
        assert [p for p in added if p.default is p.empty] == []


@pytest.mark.parametrize("command", FACTS["flags"])
def test_commands_keep_their_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(FACTS["flags"][command]) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_quizzes_and_exercises_keep_their_names():
    for name in FACTS["quizzes"]:
        assert "A. " in repr(course.quiz(name))
    for name, parameters in FACTS["exercises"].items():
        assert repr(course.solution(name)).startswith(f"def {name}({', '.join(parameters)}):")


@pytest.mark.parametrize("scene", [key[4:] for key in FACTS if key.startswith("toy ")])
def test_toy_scenes_keep_their_data(scene):
    data = datasets.toy(scene)
    values = np.ravel(data.bags), np.concatenate(data.instance_y)
    assert [v @ np.arange(len(v)) for v in values] == pytest.approx(FACTS[f"toy {scene}"])


@pytest.mark.parametrize("name", NAMES)
def test_walkthroughs_and_explorers_keep_their_scene_frames_and_settings(name):
    walk, before = getattr(walkthroughs, name)(), FACTS[f"walkthrough {name}"]
    assert (walk.train.name, walk.accuracy) == (before["scene"], before["accuracy"])
    assert [frame for frame in walk.frames.names if frame in before["frames"]] == before["frames"]
    explorer = getattr(explore, name)(controls=[*before["controls"], "draw", "share"])
    assert {key: explorer.settings[key] for key in before["settings"]} == before["settings"]


@pytest.mark.parametrize("name", [*NAMES, "compare"])
def test_scene_files_open_whole(name):
    path, before = RELEASE / "scenes" / f"{name}.json", FACTS[f"scene {name}"]
    explorer, saved = explore.load(path), json.loads(path.read_text(encoding="utf-8"))
    assert saved["settings"].items() <= explorer.settings.items()
    assert saved["frame"] in explorer.walkthrough.frames.names
    assert [bag.tolist() for bag in explorer.walkthrough.train.bags] == saved["train"]["bags"]
    assert (len(explorer.data), explorer.accuracy) == (before["n_bags"], before["accuracy"])
    if before["state"]:
        state = np.concatenate([np.ravel(part) for part in explorer.state])
        assert state == pytest.approx(before["state"], abs=1e-5)


@pytest.mark.parametrize("name", ["bags.csv", "bags.npz"])
def test_data_sets_open_whole(name):
    data = datasets.read(RELEASE / name)
    expected = [[[i % 2 * 3 + i / 8, 1], [0.5, i / 4]] for i in range(8)]
    assert ([bag.tolist() for bag in data.bags], data.y.tolist()) == (expected, [0, 1] * 4)


def test_no_fold_of_a_checkpoint_is_run_again(tmp_path):
    checkpoint = Path(shutil.copy(RELEASE / "checkpoint.jsonl", tmp_path))
    methods = {name: name for name in evaluation.METHODS[:12]} | {
        "views": milviz.MultiView(milviz.VLADEncoder(1)),
        "chosen": milviz.MiVLAD(codebook=milviz.RepresentativeCodebook(2)),
    }
    data = datasets.read(RELEASE / "bags.npz")
    results = evaluation.compare(data, methods, n_folds=2, checkpoint=checkpoint, progress=False)
    assert len(results.dropna()) == 28
    assert checkpoint.read_bytes() == (RELEASE / "checkpoint.jsonl").read_bytes()


def changed_lessons():
    """The code of each released lesson, unless test_lessons.py runs the very same cells."""
    for copy in sorted(RELEASE.glob("lessons/*")):
        cells = copy.read_text(encoding="utf-8").removesuffix("\n").split("\n# %%\n")
        today = nbformat.read(NOTEBOOKS / f"{copy.stem}.ipynb", as_version=4).cells
        if cells != [cell.source for cell in today if cell.cell_type == "code"]:
            yield pytest.param(cells, id=copy.stem)


@pytest.mark.parametrize("cells", list(changed_lessons()))
def test_a_student_s_copy_of_a_lesson_still_runs(cells, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for cell in cells:
        *statements, last = ast.parse(cell).body
        if isinstance(last, ast.Expr):
            exec(compile(ast.Module(statements, []), "cell", "exec"), names)
            shown = eval(ast.unparse(last), names)
            assert getattr(shown, "_repr_html_", shown.__repr__)()
        else:
            exec(cell, names)
