"""Copies of the lessons for Colab, which opens a notebook without its folder or its packages."""

import base64
import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import nbformat

from milviz._files import bundled, replacing
from milviz.cli._doctor import requirements

# Colab has a server of its own, whose packages these could replace.
_NOT_ON_COLAB = ("jupyterlab", "linkify-it-py", "math-core", "pip", "voila")
_TARGET = re.compile(r'(\]\(|\b(?:src|href)=")([^)"#:\s]+)')


def link(repository: str, ref: str, notebook: str) -> str:
    """The Colab workflow keeps the copies of `ref` in the branch colab-`ref`."""
    branch = quote(f"colab-{ref}", safe="")
    return f"https://colab.research.google.com/github/{repository}/blob/{branch}/{quote(notebook)}"


def write_copies(folder: Path, repository: str, ref: str) -> None:
    source = bundled("notebooks")
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"--colab needs a new or empty folder, and {folder} has files in it.")
    folder.mkdir(parents=True, exist_ok=True)

    def without_the_folder(found: re.Match[str]) -> str:
        opening, path = found[1], source / unquote(found[2])
        kind = mimetypes.guess_type(path)[0] or ""
        if path.is_file() and path.suffix == ".ipynb":
            return opening + link(repository, ref, path.name)
        if path.is_file() and kind.startswith("image/"):
            return f"{opening}data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
        return found[0]

    for lesson in sorted(source.glob("*.ipynb")):
        notebook: Any = nbformat.read(lesson, 4)  # type: ignore[no-untyped-call]
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = _TARGET.sub(without_the_folder, cell.source)
        code = _installing(repository, ref)
        notebook.cells.insert(1, nbformat.v4.new_code_cell(code, id="install"))  # type: ignore[no-untyped-call]
        with replacing(folder / lesson.name) as scratch:
            nbformat.write(notebook, scratch)  # type: ignore[no-untyped-call]


def _installing(repository: str, ref: str) -> str:
    """pip leaves a package alone if it is new enough."""
    packages = [f'"{line}"' for line in requirements() if not line.startswith(_NOT_ON_COLAB)]
    return (
        "# Run this cell first. It installs milviz on Colab.\n"
        f'%pip install -q --no-deps "git+https://github.com/{repository}@{quote(ref)}"\n'
        f"%pip install -q {' '.join(packages)}"
    )
