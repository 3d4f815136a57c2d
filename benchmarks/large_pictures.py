"""How long large data takes to reach its first picture: python -m benchmarks.large_pictures"""

import statistics
import timeit

from milviz import explore, walkthroughs
from milviz.datasets import toy
from milviz.drawing import still

MANY, LARGE = toy(n_bags=2000), toy(n_bags=20, bag_size=5000)
CASES = {
    "`walkthroughs.milis`, 2,000 bags": lambda: walkthroughs.milis(MANY)._repr_html_(),
    "`explore.compare`, 2,000 bags": lambda: still(explore.compare(MANY).walkthrough.frames[0]),
    "`walkthroughs.density`, 20 bags of 5,000": lambda: walkthroughs.density(LARGE)._repr_html_(),
}

if __name__ == "__main__":
    for name, show in CASES.items():
        print(f"| {name} | {statistics.median(timeit.repeat(show, number=1, repeat=3)):.1f} s |")
