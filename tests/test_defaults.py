"""What a data set knows reaches the result, through estimators, files, pictures and `compare`."""

import copy
import pickle
import tracemalloc
from itertools import permutations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import io, sparse
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import milviz
from milviz import MILIS, AttentionMIL, MiFV, MiVLAD, datasets, evaluation, explore, walkthroughs
from milviz.baselines import EMDD, MiSVM
from milviz.cli import main
from milviz.datasets import BagData, from_frame, read, toy
from tests.explore.student import Student

NAMES = ["size", "hue", "ratio", "depth"]
every_method = pytest.mark.parametrize("name", evaluation.METHODS)


def method(name):
    return evaluation.named_methods([name])[name].set_params(random_state=0)


def needles(y, size=6, d=4, seed=0, **facts):
    """The first instance of each positive bag is a witness."""
    rng = np.random.default_rng(seed)
    bags = [rng.normal(size=(size, d)) for _ in y]
    for bag, label in zip(bags, y, strict=True):
        bag[0, :2] += 6 * label
    return BagData(bags, y, feature_names=NAMES if d == 4 else None, **facts)


def reversed_columns(data):
    bags = [bag[:, ::-1] for bag in data.bags]
    return BagData(bags, data.y, feature_names=data.feature_names[::-1])


def patients(labels, n_slides=4):
    """Each patient has a look of their own, which says nothing about the label."""
    rng = np.random.default_rng(0)
    looks = np.repeat(3 * rng.normal(size=(len(labels), 10)), n_slides, axis=0)
    bags = [look + 0.3 * rng.normal(size=(4, 10)) for look in looks]
    groups = np.repeat([f"p{k}" for k in range(len(labels))], n_slides)
    return BagData(bags, np.repeat(labels, n_slides), groups=groups)


TRAIN, NEW = needles(np.arange(20) % 2), needles(np.arange(8) % 2, seed=1)


# Instance scores


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.5])
@pytest.mark.parametrize("name", ["miVLAD", "miFV", "miV&F", "MILIS"])
def test_many_witnesses_do_not_hide_each_other(name, rate):
    train, new = (
        toy("witness", 30, bag_size=40, witness_rate=rate, random_state=s) for s in (0, 1)
    )
    model, new = method(name).fit(train), new.subset(new.y == 1)
    pairs = zip(new.witnesses, model.instance_scores(new), strict=True)
    assert np.mean([truth[scores.argmax()] for truth, scores in pairs]) >= 0.85


def test_a_witness_that_occurs_twice_ranks_first():
    bag = NEW.bags[1][[0, 0, 1, 2, 3, 4, 5]]
    (scores,) = MILIS().fit(TRAIN).instance_scores([bag])
    assert scores[0] == scores[1] > scores[2:].max()


@every_method
def test_each_kind_of_score_is_its_definition(name):
    model, bag = method(name).fit(TRAIN), NEW.bags[1][:4]

    def score(rows):
        return model.decision_function([bag[sorted(rows)]])[0]

    alone, removal, shapley = (
        model.instance_scores([bag], how)[0] for how in ("alone", "removal", "shapley")
    )
    assert_allclose(alone, [score([row]) for row in range(4)], atol=1e-6)
    drops = [score(range(4)) - score({0, 1, 2, 3} - {row}) for row in range(4)]
    assert_allclose(removal, drops, atol=1e-6)
    gains, empty = np.zeros(4), score(range(4)) - shapley.sum()
    for order in permutations(range(4)):
        gains[list(order)] += np.diff([empty, *(score(order[:n]) for n in range(1, 5))]) / 24
    assert_allclose(shapley, gains, atol=1e-6)


@pytest.mark.parametrize("name", ["miVLAD", "miFV", "MILIS"])
def test_sampled_scores_depend_only_on_the_model_and_the_bag(name):
    model, (other, bag) = method(name).fit(TRAIN), needles([0, 1], size=40).bags
    (scores,) = model.instance_scores([bag])
    assert_allclose(model.instance_scores([other, bag[::-1]])[1][::-1], scores, atol=1e-9)


def test_shapley_values_add_up_to_the_score_less_the_bias():
    model, bags = method("miFV").fit(TRAIN), needles([0, 1], size=40).bags
    sums = [scores.sum() for scores in model.instance_scores(bags)]
    assert_allclose(sums, model.decision_function(bags) - model.intercept_, atol=1e-6)


# What a model learnt from


@every_method
def test_columns_are_matched_by_name(name):
    model = method(name).fit(TRAIN)
    assert_allclose(model.decision_function(reversed_columns(NEW)), model.decision_function(NEW))
    with pytest.raises(ValueError, match="'mass' where 'size' is expected"):
        model.predict(BagData(NEW.bags, NEW.y, feature_names=["mass", *NAMES[1:]]))
    assert_array_equal(model.predict(BagData(NEW.bags, NEW.y)), model.predict(NEW))


def test_names_travel_through_every_door(tmp_path):
    method("miFV").fit(TRAIN).save(tmp_path / "model.npz")
    explorer = explore.fisher(TRAIN)
    explorer.save(tmp_path / "scene.json")
    for model in (
        milviz.load_model(tmp_path / "model.npz"),
        walkthroughs.fisher(TRAIN).model,
        explorer.model,
        explore.load(tmp_path / "scene.json").model,
        *explore.compare(TRAIN).model.values(),
        GridSearchCV(MiFV(), {"C": [1, 2]}, cv=2).fit(TRAIN, TRAIN.y),
        make_pipeline(milviz.FisherEncoder(), LinearSVC()).fit(TRAIN, TRAIN.y),
    ):
        assert_allclose(
            model.decision_function(reversed_columns(NEW)), model.decision_function(NEW)
        )
        unlabelled = reversed_columns(NEW).to_frame().drop(columns="label")
        assert_array_equal(from_frame(unlabelled, like=model).bags, NEW.bags)
    assert_array_equal(
        walkthroughs.fisher(TRAIN, unseen=reversed_columns(NEW)).unseen.bags, NEW.bags
    )


def test_a_search_takes_groups_and_keeps_the_recipe():
    pictures, y = [origin.picture() for origin in datasets.smears(12).origins], np.arange(12) % 2
    data = datasets.image_bags(pictures, y, patch=64, groups=np.arange(12) // 2)
    search = GridSearchCV(MiVLAD(), {"C": [1, 2]}, cv=StratifiedGroupKFold(2))
    search.fit(data, data.y, groups=data.groups)
    for model in (search, walkthroughs.vlad(data).model, explore.vlad(data).model):
        assert_array_equal(datasets.image_bags(pictures, like=model).bags, data.bags)
        with pytest.raises(ValueError, match=r"patch=64.*patch=96"):
            model.predict(datasets.image_bags(pictures, y, patch=96))


def test_two_lambdas_are_told_apart_also_after_saving(tmp_path):
    texts, y = ["a b\n\nc", "a b c d\n\ne f"] * 2, [0, 1] * 2
    lengths, same, other = (
        lambda passages: [[len(text), 1] for text in passages],
        lambda passages: [[len(text), 1] for text in passages],
        lambda passages: [[len(text), 2] for text in passages],
    )
    MiVLAD().fit(datasets.text_bags(texts, y, embed=lengths)).save(tmp_path / "model.npz")
    model = milviz.load_model(tmp_path / "model.npz")
    assert model.predict(datasets.text_bags(texts, embed=same, like=model)).tolist() == y
    with pytest.raises(ValueError, match="another function"):
        model.predict(datasets.text_bags(texts, y, embed=other))


def write_unlabelled(path):
    frame, values = NEW.to_frame().drop(columns="label"), np.vstack(NEW.bags)
    ids = np.repeat(np.arange(len(NEW)), 6)
    if path.name == "header.csv":
        frame[frame.columns[::-1]].to_csv(path, index=False)
    elif path.name == "empty labels.csv":
        frame.assign(label="").to_csv(path, index=False)
    elif path.name == "bare.csv":
        frame.to_csv(path, index=False, header=False)
    elif path.name == "flat.arff":
        declared = "".join(f"@attribute {name} numeric\n" for name in ["bag", *NAMES])
        rows = frame.assign(label="?").to_csv(index=False, header=False)
        text = f"@relation r\n{declared}@attribute class {{0,1}}\n@data\n{rows}"
        path.write_text(text, encoding="utf-8")
    elif path.name == "rows.npz":
        np.savez(path, X=values, bag_ids=ids)
    elif path.name == "bags.npz":
        np.savez(path, *NEW.bags)
    elif path.name == "rows.mat":
        io.savemat(path, {"features": values, "bag_ids": ids})
    else:
        path.mkdir()
        for bag, rows in frame.groupby("bag"):
            rows[NAMES[::-1]].to_csv(path / f"{bag}.csv", index=False)


@pytest.mark.parametrize(
    "name",
    [
        "header.csv",
        "empty labels.csv",
        "bare.csv",
        "flat.arff",
        "rows.npz",
        "bags.npz",
        "rows.mat",
        "folder",
    ],
)
def test_new_bags_need_no_labels(name, tmp_path):
    model = method("miFV").fit(TRAIN)
    write_unlabelled(tmp_path / name)
    new = read(tmp_path / name, like=model)
    assert_allclose(model.decision_function(new), model.decision_function(NEW))
    with pytest.raises(ValueError, match="no labels"):
        model.score(new)
    for suffix in ("csv", "npz"):
        new.save(tmp_path / f"again.{suffix}")
        assert_array_equal(read(tmp_path / f"again.{suffix}", like=model).bags, new.bags)


@pytest.mark.parametrize("name", ["vlad", "fisher", "milis", "attention", "misvm", "migraph"])
def test_unseen_bags_without_labels_get_predictions_and_no_accuracy(name):
    walk = getattr(walkthroughs, name)(TRAIN, unseen=NEW.bags)
    assert walk.accuracy is None
    assert_array_equal(walk.predictions, walk.model.predict(NEW))
    assert all(frame.caption for frame in walk.frames)


def test_score_refuses_labels_that_the_model_never_saw():
    with pytest.raises(ValueError, match=r"label 2, but the training labels are \[0, 1\]"):
        MiVLAD().fit(TRAIN).score(NEW.bags, NEW.y + 1)


@pytest.mark.parametrize("sick", [1, 2])
@pytest.mark.parametrize(("kind", "name"), [(EMDD, "emdd"), (MiSVM, "misvm")])
def test_a_one_sided_method_finds_the_positive_class(kind, name, sick):
    plain, new = toy("witness", 20, bag_size=6), toy("witness", 20, bag_size=6, random_state=5)
    data, new = (BagData(d.bags, np.where(d.y, sick, 3 - sick)) for d in (plain, new))
    for model in (
        kind(random_state=0).fit(data.subset(slice(None))),
        getattr(walkthroughs, name)(data).model,
        getattr(explore, name)(data).model,
    ):
        assert model.positive_ == sick
        assert model.score(new) >= 0.9
    results = evaluation.compare(data, kind(), n_folds=2, progress=False)
    assert results.accuracy.mean() >= 0.9


# Accuracies in pictures


def test_no_door_splits_a_patient():
    data = patients(np.arange(30) % 2)
    student = Student(explore.compare(data, methods=["miVLAD", "miFV"]))
    student.session.turn("tab", "Accuracy map")
    assert np.median([int(text[:-1]) for text in student.frame.panels[1].layers[1].text]) < 75
    walk = explore.fisher(data).walkthrough
    assert not set(walk.train.groups) & set(walk.unseen.groups)
    assert evaluation.compare(data, "miFV", n_folds=3, progress=False).accuracy.mean() < 0.75


@pytest.mark.parametrize("labels", [[1, 0, 1, 0], [0, 0, 0, 0, 0, 0, 0, 1, 1], [1, 1, 1, 0, 0, 0]])
def test_held_out_patients_have_both_classes(labels):
    walk = walkthroughs.vlad(patients(labels))
    assert set(walk.train.y) == set(walk.unseen.y) == {0, 1}
    assert not set(walk.train.groups) & set(walk.unseen.groups)


def test_with_one_sick_patient_there_is_no_accuracy():
    data = patients([1, 0, 0, 0, 0])
    walk = walkthroughs.vlad(data)
    assert walk.accuracy is explore.vlad(data).accuracy is None
    assert "one group holds a whole class" in walk.frames[0].note


def test_a_sample_has_whole_bags_and_keeps_a_rare_class():
    walk = walkthroughs.migraph(needles(1 * (np.arange(900) % 100 == 0), size=3), unseen=NEW)
    assert len(walk.train) < 400
    assert (walk.train.y.sum(), {len(bag) for bag in walk.train.bags}) == (9, {3})


def test_large_bags_run_whole_or_are_refused():
    data = needles(np.arange(14) % 2, size=2000)
    with pytest.raises(ValueError, match="Use vlad, fisher or attention"):
        walkthroughs.milis(data)
    assert_array_equal(walkthroughs.fisher(data, unseen=NEW).train.bags, data.bags)


# Defaults


@pytest.mark.parametrize("is_unit", [False, True])
def test_only_instances_of_unit_length_are_not_standardised(is_unit):
    bags = [bag / np.linalg.norm(bag, axis=1, keepdims=True) ** is_unit for bag in TRAIN.bags]
    expected = MiFV(standardize=not is_unit, random_state=0).fit(bags, TRAIN.y)
    walk = walkthroughs.fisher((bags, TRAIN.y), unseen=NEW.bags)
    for model in (MiFV(random_state=0).fit(bags, TRAIN.y), walk.model):
        assert_allclose(model.decision_function(bags), expected.decision_function(bags), atol=1e-6)


@pytest.mark.parametrize("seed", [2, 6, 15, 16])  # those of 20 whose first start fails
def test_attention_starts_again_after_a_failure(seed):
    rare = {"bag_size": 50, "witness_rate": 0.02, "n_noise": 5}
    train, new = (toy("witness", 60, random_state=s, **rare) for s in (seed, 99))
    assert AttentionMIL(n_init=1, random_state=seed).fit(train).score(new) < 0.7
    assert AttentionMIL(random_state=seed).fit(train).score(new) > 0.9


def test_attention_starts_once_where_that_works():
    auto, once = np.random.default_rng(0), np.random.default_rng(0)
    AttentionMIL(random_state=auto).fit(toy("witness"))
    AttentionMIL(n_init=1, random_state=once).fit(toy("witness"))
    assert auto.random() == once.random()


@pytest.mark.parametrize("gap", [None, np.nan, "", pd.NA])
@pytest.mark.parametrize("kinds", [(1, 0), ("tumour", "fat")])
def test_a_missing_instance_label_is_no_witness(kinds, gap, tmp_path):
    labels = [[kinds[1 - y], gap if y else kinds[1], *[kinds[1]] * 4] for y in TRAIN.y]
    labels = [np.array(bag, dtype=object) for bag in labels]
    data = BagData(TRAIN.bags, TRAIN.y, instance_y=labels)
    data.save(tmp_path / "a.csv"), data.save(tmp_path / "a.npz")
    explore.bags(data).save(tmp_path / "a.json")
    for same in (
        data,
        from_frame(data.to_frame()),
        read(tmp_path / "a.csv"),
        read(tmp_path / "a.npz"),
        explore.load(tmp_path / "a.json").data,
    ):
        assert_array_equal(same.witnesses, np.outer(TRAIN.y, np.arange(6) == 0))


def test_between_several_kinds_the_witness_must_be_named(tmp_path):
    species = [[9, 7, 1, 2, 1, 2] if y else [1, 2] * 3 for y in TRAIN.y]
    assert BagData(TRAIN.bags, TRAIN.y, instance_y=species).witnesses is None
    data = BagData(TRAIN.bags, TRAIN.y, instance_y=species, witness=9)
    data.save(tmp_path / "a.csv"), data.save(tmp_path / "a.npz")
    for same in (
        data.subset(slice(None)),
        data.project(),
        from_frame(data.to_frame(), witness=9),
        read(tmp_path / "a.csv"),
        read(tmp_path / "a.npz"),
        explore.bags(data).data,
    ):
        assert_array_equal(same.witnesses, np.outer(TRAIN.y, np.arange(6) == 0))


def test_drawing_keeps_instance_labels_that_name_no_witness():
    plain = toy("witness", 12, bag_size=6)
    species = [[9, 7, 1, 2, 1, 2] if y else [1, 2] * 3 for y in plain.y]
    student = Student(explore.vlad(BagData(plain.bags, plain.y, instance_y=species), frame="bags"))
    student.take("positive")
    student.act("click", (0, 3))
    *old, drawn = student.explorer.data.instance_y
    assert_array_equal(old, species)
    assert_array_equal(drawn, [np.nan])


def test_the_command_leaves_out_row_numbers_and_its_remedy_keeps_them(tmp_path, capsys):
    noise = needles(np.zeros(40, int)).to_frame()
    table = noise.assign(label=np.arange(240) // 120, line=np.arange(240))
    table.to_csv(tmp_path / "a.csv", index=False)

    def accuracy(*more):
        options = ["--methods", "Simple-MI", "--folds", "4", "--quiet", "--out", str(tmp_path)]
        main(["benchmark", str(tmp_path / "a.csv"), *options, *more])
        return pd.read_csv(tmp_path / "folds.csv").accuracy.mean()

    assert accuracy() < 0.75
    assert "--features all" in capsys.readouterr().err
    assert accuracy("--features", "all") > 0.85


# Memory and files


@every_method
def test_wide_sparse_bags_are_refused_before_memory_is_taken(name):
    bags = [sparse.eye(10, 100_000, bag, format="csr") for bag in range(100)]
    model = method(name).set_params(max_memory_gb=0.1)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"max_memory_gb=0\.1"):
            model.fit(bags, np.arange(100) % 2)
        assert tracemalloc.get_traced_memory()[1] < 1e8
    finally:
        tracemalloc.stop()


def test_a_picture_refuses_sparse_bags_that_it_cannot_hold():
    bags = [sparse.eye(10, 200_000, bag, format="csr") for bag in range(100)]
    with pytest.raises(ValueError, match="Pass the bags to MiVLAD or MiFV"):
        walkthroughs.vlad((bags, np.arange(100) % 2))


class Careful(AttentionMIL):
    n_init = 8


def test_a_copy_of_a_subclass_keeps_its_parameters():
    model = Careful(n_init=1)
    assert copy.deepcopy(model).n_init == pickle.loads(pickle.dumps(model)).n_init == 1


def test_a_control_character_in_a_name_does_not_break_an_svg(tmp_path):
    data = BagData(toy().bags, toy().y, feature_names=["wide\x0b", "high\x01"])
    walkthroughs.vlad(data).save(tmp_path / "a.svg", frame="bags")
    assert "wide" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
