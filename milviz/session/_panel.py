"""A session's controls and buttons, as the rows of plain values that a host draws."""

from collections.abc import Iterator
from typing import Any

from milviz._methods import ESTIMATORS
from milviz._words import shortened
from milviz.session._controls import CONTROLS, tabs_of
from milviz.session._session import Session

TOOLS = {
    "move": "Move",
    "move-bag": "Move bag",
    "add": "Add instance",
    "positive": "New + bag",
    "negative": "New − bag",
    "erase": "Erase",
    "test": "Test bag",
}
EXPORTS = {"png": "PNG", "svg": "SVG", "pdf": "PDF", "html": "Web page"}
Row = list[dict[str, Any]]


def panel(session: Session) -> list[Row]:
    """The tabs with the buttons that are always there; then the controls of the open tab."""
    setup, tabs, tab = session.setup, tabs_of(session.setup), session.tab
    top = [
        _item("tab", "", "toggles", {title: title for title in tabs} if len(tabs) > 1 else {}, tab),
        _item("resume", "Resume the fit", "button", value=setup.is_pinned),
        _item("undo", "Undo", "button", value=bool(session.history)),
        _item("reset", "Reset", "button"),
    ]
    return [top, [item for name in tabs.get(tab, ()) for item in _items(session, name)]]


def _items(session: Session, name: str) -> Iterator[dict[str, Any]]:
    setup = session.setup
    if name == "draw":
        chosen = shortened(setup.train.bag_ids[setup.settings["bag"]], 5)
        tools = {
            name: text for name, text in TOOLS.items() if name != "test" or setup.method.classifies
        }
        yield _item("tool", "", "toggles", tools, session.tool)
        yield _item("flip", f"Flip bag {chosen}", "button")
        yield _item("delete", f"Delete bag {chosen}", "button")
        yield _item("blank", "Blank sheet", "button")
    elif name == "share":
        yield _item("json", "Save the scene", "button")
        yield _item("open", "Open a scene", "file")
        yield _item("export", "export this view as", "text")
        yield from (_item(suffix, label, "button") for suffix, label in EXPORTS.items())
    elif name == "map":
        options = {name: name for name, method in ESTIMATORS.items() if method.mapped}
        yield _item("mapped", "method", "menu", options, session.mapped)
    else:
        control = CONTROLS[name]
        state = control.read(name, setup, session.outcome.walk)
        yield _item(name, control.label, control.kind, *state)


def _item(
    name: str, label: str, kind: str, options: dict[Any, str] | None = None, value: Any = True
) -> dict[str, Any]:
    """A button's value says whether it can be pressed."""
    listed = list((options or {}).items())
    return {"name": name, "label": label, "kind": kind, "options": listed, "value": value}
