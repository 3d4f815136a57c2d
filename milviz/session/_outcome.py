"""A setup, run: its frames, or the bare bags and what is wrong if the method cannot run."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from milviz.drawing import Frame, Frames, LazyFrame
from milviz.session._controls import in_words
from milviz.session._setup import Setup
from milviz.walkthroughs import MethodWalkthrough, all_bags


class Place(NamedTuple):
    """Where the reader is, in a form that can be found again in another run."""

    frame: str
    phase: str = ""
    offset: int = 0  # how far into the phase


class Outcome:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.problem = setup, ""
        self.walk: MethodWalkthrough | None = None
        try:
            self.walk = setup.walkthrough()
        except ModuleNotFoundError:  # no edit can mend that, so the last picture should stay
            raise
        except Exception as error:  # a user's own part may raise anything
            self.problem = in_words(error)
            self.frames = Frames([LazyFrame("Bags", "problem", self._bare)])
        else:
            frames = self.walk.frames
            draws = (partial(self.guarded, frames.__getitem__, step) for step in range(len(frames)))
            self.frames = Frames(map(LazyFrame, frames.phases, frames.names, draws, frames.states))

    def place_of(self, step: int) -> Place:
        phase = self.frames.phases[step]
        return Place(self.frames.names[step], phase, step - self.frames.phases.index(phase))

    def step_for(self, place: Place) -> int:
        """The frame of that name or, failing that, the nearest one in that phase."""
        names, (name, phase, offset) = self.frames.names, place
        if name in names:
            return names.index(name)
        steps = [step for step, own in enumerate(self.frames.phases) if own == phase]
        kind = name.partition("-")[0]  # such as "pull", or "hop"
        alike = [step for step in steps if names[step].partition("-")[0] == kind]
        if alike and not self.setup.is_pinned:
            return min(alike, key=lambda step: abs(step - steps[0] - offset))
        if steps:
            return steps[-1 if self.setup.is_pinned else min(offset, len(steps) - 1)]
        return self.walk.frames.position(None) if self.walk else 0

    @cached_property
    def score(self) -> tuple[float | None, str]:
        """The accuracy, where there is one classifier, and how it was measured."""
        if self.walk is None or self.walk.vectors is None:
            return None, ""
        if self.setup.unseen is not None:
            is_stuck = "every" in self.walk.caveat
            return self.walk.accuracy, self.walk.caveat if is_stuck else "held-out accuracy"
        folds = [Outcome(fold).walk for fold in self.setup.folds()]
        right = [w.accuracy * len(w.unseen) for w in folds if w and w.unseen and w.accuracy]
        if not folds or None in folds:  # such as more centres than a fold has instances
            return None, "too few bags to test"
        return sum(right) / len(self.setup.train), "cross-validated"

    def guarded(self, draw: Callable[..., Frame], *arguments: int) -> Frame:
        try:
            return draw(*arguments)
        except Exception as error:
            self.problem = in_words(error)
            return self._bare()

    def _bare(self) -> Frame:
        bags = all_bags(self.setup.plotted())
        return replace(bags, caption=self.problem, note="Your points are kept.")
