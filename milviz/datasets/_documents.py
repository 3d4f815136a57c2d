"""Documents as bags of passages."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from milviz._parameters import call
from milviz.datasets._data import BagData
from milviz.datasets._options import Options, errors_prefixed
from milviz.datasets._origins import Passages
from milviz.datasets._text import Text, file_bytes
from milviz.datasets._things import checked_features, gathered

_N_COUNTS = 1024
_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]{2,}"  # Chinese and Japanese have no spaces to go by


def text_bags(
    documents: Any,
    y: Any = None,
    embed: Callable[[list[str]], Any] | None = None,
    *,
    positive: object = None,
    encoding: str | None = None,
) -> BagData:
    """Each document becomes a bag of passages, which blank lines part.

    Parameters
    ----------
    documents : strings or paths, with a label for each in `y`; or one folder of .txt or .md
        files, without `y`, that has a subfolder for each class or a table called labels.csv.
    embed : your function from a list of passages to an (n, d) array. None hashes the words into
        1,024 counts, which learns nothing from any document.
    positive : the label of the documents that hold what is looked for.
    encoding : of the files, if it is not UTF-8 or UTF-16.
    """
    if embed is not None and not callable(embed):
        raise ValueError(f"embed must be a function, such as model.encode, or None; got {embed!r}.")
    options = Options(positive=positive, encoding=encoding)
    things = gathered(documents, y, "documents", (".txt", ".md"), options, any_path=False)
    origins = []
    for index, item in enumerate(things.items):
        with errors_prefixed(f"{item}:" if isinstance(item, Path) else f"Document {index}:"):
            origins.append(_passages(item, encoding))
    passages = [passage for origin in origins for passage in origin.passages]
    values = call("embed", embed or _hashed_words, passages=passages)
    table = checked_features("embed", values, len(passages), "passages", None)
    bags = np.split(table, np.cumsum([len(origin) for origin in origins[:-1]], dtype=int))
    data = things.with_bags(bags, [*origins], None, positive)
    options.warn()
    return data


def _passages(document: Any, encoding: str | None) -> Passages:
    text = "".join(Text(file_bytes(document), encoding)) if isinstance(document, Path) else document
    if not isinstance(text, str):
        raise ValueError(f"It is a {type(text).__name__}. Pass a string, or a path.")
    if not text.strip():
        raise ValueError("It has no text. Leave it out.")
    parts = re.split(r"\n\s*\n", re.sub(r"\r\n?", "\n", text).strip())
    return Passages(tuple(part.strip() for part in parts))


def _hashed_words(passages: list[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer  # slow to import

    words = {"token_pattern": _WORD, "stop_words": "english", "alternate_sign": False}
    return HashingVectorizer(n_features=_N_COUNTS, dtype=np.float32, **words).transform(passages)
