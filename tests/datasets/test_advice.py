"""What a refusal tells the user to do, works."""

import gzip
import io
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from milviz.datasets import BagData, from_frame, read
from tests.datasets.samples import (
    BAGS,
    C45,
    CSV,
    FLAT,
    HEADER,
    OWNERS,
    RELATIONAL,
    ROW_Y,
    ROWS,
    SVM,
    X,
    Y,
    assert_sample,
    cells,
    mat,
    npz,
    strict,
    text,
    xlsx,
)

pytestmark = strict
UNLABELLED = text([bag, w, h] for bag, _, w, h in [HEADER, *ROWS])
LABELS = "bag,label\na,1\nb,0\nc,1\n"
FRAME = pd.DataFrame(ROWS, columns=HEADER)


@pytest.mark.parametrize(
    ("name", "content", "advice", "arguments"),
    [
        ("a.out", CSV, "format=", {"format": "csv"}),
        ("a.csv", xlsx(a=[HEADER, *ROWS]), "format='xlsx'", {"format": "xlsx"}),
        ("a.arff", CSV, "format=", {"format": "csv"}),
        ("a.csv", CSV.replace(",", "~"), "sep=", {"sep": "~"}),
        (
            "a.csv",
            text([b, *x, y] for b, y, *x in ROWS),
            "-1 is the last",
            {"bag": 0, "label": -1},
        ),
        (
            "a.csv",
            FRAME.assign(target=[0] * 6).to_csv(),
            "label='label'",
            {"label": "label", "ignore": "target"},
        ),
        (
            "a.csv",
            text([y, b, "?" if w else 1, w, h] for b, y, w, h in ROWS),
            r"ignore=\[2\]",
            {"ignore": [2]},
        ),
        (
            "a.data",
            C45.replace(",1.\n", ",1,1.\n").replace(",0.\n", ",?,0.\n"),
            r"ignore=\['x3'\]",
            {"ignore": ["x3"]},
        ),
        (
            "a.arff",
            RELATIONAL.replace("@end", "@attribute t real\n@end")
            .replace('",', ',?",')
            .replace(r"\n", r",1\n"),
            r"ignore=\['t'\]",
            {"ignore": ["t"]},
        ),
        ("a.npz", npz(p=X, q=X + 1, bag_ids=OWNERS, y=Y), "features='p'", {"features": "p"}),
        ("a.npz", npz(X=X, p=OWNERS, y=ROW_Y), "bag='p'", {"bag": "p"}),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_argument_settles_it(file, name, content, advice, arguments):
    with pytest.raises(ValueError, match=advice):
        read(file(content, name))
    assert_sample(read(file(content, name), **arguments))


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("truth.csv", LABELS),
        ("truth.csv", "c,1\na,1\nb,0"),
        ("truth.tsv", "diagnosis\tscan\n0\tb.svs\n1\ta.svs\n1\tc.svs"),
        ("truth.xlsx", xlsx(a=[["Bag ID", "Class"], ["a", 1], ["b", 0], ["c", 1]])),
    ],
    ids=range(4),
)
def test_labels_in_a_second_table(file, name, labels):
    file(labels, name)
    with pytest.raises(ValueError, match="labels="):
        read(file(UNLABELLED))
    assert_sample(read(file(UNLABELLED), labels=name))


def test_a_second_table_with_patients_gaps_and_strangers(file):
    path = file(UNLABELLED)
    labels = file("bag,case_id,grade,ill\nc,q,3,1\na,p,2,1\n", "elsewhere/truth.csv")
    with pytest.raises(ValueError, match=r"truth\.csv.*label="):
        read(path, labels=labels)
    with pytest.warns(UserWarning, match="no label in truth.csv: 'b'"):
        data = read(path, labels=labels, label="ill")
    assert (data.bag_ids, data.groups.tolist()) == (["a", "c"], ["p", "q"])
    with pytest.raises(ValueError, match="Line 5 names the bag 'd'"):
        read(path, labels=file(LABELS + "d,0", "truth.csv"))


def hdf5(**arrays):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as archive:
        archive.update(arrays)
    return buffer.getvalue()


PER_BAG = {
    "csv.gz": lambda bag: gzip.compress(text(bag).encode()),
    "npz": npz,
    "NPZ": lambda bag: npz(feats=bag, coords=np.ones((len(bag), 2))),
    "h5": lambda bag: hdf5(coords=np.ones((len(bag), 2)), features=bag),
    "hdf5": lambda bag: hdf5(**{"patches/resnet": bag}),
}


@pytest.mark.parametrize("suffix", PER_BAG)
@pytest.mark.parametrize("picture", ["", ".svs", ".PNG", ".ome.tiff"])
def test_a_file_for_each_bag(file, suffix, picture):
    for name, bag in zip("abc", BAGS, strict=True):
        file(PER_BAG[suffix](np.array(bag)), f"{name}.1.{suffix}")
    rows = zip("ppq", (f"{name}.1{picture}" for name in "abc"), Y, strict=True)
    data = read(file(text([["case_id", "slide_id", "label"], *rows]), "labels.csv").parent)
    assert_sample(data)
    assert (data.bag_ids, data.groups.tolist()) == (["a.1", "b.1", "c.1"], list("ppq"))


def test_hdf5_needs_its_folder_its_extra_and_one_matrix(file, tmp_path, monkeypatch):
    for name, bag in zip("abc", BAGS, strict=True):
        path = file(hdf5(early=np.negative(bag), late=bag), f"{name}.h5")
    file(LABELS, "labels.csv")
    with pytest.raises(ValueError, match="read their folder"):
        read(path)
    with pytest.raises(ValueError, match=r"a\.h5.*features='early'"):
        read(tmp_path)
    assert_sample(read(tmp_path, features="late"))
    file(path.read_bytes()[:900], "c.h5")
    with pytest.raises(ValueError, match=r"c\.h5.*damaged"):
        read(tmp_path, features="late")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ValueError, match="pip install h5py"):
        read(tmp_path)


@pytest.mark.parametrize("vector", [list, tuple, np.array, np.float32])
def test_a_column_of_vectors(vector):
    data = from_frame(FRAME[["bag", "label"]].assign(e=list(map(vector, X))))
    assert_sample(data)
    assert data.feature_names == ["e_1", "e_2"]


def test_vectors_of_different_lengths():
    frame = FRAME.assign(e=[[1], [1], [1, 2], [1], [1], [1]])
    with pytest.raises(ValueError, match=r"Row 2, column 'e'.*ignore=\['e'\]"):
        from_frame(frame)
    assert_sample(from_frame(frame, ignore=["e"]))


def test_a_variable_for_each_class_goes_by_the_recipe(file):
    path = file(mat(pos=cells(BAGS[::2]), neg=cells(BAGS[1:2])), "a.mat")
    with pytest.raises(ValueError, match=r"does not read.*BagData\(bags, y\)"):
        read(path)
    (a, c), (b,) = (loadmat(path)[name].ravel() for name in ("pos", "neg"))
    assert_sample(BagData([a, b, c], Y))


@pytest.mark.parametrize(
    "files",
    [
        {"data.csv": text(X.T), "ids.csv": text(zip(OWNERS)), "labels.csv": text(zip(ROW_Y))},
        {"features/a.csv": text(X), "labels/a.csv": "1"},
        {"a.pt": "tensor", "labels.csv": LABELS},
    ],
)
def test_other_folders_point_to_the_recipe(file, tmp_path, files):
    for name, content in files.items():
        file(content, name)
    with pytest.raises(ValueError, match=r"BagData\(bags, y\)"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "% Field 1: tray, as sown\n%\n" + CSV.replace("\nb,", "\n % more\nb,") + "% end"),
        ("a.txt", "% by tray; 4 fields\n" + text(([y, b, *x] for b, y, *x in ROWS), " ")),
        ("a.data", C45.replace(".\n", " | seen twice\n")),
        ("a.data", C45.replace(".\n", "|checked, too\n", 1)),
        ("a.arff", FLAT.replace("c,0.0,2.5,1", "{0 c,2 2.5,3 1},{5}")),
        ("a.arff", RELATIONAL.replace("6,0", "{0 6},{5}")),
    ],
)
def test_comments_and_weights_change_nothing(file, name, content):
    assert_sample(read(file(content, name)))


def test_a_header_may_begin_with_percent(file):
    data = read(
        file(FRAME[["w", "h", "bag", "label"]].rename(columns={"w": "%w"}).to_csv(index=False))
    )
    assert_sample(data)
    assert data.feature_names == ["%w", "h"]


@pytest.mark.parametrize("content", [FLAT, RELATIONAL])
def test_arff_is_held_to_its_header(file, content):
    with pytest.raises(ValueError, match=r"has the label '0'.*allows only '1', '2'"):
        read(file(content.replace("{0,1}", "{1,2}"), "a.arff"))
    for kind in ("{1,2,3}", 'date "yyyy"'):
        path = file(content.replace("w numeric", f"w {kind}"), "a.arff")
        with pytest.warns(UserWarning, match=r"'w' is nominal.*ignore=\['w'\]"):
            read(path)
        assert read(path, ignore=["w"]).feature_names == ["h"]
        assert_sample(read(path, features=["w", "h"]))


def test_svm_labels_of_instances_in_words(file):
    content = SVM.replace(":-1 ", ":ok ").replace("0:0:1", "0:0:ok").replace(":1 ", ":faulty ")
    with pytest.warns(UserWarning, match="'ok' is the positive class.*positive='faulty'"):
        read(file(content, "a.svm"))
    assert_sample(read(file(content, "a.svm"), positive="faulty"))
    # Only a background fills bags that often.
    data = read(file(content.replace("5:2:faulty", "5:2:ok"), "a.svm"))
    assert_sample(data, ["faulty", "ok", "faulty"])
    assert data.positive == "faulty"


def test_doubtful_names_and_labels_can_be_taken_as_written(file):
    path = file(CSV.replace("b,0", "A,none"))
    with pytest.raises(ValueError, match="bag="):
        read(path)
    with pytest.raises(ValueError, match="label="):
        read(path, bag="bag")
    with pytest.warns(UserWarning, match="kept apart"):
        assert_sample(read(path, bag="bag", label="label", positive="1"))


def test_a_feature_named_like_an_id_can_be_asked_for(file):
    path = file(CSV.replace("w,h", "w,fold"))
    with pytest.warns(UserWarning, match="'fold'.*features="):
        read(path)
    assert_sample(read(path, features=["w", "fold"]))


def test_files_of_one_name_are_told_apart_by_their_paths(file, tmp_path):
    for name, bag in zip(["train/a", "train/b", "test/a"], BAGS, strict=True):
        file(text(bag), f"{name}.csv")
    file("a,1\nb,0\na,1", "labels.csv")
    with pytest.raises(ValueError, match="Give its path"):
        read(tmp_path)
    file("train/a,1\nb,0\ntest/a,1", "labels.csv")
    assert_sample(read(tmp_path))


def test_a_folder_of_two_tables_is_read_by_its_table_of_instances(file, tmp_path):
    path, _ = file(UNLABELLED), file(LABELS, "labels.csv")
    with pytest.raises(ValueError, match=r"read that with labels='labels\.csv'"):
        read(tmp_path)
    assert_sample(read(path, labels="labels.csv"))


def test_a_saved_table_with_a_damaged_first_cell(file):
    with pytest.raises(ValueError, match="Change that cell to 'bag'"):
        read(file(CSV.replace("bag", "bag (milviz 1 labe)")))
    assert_sample(read(file(CSV)))


def test_a_positive_class_without_the_witnesses():
    frame = FRAME.assign(label=np.array(["ok", "bad"])[ROW_Y], instance_label=[1, 2, 1, 2, 1, 1])
    with pytest.raises(ValueError, match="Pass positive='bad'"):
        from_frame(frame, positive="ok")
    data = from_frame(frame, positive="bad")
    assert_sample(data)
    assert [bag.tolist() for bag in data.instance_y] == [[0, 1], [0], [1, 0, 0]]
