"""A setup, run: its frames, or the bare bags and what is wrong if the method cannot run."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from milviz.drawing import Frame, Frames, LazyFrame
from milviz.session._setup import Setup
from milviz.walkthroughs import (
    WALKTHROUGHS,
    MethodWalkthrough,
    PreparedBags,
    all_bags,
    choose_view,
    folds,
    run,
    why_untested,
)

IN_A_BROWSER = sys.platform == "emscripten"
_LABELS = {
    control.name: control.label
    for method in WALKTHROUGHS.values()
    for control in method.own_controls
    if "_" in control.name
}


def in_words(error: Exception) -> str:
    """For the student, who sees "K" where Python says n_clusters."""
    if isinstance(error, ModuleNotFoundError) and IN_A_BROWSER:
        needed = "matplotlib" if error.name in ("matplotlib", "PIL") else "scikit-learn"
        return f"That needs {needed}, which this page lacks, so it is only in the notebook."
    if not isinstance(error, ValueError | OSError):
        return f"milviz could not do that ({type(error).__name__}: {error})."
    return re.sub(rf"\b({'|'.join(_LABELS)})\b(?!,)", lambda found: _LABELS[found[0]], str(error))


class Place(NamedTuple):
    """Where the reader is, in a form that can be found again in another run."""

    frame: str
    phase: str = ""
    offset: int = 0  # how far into the phase


class RunResult:
    def __init__(self, setup: Setup, must_run: bool = False) -> None:
        self.setup, self.problem = setup, ""
        self.walk: MethodWalkthrough | None = None
        try:
            self.walk = setup.walkthrough()
        except Exception as error:  # a user's own part may raise anything
            if must_run or isinstance(error, ModuleNotFoundError):  # no edit can mend that
                raise
            self.problem = in_words(error)
            self.frames = Frames([LazyFrame("Bags", "problem", self._bare)])
        else:
            frames = self.walk.frames
            draws = (partial(self.guarded, frames.__getitem__, step) for step in range(len(frames)))
            guarded = map(LazyFrame, frames.phases, frames.names, draws, frames.states)
            self.frames = Frames(guarded, listing=frames.listing)

    @cached_property
    def data(self) -> PreparedBags:
        """With the view that is on show."""
        if self.walk:
            return self.walk.data
        data = self.setup.prepared()
        data.view = choose_view(data)
        return data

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
        setup, trained = self.setup, self.walk.story.trained if self.walk else None
        if trained is None:
            return None, ""
        if self.data.is_tested:
            return (
                trained.accuracy,
                trained.caveat if trained.is_misleading else "held-out accuracy",
            )
        settings = setup.settings | ({"start": setup.start_rule} if setup.names_instances else {})
        try:
            models = [run(fold, settings)[1].trained for fold in folds(self.data)]
        except Exception:  # such as more centres than a fold has instances
            models = []
        right = [model.unseen_right for model in models if model]
        if not right:
            return None, why_untested(self.data)
        return float(np.concatenate(right).mean()), "cross-validated"

    def guarded(self, draw: Callable[..., Frame], *arguments: int) -> Frame:
        try:
            return draw(*arguments)
        except Exception as error:
            self.problem = in_words(error)
            return self._bare()

    def _bare(self) -> Frame:
        bags = all_bags(self.data).draw()
        return replace(bags, caption=self.problem, note="Your points are kept.")
