"""Fit time against size for every method:  python -m benchmarks.fit_time

Writes data/results/fit_time.csv, the tables of docs/fit-time.md and, with Chromium on the PATH,
its picture. Run it on an idle computer.
"""

import platform
import shutil
import time

import pandas as pd
import psutil

from benchmarks.results import ROOT, fill, save
from milviz import charts, evaluation

FAST = ("miVLAD", "miFV")
N_BAGS = (50, 100, 200, 400, 700, 1600, 6400)  # 700 is near the most that a 2 GB kernel holds


def tables(times):
    def cell(row):
        if row.error:
            return "refuses" if "max_memory_gb" in row.error else "fails"
        return rounded(row.fit_time)

    cells = times.assign(cell=[cell(row) for row in times.itertuples()])
    seconds = cells.pivot(index="method", columns="n_instances", values="cell").fillna("")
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
        rows[name]["Accuracy: it, miVLAD, miFV"] = ", ".join(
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
    before, own, started = psutil.cpu_times(), time.process_time(), time.monotonic()
    times = evaluation.fit_times(n_bags=N_BAGS, n_repeats=3, time_limit=2)
    after, seconds = psutil.cpu_times(), time.monotonic() - started
    busy = sum(getattr(after, kind) - getattr(before, kind) for kind in ("user", "system"))
    others = max(0, busy - (time.process_time() - own)) / seconds
    save("fit_time", times)
    for name, table in tables(evaluation.stored_results("fit_time")).items():
        fill("fit-time.md", name, table)
    conditions = (
        f"The run took {seconds / 60:.0f} minutes, with Python {platform.python_version()}. Other "
        f"work kept {others:.1f} of the {psutil.cpu_count()} cores busy meanwhile."
    )
    fill("fit-time.md", "conditions", conditions)
    photograph(charts.fit_times(times), ROOT / "docs" / "images" / "fit-time.png")


if __name__ == "__main__":
    main()
