"""The front page's list of lessons: a core and what follows it, with their minutes."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from milviz.site._article import Article

_FRAME_SIZE = (1200, 645)
_LEFT_PANEL = (80, 113, 646, 467)
# The minutes in class, from the plan in docs/teaching.md.
_CORE = {
    "00_start_here": 10,
    "01_bags": 15,
    "02_codebook": 15,
    "03_mivlad": 30,
    "04_vlad_goes_blind": 20,
    "05_mixture": 20,
    "06_mifv": 25,
    "07_density": 15,
    "08_milis": 30,
}
_MINUTES = _CORE | {
    "09_real_bags": 30,
    "10_which_method": 25,
    "11_open_problem": 25,
    "12_pictures": 60,
    "13_attention": 30,
    "14_guess_the_witnesses": 45,
    "15_where_they_came_from": 45,
    "16_build_it_yourself": 240,
    "17_which_rule_did_it_learn": 45,
    "18_can_you_trust_the_heat_map": 45,
}


class Group(NamedTuple):
    title: str
    words: str
    lessons: list[tuple[Article, int | None]]  # a lecturer's own lesson has no minutes


def groups(articles: Sequence[Article]) -> list[Group]:
    """One plain list, unless the course begins with the whole core and goes on from it."""
    stems = [article.page.removesuffix(".html") for article in articles]
    lessons = list(zip(articles, map(_MINUTES.get, stems), strict=True))
    n, hours = len(_CORE), round(sum(_CORE.values()) / 60)
    if stems[:n] != list(_CORE) or len(stems) == n:
        return [Group("The lessons", "", lessons)]
    core = f"From bags to miVLAD, miFV and MILIS, in about {hours} hours. Take these in order."
    return [
        Group("The core", core, lessons[:n]),
        Group("What follows", "After the core, choose what you need.", lessons[n:]),
    ]


def thumbnail(png: bytes) -> bytes:
    """A lesson's picture as a small WebP. Of a saved frame, only the left panel can be read."""
    picture = Image.open(io.BytesIO(png)).convert("RGBA")
    if picture.size == _FRAME_SIZE:
        picture = picture.crop(_LEFT_PANEL)
    picture.thumbnail((600, 600))
    picture.save(file := io.BytesIO(), "WEBP")
    return file.getvalue()
