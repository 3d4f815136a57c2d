"""A session's controls and buttons, as the rows of plain values that a host draws."""

from collections.abc import Iterator
from typing import Any

from milviz._words import short_names
from milviz.session._controls import FEATURE_MENUS, read, runnable_methods, tabs_of
from milviz.session._result import IN_A_BROWSER
from milviz.session._session import Session
from milviz.session._tasks import TOOLS
from milviz.walkthroughs import Control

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
    return [top, [item for control in tabs.get(tab, ()) for item in _items(session, control)]]


def _items(session: Session, control: Control) -> Iterator[dict[str, Any]]:
    setup, name = session.setup, control.name
    if name == "draw":
        chosen = short_names(setup.train.bag_ids, 7)[setup.settings["bag"]]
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
        for suffix in ["html"] if IN_A_BROWSER else EXPORTS:  # the others need matplotlib
            yield _item(suffix, EXPORTS[suffix], "button")
    elif name == "map":
        options = {
            name: name for name, method in runnable_methods().items() if method.map_parameter
        }
        yield _item("map_method", "method", "menu", options, setup.map_method)
    else:
        options, value = read(control, session.result)
        item = _item(name, control.label, control.kind, options, value)
        yield item | {"description": control.description}
        if (name, value) == ("view", "features"):
            for menu in FEATURE_MENUS.values():
                yield from _items(session, menu)


def _item(
    name: str, label: str, kind: str, options: dict[Any, str] | None = None, value: Any = True
) -> dict[str, Any]:
    """A button's value says whether it can be pressed."""
    listed = list((options or {}).items())
    return {"name": name, "label": label, "kind": kind, "options": listed, "value": value}
