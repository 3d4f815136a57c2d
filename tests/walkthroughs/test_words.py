"""What is printed can be checked by hand."""

import re
from math import exp, sqrt

import pytest

from milviz import walkthroughs
from milviz._words import number, parameter
from milviz.datasets import BagData, toy
from milviz.drawing._layout import place
from tests.marks import NAMES, frame_named

AS_PYTHON = [
    (r"\\approx", "≈"),
    (r"\\cdot|×|·", "*"),
    (r"√([\d.]+)", r"sqrt(\1)"),
    (r"\\q+uad|\\text\{[^}]*\}", ";"),
    (r"\^2|²", "**2"),
    (r"\\,|\\(?=sqrt|exp)", ""),
    ("−", "-"),
    (r"\{", "("),
    (r"\}", ")"),
]
SUM = re.compile(
    r"(?:^|(?<=[=≈:;\n]))((?= *\S*\d)(?:sqrt|exp|[-+*/()\d. ])+)([=≈]) \(*(-?[\d.]+)\)*(?=$|[,;\n])"
)


def texts(frame):
    yield frame.formula
    for panel in frame.panels:
        for tip in filter(None, (layer.tip for layer in panel.layers)):
            columns = [[c] if isinstance(c, str | int) else c for c in tip.columns]
            yield tip.template.format(*(column[0] if len(column) else "" for column in columns))


@pytest.mark.parametrize("name", NAMES)
def test_arithmetic_adds_up_as_printed_or_says_that_it_is_rounded(name):
    checked = 0
    for frame in getattr(walkthroughs, name)().frames:
        for text in texts(frame):
            for old, new in AS_PYTHON:
                text = re.sub(old, new, text)
            for working, sign, result in SUM.findall(text):
                by_hand, checked = eval(working.strip(), {"sqrt": sqrt, "exp": exp}), checked + 1
                slack = {"rel": 0.02, "abs": 0.025} if sign == "≈" else {}
                assert by_hand == pytest.approx(float(result), **slack), (frame.name, text)
    assert checked or name in ("kmeans", "density")


def test_numbers_are_written_as_people_write_them():
    assert [parameter(value) for value in (1000.0, 0.5, 0.001)] == ["1000", "0.5", "0.001"]
    assert [number(value) for value in (-0.004, 1.234e-12)] == ["−0.0040", "1.23×10⁻¹²"]


def test_tiny_features_do_not_print_as_zero():
    tiny = BagData([bag * 1e-6 for bag in toy().bags], toy().y)
    moved = frame_named(walkthroughs.kmeans(tiny), "move-1")
    before, after = re.search(r"from (\S+) to (\S+)\.", moved.caption).groups()
    assert "×10⁻" in before != after
    assert all(place(panel) for panel in moved.panels)
