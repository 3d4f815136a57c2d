"""Two steps that nbgrader_config.py adds to `nbgrader autograde`."""

import atexit
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_output
from nbgrader.preprocessors import NbGraderPreprocessor


def name_of(cell):
    """Such as "inertia" for an answer, and "inertia-test" for its test."""
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


class MendCells(NbGraderPreprocessor):
    """A pasted cell brings its metadata along, and nbgrader would stop at it."""

    def preprocess(self, nb, resources):
        about = resources["nbgrader"]
        sheet = Path(__file__).parent / f"source/{about['assignment']}/{about['notebook']}.ipynb"
        names = [name_of(cell) for cell in nbformat.read(sheet, 4).cells if name_of(cell)]
        last = {name_of(cell): cell for cell in nb.cells if name_of(cell) in names}
        for cell in nb.cells:
            if last.get(name_of(cell)) is not cell:
                cell.metadata.pop("nbgrader", None)

        lost = []
        for question in (name for name in names if not name.endswith("-test")):
            answer, test = last.get(question), last.get(f"{question}-test")
            if test is None:
                lost.append(question)
            elif answer and nb.cells.index(test) < nb.cells.index(answer):
                nb.cells.remove(test)
                nb.cells.insert(nb.cells.index(answer) + 1, test)
        if lost:
            words = f"gets 0 for {', '.join(lost)}: the test cells, or their metadata, are lost."
            nb.cells.insert(0, new_markdown_cell(f"**This notebook {words}**"))
            atexit.register(self.log.warning, "%s %s", about["student"], words)  # last, to be seen
        return nb, resources


class PlainFeedback(NbGraderPreprocessor):
    """Under each test, only its verdict. Tracebacks and warnings would show the marker's files."""

    def preprocess_cell(self, cell, resources, index):
        if cell.cell_type != "code":
            return cell, resources
        errors = [output for output in cell.outputs if output.output_type == "error"]
        for error in errors:
            error.traceback = [f"{error.ename}: {error.evalue}"]
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        if name_of(cell).endswith("-test"):
            question = name_of(cell).removesuffix("-test")
            if errors:
                errors[-1].traceback = why_not(question, errors[-1]).splitlines()
            cell.outputs = errors[-1:] or [new_output("stream", text=f"✓ `{question}` is right.")]
        return cell, resources


def why_not(question, error):
    if error.ename in ("CellTimeoutError", "KeyboardInterrupt"):
        return f"`{question}` took over 10 seconds, and was stopped. Look at your loops."
    if error.ename == "AssertionError":
        return error.evalue
    if error.ename == "NameError" and f"'{question}'" in error.evalue:
        return f"`{question}` is not defined. Its cell has an error, or it has another name there."
    return f"`{question}` could not be tested. {error.ename}: {error.evalue}"
