"""Real files, as they circulate."""

import json

import numpy as np
import pytest

from milviz.datasets import load, read
from tests.datasets.samples import SHARED, needs_shared, strict

pytestmark = [needs_shared, strict, pytest.mark.filterwarnings("ignore:.*Dropped the last column")]
FOLDER = SHARED / "public-files"
EXPECTED = json.loads((FOLDER / "EXPECTED.json").read_bytes()) if FOLDER.is_dir() else {}


def counts(data):
    positive = np.sum(data.y == np.unique(data.y)[-1])
    return len(data), positive, *np.concatenate(data.bags).shape


@pytest.mark.parametrize("name", [n for n in EXPECTED if not EXPECTED[n].get("expect_error")])
def test_counts(name):
    data, expected = read(FOLDER / name), EXPECTED[name]
    keys = "n_bags", "n_positive", "n_instances", "n_features"
    assert counts(data) == tuple(expected[key] for key in keys)
    assert np.concatenate(data.bags).sum() == pytest.approx(expected["feature_sum"], abs=1e-3)


def test_several_labels():
    path = FOLDER / "arff_multilabel/toy.arff"
    with pytest.raises(ValueError, match="'label1', 'label2', 'label3', 'label4'"):
        read(path)
    data = read(path, label="label2")
    assert counts(data) == (2, 1, 5, 3)
    assert np.concatenate(data.bags).sum() == pytest.approx(-497.97)


def test_matlab_object():
    with pytest.raises(ValueError, match=r"MILdataset.*plain arrays"):
        read(FOLDER / "mat_other/MILSurvey_Musk1_opaque.mat")


def test_bundled_musk_equals_the_uci_file():
    ours, theirs = load("musk1"), read(FOLDER / "c45/clean1.data")
    assert np.array_equal(np.concatenate(ours.bags), np.concatenate(theirs.bags))
    assert np.array_equal(ours.y, theirs.y)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("elephant", (200, 100, 1391, 230)),
        ("fox", (200, 100, 1320, 230)),
        ("tiger", (200, 100, 1220, 230)),
        ("corel1000", (1000, 100, 4306, 9)),
        ("corel2000", (2000, 100, 7947, 9)),
    ],
)
def test_named_sets(monkeypatch, name, expected):
    monkeypatch.setenv("MILVIZ_DATA", str(SHARED / "benchmarks"))
    data = load(name)
    assert counts(data) == expected
    assert (data.name, data.y.min()) == (name, 0)
    assert data._notes == data.project()._notes == []  # and neither warns
