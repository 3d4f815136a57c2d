"""MILIS on large bags: memory, refusal and progress."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from milviz import MILIS
from milviz.bags import check_bags
from milviz.fitting import _milis


def noise(n_bags, size, d=12):
    return list(np.random.default_rng(0).normal(size=(n_bags, size, d))), np.arange(n_bags) % 2


@pytest.mark.parametrize(("n_bags", "size"), [(20, 250), (500, 4)])
@pytest.mark.slow
def test_memory_is_within_the_estimate_and_below_all_pairs_of_instances(n_bags, size):
    bags, y = noise(n_bags, size)
    tracemalloc.start()
    try:
        MILIS(max_iter=1).fit(bags, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < _milis.MilisTraining(check_bags(bags)).bytes_needed
    assert peak < 40e6  # all pairs of 5,000 instances would take 200 MB


def test_too_much_is_refused_before_the_memory_is_taken():
    with pytest.raises(ValueError, match=r"MILIS would need.*max_memory_gb=2.*MiVLAD"):
        MILIS().fit(*noise(20_000, 5, d=2))
    with pytest.raises(ValueError, match="max_memory_gb"):
        MILIS(max_memory_gb=1e-6).fit(*noise(10, 3))


def test_the_length_of_a_stage_changes_nothing(monkeypatch):
    bags, y = noise(12, 10)
    expected = MILIS().fit(bags, y).decision_function(bags)
    monkeypatch.setattr(_milis, "_RUN", 4)
    assert_allclose(MILIS().fit(bags, y).decision_function(bags), expected, atol=1e-6)


def test_a_wild_value_in_one_bag_spoils_no_other():
    bags, y = noise(20, 5)
    model = MILIS().fit(bags, y)
    with_wild = model.decision_function([np.full((200, 12), 1e15), *bags])
    assert_allclose(with_wild[1:], model.decision_function(bags), atol=1e-9)


def test_progress_shows_on_long_fits_only(monkeypatch, capsys):
    bags, y = noise(10, 3)
    expected = MILIS().fit(bags, y).objective_history_
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(_milis, "_PATIENCE", 0)
    MILIS(progress=False).fit(bags, y)
    assert capsys.readouterr() == ("", "")
    assert_allclose(MILIS().fit(bags, y).objective_history_, expected)
    shown = capsys.readouterr().err
    assert all(stage in shown for stage in ("distances", "density", "prototypes"))
