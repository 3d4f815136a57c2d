"""Everything that decides an explorer's picture, as one immutable value."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from milviz._methods import ESTIMATORS
from milviz._types import Floats
from milviz.drawing import Axis
from milviz.session._settings import checked_controls, checked_settings
from milviz.session._tasks import TaskList, gallery_tasks
from milviz.walkthroughs import (
    WALKTHROUGHS,
    Editing,
    FrozenView,
    Method,
    MethodWalkthrough,
    PreparedBags,
    Split,
    choose_view,
    other_label,
    run,
    split,
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Setup(Split):
    method: Method
    settings: dict[str, Any]
    classes: tuple[Any, Any]  # the negative and the positive label
    axes: tuple[Axis, Axis] | None  # of 2-D bags in their own units
    controls: tuple[str, ...] | None = None
    tasks: TaskList | None = None
    frame: str = ""
    start_number: int = 0  # which random start was asked for; 0 for none
    own_methods: dict[str, Any] = field(default_factory=dict)  # to compare, switched on or not
    start_rule: Any = None  # the user's, to go back to after a prototype was pinned
    frozen_view: FrozenView | None = None
    tool: str = ""  # while the drawing tools are on show
    test_bag: Floats | None = None
    is_dragging: bool = False
    map_method: str = next(iter(ESTIMATORS))  # the method of the accuracy map
    shows_map: bool = False  # in place of the frames

    @property
    def is_pinned(self) -> bool:
        return bool(self.method.landmarks) and self.settings["max_iter"] == 0

    @property
    def can_draw(self) -> bool:
        """Only where a place on the page is an instance, in the user's own units."""
        is_rescaled = self.settings["standardize"] or self.settings.get("pca_energy")
        return self.axes is not None and not is_rescaled and "draw" in self.method.controls

    @property
    def has_given_landmarks(self) -> bool:
        return bool(self.method.landmarks and self.method.landmarks.are_given(self.settings))

    def with_settings(self, **changes: Any) -> "Setup":
        settings = checked_settings(self.method, self.settings | changes)
        methods = settings.get("methods")
        own = self.own_methods | (methods if isinstance(methods, dict) else {})
        rule = settings["start"] if callable(settings.get("start")) else self.start_rule
        return replace(self, settings=settings, own_methods=own, start_rule=rule)

    def prepared(self) -> PreparedBags:
        on_the_plane = self.axes, self.frozen_view, self.tool, self.test_bag, self.is_dragging
        editing = Editing(self.classes[1], *on_the_plane)
        return PreparedBags(self.method, self, self.settings, editing)

    def checked(self) -> "Setup":
        """Raises if a setting does not suit the bags."""
        data = self.prepared()
        if landmarks := self.method.landmarks:
            for name in ("start", *landmarks.depend_on):
                if isinstance(self.settings.get(name), list):
                    landmarks.checked(name, self.settings[name], data.n_features)
        return self.with_settings(bag=int(data.sample.bags[data.focus_index]))

    def walkthrough(self) -> MethodWalkthrough:
        """Raises a ValueError, in words for the student, if the method cannot run."""
        data = self.prepared()
        if data.positive.all() or not data.positive.any():
            missing = "negative" if data.positive.any() else "positive"
            raise ValueError(f"There is no {missing} bag left. Add one, flip a label, or undo.")
        return MethodWalkthrough(data, self.settings)

    @property
    def names_instances(self) -> bool:
        """Whether its start would make no sense for other bags."""
        landmarks = self.method.landmarks
        return bool(
            landmarks and landmarks.are_instances and isinstance(self.settings["start"], list)
        )


def new_setup(
    walkthrough: str, data: Any, controls: object, frame: str | None, settings: dict[str, Any]
) -> Setup:
    """The setup that a call asks for. With no `frame`, it opens where its method usually does.

    A call that asks for nothing is the gallery's, and so has its tasks.
    """
    is_usual = data is None and controls is None and frame is None and not settings
    method, settings = WALKTHROUGHS[walkthrough], dict(settings)
    unseen = settings.pop("unseen", None)
    setup = on_bags(method, data, checked_settings(method, settings), unseen)
    opening = frame or method.opens_on or ""
    tasks = gallery_tasks(method) if is_usual else None
    return replace(
        setup, controls=checked_controls(method, controls), frame=opening, tasks=tasks
    ).with_settings()


def on_bags(method: Method, bags: Any, settings: dict[str, Any], unseen: Any = None) -> Setup:
    """Split the data, choose the axes and fix the bag in the spotlight."""
    data, axes = PreparedBags(method, split(method, bags, unseen), settings), None
    if data.given.positive_is_guess and method.classifies:
        with suppress(ValueError):  # which the explorer will meet again, and tell
            data = run(data, settings)[0]
    given, train = data.given, data.given.train
    if len(train.feature_names) == 2:
        editing = Editing(train.positive, None)
        view = choose_view(PreparedBags(method, given, {"bag": settings["bag"]}, editing))
        axes = view.x, view.y
    settings = settings | {"bag": int(data.sample.bags[data.focus_index])}
    classes = other_label(train), train.positive
    return Setup(**vars(given), method=method, settings=settings, classes=classes, axes=axes)
