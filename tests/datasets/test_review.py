"""Columns and rows that are not data are found by their values, whatever the format."""

import ast
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from milviz import MiVLAD
from milviz.datasets import SCENES, from_frame, load, read, toy
from tests.datasets.samples import cells, mat, npz, strict, text

pytestmark = strict
RNG = np.random.default_rng(0)
SIZES = np.array([3, 5, 4, 6, 2, 5, 3, 4, 6, 3, 4, 5])
Y = np.arange(12) % 2
OWNERS = np.repeat(np.arange(12), SIZES)
X = RNG.normal(size=(len(OWNERS), 3)).round(3)
BAGS = np.split(X, np.cumsum(SIZES)[:-1])
PLACE = np.concatenate([RNG.permutation(size) for size in SIZES])
WITNESS = (PLACE == 0) * Y[OWNERS]
FRAME = pd.DataFrame({"bag": OWNERS, "label": Y[OWNERS], **dict(zip("uvw", X.T, strict=True))})


def assert_clean(data):
    assert [bag.tolist() for bag in data.bags] == [bag.tolist() for bag in BAGS]
    assert data.y.tolist() == Y.tolist()


def advised(argument, caught):
    """The list that the warnings tell us to pass."""
    lists = (re.search(rf"\b{argument}=(\[.*?\])", str(warning.message)) for warning in caught)
    return [name for found in lists if found for name in ast.literal_eval(found[1])]


def table_of(values):
    return [[Y[bag], bag, *row] for bag, row in zip(OWNERS, values, strict=True)]


def arff(values, label_first="@attribute class {0,1}\n@attribute bag numeric\n"):
    declared = "".join(f"@attribute f{at} numeric\n" for at in range(values.shape[1]))
    return f"@relation r\n{label_first}{declared}@data\n{text(table_of(values))}"


def svm(values):
    rows = [
        [y, f"qid:{bag}", *map("{}:{}".format, "1234", row)] for y, bag, *row in table_of(values)
    ]
    return text(rows, " ")


FORMATS = {
    "header.csv": lambda values: text([["label", "bag", *"quvw"], *table_of(values)]),
    "none.csv": lambda values: text(table_of(values)),
    "a.arff": arff,
    "a.svm": svm,
    "a.npz": lambda values: npz(X=values, bag_ids=OWNERS, y=Y),
    "a.mat": lambda values: mat(data=cells(np.split(values, np.cumsum(SIZES)[:-1]), Y)),
}
NOT_DATA = {
    "instance labels": WITNESS,
    "signed instance labels": 2 * WITNESS - 1,
    "witnesses as the lesser": 2 - WITNESS,
    "standardised instance labels": ((WITNESS - WITNESS.mean()) / WITNESS.std()).round(4),
    "bag labels": Y[OWNERS] + 1,
    "shuffled counter": PLACE,
    "counter from 1": np.concatenate([np.arange(size) + 1 for size in SIZES]),
    "row numbers": np.arange(len(X)),
    "shuffled ids": 1000 + RNG.permutation(len(X)),
    "ids by bag": 100 * RNG.permutation(12)[OWNERS] + PLACE,
    "ids with gaps": np.cumsum(RNG.integers(1, 90, len(X))),
    "bag numbers": OWNERS + 1,
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("kind", NOT_DATA)
def test_a_column_that_is_no_data_is_left_out_and_can_be_kept(file, name, kind):
    path = file(FORMATS[name](np.column_stack([NOT_DATA[kind], X])), name)
    with pytest.warns(UserWarning, match="The feature .* left out.*features='all'"):
        assert_clean(read(path))
    assert_array_equal(np.vstack(read(path, features="all").bags)[:, 0], NOT_DATA[kind])


def test_in_a_frame_and_in_a_folder(file, tmp_path):
    frame = FRAME.assign(hit=WITNESS, place=PLACE)
    with pytest.warns(UserWarning, match="The feature"):
        assert_clean(from_frame(frame))
    assert from_frame(frame, features=["u", "place"]).feature_names == ["u", "place"]
    file(text([f"b{bag}", y] for bag, y in enumerate(Y)), "labels.csv")
    for bag, rows in frame.groupby("bag"):
        np.save(tmp_path / f"b{bag}", rows.iloc[:, 2:])
    with pytest.warns(UserWarning, match="The feature"):
        assert_clean(read(tmp_path))


@pytest.mark.parametrize("ids", [RNG.choice(10**6, len(X), replace=False), PLACE])
def test_c45_with_numeric_ids(file, ids):
    path = file(text(zip(OWNERS, ids, *X.T, Y[OWNERS], strict=True)), "a.data")
    with pytest.warns(UserWarning, match="The feature 'x1'"):
        assert_clean(read(path))


@pytest.mark.parametrize("name", [*SCENES, "musk1", "musk2", "digits"])
def test_no_alarm_on_sound_data(name):
    data = toy(name) if name in SCENES else load(name)
    assert from_frame(data.to_frame())._notes == data._notes == []
    assert data.project().variance_share > 0.1


def test_no_alarm_on_counts_flags_and_measures_of_whole_bags(file):
    counts, flags = RNG.poisson(3, (len(X), 30)), RNG.random((len(X), 300)) < 0.1
    ages = RNG.integers(20, 80, (12, 5))[OWNERS]
    assert read(file(FORMATS["a.npz"](np.hstack([counts, flags, ages])), "a.npz"))._notes == []


REAL = np.arange(6) < SIZES[:, None]


def padded(filler=0.0, real=REAL):
    stack = np.full((12, 6, 3), filler, float)
    stack[real] = X
    return stack


@pytest.mark.parametrize("writer", [npz, mat])
@pytest.mark.parametrize(
    "arrays",
    [
        {"X": padded(), "mask": REAL},
        {"X": padded(), "padding_mask": ~REAL},
        {"X": padded(), "mask": ~REAL},
        {"X": padded(-1), "keep": REAL.astype(float)},
        {"X": padded() + ~REAL[..., None] * RNG.normal(size=(12, 6, 3)), "mask": REAL},
        {"X": padded(), "lengths": SIZES},
        {"X": padded(), "n": SIZES},
        {"X": padded(), "mask": REAL, "lengths": SIZES},
        {"X": padded(real=REAL[:, ::-1]), "lengths": SIZES},
        {"X": padded(np.nan), "lengths": SIZES},
        {"X": padded(np.nan)},
    ],
)
def test_padding_is_taken_off(file, writer, arrays):
    assert_clean(read(file(writer(**arrays, y=Y), f"a.{writer.__name__}")))


@pytest.mark.parametrize("stack", [padded(), padded(-999.5), padded(real=REAL[:, ::-1])])
def test_unmarked_padding_is_named(file, stack):
    with pytest.warns(UserWarning, match="10 of the bags.*padding") as caught:
        data = read(file(npz(X=stack, y=Y), "a.npz"))
    exec(re.search(r"run (.*)\.$", str(caught[0].message))[1], {"data": data})
    assert_clean(data)


def test_a_mask_that_does_not_fit_is_named(file):
    path = file(npz(X=padded().swapaxes(1, 2), mask=REAL, y=Y), "a.npz")
    with pytest.warns(UserWarning, match="'mask'.*transpose=True"):
        read(path)
    assert_clean(read(path, transpose=True))
    with pytest.raises(ValueError, match="Bag 4 is empty"):
        read(file(npz(X=padded(), lengths=SIZES * (SIZES > 2), y=Y), "a.npz"))


SPLITS = FRAME.assign(bag=OWNERS % 6, split=np.where(OWNERS < 6, "train", "test"))


@pytest.mark.parametrize(
    "frame", [SPLITS, SPLITS.sort_values("bag", kind="stable"), SPLITS.sample(frac=1)]
)
def test_ids_that_start_again(file, frame):
    path = file(frame.to_csv(index=False))
    with pytest.warns(UserWarning, match="different bags merge|Left out") as caught:
        read(path)
    columns = advised("bag", caught)
    for data in (read(path, bag=columns), from_frame(frame, bag=columns)):
        assert (len(data), min(data.bag_ids), data.feature_names) == (12, "test/0", list("uvw"))


def test_ids_that_start_again_with_nothing_to_tell_the_splits(file):
    with pytest.warns(UserWarning, match="'0' starts again on row 25.*merge"):
        read(file(npz(X=X, bag_ids=OWNERS % 6, y=Y[OWNERS]), "a.npz"))
    with pytest.raises(ValueError, match=r"has the label.*starts again.*merge"):
        from_frame(FRAME.assign(bag=OWNERS % 5))
    assert len(from_frame(FRAME.sample(frac=1, random_state=0))) == 12


def test_measurements_open_so_that_they_can_be_cut_into_classes(file):
    path = file(FRAME.assign(label=(Y + np.arange(12) / 20)[OWNERS]).to_csv())
    with pytest.warns(UserWarning, match="will refuse.*labels look like continuous") as caught:
        data = read(path)
    with pytest.raises(ValueError, match="continuous"):
        MiVLAD(2).fit(data.bags, data.y)
    data.y = eval(re.search(r"y > [\d.]+", str(caught[0].message))[0], {"y": data.y})
    assert_clean(data)


def test_a_projection_of_different_units_is_standardised():
    data = from_frame(FRAME.assign(v=1000 * FRAME.v))
    assert data.project(standardize=False).variance_share > 0.99
    assert data.project().variance_share == data.project(standardize=True).variance_share < 0.9
    alike = from_frame(FRAME)
    assert alike.project().variance_share == alike.project(standardize=False).variance_share
