"""Make a lesson's links and pictures work on its page, with nothing fetched from another host."""

import base64
import mimetypes
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from mdit_py_plugins.anchors.index import slugify

FOLDER = "milviz-files/lessons"
_FETCHED = ("src", "data", "poster", "href", "xlink:href")
_ANOTHER_HOST = re.compile(r"""["'(](https?:)?//(?!www\.w3\.org)\w""")
Attachments = Mapping[str, Mapping[str, str]]


class Addresses:
    """`published` names the notebooks that have a page. `report` is told of what is left out."""

    def __init__(
        self, lesson: Path, published: Collection[str], report: Callable[[str], None]
    ) -> None:
        self._lesson, self._published, self._report = lesson, published, report
        self.files: dict[str, bytes] = {}  # by their place in the site
        self.linked: list[str] = []

    def rewrite(self, page: BeautifulSoup, attachments: Attachments) -> str:
        for link in page.select("a[href]"):
            self._rewrite_link(link)
        for tag in page.select(":not(a)"):
            tag.attrs.pop("srcset", None)  # src is enough
            for name in _FETCHED:
                if tag.get(name):
                    self._rewrite_source(tag, name, attachments)
            code = tag.string if tag.name in ("script", "style") else ""
            if _ANOTHER_HOST.search(f"{code} {tag.get('style')} {tag.get('srcdoc')}"):
                self._report("Its HTML names another host, from which the page will fetch nothing.")
        return str(page)

    def picture(self, address: str) -> str:
        """Its address on the site, or "" if there is no such file."""
        source = self._lesson.parent / unquote(urlsplit(address).path)
        if not source.is_file():
            self._report(f"{unquote(address)} is left out, since it is not a file there.")
            return ""
        return self.add_file(source.name, source.read_bytes())

    def add_file(self, name: str, content: bytes) -> str:
        """Publish a file, and give its address."""
        place = f"{FOLDER}/{self._lesson.stem}/{len(self.files)}/{name}"
        self.files[place] = content
        return quote(place)

    def _rewrite_source(self, tag: Tag, name: str, attachments: Attachments) -> None:
        address = str(tag[name])
        parts = urlsplit(address)
        if parts.scheme == "attachment" and unquote(parts.path) in attachments:
            kind, content = next(iter(attachments[unquote(parts.path)].items()))
            is_text = content.lstrip().startswith("<")  # an SVG picture may be
            picture = content.encode() if is_text else base64.b64decode(content)
            tag[name] = self.add_file(f"pasted{mimetypes.guess_extension(kind)}", picture)
        elif parts.netloc:
            self._report(f"{address} is on another host, so the page only links to it.")
            link = Tag(name="a", attrs={"href": address})
            link.string = str(tag.get("alt") or tag.get("title") or address)
            tag.replace_with(link)
            tag.attrs = {}
        elif parts.path and parts.scheme not in ("data", "about"):
            if place := self.picture(address):
                tag[name] = place
            else:
                del tag[name]

    def _rewrite_link(self, link: Tag) -> None:
        """A link to something that the site lacks becomes plain words."""
        address = urlsplit(str(link["href"]))
        if address.scheme or address.netloc:
            return
        name = unquote(address.path).removeprefix("./")
        source = self._lesson.parent / name
        if not name or name in self._published:
            page = name and quote(f"{name.removesuffix('.ipynb')}.html")
            heading = slugify(unquote(address.fragment))
            link["href"] = page + (heading and f"#{heading}")
            return
        link.attrs = {"data-unpublished": name}
        if name.endswith(".ipynb"):  # it may hold the answers
            return
        is_hidden_or_outside = any(part.startswith((".", "/")) for part in Path(name).parts)
        if source.is_file() and not is_hidden_or_outside:
            link.attrs = {"href": self.add_file(source.name, source.read_bytes())}
            self.linked.append(name)
        else:
            self._report(f"The link to {name} is plain words. Put the file beside the lesson.")
