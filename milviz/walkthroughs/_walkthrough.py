"""What the functions of this package return."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from milviz._methods import WALKTHROUGHS
from milviz._types import Floats, Labels
from milviz._words import number
from milviz.bags import Bags, check_bags
from milviz.datasets import BagData
from milviz.drawing import Frame, Frames, LazyFrame, arranged, embed, save, still
from milviz.walkthroughs._editing import while_editing
from milviz.walkthroughs._patches import has_pictures, with_patches_in_tips
from milviz.walkthroughs._plane import WITNESS_LEGEND
from milviz.walkthroughs._plotted import PlottedData
from milviz.walkthroughs._trained_svm import TrainedSVM


class Walkthrough:
    """Frames that a notebook shows in a player: a method's, or your own.

    Attributes
    ----------
    frames : a sequence of `Frame`; `frames.names` and `frames.phases` list theirs, and
        `frames.states` the centroids, mixture or prototypes that each shows.
    title : what it is called.
    train, unseen : the bags that it learns from, and those that it is tested on (or None).
    """

    train: BagData | None = None
    unseen: BagData | None = None

    def __init__(self, title: str = "", frames: Iterable[Frame] = ()) -> None:
        self.title = str(title)
        self.frames = frames if isinstance(frames, Frames) else Frames(arranged(frames))

    def __repr__(self) -> str:
        return f"<Walkthrough {self.title!r}: {len(self.frames)} frames>"

    def _repr_html_(self) -> str:
        return embed(self.frames, self.title, still(self.frames[self.frames.position(None)]))

    @cached_property
    def model(self) -> Any:
        """The estimator with the same settings, fitted on `train`; None if there is none."""
        return self._fit_model()

    @property
    def vectors(self) -> Floats | None:
        """Each training bag's vector, as drawn; None if there is no classifier."""
        return None if (svm := self._svm()) is None else svm.vectors

    @property
    def objective(self) -> float | None:
        """Q, which the SVM on show has minimised; None if there is no classifier."""
        return None if (svm := self._svm()) is None else svm.objective

    @property
    def predictions(self) -> Labels | None:
        """The label predicted for each bag of `unseen`; of many classes, "c" or "not c"."""
        return None if self.unseen is None or (svm := self._svm()) is None else svm.predictions

    @property
    def accuracy(self) -> float | None:
        """The share of the bags of `unseen` that are predicted rightly."""
        return None if self.unseen is None or (svm := self._svm()) is None else svm.accuracy

    def save(
        self,
        path: str | os.PathLike[str],
        frame: int | str | Iterable[int | str] | None = None,
        *,
        theme: str = "light",
        caption: bool = True,
        dpi: float | None = None,
    ) -> Path:
        """Write a self-contained page (.html), an animation (.gif) or a figure (.png, .svg, .pdf).

        A figure shows `frame`, a position or a name; by default, the most telling one. A list of
        those, or "all", gives a PDF a page for each, and chooses a GIF's frames. `theme` is
        "light" or "dark", `caption=False` leaves out the sentence on top, and `dpi` is 144 by
        default (72 for a GIF); a page ignores these three.
        """
        shown: int | list[int]
        if isinstance(frame, str) or not isinstance(frame, Iterable):
            shown = [*range(len(self.frames))] if frame == "all" else self.frames.position(frame)
        elif not (shown := [self.frames.position(one) for one in frame]):
            raise ValueError('frame is empty. List at least one, or pass "all".')
        return save(self.frames, path, self.title, shown, theme, caption=caption, dpi=dpi)

    def _svm(self) -> TrainedSVM | None:
        return None

    def _fit_model(self) -> Any:
        return None


class MethodWalkthrough(Walkthrough):
    """Of one of our methods on 2-D bags. `scales` says what each "scale" comes to."""

    def __init__(
        self,
        title: str,
        plot: PlottedData,
        frames: Iterable[LazyFrame],
        headline: str,
        *,
        warning: str = "",
        svm: Callable[[], TrainedSVM | None] = lambda: None,
        model: Callable[[], Any] = lambda: None,
        scales: dict[str, Callable[[], float]] | None = None,
        verdicts: Callable[[Bags], dict[str, bool]] | None = None,
    ) -> None:
        if editing := plot.editing:
            frames = [f._replace(draw=partial(while_editing, plot, editing, f)) for f in frames]
        if has_pictures(plot):
            frames = [f._replace(draw=partial(with_patches_in_tips, plot, f)) for f in frames]
        revealed = [WITNESS_LEGEND] if plot.reveal and plot.witnesses is not None else []
        super().__init__(title, Frames(frames, f"{warning} {plot.note}", revealed, headline))
        self.train, self.unseen, self.scales = plot.train, plot.unseen, scales or {}
        self._verdicts = verdicts
        vars(self).update(_svm=svm, _fit_model=model)

    def verdict_on(self, bag: Floats) -> str:
        """What each classifier on show calls this bag."""
        bags, kinds = check_bags([bag]), ("negative", "positive")
        if self._verdicts:
            return ", ".join(f"{kinds[said]} by {n}" for n, said in self._verdicts(bags).items())
        f = float(svm.decide(bags)[0]) if (svm := self._svm()) else 0
        return f"{kinds[f > 0]} (f = {number(f)})" if svm else ""

    @property
    def caveat(self) -> str:
        return svm.caveat if (svm := self._svm()) else ""


def estimator_of(
    walkthrough: str, plot: PlottedData, drawn: dict[str, Any], **settings: Any
) -> Callable[[], Any]:
    """Fits the estimator with the parts that were `drawn`, and only then gives it `settings`.

    So it holds the picture's own codebook even if a second run would choose another.
    """

    def fit() -> Any:
        model = WALKTHROUGHS[walkthrough].new_estimator(standardize=False, **settings | drawn)
        model.positive = (
            None if plot.positive_target == 1 == plot.classes[-1] else plot.positive_target
        )
        return model.fit(plot.train.bags, plot.targets).set_params(**settings)

    return fit
