"""The time and memory that large data takes to its first picture.

Run as ``python -m benchmarks.large_pictures``, or name some walkthroughs. Each case has a process
of its own, whose peak includes the user's data.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks._timing import print_header, print_row
from milviz import explore, walkthroughs
from milviz.datasets import BagData, toy
from milviz.drawing import still
from milviz.walkthroughs import WALKTHROUGHS


def wide():
    """Noise alone, but for one witness, so that k-means and EM find no quick end."""
    bags, y = np.random.default_rng(0).normal(size=(2000, 10, 1024)), np.arange(2000) % 2
    bags[y == 1, 0, :32] += 2
    return BagData(bags, y)


DATA = {
    "2,000 toy bags": lambda: toy(n_bags=2000),
    "20 toy bags of 5,000": lambda: toy(n_bags=20, bag_size=5000),
    "2,000 bags of 10 × 1,024": wide,
}


def measure(name, kind):
    """The slower of an explorer's first picture and a walkthrough's whole player."""
    data, start = DATA[kind](), time.perf_counter()
    try:
        session = getattr(explore, name)(data)._session
    except ValueError as error:
        if "too large" not in str(error):
            raise
        return "refuses"
    still(session.frames[session.step])
    middle = time.perf_counter()
    del session
    if name != "compare":
        getattr(walkthroughs, name)(data)._repr_html_()
    seconds = max(middle - start, time.perf_counter() - middle)
    return f"{seconds:.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB"


if __name__ == "__main__":
    print_header("Method", *DATA)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for name in sys.argv[1:] or WALKTHROUGHS:
            print_row([name, *(fresh.submit(measure, name, kind).result() for kind in DATA)])
