"""Everything that decides an explorer's picture, as one immutable value."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from milviz._methods import ESTIMATORS, WALKTHROUGHS, Method
from milviz._types import Floats
from milviz.datasets import BagData
from milviz.drawing import Axis
from milviz.fitting import check_centroids
from milviz.session._settings import check_start, checked_controls, checked_settings
from milviz.walkthroughs import (
    Editing,
    Held,
    MethodWalkthrough,
    PlottedData,
    Split,
    choose_view,
    other_label,
    run,
    split,
    tell,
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
    axes: tuple[Axis, Axis] | None  # of 2-D bags in their own units
    controls: tuple[str, ...] | None = None
    frame: str = ""
    start_number: int = 0  # which random start was asked for; 0 for none
    own_methods: dict[str, Any] = field(default_factory=dict)  # to compare, switched on or not
    start_rule: Any = None  # the user's, to go back to after a prototype was pinned
    remark: str = ""  # on the bags, for every frame
    positive_is_guess: bool = False
    held: Held | None = None
    tool: str = ""  # while the drawing tools are on show
    test_bag: Floats | None = None
    is_dragging: bool = False
    mapped: str = next(iter(ESTIMATORS))  # the method of the accuracy map
    shows_map: bool = False  # in place of the frames

    @property
    def is_pinned(self) -> bool:
        return bool(self.method.pins) and self.settings["max_iter"] == 0

    @property
    def can_draw(self) -> bool:
        """Only where a place on the page is an instance, in the user's own units."""
        is_rescaled = self.settings["standardize"] or self.settings.get("pca_energy")
        return self.axes is not None and not is_rescaled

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
        given = Split(
            self.train, self.unseen, self.set_aside, self.remark, None, self.positive_is_guess
        )
        on_the_plane = self.axes, self.held, self.tool, self.test_bag, self.is_dragging
        editing = Editing(self.classes[1], *on_the_plane)
        return PlottedData(self.method, given, self.settings, editing)

    def checked(self) -> "Setup":
        """Raises if a setting does not suit the bags."""
        plot = self.plotted()
        if isinstance(start := self.settings.get("start"), list):
            check_start(self.method, "start", start, plot.n_features)
        if isinstance(codebook := self.settings.get("codebook"), list):
            check_centroids("codebook", codebook, plot.n_features)
        return self.with_settings(bag=int(plot.sample.bags[plot.focus_index]))

    def walkthrough(self) -> MethodWalkthrough:
        """Raises a ValueError, in words for the student, if the method cannot run."""
        plot = self.plotted()
        if plot.positive.all() or not plot.positive.any():
            missing = "negative" if plot.positive.any() else "positive"
            raise ValueError(f"There is no {missing} bag left. Add one, flip a label, or undo.")
        return tell(plot, self.settings)

    @property
    def names_instances(self) -> bool:
        """Whether its start would make no sense for other bags."""
        return self.method.pins == "prototypes" and isinstance(self.settings["start"], list)


def new_setup(
    walkthrough: str, data: Any, controls: object, frame: str | None, settings: dict[str, Any]
) -> Setup:
    """The setup that a call asks for. With no `frame`, it opens where its method usually does."""
    method, settings = WALKTHROUGHS[walkthrough], dict(settings)
    unseen = settings.pop("unseen", None)
    setup = on_bags(method, data, checked_settings(method, settings), unseen)
    opening = frame or method.opens_on or ""
    return replace(
        setup, controls=checked_controls(method, controls), frame=opening
    ).with_settings()


def on_bags(method: Method, data: Any, settings: dict[str, Any], unseen: Any = None) -> Setup:
    """Split the data, choose the axes and fix the bag in the spotlight."""
    plot, axes = PlottedData(method, split(method, data, unseen), settings), None
    if plot.given.positive_is_guess and method.classifies:
        with suppress(ValueError):  # which the explorer will meet again, and tell
            plot = run(plot, settings)[0]
    train, unseen, set_aside, remark, recipe, is_guess = given = plot.given
    if len(train.feature_names) == 2:
        as_given = PlottedData(
            method, given, {"bag": settings["bag"]}, Editing(train.positive, None)
        )
        view = choose_view(as_given)
        axes = view.x, view.y
    settings = settings | {"bag": int(plot.sample.bags[plot.focus_index])}
    classes = other_label(train), train.positive
    return Setup(
        method,
        settings,
        train,
        unseen,
        set_aside,
        recipe,
        classes,
        axes,
        remark=remark,
        positive_is_guess=is_guess,
    )
