"""Users' own parts: the examples in docs/extending.md, and what a wrong part is told."""

import json
import re
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN, KMeans, MiniBatchKMeans
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from milviz import MILIS, MiVLAD, MultiView, VLADEncoder, course, evaluation, explore, walkthroughs
from milviz.datasets import toy
from milviz.walkthroughs import Frame, Panel, Points, Segments, Texts, Walkthrough
from tests.explore.student import Student
from tests.marks import layer, packed

PAGE = (Path(__file__).parents[1] / "docs/extending.md").read_text(encoding="utf-8")
QUIZ = """[[quiz]]
ask = "A bag is negative. How many witnesses does it hold?"
options = [{ right = "None", why = "One is enough." }, { wrong = "Some", why = "No vote." }]
"""
DATA = toy("witness", 12)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("extending")):
        exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", PAGE)), names := {})
    return SimpleNamespace(**names)


class Highest:
    """An estimator that owes nothing to scikit-learn."""

    def fit(self, bags, y):
        self.labels = np.unique(y)

    def predict(self, bags):
        return self.labels[[int(bag[:, 1].max() > 2.5) for bag in bags]]


def test_every_example_gives_what_it_should(page, tmp_path):
    for results in (page.codebooks, page.encoders, page.starts):
        assert set(results.error) == {""}
    assert page.encoders.accuracy.mean() > 0.9 < page.starts.accuracy.mean()
    assert list(page.side_by_side.model) == ["mine", "miFV"]
    assert (len(page.corners.unseen), page.seeds.shape) == (100, (3, 2))
    assert page.seeds.miFV[0] == page.corners.accuracy > 0.85
    assert len({(f.panels[0].x, f.panels[0].y) for f in page.descent.frames}) == 1
    for name in ("a.html", "a.png"):
        assert page.descent.save(tmp_path / name).stat().st_size > 10_000


@pytest.mark.parametrize("kind", ["rule", "clusterer"])
def test_a_codebook_is_watched_dragged_and_saved_and_never_called_k_means(page, kind, tmp_path):
    codebook = page.some_negatives if kind == "rule" else MiniBatchKMeans(3)
    student = Student(explore.vlad(DATA, n_clusters=3, codebook=codebook, frame="codebook"))
    explorer, model = (
        student.explorer,
        MiVLAD(3, codebook=codebook, standardize=False, random_state=0),
    )
    assert "k-means" not in packed(explorer.walkthrough.frames) + str(student.received)
    assert_array_equal(explorer.state, model.fit(DATA.bags, DATA.y).encoder_.centroids_)
    student.turn("K", 4)
    chosen = explorer.state
    assert len(chosen) == 4
    opened = Student(explore.load(explorer.save(tmp_path / "a.json")))
    assert packed([opened.frame]) == packed([student.frame])
    student.drag("centroid", 0, (0, 1))
    assert_allclose(explorer.model.encoder_.centroids_[0], (0, 1), atol=0.03)
    assert "k-means" not in packed(explorer.walkthrough.frames)
    student.press("Resume the fit")
    assert_array_equal(explorer.state, chosen)


def test_a_rule_for_prototypes_outlasts_edits_and_is_saved_as_positions(page, tmp_path):
    student = Student(explore.milis(DATA, start=page.highest, frame="prototypes"))
    explorer = student.explorer
    assert "density" not in packed(explorer.walkthrough.frames)
    student.act("click", handle="instance", key=3)
    student.turn("scene", "ring")
    student.press("delete")
    first = explorer.walkthrough.frames.states[0].tolist()
    assert first == page.highest(explorer.data.bags, None)
    saved = json.loads(explorer.save(tmp_path / "a.json").read_text(encoding="utf-8"))
    assert saved["settings"]["start"] == first


def test_the_model_keeps_the_picture_s_parts_even_if_they_cannot_be_repeated():
    rng = np.random.default_rng(0)

    class Random:
        def fit(self, bags, y):
            self.directions = next(draws)

        def transform(self, bags):
            return [bag.max(axis=0) @ self.directions for bag in bags]

    draws = iter(rng.normal(size=(2, 2, 3)))
    for walk in (
        walkthroughs.vlad(DATA, codebook=lambda *_: rng.normal(size=(2, 2))),
        walkthroughs.milis(DATA, max_iter=0, start=lambda *_: rng.integers(12, size=12)),
        walkthroughs.encoder(DATA, Random()),
    ):
        drawn = layer(walk.frames[walk.frames.names.index("boundary")], "space/bags").xy[:, 0]
        assert_allclose(drawn, walk.model.decision_function(DATA.bags), atol=1e-9)


def test_any_estimator_is_compared_under_its_name_as_text(tmp_path):
    name = r"<b>$\mine{"
    pipeline = make_pipeline(VLADEncoder(), LogisticRegression())
    student = Student(explore.compare(DATA, methods={name: Highest(), "pipeline": pipeline}))
    unseen = student.explorer.walkthrough.unseen
    right = [np.sum(m.predict(unseen.bags) == unseen.y) for m in student.explorer.model.values()]
    assert layer(student.frame, "accuracy/bars").to[:, 0].tolist() == right
    assert name not in student.frame.formula
    student.turn("methods", ["miFV"])
    student.turn("methods", [name, "miFV"])
    with pytest.warns(UserWarning, match="holds no code"):
        path = student.explorer.save(tmp_path / "a.json")
    assert list(explore.load(path).model) == ["miFV"]
    assert course.over_seeds("witness", {"mine": Highest()}, n_seeds=1).mine[0] > 0.95
    assert evaluation.compare(DATA, Highest(), n_folds=2, progress=False).accuracy.mean() == 1


def test_a_scene_of_ones_own_is_redrawn_by_seed_and_saved_as_bags(page, tmp_path):
    student = Student(explore.vlad(toy(page.corner)))
    student.turn("seed", 3)
    assert_array_equal(student.explorer.data.bags, toy(page.corner, random_state=3).bags)
    assert not student.find("noise")["options"]
    opened = Student(explore.load(student.explorer.save(tmp_path / "a.json")))
    assert packed([opened.frame]) == packed([student.frame])
    student.turn("scene", "ring")
    assert student.explorer.data.name == "ring"


def test_an_edited_rule_is_not_answered_from_a_checkpoint(page, tmp_path):
    options = {"n_folds": 2, "progress": False, "checkpoint": tmp_path / "folds"}
    for _ in range(2):
        evaluation.compare(DATA, MILIS(start=first_of_each), **options)
    assert (tmp_path / "folds").read_text(encoding="utf-8").count("accuracy") == 4


def first_of_each(bags, y):
    return [0] * len(bags)


@pytest.mark.parametrize(
    ("solution", "wrong"),
    [
        (lambda n: "a" * n, lambda n: "a"),
        (lambda n: {"size": n / 3}, lambda n: {"size": n}),
        (lambda n: (np.ones(n), n), lambda n: (np.ones(n), 0)),
        (lambda n: {n, 1}, lambda n: {n}),
    ],
)
def test_an_exercise_may_return_other_things_than_arrays(solution, wrong):
    exercise = course.Exercise(solution, [2, 3])
    assert course.check(solution, exercise)
    assert not course.check(wrong, exercise)
    assert not course.check(lambda n: None, exercise)


def fit(model):
    return lambda: model.fit(DATA.bags, DATA.y)


def walk(*layers, **frame):
    return lambda: Walkthrough("", [Frame("", **{"panels": [Panel("", layers)]} | frame)])


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (
            fit(MiVLAD(3, codebook=lambda *_: np.ones((2, 3)))),
            r"shape \(3, 2\); got shape \(2, 3\)",
        ),
        (fit(MiVLAD(codebook=lambda *_: None)), "must return centroids.*got None"),
        (fit(MiVLAD(1, codebook=lambda *_: [[np.nan, 0]])), "NaN"),
        (fit(MiVLAD(codebook=lambda bags: bags)), r"must take \(bags, y, n_clusters, rng\)"),
        (fit(MiVLAD(codebook=DBSCAN())), "must have cluster_centers_"),
        (fit(MiVLAD(codebook=KMeans)), r"such as MiniBatchKMeans\(3\)"),
        (
            fit(MILIS(start=lambda bags, y: [bag[0] for bag in bags])),
            "must return 12 whole numbers",
        ),
        (fit(MILIS(start=lambda bags, y: [12] * 12)), "instance 12 of bag 0"),
        (fit(MILIS(start=lambda bags: 0)), r"must take \(bags, y\)"),
        (fit(MultiView(lambda bag: bag)), r"must return a vector.*got shape \(12, 2\)"),
        (fit(MultiView(lambda bag: bag[bag[:, 1] > 0, 0])), r"same shape.*bag \d"),
        (lambda: explore.vlad(codebook=lambda *_: 3), "must return centroids"),
        (lambda: explore.compare(methods={"mine": 3}), "fit and predict"),
        (lambda: toy(lambda positive, rng: rng.normal(size=5)), "must return one bag"),
        (lambda: toy(lambda positive, rng: (np.ones((3, 2)), [1])), "for each instance"),
        (lambda: toy(lambda rng: None), r"must take \(positive, rng\)"),
        (lambda: toy(lambda *_: [[1, 2]], noise=2), "apply to named scenes"),
        (lambda: course.Exercise(len, []), "cases must list"),
        (lambda: course.Exercise(len, ["a"], mistakes=[len]), "mistakes must map"),
        (lambda: course.check(len, course.Exercise(len, [(1, 2)])), "TypeError.*case 0"),
        (lambda: Walkthrough("", ["a caption"]), "Frame 0: it must be a Frame"),
        (walk(panels=[]), "number of panels"),
        (walk(formula="x^"), "not valid TeX"),
        (walk(np.ones((3, 2))), r"Points\(name, xy\)"),
        (walk(Points("a", np.ones((3, 3)))), r"xy of 'a'.*\(n, 2\)"),
        (walk(Points("a", [1, 2], colour="red")), "colour of 'a' must be one of"),
        (walk(Segments("a", np.ones((3, 2)), np.ones((2, 2)))), "to of 'a'"),
        (walk(Texts("a", np.ones((3, 2)), ["x", "y"])), "one for each mark"),
    ],
)
def test_a_wrong_part_is_told_what_was_expected(call, said):
    with pytest.raises(ValueError, match=said):
        call()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[[quiz]]", "[[quiz]", "must be TOML"),
        ("[[quiz]]", "[quiz]", r"under a line \[\[quiz\]\]"),
        ("wrong", "right", "question 1 .* exactly one is right"),
        ("why", "because", "question 1 .* why"),
        (QUIZ, 2 * f'{QUIZ}id = "a"\n', "question 2 .* 'a' is taken"),
    ],
)
def test_a_faulty_quiz_is_named(old, new, said, tmp_path):
    (tmp_path / "mine.toml").write_text(QUIZ.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=f"mine.toml.*{said}"):
        course.quiz(tmp_path / "mine.toml")


def test_words_in_a_formula_stay_text():
    assert "<img" not in packed(walk(formula=r"\text{<img src=x>}")().frames)


def test_a_scene_may_fill_the_same_arrays_again():
    bag, is_witness = np.empty((3, 2)), np.zeros(3, int)

    def make(positive, rng):
        bag[:], is_witness[0] = rng.normal(size=(3, 2)), positive
        return bag, is_witness

    data = toy(make, 4)
    assert len(np.unique(data.bags)) == 24
    assert [truth[0] for truth in data.instance_y] == [0, 1, 0, 1]
