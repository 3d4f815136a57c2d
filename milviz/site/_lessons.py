"""Run a lesson in a kernel of its own."""

import atexit
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbclient.output_widget import OutputWidget
from nbconvert.filters.ansi import strip_ansi

WIDGET = "application/vnd.jupyter.widget-view+json"


class _QuietOutput(OutputWidget):
    def sync_state(self) -> None:
        """Send the kernel nothing. A message during a cell can leave both waiting for ever."""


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
    client = NotebookClient(notebook, kernel, startup_timeout=300)
    client.widget_registry["@jupyter-widgets/output"]["OutputModel"] = _QuietOutput
    try:
        _execute_until_ctrl_c(client, cwd=str(folder), cleanup_kc=True, **options)
    except (CellExecutionError, DeadKernelError) as error:
        reason = strip_ansi(str(error)).strip()  # type: ignore[no-untyped-call]
        raise ValueError(f"{lesson.name} stopped. {reason}") from None
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = list(_with_widgets_opened(cell.outputs, client.widget_state))
    return list(notebook.cells)


def _with_widgets_opened(outputs: list[Any], states: dict[str, Any]) -> Iterator[Any]:
    """A widget stays if it has controls. After it comes what it displayed, as for `interact`."""
    for output in outputs:
        if WIDGET not in output.get("data", {}):
            yield output
            continue
        parts = list(_parts(output.data[WIDGET]["model_id"], states))
        kinds = {part.get("_model_name") for part in parts}
        if "FloatProgressModel" not in kinds and kinds != {"OutputModel"}:
            yield output
        for part in parts:
            displayed = nbformat.from_dict(part.get("outputs", []))  # type: ignore[no-untyped-call]
            yield from _with_widgets_opened(displayed, states)


def _parts(model_id: str, states: dict[str, Any]) -> Iterator[dict[str, Any]]:
    state = states.get(model_id, {})
    yield state
    for child in state.get("children", []):
        yield from _parts(child.removeprefix("IPY_MODEL_"), states)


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
