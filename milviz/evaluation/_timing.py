"""Fit time against the size of the data."""

from collections.abc import Sequence
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from milviz._parameters import draw_seed, flag, generator, positive_number, whole_number
from milviz._types import Floats, Labels, Seed
from milviz.evaluation._fold import describe
from milviz.evaluation._inputs import named_methods
from milviz.evaluation._tables import require_columns
from milviz.fitting import seeded_copy

_N_BLOBS = 8
_WITNESS_RATE = 0.2
_SHORTEST_RUN = 0.02  # seconds; Windows counts processor time in steps of 16 ms


def fit_times(
    methods: Any = None,
    n_bags: Sequence[int] = (20, 40, 80, 160),
    *,
    bag_size: int = 20,
    n_features: int = 20,
    n_repeats: int = 1,
    time_limit: float = 2.0,
    progress: bool = True,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Time each method's `fit` on synthetic bags, in seconds of processor time on one thread.

    Parameters
    ----------
    methods : as in `compare`; None is all.
    n_bags : the sizes to try. Every bag has `bag_size` instances of `n_features` features.
    n_repeats : report the median of this many fits, each on fresh bags.
    time_limit : a method that took longer than this, or failed, is not tried on larger sizes.

    Returns
    -------
    One row per size and method tried: method, n_bags, n_instances, fit_time, accuracy (on 200
    unseen bags, to show that a fast method still learns) and error.
    """
    if np.ndim(n_bags) != 1 or not len(n_bags):
        raise ValueError(f"n_bags must list the sizes to try; got {n_bags!r}.")
    sizes = sorted({whole_number("Each of n_bags", size, minimum=2) for size in n_bags})
    shape = whole_number("bag_size", bag_size), whole_number("n_features", n_features)
    limit, seed = positive_number("time_limit", time_limit), draw_seed(random_state)
    repeats = range(whole_number("n_repeats", n_repeats))
    running = {name: seeded_copy(method, seed) for name, method in named_methods(methods).items()}
    rows = []
    with threadpool_limits(1):
        for size in tqdm(sizes, unit="size", leave=False, disable=not flag("progress", progress)):
            draws = [_synthetic_bags(size + 200, *shape, seed + repeat) for repeat in repeats]
            for name, method in list(running.items()):
                try:
                    seconds, accuracy = np.median([_time(method, *d, size) for d in draws], axis=0)
                    error = ""
                except Exception as failure:
                    seconds, accuracy, error = np.nan, np.nan, describe(failure)
                rows.append((name, size, size * shape[0], seconds, accuracy, error))
                if error or seconds > limit:
                    del running[name]
    columns = ["method", "n_bags", "n_instances", "fit_time", "accuracy", "error"]
    return pd.DataFrame(rows, columns=columns)


def speedups(times: pd.DataFrame, of: Sequence[str] = ("miVLAD", "miFV")) -> pd.DataFrame:
    """How many times faster the methods `of` fit than each other one, in `fit_times`'s results.

    Each row is taken at the largest size, `n_instances`, that all of them finished.
    """
    require_columns(times, ["method", "n_instances", "fit_time"], "fit_times")
    fast = [of] if isinstance(of, str) else list(of)
    table = times.pivot(index="n_instances", columns="method", values="fit_time")
    for name in fast:
        if name not in table:
            raise ValueError(f"of names {name!r}, which was not timed.")
    rows = {}
    for name in times.method.unique():
        if name not in fast and len(shared := table[[name, *fast]].dropna()):
            rows[name] = [shared.index[-1], *(shared[name].iloc[-1] / shared[fast].iloc[-1])]
    ratios = pd.DataFrame.from_dict(rows, orient="index", columns=["n_instances", *fast])
    return ratios.rename_axis("method")


def _time(method: Any, bags: list[Floats], y: Labels, n_training: int) -> tuple[float, float]:
    started, fits = process_time(), 0
    while (spent := process_time() - started) < _SHORTEST_RUN or not fits:
        method.fit(bags[:n_training], y[:n_training])
        fits += 1
    return spent / fits, float(np.mean(method.predict(bags[n_training:]) == y[n_training:]))


def _synthetic_bags(
    n_bags: int, bag_size: int, n_features: int, seed: int
) -> tuple[list[Floats], Labels]:
    """Overlapping unit Gaussians; a fifth of each positive bag comes from one more."""
    rng = generator(seed)
    centres = rng.normal(scale=3 / np.sqrt(n_features), size=(_N_BLOBS + 1, n_features))
    y = np.arange(n_bags) % 2
    blobs = rng.integers(_N_BLOBS, size=(n_bags, bag_size))
    blobs[y == 1, : max(1, round(_WITNESS_RATE * bag_size))] = _N_BLOBS
    return list(rng.normal(centres[blobs])), y
