"""Programs and files from every release keep working. Each release's own code wrote its folder."""

import ast
import inspect
import json
import linecache
import re
import shutil
from functools import partial
from importlib import import_module
from pathlib import Path

import nbformat
import numpy as np
import pytest

import milviz
from milviz import course, datasets, evaluation, explore, walkthroughs
from milviz.cli import main
from milviz.session import parse_link
from tools.build_notebooks import NOTEBOOKS

RELEASES = {
    path.parent: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).parent.glob("*/facts.json"))
}
# The only defaults that became "auto", as CHANGELOG.md tells.
NOW_AUTO = {"standardize": True, "n_init": 1}
EXCEPT_IN = {"project": {"standardize": False}, "projection": {}}
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def every_fact(kind):
    """One case for each fact of this kind, such as "toy", in each release."""
    cases = [
        pytest.param(release, key.split()[1], fact, id=f"{release.name}-{key}")
        for release, facts in RELEASES.items()
        for key, fact in facts.items()
        if key.startswith(f"{kind} ")
    ]
    return pytest.mark.parametrize(("release", "name", "before"), cases)


def released_names(release):
    """Each entry of its API page: the module, the class if it is a member, and the usage."""
    for line in (release / "api.md").read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            module = line[3:]
        elif line.startswith("- "):
            owner = re.match(r"\w+", line[3:])[0]
            yield module, "", line[3:-1]
        else:
            yield module, owner, line[6:-1]


@every_release
def test_names_keep_their_arguments_positions_and_defaults(release):
    for module, owner, usage in released_names(release):
        home = getattr(import_module(module), owner) if owner else import_module(module)
        name, rest = re.match(r"(\w+)(.*)", usage).groups()
        thing = getattr(home, name)
        if rest.startswith(" = "):
            before = ast.literal_eval(rest[3:])
            if name == "METHODS":  # whose order changed, as CHANGELOG.md tells
                assert set(before) <= set(thing)
            else:
                assert thing[: len(before)] == before
        elif rest:
            assert_same_call(thing, re.sub(r"=(nan|[a-z_]\w*(?=[,)]))", "=...", rest), usage)


def assert_same_call(function, released, usage):
    """A default written as ... is an object, which the page does not spell out."""
    before = inspect.signature(eval(f"lambda {released[1:-1]}: None")).parameters
    now = {n: p for n, p in inspect.signature(function).parameters.items() if n != "self"}
    for position, old in enumerate(before.values()):
        if old.name == "settings" and "settings" not in now:  # an explorer now names them all
            walkthrough = getattr(walkthroughs, function.__name__, function)
            assert set(inspect.signature(walkthrough).parameters) <= set(now), usage
            continue
        became_auto = EXCEPT_IN.get(function.__name__, NOW_AUTO)
        expected = "auto" if (old.name, old.default) in became_auto.items() else old.default
        assert expected in (old.empty, ..., now[old.name].default), usage
        if old.kind == old.POSITIONAL_OR_KEYWORD:
            assert (list(now)[position], now[old.name].kind) == (old.name, old.kind), usage
    added = [p for n, p in now.items() if n not in before and p.kind != p.VAR_KEYWORD]
    assert [p for p in added if p.default is p.empty] == [], usage


@every_release
def test_commands_keep_their_flags(release, capsys):
    for command, flags in RELEASES[release]["flags"].items():
        with pytest.raises(SystemExit):
            main([command, "--help"])
        assert set(flags) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


@every_release
def test_quizzes_and_exercises_keep_their_names(release):
    for name in RELEASES[release]["quizzes"]:
        assert "A. " in repr(course.quiz(name))
    for name, parameters in RELEASES[release]["exercises"].items():
        assert repr(course.solution(name)).startswith(f"def {name}({', '.join(parameters)}):")


@every_fact("toy")
def test_toy_scenes_keep_their_data(release, name, before):
    data = datasets.toy(name)
    values = np.ravel(data.bags), np.concatenate(data.instance_y)
    assert [v @ np.arange(len(v)) for v in values] == pytest.approx(before)


@every_fact("walkthrough")
def test_walkthroughs_and_explorers_keep_their_scene_frames_and_settings(release, name, before):
    walk = getattr(walkthroughs, name)()
    assert (walk.train.name, walk.accuracy) == (before["scene"], before["accuracy"])
    frames = before["frames"]
    if name == "milis":  # which moves get a frame of their own was never promised
        frames = [f for f in frames if not re.match("candidates-|hop-|others-|train-[2-9]", f)]
    if name == "miles":  # rounding settles ties, so the number of swaps depends on the processor
        frames = [f for f in frames if not re.match("fade-[3-9]", f)]
    assert [frame for frame in walk.frames.names if frame in frames] == frames
    explorer = getattr(explore, name)(controls=[*before["controls"], "draw", "share"])
    expected = before["settings"] | ({"n_init": "auto"} if name == "attention" else {})
    assert {key: explorer.settings[key] for key in expected} == expected


@every_fact("scene")
def test_scene_files_and_links_open_whole(release, name, before):
    path = release / "scenes" / f"{name}.json"
    saved, opened = json.loads(path.read_text(encoding="utf-8")), [explore.load(path)]
    if "link" in before:
        opened.append(explore.Explorer(parse_link(before["link"])))
    for explorer in opened:
        train = explorer.walkthrough.train
        assert saved["settings"].items() <= explorer.settings.items()
        assert saved["frame"] in explorer.walkthrough.frames.names
        np.testing.assert_allclose(np.vstack(train.bags), np.vstack(saved["train"]["bags"]), 1e-12)
        assert len(train.origins or ()) == len(saved["train"].get("pictures", ()))
        assert ("test bag" in explorer._session.verdict) == bool(saved.get("test_bag"))
        assert (len(explorer.data), explorer.accuracy) == (before["n_bags"], before["accuracy"])
        if before["state"]:
            state = np.concatenate([np.ravel(part) for part in explorer.state])
            assert state == pytest.approx(before["state"], abs=1e-5)


@pytest.mark.parametrize("frame", ["others-2-32", "candidates-2-31", "hop-2-31", "train-9"])
def test_a_scene_saved_on_a_folded_milis_frame_opens_whole_on_the_best_hop(frame, tmp_path):
    original, path = explore.milis(), tmp_path / "scene.json"
    saved = json.loads(original.save(path).read_text(encoding="utf-8"))
    path.write_text(json.dumps(saved | {"frame": frame}), encoding="utf-8")
    opened = explore.load(path)
    assert opened.accuracy == original.accuracy
    assert opened._session.frames.names[opened._session.step] == "hop-1-5"


@every_release
@pytest.mark.parametrize("name", ["bags.csv", "bags.npz"])
def test_data_sets_open_whole(release, name):
    data, facts = datasets.read(release / name), RELEASES[release]
    expected = [[[i % 2 * 3 + i / 8, 1], [0.5, i / 4]] for i in range(8)]
    assert ([bag.tolist() for bag in data.bags], data.y.tolist()) == (expected, [0, 1] * 4)
    assert data.positive == facts.get("positive", 1)
    assert np.asarray(data.groups).tolist() == facts.get("groups")


def test_a_saved_data_set_keeps_columns_that_look_like_ids_and_labels():
    data = datasets.read(Path(__file__).parent / "42b3a51" / "counting.csv")
    assert data.feature_names == ["x1", "x2", "x3"]
    assert data.bags[1].tolist() == [[2, 1, 0.5], [3, 1, 0.25]]


def test_a_model_of_text_goes_on_with_its_old_words(tmp_path):
    release = Path(__file__).parent / "42b3a51"
    words = RELEASES[release]["words"]
    milviz.load_model(release / "words.npz").save(tmp_path / "again.npz")
    for path in (release / "words.npz", tmp_path / "again.npz"):
        model = milviz.load_model(path)
        data = datasets.text_bags(words["documents"], like=model)
        assert model.decision_function(data) == pytest.approx(words["decisions"], abs=1e-5)
        with pytest.raises(ValueError, match="like=model"):
            model.predict(datasets.text_bags(words["documents"], [0, 1, 0, 1]))


@every_release
def test_the_folds_of_a_checkpoint_are_kept_but_computed_again_once(release, tmp_path):
    checkpoint = Path(shutil.copy(release / "checkpoint.jsonl", tmp_path))
    first_twelve = [name for name in evaluation.METHODS if name != "AttentionMIL"]
    names = RELEASES[release].get("methods", first_twelve)
    methods = {name: name for name in names} | {
        "views": milviz.MultiView(milviz.VLADEncoder(1)),
        "chosen": milviz.MiVLAD(codebook=milviz.RepresentativeCodebook(2)),
    }
    data = datasets.read(release / "bags.npz")
    run = partial(evaluation.compare, data, methods, n_folds=2, progress=False)
    with pytest.warns(UserWarning, match=f"Another version .* {2 * len(methods)} of these folds"):
        results = run(checkpoint=checkpoint)
    assert len(results.dropna()) == 2 * len(methods)
    old, written = (release / "checkpoint.jsonl").read_bytes(), checkpoint.read_bytes()
    assert written.startswith(old)
    assert written[len(old) :].count(b"\n") == len(results)
    assert run(checkpoint=checkpoint).equals(results)
    assert checkpoint.read_bytes() == written


def changed_lessons():
    """Each released lesson's code, unless a later copy, or today's lesson, runs all its cells."""
    later = {}
    for path in NOTEBOOKS.glob("*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        later[path.stem] = {cell.source for cell in cells if cell.cell_type == "code"}
    for release in reversed(RELEASES):
        for copy in sorted(release.glob("lessons/*")):
            cells = copy.read_text(encoding="utf-8").removesuffix("\n").split("\n# %%\n")
            if not later[copy.stem].issuperset(cells):
                later[copy.stem].update(cells)
                yield pytest.param(cells, id=f"{release.name}-{copy.stem}")


@pytest.mark.slow
@pytest.mark.parametrize("cells", list(changed_lessons()))
def test_a_student_s_copy_of_a_lesson_still_runs(cells, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for position, cell in enumerate(cells):
        file = f"<cell {position}>"  # with its source at hand, as in a kernel
        monkeypatch.setitem(linecache.cache, file, (len(cell), None, cell.splitlines(True), file))
        *statements, last = ast.parse(cell).body
        if isinstance(last, ast.Expr):
            exec(compile(ast.Module(statements, []), file, "exec"), names)
            shown = eval(ast.unparse(last), names)
            assert getattr(shown, "_repr_html_", shown.__repr__)()
        else:
            exec(compile(cell, file, "exec"), names)
