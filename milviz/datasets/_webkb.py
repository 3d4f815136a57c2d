"""Real web pages: the WebKB set of four universities, as bags of passages.

The CMU World Wide Knowledge Base project collected the pages in 1997 and classified them by hand
(Craven et al., 1998). Many are about people, so only those of courses keep their words.
"""

import re
import tarfile
import warnings
import zlib
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath

import numpy as np

from milviz.datasets._data import BagData
from milviz.datasets._documents import TOPIC_WORDS, bags_of_passages
from milviz.datasets._download import fetch
from milviz.datasets._options import Options
from milviz.datasets._origins import Passages

ADDRESS = "https://www.cs.cmu.edu/afs/cs.cmu.edu/project/theo-20/www/data/webkb-data.gtar.gz"
FEWEST_PAGES = {
    "course": 930,
    "department": 182,
    "faculty": 1124,
    "other": 3763,  # the original has one more than a copy in circulation
    "project": 504,
    "staff": 137,
    "student": 1641,
}
WITHHELD = "(Not shown: this page may be about a person. Only courses keep their words.)"
_N_WORDS = 100
_HEADER = re.compile(r"\A[^<].*?\n\r?\n", re.DOTALL)  # a few pages have none, and start with a tag
_DAMAGE = (tarfile.TarError, zlib.error, EOFError, OSError)


def webkb(category: str) -> BagData:
    """The pages of `category` are positive, and as many drawn from the other six are negative."""
    path = fetch("webkb-data.gtar.gz", "complete", ADDRESS, completeness)
    try:
        pages = _pages(path)
    except _DAMAGE as error:
        raise ValueError(f"{path} is damaged ({error}). Delete it to fetch it again.") from None
    kinds = np.array([kind for kind, _ in pages], dtype=str)
    texts = {i: text for i in np.flatnonzero(kinds == category) if (text := _text(pages[i][1]))}
    n_positive = len(texts)
    for i in np.random.default_rng(0).permutation(np.flatnonzero(kinds != category)):
        if len(texts) < 2 * n_positive and (text := _text(pages[i][1])):
            texts[i] = text
    if not 0 < n_positive < len(texts):
        raise ValueError(f"{path} lacks the pages of WebKB. Delete it to fetch it again.")
    y = (kinds[list(texts)] == category).astype(np.int64)
    with warnings.catch_warnings(action="ignore"):  # a page's last few words may all be dropped
        data = bags_of_passages(texts.values(), y, None, _N_WORDS, TOPIC_WORDS, Options())
    data._notes = []  # they quote passages
    data.name, data.bag_ids = category, [f"{kinds[i]}-{i}" for i in texts]
    data.origins = [
        origin if kinds[i] == "course" else Passages((WITHHELD,) * len(bag))
        for i, bag, origin in zip(texts, data.bags, data.origins or (), strict=True)
    ]
    return data


def completeness(path: Path) -> str:
    """Stands for a checksum, since copies of the archive differ in their files' names."""
    try:
        counts = Counter(kind for kind, _ in _pages(path))
    except _DAMAGE:
        return "damaged"
    return "complete" if counts >= Counter(FEWEST_PAGES) else "incomplete"


def _pages(path: Path) -> list[tuple[str, bytes]]:
    """The category and content of each webkb/CATEGORY/UNIVERSITY/PAGE, in the order of names."""
    found = {}
    with tarfile.open(path) as archive:
        for member in archive:
            parts = PurePosixPath(member.name).parts
            if member.isfile() and len(parts) == 4 and (file := archive.extractfile(member)):
                found[parts] = parts[1], file.read()
    return [found[parts] for parts in sorted(found)]


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []

    def handle_data(self, data: str) -> None:
        self.words += data.split()


def _text(page: bytes) -> str:
    """The words after the MIME header."""
    parser = _Words()
    parser.feed(_HEADER.sub("", page.decode("latin-1")))
    parser.close()
    return " ".join(parser.words)
