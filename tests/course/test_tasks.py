"""What the lessons and docs/teaching.md say of their pictures, beyond test_guided_tasks.py.

The pictures are made by the lessons' own cells, and read only through what is on show.
"""

import re

import nbformat
import numpy as np
import pytest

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


def show_me(student, task_id):
    ids = [task.id for task in student.messenger.guide.listed.tasks]
    student.say(type="show", value=ids.index(task_id), player=1)


def top_edge(student):
    return student.frame.panels[0].y.stop


def test_00_the_arrows_and_bars_follow_a_numbered_mark():
    student = explorer(0)
    before = bars(student.frame)
    student.drag("centroid", 0, (-2, 1))
    assert on_show(student, "plane/sums")[0] == pytest.approx((-2, 1), abs=0.03)
    assert abs(bars(student.frame) - before).max() > 2


@pytest.mark.parametrize("lesson", [3, 4, 6])
def test_a_walkthrough_about_encoding_opens_on_its_first_frame(lesson):
    walk = walkthrough(lesson)
    assert walk.frames.first == walk.frames.phases.index("Encode")


def test_01_half_the_witnesses_leave_half_the_gap():
    assert walkthrough(1).frames.names[2:4] == ("bags", "truth")
    student = explorer(1)

    def gap():
        means = on_show(student, "space/bags")
        return means[1::2, 1].mean() - means[0::2, 1].mean()

    first_gap = gap()
    show_me(student, "rate")
    assert 0.35 * first_gap < gap() < 0.65 * first_gap


def test_02_most_starts_end_well_and_every_new_centroid_lowers_the_inertia():
    student = explorer(2)

    def inertia_with(control, value):
        student.turn(control, value)
        return curve(student)

    ends = [inertia_with("start", start) for start, _ in student.find("start")["options"]]
    assert np.median(ends) == ends[0]
    student.press("Reset")
    assert np.all(np.diff([inertia_with("n_clusters", k) for k in range(3, 9)]) < 0)


def test_03_the_bars_jump_at_the_border_and_one_centroid_points_to_the_mean():
    student = explorer(3, 1)
    xy, keys = on_show(student, "plane/spotlight"), on_show(student, "plane/spotlight", "key")
    sides = []
    for x in (-0.2, 0.2):
        student.act("drag", (x, 0), "instance", keys[0])
        sides.append(bars(student.frame))
    student.act("drop", (0.2, 0), "instance", keys[0])
    assert abs(np.subtract(*sides))[[0, 2]].min() > 2

    show_me(student, "long")
    assert on_show(student, "plane/sums", "to")[0, 1] < top_edge(student)

    show_me(student, "one")
    to_the_mean = xy.mean(axis=0) - on_show(student, "plane/centres")[0]
    assert bars(student.frame) == pytest.approx(12 * to_the_mean)


def test_05_gaussians_pull_apart_and_on_the_ring_the_curve_pauses():
    first, *_, (weights, means, variances) = filter(None, walkthrough(5).frames.states)
    assert abs(np.array(first.means)).max() <= 0.5
    assert means == pytest.approx(np.array([[-2, 0], [0, 3.5], [2, 0]]), abs=0.15)
    assert weights[1] == pytest.approx(1 / 12, abs=0.002)
    assert variances[1].max() < variances[[0, 2]].min() / 2
    gains = np.diff(layer(frame_named(walkthrough(5, 1), "mixture"), "history/past").xy[:, 1])
    assert gains[1:4].min() < gains[4:].max() / 2


def test_05_no_small_change_beats_em():
    student = explorer(5)
    best = curve(student)
    for handle, shift in [("mean", [0.2, 0]), ("width", [-0.3, 0]), ("height", [0, 0.3])]:
        path = "plane/centres" if handle == "mean" else f"plane/{handle}"
        student.drag(handle, 0, on_show(student, path)[0] + shift)
        assert curve(student) < best + 0.01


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


def test_06_the_weight_bar_has_the_labels_sign_and_spread_needs_the_widths():
    student = explorer(6)
    show_me(student, "weight")
    for bag, name in student.find("bag")["options"][:6]:
        student.turn("bag", bag)
        assert (bars(student.frame)[5] > 0) == ("+" in name)

    show_me(student, "spread")
    for block in ("w", "mu"):
        student.turn("blocks", [block])
        assert student.accuracy <= 62
    assert "(positive)" in student.frame.legend[0].label
    student.turn("blocks", ["mu", "sigma"])
    assert np.all(bars(student.frame)[3:] != 0)
    assert np.all(
        on_show(student, "plane/ghosts", "radii") > on_show(student, "plane/gaussians", "radii")
    )


def test_07_prototypes_go_to_the_edges_and_to_strays():
    assert walkthrough(7).frames.names[1] == "negatives"
    student = explorer(7)

    def orange():
        is_orange = on_show(student, "plane/prototypes", "colour") == "positive"
        return on_show(student, "plane/prototypes")[is_orange]

    show_me(student, "broad")
    assert abs(orange()).max(axis=1).mean() > 3.4
    show_me(student, "decoy")
    strays = (np.linalg.norm(orange(), axis=1) > 6.9).sum()
    assert strays == 20 - witnesses_chosen(student.frame) > 0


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


def test_03_only_the_entries_across_differ_between_the_classes():
    student, across = explorer(3, 3), ["v₁ →", "v₂ →"]
    _, weights, _ = stages(student)
    assert min(abs(weights[k]) for k in across) > 5 * max(abs(weights[f"v{k} ↑"]) for k in "₁₂")
    vectors, y = student.explorer.walkthrough.vectors, student.explorer.data.y
    gaps = abs(vectors[y == 1].mean(axis=0) - vectors[y == 0].mean(axis=0))
    assert gaps[::2].min() > 5 * gaps[1::2].max()
    assert (abs(on_show(student, "plane-overview/spotlight")[:, 0]) < 2).sum() == 4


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


def test_09_no_pair_of_features_changes_a_number():
    student = explorer(9)
    accuracy, caption = student.accuracy, student.frame.caption
    assert len(student.explorer.walkthrough.unseen) == 18
    student.turn("view", "features")
    student.turn("up", 40)
    assert (student.accuracy, student.frame.caption) == (accuracy, caption)


def test_09_the_nines_rise():
    student = explorer(9, 1)
    assert layer(student.frame, "plane/centres").tip.picture
    show_me(student, "view")
    nines, everyone = (on_show(student, f"plane/{name}")[:, 1] for name in ("truth", "pool"))
    assert np.median(nines) > np.quantile(everyone, 0.9)
    assert student.frame.panels[0].y.label.endswith("(3%)")


def test_09_milis_goes_blind():
    student = explorer(9, 2)
    pool, view = on_show(student, "plane/pool"), student.frame.panels[0].x
    for n in (2, 3, 5, 10):
        student.turn("noise features", n)
        assert np.array_equal(on_show(student, "plane/pool"), pool)
        assert student.frame.panels[0].x == view
        assert student.accuracy < 65
        assert witnesses_chosen(student.frame) < 5


def test_11_bags_can_be_drawn_on_any_picture_and_saved():
    student = explorer(11, 2)
    student.press("Blank sheet")
    student.go_to(0)
    for tool, at in [("positive", (0, 3)), ("negative", (0, -1)), ("positive", (-2, -1))]:
        student.take(tool)
        student.act("click", at, panel=1)
        assert student.explorer.data.bags[-1][0] == pytest.approx(at, abs=0.1)
    student.press("Save the scene")
    assert student.received[-1]["download"]["name"] == "compare-scene.json"
