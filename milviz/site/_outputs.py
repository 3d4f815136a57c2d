"""A code cell's outputs as HTML. Each is one element."""

import base64
import io
import json
import re
from collections.abc import Callable
from html import escape, unescape
from typing import Any

from bs4 import BeautifulSoup
from nbconvert.filters.ansi import ansi2html
from PIL import Image

from milviz.course import prose
from milviz.site._addresses import Addresses
from milviz.site._lessons import WIDGET
from milviz.site._markdown import Markdown
from milviz.site._sweep import EXPLORER

CHART = '<div class="chart"'
_JSON, _PLOTLY = "application/json", "application/vnd.plotly.v1+json"
_PICTURES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
# Of an output's forms, JupyterLab shows the first in this order.
_FORMS = (EXPLORER, WIDGET, _PLOTLY, "text/html", "text/markdown", "text/latex", *_PICTURES, _JSON)
_OVERWRITTEN = re.compile(r"[^\n]*\r(?=[^\n])")
_PNG = re.compile(r"data:image/png;base64,([\w+/=]+)")
_LARGE_SCENE = 1_000_000  # letters
_TITLE_HEIGHT = 56
_FEW_LABELS = 6


class Outputs:
    """`report` is told of whatever the page cannot show."""

    def __init__(
        self, markdown: Markdown, addresses: Addresses, report: Callable[[str], None], live: bool
    ) -> None:
        self._markdown, self._addresses = markdown, addresses
        self._report, self._live = report, live

    def of(self, cell: Any) -> list[str]:
        """Warnings and progress bars are left out."""
        results, printed = [], ""
        for output in cell.outputs:
            if output.get("name") == "stdout":
                printed += output.text
            elif output.output_type == "error":  # its traceback has the lecturer's own paths
                printed += f"{output.ename}: {output.evalue}\n"
            elif "data" in output:
                results += [_printed(printed), self._shown(output)]
                printed = ""
        return [result for result in [*results, _printed(printed)] if result]

    def _shown(self, output: Any) -> str:
        form = next((form for form in _FORMS if form in output.data), "text/plain")
        content = output.data.get(form, "")
        if form == EXPLORER:
            return self._explorer(content)
        if form == WIDGET:
            self._report("A widget's controls are left out, since they need a kernel.")
            return '<p class="aside">The controls of this cell need the notebook.</p>'
        if form == _PLOTLY:
            return _chart(content)
        if form == "text/html":
            return self._html(content)
        if form == "text/markdown":
            return self._result(self._markdown.html(content))
        if form == "text/latex":
            as_in_markdown = re.sub(r"(?<!\\)\\([][()])", r"\\\\\1", content)  # \( is \\( there
            return f'<div class="result">{self._markdown.plain(as_in_markdown)}</div>'
        if form in _PICTURES:
            return _picture(form, output)
        if form == _JSON:
            return _printed(json.dumps(content, indent=2, ensure_ascii=False))
        if others := output.data.keys() - {"text/plain"}:
            self._report(f"An output of the type {min(others)} is left out.")
            return ""
        return _printed(content)

    def _explorer(self, shown: dict[str, Any]) -> str:
        """A large scene is a file of its own, which a reader fetches only on coming near."""
        start = json.dumps(shown["start"])
        if self._live and len(start) > _LARGE_SCENE:
            shown = shown | {
                "start": {"file": self._addresses.add_file("scene.json", start.encode())}
            }
        return explorer(shown | {"player": _with_webp(shown["player"])}, self._live)

    def _html(self, html: str) -> str:
        if 'class="milviz-chart"' in html:  # a notebook's style for the next chart
            return ""
        if 'class="milviz-host"' in html:
            return f'<figure class="wide player">{_with_webp(html)}</figure>'
        if 'class="milviz-card milviz-source' in html:
            return f'<div class="card source">{html}</div>'
        if 'class="milviz-card' in html:
            return f'<div class="card">{html}</div>'
        return self._result(BeautifulSoup(html, "html.parser"))

    def _result(self, page: BeautifulSoup) -> str:
        return f'<div class="result scrolls" tabindex="0">{self._addresses.rewrite(page, {})}</div>'


def webp_url(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "WEBP", quality=90)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"


def _with_webp(player: str) -> str:
    """Its photographs then take a third of the room."""
    return _PNG.sub(lambda png: webp_url(Image.open(io.BytesIO(base64.b64decode(png[1])))), player)


def _printed(text: str) -> str:
    text = _OVERWRITTEN.sub("", text).rstrip()
    return text and f'<pre class="printed" tabindex="0">{ansi2html(text)}</pre>'  # type: ignore[no-untyped-call]


def _picture(form: str, output: Any) -> str:
    content = output.data[form]
    if form == "image/svg+xml":
        if "xmlns=" not in content:  # without it, a browser shows nothing
            content = content.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
        content = base64.b64encode(content.encode()).decode()
    about = output.metadata.get(form, {})
    words = about.get("alt") or output.data.get("text/plain", "")
    words = "" if words.startswith("<IPython.") else words
    width = f' width="{escape(str(about["width"]))}"' if "width" in about else ""
    picture = f'<img src="data:{form};base64,{content}" alt="{escape(words)}"{width}>'
    return f'<figure class="wide">{picture}</figure>'


def explorer(shown: dict[str, Any], live: bool) -> str:
    """Its stand-in. On a live page, the script that follows it takes over when Python is ready."""
    start = _in_a_script(shown["start"]) if live and shown["start"] else ""
    where = "the live site or the notebook" if shown["start"] else "the notebook"
    items = "".join(f"<li>{prose(task)}</li>" for task in shown["tasks"])
    tasks = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", items and f'<ol class="tasks">{items}</ol>')
    return (
        f'<figure class="wide explorer">{tasks}<div class="sweep">{shown["player"]}</div>'
        f'<p class="aside"><b>Step or scrub to change {escape(shown["what"])}.</b> These runs were '
        f'computed beforehand. <span role="status">Dragging and the controls need {where}.</span>'
        f"</p>{start}</figure>"
    )


def _in_a_script(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json">{text}</script>'


def _chart(figure: dict[str, Any]) -> str:
    """Its titles move out into the page, where they can wrap on a phone."""
    layout, caption = dict(figure.get("layout", {})), ""
    height = float(layout.pop("height", 450))
    margin = layout.get("template", {}).get("layout", {}).get("margin", {})
    margin = margin | layout.get("margin", {})
    if "subtitle" in layout.get("title", {}) and margin.get("t", 0) >= _TITLE_HEIGHT:
        title = layout.pop("title")
        words = (_plain(part.get("text", "")) for part in (title, title["subtitle"]))
        caption = "<figcaption><b>{}</b> {}</figcaption>".format(*words)
        layout["margin"] = margin | {"t": margin["t"] - _TITLE_HEIGHT}
        height -= _TITLE_HEIGHT
    # A grid of numbers, panels or labels cannot shrink to a phone's width; it scrolls instead.
    is_grid = "xaxis2" in layout or any(t.get("type") == "heatmap" for t in figure["data"])
    is_grid |= len(layout.get("annotations", ())) > _FEW_LABELS
    classes = "wide grid" if is_grid else "wide"
    return (
        f'<figure class="{classes}">{caption}<div class="scrolls" tabindex="0">'
        f'{CHART} style="height:{height:.0f}px">'
        f"{_in_a_script(figure | {'layout': layout})}</div></div></figure>"
    )


def _plain(plotly_text: str) -> str:
    return escape(unescape(re.sub(r"<[^>]*>", " ", plotly_text)))
