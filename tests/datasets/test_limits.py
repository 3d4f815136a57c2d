"""Files that ask for too much, and damaged ones."""

import gzip
import io
import struct
import traceback
import tracemalloc
import warnings
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import milviz
from milviz.datasets import _limits, read
from tests.datasets import samples
from tests.datasets.samples import BAGS, HEADER, ROWS, X, Y, cells, mat, npz, xlsx
from tests.datasets.test_save import SAVED

MAT_HEADER = mat()[:128]
BOOK = xlsx(a=[HEADER, *ROWS])
SHEET = "xl/worksheets/sheet1.xml"


def matlab_array(category, shape, content=b""):
    body = (
        struct.pack("<4I2I2i2I", 6, 8, category, 0, 5, 8, *shape, 1 << 16 | 1, ord("a")) + content
    )
    return struct.pack("<2I", 14, len(body)) + body


def matlab_compressed(content):
    packed = zlib.compress(content)
    return MAT_HEADER + struct.pack("<2I", 15, len(packed)) + packed


def nested_cells(depth):
    array = matlab_array(1, (0, 0))
    for _ in range(depth):
        array = matlab_array(1, (1, 1), array)
    return MAT_HEADER + array


def rezipped(raw, member, change):
    buffer = io.BytesIO()
    with ZipFile(io.BytesIO(raw)) as old, ZipFile(buffer, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return buffer.getvalue()


def sparse_features(matrix):
    return mat(features=matrix, bag_ids=[1, 2], labels=[0, 1])


def stray_sparse_index():
    matrix = sparse.csc_matrix(np.ones((2, 3)))
    matrix.indices[-1] = 2**30
    return sparse_features(matrix)


ZEROS = 2**23
BOMBS = {
    "index.svm": lambda: "0:0:1 99999999999999999999:1",
    "sparse.svm": lambda: "0:0:1 150000:1\n" * 500,
    "sparse.arff": lambda: (
        "".join(f"@attribute a{i} real\n" for i in range(2000)) + "@data\n" + "{}\n" * 9000
    ),
    "zeros.csv.gz": lambda: gzip.compress(bytes(ZEROS)),
    "wide.csv": lambda: "bag,label" + "," * 200_000,
    "zeros.npz": lambda: rezipped(npz(X=X), "X.npy", lambda old: old + bytes(ZEROS)),
    "shape.npz": lambda: rezipped(
        npz(X=X), "X.npy", lambda old: old.replace(b"(6, 2), }      ", b"(9999, 9999), }")
    ),
    "sizes.npz": lambda: npz(X=X, sizes=[10**12], y=[1]),
    "zeros.xlsx": lambda: rezipped(BOOK, SHEET, lambda old: old + b" " * ZEROS),
    "zeros.mat": lambda: matlab_compressed(bytes(ZEROS)),
    "cells.mat": lambda: MAT_HEADER + matlab_array(1, (40_000, 40_000)),
    "fieldless struct.mat": lambda: (
        MAT_HEADER + matlab_array(2, (40_000, 40_000), struct.pack("<4I", 4 << 16 | 5, 32, 1, 0))
    ),
    "blank text.mat": lambda: (
        MAT_HEADER + matlab_array(4, (40_000, 40_000), struct.pack("<2I", 4, 0))
    ),
    "byte count.mat": lambda: (
        MAT_HEADER + matlab_array(6, (1, 1), struct.pack("<2Id", 9, 2**31, 1))
    ),
    "type code.mat": lambda: MAT_HEADER + matlab_array(6, (1, 1), struct.pack("<2Id", 999, 8, 1)),
    "nested.mat": lambda: nested_cells(500),
    "sparse.mat": lambda: sparse_features(sparse.csc_matrix((2**31 - 1, 2))),
    "sparse index.mat": stray_sparse_index,
}


@pytest.mark.parametrize("name", BOMBS)
def test_bombs_are_refused_before_the_memory_is_taken(file, monkeypatch, name):
    monkeypatch.setattr(_limits, "HARMLESS_BYTES", 2**16)  # so that small bombs will do
    path = file(BOMBS[name](), name)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"too large|damaged"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < ZEROS * 0.8
    finally:
        tracemalloc.stop()


def test_a_row_beyond_the_end_of_a_sheet(file):
    content = rezipped(BOOK, SHEET, lambda old: old.replace(b'<row r="7"', b'<row r="99999999999"'))
    with pytest.raises(ValueError, match="too large"):
        read(file(content, "a.xlsx"))


SOUND = {
    "a.csv": samples.CSV.encode(),
    "semicolons.csv": samples.CSV.replace(",", ";").replace(".", ",").encode(),
    "saved.csv": (SAVED / "format-1.csv").read_bytes(),
    "a.csv.gz": gzip.compress(samples.CSV.encode(), mtime=0),
    "a.data": samples.C45.encode(),
    "relational.arff": samples.RELATIONAL.replace("0,2.5", "{1 2.5}").encode(),
    "flat.arff": samples.FLAT.encode(),
    "a.svm": samples.SVM.encode(),
    "lamda.mat": mat(data=cells(BAGS, Y)),
    "andrews.mat": samples.andrews(),
    "compressed.mat": samples.andrews(compress=True),
    "prtools.mat": samples.prtools(),
    "a.npz": npz(X=X, bag_ids=samples.OWNERS, y=Y),
    "saved.npz": (SAVED / "format-1.npz").read_bytes(),
    "a.xlsx": BOOK,
}


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_VALUES", "MAX_INSTANCES"])
@pytest.mark.parametrize("name", SOUND)
def test_every_format_keeps_to_the_limits(file, monkeypatch, name, limit):
    path = file(SOUND[name], name)
    assert len(read(path)) == 3
    monkeypatch.setattr(_limits, limit, 5)
    with pytest.raises(ValueError, match=r"too large.*limit"):
        read(path)


def test_the_largest_published_sets_are_within_the_limits():
    for n_instances, n_features in [(118_417, 200), (430 * 1357, 20)]:  # Process and Speaker
        assert n_instances * n_features < _limits.MAX_VALUES
        assert n_instances * n_features * 25 < _limits.MAX_BYTES  # as CSV, at full precision


pieces = st.binary(max_size=4) | st.sampled_from(
    [*(bytes([c]) for c in b",;:\"'{}%\n\\ 0.-\0\1\xff"), b"\xff\xff\xff\x7f", b"1e999", b"nan"]
)
edits = st.lists(
    st.tuples(st.integers(0, 9999), pieces, st.sampled_from("==+-|")), min_size=1, max_size=3
)


def mutated(raw, changes):
    for place, piece, kind in changes:
        at = place * 7919 % (len(raw) + 1)  # spreads the small numbers that hypothesis favours
        tails = {"=": piece + raw[at + len(piece) :], "+": piece + raw[at:], "-": raw[at + 1 :]}
        raw = raw[:at] + tails.get(kind, b"")
    return raw


def check_read_or_refused(path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            data = read(path)
        except ValueError as error:
            assert str(error).startswith(f"Cannot read {path.name}. ")
            assert str(error).endswith((".", "?"))
            # int() or numpy can fail on one of our lines too, so it must be our own `raise`.
            origin = traceback.extract_tb(error.__context__.__traceback__)[-1]
            assert Path(origin.filename).is_relative_to(Path(milviz.__file__).parent)
            assert origin.line.startswith("raise ")
        else:
            assert len(data.y) == len(data.bags) > 0
            assert all(np.isfinite(bag).all() for bag in data.bags)


@pytest.mark.parametrize("name", SOUND)
@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(changes=edits, inside=st.booleans())
@pytest.mark.slow
def test_a_mutated_file_is_read_or_refused_in_our_words(tmp_path_factory, name, changes, inside):
    member = {"a.xlsx": SHEET, "a.npz": "X.npy", "saved.npz": "bag_sizes.npy"}.get(name)
    path = tmp_path_factory.getbasetemp() / name
    if member and inside:  # past the archive's checksum
        path.write_bytes(rezipped(SOUND[name], member, lambda old: mutated(old, changes)))
    else:
        path.write_bytes(mutated(SOUND[name], changes))
    check_read_or_refused(path)


@pytest.mark.parametrize("name", [n for n in SOUND if n.endswith(("mat", "npz", "xlsx", "gz"))])
def test_a_binary_file_cut_short_is_refused(file, name):
    for share in (0.3, 0.6, 0.99):
        with pytest.raises(ValueError, match=r"cut short|no \.mat file"):
            read(file(SOUND[name][: int(share * len(SOUND[name]))], name))
