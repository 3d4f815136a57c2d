"""A pass through a MATLAB 5 file that makes it safe for scipy.

scipy trusts the sizes and type codes in a file: a wrong one takes gigabytes or crashes Python.
So every array is first checked against the bytes that are there, in the order scipy reads them.
"""

import math
import struct
import zlib

from milviz.datasets import _limits

_MATRIX, _COMPRESSED = 14, 15
_ITEM_BYTES = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8, 16: 1, 17: 2, 18: 4}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_NUMERIC = range(6, 16)
_COMPLEX = 0x800
_STEP = 1024  # packed bytes; they unpack to a megabyte at most
_MAX_DEPTH = 30
_MAX_ARRAYS = 1_000_000


def safe_for_scipy(raw: bytes) -> tuple[bytes, list[str]]:
    """The file, unpacked and without its classdef objects; and the classes of those."""
    order = {b"IM": "<", b"MI": ">"}.get(raw[126:128])
    if order is None or struct.unpack_from(order + "H", raw, 124)[0] != 0x100:
        raise _limits.Refusal(
            "It is a MATLAB 7.3 (HDF5), MATLAB 4 or Octave text file, or no .mat file at all. "
            "In MATLAB or Octave, save it again with save(file, '-v7')."
        )
    file = _Cursor(memoryview(raw)[128:], order)
    _require(file.data, "it ends after its header")
    parts: list[bytes | memoryview] = [raw[:128]]
    objects, unpacked, n_arrays = [], 0, 0
    while file.at < len(file.data):
        start = file.at
        kind, size = file.numbers("II", file.take(8))
        file.take(size)
        variable = file.data[start : file.at]
        if kind == _COMPRESSED:
            unpacked += _unpacked_size(variable[8:], stop_at=_limits.unpacked_limit(len(raw)))
            _limits.check_unpacked(unpacked, packed=len(raw))
            variable = memoryview(zlib.decompress(variable[8:]))
        cursor = _Cursor(variable, order, n_arrays)
        class_name = cursor.array(depth=0)
        n_arrays = cursor.n_arrays
        if class_name is None:
            parts += [struct.pack(order + "II", _MATRIX, cursor.at - 8), variable[8 : cursor.at]]
        else:
            objects.append(class_name)
    return b"".join(parts), objects


def _unpacked_size(packed: memoryview, *, stop_at: int) -> int:
    """Unpack in small steps and keep nothing."""
    inflater, size = zlib.decompressobj(), 0
    for start in range(0, len(packed), _STEP):
        size += len(inflater.decompress(packed[start : start + _STEP]))
        if inflater.eof or size > stop_at:
            return size
    raise ValueError("a compressed variable ends early")


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


class _Cursor:
    def __init__(self, data: memoryview, order: str, n_arrays: int = 0) -> None:
        self.data, self.order, self.at, self.n_arrays = data, order, 0, n_arrays

    def numbers(self, layout: str, data: memoryview) -> tuple[int, ...]:
        return struct.unpack(self.order + layout, data)

    def take(self, size: int) -> memoryview:
        _require(self.at + size <= len(self.data), "it ends in the middle of a variable")
        self.at += size
        return self.data[self.at - size : self.at]

    def element(self) -> tuple[int, memoryview]:
        """The bytes per item, and the bytes, of the next plain element."""
        tag = self.take(8)
        kind, size = self.numbers("II", tag)
        if kind >> 16:  # up to four bytes are kept in the tag itself
            kind, size = kind & 0xFFFF, kind >> 16
            _require(size <= 4, "an element overflows its tag")
            data = tag[4 : 4 + size]
        else:
            data = self.take(size)
            self.at = min(len(self.data), self.at + -size % 8)
        _require(kind in _ITEM_BYTES, "unknown type of element")
        return _ITEM_BYTES[kind], data

    def integers(self) -> tuple[int, ...]:
        width, data = self.element()
        _require(width == 4 and len(data) in range(4, 129, 4), "bad dimensions")
        values = self.numbers(f"{len(data) // 4}i", data)
        _require(min(values) >= 0, "negative dimensions")
        return values

    def array(self, depth: int) -> str | None:
        """Step over one array; return its class if it is a classdef object."""
        kind, size = self.numbers("II", self.take(8))
        _require(kind == _MATRIX and depth < _MAX_DEPTH, "an array is missing or nested too deeply")
        self.n_arrays += 1
        if size == 0 and depth:
            return None
        flags = self.numbers("IIII", self.take(16))[2]
        category, n_parts = flags & 0xFF, 2 if flags & _COMPLEX else 1
        if category == _OPAQUE:
            names = [bytes(self.element()[1]) for _ in range(3)]
            self.array(depth + 1)
            return names[2].decode("latin-1")
        shape = self.integers()
        count = math.prod(shape)
        _require(len(shape) > 1, "bad dimensions")
        self.element()  # its name
        if category in _NUMERIC:
            for _ in range(n_parts):
                width, data = self.element()
                _require(len(data) == count * width, "an array is not of its declared size")
            _require(count or max(shape) <= _limits.MAX_INSTANCES, "bad dimensions")
        elif category == _CHAR:
            # Some writers store a blank as no bytes at all.
            held = max(len(self.element()[1]), 8)
            _require(count <= held and (count or max(shape) < 2**16), "a text is too short")
        elif category == _SPARSE:
            for _ in range(2 + n_parts):
                self.element()
        else:
            n_members = self._n_members(category, count)
            if self.n_arrays + max(n_members, count) > _MAX_ARRAYS:
                raise _limits.too_large(f"it declares more than {_MAX_ARRAYS:,} cells")
            self.n_arrays += max(0, count - n_members)  # structs with no fields still take room
            for _ in range(n_members):
                self.array(depth + 1)
        return None

    def _n_members(self, category: int, count: int) -> int:
        if category in (_CELL, _FUNCTION):
            return count if category == _CELL else 1
        _require(category in (_STRUCT, _OBJECT), "unknown class of array")
        if category == _OBJECT:
            self.element()  # its class name
        (name_length,) = self.integers()
        names = self.element()[1]
        _require(name_length and len(names) <= 10_000 * name_length, "bad field names")
        n_fields = len(names) // name_length
        ends = (0 in names[i * name_length : (i + 1) * name_length] for i in range(n_fields))
        _require(all(ends), "a field name has no end")
        return count * n_fields
