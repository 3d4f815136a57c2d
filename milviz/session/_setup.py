"""Everything that decides an explorer's picture, as one immutable value."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from milviz._methods import WALKTHROUGHS, Method
from milviz.datasets import BagData
from milviz.drawing import LEFT, Axis, equal_axes
from milviz.session._settings import checked_controls, checked_settings
from milviz.walkthroughs import MethodWalkthrough, PlottedData, split


@dataclass(frozen=True, eq=False)
class Setup:
    method: Method
    settings: dict[str, Any]
    train: BagData
    unseen: BagData | None
    set_aside: tuple[int, ...]  # where the unseen bags stood in the user's data, if they did
    recipe: dict[str, Any] | None  # the toy scene that the bags came from, edited or not
    classes: tuple[Any, Any]  # the negative and the positive label
    axes: tuple[Axis, Axis]
    controls: tuple[str, ...] | None = None
    frame: str = ""
    start_number: int = 0  # which random start was asked for; 0 for none
    own_methods: dict[str, Any] = field(default_factory=dict)  # to compare, switched on or not
    start_rule: Any = None  # the user's, to go back to after a prototype was pinned

    @property
    def is_pinned(self) -> bool:
        return self.settings.get("max_iter") == 0

    @property
    def has_own_codebook(self) -> bool:
        return bool(self.settings.get("codebook", "kmeans") != "kmeans")

    def with_settings(self, **changes: Any) -> "Setup":
        settings = checked_settings(self.method, self.settings | changes)
        methods = settings.get("methods")
        own = self.own_methods | (methods if isinstance(methods, dict) else {})
        rule = settings["start"] if callable(settings.get("start")) else self.start_rule
        return replace(self, settings=settings, own_methods=own, start_rule=rule)

    def plotted(self) -> PlottedData:
        return PlottedData(
            self.train,
            self.unseen,
            bag=self.settings["bag"],
            reveal=self.settings["reveal"],
            axes=self.axes,
            positive_label=self.classes[1],
            n_set_aside=len(self.set_aside),
        )

    def walkthrough(self) -> MethodWalkthrough:
        """Raises a ValueError, in words for the student, if the method cannot run."""
        plot = self.plotted()
        if plot.positive.all() or not plot.positive.any():
            missing = "negative" if plot.positive.any() else "positive"
            raise ValueError(f"There is no {missing} bag left. Add one, flip a label, or undo.")
        own = {k: v for k, v in self.settings.items() if k not in ("bag", "reveal")}
        walk: MethodWalkthrough = self.method.build(plot, **own)
        return walk

    def folds(self) -> Iterator["Setup"]:
        """Up to three ways to train on some of the bags and test on the rest; or none."""
        positive = self.train.y == self.classes[1]
        n_folds = min(3, positive.sum(), (~positive).sum())
        if n_folds < 2:
            return
        fold_of = np.where(positive, np.cumsum(positive), np.cumsum(~positive)) % n_folds
        free = self.with_settings(
            bag=0, **{"start": self.start_rule} if self.names_instances else {}
        )
        for test in (fold_of == fold for fold in range(n_folds)):
            yield replace(free, train=self.train.subset(~test), unseen=self.train.subset(test))

    @property
    def names_instances(self) -> bool:
        """Whether its start would make no sense for other bags."""
        return self.method.pins == "prototypes" and isinstance(self.settings["start"], list)


def new_setup(
    walkthrough: str, data: Any, controls: object, frame: str | int | None, settings: dict[str, Any]
) -> Setup:
    """The setup that a call asks for. Unlike a student's click, a bad call raises."""
    method, settings = WALKTHROUGHS[walkthrough], dict(settings)
    unseen = settings.pop("unseen", None)
    setup = on_bags(method, data, checked_settings(method, settings), unseen)
    frames = setup.walkthrough().frames
    opening = frames.names[frames.position(method.opens_on if frame is None else frame)]
    return replace(
        setup, controls=checked_controls(method, controls), frame=opening
    ).with_settings()


def on_bags(method: Method, data: Any, settings: dict[str, Any], unseen: Any = None) -> Setup:
    """Split the data, choose the axes and fix the bag in the spotlight."""
    whole, train, unseen, set_aside = split(method, data, unseen)
    plot = PlottedData(train, unseen, bag=settings["bag"])
    seen = np.vstack([plot.points, *([plot.new_bag.instances] if plot.new_bag else [])])
    everything = slice(None)  # subsets are copies, which later changes by the caller cannot reach
    return Setup(
        method,
        settings | {"bag": plot.focus_index},
        train.subset(everything),
        None if unseen is None else unseen.subset(everything),
        tuple(set_aside.tolist()),
        whole._recipe,
        (plot.classes.tolist()[0], plot.classes.tolist()[-1]),
        equal_axes(seen, LEFT, [plot.x.label, plot.y.label], method.margin),
    )
