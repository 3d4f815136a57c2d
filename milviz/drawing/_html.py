"""The player as self-contained HTML: a notebook output, or a page of its own."""

import re
from functools import cache
from html import escape
from pathlib import Path

from milviz._palette import themed
from milviz.drawing._frames import Frames
from milviz.drawing._packing import THEME, Packer, to_json

_PLAYER = Path(__file__).with_name("player")
_IMPORT = re.compile(r'^import (?:\{[^}]*\} from )?"(\.[\w./]+)";\n', re.MULTILINE)
_COMMENT = re.compile(r"/\*\*.*?\*/\n?", re.DOTALL)


@cache
def script(entry: str | Path) -> str:
    """`entry` and the modules it imports as one text, so that no bundler is needed.

    The modules share a scope there: their top-level names must differ.
    """
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in sources:
            source = path.read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                add((path.parent / imported).resolve())
            bare = _COMMENT.sub("", _IMPORT.sub("", source))
            sources[path] = re.sub(r"^export (?!default)|^ +", "", bare, flags=re.MULTILINE)

    add((_PLAYER / entry).resolve())
    return "\n".join(sources.values())


@cache
def stylesheet(*more: str) -> str:
    names = ("player.css", "code.css", *more)
    sheets = ((_PLAYER / name).read_text(encoding="utf-8") for name in names)
    return themed(".milviz-player") + "".join(sheets)


def embed(frames: Frames, title: str, fallback: str = "", step: int = 0) -> str:
    """A player that replaces the HTML `fallback` as soon as its script runs."""
    show = {
        "title": title,
        "theme": THEME,
        "step": step,
        "phases": frames.phases,
        "names": frames.names,
        "lines": frames.lines,
        "listing": frames.listing and frames.listing.shown,
        **Packer().pack(frames),
    }
    # Unescaped, a "<" in a name could end the script element.
    data = to_json(show).replace("<", "\\u003c")
    return (
        f"<style>{stylesheet()}</style>"
        f'<div class="milviz-host">{fallback}<script type="application/json">{data}</script></div>'
        f"<script>(() => {{\n{script('page.js')}}})();</script>"
    )


def page(frames: Frames, title: str, step: int) -> str:
    return (
        '<!doctype html>\n<html lang="en" class="milviz-page"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title></head>'
        f"<body><main><h1>{escape(title)}</h1>{embed(frames, title, step=step)}"
        "<noscript>The pictures on this page need JavaScript.</noscript></main></body></html>\n"
    )
