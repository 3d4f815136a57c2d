"""A file's bytes, and its lines of text."""

import io
import json
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from milviz._words import quoted
from milviz.datasets import _limits

# Imported on use: Python can be built without them.
PACKED = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in PACKED else path


def file_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    _limits.check_bytes(size)
    if not size:
        raise ValueError("It is empty. Export or copy it again.")
    packer = PACKED.get(path.suffix.lower())
    if packer is None:
        return path.read_bytes()
    unpack = import_module(packer).open
    with _limits.refusing_damage(f"a {path.suffix} file"), unpack(path) as file:
        # Seeking unpacks without keeping anything, and stops at the end.
        _limits.check_unpacked(file.seek(_limits.unpacked_limit(size) + 1), packed=size)
        file.seek(0)
        raw: bytes = file.read()
    return raw


class Text:
    """Lines that can be read many times, without holding a decoded copy of a large file."""

    def __init__(self, raw: bytes, encoding: str | None, comment: bytes = b"") -> None:
        if raw.startswith(b"PK\3\4"):
            raise ValueError("It is a zip archive, not text. Unpack it, or pass format='xlsx'.")
        # UTF-8, -16 or -32. Older encodings cannot be told apart reliably, so they are named.
        self.encoding = encoding or json.detect_encoding(raw)
        if comment and self.encoding == "utf-8" and not raw.isascii():
            # Old comments are often in another encoding, and nothing is taken from them.
            raw = re.sub(rb"(?m)^[ \t]*" + comment + rb"[^\r\n]*", b"", raw)
        self.raw = raw
        self.n_lines = max(raw.count(b"\n"), raw.count(b"\r"))
        _limits.check_shape(self.n_lines, 1)

    def __iter__(self) -> Iterator[str]:
        stream = io.TextIOWrapper(io.BytesIO(self.raw), self.encoding, newline="")
        try:
            while line := stream.readline(_limits.MAX_LINE):
                if len(line) == _limits.MAX_LINE:
                    raise _limits.too_large(f"a line passes {_limits.MAX_LINE:,} characters")
                yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise _limits.Refusal(self._wrong_encoding(error)) from None

    def _wrong_encoding(self, error: UnicodeError) -> str:
        at = getattr(error, "start", 0)
        near = (getattr(error, "object", b"")[at : at + 12].splitlines() or [b""])[0]
        western, chinese = (quoted(near.decode(name, "replace")) for name in ("cp1252", "gbk"))
        return (
            f"It is not {self.encoding} text, or is damaged. Name its encoding: the first bytes "
            f"in doubt read {western} with encoding='cp1252' (Western Windows) and {chinese} "
            "with encoding='gbk' (Chinese Windows). Any of Python's encodings will do."
        )
