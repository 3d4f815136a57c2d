"""Find where the pages speak of a lesson that the site lacks."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from textwrap import shorten

from milviz.site._article import Article

_WORDS_BEFORE = 4
_NOT_WORDS = re.compile(r"<(script|style)\b.*?</\1>", re.DOTALL)
_END_OF_BLOCK = re.compile(r"</(?:p|li|tr|h\d|summary|pre)>")
_DEAD_LINK = re.compile(r'<a data-unpublished="([^"]*)\.ipynb"[^>]*>(.*?)</a>', re.DOTALL)
# As in "lesson 3", "Lessons 07 and 08" and "lessons 01, 02 and 05 to 07".
_MENTION = re.compile(r"\blesson \d+|\blessons \d+(?:(?:,|,? and|,? or| to|[–-]) ?\d+)*", re.I)
_NUMBER_OR_RANGE = re.compile(r"(\d+)(?:(?: to |[–-])(\d+))?")


def missing_lessons(articles: Sequence[Article]) -> Iterator[str]:
    """A line for each mention: the page, the missing lesson and the words to look for."""
    published = {_number(article.number or article.page) for article in articles}
    for article in articles:
        for block in _END_OF_BLOCK.split(_NOT_WORDS.sub("", article.body)):
            text = _words(block)
            missing: dict[str, int] = {}  # where in the text each one is first named
            for mention in _MENTION.finditer(text):
                for named in _numbers_in(mention[0]):
                    if named not in published:
                        missing.setdefault(f"lesson {named:02}", mention.start())
            for name, linked in _DEAD_LINK.findall(block):
                number = _number(name)
                is_new = number is not None and number not in published
                lesson = f"lesson {number:02}" if is_new else unescape(name)
                missing.setdefault(lesson, text.find(_words(linked)))
            for lesson, start in missing.items():
                words = [*text[:start].split()[-_WORDS_BEFORE:], text[start:]]
                quoted = shorten(" ".join(words), 70, placeholder=" …")
                yield f'{article.page.removesuffix(".html")} mentions {lesson}: "{quoted}"'


def _words(html: str) -> str:
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def _number(name: str) -> int | None:
    digits = re.match(r"\d+", name)
    return int(digits[0]) if digits else None


def _numbers_in(mention: str) -> Iterator[int]:
    for first, last in _NUMBER_OR_RANGE.findall(mention):
        yield from range(int(first), int(last or first) + 1)
