"""Find the lessons, and run them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def find_lessons(folder: Path, wanted: Sequence[str] | None = None) -> list[Path]:
    """The numbered notebooks, in order; "3", "03" and "03_mivlad" all ask for the same one."""
    lessons = sorted(folder.glob("[0-9]*.ipynb"))
    if not lessons:
        raise ValueError(f"{folder} has no notebook whose name begins with a number.")
    chosen = set()
    for word in wanted or ():
        matches = {p for p in lessons if word.zfill(2) in (p.name, p.stem, p.stem.split("_")[0])}
        if not matches:
            known = ", ".join(path.stem for path in lessons)
            raise ValueError(f"There is no lesson {word!r}. There are: {known}.")
        chosen |= matches
    return sorted(chosen) or lessons


def executed(lesson: Path, folder: Path, before: str, after: str = "", **options: Any) -> list[Any]:
    """The lesson's cells, run in `folder` between cells of the code `before` and `after`.

    Those two are the first and the last of the list. `options` are for starting the kernel.
    """
    try:
        notebook = nbformat.read(lesson, as_version=4)  # type: ignore[no-untyped-call]
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{lesson.name} is not a notebook: {error}") from None
    first, last = map(nbformat.v4.new_code_cell, (before, after))
    notebook.cells, notebook.nbformat_minor = [first, *notebook.cells, last], 5
    # With no folder to search, the kernel is this Python, whatever is registered as "python3".
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if kernel.has_trait("transport_encryption") and zmq.has("curve"):
        kernel.transport_encryption = "auto"  # or else each kernel warns of plain text
    client = NotebookClient(notebook, kernel, store_widget_state=False, startup_timeout=300)
    try:
        client.execute(cwd=str(folder), cleanup_kc=True, **options)
    except (CellExecutionError, DeadKernelError) as error:
        reason = _COLOUR_CODE.sub("", str(error)).strip()
        raise ValueError(f"{lesson.name} stopped. {reason}") from None
    return list(notebook.cells)
