"""Fit time against size for every method:  python -m benchmarks.fit_time

Writes data/results/fit_time*.csv, the tables of docs/fit-time.md and, with Chromium on the PATH,
its picture. Run it on an idle computer. It needs WebKB, which `milviz.datasets.load` fetches.
"""

import shutil
from functools import partial

import numpy as np
import pandas as pd

from benchmarks._timing import cpu_seconds, within
from benchmarks.accuracy_tables import WEBKB
from benchmarks.results import ROOT, fill, save
from milviz import charts, datasets, evaluation
from milviz.evaluation._timing import _synthetic_bags

FAST = ("miVLAD", "miFV")
N_BAGS = (50, 100, 200, 400, 700, 1600, 6400)  # 700 is near the most that a 2 GB kernel holds
SHAPES = {  # bags, instances in each, features
    "8,000": (400, 20, 20),
    "14,000": (700, 20, 20),
    "32,000": (1600, 20, 20),
    "128,000": (6400, 20, 20),
    "Process's shape": (11_718, 10, 200),
    "Speaker's shape": (430, 1357, 20),
}
RIVALS = ("MILIS", "MIWrapper", "CCE", "MILES", "EM-DD", "mi-SVM", "MIBoosting", "miGraph")
LIMIT = 30  # seconds
SMALL = 8000  # instances: the table of small fits ends here, and that of large ones starts after


def timed(method, bags, y):
    """Seconds, or why there are none."""
    try:
        return cpu_seconds({"fit": partial(method.fit, bags, y)}, rounds=1)["fit"], ""
    except ValueError as error:
        if "max_memory_gb" not in str(error):
            raise
        return np.nan, "refuses"


def timed_rows(dataset, methods, bags, y):
    for name, method in methods.items():
        method.set_params(random_state=0).fit(*_synthetic_bags(20, 20, 20, 0))  # imports are slow
        job = partial(timed, method, bags, y)
        yield dataset, name, *(within(LIMIT, job) or (np.nan, "out of time"))


def large_fits():
    rows = []
    for name in WEBKB:
        half = datasets.load(name).subset(slice(None, None, 2))
        rows += timed_rows(name, evaluation.named_methods(None), half.bags, half.y)
    late = set()
    for name, shape in SHAPES.items():
        methods = evaluation.named_methods([m for m in (*FAST, *RIVALS) if m not in late])
        found = list(timed_rows(name, methods, *_synthetic_bags(*shape, 0)))
        if shape[1:] == (20, 20):  # the later shapes are no smaller than the last of these
            late |= {method for _, method, _, error in found if error == "out of time"}
        rows += found
    return pd.DataFrame(rows, columns=["dataset", "method", "fit_time", "error"])


def large_tables(times):
    """Cells of "seconds (times miVLAD's)"."""
    unit = times[times.method == "miVLAD"].set_index("dataset").fit_time

    def cell(row):
        if row.error == "refuses":
            return row.error
        over, seconds = ("over ", LIMIT) if row.error else ("", row.fit_time)
        return f"{over}{rounded(seconds)} ({over}{rounded(seconds / unit[row.dataset])}×)"

    cells = times.assign(cell=[cell(row) for row in times.itertuples()])
    table = cells.pivot(index="method", columns="dataset", values="cell").fillna("")
    return {
        "webkb": table.loc[list(evaluation.METHODS), WEBKB].rename(columns=str.capitalize),
        "large": table.loc[[*FAST, *RIVALS], [name for name in SHAPES if name != f"{SMALL:,}"]],
    }


def stored_tables():
    small, large = map(evaluation.stored_results, ("fit_time", "fit_time_large"))
    return tables(small) | large_tables(large)


def tables(times):
    def cell(row):
        if row.error:
            return "refuses" if "max_memory_gb" in row.error else "fails"
        return rounded(row.fit_time)

    cells = times.assign(cell=[cell(row) for row in times.itertuples()])
    seconds = cells.pivot(index="method", columns="n_instances", values="cell").fillna("")
    seconds = seconds.loc[:, :SMALL]
    finished = times.dropna(subset="fit_time").set_index(["method", "n_instances"])
    rows = {}
    for name in evaluation.METHODS:
        if name in (*FAST, "miV&F", "Simple-MI"):
            continue
        own = finished.fit_time[name]
        rows[name] = {"Instances": f"{own.index[0]:,} to {own.index[-1]:,}"}
        for fast in FAST:
            ratios = (own / finished.fit_time[fast]).dropna()
            rows[name][f"{fast} is faster by"] = f"{rounded(ratios.min())}–{rounded(ratios.max())}×"
        rows[name]["Accuracy: method, miVLAD, miFV"] = ", ".join(
            f"{finished.accuracy[method, own.index[-1]]:.0%}" for method in (name, *FAST)
        )
    return {
        "speedups": pd.DataFrame(rows).T,
        "seconds": seconds.loc[list(evaluation.METHODS)].rename(columns="{:,}".format),
    }


def rounded(value):
    """To two figures, which is all that a timing is good for."""
    return f"{float(f'{value:.2g}'):g}"


def photograph(figure, path):
    if (chromium := shutil.which("chromium")) is None:
        print(f"Chromium is not on the PATH, so {path.name} stays as it is.")
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1000, "height": 720}, device_scale_factor=1.5)
        page.set_content(figure.to_html(config={"displayModeBar": False}))
        page.locator(".js-plotly-plot").screenshot(path=path)


def main():
    times = evaluation.fit_times(n_bags=N_BAGS, n_repeats=3, time_limit=2)
    large = large_fits()
    save("fit_time", times)
    save("fit_time_large", large)
    for name, table in stored_tables().items():
        fill("fit-time.md", name, table)
    photograph(charts.fit_times(times), ROOT / "docs" / "images" / "fit-time.png")


if __name__ == "__main__":
    main()
