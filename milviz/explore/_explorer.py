"""The host in a notebook: a widget that carries a session's messages."""

import copy
import os
import secrets
import warnings
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from anywidget import AnyWidget
from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data
from traitlets import Dict, Unicode

from milviz._files import replacing
from milviz.datasets import BagData
from milviz.drawing import THEME, script, still, stylesheet
from milviz.session import Messenger, Session, Setup, edits, scene_text
from milviz.walkthroughs import Walkthrough

_WITHOUT_A_KERNEL = (
    "<style>.jp-OutputArea-child:has(+ * .milviz-still):not(:has(.widget-vbox)){display:none}"
    "[data-jp-theme-light=false] .milviz-still img{filter:invert(.933) hue-rotate(180deg)}</style>"
    "<p><b>This is a still picture.</b> Run the cells down to this one to get the controls.</p>"
)
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_by_cell: dict[str, tuple[str, list["Explorer"]]] = {}  # cell id -> its run's id, and what it made


class PlayerWidget(AnyWidget):
    _esm = script("widget.js")
    _css = stylesheet("explorer.css")
    _theme = Dict(THEME).tag(sync=True)
    _still = Unicode().tag(sync=True)  # the class of the still, which a live player hides
    _box = Unicode().tag(sync=True)  # the id of the explorer, which carries the messages


class Explorer(widgets.VBox):  # type: ignore[misc]
    """Controls round a player. Made by the functions of `milviz.explore`.

    Running its cell again closes it; its data and settings can still be read and saved.
    """

    def __init__(self, start: Setup | Session) -> None:
        session = start if isinstance(start, Session) else Session(start)
        super().__init__()
        self._still = f"milviz-still-{secrets.token_hex(6)}"
        self._messenger: Messenger | None = Messenger(session, self.send)
        self._last_setup = session.setup
        self.children = (PlayerWidget(_still=self._still, _box=self.model_id),)
        self.on_msg(self._receive)
        _close_on_rerun(self)

    def __repr__(self) -> str:
        return f"<Explorer of {self._setup.method.walkthrough}: run its cell to get the controls>"

    @property
    def data(self) -> BagData:
        """The bags as they are now, as an ordinary data set of its own."""
        return edits.whole_data(self._setup)

    @property
    def settings(self) -> dict[str, Any]:
        """The walkthrough's parameters as they are now."""
        return copy.deepcopy(self._setup.settings)

    @property
    def walkthrough(self) -> Walkthrough:
        """The run on show. Raises a ValueError that says why, if the method cannot run."""
        return self._session.result.walk or self._setup.walkthrough()

    @property
    def model(self) -> Any:
        """The fitted estimator, with whatever is pinned; in `compare`, a dict of them by name."""
        return self.walkthrough.model

    @property
    def state(self) -> Any:
        """The fitted centroids, (weights, means, variances) or prototype positions; else None."""
        return self.walkthrough.frames.states[-1]

    @property
    def accuracy(self) -> float | None:
        """The accuracy on show, or None if there is none."""
        return self._session.result.score[0]

    def update(self, **settings: Any) -> None:
        """Change settings from Python, as the controls would."""
        setup, messenger = edits.changed(self._setup, **settings).checked(), self._open_messenger()
        messenger.session.news = ""
        messenger.session.change(setup)
        messenger.publish(glide=True)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the data and every setting to one JSON file, for `milviz.explore.load`."""
        if Path(path).suffix.lower() != ".json":
            raise ValueError(
                f"A scene is saved as .json; got {Path(path).name!r}. For a picture or a page use "
                "explorer.export(path), and for the bags alone explorer.data.save(path)."
            )
        text, left_out = scene_text(self._setup)
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
        if left_out:
            warnings.warn(left_out, stacklevel=2)
        return Path(path)

    def export(self, path: str | os.PathLike[str], *, theme: str = "light") -> Path:
        """Write the frame on show (.png, .svg, .pdf), a page open at it (.html), or a .gif."""
        return self._session.export(path, theme)

    def close(self) -> None:
        """Free the widgets, in the kernel and in the browser."""
        if getattr(self, "_messenger", None):
            self._last_setup, self._messenger = self._setup, None
            (player,) = self.children
            for widget in (player.layout, player, self.layout):
                widget.close()
        super().close()

    def _ipython_display_(self) -> None:
        # Two outputs: a saved widget cannot draw without its kernel, but the still beside it can.
        session = self._open_messenger().session
        picture = still(session.frames[session.step])
        html = f'<div class="milviz-still {self._still}">{_WITHOUT_A_KERNEL}{picture}</div>'
        # Colab has ipywidgets 7, whose widgets cannot give this bundle themselves.
        view = {"model_id": self.model_id, "version_major": 2, "version_minor": 0}
        player: Any = self.children[0]
        _, for_colab = player._repr_mimebundle_()  # this names Colab's widget manager
        words = {"text/plain": repr(self)}
        publish_display_data({_WIDGET_VIEW: view, **words}, for_colab)  # type: ignore[no-untyped-call]
        publish_display_data({"text/html": html, **words})  # type: ignore[no-untyped-call]

    @property
    def _setup(self) -> Setup:
        return self._messenger.session.setup if self._messenger else self._last_setup

    @property
    def _session(self) -> Session:
        return self._messenger.session if self._messenger else Session(self._last_setup)

    def _open_messenger(self) -> Messenger:
        if self._messenger is None:
            raise ValueError("This explorer was closed when its cell ran again. Make a new one.")
        return self._messenger

    def _receive(self, _: object, message: dict[str, Any], __: object) -> None:
        self._open_messenger().receive(message)


def _close_on_rerun(explorer: Explorer) -> None:
    """ipywidgets keeps every widget until it is closed, so a rerun cell closes its old ones."""
    kernel = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if kernel else {}
    metadata = request.get("metadata", {})
    cell = metadata.get("cellId") or metadata.get("colab", metadata).get("cell_id")
    if cell is None:
        return
    run, made = _by_cell.get(cell, ("", []))
    if run != request["header"]["msg_id"]:
        for old in made:
            old.close()
        made = []
    _by_cell[cell] = (request["header"]["msg_id"], [*made, explorer])
