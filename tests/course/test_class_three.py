"""What lessons 12 and 13 claim about pictures and real smears, beyond their guided tasks."""

from functools import cache

import nbformat
import numpy as np
import pytest

from milviz import AttentionMIL, MiFV, datasets
from tests.datasets.samples import SHARED, needs_shared
from tests.explore.student import Student
from tests.marks import frame_named, layer
from tools.build_notebooks import NOTEBOOKS


@cache
def lesson(number):
    (path,) = NOTEBOOKS.glob(f"{number}_*.ipynb")
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    exec(code[0], names := {})
    return code, names


def shown(number, words):
    """What the one cell with these words displays, after those run by earlier calls."""
    code, names = lesson(number)
    (cell,) = (cell for cell in code if words in cell)
    before, _, last = cell.rpartition("\n")
    exec(before, names)
    return eval(last, names)


def hit_rate(model, data):
    pairs = zip(model.instance_scores(data.bags), data.witnesses, strict=True)
    return np.mean([truth[scores.argmax()] for scores, truth in pairs if truth.any()])


def test_12_platelets_land_on_top_and_hardly_move_a_mean():
    walk = shown(12, "walkthroughs.bags")
    assert walk.frames.names[2] == "fly"
    points, truth = np.vstack(walk.train.bags), np.concatenate(walk.train.witnesses)
    assert truth[points[:, 1] > 15].all()
    assert 1 <= truth.sum() / walk.train.y.sum() <= 2
    assert walk.accuracy < 0.65


def test_12_platelets_get_a_centroid_only_at_four():
    student = Student(shown(12, "explore.kmeans"))
    for K in (2, 3, 4):
        student.turn("K", K)
        assert student.frame.name == "nearest-patches"
        assert np.sum(layer(student.frame, "plane/centres").xy[:, 1] > 15) == (K == 4)
    dots = layer(student.frame, "plane/pool")
    highest = dots.xy[:, 1].argmax()
    assert np.concatenate(student.explorer.data.witnesses)[dots.key[highest]]
    assert dots.tip.picture[highest]


def test_12_milis_takes_mostly_platelets_from_positive_bags():
    walk = shown(12, "walkthroughs.milis")
    chosen = layer(frame_named(walk, "prototype-patches"), "gallery/group-0").key
    assert np.concatenate(walk.train.witnesses)[chosen].mean() > 0.5


def test_12_heat_maps_point_to_platelets_to_ink_and_to_the_known_word():
    code, names = lesson(12)
    exec(next(cell for cell in code if "set_params" in cell), names)
    assert (
        len(shown(12, "evidence(test, models").layout.shapes) == 4
    )  # even the negative one has a frame
    assert [frame.y0 for frame in shown(12, "cheat").layout.shapes[:3]] == [0, 0, 0]
    notes = [note.text for note in shown(12, "gripes").layout.annotations]
    assert [note[-1] for note in notes if "predicted" in note] == ["✓", "✗"]
    assert (
        max(note for note in notes if note[0] == "+")
        == notes[notes.index("The coffee was cold.") - 1]
    )


@pytest.mark.parametrize("cell", ["walkthroughs.attention(toy", "walkthroughs.attention(train"])
@pytest.mark.slow
def test_13_the_centre_slides_to_the_witnesses(cell):
    walk = shown(13, cell)
    start, end = (frame_named(walk, name) for name in ("step-0", "result"))
    bag = layer(end, "plane/spotlight")
    goal = bag.xy[np.concatenate(walk.train.witnesses)[bag.key]].mean(axis=0)
    before, after = (np.linalg.norm(layer(f, "plane/centre").xy - goal) for f in (start, end))
    assert after < before / 3
    assert walk.accuracy > 0.9


def test_13_the_weights_of_a_negative_bag_add_up_to_one():
    student = Student(shown(13, "explore.attention"))
    student.turn("bag", 0)
    assert layer(student.frame, "weights/bars").to[:, 0].sum() == pytest.approx(1)


@needs_shared
@pytest.mark.slow
def test_real_smears_are_harder_and_attention_drops_less(monkeypatch):
    monkeypatch.setenv("MILVIZ_DATA", str(SHARED / "benchmarks"))
    real, drawn = datasets.load("platelets"), lesson(12)[1]["train"]
    train, test = real.subset(slice(0, None, 2)), real.subset(slice(1, None, 2))
    stranger = MiFV(random_state=0).fit(drawn.bags, drawn.y)
    assert stranger.predict(test.bags).mean() > 0.95
    assert stranger.score(test.bags, test.y) < 0.55 < 0.75 < hit_rate(stranger, test)
    fisher, attention = (
        new(random_state=0).fit(train.bags, train.y) for new in (MiFV, AttentionMIL)
    )
    assert (
        0.75 < fisher.score(test.bags, test.y) < 0.88 <= attention.score(test.bags, test.y) < 0.95
    )
    assert hit_rate(attention, test) >= 0.9


def test_12_a_mistyped_folder_is_refused_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, names = lesson(12)
    cell = next(cell for cell in code if "your own folder" in cell)
    with pytest.raises(ValueError, match=r"folder that exists.*my_picturs"):
        exec(cell.replace("example_pictures", "my_picturs"), dict(names))
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_12_a_hopeless_folder_looks_hopeless(capsys):
    noise = np.random.default_rng(0).integers(256, size=(36, 64, 64, 3), dtype=np.uint8)
    names = lesson(12)[1]
    names |= {"mine": datasets.image_bags(noise, np.arange(36) // 18)}
    assert "commonest class" in shown(12, "charts.scores").layout.yaxis.ticktext
    assert "guessing" in shown(12, "held_back").layout.title.subtitle.text
    assert "do not trust" in capsys.readouterr().out
