"""Each numbered task of the lessons, and each click of docs/teaching.md, in its order.

The pictures are made by the lessons' own cells, and read only through what is on show.
"""

import re

import nbformat
import numpy as np
import pytest

from milviz import explore
from tests.explore.student import Student
from tests.marks import as_numbers, frame_named, layer
from tools.build_notebooks import NOTEBOOKS


def shown(lesson, package, nth):
    """What the lesson's nth cell that ends in a call of this package displays."""
    (path,) = NOTEBOOKS.glob(f"{lesson:02}_*.ipynb")
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    names = {}
    for cell in code:
        if cell is code[0] or cell.startswith(
            ("def my_", "musk = ", 'data = toy("witness")\nprint')
        ):
            exec(cell, names)
    cell = [cell for cell in code if cell.splitlines()[-1].startswith(package)][nth]
    before, _, call = cell.rpartition("\n")
    exec(before, names)
    return eval(call, names)


def explorer(lesson, nth=0):
    return Student(shown(lesson, "explore.", nth))


def walkthrough(lesson, nth=0):
    return shown(lesson, "walkthroughs.", nth)


def on_show(student, path, column="xy"):
    return np.asarray(getattr(layer(student.frame, path), column))


def bars(frame):
    return layer(frame, "vector/bars").to[:, 0]


def curve(student):
    """The number above the curve: J, L or Q."""
    return float(on_show(student, "history/value", "text").item()[4:].replace("−", "-"))


def witnesses_chosen(frame):
    return int(re.search(r"a witness in (\d+)", frame.formula)[1])


def top_edge(student):
    return student.frame.panels[0].y.stop


def test_00_the_arrows_and_bars_follow_a_numbered_mark():
    student = explorer(0)
    before = bars(student.frame)
    student.drag("centroid", 0, (-2, 1))
    assert on_show(student, "plane/sums")[0] == pytest.approx((-2, 1), abs=0.03)
    assert abs(bars(student.frame) - before).max() > 2


def test_01_a_mean_forgets():
    assert walkthrough(1).frames.names[2:4] == ("bags", "truth")
    student = explorer(1)

    def gap():
        means = on_show(student, "space/bags")
        return means[1::2, 1].mean() - means[0::2, 1].mean()

    first_gap, first_accuracy = gap(), student.accuracy
    student.turn("witness rate", student.find("witness rate")["options"][0][0])
    assert gap() < 0.65 * first_gap
    student.press("Reset")
    student.turn("noise", 3.0)
    assert student.accuracy < first_accuracy - 10
    student.press("Reset")
    student.turn("scene", "between")
    assert student.frame.name == "boundary"
    assert student.accuracy < 60


def test_02_where_k_means_ends():
    student = explorer(2)
    best, top = curve(student), on_show(student, "plane/centres")[:, 1].argmax()
    student.drag("centroid", top, (1, 3))
    assert curve(student) > best
    student.drag("centroid", top, (-2.5, 0))
    student.press("Resume the fit")
    assert (student.frame.name, curve(student)) == ("codebook", best)

    student.press("Reset")
    ends = []
    for start, _ in student.find("start")["options"]:
        student.turn("start", start)
        assert student.frame.name == "codebook"
        ends.append(curve(student))
    assert ends[1] > 2 * best  # the plan's "random 1"
    assert np.median(ends) == best

    student.press("Reset")
    by_k = [best]
    for k in range(4, 9):
        student.turn("K", k)
        by_k.append(curve(student))
    assert np.all(np.diff(by_k) < 0)


def test_03_the_price_of_falling_short():
    student = explorer(3)

    def gaps():
        ends = (on_show(student, "space/shortfalls", end) for end in ("xy", "to"))
        return abs(np.subtract(*ends)[:, 0])

    student.turn("C", 0.01)
    assert len(gaps()) == 40
    assert "the 40 falling short" in student.frame.caption
    assert gaps().max() < 1  # all are on the right side, and still pay
    student.turn("C", 100.0)
    assert 0 < len(gaps()) < 10
    assert gaps().max() < 0.01
    student.go_to("prediction")
    assert "which is right" in student.frame.caption


def test_03_taking_the_vector_apart():
    student = explorer(3, 1)
    xy, keys = on_show(student, "plane/spotlight"), on_show(student, "plane/spotlight", "key")
    sides = []
    for x in (-0.2, 0.2):
        student.act("drag", (x, 0), "instance", keys[0])
        sides.append(bars(student.frame))
    student.act("drop", (0.2, 0), "instance", keys[0])
    assert abs(np.subtract(*sides))[[0, 2]].min() > 2

    student.press("Reset")
    wary = 0.85 * top_edge(student)  # a hand stops short of the edge, even if the view widens
    for key, (x, _) in zip(keys[xy[:, 0] < 0], xy[xy[:, 0] < 0], strict=True):
        student.drag("instance", key, (x, wary))
    assert bars(student.frame)[1] > 3 * abs(np.delete(bars(student.frame), 1)).max()
    assert on_show(student, "plane/sums", "to")[0, 1] < top_edge(student)
    student.go_to("root")
    assert bars(student.frame)[1] < 2 * abs(np.delete(bars(student.frame), 1)).max()

    student.press("Reset")
    student.turn("K", 1)
    to_the_mean = xy.mean(axis=0) - on_show(student, "plane/centres")[0]
    assert bars(student.frame) == pytest.approx(12 * to_the_mean)
    assert student.accuracy == 66


def test_05_gaussians_pull_apart_and_on_the_ring_the_curve_pauses():
    first, *_, (weights, means, variances) = filter(None, walkthrough(5).frames.states)
    assert abs(np.array(first.means)).max() <= 0.5
    assert means == pytest.approx(np.array([[-2, 0], [0, 3.5], [2, 0]]), abs=0.15)
    assert weights[1] == pytest.approx(1 / 12, abs=0.002)
    assert variances[1].max() < variances[[0, 2]].min() / 2
    gains = np.diff(layer(frame_named(walkthrough(5, 1), "mixture"), "history/past").xy[:, 1])
    assert gains[1:4].min() < gains[4:].max() / 2


def test_05_beating_em_by_hand():
    student = explorer(5)
    best = curve(student)
    for handle, shift in [("mean", [0.2, 0]), ("width", [-0.3, 0]), ("height", [0, 0.3])]:
        path = "plane/centres" if handle == "mean" else f"plane/{handle}"
        student.drag(handle, 0, on_show(student, path)[0] + shift)
        assert curve(student) < best + 0.01

    student.press("Reset")
    top = np.array([0, 3.5])
    for handle, to in [("mean", top), ("width", top + [0.3, 0]), ("height", top + [0, 0.3])]:  # noqa: RUF005
        student.drag(handle, 1, to)
    student.press("Resume the fit")
    assert student.frame.name == "mixture"
    assert curve(student) < best - 0.05

    student.turn("scene", "spread")
    assert abs(on_show(student, "plane/centres")).max() < 0.4
    narrow, wide = np.sort(on_show(student, "plane/gaussians", "radii"), axis=0)
    assert np.all(wide > 1.5 * narrow)


def test_05_ellipses_make_a_staircase():
    student = explorer(5, 1)
    assert len(on_show(student, "plane/gaussians")) == 1
    student.turn("K", 4)
    assert np.corrcoef(on_show(student, "plane/gaussians").T)[0, 1] > 0.98


def test_06_the_ghosts_come_before_the_bars_and_foretell_them():
    walk = walkthrough(6)
    asking = walk.frames[walk.frames.phases.index("Encode")]
    assert not bars(asking).any()
    ghosts, gaussians = layer(asking, "plane/ghosts"), layer(asking, "plane/gaussians")
    told = bars(frame_named(walk, "pull-sigma")).reshape(2, 5)
    assert np.array_equal(ghosts.xy > gaussians.xy, told[:, 1:3] > 0)
    assert np.array_equal(ghosts.radii > gaussians.radii, told[:, 3:] > 0)
    assert list(layer(asking, "plane/weights").text) == ["lighter", "heavier"]
    assert np.all(told[1, [0, 2, 4]] > 0)
    assert np.all(bars(frame_named(walk, "other-bag"))[[7, 9]] < 0)


def test_06_the_weight_bar():
    student = explorer(6)
    assert student.accuracy <= 62
    student.turn("blocks", ["w", "mu"])
    assert student.accuracy >= 98
    for bag, name in student.find("bag")["options"][:6]:
        student.turn("bag", bag)
        assert (bars(student.frame)[5] > 0) == ("+" in name)
    student.turn("blocks", ["w"])
    assert student.accuracy >= 98

    student.turn("scene", "spread")
    student.turn("K", 1)
    for block in ("w", "mu", "sigma"):
        student.turn("blocks", [block])
        assert student.accuracy >= 95 if block == "sigma" else student.accuracy <= 62
    assert "(positive)" in student.frame.legend[0].label
    student.turn("blocks", ["mu"])
    student.turn("blocks", ["mu", "sigma"])
    assert np.all(bars(student.frame)[3:] != 0)
    assert np.all(
        on_show(student, "plane/ghosts", "radii") > on_show(student, "plane/gaussians", "radii")
    )


def test_07_rare_is_not_positive():
    assert walkthrough(7).frames.names[1] == "negatives"
    student = explorer(7)

    def orange():
        is_orange = on_show(student, "plane/prototypes", "colour") == "positive"
        return on_show(student, "plane/prototypes")[is_orange]

    assert witnesses_chosen(student.frame) == 20
    student.turn("β", 1.0)
    assert witnesses_chosen(student.frame) == 0
    assert abs(orange()).max(axis=1).mean() > 3.4

    student.press("Reset")
    student.drag("instance", 20 + student.explorer.data.instance_y[1].argmin(), (6, 0))
    assert orange()[0] == pytest.approx((6, 0), abs=0.05)
    assert witnesses_chosen(student.frame) == 19

    student.press("Reset")
    student.turn("scene", "decoy")
    assert (
        (np.linalg.norm(orange(), axis=1) > 6.9).sum() == 20 - witnesses_chosen(student.frame) > 0
    )


@pytest.mark.parametrize(("lesson", "nth"), [(0, 2), (8, 0)])
def test_08_a_hop_fills_a_column_and_the_accuracy_leaps(lesson, nth):
    walk = walkthrough(lesson, nth)
    names = ("train-0", "candidates-1-1", "hop-1-1", "result")
    first, asking, hop, last = frames = [frame_named(walk, name) for name in names]
    before, _, after, _ = (layer(frame, "matrix/values").values for frame in frames)
    assert np.mean(abs(before[:, :8] - np.eye(16, 8)) > 0.15) < 0.02
    assert after[:8, 0].min() > 0.5 > after[8:, 0].max()
    assert np.array_equal(before[:, 1:], after[:, 1:])
    assert "losses" not in [one.id for one in (*asking.panels, *asking.panels[0].layers)]
    assert "bag 1 hops to a witness" in hop.caption
    guess, _, leap, end = (layer(frame, "held-out/now").xy.flat[1] for frame in frames)
    assert guess < 55
    assert 90 < leap < end
    assert (witnesses_chosen(first), witnesses_chosen(last)) == (0, 7)


def test_08_why_the_witness_wins():
    walk = walkthrough(8)
    assert walk.frames.phases.count("Train and move") <= 10
    assert walk.frames.position("why-1-1") == walk.frames.position("hop-1-1") + 1
    why = frame_named(walk, "why-1-1")
    old, new, lifts = (layer(why, f"{name}/bars").to[:, 0] for name in ("old", "new", "lifts"))
    assert old[0] == 1 > 0.01 > old[1:].max()
    assert new[:8].min() > 0.7
    assert lifts[1:8].min() > 1 > 0.05 > abs(lifts[8:]).max()

    first, again, later = (frame_named(walk, n) for n in ("train-0", "train-1", "others-2-0"))
    assert abs(layer(first, "scores/bags").xy[:, 0]).min() > 0.75  # close to the margin
    sizes = [float(re.search(r"approx ([\d.]+) \+", f.formula)[1]) for f in (first, again)]
    assert sizes[1] < sizes[0] / 4  # ½ ||w||²
    assert (witnesses_chosen(again), witnesses_chosen(later)) == (1, 7)


def stages(student):
    """The overview's products and weights, by the names of their entries, and its verdict."""
    _, raw, _, last, *_ = student.frame.panels
    names, weights = ([text for _, text in panel.y.ticks] for panel in (raw, last))
    products = on_show(student, f"{last.id}/bars", "to")[:, 0]
    weights = as_numbers(text[2:] for text in weights[: len(products)])
    said = re.search(r"calls it (\w+)", student.frame.caption)[1]
    return dict(zip(names, products, strict=False)), dict(zip(names, weights, strict=False)), said


def test_03_dragging_the_inner_instances_outwards_turns_the_verdict():
    student, sideways = explorer(3, 2), ["v₁ →", "v₂ →"]
    before, weights, said = stages(student)
    assert said == "positive"
    assert min(abs(weights[k]) for k in sideways) > 5 * max(abs(weights[f"v{k} ↑"]) for k in "₁₂")
    vectors, y = student.explorer.walkthrough.vectors, student.explorer.data.y
    gaps = abs(vectors[y == 1].mean(axis=0) - vectors[y == 0].mean(axis=0))
    assert gaps[::2].min() > 5 * gaps[1::2].max()
    bag = student.explorer.settings["bag"]
    across = student.explorer.data.bags[bag][:, 0]
    inner = abs(across) < 2
    assert inner.sum() == 4
    for j in np.flatnonzero(inner):
        student.drag("instance", 12 * bag + j, (2.8 * np.sign(across[j]), 0))
    after, _, said = stages(student)
    assert all(before[name] > 0.3 > -0.3 > after[name] for name in sideways)
    assert said == "negative"


def test_06_another_bag_has_other_pulls_and_the_same_weights():
    student = explorer(6, 1)
    before, weights, said = stages(student)
    largest = sorted(before, key=before.get)[-2:]
    assert (set(largest), said) == ({"μ₂ ↑", "σ₂ ↑"}, "positive")
    student.turn("bag", 0)
    after, *rest = stages(student)
    assert rest == [weights, "negative"]
    assert all(after[name] < 0 for name in largest)


def test_08_the_witnesses_give_the_positive_products():
    student = explorer(8, 1)
    lifting = [name for name, product in stages(student)[0].items() if product > 0]
    truth, chosen = student.explorer.data.witnesses, student.explorer.state
    assert lifting
    assert all(truth[bag][chosen[bag]] for bag in (int(name.split()[-1]) for name in lifting))


def test_08_a_spoilt_column_lights_up_and_a_huge_gamma_leaves_the_diagonal():
    student = explorer(8)
    student.say(type="show", value=0, player=1)
    assert on_show(student, "matrix/values", "values")[8:, 0].mean() > 0.3
    student.say(type="show", value=1, player=1)
    assert len(student.received[-1]["frames"]) > 2  # the run is played up to there
    student.say(type="show", value=2, player=1)
    assert np.mean(abs(on_show(student, "matrix/values", "values") - np.eye(16)) > 0.5) < 0.03


def test_09_a_view_changes_nothing_and_the_pca_energy_does():
    student = explorer(9)
    accuracy, caption = student.accuracy, student.frame.caption
    assert (accuracy > 85, len(student.explorer.walkthrough.unseen)) == (True, 18)
    student.turn("view", "features")
    student.turn("up", 40)
    assert (student.accuracy, student.frame.caption) == (accuracy, caption)
    student.go_to("pull-sigma")
    assert len(on_show(student, "vector/strips")) == 666
    student.turn("PCA energy", 0.35)
    assert student.frame.note.startswith("2 components of 166")
    assert student.accuracy < 70


def test_09_the_nines_rise():
    student = explorer(9, 1)
    accuracy = student.accuracy
    assert layer(student.frame, "plane/centres").tip.picture
    student.turn("view", "classifier")
    nines, everyone = (on_show(student, f"plane/{name}")[:, 1] for name in ("truth", "pool"))
    assert np.median(nines) > np.quantile(everyone, 0.9)
    assert student.accuracy == accuracy
    assert student.frame.panels[0].y.label.endswith("(3%)")
    student.go_to("pull-sigma")
    assert len(on_show(student, "vector/pixels")) == 4 * 64


def test_09_milis_goes_blind():
    student = explorer(9, 2)
    pool, view = on_show(student, "plane/pool"), student.frame.panels[0].x
    assert (student.accuracy, witnesses_chosen(student.frame)) == (100, 19)
    for n in (2, 3, 5, 10):
        student.turn("noise features", n)
        assert np.array_equal(on_show(student, "plane/pool"), pool)
        assert student.frame.panels[0].x == view
        assert student.accuracy < 65
        assert witnesses_chosen(student.frame) < 5


def test_10_the_accuracies_trade_places():
    student = explorer(10)
    _, fisher, milis = on_show(student, "accuracy/bars", "to")[:, 0]
    assert fisher > milis + 10
    student.turn("scene", "needle")
    _, fisher, milis = on_show(student, "accuracy/bars", "to")[:, 0]
    assert milis > fisher + 30


def test_11_centroids_from_the_negatives_keep_away_from_the_witnesses():
    student = explorer(11)
    assert student.accuracy < 70
    student.turn("from", "negative")
    assert on_show(student, "plane/centres")[:, 1].max() < 2
    assert student.accuracy >= 90

    student = explorer(11, 1)
    for control, value in [("K", 8), ("seed", 1), ("seed", 2), ("K", 2)]:
        student.turn(control, value)
        assert on_show(student, "plane/centres")[:, 1].max() < 2.5


def test_11_drawn_bags_are_compared_on_bags_that_were_left_out():
    student = explorer(11, 2)
    student.press("Blank sheet")
    student.go_to(0)
    for tool, at in [("positive", (0, 3)), ("negative", (0, -1)), ("positive", (-2, -1))]:
        student.take(tool)
        student.act("click", at, panel=1)
        assert student.explorer.data.bags[-1][0] == pytest.approx(at, abs=0.1)
    assert "cross-validated" in student.frame.formula
    assert on_show(student, "accuracy/bars", "to")[:, 0].max() < 100
    student.press("Save the scene")
    assert student.received[-1]["download"]["name"] == "compare-scene.json"
