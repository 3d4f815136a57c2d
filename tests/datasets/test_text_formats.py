"""ARFF, C4.5 and .svm."""

import pytest

from milviz.datasets import read
from tests.datasets.samples import C45, FLAT, RELATIONAL, ROWS, SVM, assert_sample, strict, text

pytestmark = strict
SEVERAL_LABELS = (
    RELATIONAL.replace("class {0,1}", "sky {0,1}\n@attribute sea {0,1}")
    .replace('",1', '",0,1')
    .replace('1234",0', '1234",1,0')
)
ARFF = {
    "relational": RELATIONAL,
    "single quotes": RELATIONAL.replace('"', "'"),
    "weights": RELATIONAL.replace('",1', '",1,{2}').replace("2000.25", "2000.25,{0.5}"),
    "trailing commas": RELATIONAL.replace(r"\n", r",\n"),
    "trailing break": RELATIONAL.replace('",', r'\n",'),
    "Windows": RELATIONAL.replace("\n", "\r\n").replace(r"\n", r"\r\n"),
    "capitals": RELATIONAL.replace("@attribute", "@ATTRIBUTE").replace("@data", "@DATA"),
    "blanks": RELATIONAL.replace(",", " , "),
    "comments": RELATIONAL.replace('",0', "\",0 % it's small\n% more"),
    "sparse instances": RELATIONAL.replace("0,2.5", "{1 2.5}").replace("6,0", "{0 6}"),
    "string ids": RELATIONAL.replace("{a,b,c}", "string").replace("\na,", "\n'a',"),
    "old comment": b"% Lozano-P\xe9rez\n" + RELATIONAL.encode(),
    "flat": FLAT,
    "flat with tabs": FLAT.replace(",", "\t"),
    "flat and sparse": FLAT.replace("b,0.5,1234.0,0", "{0 b, 1 0.5, 2 1234}"),
    "flat by position": FLAT.replace("molecule", "p").replace("class", "q"),
}


@pytest.mark.parametrize("quirk", ARFF)
def test_arff(file, quirk):
    data = read(file(ARFF[quirk], "a.arff"))
    assert_sample(data)
    assert (data.bag_ids, data.feature_names) == (["a", "b", "c"], ["w", "h"])


def test_arff_names_in_quotes_and_repeated_ids(file):
    content = RELATIONAL.replace(" w ", r" 'it\'s 5%, wide' ").replace("\nb,", "\na,")
    data = read(file(content, "a.arff"))
    assert_sample(data)
    assert data.feature_names[0] == "it's 5%, wide"


def test_arff_with_several_labels(file):
    with pytest.raises(ValueError, match=r"'sky', 'sea'.*label="):
        read(file(SEVERAL_LABELS, "a.arff"))
    assert_sample(read(file(SEVERAL_LABELS, "a.arff"), label="sea"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5,1234", "?,1234", "Line 11, column 'w', has a missing"),
        ("0.5,1234", "0.5", "Line 11 has 1 values"),
        ('"0.5,1234"', "?", "Bag 'b' on line 11 is empty"),
        ('1234",0', '1234",?', "no label on line 11"),
        ('6,0",1', "6,", "Line 12 has an unclosed quote"),
        ("6,0", "{99999999999 1}", "Line 12 is not a sparse row"),
        ("@end bag", "", "Line 9.*@end"),
        (RELATIONAL[60:], "", "Line 4|no @data"),
    ],
)
def test_faulty_arff(file, old, new, message):
    with pytest.raises(ValueError, match=message):
        read(file(RELATIONAL.replace(old, new), "a.arff"))


@pytest.mark.parametrize(
    "content",
    [
        C45,
        "| a comment\n" + C45.replace(".\n", ". | more\n"),
        text([bag, i, w, h, label] for i, (bag, label, w, h) in enumerate(ROWS)),
        text([bag, w, h, label] for bag, label, w, h in ROWS),
    ],
)
def test_c45_without_names(file, content):
    data = read(file(content, "a.data"))
    assert_sample(data)
    assert data.feature_names == ["x1", "x2"]


def test_c45_with_names_and_text_classes(file):
    file(
        "no, yes. | classes: two\nmol: a,\n b, c.\nshape: ignore.\nw: continuous.\nh: continuous.",
        "a.names",
    )
    with pytest.warns(UserWarning, match="'yes' is the positive class"):
        data = read(file(C45.replace(",1.\n", ",yes.\n").replace(",0.\n", ",no.\n"), "a.data"))
    assert_sample(data, ["yes", "no", "yes"])
    assert data.feature_names == ["w", "h"]


def test_c45_names_in_prose_are_set_aside(file):
    file("Title: tiny", "a.names")
    with pytest.warns(UserWarning, match="Did not use a.names"):
        assert_sample(read(file(C45, "a.data")))


@pytest.mark.parametrize(
    "content",
    [
        SVM,
        SVM.replace(" 1:", " 0:").replace(" 2:", " 1:"),
        text(
            [2 * y - 1, f"qid:{bag}", f"2:{h}", f"1:{w}", "# hi"] for bag, y, w, h in ROWS
        ).replace(",", " "),
    ],
)
def test_svm(file, content):
    assert_sample(read(file(content, "a.svm")), [1, -1, 1])


def test_svm_instance_labels_make_the_bag_label(file):
    data = read(file(SVM.replace("0:0:1", "0:0:-1"), "a.svm"))
    assert_sample(data, [1, -1, 1])
    assert data.instance_y[0].tolist() == [0, 1]


@pytest.mark.parametrize("line", ["1 1:0.5", "6:3:1 1:", "6:3:1 1:2 1:3", "6:3:1 -1:2"])
def test_faulty_svm(file, line):
    with pytest.raises(ValueError, match="Line 8"):
        read(file(SVM + line, "a.svm"))
