"""The positive class, its witnesses, and the bags' groups."""

from pathlib import Path

import numpy as np
import pytest

from milviz.datasets import BagData, from_frame, read, toy
from tests.datasets.samples import strict

pytestmark = strict
TOY = toy(n_bags=8)
TRUTH = np.concatenate(TOY.instance_y) == 1
CODINGS = [(0, 1), (1, 0), (-1, 1), (1, 2), (2, 1), (False, True), ("healthy", "cancer")]


def relabelled(labels, instance_labels=None, **more):
    """The toy bags, with (negative, positive) for their labels and for their instances'."""
    truths = instance_labels and [np.array(instance_labels)[bag] for bag in TOY.instance_y]
    return BagData(TOY.bags, np.array(labels)[TOY.y], instance_y=truths, **more)


@pytest.mark.parametrize("labels", CODINGS)
@pytest.mark.parametrize("instance_labels", CODINGS)
def test_instance_labels_settle_it(labels, instance_labels):
    data = relabelled(labels, instance_labels)
    assert (data.positive, data.positive_note) == (labels[1], "")
    assert np.array_equal(np.concatenate(data.witnesses), TRUTH)
    negatives = data.subset(TOY.y == 0)
    assert negatives.positive == labels[1]


def test_witnesses_that_fill_their_bags_or_stray_into_a_negative_one():
    data = toy("spread", 8)
    data.instance_y[0][0] = 1
    data.y = np.array(["ok", "defective"])[data.y]
    assert data.positive == "defective"
    assert np.array_equal(data.witnesses, np.equal(data.instance_y, 1))


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), (0.0, 1.0)])
def test_plain_labels_need_no_note(labels):
    data = relabelled(labels)
    assert (data.positive, data.positive_note, data.witnesses) == (1, "", None)


@pytest.mark.parametrize("labels", [("ok", "defective"), ("阴性", "阳性"), ("no", "yes"), (1, 2)])
def test_otherwise_the_last_is_taken_and_the_card_says_so(labels):
    data, (first, last) = relabelled(labels), sorted(labels)
    assert data.positive == last
    assert f"positive={first!r}" in data.positive_note
    assert "sorts last" in data._repr_html_()
    data.positive = first
    assert (data.positive, data.positive_note) == (first, "")
    assert f"<b>positive</b> · label {first}" in data._repr_html_()


def test_it_is_checked_and_follows_edits():
    with pytest.raises(ValueError, match=r"positive='Cancer' is not among .*'cancer', 'healthy'"):
        relabelled(("healthy", "cancer"), positive="Cancer")
    data = relabelled(("healthy", "cancer"), positive="cancer")
    data.y = TOY.y
    assert data.positive == 1
    flipped = toy()
    flipped.y = 1 - flipped.y
    assert flipped.positive == 0


@pytest.mark.parametrize("suffix", [".csv", ".npz"])
@pytest.mark.parametrize("patients", [list("aabb甲甲=="), [7, 7, 8, 8, 9, 9, 1, 1]])
def test_both_are_kept(tmp_path, suffix, patients):
    data = relabelled(("healthy", "cancer"), positive="cancer", groups=patients)
    data.subset(slice(1, None)).project().save(tmp_path / f"a{suffix}")
    back = read(tmp_path / f"a{suffix}")
    assert (back.positive, back.groups.tolist()) == ("cancer", patients[1:])
    assert back.y.tolist() == data.y[1:].tolist()


@pytest.mark.parametrize(
    ("groups", "message"),
    [([1, 2], "2 entries for 8 bags"), ("patient", "flat"), ([*"abcdefg", None], "Bag '7'")],
)
def test_faulty_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        relabelled((0, 1), groups=groups)


@pytest.mark.parametrize(("name", "given"), [("groups", None), ("p", "p")])
def test_a_column_of_groups_is_no_feature(file, name, given):
    frame = relabelled((0, 1), groups=np.arange(8) // 2).to_frame().rename(columns={"groups": name})
    for data in (from_frame(frame, groups=given), read(file(frame.to_csv()), groups=given)):
        assert (data.groups.tolist(), data.feature_names) == (list("00112233"), ["x1", "x2"])
    frame.loc[1, name] = 5
    with pytest.raises(ValueError, match=r"Bag '0' needs the same patient.*'0', '5'"):
        from_frame(frame, groups=name)


@pytest.mark.parametrize("name", ["donor", "Patient ID"])
def test_a_column_taken_for_the_groups_is_named_and_each_remedy_works(file, name):
    frame = TOY.to_frame()
    path = file(frame.assign(**{name: frame.bag.astype(int) // 2}).to_csv(index=False))
    with pytest.warns(UserWarning, match=f"Took '{name}' for the groups"):
        assert read(path).groups.tolist() == list("00112233")
    assert read(path, groups=name).feature_names == ["x1", "x2"]
    assert read(path, ignore=[name]).groups is None
    kept = read(path, features=["x1", name])
    assert (kept.feature_names, kept.groups) == (["x1", name], None)


def test_the_card_names_the_classes_and_the_ids_that_were_left_out():
    frame = relabelled(("healthy", "cancer")).to_frame()
    data = from_frame(frame.assign(nr=frame.index), positive="cancer")
    assert "as an id: &#x27;nr&#x27;" in data._repr_html_()
    card = data.subset(slice(4))._repr_html_()
    assert "positive</b> · label cancer (y = 1)" in card
    assert "negative</b> · label healthy (y = 0)" in card


@pytest.mark.parametrize(
    ("slides", "bag"), [(list("abcd"), "slide"), (list("abab"), ["patient", "slide"])]
)
def test_the_advice_keeps_a_patient_s_slides_apart(file, slides, bag):
    rows = (
        f"{p},{s},{int(p == 'q')},{i}.5"
        for i, (p, s) in enumerate(zip("ppqq", slides, strict=True))
    )
    path = file("patient,slide,label,x1\n" + "\n".join(rows))
    with pytest.raises(ValueError, match="could be the bag") as refusal:
        read(path)
    assert f"bag={bag!r} with groups='patient'" in str(refusal.value)
    assert read(path, bag=bag, groups="patient").groups.tolist() == list("ppqq")


def test_the_advice_sees_slide_numbers_restart_far_down_the_table(file):
    rows = (f"{p},{s},{int(p == 'q')},{i}.5" for p in "pq" for s in "ab" for i in range(150))
    with pytest.raises(ValueError, match=r"bag=\['patient', 'slide'\]"):
        read(file("patient,slide,label,x1\n" + "\n".join(rows)))


def test_a_data_file_with_its_label_elsewhere_keeps_every_feature(file):
    path = file("0.5,a,1,2.5,3.5\n0.7,a,1,1.5,4.5\n0.1,b,0,0.5,7.5\n", "bags.data")
    assert read(path, bag=1, label=2).bags[1].tolist() == [[0.1, 0.5, 7.5]]
    path = file("1,a,1,2.5,3.5\n2,a,1,1.5,4.5\n3,b,0,0.5,7.5\n", "bags.data")
    assert read(path, bag=1, label=2).bags[1].tolist() == [[0.5, 7.5]]
    path = file("0.5,ill,a,2.5\n0.7,ill,a,1.5\n0.1,well,b,7.5\n", "bags.data")
    assert read(path, bag=2, label=1, positive="ill").bags[1].tolist() == [[0.1, 7.5]]


def test_a_picture_or_a_saved_model_is_sent_to_its_own_reader(file):
    with pytest.raises(ValueError, match="image_bags"):
        read(file("any", "slide.png"))
    with pytest.raises(ValueError, match="load_model"):
        read(Path(__file__).parents[1] / "models" / "saved" / "MiFV.npz")


@pytest.mark.parametrize("other", ["Anna", "\uff41nna"])
def test_a_patient_spelt_in_two_ways_is_named(file, other):
    path = file(f"bag,patient,label,x1\na,anna,1,0.5\nb,{other},0,1.5\n")
    with pytest.warns(UserWarning, match=f"groups 'anna', '{other}' apart"):
        assert read(path, groups="patient").groups.tolist() == ["anna", other]
