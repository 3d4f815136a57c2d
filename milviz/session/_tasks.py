"""Guided tasks as plain data, read and checked. docs/your-course.md describes the format."""

import os
import re
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from milviz._parameters import flag, one_of
from milviz.walkthroughs import Method

Table = dict[str, Any]
Conditions = dict[str, Table]  # from a reading's name to its tests, such as {"min": 90}

GALLERY = "gallery"
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
TOOLS = {
    "move": "Move",
    "move-bag": "Move bag",
    "add": "Add instance",
    "positive": "New + bag",
    "negative": "New − bag",
    "erase": "Erase",
    "test": "Test bag",
}
_FOLDER = Path(__file__).parents[1] / "course" / "tasks"
_KEYS = "id", "say", "ask", "options", "continues", "do", "count", "when", "then", "claim"
_VERBS = {
    "turn": ("to",),
    "press": (),
    "go": (),
    "tool": (),
    "drag": ("at", "key", "to", "by"),
    "click": ("at", "key"),
}
_BUTTONS = "resume", "flip", "delete", "blank"
_READINGS = "accuracy", "frame", "pinned", "action", "words", "n_bags", "across", "up"
_TESTS = "is", "not", "min", "max", "above", "below", "has"
_COLUMNS = "x", "y", "dx", "dy", "length", "size", "colour"


class Task(NamedTuple):
    id: str
    say: str
    ask: str
    options: list[Table]
    continues: bool  # from the scene that the task before it leaves
    do: list[Table]
    counts: dict[str, tuple[str, Conditions]]  # by name: which marks, and what they must meet
    when: Conditions
    then: str
    claim: Conditions  # what else holds after Show me. Only the course's tests read it


class TaskList(NamedTuple):
    name: str  # such as "04-spoil"
    tables: list[Table]  # as they were written, for a scene file
    tasks: list[Task]


def tasks_named(name: str | os.PathLike[str], method: Method) -> TaskList:
    """One of the course's lists, or "file.toml", or "file.toml#list" if it has several."""
    if found := re.fullmatch(r"(?i)(.+\.toml)(?:#(.+))?", str(name)):
        path = Path(found[1]).expanduser()
        lists = _read(path)
        only = next(iter(lists)) if len(lists) == 1 else None
        part = one_of(f'The list after "{path.name}#"', found[2] or only, lists)
    else:
        path, part = course_lists()[one_of("tasks, unless a .toml file,", name, course_lists())]
        lists = _read(path)
    return checked_tasks(f"{path.stem}-{part}", lists[part], method, f"{path.name}, [[{part}]]")


@cache
def gallery_tasks(method: Method) -> TaskList | None:
    name = f"{GALLERY}-{method.walkthrough}"
    return tasks_named(name, method) if method.family else None


@cache
def course_lists() -> dict[str, tuple[Path, str]]:
    """The tables [[spoil]] of tasks/04.toml are the list "04-spoil"."""
    paths = sorted(_FOLDER.glob("*.toml"))
    return {f"{path.stem}-{part}": (path, part) for path in paths for part in _read(path)}


def _read(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path.name} must be TOML, saved as UTF-8: {error}") from None


def checked_tasks(name: str, tables: Any, method: Method, where: str) -> TaskList:
    if not isinstance(tables, list) or not tables:
        raise ValueError(f"{where} must hold only tasks, each under a line such as [[tasks]].")
    tasks: list[Task] = []
    for number, table in enumerate(tables, 1):
        try:
            tasks.append(_task(_table("A task", table, _KEYS), tasks, method))
        except ValueError as error:
            raise ValueError(f"{where}, task {number}: {error}") from None
    return TaskList(name, tables, tasks)


def _task(table: Table, earlier: list[Task], method: Method) -> Task:
    task_id = str(table.get("id", len(earlier) + 1))
    if any(task_id == other.id for other in earlier):
        raise ValueError(f"id must be its own, but {task_id!r} is taken.")
    say, ask, then = (_text(key, table.get(key, "")) for key in ("say", "ask", "then"))
    continues = flag("continues", table.get("continues", False)) and bool(earlier)
    do = [_action(one, method) for one in _list("do", table.get("do", []))]
    options = [_option(one) for one in _list("options", table.get("options", []))]
    if not then or bool(say) != bool(do) or not (say or ask):
        raise ValueError("it needs then, and also say with do, or ask with options, or all four.")
    if (ask or options) and not (ask and sum(o["isRight"] for o in options) == 1 < len(options)):
        raise ValueError("ask goes with two or more options, of which exactly one is right.")
    if "when" not in table and any(one.keys() & {"drag", "click"} for one in do):
        raise ValueError("when must say what the drag or the click has to achieve.")

    count = {key: _count(key, one) for key, one in _table("count", table.get("count", {})).items()}
    when = _results(do) | _conditions("when", table.get("when", {}))
    # A sentence about one scene must not be said of another.
    when.setdefault("scene", earlier[-1].when["scene"] if continues else {"is": "{first scene}"})
    claim = _conditions("claim", table.get("claim", {}))
    settings = [one.name for one in (*method.parameters, *method.options)]
    known = dict.fromkeys([*_READINGS, *method.controls, *settings, *count])
    for key, conditions in [("when", when), ("claim", claim), ("then", {})]:
        texts = [str(value) for tests in conditions.values() for value in tests.values()]
        for name in [*conditions, *PLACEHOLDER.findall(then if key == "then" else " ".join(texts))]:
            if "/" not in name and "#" not in name:
                one_of(f"A reading in {key}", name.removeprefix("first "), known)
    return Task(task_id, say, ask, options, continues, do, count, when, then, claim)


def _results(do: list[Table]) -> Conditions:
    """What these actions leave behind, which is the condition unless `when` says otherwise."""
    results = {one["turn"]: {"is": one["to"]} for one in do if "turn" in one}
    if do and "go" in do[-1]:
        results["frame"] = {"is": do[-1]["go"]}
    if do and "press" in do[-1]:
        results["action"] = {"is": do[-1]["press"]}
    return results


def _action(given: Any, method: Method) -> Table:
    verb = one_of(
        "The first key of each of do", next(iter(_table("Each of do", given)), ""), _VERBS
    )
    action = _table(f"do's {verb}", given, (verb, *_VERBS[verb]))
    name = _text(f"do's {verb}", action[verb])
    choices = {"turn": [*method.controls, "across", "up"], "press": _BUTTONS, "tool": TOOLS}
    one_of(f"do's {verb}", name, choices.get(verb, [name]))
    needs = {"turn": [["to"]], "drag": [["at", "key"], ["to", "by"]], "click": [["at", "key"]]}
    for keys in needs.get(verb, []):
        if len(action.keys() & keys) != 1:
            raise ValueError(f"do's {verb} needs {' or '.join(keys)}.")
    for key in action.keys() & {"at", "to", "by"} if verb != "turn" else ():
        if [isinstance(one, int | float) for one in _list(key, action[key])] != [True, True]:
            raise ValueError(f"do's {key} must be two numbers, as in [0, 2.5].")
    return action


def _option(given: Any) -> Table:
    option = _table("Each of options", given, ("right", "wrong", "why"))
    text = _text("An option's right or wrong", option.get("right", option.get("wrong")))
    return {"text": text, "isRight": "right" in option, "why": _text("why", option.get("why", ""))}


def _count(name: str, given: Any) -> tuple[str, Conditions]:
    table = dict(_table(f"count.{name}", given, ("of", *_COLUMNS)))
    return _text(f"count.{name}.of", table.pop("of", None)), _conditions(f"count.{name}", table)


def _conditions(key: str, given: Any) -> Conditions:
    return {
        name: _table(f"{key}.{name}", tests, _TESTS) if isinstance(tests, dict) else {"is": tests}
        for name, tests in _table(key, given).items()
    }


def _table(name: str, value: Any, keys: Collection[str] = ()) -> Table:
    if not isinstance(value, dict):
        raise ValueError(f"{name} must be a table, in {{ }}; got {value!r}.")
    for key in value if keys else ():
        one_of(f"{name}: each key", key, keys)
    return value


def _list(name: str, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list, in [ ]; got {value!r}.")
    return value


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be text, in quotes; got {value!r}.")
    return value
