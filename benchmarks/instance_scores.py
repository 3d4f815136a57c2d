"""Do the scores find witnesses, and at what cost?  python -m benchmarks.instance_scores

Writes two tables of docs/algorithms.md.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks._timing import cpu_seconds
from benchmarks.results import fill
from milviz import MILIS, MiFV, MiVF, MiVLAD, datasets
from milviz.models import BagClassifier

METHODS = {"miVLAD": MiVLAD, "miFV": MiFV, "miV&F": MiVF, "MILIS": partial(MILIS, progress=False)}
WITNESSES = (1, 3, 5, 15, 25)  # in a bag of 50
SIZES = (1_000, 10_000)
Scene = Callable[[int, int, int, int], datasets.BagData]


def shifted(n_bags: int, size: int, n_witnesses: int, seed: int) -> datasets.BagData:
    """Normal noise in five features. Witnesses are moved by 4 in two of them."""
    rng, y = np.random.default_rng(seed), np.arange(n_bags) % 2
    witnesses = [rng.permutation(size) < n_witnesses * label for label in y]
    bags = [rng.normal(size=(size, 5)) + np.outer(own, [4, 4, 0, 0, 0]) for own in witnesses]
    return datasets.BagData(bags, y, instance_y=witnesses)


def clouds(n_bags: int, size: int, n_witnesses: int, seed: int) -> datasets.BagData:
    rate = n_witnesses / size
    return datasets.toy("witness", n_bags, bag_size=size, witness_rate=rate, random_state=seed)


def hit_rate(model: BagClassifier, unseen: datasets.BagData, how: str) -> float:
    """Among rightly classified positive bags, the share whose top instance is a witness."""
    right = unseen.subset((unseen.y == 1) & (model.predict(unseen) == 1))
    pairs = zip(right.witnesses, model.instance_scores(right, how), strict=True)
    return float(np.mean([truth[scores.argmax()] for truth, scores in pairs]))


def cell(method: Callable[..., BagClassifier], scene: Scene, n_witnesses: int) -> str:
    shares = []
    for seed in range(5):
        model = method(random_state=seed).fit(scene(60, 50, n_witnesses, seed))
        unseen = scene(60, 50, n_witnesses, 100 + seed)
        rates = [hit_rate(model, unseen, how) for how in ("shapley", "removal")]
        shares.append([model.score(unseen), *rates])
    return "{:.0f} / {:.0f} ({:.0f})".format(*100 * np.mean(shares, axis=0))


def hits() -> pd.DataFrame:
    rows = {
        f"{name}, {scene.__name__}": {f"{n / 50:.0%}": cell(method, scene, n) for n in WITNESSES}
        for scene in (clouds, shifted)
        for name, method in METHODS.items()
    }
    return pd.DataFrame(rows).T


def times() -> pd.DataFrame:
    rows = {}
    for name, method in METHODS.items():
        model = method(random_state=0).fit(shifted(60, 50, 5, 0))
        bags = {f"{size:,}": shifted(2, size, size // 10, 1).bags[1:] for size in SIZES}
        jobs = {size: partial(model.instance_scores, bag) for size, bag in bags.items()}
        seconds = cpu_seconds(jobs, rounds=5)
        small, large = seconds.values()
        rows[name] = {f"{size} instances": f"{1000 * s:.0f} ms" for size, s in seconds.items()}
        rows[name]["Ratio"] = f"{large / small:.1f}"
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    with threadpool_limits(1):
        fill("algorithms.md", "hits", hits())
        fill("algorithms.md", "score times", times())
