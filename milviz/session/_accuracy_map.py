"""One method's cross-validated accuracy over two of its parameters, as a frame."""

from itertools import product
from typing import Any, cast

import numpy as np

from milviz._methods import NamedMethod
from milviz._words import parameter
from milviz.drawing import RIGHT, Axis, Boxes, Frame, Panel, Texts
from milviz.walkthroughs import WALKTHROUGHS, PreparedBags, all_bags, folds, run, why_untested

_COUNTS, _COSTS = (1, 2, 3, 4, 6), (0.01, 0.1, 1, 10, 100)
_WIDTHS = np.array([0.01, 0.1, 1, 10, 100])  # times 2 / the total variance of the instances


def accuracy_map(data: PreparedBags, method: NamedMethod) -> Frame:
    bags, splits = all_bags(data).draw(), list(folds(data, WALKTHROUGHS.get(method.walkthrough)))
    if not splits:
        return Frame(
            f"There are {why_untested(data)}: a map needs two of each class.", "", bags.panels
        )
    variance = data.pool.var(axis=0).sum() / 2 or 1
    gammas = [float(f"{gamma:.1g}") for gamma in _WIDTHS / variance]
    across, label = (gammas, "γ") if method.map_parameter == "gamma" else (_COUNTS, "K")
    cells = [{method.map_parameter: value, "C": C} for value, C in product(across, _COSTS)]
    scores = np.array([_accuracy(method, cell, splits) for cell in cells])
    at, known = np.array(list(product(range(5), repeat=2))), np.nan_to_num(scores)
    layers = [
        Boxes(
            "cells", at - 0.47, at + 0.47, colour="k0", fill=np.interp(known, [0.5, 1], [0, 0.6])
        ),
        Texts(
            "scores",
            at,
            ["failed" if np.isnan(score) else f"{score:.0%}" for score in scores],
            size=17,
            bold=known == known.max(),
        ),
    ]
    x, y = (
        Axis(-0.5, 4.5, name, [(i, parameter(value)) for i, value in enumerate(values)], room)
        for name, values, room in [(label, across, 40), ("C", _COSTS, 56)]
    )
    return Frame(
        f"The accuracy of {method.name} for each {label} and C, over {len(splits)} folds; the best "
        "cell looks too good, since it is chosen on the same folds that score it.",
        panels=[bags.panels[0], Panel("Cross-validated accuracy", layers, x, y, RIGHT, "map")],
    )


def _accuracy(method: NamedMethod, settings: dict[str, Any], splits: list[PreparedBags]) -> float:
    right: list[bool] = []
    for data in splits:
        try:
            if method.walkthrough:  # which needs no scikit-learn
                right += list(cast(Any, run(data, settings)[1].trained).unseen_right)
            else:
                model = method.new_estimator(standardize=False, random_state=0, **settings)
                predicted = model.fit(data.bags, data.positive).predict(data.unseen_bags)
                right += list(predicted == data.unseen_positive)
        except ValueError:  # such as more centres than instances
            return np.nan
    return float(np.mean(right))
