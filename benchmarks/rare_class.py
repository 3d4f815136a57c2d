"""What `class_weight` does for 3 positive bags to 60:  python -m benchmarks.rare_class

Writes the table of docs/algorithms.md.
"""

import numpy as np
import pandas as pd

from benchmarks.results import fill
from milviz import datasets, evaluation

WEIGHTS = {"None": None, '"balanced"': "balanced"}


def accuracies(model, scene):
    unseen = datasets.toy(scene, 200, random_state=99)
    for seed in range(10):
        data = datasets.toy(scene, 120, random_state=seed)
        rare = data.subset([*np.flatnonzero(data.y)[:3], *np.flatnonzero(data.y == 0)])
        yield model.fit(rare.bags, rare.y).score(unseen.bags, unseen.y)


def row(model):
    cells = {}
    for name, weight in WEIGHTS.items():
        model.set_params(class_weight=weight, random_state=0)
        mean = np.mean([[*accuracies(model, scene)] for scene in datasets.SCENES])
        cells[f"`{name}`"] = f"{100 * mean:.0f}"
    return cells


if __name__ == "__main__":
    rows = {name: row(model) for name, model in evaluation.named_methods(None).items()}
    fill("algorithms.md", "rare", pd.DataFrame(rows).T)
