"""ARFF's attributes and rows. (scipy's reader has no strings, weights, or sparse rows.)"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from milviz.datasets import _limits
from milviz.datasets._options import quoted
from milviz.datasets._text import Text

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s,{{}}%'"][^\s,{{}}%]*|\S""", re.DOTALL)
_SPECIAL = re.compile(r"""['"{%\s]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass
class Attribute:
    name: str
    kind: str  # numeric, nominal, string, date or relational
    omitted: str = "0"  # what a sparse row means by leaving it out
    members: list["Attribute"] = field(default_factory=list)


def content(text: Text) -> Iterator[tuple[int, str]]:
    for line, whole in enumerate(text, 1):
        if (stripped := whole.strip()) and not stripped.startswith("%"):
            yield line, stripped


def read_attributes(lines: Iterator[tuple[int, str]]) -> list[Attribute]:
    """Consumes `lines` up to and including @data."""
    outer: list[Attribute] = []
    current = outer
    for line, text in lines:
        keyword = text.split(maxsplit=1)[0].lower()
        if keyword == "@data" and outer and current is outer:
            return outer
        if keyword == "@end":
            current = outer
        elif declared := _ATTRIBUTE.match(text):
            attribute = _attribute(_unquoted(declared[1]), declared[2], line)
            current.append(attribute)
            _limits.check_shape(1, len(current))
            if attribute.kind == "relational":
                if current is not outer:
                    raise ValueError(f"Line {line} puts bags inside bags. Flatten them first.")
                current = attribute.members
        elif keyword != "@relation":
            raise ValueError(
                f"Line {line} reads {quoted(text)} where @attribute, @end or @data is due. "
                "Correct the header, or pass format= if this is not ARFF."
            )
    raise ValueError("It has no @data line. Is it cut short?")


def cells_of(text: str, attributes: list[Attribute], line: int) -> list[str]:
    """One row's values, dense or sparse, without any weight."""
    if not _SPECIAL.search(text):
        return text.split(",")
    tokens = [token for token in _TOKEN.findall(text) if not token.startswith("%")]
    if "'" in tokens or '"' in tokens:
        raise ValueError(f"Line {line} has an unclosed quote. Is the file cut short?")
    if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
        tokens = tokens[:-3]
    values = [_unquoted(token) for token in tokens if token != ","]
    if tokens[:1] != ["{"]:
        return values
    cells = [attribute.omitted for attribute in attributes]
    indices = values[1:-1:2]
    in_range = all(i.isdecimal() and len(i) < 10 and int(i) < len(cells) for i in indices)
    if tokens[-1] != "}" or len(values) % 2 or not in_range:
        raise ValueError(
            f"Line {line} is not a sparse row of {{index value, ...}} with indices below "
            f"{len(cells)}. Correct it, or get a fresh copy."
        )
    for index, value in zip(indices, values[2:-1:2], strict=True):
        cells[int(index)] = value
    return cells


def _attribute(name: str, declaration: str, line: int) -> Attribute:
    if declaration.startswith("{"):
        first = _TOKEN.search(declaration, 1)
        return Attribute(name, "nominal", _unquoted(first[0]) if first else "")
    kind = re.split(r"\W", declaration.lower(), maxsplit=1)[0]
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if kind in ("string", "date", "relational"):
        return Attribute(name, kind, omitted="")
    raise ValueError(
        f"Line {line} gives {quoted(name)} the unknown type {quoted(declaration)}. "
        "Put a name with blanks in quotes."
    )


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
