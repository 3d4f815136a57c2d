import csv
import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from milviz.datasets import BagData, _limits, read, toy
from tests.datasets.samples import BAGS, Y, assert_same, assert_sample, npz, strict

pytestmark = strict
SUFFIXES = pytest.mark.parametrize("suffix", [".csv", ".npz"])
SAVED = Path(__file__).parent / "saved"
AWKWARD = BagData(
    [np.float32(bag) / 3 for bag in BAGS],
    ["-1", "01", "=x"],
    instance_y=[[True, False], [False], [False, False, True]],
    bag_ids=["=1+1", " 分子, 'a'\n", "=1+1"],
    feature_names=["label", "@SUM(A1)"],
    name="awkward",
)

TRICKY = ["", " ", "a", "A", "1", "1.0", "01", "NA", "bag", "label", "id", "y", "Total", "'", "```"]
names = st.sampled_from(TRICKY) | st.text("ab1 ,;\t\r\n\"'=-#|é分", max_size=4)


@st.composite
def data_sets(draw):
    sizes = draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))
    width, bits = draw(st.integers(1, 3)), draw(st.sampled_from([64, 64, 32]))
    values = st.floats(allow_nan=False, allow_infinity=False, width=bits)

    def some(elements, count):
        return draw(st.lists(elements, min_size=count, max_size=count))

    def labels(count):
        dtype = draw(st.sampled_from(["i8", "i8", "i1", "u8", "f4", "f8", "?", "U"]))
        if dtype == "U":
            return np.array(some(names, count))
        return draw(arrays(dtype, count, elements={"allow_nan": False}))

    truths = draw(st.booleans()) and np.split(labels(sum(sizes)), np.cumsum(sizes)[:-1])
    return BagData(
        [draw(arrays(f"float{bits}", (size, width), elements=values)) for size in sizes],
        labels(len(sizes)),
        instance_y=truths or None,
        bag_ids=some(names, len(sizes)) if draw(st.booleans()) else None,
        feature_names=some(names, width) if draw(st.booleans()) else None,
    )


@SUFFIXES
@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(data=data_sets())
@pytest.mark.slow
def test_round_trip_is_exact(tmp_path_factory, suffix, data):
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    data.save(path)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(is the positive class|continuous|padding|witness=)")
        assert_same(read(path), data)


def test_ordinary_data_makes_an_ordinary_table(tmp_path):
    data = toy()
    data.save(tmp_path / "a.csv")
    table = pd.read_csv(tmp_path / "a.csv")
    assert list(table) == ["bag", "label", "instance_label", "x1", "x2"]
    assert_same(read(tmp_path / "a.csv"), data)


def test_a_last_bag_named_like_a_code_fence_keeps_its_last_instance(tmp_path):
    data = BagData(BAGS, Y, bag_ids=["a", "b", "```"])
    data.save(tmp_path / "a.csv")
    assert_same(read(tmp_path / "a.csv"), data)


def test_npz_keeps_the_name_and_the_share_of_variance(tmp_path):
    view = AWKWARD.project()
    view.save(tmp_path / "a.npz")
    back = read(tmp_path / "a.npz")
    assert (back.name, back.variance_share) == ("awkward", view.variance_share)


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@A1", "\t=1", "\r=1"])
def test_no_cell_is_a_formula(tmp_path, name):
    BagData([[[1.0]]], [name], bag_ids=[name], feature_names=[name]).save(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, row = csv.reader(file)
    assert header[2] == row[0] == row[1] == "'" + name


def test_exact_csv_survives_semicolons_and_lets_columns_be_chosen(tmp_path):
    data = BagData(BAGS, np.int8(Y))
    path = tmp_path / "a.csv"
    data.save(path)
    with pytest.warns(UserWarning, match="plain table"):
        assert read(path, ignore="x1").feature_names == ["x2"]
    path.write_bytes(path.read_bytes().replace(b",", b";").replace(b".", b",").replace(b'"', b""))
    assert_same(read(path), data)


@SUFFIXES
def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch, suffix):
    def full_disk(_):
        raise OSError("No space left")

    path = tmp_path / f"a{suffix}"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        toy().save(path)
    monkeypatch.setattr(_limits, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="size limits"):
        toy().save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_bad_targets(tmp_path):
    with pytest.raises(ValueError, match=r"\.csv or \.npz"):
        toy().save(tmp_path / "a.mat")
    with pytest.raises(FileNotFoundError, match="does not exist"):
        toy().save(tmp_path / "absent" / "a.csv")


# Never regenerate the files in saved/: they stand for what users have on their disks.
@SUFFIXES
def test_format_1_still_opens(suffix):
    assert_same(read(SAVED / f"format-1{suffix}"), AWKWARD)


def test_plain_csv_still_opens():
    assert_sample(read(SAVED / "plain.csv"))


def test_a_newer_format_asks_for_an_upgrade(file):
    for path in (
        file(npz(milviz_format=2, novelty=np.array([None])), "a.npz"),
        file("bag (milviz 2 novelty),label,x\na,1,2\n"),
    ):
        with pytest.raises(ValueError, match=r"newer milviz \(format 2.*Upgrade"):
            read(path)
