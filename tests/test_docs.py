import re
import subprocess
import sys
from pathlib import Path

import pytest

from tools import build_api

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def code_in(name):
    text = (ROOT / name).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def test_the_api_page_matches_the_code():
    assert build_api.PAGE.read_text(encoding="utf-8") == build_api.page(), "Run tools/build_api.py"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []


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
