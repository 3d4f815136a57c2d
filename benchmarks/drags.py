"""The Python in one drag of each explorer: python -m benchmarks.drags

An instance is moved, so that the whole method runs again, up to the text of the answer.
"""

import json
from itertools import cycle

from benchmarks._timing import cpu_seconds, print_header, print_row
from milviz import explore
from milviz.datasets import load
from milviz.walkthroughs import WALKTHROUGHS

ROUNDS = 21


def dragging(explorer):
    messenger, xs = explorer._messenger, cycle(range(120, 220, 3))
    messenger._send = json.dumps
    messenger.receive({"type": "hello"})
    panel = messenger.session.frames[messenger.session.step].panels[0].id
    drag = {"type": "drag", "handle": "instance", "key": "3", "panel": panel, "player": 1}
    return lambda: messenger.receive(drag | {"x": next(xs), "y": 150})


def main():
    musk = load("musk1")
    print_header("Explorer", "Toy scene (ms)", "Musk1 (ms)")
    for name, method in WALKTHROUGHS.items():
        if method.set_by_clicks:  # its bags cannot be dragged
            continue
        open_on = getattr(explore, name)
        seconds = cpu_seconds({"toy": dragging(open_on()), "musk": dragging(open_on(musk))}, ROUNDS)
        print_row([name, *(f"{1000 * value:.0f}" for value in seconds.values())])
    print_header("Overview ÷ the first frame shown", "Toy scene", "Musk1")
    for name in ("vlad", "fisher", "mivf", "milis", "attention"):
        open_on, ratios = getattr(explore, name), []
        for data in (None, musk):
            drags = {frame: dragging(open_on(data, frame=frame)) for frame in (None, "overview")}
            seconds = cpu_seconds(drags, ROUNDS)
            ratios.append(f"{seconds['overview'] / seconds[None]:.2f}")
        print_row([name, *ratios])


if __name__ == "__main__":
    main()
