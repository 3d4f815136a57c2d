"""Andrews' sparse text: ``instance:bag:label index:value ...``; also SVMlight's ``qid:bag``."""

import re
from array import array
from pathlib import Path

import numpy as np

from milviz._words import quoted
from milviz.datasets import _limits
from milviz.datasets._data import BagData
from milviz.datasets._grouping import group
from milviz.datasets._options import Options
from milviz.datasets._tables._cells import labels_from, on_lines
from milviz.datasets._tables._rows import LabelledRows
from milviz.datasets._text import Text, file_bytes

_ANDREWS = re.compile(r"[^\s:]+:(?P<bag>[^\s:]+):(?P<label>[^\s:]+)(?=\s|$)")
_SVMLIGHT = re.compile(r"(?P<label>[^\s:]+)\s+qid:(?P<bag>[^\s:]+)(?=\s|$)")


def read(path: Path, options: Options) -> BagData:
    raw = file_bytes(path)
    _limits.check_values(raw.count(b":"))
    ids, labels, lines, counts = [], [], [], []
    columns, values = array("q"), array("d")
    for line, whole in enumerate(Text(raw, options.encoding, comment=b"#"), 1):
        text = whole.partition("#")[0].strip()
        if not text:
            continue
        start = _ANDREWS.match(text) or _SVMLIGHT.match(text)
        if start is None:
            raise ValueError(
                f"Line {line} begins {quoted(text)}, not instance:bag:label or label qid:bag, so "
                "its bag is unknown. Is it a single-instance file, or cut short?"
            )
        entries = _entries(text[start.end() :], line)
        columns.extend(entries)
        values.extend(entries.values())
        ids.append(start["bag"])
        labels.append(start["label"])
        lines.append(line)
        counts.append(len(entries))
    if not columns:
        raise ValueError("It holds no features. Export or copy it again.")

    indices = np.frombuffer(columns, dtype=np.int64)
    first = min(1, int(indices.min()))  # indices start at 1, unless one is 0
    shape = len(ids), int(indices.max()) + 1 - first
    _limits.check_sparse(*shape, n_stored=len(values))
    matrix = np.zeros(shape)
    matrix[np.repeat(np.arange(len(ids)), counts), indices - first] = values
    where = on_lines(lines)
    y = labels_from(labels, where, options)
    return group(LabelledRows(matrix, ids, y, where=where, may_differ=True), options)


def _entries(text: str, line: int) -> dict[int, float]:
    entries = {}
    for pair in text.split():
        index, _, value = pair.partition(":")
        try:
            column, number = int(index), float(value)
        except ValueError:
            column = -1
        if column < 0 or column in entries:
            raise ValueError(
                f"Line {line} holds {quoted(pair)}, which is not index:value with an index of "
                "its own. Correct it, or get a fresh copy if the file is cut short."
            )
        if column > _limits.MAX_FEATURES:
            raise _limits.too_large(
                f"line {line} has the index {quoted(index)}, and the limit is "
                f"{_limits.MAX_FEATURES:,}"
            )
        entries[column] = number
    return entries
