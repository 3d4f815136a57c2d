import numpy as np
import pandas as pd
import pytest

from milviz.datasets import BagData, from_frame, to_frame, toy
from tests.datasets.samples import BAGS, HEADER, ROWS, Y, assert_same, assert_sample, strict

pytestmark = strict
FRAME = pd.DataFrame(ROWS, columns=HEADER)


@pytest.mark.parametrize(
    "data",
    [
        toy(),
        BagData([np.float32(bag) for bag in BAGS], np.int8(Y), bag_ids=["a", "A", "007"]),
        BagData(BAGS, ["positive", "negative", "positive"]),
        BagData(BAGS, [True, False, True]),
    ],
)
def test_round_trip(data):
    assert_same(from_frame(to_frame(data)), data)
    assert data.to_frame().equals(to_frame(data))


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.iloc[[0, 2, 3, 1, 4, 5]],
        FRAME.set_index("bag"),
        FRAME.set_index(["bag", "label"]),
        FRAME.reset_index(),
        FRAME.convert_dtypes(),
        FRAME.astype(object),
        FRAME.astype({"bag": "category", "label": "category", "w": str}),
    ],
)
def test_kinds_of_frame(frame):
    before = frame.copy()
    assert_sample(from_frame(frame))
    assert frame.equals(before)


def test_numbers_name_columns_before_they_count_them():
    frame = FRAME.set_axis([3, 2, 1, 0], axis="columns")
    assert_sample(from_frame(frame, bag=3, label=2))


def test_text_and_dates_are_left_out():
    with pytest.warns(UserWarning, match="'note', 'day'"):
        assert_sample(from_frame(FRAME.assign(note="hi", day=pd.Timestamp("2020-01-01"))))


def test_repeated_names_stay_apart():
    data = BagData(BAGS, Y, bag_ids=["a", "a", "a (2)"], feature_names=["bag", "w"])
    frame = data.to_frame()
    assert list(frame) == ["bag", "label", "bag (2)", "w"]
    assert_sample(from_frame(frame, bag="bag", features=["bag (2)", "w"]))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME.replace(8.75, np.nan), "Row 3, column 'h', has a missing"),
        (FRAME.astype(object).replace(8.75, "big"), "Row 3, column 'h', holds 'big'"),
        (FRAME.replace("b", None), "Row 2 has no 'bag'"),
        (FRAME.assign(label=range(6)), "Bag 'a' has the label"),
        (FRAME.drop(columns="label"), "label="),
        (FRAME[["bag", "label"]], "No column of numbers"),
        (FRAME[:0], "empty"),
        (ROWS, "takes a pandas DataFrame"),
    ],
)
def test_refusals(frame, message):
    with pytest.raises(ValueError, match=message):
        from_frame(frame)


def test_bags_that_are_frames_keep_their_names_in_any_order():
    frames = [pd.DataFrame(bag, columns=["w", "h"]) for bag in BAGS]
    frames[1] = frames[1][["h", "w"]]
    data = BagData(frames, Y)
    assert_sample(data)
    assert data.feature_names == ["w", "h"]
    assert BagData(frames, Y, feature_names=["h", "w"]).bags[1].tolist() == [[1234, 0.5]]


@pytest.mark.parametrize("name", ["y", "groups", "bag_ids"])
def test_series_in_another_order_are_paired_by_name(name):
    bags, values = pd.Series(BAGS, list("abc")), pd.Series(["0", "1", "2"], list("bac"))
    assert list(getattr(BagData(bags, **{"y": Y, name: values}), name)) == ["1", "0", "2"]
