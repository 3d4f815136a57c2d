"""Run one cell of a lesson as a notebook would, after all the cells above it, once each."""

import ast
import copy
import dis
import io
import linecache
import re
import sys
import time
import traceback
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from milviz import course, explore, maths, walkthroughs
from milviz.datasets import BagData, toy_arguments_of
from milviz.live._checkpoint import Checkpoint

MOST_PRINTED = 5000
_NEEDS_IPYTHON = "That needs IPython, which this page lacks, so it is only in the notebook."
# One of IPython's commands, perhaps after `x =`, or its `name?` or `?name`.
_MAGIC = re.compile(
    r"(?P<start>\s*(?:[^=%!#]+=\s*)?)(?:(?P<name>%+\w+|!)\s*(?P<rest>.*)|[\w.]+\?+\s*|\?.*)"
)


class Ran(NamedTuple):
    value: Any  # of its last expression
    printed: str
    error: str


class _Done(NamedTuple):
    code: str
    before: Checkpoint
    mistake: str  # the error that stopped it, as it would in a notebook


class _Printed(io.StringIO):
    """An endless loop that prints must not fill the memory."""

    def write(self, text: str) -> int:
        return super().write(text[: max(0, MOST_PRINTED - self.tell())])


class Notebook:
    """The names that the cells have defined so far. They are kept from one run to the next."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"__name__": "__main__", "__unseen__": _unseen}
        self.names |= {"np": np, "maths": maths, "course": course}
        # Why a name that the notebook would have is missing here.
        self.lost = dict.fromkeys(["display", "get_ipython"], _NEEDS_IPYTHON)
        self.done: list[_Done] = []
        self.folder = TemporaryDirectory()

    def run(self, code: str, earlier: list[str]) -> Ran:
        self._go_back(self._count_done(earlier))
        self.catch_up(earlier)
        return self._run_next(code, is_shown=True)

    def catch_up(self, cells: list[str]) -> str:
        """Run those of these first cells that have not run yet. Returns the last one's mistake."""
        if (count := self._count_done(cells)) < len(cells):
            self._go_back(count)
            for code in cells[len(self.done) :]:
                self._run_next(code, is_shown=False)
        return self.done[len(cells) - 1].mistake if cells else ""

    def _count_done(self, cells: list[str]) -> int:
        same = [done.code == code for done, code in zip(self.done, cells, strict=False)]
        return [*same, False].index(False)

    def _go_back(self, count: int) -> None:
        """Undo all but the first `count` cells, and more if their objects have changed since."""
        if count == len(self.done):
            return
        while count and not self.done[count].before.is_intact():
            count -= 1
        checkpoint = self.done[count].before
        checkpoint.restore_surroundings()
        self.names.clear()  # the cells' functions know this very dictionary
        self.names.update(checkpoint.names)
        self.lost = dict(checkpoint.lost)
        del self.done[count:]

    def _run_next(self, code: str, is_shown: bool) -> Ran:
        before = Checkpoint(self.names, self.lost, Path(self.folder.name))
        value, lacks, mistake, start = None, [], "", time.perf_counter()
        with chdir(self.folder.name), redirect_stdout(printed := _Printed()):
            try:
                for statement in _statements(code, f"<cell {len(self.done) + 1}>", is_shown):
                    value, lack = self._run_statement(statement)
                    lacks += [lack] if lack else []
            except BaseException as stop:  # exit() too
                value, mistake = None, _in_words(stop)
            if re.search(r"(?m)^[\w, =]*%%?time\b", code):
                print(f"Wall time: {time.perf_counter() - start:.3g} s for the whole cell")
        self.done.append(_Done(code, before, mistake))
        return Ran(value, printed.getvalue(), "\n".join(filter(None, [*lacks[:1], mistake])))

    def _run_statement(self, statement: CodeType) -> tuple[Any, str]:
        """Its value; or what the page lacks for it. A notebook would go on, so the cell does."""
        try:
            return eval(statement, self.names), ""
        except (ImportError, FileNotFoundError) as error:
            why = words = _in_words(error)
        except NameError as error:
            if error.name not in self.lost:
                raise
            why = self.lost[error.name]
            words = f"This page has no {error.name}. {why}"
        for step in dis.get_instructions(statement):
            if step.opname == "STORE_NAME":  # its old value must not pass for the new one
                self.names.pop(step.argval, None)
                self.lost[step.argval] = why
        return None, words


def _statements(code: str, file: str, is_shown: bool) -> list[CodeType]:
    """Each is compiled alone, and only the last gives a value."""
    nodes: list[ast.stmt] = []
    for node in _parsed(code.splitlines(), file):
        if isinstance(node, ast.Import | ast.ImportFrom):  # one by one, since a page lacks some
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                nodes.append(single)
        else:
            nodes.append(node)
    statements = [compile(ast.Module([node], []), file, "exec") for node in nodes]
    if nodes and isinstance(last := nodes[-1], ast.Expr) and not code.rstrip().endswith(";"):
        value = last.value
        if not is_shown and isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
            value = ast.Call(
                ast.Name("__unseen__", ast.Load()), [value.func, *value.args], value.keywords
            )
        expression = ast.Expression(ast.copy_location(value, last))
        statements[-1] = compile(ast.fix_missing_locations(expression), file, "eval")
    return statements


def _unseen(function: Any, /, *arguments: Any, **named: Any) -> None:
    """The last call of an earlier cell. Our pictures change no data, so those can be left out."""
    name = getattr(function, "__name__", "")
    is_picture = name in walkthroughs.WALKTHROUGHS and function in (
        getattr(walkthroughs, name, None),  # some pictures are only explorers
        getattr(explore, name),
    )
    if not (is_picture and _is_data([arguments, named])):
        function(*arguments, **named)


def _is_data(value: Any) -> bool:
    """It holds no function or random generator, whose use might change something."""
    if isinstance(value, BagData):
        return not any(map(callable, (toy_arguments_of(value) or {}).values()))
    if isinstance(value, list | tuple | dict):
        return all(map(_is_data, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float | str | np.ndarray | None)


def _parsed(lines: list[str], file: str) -> list[ast.stmt]:
    """Only a line that Python refuses is taken for IPython's, so a `%` in a string is safe."""
    code = "\n".join(lines) + "\n"
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    try:
        return ast.parse(code, file).body
    except SyntaxError as error:
        at = min(error.lineno or 1, len(lines)) - 1
        if not (magic := _MAGIC.fullmatch(lines[at])):
            raise
    name = magic["name"] or ""
    if name in ("%time", "%prun"):
        lines[at] = magic["start"] + magic["rest"]
    elif name in ("%%time", "%%prun"):
        lines[at] = ""
    elif name.startswith("%%") and name != "%%capture":  # the rest is not run, or is not Python
        lines = ["get_ipython()"]
    else:
        lines[at] = magic["start"] + "get_ipython()"
    return _parsed(lines, file)


def _in_words(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"That needs {error.name}, which this page lacks, so it is only in the notebook."
    steps = traceback.extract_tb(error.__traceback__)
    lines = [f"At {step.line}\n" for step in steps if step.filename[0] == "<" and step.line]
    return "".join(lines[-1:] + traceback.format_exception_only(error)).strip()


# A page's packages are in its first working folder, and cells run in another.
sys.path = [entry or str(Path.cwd()) for entry in sys.path]
_LESSON = Notebook()
run, catch_up = _LESSON.run, _LESSON.catch_up
