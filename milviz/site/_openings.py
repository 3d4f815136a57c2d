"""What each lesson opens on. A page shows it as a thing to touch, and a notebook as a still."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from milviz import course, walkthroughs
from milviz._files import bundled
from milviz._types import Floats
from milviz.datasets import BagData, smears, toy
from milviz.drawing import Frames, LazyFrame, embed
from milviz.session import new_setup
from milviz.site._puzzle import Puzzle, digit_puzzle, smear_puzzle


class Opening(NamedTuple):
    """`frame` asks the lesson's question. Those outside `first` to `last` would spoil a quiz."""

    walkthrough: Callable[[], Any]
    first: str
    frame: str
    last: str

    def player(self) -> str:
        walk = self.walkthrough()
        frames = walk.frames
        first, shown, last = map(frames.position, (self.first, self.frame, self.last))
        kept = [
            LazyFrame(frames.phases[step], frames.names[step], partial(frames.__getitem__, step))
            for step in range(first, last + 1)
        ]
        return embed(Frames(kept), walk.title, step=shown - first)


def fit_mixture(points: Floats, start: Any, n_rounds: int) -> tuple[Floats, Floats, Floats]:
    """A student's mistake: it gives the widths, and not the variances."""
    weights, means, variances = course.EXERCISES["fit_mixture"].solution(points, start, n_rounds)
    return weights, means, np.sqrt(variances)


def _explored(name: str, data: BagData | None, **settings: Any) -> Any:
    """The run behind an explorer that has no function in `walkthroughs`."""
    return new_setup(name, data, None, None, settings).walkthrough()


PUZZLES: dict[str, Callable[[], Puzzle]] = {
    "00_start_here": lambda: smear_puzzle(1),
    "01_bags": lambda: smear_puzzle(2),
    "09_real_bags": digit_puzzle,
}
OPENINGS = {
    "02_codebook": Opening(walkthroughs.kmeans, "start", "codebook", "codebook"),
    "03_mivlad": Opening(walkthroughs.vlad, "codebook", "residuals", "sum"),
    "04_vlad_goes_blind": Opening(
        lambda: walkthroughs.vlad(toy("witness")), "codebook", "sum", "other-bag"
    ),
    "05_mixture": Opening(walkthroughs.gmm, "bags", "E-0", "E-0"),
    "06_mifv": Opening(walkthroughs.fisher, "one-bag", "pull-sigma", "other-bag"),
    "07_density": Opening(walkthroughs.density, "one-bag", "choice", "other-bag"),
    "08_milis": Opening(
        lambda: walkthroughs.milis(toy("strays", 16, random_state=12)),
        "bags",
        "prototypes",
        "one-bag",
    ),
    "10_which_method": Opening(lambda: _explored("compare", None), "overview", "overview", "MILIS"),
    "11_open_problem": Opening(walkthroughs.representatives, "negatives", "pick", "picks"),
    "12_pictures": Opening(
        lambda: walkthroughs.bags(smears(24), unseen=smears(24, random_state=1)),
        "picture",
        "patches",
        "fly",
    ),
    "13_attention": Opening(walkthroughs.attention, "step-0", "result", "result"),
    "14_guess_the_witnesses": Opening(walkthroughs.emdd, "bag-1", "bag-2", "landscape"),
    "15_where_they_came_from": Opening(
        lambda: walkthroughs.miles(toy("witness", 16)), "bags", "matrix", "matrix"
    ),
    "16_build_it_yourself": Opening(lambda: course.draw(fit_mixture), "0", "4", "4"),
    "17_which_rule_did_it_learn": Opening(
        lambda: walkthroughs.fisher(unseen_bag=1, reveal=True), "unseen", "overview", "overview"
    ),
    "18_can_you_trust_the_heat_map": Opening(
        lambda: _explored("evidence", toy("witness", witness_rate=0.5), method="MILIS"),
        "scores",
        "kinds",
        "kinds",
    ),
}


def lesson_pictured(picture: bytes) -> str:
    """The lesson of ours whose still this is, or "" for a lecturer's own picture."""
    stills = bundled("notebooks").glob("images/*.png")
    return next((still.stem for still in stills if still.read_bytes() == picture), "")
