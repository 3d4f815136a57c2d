"""Documents as bags of passages."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from milviz._parameters import call, one_of, whole_number
from milviz.datasets._data import BagData
from milviz.datasets._options import Column, Options, errors_prefixed, listed
from milviz.datasets._origins import Passages
from milviz.datasets._recipes import Recipe, arguments_like, described
from milviz.datasets._text import Text, file_bytes
from milviz.datasets._things import Kind, checked_features, gathered

_N_COUNTS = 1024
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
    if like is not None:
        given = {"passage": passage, "embed": embed}
        same = arguments_like(like, "text_bags", {n: v for n, v in given.items() if v is not None})
        passage, embed = same["passage"], same["embed"]
    if isinstance(passage, str | None):
        one_of("passage, unless it is a number of words,", passage, (None, "line"))
    else:
        passage = whole_number("passage", passage)
    options = Options(bag, label, groups=groups, positive=positive, encoding=encoding)
    things = gathered(documents, y, Kind("documents", (".txt", ".md")), options, like)
    origins = []
    for index, item in enumerate(things.items):
        with errors_prefixed(f"{item}:" if isinstance(item, Path) else f"Document {index}:"):
            origins.append(_passages(item, encoding, passage))
    uncut = [origin.passages[0] for origin in origins if len(origin) == 1]
    could_be_cut = any("\n" in text or len(text) > 40 for text in uncut)
    if passage is None and like is None and could_be_cut and len(uncut) > len(origins) / 2:
        options.note(
            f"{len(uncut):,} of {len(origins):,} documents have no blank line, so each is one "
            "instance. Cut them with passage='line', or into 100 words with passage=100."
        )
    passages = [text for origin in origins for text in origin.passages]
    values = call("embed", embed or _hashed_words, passages=passages)
    table = checked_features("embed", values, len(passages), "passages", None)
    if embed is None and (empty := [passages[row] for row in np.flatnonzero(~table.any(axis=1))]):
        options.note(
            f"{len(empty):,} of {len(passages):,} passages are empty (all zeros), since common "
            f"English words and single letters are dropped: {listed(empty, 3)}. If they matter, "
            "pass your own embed=."
        )
    bags = np.split(table, np.cumsum([len(origin) for origin in origins[:-1]], dtype=int))
    recipe = Recipe("text_bags", {"passage": passage, "embed": described(embed)}, function=embed)
    data = things.with_bags(bags, [*origins], None, recipe, options, like)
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
def _word_pattern() -> str:
    r"""Python's \w leaves out marks, such as the vowels of Hindi, and so breaks words at them."""
    marks = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W{_UNSPACED}]"
    return rf"[{_UNSPACED}]|{letter}(?:{letter}|[{marks}])+"


def _hashed_words(passages: list[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer  # slow to import

    words = {"token_pattern": _word_pattern(), "stop_words": "english", "alternate_sign": False}
    composed = [unicodedata.normalize("NFC", text) for text in passages]  # é is stored in two ways
    return HashingVectorizer(n_features=_N_COUNTS, dtype=np.float32, **words).transform(composed)
