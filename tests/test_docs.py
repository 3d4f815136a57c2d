import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.explore.student import Student
from tools import build_api

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The examples of extending.md and your-course.md have tests of their own.
WITH_EXAMPLES = [
    *("data", "formats", "pictures-and-documents", "saving-models", "algorithms", "baselines"),
    *("evaluation", "walkthroughs", "explorers", "accuracy", "fit-time", "design"),
]


def code_in(name):
    text = (ROOT / name).read_text(encoding="utf-8")
    blocks = re.findall(r"(<!-- not run: [^\n]* -->\s*)?```python\n(.*?)```", text, re.DOTALL)
    return [code for excuse, code in blocks if not excuse]


def prose_in(path):
    return re.sub(r"(?s)```.*?```", "", path.read_text(encoding="utf-8"))


def anchors_in(path):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_in(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


def test_the_api_page_matches_the_code():
    assert build_api.PAGE.read_text(encoding="utf-8") == build_api.page(), "Run tools/build_api.py"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"`[^`\n]*`", "", prose_in(path))
    links = re.findall(r"\]\((?!https?:)([^)\s]+)", prose)
    assert [link for link in links if not leads_somewhere(link, path)] == []


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """A working folder with the pictures that the examples expect a reader to have."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    for folder in map(Path, ["slides/healthy", "slides/tumour", "next_week"]):
        folder.mkdir(parents=True)
        for number in range(3):
            pixels = rng.integers(256, size=(128, 128, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(folder / f"{folder.name}{number}.png")


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_a_page_s_examples_run_in_order_without_a_warning(name, readers_folder):
    examples = code_in(f"docs/{name}.md")
    assert examples
    exec("\n".join(examples), {})


def test_show_me_does_the_tasks_that_a_lecturer_copies(tmp_path, monkeypatch):
    page = (ROOT / "docs/your-course.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("blind.toml").write_text(re.findall(r"(?s)```toml\n(.*?)```", page)[-1], encoding="utf-8")
    exec(code_in("docs/your-course.md")[-1], names := {})
    student = Student(names["explorer"])
    for at, words in enumerate(["The accuracy fell", "A worse codebook"]):
        student.say(type="show", value=at, player=1)
        assert student.received[-1]["task"]["said"].startswith(words)


def test_the_readme_s_example_runs():
    names = {}
    exec(code_in("README.md")[0], names)
    assert len(names["model"].instance_scores(names["musk"].bags)) == 92


def test_the_api_page_lists_the_attributes_that_docs_and_lessons_use():
    page = build_api.PAGE.read_text(encoding="utf-8")
    texts = [path.read_text(encoding="utf-8") for path in [*PAGES, *ROOT.glob("notebooks/*/*.md")]]
    pattern = r"\b(?:walk|data|explorer|model|encoder_)\.(?!md|onnx|gtar|npz)([a-z_]+)\b"
    used = set(re.findall(pattern, "\n".join(texts)))
    assert {"frames", "bags"} <= used
    used.add("centroids_")
    assert [name for name in used if not re.search(rf"`\.?{name}\b", page)] == []


def test_importing_milviz_loads_nothing_heavy():
    code = "import sys, milviz; print({'numpy', 'sklearn', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
