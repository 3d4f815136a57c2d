"""The pictures show the library's own numbers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import milviz
from milviz import maths, walkthroughs
from milviz._words import number
from milviz.datasets import SCENES, BagData, toy
from tests.marks import as_numbers, frame_named, layer


def assert_same_verdict(walk, model):
    data, fitted = walk.train, model.fit(walk.train.bags, walk.train.y)
    assert_array_equal(walk.predictions, fitted.predict(walk.unseen.bags))
    assert walk.accuracy == fitted.score(walk.unseen.bags, walk.unseen.y)
    drawn = layer(frame_named(walk, "boundary"), "space/bags").xy[:, 0]
    assert_allclose(drawn, fitted.decision_function(data.bags), atol=1e-3)
    assert_allclose(drawn, walk.model.decision_function(data.bags), atol=1e-3)
    if hasattr(fitted, "encoder_"):
        assert_allclose(walk.vectors, fitted.encoder_.transform(data.bags), atol=1e-6)


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("K", [1, 3])
@pytest.mark.slow
def test_encodings_end_where_the_estimators_do(scene, K):
    data, same = toy(scene, random_state=K), {"C": 2.0, "random_state": 5}
    vlad, fisher = walkthroughs.vlad(data, K, **same), walkthroughs.fisher(data, K, **same)
    assert_same_verdict(vlad, milviz.MiVLAD(K, standardize=False, **same))
    assert_same_verdict(fisher, milviz.MiFV(K, standardize=False, **same))


@pytest.mark.parametrize("scene", SCENES)
def test_milis_ends_where_the_estimator_does(scene):
    data, model = toy(scene), milviz.MILIS(standardize=False)
    walk = walkthroughs.milis(data)
    assert_same_verdict(walk, model)
    chosen = [bag[at] for bag, at in zip(data.bags, model.prototype_indices_, strict=True)]
    assert_array_equal(layer(frame_named(walk, "result"), "plane/prototypes").xy, chosen)
    nearest = [np.linalg.norm(bag[:, None] - chosen, axis=2).min(axis=0) for bag in data.bags]
    assert_allclose(walk.vectors, np.exp(-model.gamma_ * np.square(nearest)), atol=1e-9)


def test_switches_and_the_representative_codebook_end_where_the_estimators_do():
    fixed = {"standardize": False, "random_state": 0}
    for off in ({"root": False}, {"unit_length": False}):
        assert_same_verdict(walkthroughs.vlad(**off), milviz.MiVLAD(**off, **fixed))
    assert_same_verdict(walkthroughs.fisher(blocks=["w"]), milviz.MiFV(blocks=["w"], **fixed))
    model = milviz.MiVLAD(4, codebook="representatives", **fixed)
    assert_same_verdict(walkthroughs.representatives(n_clusters=4), model)


def test_labels_come_back_as_they_were_given():
    scene = toy("between")
    walk = walkthroughs.vlad(BagData(scene.bags, np.array(["ill", "well"])[scene.y]))
    assert_array_equal(walk.predictions, walk.model.predict(walk.unseen.bags))


def test_vlad_arrows_join_head_to_tail_and_end_at_the_bars():
    data = toy("between")
    walk = walkthroughs.vlad(data, bag=3)
    centroids = walk.model.encoder_.centroids_
    vector = maths.vlad_vector(data.bags[3], centroids)
    frame = frame_named(walk, "sum")
    assert_allclose(layer(frame, "vector/bars").to[:, 0], vector)
    assert_allclose(as_numbers(layer(frame, "vector/values").text), vector, atol=0.005)
    chain, sums = layer(frame, "plane/residuals"), layer(frame, "plane/sums")
    assert_allclose(sums.to - sums.xy, vector.reshape(2, 2))
    tails, heads = np.vstack([chain.xy, sums.to]), np.vstack([chain.to, centroids])
    assert_allclose(np.sort(tails, axis=0), np.sort(heads, axis=0), atol=1e-12)
    final = layer(frame_named(walk, "unit-length"), "vector/bars")
    assert_allclose(final.to[:, 0], maths.normalize(vector))


@pytest.mark.parametrize("bag", range(4))
def test_ghosts_change_with_the_signs_of_the_bars(bag):
    walk = walkthroughs.fisher(toy("witness"), 3, bag=bag)
    frame, encoder = frame_named(walk, "pull-sigma"), walk.model.encoder_
    mixture = encoder.weights_, encoder.means_, encoder.variances_
    vector = maths.fisher_vector(walk.train.bags[bag], *mixture)
    assert_allclose(layer(frame, "vector/bars").to[:, 0], vector)
    solid, ghost = layer(frame, "plane/gaussians"), layer(frame, "plane/ghosts")
    changes = [ghost.width - solid.width, ghost.xy - solid.xy, ghost.radii - solid.radii]
    visible = np.abs(vector) > 1e-9
    assert_array_equal(np.sign(np.column_stack(changes)).ravel()[visible], np.sign(vector)[visible])


def test_assign_and_move_each_change_one_thing():
    walk = walkthroughs.kmeans()
    assigned, moved, again = (frame_named(walk, n) for n in ("assign-0", "move-1", "assign-1"))
    assert_array_equal(layer(assigned, "plane/pool").colour, layer(moved, "plane/pool").colour)
    assert not np.allclose(layer(assigned, "plane/centres").xy, layer(moved, "plane/centres").xy)
    assert_array_equal(layer(moved, "plane/centres").xy, layer(again, "plane/centres").xy)


def test_a_milis_hop_changes_one_column_and_lowers_the_objective():
    frames = walkthroughs.milis().frames
    hops = [step for step, name in enumerate(frames.names) if name.startswith("hop")]
    assert any("witness" in frames[step].caption for step in hops)
    for step in hops:
        before, after = (layer(frames[i], "matrix/values").values for i in (step - 1, step))
        assert np.any(before != after, axis=0).sum() == 1
        earlier, later = (layer(frames[i], "history/now").xy[1] for i in (step - 1, step))
        assert later < earlier
        places = layer(frames[step], "losses/candidates").xy[:, 0]
        assert {0, 1} <= set(places) <= {*places.clip(0, 2)}  # the best and the old lie apart


@pytest.mark.parametrize("scene", ["decoy", "ring", "strays"])
def test_the_lifts_of_a_milis_hop_are_the_change_in_the_scores(scene):
    frames = walkthroughs.milis(toy(scene)).frames
    (step,) = (step for step, name in enumerate(frames.names) if name.startswith("why"))
    columns = [layer(frames[i], "matrix/values").values for i in (step - 2, step - 1)]
    changed = np.any(columns[0] != columns[1], axis=0).argmax()
    old, new, lifts = (layer(frames[step], f"{n}/bars").to[:, 0] for n in ("old", "new", "lifts"))
    np.testing.assert_allclose([old, new], [values[:, changed] for values in columns], atol=0.005)
    signs, scores = np.repeat([1, -1], 20), layer(frames[step - 2], "scores/bags").xy[:, 0]
    loss = np.sum(np.maximum(0, 1 - signs * (scores + lifts)) ** 2)
    assert number(loss) == layer(frames[step - 1], "plane/ends").text[1]
    assert f"by +{number(lifts[:20].mean())} on average" in frames[step].caption


@pytest.mark.parametrize("max_iter", [0, 1, 2, 20])
def test_a_long_milis_run_is_folded(max_iter):
    walk = walkthroughs.milis(toy("ring", 120), max_iter=max_iter)
    loop = [frame for frame in walk.frames if frame.phase == "Train and move"]
    assert len({frame.name for frame in loop}) == len(loop) <= 12
    assert loop[-1].name == "result"
    assert layer(loop[-1], "history/now").xy[1] == pytest.approx(walk.objective)


def test_density_prototypes_are_the_estimator_s_first():
    data = toy("needle")
    first = milviz.MILIS(max_iter=0, standardize=False).fit(data.bags, data.y).prototype_indices_
    drawn = layer(walkthroughs.density(data).frames[-1], "plane/prototypes").xy
    assert_array_equal(drawn, [bag[at] for bag, at in zip(data.bags, first, strict=True)])


def test_a_pinned_start_stays_put():
    start = [[-1.0, 1.0], [2.0, 0.0]]
    walk = walkthroughs.vlad(start=start, max_iter=0)
    assert_array_equal(layer(walk.frames[-1], "plane-overview/centres").xy, start)
    assert_array_equal(walk.model.encoder_.centroids_, start)
