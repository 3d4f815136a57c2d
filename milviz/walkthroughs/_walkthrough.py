"""What the functions of this package return."""

import os
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from milviz._palette import label_colours
from milviz._types import Floats, Labels
from milviz._words import number
from milviz.bags import check_bags
from milviz.datasets import BagData
from milviz.drawing import Frame, Frames, arranged, embed, save, still
from milviz.walkthroughs._choose_view import choose_view
from milviz.walkthroughs._code import listing_for
from milviz.walkthroughs._parts.editing import while_editing
from milviz.walkthroughs._parts.story import run
from milviz.walkthroughs._parts.thumbnails import has_thumbnails, with_thumbnails
from milviz.walkthroughs._run import Linear, PreparedBags, Trained, note_on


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
    _trained: Trained | None = None

    def __init__(self, title: str = "", frames: Iterable[Frame] = ()) -> None:
        self.title = str(title)
        self.frames = frames if isinstance(frames, Frames) else Frames(arranged(frames))

    def __repr__(self) -> str:
        return f"<Walkthrough {self.title!r}: {len(self.frames)} frames>"

    def _repr_html_(self) -> str:
        headline = self.frames[self.frames.position(None)]
        return embed(self.frames, self.title, still(headline), self.frames.first)

    @cached_property
    def model(self) -> Any:
        """The estimator with the same settings, fitted on `train`; None if there is none."""
        return self._fit_model()

    @property
    def code(self) -> str | None:
        """The source of the method's `train` and `decide`; None if it has no such pair."""
        return self.frames.listing.source if self.frames.listing else None

    @property
    def vectors(self) -> Floats | None:
        """Each training bag's vector, as drawn; None if the method makes none."""
        return self._trained.vectors if isinstance(self._trained, Linear) else None

    @property
    def objective(self) -> float | None:
        """Q, which the classifier on show has minimised; None if there is none."""
        return self._trained.objective if self._trained else None

    @property
    def predictions(self) -> Labels | None:
        """The label predicted for each bag of `unseen`; of many classes, "c" or "not c"."""
        return self._trained.predictions if self._trained and self.unseen else None

    @property
    def accuracy(self) -> float | None:
        """The share of the bags of `unseen` that are predicted rightly, if they have labels."""
        return self._trained.accuracy if self._trained and self._trained.data.is_tested else None

    def save(
        self,
        path: str | os.PathLike[str],
        frame: int | str | Iterable[int | str] | None = None,
        *,
        theme: str = "light",
        caption: bool = True,
        dpi: float | None = None,
        panels: Iterable[int] | None = None,
        formula: bool = True,
    ) -> Path:
        """Write a self-contained page (.html), an animation (.gif) or a figure (.png, .svg, .pdf).

        A figure shows `frame`, a position or a name; by default, the most telling one. A list of
        those, or "all", gives a PDF a page for each, and chooses a GIF's frames. `theme` is
        "light" or "dark", `caption=False` leaves out the sentence on top, and `dpi` is 144 by
        default (72 for a GIF); `panels` keeps only those at these positions, from 0, and
        `formula=False` leaves out the formula. A page ignores all these.
        """
        shown: int | list[int]
        if isinstance(frame, str) or not isinstance(frame, Iterable):
            shown = [*range(len(self.frames))] if frame == "all" else self.frames.position(frame)
        elif not (shown := [self.frames.position(one) for one in frame]):
            raise ValueError('frame is empty. List at least one, or pass "all".')
        look: Any = {"caption": caption, "dpi": dpi, "panels": panels, "formula": formula}
        return save(self.frames, path, self.title, shown, theme, self.frames.first, **look)

    def _fit_model(self) -> Any:
        return None


class MethodWalkthrough(Walkthrough):
    """A story of one of our methods, seen through a view."""

    def __init__(self, data: PreparedBags, settings: dict[str, Any]) -> None:
        data, story = run(data, settings)
        self.data, self.story, self._trained = data, story, story.trained
        self.train, self.unseen = data.train, data.unseen
        data.view = choose_view(data, self._scores_of_bag)
        frames = story.frames
        if editing := data.editing:
            frames = [f._replace(draw=partial(while_editing, data, editing, f)) for f in frames]
        if has_thumbnails(data):
            frames = [f._replace(draw=partial(with_thumbnails, data, f)) for f in frames]
        note = " ".join(filter(None, [story.warning, data.view.note, note_on(data)]))
        listing = listing_for(data.method, settings)
        super().__init__(story.title, Frames(frames, note, story.headline, listing))

    def _scores_of_bag(self, bag: int) -> Floats | None:
        if self.story.trained:
            return self.story.trained.score_instances(self.data.bags[bag])
        return self.story.instance_scores(bag) if self.story.instance_scores else None

    def verdict_on(self, bag: Floats) -> str:
        """What each classifier on show calls this bag."""
        bags = check_bags([bag])
        if self._trained:
            f = float(self._trained.decide(self.data.rescaling.apply(bags))[0])
            return f"{label_colours(f > 0)} (f = {number(f)})"
        return self.story.verdict(bags) if self.story.verdict else ""

    def _fit_model(self) -> Any:
        return self.story.model()
