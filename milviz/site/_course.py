"""Which lessons a site has, in what order and under whose name: `course.toml` beside them."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from milviz._parameters import one_of

_EXAMPLES = {
    "title": '"Learning from bags"',
    "author": '"Your name"',
    "language": '"en" or "pt-BR"',
    "lessons": '["01_bags", "08_milis"]',
    "tagline": '"Ten weeks on weak labels."',
    "picture": '"front.png"',
}
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z\d]{2,8})*")
_OUR_PAGES = ("index", "playground", "glossary", "which-method")


class Course(NamedTuple):
    lessons: list[Path]
    title: str = ""
    author: str = ""
    language: str = "en-GB"
    tagline: str = ""
    picture: Path | None = None


def read_course(folder: Path, wanted: Sequence[str] | None = None) -> Course:
    """`wanted` chooses among its lessons; "3", "03" and "03_mivlad" all ask for the same one."""
    file = folder / "course.toml"
    try:
        course = _described(file) if file.exists() else Course([])
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    lessons = course.lessons or sorted(folder.glob("[0-9]*.ipynb"))
    if not lessons:
        raise ValueError(
            f"{folder} has no notebook whose name begins with a number, and no course.toml that "
            "lists lessons."
        )
    chosen = set()
    for word in wanted or ():
        matches = {p for p in lessons if word.zfill(2) in (p.name, p.stem, p.stem.split("_")[0])}
        if not matches:
            where = f" in {file}" if course.lessons else ""
            known = ", ".join(path.stem for path in lessons)
            raise ValueError(f"There is no lesson {word!r}{where}. There are: {known}.")
        chosen |= matches
    return course._replace(lessons=[path for path in lessons if path in chosen or not wanted])


def _described(file: Path) -> Course:
    try:
        entries = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(
            f"It must be TOML, saved as UTF-8, with all text in straight quotes. {error}"
        ) from None
    for key, value in entries.items():
        one_of("Each entry", key, _EXAMPLES)
        if not _is_well_formed(key, value):
            raise ValueError(f"Write {key} as in {key} = {_EXAMPLES[key]}; got {value!r}.")
    if "picture" in entries:
        picture = entries["picture"] = file.parent / entries["picture"]
        one_of("The ending of the picture's name", picture.suffix.lower(), _PICTURES)
        if not picture.is_file():
            raise ValueError(f"The picture {picture} is not there. Put it beside the lessons.")
    names = entries.pop("lessons", [])
    notebooks = {path.stem: path for path in sorted(file.parent.glob("*.ipynb"))}
    for name in names:
        one_of("Each lesson is a notebook's name without .ipynb, so it", name, notebooks)
        if names.count(name) > 1:
            raise ValueError(f"The lesson {name!r} is listed twice. Keep one.")
        if name.lower() in _OUR_PAGES:
            raise ValueError(f"The site has its own page called {name!r}. Rename that notebook.")
    return Course([notebooks[name] for name in names], **entries)


def _is_well_formed(key: str, value: object) -> bool:
    if key == "lessons":
        return isinstance(value, list) and bool(value) and all(isinstance(v, str) for v in value)
    if key == "language":
        return isinstance(value, str) and bool(_LANGUAGE.fullmatch(value))
    return isinstance(value, str)
