"""A model that is fitted on a data set, saved, and used on new pictures and documents."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import milviz
from milviz import MILIS, AttentionMIL, MiFV, MiVF, MiVLAD, load_model, walkthroughs
from milviz.datasets import BagData, image_bags, text_bags, toy

pytestmark = pytest.mark.filterwarnings("error")
SAVED = Path(__file__).parent / "saved"
Y = ["healthy", "cancer"] * 4
PICTURES = np.random.default_rng(0).integers(100, size=(8, 16, 16, 3), dtype=np.uint8)
PICTURES[1::2, :8, :8] += 150
TRAIN = image_bags(PICTURES, Y, 8, "stain", positive="cancer")


def brightness(patches):
    return patches.mean(axis=(1, 2))


def test_a_data_set_brings_its_labels_and_its_positive_class(classifier, make_bags):
    bags, y = make_bags()
    data = BagData(bags, np.array(["b", "a"])[y], positive="a")
    scores = classifier.fit(data).decision_function(data)
    assert (classifier.positive_, classifier.positive) == ("a", None)
    assert classifier.score(data) == classifier.score(data.bags, data.y)
    classifier.set_params(positive="a").fit(data.bags, data.y)
    assert_array_equal(classifier.decision_function(data.bags), scores)


def test_new_pictures_need_no_labels_and_another_recipe_is_refused():
    model = MiFV(1).fit(TRAIN.subset(slice(6)))
    new = image_bags(PICTURES, like=model)
    assert model.predict(new).tolist() == Y
    for use in (model.score, MiFV().fit):
        with pytest.raises(ValueError, match="no labels"):
            use(new)
    for other in ({"patch": 4}, {"stride": 4}, {"features": "texture"}):
        with pytest.raises(ValueError, match=r"patch=8, stride=8.*like=model"):
            model.predict(image_bags(PICTURES, Y, **{"patch": 8, "features": "stain"} | other))
    with pytest.raises(ValueError, match="patch=8, not 32"):
        image_bags(PICTURES, patch=32, like=model)
    with pytest.raises(ValueError, match=r"model\.fit\(data\)"):
        image_bags(PICTURES, like=model.fit(TRAIN.bags, TRAIN.y))


def test_ready_cut_patches_of_another_size_are_refused():
    model = MiVLAD(1).fit(image_bags(PICTURES[:, None], Y, None, positive="cancer"))
    new = image_bags(PICTURES[:, None, :12, :12], like=model)
    with pytest.raises(ValueError, match=r"16 × 16.*12 × 12.*data\.bags"):
        model.predict(new)
    assert len(model.predict(new.bags)) == 8


def test_a_new_folder_is_labelled_only_by_the_model_s_classes(tmp_path):
    model = MiFV(1).fit(TRAIN)
    (folder := tmp_path / "healthy").mkdir()
    Image.fromarray(PICTURES[0]).save(folder / "a.png")
    assert image_bags(folder, like=model).y.tolist() == ["(no label)"]
    labelled = image_bags(tmp_path, like=model)
    assert (labelled.y.tolist(), labelled.positive) == (["healthy"], "cancer")
    folder.rename(tmp_path / "monday")
    with pytest.warns(UserWarning, match="Took no labels.*'monday'"):
        assert image_bags(tmp_path, like=model).y.tolist() == ["(no label)"]


def test_documents_are_cut_as_the_model_s_were(tmp_path):
    MiVLAD(1).fit(text_bags(["hot soup", "cold tea"], [0, 1], passage=1)).save(tmp_path / "m.npz")
    model = load_model(tmp_path / "m.npz")
    assert text_bags(["cold soup"], like=model).origins[0].passages == ("cold", "soup")
    with pytest.raises(ValueError, match="passage=1"):
        model.predict(text_bags(["cold soup"], [1]))


def test_one_s_own_function_is_asked_for_again(tmp_path):
    data = image_bags(PICTURES, Y, 8, lambda patches: brightness(patches), positive="cancer")
    assert_array_equal(pickle.loads(pickle.dumps(data)).bags, data.bags)
    model = MiVLAD(1).fit(image_bags(PICTURES, Y, 8, brightness, positive="cancer"))
    assert_array_equal(image_bags(PICTURES, like=model).bags, data.bags)
    model.save(tmp_path / "model.npz")
    model = load_model(tmp_path / "model.npz")
    with pytest.raises(ValueError, match="your function brightness again, as features="):
        image_bags(PICTURES, like=model)
    assert model.predict(image_bags(PICTURES, features=brightness, like=model)).tolist() == Y


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        MiVLAD(root=False, pca_energy=0.9, class_weight={1: 2.0}),
        MiFV(blocks=("mu",), standardize=False),
        MiVF(codebook=milviz.RepresentativeCodebook(3), random_state=1),
        MILIS(max_iter=2),
        AttentionMIL("max", n_steps=5, n_init=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_saved_model_gives_the_same_numbers(model, n_classes, make_bags, tmp_path):
    bags, y = make_bags(12, n_classes)
    model.set_params(positive=0 if n_classes == 2 else None).fit(bags, y).save(tmp_path / "m.npz")
    back = load_model(tmp_path / "m.npz")
    assert (repr(back), back.positive_) == (repr(model), model.positive_)
    assert_array_equal(back.decision_function(bags), model.decision_function(bags))
    assert_array_equal(*(np.concatenate(m.instance_scores(bags)) for m in (back, model)))
    assert {n for n in vars(model) if n.endswith("_")} <= set(vars(back))


def test_one_s_own_codebook_predicts_but_cannot_be_trained_again(tmp_path):
    model = MiVLAD(codebook=lambda bags, y, k, rng: bags[0][:k]).fit(TRAIN)
    model.save(tmp_path / "m.npz")
    back = load_model(tmp_path / "m.npz")
    assert_array_equal(back.decision_function(TRAIN), model.decision_function(TRAIN))
    with pytest.raises(ValueError, match=r"codebook.*set it again"):
        back.fit(TRAIN)
    assert back.set_params(codebook=model.codebook).fit(TRAIN).score(TRAIN) == model.score(TRAIN)


@pytest.mark.parametrize("name", ["MiVLAD", "MiFV", "MiVF", "MILIS", "AttentionMIL"])
def test_files_of_format_1_open_whole(name):
    model = load_model(SAVED / f"{name}.npz")
    expected = json.loads((SAVED / "decisions.json").read_text(encoding="utf-8"))[name]
    assert (type(model).__name__, model.positive_) == (name, "cancer")
    assert_allclose(model.decision_function(image_bags(PICTURES, like=model)), expected, atol=1e-4)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(file, **_):
        file.write(b"PK")
        raise OSError("No space left")

    (path := tmp_path / "m.npz").write_bytes(b"old")
    with pytest.raises(ValueError, match="Call fit"):
        MiFV().save(path)
    monkeypatch.setattr(np, "savez", disk_full)
    with pytest.raises(OSError, match="No space"):
        MiFV(1).fit(TRAIN).save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "m.npz"
    with np.load(SAVED / "MiFV.npz") as saved:
        arrays = dict(saved)
    for change, message in [
        ({"milviz_model": 2}, "newer milviz"),
        ({"weights": arrays["weights"][:, 3:]}, "damaged"),
        ({"about": np.array([print], dtype=object)}, "damaged"),
        ({"about": '{"model": "os.system"}'}, "damaged"),
    ]:
        np.savez(path, **arrays | change)
        with pytest.raises(ValueError, match=message):
            load_model(path)
    for content in (b"", pickle.dumps(MiFV()), (SAVED / "MiFV.npz").read_bytes()[:-40]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"m\.npz is damaged"):
            load_model(path)


def test_of_several_starts_the_lowest_objective_is_kept_and_drawn():
    data, rng = toy("needle", 12), np.random.default_rng(3)
    singles = [AttentionMIL(n_steps=20, n_init=1, random_state=rng).fit(data) for _ in range(4)]
    best = min(singles, key=lambda model: model.objective_)
    assert best is not singles[0]
    model = AttentionMIL(n_steps=20, n_init=4, random_state=3).fit(data)
    assert_array_equal(model.decision_function(data), best.decision_function(data))
    walk = walkthroughs.attention(data, n_steps=20, n_init=4, unseen=toy("needle", random_state=1))
    assert walk.model.n_init == 4
    assert_array_equal(walk.predictions, walk.model.predict(walk.unseen))


def test_a_walkthrough_refuses_unseen_pictures_that_were_cut_in_another_way():
    train, other = (image_bags(PICTURES, Y, patch, positive="cancer") for patch in (8, 4))
    with pytest.raises(ValueError, match=r"patch=8.*patch=4"):
        walkthroughs.vlad(train, unseen=other)
