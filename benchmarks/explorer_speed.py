"""Explorers beside `interact` with matplotlib, in real JupyterLab.

Run as ``python -m benchmarks.explorer_speed [NAME ...]``.

Times are taken inside the page, from the input event to the paint that shows its result. Rounds
of the two alternate, and the table gives medians.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from milviz.walkthroughs import WALKTHROUGHS
from tests.lab import Lab, ask_kernel, chromium, command, show_cell, wait_until_idle, watched_page

ROUNDS = 3
WITH_DRAGS = [name for name, method in WALKTHROUGHS.items() if not method.set_by_clicks]
STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text(encoding="utf-8")


def handles(name):
    """The marks to drag, and the label of the slider to turn."""
    method = WALKTHROUGHS[name]
    layer = (
        "plane/centres" if method.landmarks and not method.landmarks.are_instances else "plane/pool"
    )
    slider = next(control for control in method.own_controls if control.kind == "slider")
    return "plane-0/pool" if name == "compare" else layer, slider.label


# The rival only redraws: its frames are computed beforehand.
INTERACT = """
from ipywidgets import IntSlider, interact
from IPython.display import Image, display
from milviz.drawing import figure
import io
frames = list(e.walkthrough.frames)
@interact(step=IntSlider(max(1, e._session.step), max=len(frames) - 1))
def redraw(step):
    png = io.BytesIO()
    figure(frames[step]).savefig(png, format="png", dpi=72)
    display(Image(png.getvalue()))
"""

RSS = "import psutil, gc; gc.collect(); print(psutil.Process().memory_info().rss / 1e6)"


def run_cell(page, index, source):
    page.evaluate(
        """([index, source]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.model.cells.get(index).sharedModel.setSource(source);
            notebook.activeCellIndex = index;
        }""",
        [index, source],
    )
    command(page, "notebook:run-cell")
    wait_until_idle(page)


def ready(page):
    page.wait_for_selector(".milviz-player[data-complete]:not([data-gliding], [data-busy])")
    ask_kernel(page, "")


def drag(page, layer, direction):
    """The times of single moves, and from the release of a fast sweep to the settled picture."""
    box = page.locator(f'[data-layer="{layer}"] > *').last.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    moves = []
    for step in range(1, 6):
        page.evaluate("void (window.timing = stopwatch.afterPointer('pointermove'))")
        page.mouse.move(x + 5 * step * direction, y)
        moves.append(page.evaluate("timing"))
    page.evaluate("void (window.timing = stopwatch.afterPointer('pointerup'))")
    page.mouse.move(x + 5 * direction, y - 20 * direction, steps=30)
    page.mouse.up()
    return moves, page.evaluate("timing")


def every_step(page, motion):
    page.emulate_media(reduced_motion=motion)
    player = page.locator(".milviz-player")
    player.get_by_label("Speed").select_option("4")
    player.press("Home")
    times = []
    for _ in range(int(player.get_attribute("data-steps")) - 1):
        ready(page)
        times.append(page.evaluate("stopwatch.step('ArrowRight')"))
    page.emulate_media(reduced_motion="no-preference")
    return times


def measure(page, name):
    layer, slider = handles(name)
    run_cell(page, 0, f"import milviz\ne = milviz.explore.{name}()\ne")
    run_cell(page, 1, INTERACT)
    times = {key: [] for key in ("redraw", "drag", "parameter", "settled")}
    for round_ in range(ROUNDS):
        there_and_back = ["ArrowLeft", "ArrowRight"]
        show_cell(page, 1)
        page.wait_for_selector(".widget-interact img")
        times["redraw"] += [page.evaluate("(k) => stopwatch.redraw(k)", k) for k in there_and_back]
        show_cell(page, 0)
        if round_ == 0:  # its first task may have opened another tab
            page.locator("[data-control=tab] button").first.click()
            ready(page)
        knob = page.get_by_role("slider", name=slider, exact=True)
        is_at_end = knob.input_value() == knob.get_attribute("max")
        for key in there_and_back if is_at_end else there_and_back[::-1]:
            ready(page)
            times["parameter"].append(page.evaluate("(a) => stopwatch.turn(...a)", [slider, key]))
        ready(page)
        moves, settled = drag(page, layer, (-1) ** round_)
        times["drag"] += moves
        times["settled"].append(settled)
        page.get_by_role("button", name="Undo").click()
        ask_kernel(page, "")
    times["step"], times["jump"] = every_step(page, "no-preference"), every_step(page, "reduce")
    return {key: statistics.median(values) for key, values in times.items()}


def on_musk(page, name):
    """Seconds from running the cell to the picture; a drag there, and one on the toy scene."""
    opening, drags = [], {"": [], "milviz.datasets.load('musk1')": []}
    for round_ in range(ROUNDS):
        for data, times in drags.items():
            start = time.perf_counter()
            run_cell(page, 0, f"e = milviz.explore.{name}({data})\ne")
            page.wait_for_selector(".milviz-player[data-step]")
            if data:
                opening.append(time.perf_counter() - start)
            show_cell(page, 0)
            ready(page)
            times += drag(page, handles(name)[0], (-1) ** round_)[0]
    toy, musk = map(statistics.median, drags.values())
    return f"{statistics.median(opening):.1f} s | {musk:.0f} ({musk / toy:.1f}×)"


def memory(page):
    names = list(WALKTHROUGHS)[:10]
    ten = f"import milviz\nfor name in {names}:\n    display(getattr(milviz.explore, name)())"
    sizes = []
    for _ in range(4):
        run_cell(page, 0, ten)
        page.wait_for_function(
            "document.querySelectorAll('.milviz-player[data-complete]').length === 10"
        )
        sizes.append(round(json.loads(ask_kernel(page, RSS))))
    return sizes


def main():
    with tempfile.TemporaryDirectory() as home, chromium() as browser, Lab(home) as lab:
        with watched_page(browser) as page:
            lab.write("speed.ipynb", "", "")
            lab.open(page, "speed.ipynb")
            page.add_script_tag(content=STOPWATCH)
            columns = "`interact` | Step | Step, no glide | Drag | Parameter | Settled"
            print(f"| Explorer | {columns} | Musk1 opens | Its drag |\n|{'---|' * 9}")
            for name in sys.argv[1:] or WITH_DRAGS:
                ms = measure(page, name)
                ours = (
                    f"{ms[k]:.0f} ({ms['redraw'] / ms[k]:.1f}×)"
                    for k in ("step", "jump", "drag", "parameter")
                )
                toy = f"{ms['redraw']:.0f} | {' | '.join(ours)} | {ms['settled']:.0f}"
                print(f"| {name} | {toy} | {on_musk(page, name)} |", flush=True)
        with watched_page(browser) as page:
            lab.write("memory.ipynb", "")
            lab.open(page, "memory.ipynb")
            print(f"\nKernel with ten explorers, after each run of their cell (MB): {memory(page)}")


if __name__ == "__main__":
    main()
