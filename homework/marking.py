"""Two steps that nbgrader_config.py gives to `nbgrader autograde`.

A student's kernel gets the hidden inputs and sends back its results. They are compared with the
answers here, outside that kernel, and nothing that it prints is kept.
"""

import ast
import atexit
import inspect
import json
import pickle
import re
from pathlib import Path
from typing import NamedTuple

import answers
import nbformat
import numpy as np
from IPython.core.inputtransformer2 import TransformerManager
from kernel.trying import REPORT
from nbclient.exceptions import DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook, new_output
from nbgrader.preprocessors import Execute, NbGraderPreprocessor

SECONDS = 10
_SET_UP = "import numpy as np\nimport trying\nfrom milviz import course"
_INSTALLS = re.compile(r"^([ \t]*)[!%].*\binstall\b.*", re.MULTILINE)
# Of several tries at one question, the first with the lowest of these counts.
RIGHT, WRONG, STOPPED, UNWRITTEN, UNDEFINED = range(5)


class Verdict(NamedTuple):
    rank: int
    words: str


def name_of(cell):
    """Such as "inertia" for an answer, and "inertia-test" for its test."""
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def tests_in(nb):
    """Each question's test cell."""
    return {name_of(c).removesuffix("-test"): c for c in nb.cells if name_of(c).endswith("-test")}


def blank_sheet(resources):
    about = resources["nbgrader"]
    path = Path(__file__).parent / "source" / about["assignment"] / f"{about['notebook']}.ipynb"
    return nbformat.read(path, 4)


class MendCells(NbGraderPreprocessor):
    """Students paste, change and delete cells. So fresh test cells, at the end, hold the marks."""

    def preprocess(self, nb, resources):
        tests = tests_in(blank_sheet(resources))
        unseen = set(tests)
        for cell in nb.cells:
            if name_of(cell) in unseen:
                unseen.remove(name_of(cell))
            else:
                cell.metadata.pop("nbgrader", None)
        nb.cells += [new_code_cell(test.source, metadata=test.metadata) for test in tests.values()]
        return nb, resources


class Mark(Execute):
    """Runs the notebook, and tries each function after every cell that names it, and at the end."""

    def timeout_func(self, cell):
        """A try takes a fraction of a second, but a busy computer is slow to import."""
        return SECONDS if re.search(r"'trying'|course\.check", cell.source) else 90

    def preprocess(self, nb, resources):
        tests = tests_in(nb)
        tries = {question: [] for question in tests}
        written = dict.fromkeys(tests, "")
        cells = [new_code_cell(_SET_UP)]

        def add_trial(question, code):
            cells.append(trial := _trial(question))
            tries[question].append((trial, code))

        def add_statements(source):
            defined = set()
            # What installs milviz on Colab must not change the marker's Python.
            for statement in _statements(_INSTALLS.sub(r"\1pass", source)):
                if found := re.match(r"def (\w+)\(", statement):
                    if found[1] in defined and found[1] in tests:
                        add_trial(found[1], source)  # the earlier one, before it is replaced
                    defined.add(found[1])
                cells.append(new_code_cell(statement))

        for cell in nb.cells:
            if cell.cell_type != "code":
                continue
            if cell not in tests.values():
                add_statements(cell.source)
            for question in tests:
                if re.search(rf"\bdef +{question}\b|\b{question} *=", cell.source):
                    written[question] = cell.source
                if question in cell.source:
                    add_trial(question, written[question])
        try:
            super().preprocess(new_notebook(cells=cells, metadata=nb.metadata), resources)
        except DeadKernelError:
            words = "%s's notebook killed its kernel. Only the answers above that place count."
            atexit.register(self.log.warning, words, resources["nbgrader"]["student"])  # comes last

        for question, test in tests.items():
            judged = [(_verdict(question, trial), code) for trial, code in tries[question]]
            verdict, code = min(judged, key=lambda pair: pair[0].rank)
            test.outputs = [new_output("stream", text=code), _as_output(verdict)]
        return nb, resources


def _statements(source):
    """Each runs alone, so a line that works only on the student's computer stops no other."""
    try:
        return map(ast.unparse, ast.parse(TransformerManager().transform_cell(source)).body)
    except (SyntaxError, ValueError):
        return [source]


def _trial(question):
    if question not in answers.EXERCISES:
        raise ValueError(f"The sheet asks for {question}. Write its answer in answers.py.")
    cases = pickle.dumps(answers.EXERCISES[question].cases)
    return new_code_cell(f"__import__('trying').report({question!r}, {cases!r})")


def _verdict(question, trial):
    for output in trial.outputs:
        if REPORT in output.get("data", {}):
            return judge(question, **json.loads(output.data[REPORT]))
        if output.get("ename") in ("CellTimeoutError", "KeyboardInterrupt"):
            words = f"took over {SECONDS} seconds, and was stopped. Look at your loops."
            return Verdict(STOPPED, f"`{question}` {words}")
    words = "is not defined. Its cell has an error or was not reached, or it has another name."
    return Verdict(UNDEFINED, f"`{question}` {words}")


def judge(question, results, called):
    """The verdict on what `trying.attempt` found."""
    if borrowed := sorted(set(called).intersection(answers.NOT_ALLOWED)):
        return Verdict(WRONG, f"`{question}` calls {', '.join(borrowed)}. Use numpy alone.")
    cases = answers.EXERCISES[question].cases
    for case, result in zip(cases, results, strict=True):
        if "error" in result:
            # The student's code chose these words, so they may not fill the page.
            error = result["error"].partition("\n")[0][:160]
            words = f"`{question}` failed on this input. {error}"
            return Verdict(STOPPED, f"{words}\n\n{_listed(question, case)}")
    if all(result["numbers"] is None for result in results):
        return Verdict(UNWRITTEN, f"`{question}` is unwritten: it returns nothing.")
    by_case = {_key(case): result["numbers"] for case, result in zip(cases, results, strict=True)}

    def replayed(*case):
        numbers = by_case[_key(case)]
        return None if numbers is None else np.array(numbers, dtype=float)[()]

    try:
        answers.mark(replayed, question)
    except AssertionError as error:
        return Verdict(WRONG, str(error))
    return Verdict(RIGHT, f"✓ `{question}` is right.")


def _listed(question, case):
    names = inspect.signature(answers.EXERCISES[question].solution).parameters
    pairs = zip(names, case, strict=True)
    return "\n".join(f"{name} = {np.round(value, 4).tolist()}" for name, value in pairs)


def _key(case):
    return repr([np.asarray(argument).tolist() for argument in case])


def _as_output(verdict):
    """nbgrader gives the point unless the test cell holds an error."""
    if verdict.rank == RIGHT:
        return new_output("display_data", {"text/plain": verdict.words})
    lines = verdict.words.splitlines()
    return new_output("error", ename="Wrong", evalue=verdict.words, traceback=lines)
