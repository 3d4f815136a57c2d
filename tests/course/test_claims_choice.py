"""Lesson 10's table and advice, read from the lesson's source and checked cell by cell."""

import re
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from milviz import course, evaluation, walkthroughs
from milviz._methods import ESTIMATORS
from milviz.datasets import toy
from milviz.session import new_session
from tools.build_notebooks import NOTEBOOKS

SOURCE = (NOTEBOOKS / "source/10_which_method.md").read_text(encoding="utf-8")
ROWS = re.findall(r"(?m)^\| \*\*(.+?)\*\* \| (.+) \| (.+) \| (.+) \| (.+) \|$", SOURCE)
TABLE = pd.DataFrame(ROWS, columns=["method", "assumes", "fails", "cost", "finds"])
TABLE = TABLE.set_index("method")
SEEDS = range(3)
each_method = pytest.mark.parametrize("method", TABLE.index)


@cache
def shown_in(anchor):
    """The accuracies in the section that a link leads to, by seed. Seed 0 is the lesson's."""
    section = SOURCE.split(f"\n## {anchor.replace('-', ' ')}\n")[1].split("\n## ")[0]
    code, *others = re.findall(r"(?s)```python\n(.*?)```", section)
    rows = []

    def compare(data, controls, tasks, **settings):
        frames = new_session("compare", data, controls, None, settings).result.frames
        captions = "\n".join(frame.caption for frame in frames)
        found = re.findall(r"(?m)^(\S+) calls .* gets (\d+)\b.* right", captions)
        rows.append({method: int(right) for method, right in found})

    names = {"explore": SimpleNamespace(compare=compare)}
    names |= {"course": course, "walkthroughs": walkthroughs}
    for seed in SEEDS:
        exec(code, names | {"toy": partial(toy, random_state=seed)}, made := {})
        # The methods that need scikit-learn have a cell of their own, so that the explorer is live.
        if others and "cce" in others[0]:
            exec(others[0], names | made, made)
            rows[-1]["CCE"] = 100 * made["cce"].accuracy
    if others and "by_seed" in others[0]:
        exec(others[0], names)
        return pd.DataFrame(rows).combine_first(100 * names["by_seed"])
    return pd.DataFrame(rows)


def hit_rate(method, scene):
    hits = []
    for seed in SEEDS:
        train, unseen = toy(scene, random_state=seed), toy(scene, 20, random_state=100 + seed)
        model = ESTIMATORS[method].new_estimator()
        if "random_state" in model.get_params():
            model.set_params(random_state=0)
        scores = model.fit(train.bags, train.y).instance_scores(unseen.bags[1::2])
        hits += [t[np.argmax(s)] for s, t in zip(scores, unseen.instance_y[1::2], strict=True)]
    return np.mean(hits)


def test_every_method_has_one_row():
    assert sorted(TABLE.index) == sorted(ESTIMATORS)


@pytest.mark.slow
@each_method
def test_it_does_well_where_its_assumption_holds(method):
    (scene,) = re.findall(r"`(\w+)`", TABLE.assumes[method])
    assert course.over_seeds(scene, {method: method}, n_seeds=len(SEEDS))[method].mean() >= 0.9


@pytest.mark.slow
@each_method
def test_each_link_leads_to_a_scene_where_it_is_far_behind(method):
    links = re.findall(r"\[(.+?)\]\(#(.+?)\)", TABLE.fails[method])
    assert len(links) == len(TABLE.fails[method].split(", "))
    for words, anchor in links:
        assert anchor.lower().startswith(words.replace(" ", "-"))
        shown = shown_in(anchor)
        behind = shown[shown.mean().idxmax()] - shown[method]
        assert behind.mean() >= 15
        assert behind.min() >= 10


@each_method
def test_its_cost(method):
    times = evaluation.stored_results("fit_time").query("method == @method")
    seconds = times.set_index("n_instances").fit_time.dropna()
    large = evaluation.stored_results("fit_time_large").query("dataset == '128,000'")
    error = large.set_index("method").error.get(method)
    if error == "refuses":
        cost = "high"
    elif error == "out of time":
        cost = "medium"
    else:
        taken = seconds.get(128_000, large.set_index("method").fit_time.get(method))
        cost = "low" if taken < 1 else "medium" if taken > 3 else "neither"
    assert TABLE.cost[method] == cost
    # Only a high cost grows with the square of the size.
    assert (seconds[8000] / seconds[2000] > 4**1.5) == (cost == "high")


@pytest.mark.slow
@each_method
def test_which_witnesses_it_finds(method):
    assert hit_rate(method, "witness") >= 0.75
    finds = "hard ones too" if hit_rate(method, "needle") >= 0.75 else "only easy ones"
    assert TABLE.finds[method] == finds


def test_no_method_beats_mivlad_on_the_web_pages():
    table = evaluation.score_table(evaluation.stored_results("webkb"))
    assert table.idxmax().tolist() == ["miVLAD", "miVLAD"]


@pytest.mark.slow
def test_the_advice_on_when_to_leave_mivlad():
    models = {name: name for name in ("miVLAD", "miFV", "AttentionMIL")}
    ring, needle = (course.over_seeds(s, models, n_seeds=3).mean() for s in ("ring", "needle"))
    assert ring.miFV > ring.miVLAD + 0.15
    assert needle.AttentionMIL > needle.miVLAD + 0.2
    sums, others = ["miV&F", "Simple-MI", "MIBoosting"], ["MILIS", "AttentionMIL"]
    larger = evaluation.rule_tests(sums + others, n_seeds=1).larger
    assert larger[sums].max() < 0.6 < 0.9 <= larger[others].min()
