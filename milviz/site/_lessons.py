"""Run a lesson in a kernel of its own."""

import atexit
import logging
import re
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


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
        _execute_until_ctrl_c(client, cwd=str(folder), cleanup_kc=True, **options)
    except (CellExecutionError, DeadKernelError) as error:
        reason = _COLOUR_CODE.sub("", str(error)).strip()
        raise ValueError(f"{lesson.name} stopped. {reason}") from None
    return list(notebook.cells)


def _execute_until_ctrl_c(client: Any, **options: Any) -> None:
    """In the main thread, nbclient would take Ctrl+C for itself, and end with a traceback."""
    kernel = client.km
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(client.execute, **options)
        try:
            while not running.done():
                wait([running], timeout=0.1)  # an endless wait could miss the signal
        except KeyboardInterrupt:
            client.log = logging.Logger("silent", logging.CRITICAL)  # that the kernel has died
            while wait([running], timeout=0.1).not_done:  # it may not have started yet
                if process := getattr(kernel.provisioner, "process", None):
                    process.kill()
            atexit.unregister(client._cleanup_kernel)
            raise
    running.result()
