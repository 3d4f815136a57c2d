"""A session's controls and buttons, as the rows of plain values that a host draws."""

from collections.abc import Iterator
from typing import Any

from milviz._methods import ESTIMATORS
from milviz._words import shortened
from milviz.session._controls import CONTROLS
from milviz.session._session import MAP_TAB, Session
from milviz.session._settings import COMMON_CONTROLS

TOOLS = {
    "move": "Move",
    "move-bag": "Move bag",
    "add": "Add instance",
    "positive": "New + bag",
    "negative": "New − bag",
    "erase": "Erase",
}
EXPORTS = {"png": "PNG", "svg": "SVG", "pdf": "PDF", "html": "Web page"}
Row = list[dict[str, Any]]


def panel(session: Session) -> list[Row]:
    """The tabs with the buttons that are always there; then the controls of the open tab."""
    setup, tabs = session.setup, tabs_of(session)
    tab = session.tab if session.tab in tabs else next(iter(tabs), "")
    top = [
        _item("tab", "", "toggles", {title: title for title in tabs} if len(tabs) > 1 else {}, tab),
        _item("resume", "Resume the fit", "button", value=setup.is_pinned),
        _item("undo", "Undo", "button", value=bool(session.history)),
        _item("reset", "Reset", "button"),
    ]
    return [top, [item for name in tabs.get(tab, ()) for item in _items(session, name)]]


def tabs_of(session: Session) -> dict[str, list[str]]:
    """A teacher's own choice of controls stands in one row, as far as it can."""
    setup = session.setup
    own, tabs = setup.method.controls, {"Settings": list[str]()}
    for name in (*own, *COMMON_CONTROLS) if setup.controls is None else setup.controls:
        tab = {"draw": "Draw", "share": "Share", "map": MAP_TAB}.get(name)
        if tab is None:
            tab = CONTROLS[name].tab
            is_few = setup.controls is not None or (tab == "Bag" and len(own) <= 4)
            tab = "Settings" if is_few and tab != "Methods" else tab
        tabs.setdefault(tab, []).append(name)
    return {title: names for title, names in tabs.items() if names}


def _items(session: Session, name: str) -> Iterator[dict[str, Any]]:
    setup = session.setup
    if name == "draw":
        chosen = shortened(setup.train.bag_ids[setup.settings["bag"]], 5)
        yield _item("tool", "", "toggles", TOOLS, session.tool)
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
