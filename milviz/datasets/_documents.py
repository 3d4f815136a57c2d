"""Documents as bags of passages."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from milviz._parameters import call, one_of, whole_number
from milviz._words import listed
from milviz.datasets._data import BagData
from milviz.datasets._options import Column, Options, errors_prefixed
from milviz.datasets._origins import Passages
from milviz.datasets._recipes import Recipe, arguments_like, described, fingerprint, fitted_model
from milviz.datasets._sources import Kind, checked_features, gathered
from milviz.datasets._text import Text, file_bytes

_N_COUNTS = 1024
# Without common English words and single characters. A recipe that names no words has these.
TOPIC_WORDS = "topic"
_UNSPACED = r"\u3040-\u9fff"  # Chinese and Japanese have no spaces, so a character is a word


def text_bags(
    documents: Any,
    y: Any = None,
    embed: Callable[[list[str]], Any] | None = None,
    *,
    positive: object = None,
    encoding: str | None = None,
    passage: int | str | None = None,
    like: Any = None,
    bag: Column | None = None,
    label: Column | None = None,
    groups: Any = None,
) -> BagData:
    """Each document becomes a bag of passages.

    Parameters
    ----------
    documents : strings or paths, with a label for each in `y`; or one folder of .txt or .md
        files, without `y`, that has a subfolder for each class or a table called labels.csv.
    embed : your function from a list of passages to an (n, d) array. None hashes the words into
        1,024 counts, which learns nothing from any document.
    positive : the label of the documents that hold what is looked for.
    encoding : of the files, if it is not UTF-8 or UTF-16.
    passage : a number of words, or "line"; None cuts at blank lines.
    like, bag, label, groups : as in `image_bags`.
    """
    if embed is not None and not callable(embed):
        raise ValueError(f"embed must be a function, such as model.encode, or None; got {embed!r}.")
    words = "all"
    if like is not None:
        like = fitted_model(like)
        given = {"passage": passage, "embed": embed}
        same = arguments_like(like, "text_bags", {n: v for n, v in given.items() if v is not None})
        passage, embed, words = same["passage"], same["embed"], same.get("words", TOPIC_WORDS)
    if isinstance(passage, str | None):
        one_of("passage, unless it is a number of words,", passage, (None, "line"))
    else:
        passage = whole_number("passage", passage)
    options = Options(bag, label, groups=groups, positive=positive, encoding=encoding, like=like)
    return bags_of_passages(documents, y, embed, passage, words, options)


def bags_of_passages(
    documents: Any, y: Any, embed: Any, passage: int | str | None, words: str, options: Options
) -> BagData:
    sources = gathered(documents, y, Kind("documents", (".txt", ".md")), options)
    origins = []
    for index, item in enumerate(sources.items):
        with errors_prefixed(f"{item}:" if isinstance(item, Path) else f"Document {index}:"):
            origins.append(_passages(item, options.encoding, passage))
    uncut = [origin.passages[0] for origin in origins if len(origin) == 1]
    could_be_cut = any("\n" in text or len(text) > 40 for text in uncut)
    if passage is None and options.like is None and could_be_cut and len(uncut) > len(origins) / 2:
        options.note(
            f"{len(uncut):,} of {len(origins):,} documents have no blank line, so each is one "
            "instance. Cut them with passage='line', or into 100 words with passage=100."
        )
    passages = [text for origin in origins for text in origin.passages]
    values = call("embed", embed or partial(_hashed_words, words=words), passages=passages)
    table = checked_features("embed", values, len(passages), "passages", None)
    if embed is None and (empty := [passages[row] for row in np.flatnonzero(~table.any(axis=1))]):
        options.note(
            f"{len(empty):,} of {len(passages):,} passages have no word to count, so they are all "
            f"zeros: {listed(empty, 3)}. If they matter, pass your own embed=."
        )
    bags = np.split(table, np.cumsum([len(origin) for origin in origins[:-1]], dtype=int))
    settings = {"passage": passage, "embed": described(embed)}
    if embed is None and words != TOPIC_WORDS:
        settings["words"] = words
    recipe = Recipe("text_bags", settings, code=fingerprint(embed), function=embed)
    data = sources.with_bags(bags, [*origins], None, recipe)
    options.warn()
    return data


def _passages(document: Any, encoding: str | None, passage: int | str | None) -> Passages:
    text = "".join(Text(file_bytes(document), encoding)) if isinstance(document, Path) else document
    if not isinstance(text, str):
        raise ValueError(f"It is a {type(text).__name__}. Pass a string, or a path.")
    if not text.strip():
        raise ValueError("It has no text. Leave it out.")
    text = re.sub(r"\r\n?", "\n", text).strip()
    if isinstance(passage, int):
        words = re.findall(rf"(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+)\s*", text)
        parts = ["".join(words[at : at + passage]) for at in range(0, len(words), passage)]
    else:
        parts = re.split(r"\n\s*" if passage == "line" else r"\n\s*\n", text)
    return Passages(tuple(part.strip() for part in parts))


@cache
def _word_pattern(words: str) -> str:
    r"""Python's \w leaves out marks, such as the vowels of Hindi, and so breaks words at them."""
    marks = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W{_UNSPACED}]"
    if words == TOPIC_WORDS:
        return rf"[{_UNSPACED}]|{letter}(?:{letter}|[{marks}])+"
    # A decimal number is one word, and so is a sign, as in "HER2+" or "< 5". A hyphen is not.
    numbers_and_signs = r"\d+(?:[.,]\d+)+|[+<>≤≥−]|(?<=\w)-(?![\w-])|(?<![\w-])-(?=\d)"
    return rf"{numbers_and_signs}|[{_UNSPACED}]|{letter}(?:{letter}|[{marks}])*"


def _hashed_words(passages: list[str], words: str) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer  # slow to import

    composed = [unicodedata.normalize("NFC", text) for text in passages]  # é is stored in two ways
    return HashingVectorizer(
        n_features=_N_COUNTS,
        token_pattern=_word_pattern(words),
        stop_words="english" if words == TOPIC_WORDS else None,
        alternate_sign=False,
        dtype=np.float32,
    ).transform(composed)
