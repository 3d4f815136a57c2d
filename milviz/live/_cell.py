"""Run one cell of a lesson, after those statements of the earlier cells that it depends on.

Each run starts afresh, so nothing stale is left over, and ending the worker loses nothing.
"""

import ast
import dis
import io
import linecache
import re
import traceback
from collections.abc import Iterator
from contextlib import redirect_stdout
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from milviz import course, maths

MOST_PRINTED = 5000


class Ran(NamedTuple):
    value: Any  # of its last expression
    printed: str
    error: str


class _Statement(NamedTuple):
    code: CodeType
    sets: set[str]
    alters: set[str]  # in place, perhaps


class _Printed(io.StringIO):
    """An endless loop that prints must not fill the memory."""

    def write(self, text: str) -> int:
        return super().write(text[: max(0, MOST_PRINTED - self.tell())])


def run(code: str, earlier: list[str]) -> Ran:
    names: dict[str, Any] = {"__name__": "__main__", "np": np, "maths": maths, "course": course}
    value, error = None, ""
    lost: dict[str, str] = {}  # why each lost name could not be defined
    with redirect_stdout(printed := _Printed()):
        try:
            body = _parsed(code, file := "<this cell>")
            needed = {"*", *_reads(_compiled(body, file))}
            with redirect_stdout(_Printed()):
                lost = _catch_up(earlier, needed, names)
            last = body[-1] if body and not code.rstrip().endswith(";") else None
            exec(_compiled(body[:-1] if isinstance(last, ast.Expr) else body, file), names)
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), file, "eval"), names)
        except BaseException as stop:  # exit() too
            error = _in_words(stop)
    for name, why in lost.items():
        if name not in names:
            error += f"\nAn earlier cell could not define {name}. {why}"
    return Ran(value, printed.getvalue(), error.strip())


def _catch_up(earlier: list[str], needed: set[str], names: dict[str, Any]) -> dict[str, str]:
    """Define the needed names. Returns why, for each that an error has left undefined."""
    statements: list[_Statement] = []
    imported: set[str] = set()
    lost: dict[str, str] = {}
    for number, cell in enumerate(earlier, 1):
        try:
            statements += _statements(cell, f"<cell {number}>", imported)
        except SyntaxError as error:
            lost |= dict.fromkeys(re.findall(r"def (\w+)", cell), _in_words(error))
    while True:  # a wanted statement may need further names
        wanted = [one for one in statements if needed & (one.sets | one.alters)]
        read = {name for one in wanted for name in _reads(one.code)}
        if read <= needed:
            break
        needed = needed | read
    for statement in wanted:
        try:
            exec(statement.code, names)
        except Exception as error:
            for name in statement.sets:
                names.pop(name, None)
                lost[name] = _in_words(error)
    return {name: why for name, why in lost.items() if name in needed}


def _reads(code: CodeType) -> list[str]:
    """The names that it needs. A borrowed solution needs the earlier answers that it calls."""
    names = course.names_read(code)
    borrowed = course.EXERCISES.keys() & names if "borrow" in code.co_names else ()
    solutions = [course.EXERCISES[name].solution.__code__ for name in borrowed]
    return names + [name for solution in solutions for name in course.names_read(solution)]


def _statements(cell: str, file: str, imported: set[str]) -> Iterator[_Statement]:
    body = _parsed(re.sub(r"(?m)^[%!].*", "", cell), file)  # without IPython's own commands
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in list(node.names):  # one by one, since a page lacks some
                node.names, name = [alias], (alias.asname or alias.name).partition(".")[0]
                imported.add(name)
                yield _Statement(_compiled([node], file), {name}, set())
        elif node is not body[-1] or not _only_shows(node, imported):
            steps = dis.get_instructions(code := _compiled([node], file))
            sets = {step.argval for step in steps if step.opname == "STORE_NAME"}
            yield _Statement(code, sets, set(_altered(node)))


def _only_shows(last: ast.stmt, imported: set[str]) -> bool:
    """As `explore.vlad(data)` does at the end of a cell, but not `model.fit(bags, y)`."""
    return isinstance(last, ast.Expr) and _root(last.value) in imported


def _altered(statement: ast.stmt) -> Iterator[str]:
    """Such as `a` in `a[0] = 1`, and both names in `a.append(b)`."""
    if isinstance(statement, ast.FunctionDef):
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield _root(node)
        call = node.value if isinstance(node, ast.Expr) else None
        if isinstance(call, ast.Call) and _root(call) != "print":
            yield from map(_root, [call, *call.args])


def _root(node: ast.expr) -> str:
    """The name that it starts with."""
    return re.split(r"\W", ast.unparse(node))[0]


def _parsed(code: str, file: str) -> list[ast.stmt]:
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    return ast.parse(code, file).body


def _compiled(body: list[ast.stmt], file: str) -> CodeType:
    return compile(ast.Module(body, []), file, "exec")


def _in_words(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"That needs {error.name}, which this page lacks, so it is only in the notebook."
    steps = traceback.extract_tb(error.__traceback__)
    lines = [f"At {step.line}\n" for step in steps if step.filename[0] == "<" and step.line]
    return "".join(lines[-1:] + traceback.format_exception_only(error)).strip()
