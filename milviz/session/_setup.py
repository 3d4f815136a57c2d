"""Everything that decides an explorer's picture, as one immutable value."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from milviz._methods import WALKTHROUGHS, Method
from milviz._types import Floats
from milviz.datasets import BagData
from milviz.drawing import Axis
from milviz.session._settings import checked_controls, checked_settings
from milviz.walkthroughs import (
    Editing,
    MethodWalkthrough,
    PlottedData,
    Split,
    folds,
    other_label,
    split,
)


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
    remark: str = ""  # on the bags, for every frame
    held: tuple[str, Axis, Axis] | None = None  # a frame, and its view when it was last touched
    tool: str = ""  # while the drawing tools are on show
    test_bag: Floats | None = None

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
        given = Split(self.train, self.unseen, self.set_aside, self.remark)
        editing = Editing(self.classes[1], self.axes, self.held, self.tool, self.test_bag)
        return PlottedData(given, self.settings["bag"], self.settings["reveal"], editing)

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
        start = {"start": self.start_rule} if self.names_instances else {}
        free = self.with_settings(bag=0, **start)
        for test in folds(self.train.y == self.classes[1]):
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
    train, unseen, set_aside, remark, recipe = given = split(method, data, unseen)
    plot = PlottedData(given, settings["bag"])
    classes, axes = (other_label(train), train.positive), plot.axes_round(plot.all_points, 0.07)
    settings = settings | {"bag": plot.focus_index}
    return Setup(method, settings, train, unseen, set_aside, recipe, classes, axes, remark=remark)
