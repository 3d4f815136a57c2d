"""Run the lessons, and write their pages."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from milviz import __version__
from milviz._files import bundled, replacing
from milviz.demo import FAMILIES, GALLERY
from milviz.demo import STATIC as DEMO_STATIC
from milviz.drawing import script, stylesheet
from milviz.session import new_setup
from milviz.site._addresses import FOLDER
from milviz.site._article import SHEET_PAGE, Article, article
from milviz.site._contents import groups, thumbnail
from milviz.site._course import Course, read_course
from milviz.site._download import LIST_FILES, WATCH_FILES, alone
from milviz.site._glossary import glossary
from milviz.site._lessons import executed
from milviz.site._mentions import missing_lessons
from milviz.site._notices import notices
from milviz.site._openings import OPENINGS, PUZZLES, lesson_pictured
from milviz.site._outputs import CHART, explorer
from milviz.site._overviews import overviews
from milviz.site._puzzle import smear_puzzle
from milviz.site._runtime import Runtime, runtime
from milviz.site._sweep import for_a_page
from milviz.site._trial import try_in_a_page

_HERE = Path(__file__).parent
_SIGNATURE = b'<meta name="generator" content="milviz site">'
_SET_UP = "from milviz.site._sweep import prepare_kernel; prepare_kernel()\n" + WATCH_FILES


def build(
    target: Path, notebooks: Path | None, wanted: Sequence[str] | None, live: bool = False
) -> Path:
    """Write the site and return its index page. Nothing is written unless every lesson runs."""
    target = target.expanduser().resolve()
    source = bundled("notebooks") if notebooks is None else notebooks.expanduser().resolve()
    course = read_course(source, wanted)
    lessons = course.lessons
    stems = ["index", "glossary", *(["playground"] if live else []), *(p.stem for p in lessons)]
    _refuse_to_overwrite(target, [SHEET_PAGE, *(f"{stem}.html" for stem in stems)])
    python = runtime() if live else None
    environment = os.environ | {"PLOTLY_RENDERER": "plotly_mimetype"}
    articles = []
    downloads = {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # What the course's own lessons save must not land in the installed package.
        folder = source if notebooks else Path(scratch)
        for count, lesson in enumerate(lessons, 1):
            print(f"Running {lesson.name} ({count} of {len(lessons)})", flush=True)
            _, *cells, listed = executed(lesson, folder, _SET_UP, LIST_FILES, env=environment)
            if python:
                try_in_a_page([cell for cell in cells if cell.cell_type == "code"], python)
                downloads[f"milviz-files/{lesson.name}"] = alone(lesson, folder, listed)
            cells += notices(cells)
            articles.append(article(lesson, cells, [path.name for path in lessons], live))
    files = _files(course, articles, python)
    if python:
        files |= python.files | downloads
    _write(target, files)
    if linked := sorted({name for a in articles for name in a.linked}):
        print("These files are published, since a lesson links to them:", *linked, sep="\n  ")
    if unshown := [line for a in articles for line in a.unshown]:
        print("The pages cannot show these as JupyterLab does:", *unshown, sep="\n  ")
    if mentions := list(missing_lessons(articles)):
        print("These places speak of a lesson that is not published:", *mentions, sep="\n  ")
    return target / "index.html"


def _is_ours(page: Path) -> bool:
    with page.open("rb") as opened:
        return _SIGNATURE in opened.read(500)


def _refuse_to_overwrite(target: Path, pages: list[str]) -> None:
    if target.exists() and not target.is_dir():
        raise ValueError(f"{target} is a file. Name a folder for the site.")
    for page in (target / name for name in pages):
        if page.exists() and not _is_ours(page):
            raise ValueError(f"{page} was not written by milviz site. Choose another folder.")


def _files(course: Course, articles: list[Article], python: Runtime | None) -> dict[str, bytes]:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"), autoescape=True, undefined=StrictUndefined
    )
    numbers = [int(a.number) for a in articles if a.number]
    templates.globals |= {"course": course, "articles": articles, "version": __version__}
    templates.globals |= {"live": python, "in_order": numbers == sorted(numbers)}
    with_sheet = next((a for a in articles if a.sheet), None)
    templates.globals |= {"sheet": with_sheet and SHEET_PAGE}
    preface, entries = glossary()
    words = templates.get_template("glossary.html.j2").render(preface=preface, entries=entries)
    pages = {"glossary.html": words} | {a.page: _lesson(templates, a) for a in articles}
    if with_sheet:
        pages[SHEET_PAGE] = templates.get_template("sheet.html.j2").render(source=with_sheet)
    images = {name: content for a in articles for name, content in a.files.items()}
    for name in (unquote(a.picture) for a in articles if a.picture.endswith(".png")):
        images[f"{name}.webp"] = thumbnail(images[name])
    picture = ""
    if course.picture:
        picture = f"milviz-files/front{course.picture.suffix}"
        images[picture] = course.picture.read_bytes()
    pages["index.html"] = templates.get_template("index.html.j2").render(
        picture=picture, puzzle=smear_puzzle(), overviews=overviews(), groups=groups(articles)
    )
    if python:
        pages["playground.html"] = _playground(templates)
        images |= {f"milviz-files/{p.name}": p.read_bytes() for p in DEMO_STATIC.glob("*.png")}

    sheets = [DEMO_STATIC / "base.css", *sorted(_HERE.glob("static/*.css"))]
    player_script = f"(() => {{\n{script('page.js')}}})();"
    entry = _HERE / ("live/live.js" if python else "static/site.js")
    texts = {
        "milviz-files/site.css": stylesheet("explorer.css")
        + "".join(s.read_text(encoding="utf-8") for s in sheets),
        "milviz-files/site.js": f"(() => {{\n{script(entry)}}})();",
    }
    if any(CHART in a.body for a in articles):
        texts["milviz-files/plotly.min.js"] = get_plotlyjs()
    for name, page in pages.items():  # each player came with its own copy of these
        page = page.replace(f"<style>{stylesheet()}</style>", "")
        texts[name] = page.replace(f"<script>{player_script}</script>", "")
    return images | {name: text.encode("utf-8") for name, text in texts.items()}


def _lesson(templates: Environment, lesson: Article) -> str:
    """In place of a still of ours, the page has the thing itself."""
    ours = lesson.picture and lesson_pictured(lesson.files[unquote(lesson.picture)])
    return templates.get_template("lesson.html.j2").render(
        lesson=lesson,
        player=OPENINGS[ours].player() if ours in OPENINGS else None,
        puzzle=PUZZLES[ours]() if ours in PUZZLES else None,
    )


def _playground(templates: Environment) -> str:
    stand_ins = {}
    for method in GALLERY:
        shown = for_a_page(new_setup(method.walkthrough, None, None, None, {}))
        stand_ins[method] = explorer(shown, live=False)
    return templates.get_template("playground.html.j2").render(
        stand_ins=stand_ins, families=FAMILIES
    )


def _write(target: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(target / name) as scratch:
            scratch.write_bytes(content)
    for page in target.glob("*.html"):
        if page.name not in files and _is_ours(page):  # a lesson that is no longer published
            page.unlink()
    for file in target.glob(f"{FOLDER}/*/*/*"):  # that no lesson shows or links to any more
        if file.relative_to(target).as_posix() not in files:
            file.unlink()
    for folder in target.glob("milviz-files/live-*"):
        if f"milviz-files/{folder.name}/worker.js" not in files:
            shutil.rmtree(folder)
