"""BagData: its checks, subsets, projection and display."""

import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import milviz
from milviz.datasets import BagData, load, read, toy
from tests.datasets.samples import BAGS, CSV, Y


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bag_ids": "ab"}, "bag_ids has 2 entries for 3 bags"),
        ({"feature_names": "w"}, "feature_names has 1 entries for 2"),
        ({"instance_y": [[1], [0], [0, 0, 1]]}, "instance_y of bag 0"),
    ],
)
def test_counts_must_agree(options, message):
    with pytest.raises(ValueError, match=message):
        BagData(BAGS, Y, **options)


def test_subset_by_position_or_mask():
    data = toy()
    part = data.subset([3, 0])
    assert (part.bag_ids, part.y.tolist()) == (["3", "0"], [1, 0])
    assert np.array_equal(part.bags[0], data.bags[3])
    assert np.array_equal(part.instance_y[0], data.instance_y[3])
    assert data.subset(data.y == 1).y.tolist() == [1] * 20


@pytest.mark.parametrize("standardize", [False, True])
def test_projection_is_the_plane_of_greatest_variance(standardize):
    data = load("musk1")
    view = data.project(standardize=standardize)
    instances = np.concatenate(data.bags)
    spread = np.corrcoef(instances.T) if standardize else np.cov(instances.T, bias=True)
    variances = np.linalg.eigvalsh(spread)[::-1]
    assert np.concatenate(view.bags).var(axis=0) == pytest.approx(variances[:2])
    assert view.variance_share == pytest.approx(variances[:2].sum() / variances.sum())
    assert view.feature_names[0] == f"PC 1 ({variances[0] / variances.sum():.0%} of variance)"
    assert (view.bag_ids, view.y.tolist()) == (data.bag_ids, data.y.tolist())
    assert list(map(len, view.bags)) == list(map(len, data.bags))
    assert view.project().variance_share == pytest.approx(view.variance_share)


@pytest.mark.parametrize("bags", [[[[1.0]], [[3.0]]], [[[2.0, 2, 2]], [[2.0, 2, 2]]]])
def test_projection_of_a_line_or_a_point(bags):
    view = BagData(bags, [0, 1]).project(standardize=True)
    assert np.concatenate(view.bags)[:, 1].tolist() == [0, 0]
    assert view.variance_share == 1


def shown(data):
    """The tags in the display, and its text."""
    parser, tags, texts = HTMLParser(), set(), []
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(data._repr_html_())
    return tags, re.sub(r"\s+", " ", " ".join(texts))


def test_display_gives_counts_sizes_positive_class_and_constant_columns():
    bags = [np.column_stack([bag, np.ones(len(bag))]) for bag in BAGS]
    text = shown(BagData(bags, ["b", "a", "b"], feature_names=["w", "h", "one"]))[1]
    assert "3 bags 6 instances 3 features" in text
    assert "positive · label b 2 bags · 67% negative · label a 1 bag · 33%" in text
    assert "1 median 2 instances 3" in text
    assert "Constant columns 1 of 3: one" in text


def test_display_of_witnesses_projections_and_many_classes():
    text = shown(toy().project())[1]
    assert "40 of 480 instances" in text
    assert "keeps 100% of the variance" in text
    many = BagData(np.ones((300, 1, 300)), np.arange(300))
    assert "5 of 300 classes" in shown(many)[1]
    assert len(many._repr_html_()) < 10_000


def test_display_keeps_names_as_text(file):
    name = '"><img src=x>'
    tags, text = shown(BagData([[[1]], [[1]]], [name, "b"], feature_names=[name], name=name))
    assert (tags, text.count(name)) == ({"div", "b"}, 5)
    with pytest.warns(UserWarning, match="title"):
        tags, text = shown(read(file("<script>\n" + CSV)))
    assert tags == {"div", "b"}
    assert "<script>" in text


def test_toy_bags_their_card_and_saving_need_only_numpy(tmp_path):
    code = """
import sys, numpy.random
before = set(sys.modules)
from milviz.datasets import BagData, toy
data = toy().subset([0, 1])
BagData(data.bags, data.y)._repr_html_()
data.save("a.csv"), data.save("a.npz")
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    env = os.environ | {"PYTHONPATH": str(Path(milviz.__file__).parents[1])}
    used = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path, env=env)
    assert set(used.split()) - {"numpy"} == {"milviz"}
