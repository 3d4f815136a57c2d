"""Code cells and their outputs as HTML."""

import json
import re
from html import escape, unescape
from typing import Any

from milviz.course import EXERCISES, coloured, prose, solution
from milviz.site._sweep import EXPLORER

CHART = '<div class="chart"'
_PLOTLY = "application/vnd.plotly.v1+json"
_TITLE_HEIGHT = 56
_FEW_LABELS = 6
_WIDGET = "application/vnd.jupyter.widget-view+json"
# These calls only put words on the page, so a reader has no use for them.
_FURNITURE = re.compile(r"course\.(quiz|colour_key|source)\([^\n]*\)")
_IMPORTS = re.compile(r"((from [\w.]+ )?import ([\w., ]+|\([\w,\s]+\))\n+)+")
_EXERCISE = re.compile(r"(.*# Your code here.*?)\s*course\.check\((\w+)\)", re.DOTALL)


def code_cell(cell: Any, position: int, live: bool) -> str:
    """Its code in a box, which a live page makes into an editor; and then its stored results."""
    source = cell.source.strip()
    results = list(filter(None, (_output(data, live) for data in _printing_joined(cell.outputs))))
    if not source or _FURNITURE.fullmatch(source):
        return "".join(results)
    about = f'data-position="{position}"'
    more = ""
    if found := exercise_in(cell):
        source, name = found
        about += f' data-exercise="{name}"'
        more = _help(name)
        results = []
    ends_in_a_check = source.rpartition("\n")[2].startswith("course.check(")
    kind = "cell exercise" if found or ends_in_a_check else "cell"
    if cell.metadata.get("runs"):
        about += f' data-results="{len(results)}"'
    elif live:
        more += '<p class="stored">To change and run this cell, you need the notebook.</p>'
    box = f'<div class="{kind}" {about}>{listing(source)}{more}</div>{"".join(results)}'
    if _IMPORTS.fullmatch(source + "\n"):
        return f'<details class="imports"><summary>Imports</summary>{box}</details>'
    return box


def exercise_in(cell: Any) -> tuple[str, str] | None:
    """The stub and the name of one of the course's exercises."""
    found = _EXERCISE.fullmatch(cell.source.strip())
    return (found[1], found[2]) if found and found[2] in EXERCISES else None


def explorer_in(cell: Any) -> dict[str, Any] | None:
    shown = (output.get("data", {}).get(EXPLORER) for output in cell.get("outputs", ()))
    return next(filter(None, shown), None)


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


def listing(code: str) -> str:
    lines = (f'<span class="line">{line}\n</span>' for line in coloured(code).rstrip().split("\n"))
    return f'<pre class="code"><code>{"".join(lines)}</code></pre>'


def _help(name: str) -> str:
    """An exercise's hints and a solution, folded."""
    folds = {f"Hint {n}": f"<p>{prose(h)}</p>" for n, h in enumerate(EXERCISES[name].hints, 1)}
    folds["A solution"] = listing(solution(name).text)
    return "".join(f"<details><summary>{k}</summary>{body}</details>" for k, body in folds.items())


def _printing_joined(outputs: list[Any]) -> list[dict[str, Any]]:
    """Each output's forms by media type. Warnings and progress bars are left out."""
    bundles: list[dict[str, Any]] = []
    for output in outputs:
        if output.get("name") == "stdout":
            earlier = bundles.pop()["stdout"] if bundles and "stdout" in bundles[-1] else ""
            bundles.append({"stdout": earlier + output.text})
        elif "data" in output and _WIDGET not in output.data:
            bundles.append(output.data)
    return bundles


def _output(data: dict[str, Any], live: bool) -> str:
    if EXPLORER in data:
        return explorer(data[EXPLORER], live)
    if _PLOTLY in data:
        return _chart(data[_PLOTLY])
    if html := data.get("text/html"):
        if 'class="milviz-chart"' in html:  # a notebook's style for the next chart
            return ""
        if 'class="milviz-host"' in html:
            return f'<figure class="wide player">{html}</figure>'
        if 'class="milviz-card milviz-source' in html:
            return f'<div class="card source">{html}</div>'
        if 'class="milviz-card' in html:
            return f'<div class="card">{html}</div>'
        return f'<div class="result scrolls" tabindex="0">{html}</div>'
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            words, source = escape(data.get("text/plain", "")), f"data:{kind};base64,{data[kind]}"
            return f'<figure class="wide"><img src="{source}" alt="{words}"></figure>'
    text = data.get("stdout", data.get("text/plain", "")).rstrip()
    return f'<pre class="printed" tabindex="0">{escape(text)}</pre>' if text else ""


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
