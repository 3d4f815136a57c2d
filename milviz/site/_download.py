"""A lesson as one notebook that runs by itself, with its pictures and the files that it reads."""

# os.path follows no link out of the folder, and takes any text for a name.
# ruff: noqa: PTH100, PTH113

import base64
import io
import json
import mimetypes
import os
import re
import sys
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat

# The kernel runs these before and after a lesson. Only so is a name like f"{k}.csv" known.
WATCH_FILES = "from milviz.site._download import watch_files; watch_files()"
LIST_FILES = "from milviz.site._download import list_files; list_files()"
_MOST_BYTES = 20_000_000
_PICTURE = re.compile(r"""(!\[[^\]]*\]\(|<img [^>]*?src=["'])([^\s)"':]+)""")
_UNPACK = """\
# This cell writes the files that the lesson needs, unless they are here already.
def _unpack(text):
    import base64, io, os, zipfile

    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(text)))
    archive.extractall(members=[name for name in archive.namelist() if not os.path.exists(name)])


_unpack("{}")"""

_was_read: dict[str, bool] = {}  # for each path, whether the lesson read it before it wrote it


def watch_files() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            is_read = os.path.isfile(arguments[0]) and not arguments[2] & os.O_TRUNC
            _was_read.setdefault(os.path.abspath(arguments[0]), is_read)
        elif event == "os.rename":
            _was_read.setdefault(os.path.abspath(os.fsdecode(arguments[1])), False)

    sys.addaudithook(hear)


def list_files() -> None:
    """A lecturer's own module counts as read, though Python may have opened only its bytecode."""
    modules = [
        getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]
    ]
    print(json.dumps(dict.fromkeys(filter(None, modules), True) | _was_read))


def alone(lesson: Path, folder: Path, listed: Any) -> bytes:
    """`listed` is the cell that ran `LIST_FILES`, after the lesson had run in `folder`."""
    notebook = nbformat.read(lesson, as_version=4)  # type: ignore[no-untyped-call]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _PICTURE.sub(lambda found: _inlined(found, lesson.parent), cell.source)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if names := _needed(lesson, folder.resolve(), code, listed):
        print(f"  Its download holds {', '.join(names)}")
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name in names:
                content = (folder / name).read_bytes()
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        source = _UNPACK.format(base64.b64encode(buffer.getvalue()).decode())
        about = {"jupyter": {"source_hidden": True}, "milviz_files": names}
        first = nbformat.v4.new_code_cell(source, metadata=about, id="milviz-files")  # type: ignore[no-untyped-call]
        if notebook.nbformat_minor < 5:  # cells had no ids then
            del first["id"]
        notebook.cells.insert(notebook.cells.index(code[0]), first)
    return json.dumps(notebook).encode()


def _inlined(found: re.Match[str], folder: Path) -> str:
    picture = folder / unquote(found[2])
    if not os.path.isfile(picture):
        return found[0]
    content = base64.b64encode(picture.read_bytes()).decode()
    return f"{found[1]}data:{mimetypes.guess_type(picture)[0]};base64,{content}"


def _needed(lesson: Path, folder: Path, code: list[Any], listed: Any) -> list[str]:
    """Files that it reads, or names in quotes, since some packages open files unseen."""
    without_comments = re.sub("#.*", "", "\n".join(cell.source for cell in code))
    quoted = re.findall(r"""(?=["']([^"'\n]+)["'])""", without_comments)
    was_read = {os.path.normpath(folder / name): True for name in quoted}
    was_read |= json.loads("".join(o.text for o in listed.outputs if o.get("name") == "stdout"))
    installed = [Path(sys.prefix), Path(__file__).parents[1]]
    names, room = [], _MOST_BYTES
    for path in sorted(Path(name) for name in was_read if was_read[name] and os.path.isfile(name)):
        if not path.is_relative_to(folder):
            if any(path == Path(os.path.normpath(folder / name)) for name in quoted):
                print(f"  The download of {lesson.name} lacks {path}, which is outside its folder.")
            continue
        name = path.relative_to(folder)
        is_installed = any(path.is_relative_to(p) for p in installed if p.is_relative_to(folder))
        if is_installed or any(part.startswith((".", "__pycache__")) for part in name.parts):
            continue
        if path.stat().st_size > room:
            print(f"  The download of {lesson.name} lacks {name}, which would take it over 20 MB.")
        else:
            names.append(name.as_posix())
            room -= path.stat().st_size
    return names
