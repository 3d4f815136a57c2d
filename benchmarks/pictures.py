"""Measure the figures in docs/pictures-and-documents.md:  python -m benchmarks.pictures"""

import shutil
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.model_selection import RepeatedStratifiedKFold
from threadpoolctl import threadpool_limits

from benchmarks.results import fill
from milviz import MILIS, AttentionMIL, MiFV, MiVLAD, datasets

METHODS = {"miVLAD": MiVLAD, "miFV": MiFV, "MILIS": MILIS, "AttentionMIL": AttentionMIL}


def cell(method, data):
    """Over six halves: the share of bags right, and of top patches that touch the platelet."""
    halves, shares = RepeatedStratifiedKFold(n_splits=2, n_repeats=3, random_state=0), []
    for train, test in (map(data.subset, pair) for pair in halves.split(data.y, data.y)):
        model = method(random_state=0).fit(train.bags, train.y)
        pairs = zip(model.instance_scores(test.bags), test.witnesses, strict=True)
        hits = [truth[scores.argmax()] for scores, truth in pairs if truth.any()]
        shares.append((model.score(test.bags, test.y), np.mean(hits)))
    return "{:.1f} / {:.1f}".format(*100 * np.mean(shares, axis=0))


def platelets():
    real, rows = datasets.load("platelets"), {}
    for features in ("stain", "colour"):
        data = datasets.image_bags([one.picture() for one in real.origins], real.y, 32, features)
        data.instance_y = real.instance_y
        rows[f"`{features}`"] = {name: cell(method, data) for name, method in METHODS.items()}
    return pd.DataFrame(rows).T


def cost(size, n):
    """Of reading n photographs of this size: seconds, and the most megabytes of arrays."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.jpg") for i in range(n)]
        Image.fromarray(datasets.smears(2).origins[1].picture()).resize(size).save(paths[0])
        for path in paths[1:]:
            shutil.copy(paths[0], path)
        tracemalloc.start()
        start = time.process_time()
        datasets.image_bags(paths, np.arange(n) % 2)
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return {"Seconds": f"{seconds:.0f}", "Peak MB": f"{peak / 1e6:.0f}"}


if __name__ == "__main__":
    loads = [((640, 480), 1000), ((4000, 3000), 50)]
    with threadpool_limits(1):
        fill("pictures-and-documents.md", "platelets", platelets())
        costs = {"{:,} of {} × {}".format(n, *size): cost(size, n) for size, n in loads}
        fill("speed.md", "cost", pd.DataFrame(costs).T)
