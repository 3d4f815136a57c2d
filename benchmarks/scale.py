"""Time and memory of whole fits on large synthetic bags, and of small fits and the import.

Run ``python benchmarks/scale.py``, or name some parts: papers, growth, sparse, milis, small.
Peak memory is read from a fresh process, so this needs Linux or macOS.
"""

import multiprocessing
import resource
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from _timing import cpu_seconds, print_header, print_row
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from milviz import MILIS, MiFV, MiVLAD, datasets, evaluation

SHAPES = {  # bags, instances, features
    "Speaker": (430, 583_510, 20),
    "Process": (11_718, 118_417, 200),
    "2,000 × 10 × 200": (2_000, 20_000, 200),
}


def make_bags(n_bags: int, n_instances: int, d: int) -> tuple[list[np.ndarray], np.ndarray]:
    """Eight overlapping blobs; a fifth of a positive bag's instances come from a ninth."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(9, d)) * 4 / np.sqrt(d)
    sizes = 1 + rng.multinomial(n_instances - n_bags, np.full(n_bags, 1 / n_bags))
    y = np.arange(n_bags) % 2
    bags = []
    for size, label in zip(sizes, y, strict=True):
        blobs = rng.integers(8, size=size)
        blobs[: label * (1 + size // 5)] = 8
        bags.append(rng.normal(centres[blobs]))
    return bags, y


def make_sparse_bags(n_bags: int, n_instances: int, d: int) -> tuple[list[csr_array], np.ndarray]:
    """40 words an instance; in a positive bag, three instances take half of theirs from a topic."""
    rng, size, y = np.random.default_rng(0), n_instances // n_bags, np.arange(n_bags) % 2
    words = rng.integers(d, size=(n_bags, size, 40))
    words[y == 1, :3, :20] %= 100
    rows = np.arange(size).repeat(40)
    return [csr_array((rng.random(len(rows)), (rows, w.ravel())), (size, d)) for w in words], y


def _measure(job: Callable, shape: tuple[int, int, int], make: Callable) -> tuple[float, float]:
    bags, y = make(*shape)
    with threadpool_limits(1):
        start = time.process_time()
        job(bags, y)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / 1e6 * (1 if sys.platform == "darwin" else 1024)


def in_fresh_process(
    job: Callable, shape: tuple, make: Callable = make_bags
) -> tuple[float, float]:
    """CPU seconds of ``job(bags, y)``, and the peak MB of a process with Python and the bags."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measure, job, shape, make).result()


def papers() -> None:
    print_header("Shape", "Method", "K", "Ours (s)", "scikit-learn (s)", "Ratio", "Peak (MB)")
    for name in ("Speaker", "Process"):
        bags, y = make_bags(*SHAPES[name])
        instances = np.vstack(bags)
        for k in (2, 8):
            for model, codebook in [
                (MiVLAD(k, random_state=0), KMeans(k, random_state=0)),
                (
                    MiFV(k, random_state=0),
                    GaussianMixture(k, covariance_type="diag", random_state=0),
                ),
            ]:
                vectors = model.fit(bags, y).encoder_.transform(*model._prepare(bags))
                jobs = {
                    "ours": partial(model.fit, bags, y),
                    "codebook": partial(codebook.fit, instances),
                    "svm": partial(LinearSVC(random_state=0).fit, vectors, y),
                }
                seconds = cpu_seconds(jobs, rounds=3)
                ours, theirs = seconds["ours"], seconds["codebook"] + seconds["svm"]
                figures = [f"{value:.2f}" for value in (ours, theirs, ours / theirs)]
                peak = in_fresh_process(model.fit, SHAPES[name])[1]
                print_row([name, type(model).__name__, k, *figures, f"{peak:.0f}"])


def working_mb(model: object, bags: list[np.ndarray], y: np.ndarray) -> float:
    """What numpy and Python hold at the peak of a fit, beyond the bags and their vectors."""
    tracemalloc.start()
    model.fit(bags, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak - 8 * len(bags) * model.coef_.shape[1]) / 1e6


def growth() -> None:
    print_header("Shape", "Ten times the", "Method", "Time (s)", "Growth", "Working memory (MB)")
    for name, what in [("Speaker", "bag size"), ("Speaker", "bags"), ("Process", "bags")]:
        n_bags, n_instances, d = SHAPES[name]
        more_bags = 10 * n_bags if what == "bags" else n_bags
        sets = {"1": make_bags(*SHAPES[name]), "10": make_bags(more_bags, 10 * n_instances, d)}
        for model in (MiVLAD(random_state=0), MiFV(random_state=0)):
            jobs = {size: partial(model.fit, *data) for size, data in sets.items()}
            small, large = cpu_seconds(jobs, rounds=3).values()
            memory = " → ".join(f"{working_mb(model, *data):.0f}" for data in sets.values())
            times = f"{small:.2f} → {large:.2f}"
            print_row([name, what, type(model).__name__, times, f"{large / small:.1f}×", memory])


def _compare(bags: list[csr_array], y: np.ndarray) -> None:
    results = evaluation.compare((bags, y), "miVLAD", progress=False)
    assert (results.error == "").all()


def sparse() -> None:
    print_header("1,000 sparse bags of 10 × 20,000", "Time (s)", "Peak (MB)")
    jobs = {"`MiVLAD().fit`": MiVLAD(random_state=0).fit, "`compare`, miVLAD, 10 folds": _compare}
    for name, job in jobs.items():
        figures = in_fresh_process(job, (1_000, 10_000, 20_000), make_sparse_bags)
        print_row([name, *(f"{value:.0f}" for value in figures)])


def milis() -> None:
    print_header("MILIS on", "Time (s)", "Peak (MB)")
    musk2, folds = datasets.load("musk2"), StratifiedKFold(10, shuffle=True, random_state=0)
    model = MILIS(progress=False)
    job = partial(cross_val_score, model, musk2.bags, musk2.y, cv=folds)
    print_row(["Musk2, 10 folds", f"{cpu_seconds({'cv': job}, rounds=1)['cv']:.0f}", ""])
    name = "2,000 × 10 × 200"
    print_row([name, *(f"{value:.0f}" for value in in_fresh_process(model.fit, SHAPES[name]))])


def small() -> None:
    models = [MiVLAD(random_state=0), MiFV(random_state=0), MILIS(progress=False)]
    print_header("Fit on", *(f"{type(model).__name__} (ms)" for model in models))
    for data in [*map(datasets.toy, datasets.SCENES), *map(datasets.load, ["musk1", "musk2"])]:
        jobs = {str(model): partial(model.fit, data.bags, data.y) for model in models}
        seconds = cpu_seconds(jobs, rounds=3 if data.name == "musk2" else 21)
        print_row([data.name, *(f"{1000 * value:,.0f}" for value in seconds.values())])

    print_header("Statement", "Time (ms)")
    for statement in ("import milviz", "from milviz import MiFV"):
        script = f"from time import process_time as now; t = now(); {statement}; print(now() - t)"
        runs = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5)]
        print_row([f"`{statement}`", f"{1000 * statistics.median(runs):,.0f}"])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (papers, growth, sparse, milis, small)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
