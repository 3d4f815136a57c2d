"""Pin what users can rely on, for tests/release: python -m tools.pin_release tests/release/NAME

Run it in a checkout of the release, so that the release's own code writes the folder.
"""

import io
import json
import re
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

import nbformat
import numpy as np

import milviz
from milviz import course, datasets, evaluation, explore, walkthroughs
from milviz.cli import main
from milviz.session import link_text
from milviz.walkthroughs import WALKTHROUGHS
from tests.explore.student import Student
from tools import build_api
from tools.build_notebooks import NOTEBOOKS

COMMANDS = ("lab", "demo", "site", "benchmark", "doctor", "links")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def api():
    """The headings and usages of the API page. Attributes have no usage to compare."""
    lines = (line.partition("<br>")[0] for line in build_api.page(full=True).splitlines())
    return "".join(f"{line}\n" for line in lines if re.match(r"## |- |  - `\.\w+\(", line))


def flags(command):
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        main([command, "--help"])
    return sorted(set(re.findall(r"--[\w-]+", printed.getvalue())) - {"--help"})


def course_facts():
    lessons = "".join(path.read_text(encoding="utf-8") for path in NOTEBOOKS.glob("source/*.md"))
    solutions = {name: repr(course.solution(name)) for name in course.EXERCISES}
    return {
        "flags": {command: flags(command) for command in COMMANDS},
        "quizzes": sorted(re.findall(r'course\.quiz\("(.+?)"\)', lessons)),
        "exercises": {n: re.search(r"\((.*)\):", s)[1].split(", ") for n, s in solutions.items()},
    }


def toy_facts(scene):
    data = datasets.toy(scene)
    values = np.ravel(data.bags), np.concatenate(data.instance_y)
    return [round(float(v @ np.arange(len(v))), 6) for v in values]


def walkthrough_facts(name):
    walk, explorer = getattr(walkthroughs, name)(), getattr(explore, name)()
    return {
        "scene": walk.train.name,
        "accuracy": walk.accuracy,
        "frames": walk.frames.names,
        "settings": explorer.settings,
        "controls": list(WALKTHROUGHS[name].controls),
    }


def pin_scene(folder, key, name, data):
    """An edited scene, as a file and as a link."""
    student = Student(getattr(explore, name)(data))
    student.drag("instance", 3, (1, 1))
    if handle := {"vlad": "centroid", "fisher": "mean"}.get(name):
        student.drag(handle, 0, (1, 1))
    if student.session.setup.method.classifies:
        student.take("test")
        student.act("click", (0, 2))
    explorer = student.explorer
    (folder / "scenes").mkdir(exist_ok=True)
    explorer.save(folder / "scenes" / f"{key}.json")
    state = [] if explorer.state is None else np.concatenate([*map(np.ravel, explorer.state)])
    return {
        "accuracy": explorer.accuracy,
        "state": np.round(state, 6).tolist(),
        "n_bags": len(explorer.data),
        "link": link_text(student.session.setup),
    }


def pin_data(folder):
    bags = [[[i % 2 * 3 + i / 8, 1], [0.5, i / 4]] for i in range(8)]
    data = datasets.BagData(bags, [0, 1] * 4, positive=0, groups=list("aabbccdd"))
    data.save(folder / "bags.csv")
    data.save(folder / "bags.npz")
    methods = {name: name for name in evaluation.METHODS} | {
        "views": milviz.MultiView(milviz.VLADEncoder(1)),
        "chosen": milviz.MiVLAD(codebook=milviz.RepresentativeCodebook(2)),
    }
    saved, checkpoint = datasets.read(folder / "bags.npz"), folder / "checkpoint.jsonl"
    evaluation.compare(saved, methods, n_folds=2, checkpoint=checkpoint, progress=False)
    return {"methods": evaluation.METHODS, "positive": 0, "groups": data.groups.tolist()}


def pin(folder):
    write(folder / ".gitattributes", "* -text\n")
    write(folder / "api.md", api())
    for lesson in sorted(NOTEBOOKS.glob("*.ipynb")):
        code = [cell.source for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]
        write(folder / "lessons" / f"{lesson.stem}.txt", "\n# %%\n".join(code) + "\n")
    facts = course_facts() | pin_data(folder)
    facts |= {f"toy {scene}": toy_facts(scene) for scene in datasets.SCENES}
    small = datasets.toy("decoy", 6, bag_size=4)
    for name in WALKTHROUGHS:
        if name != "compare":
            facts[f"walkthrough {name}"] = walkthrough_facts(name)
        facts[f"scene {name}"] = pin_scene(folder, name, name, small)
    pictures = np.random.default_rng(0).random((6, 8, 8, 3))
    patches = datasets.image_bags(pictures, [0, 1] * 3, 4, features="stain")
    facts["scene patches"] = pin_scene(folder, "patches", "kmeans", patches)
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in facts.items())
    write(folder / "facts.json", "{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    pin(Path(sys.argv[1]))
