import bz2
import datetime
import gzip
import io
import lzma

import numpy as np
import pytest

from milviz.datasets import read
from tests.datasets.samples import CSV, HEADER, ROWS, assert_sample, strict, text, xlsx

pytestmark = strict
SEMICOLONS = CSV.replace(",", ";")


def with_column(name, values):
    return text([[*row, v] for row, v in zip([HEADER, *ROWS], [name, *values], strict=True)])


def with_labels(*labels):
    return text([HEADER, *([r[0], new, *r[2:]] for r, new in zip(ROWS, labels, strict=True))])


SAME = {
    "clean": CSV,
    "tabs": CSV.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "pipes": CSV.replace(",", "|"),
    "aligned blanks": CSV.replace(",", "   "),
    "blank after separator": CSV.replace(",", ", "),
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": text([f'"{c}"'.replace(".", ",") for c in r] for r in [HEADER, *ROWS]),
    "thousands commas": CSV.replace("2000.25", '"2,000.25"').replace("1234.0", '"1,234"'),
    "thousands points": SEMICOLONS.replace(".", ",").replace("2000", "2.000"),
    "thousands blanks": CSV.replace("2000", "2\xa0000"),
    "typographic minus": CSV.replace("-", "−"),
    "accountant's minus": CSV.replace("-3.125", "(3.125)"),
    "full-width digits": CSV.replace("1234", "１２３４"),
    "Windows": CSV.replace("\n", "\r\n"),
    "old Mac": CSV.replace("\n", "\r"),
    "empty rows": CSV.replace("\n", "\n\n,,,\n  \n"),
    "trailing separator": CSV.replace("\n", ",\n"),
    "capitals": CSV.replace("bag,label", "Bag ID, CLASS"),
    "Chinese header": CSV.replace("bag,label", "包,标签"),
    "keys last": text([*row[2:], row[1], row[0]] for row in [HEADER, *ROWS]),
    "bags interleaved": text([HEADER, *(ROWS[i] for i in (0, 2, 3, 1, 4, 5))]),
    "header repeated": text([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "instance ids": with_column("instance_id", range(6)),
    "pandas index": text([["", *HEADER], *([i, *row] for i, row in enumerate(ROWS))]),
    "R row names": text([HEADER, *([i, *row] for i, row in enumerate(ROWS, 1))]),
    "numbered features": CSV.replace("w,h", "0,1"),
    "x and y": CSV.replace("w,h", "x,y"),
    "no header": text([label, bag, *rest] for bag, label, *rest in ROWS),
    **{name: CSV.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
}


@pytest.mark.parametrize("quirk", SAME)
def test_quirks_change_nothing(file, quirk):
    data = read(file(SAME[quirk]))
    assert_sample(data)
    assert data.bag_ids == ["a", "b", "c"]
    assert data.y.dtype == np.int64


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        ("My study\n\n" + CSV, "above line 3.*My study"),
        ("Exported,2020\nRows,6\n" + CSV, "above line 3"),
        (",,size,size\n" + CSV, "above line 2"),
        ("# made by hand\n" + SAME["no header"], "above line 2"),
        (CSV + "Total,5,11.875,3249.5\n", "line 8.*totals"),
        (with_column("colour", "rgbrgb"), "no numbers: 'colour'"),
        (with_column("code", ["18_1"] * 6), "no numbers: 'code'"),
        (with_column("scanId", range(6)), "id or a label: 'scanId'"),
        (with_column("NO", [0.5] * 6), "id or a label: 'NO'"),
        (with_column("label2", [0] * 6), "id or a label: 'label2'"),
        (CSV.replace("bag", "patient"), "'patient' for the bag column"),
    ],
)
def test_what_is_left_out_or_assumed_is_said(file, content, remark):
    with pytest.warns(UserWarning, match=remark) as caught:
        assert_sample(read(file(content)))
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("content", "cause", "settled_by"),
    [
        (CSV.replace("bag,label", "p,q"), "'p', 'q'.*bag= and label=", {"bag": "P", "label": 1}),
        (text(ROWS), "bag= and label=", {"bag": 0, "label": 1}),
        (text([b, *x, y] for b, y, *x in ROWS), "bag= and label=", {"bag": 0, "label": -1}),
        (with_column("class", [0] * 6), "'label', 'class'.*label=", {"ignore": "class"}),
        (with_column("t", ["", 1, 2, 3, 4, 5]), r"Line 2.*ignore=\['t'\]", {"ignore": ["t"]}),
        (with_column("t", ["5 kg"] * 6), "Line 2, column 't'.*'5 kg'", {"features": ["w", "h"]}),
        (CSV.replace("b,0", "A,0"), "'a', 'A'.*bag=", None),
        (CSV.replace("a,", "Müller,").encode("cp1252"), "üller.*cp1252", {"encoding": "cp1252"}),
        (CSV.replace("a,", "分子,").encode("gbk"), "分子.*gbk", {"encoding": "gbk"}),
        (CSV.replace("8.75", "inf"), "Line 5, column 'h'.*not a finite", None),
        (CSV.replace("8.75", "#DIV/0!"), "Line 5, column 'h'.*DIV", None),
        (CSV.replace("8.75", "8,75"), "Line 5 has 5 values.*decimal comma", None),
        (SEMICOLONS.replace("8.75", "8,75"), "Line 5.*decimal mark", None),
        (CSV[:-9], "Line 7 has 2 values.*cut short", None),
        (CSV.replace("b,0", ",0"), "no bag on line 4", None),
        (CSV.replace("b,0", "b,NA"), "no label on line 4", None),
        (CSV.replace("b,0", "b,O"), "line 4 is 'O'.*label=", None),
        (with_labels(1, 0, 0, 0, 1, 0), "'a'.*line 3.*instance_label=1", {"instance_label": 1}),
        (b"PK\3\4", "zip archive.*format=", None),
        (with_column("note", ["a", '"b', "c", "d", "e", "f"]), "Line 3 has an unclosed", None),
        (text([HEADER]), "no rows", None),
        ("", "empty", None),
        ("\n \n", "empty", None),
    ],
)
def test_doubt_is_refused_with_its_cause(file, content, cause, settled_by):
    with pytest.raises(ValueError, match=f"Cannot read bags.csv.*{cause}"):
        read(file(content))
    if settled_by:
        assert_sample(read(file(content), **settled_by))


def test_a_header_of_numbers_is_not_taken_for_an_instance(file):
    path = file(text([["leaf", "ill", 400, 410], *ROWS]))
    with pytest.raises(ValueError, match=r"'ill'.*header=True"):
        read(path, bag=0, label=1)
    assert_sample(read(path, bag=0, label=1, header=True))


def test_a_comma_before_three_digits_needs_decimal(file):
    path = file("bag;label;w\na;1;1,234\nb;0;7\n")
    with pytest.raises(ValueError, match=r"Line 2.*1\.234 with decimal=','"):
        read(path)
    assert [read(path, decimal=mark).bags[0].item() for mark in ",."] == [1.234, 1234]
    with pytest.warns(UserWarning, match="decimal=','"):
        assert read(file("bag;label;w\na;1;1.234\nb;0;7\n")).bags[0].item() == 1.234


def test_numbers_far_down_a_column_of_gaps_are_not_dropped(file):
    rows = [[i, i % 2, 0.5, "" if i < 250 else 1] for i in range(300)]
    with pytest.raises(ValueError, match="Line 2, column 'h'"):
        read(file(text([HEADER, *rows])))


@pytest.mark.parametrize(
    ("negative", "positive", "expected"),
    [("-1", "+1", [1, -1, 1]), ("1.0", "2.0", [2, 1, 2]), ("FALSE", "true", [True, False, True])],
)
def test_labels_keep_their_values(file, negative, positive, expected):
    data = read(file(with_labels(positive, positive, negative, *[positive] * 3)))
    assert_sample(data, expected)
    assert data.y.dtype == np.array(expected).dtype


def test_a_label_in_another_case_is_the_same_class(file):
    with pytest.warns(UserWarning, match="sorts last"), pytest.warns(match="'yes', 'YES'"):
        data = read(file(with_labels("yes", "YES", "no", "yes", "yes", "yes")))
    assert data.y.tolist() == ["yes", "no", "yes"]


def test_positive_settles_a_class_that_sorts_first(file):
    path = file(with_labels("musk", "musk", "non-musk", "musk", "musk", "musk"))
    with pytest.warns(UserWarning, match="positive='musk'"):
        read(path)
    assert_sample(read(path, positive="musk"))
    with pytest.raises(ValueError, match="positive='rose'"):
        read(path, positive="rose")


def test_instance_labels_are_kept_and_are_no_feature(file):
    data = read(file(with_column("instance label", [1, -1, -1, -1, -1, 1])))
    assert_sample(data)
    assert [bag.tolist() for bag in data.instance_y] == [[1, 0], [0], [0, 0, 1]]


def test_instance_labels_that_only_repeat_the_bags_settle_nothing(file):
    path = file(with_labels("yes", "yes", "no", "yes", "yes", "yes"))
    with pytest.warns(UserWarning, match="'yes' is the positive class.*positive='no'"):
        data = read(path, instance_label="label")
    assert [bag.tolist() for bag in data.instance_y] == [["yes"] * 2, ["no"], ["yes"] * 3]
    assert [bag.tolist() for bag in data.witnesses] == [[True] * 2, [False], [True] * 3]
    assert read(path, instance_label="label", positive="no").instance_y[1].tolist() == [1]


def test_bag_names_stay_text(file):
    names = ["007", "7", "1.10", "1.1", "1E5", "NA", "分子"]
    assert read(file(text([HEADER, *([n, 1, 2, 3] for n in names)]))).bag_ids == names


def test_numpy_savetxt(file):
    buffer = io.StringIO()
    table = [["abc".index(bag), *rest] for bag, *rest in ROWS]
    np.savetxt(buffer, table, header="bag label w h")
    data = read(file(buffer.getvalue(), "bags.txt"))
    assert_sample(data)
    assert data.bag_ids == ["0", "1", "2"]


def test_features_that_give_the_answer_away_are_named(file):
    rows = [[i // 3, i // 3 % 2, i, 5 * (i // 3 % 2)] for i in range(30)]
    with pytest.warns(UserWarning, match="'h' repeats the label|'w' counts the rows") as caught:
        read(file(text([HEADER, *rows])))
    assert len(caught) == 2


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_packed_files(file, suffix, module):
    data = read(file(module.compress(CSV.encode()), f"Tiny.CSV.{suffix}"))
    assert_sample(data)
    assert data.name == "Tiny"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", {"bag": "box"}, "bag='box' is not among"),
        ("a.csv", {"label": 9}, "label=9 is not among"),
        ("a.csv", {"label": 1, "features": ["label"]}, "another role"),
        ("a.csv", {"sheet": 0}, "sheet= does not apply"),
        ("a.csv", {"header": 0}, "header must be"),
        ("a.csv", {"sep": "::"}, "sep must be"),
        ("a.csv", {"encoding": "hex"}, "encoding must be"),
        ("a.pkl", {}, "Unpickling"),
        ("a.xls", {}, "Save it as .xlsx"),
        ("a.out", {}, "format="),
    ],
)
def test_bad_arguments(file, name, options, message):
    with pytest.raises(ValueError, match=message):
        read(file(CSV, name), **options)


def test_layout_can_be_stated(file, tmp_path):
    path = file("1 2 3\n" + CSV.replace(",", "~"), "a.out")
    assert_sample(read(path, format="csv", skip_rows=1, header=True, sep="~"))
    with pytest.raises(FileNotFoundError, match="absent"):
        read(tmp_path / "absent.csv")


def test_workbook_with_title_margin_and_notes(file):
    rows = [["Study"], [], *([None, *row] for row in [HEADER, *ROWS])]
    with pytest.warns(UserWarning, match="sheet 'Data'|title"):
        assert_sample(read(file(xlsx(Notes=[["Read me"]], Data=rows), "a.xlsx")))


def test_workbook_with_two_tables_needs_sheet(file):
    path = file(xlsx(train=[HEADER, ROWS[0]], test=[HEADER, *ROWS]), "a.xlsx")
    with pytest.raises(ValueError, match=r"'train', 'test'.*sheet="):
        read(path)
    assert_sample(read(path, sheet="Test"))
    assert_sample(read(path, sheet=1))


def test_workbook_numbers_ignore_the_decimal_mark_of_its_texts(file):
    assert_sample(read(file(xlsx(a=[HEADER, ["a", 1, "1,5", 2000.25], *ROWS[1:]]), "a.xlsx")))


@pytest.mark.parametrize("cell", [None, datetime.date(2020, 5, 1)])
def test_workbook_gaps_and_dates_name_their_row(file, cell):
    with pytest.raises(ValueError, match="Row 8, column 'h'"):
        read(file(xlsx(a=[HEADER, *ROWS, ["c", 1, 2, cell]]), "a.xlsx"))
