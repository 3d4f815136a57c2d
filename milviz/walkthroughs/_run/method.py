"""What a story declares about itself: its scene, its controls, what can be dragged, its card."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from inspect import Parameter, signature
from pkgutil import resolve_name
from typing import Any

from milviz._methods import ESTIMATORS
from milviz._types import Floats
from milviz.walkthroughs._run.controls import COMMON, SHIFTS, Control

# The families of the gallery, in its order.
VECTORS, LIKENESS = "A bag becomes a vector", "Bags are compared by their instances"
INSTANCES, TOGETHER = "Each instance is judged", "All together"


class Landmarks:
    """What a method learns that a reader can move by hand. That pins it, as the setting `start`."""

    hint: str
    depend_on: tuple[str, ...]  # the settings after a change of which a start makes no sense
    count: str  # the setting that says how many there are
    first_frame = "start"  # of the rounds that learn them
    are_instances = False  # and so are chosen by a click, and mean nothing in other bags

    def checked(self, name: str, start: Any, n_features: int | None = None) -> Any:
        """As a plain value, which a scene file can hold."""
        raise NotImplementedError

    def moved(self, data: Any, shown: Any, handle: str, key: int, to: Floats) -> Any:
        """The start in which the mark `key` of those `shown` is at `to`."""
        raise NotImplementedError

    def start_at(self, data: Any, instances: Floats) -> Any:
        """The start that has a landmark on each of these instances."""
        return instances

    def are_given(self, settings: dict[str, Any]) -> bool:
        """Whether the user's own rule takes the place of the rounds."""
        return False

    def with_consequences(
        self, settings: dict[str, Any], changes: dict[str, Any]
    ) -> dict[str, Any]:
        return changes


@dataclass(eq=False)
class Method:
    """As a decorator of a story. `walkthroughs` and `explore` each get a function of its name."""

    name: str = ""  # a method that can be compared has these two from the table of those
    estimator: str = ""  # the class, under milviz, that agrees with its pictures
    _: KW_ONLY
    scene: str = "witness"
    size: dict[str, Any] = field(default_factory=dict)  # of that scene, as arguments of `toy`
    own_controls: tuple[Control, ...] = ()
    checks: dict[str, Callable[[str, Any], Any]] = field(default_factory=dict)  # of odd settings
    landmarks: Landmarks | None = None
    hint: str = "Drag an instance, or click it to see its bag."
    opens_on: str | None = None  # an explorer's first frame; None is the headline
    family: str = ""  # its shelf in the gallery, if it has one; there it has the next two
    question: str = ""
    thumbnail: str | None = None  # the frame to show; None is the headline
    is_live: bool = True  # in a browser, which has no scikit-learn
    classifies: bool = True  # and so needs unseen bags
    has_spotlight: bool = True  # on one bag
    most_instances: int = 0  # in a sample, if its pictures compare all pairs of instances
    # The setting that a click on an instance changes. The bags themselves then cannot be edited.
    set_by_clicks: str = ""

    def __call__(self, story: Callable[..., Any]) -> "Method":
        self.story, self.walkthrough = story, story.__name__
        self.parameters = list(signature(story).parameters.values())[1:]
        for known in ESTIMATORS.values():
            if known.walkthrough == self.walkthrough:
                self.name, self.estimator = known.name, known.estimator
        return self

    @property
    def options(self) -> list[Parameter]:
        """Beside the story's own parameters: those that belong to the bags and the picture."""
        usual: dict[str, Any] = {"bag": None, "reveal": False, "view": None, "standardize": None}
        if "pca_energy" in self.controls:
            usual["pca_energy"] = None
        if self.classifies:
            usual |= SHIFTS | {"unseen_bag": None}
        return [Parameter(name, Parameter.KEYWORD_ONLY, default=usual[name]) for name in usual]

    @property
    def controls(self) -> dict[str, Control]:
        has_pca = not self.estimator.startswith("baselines.")
        wanted = {"bag": self.has_spotlight, "pca_energy": has_pca, "draw": not self.set_by_clicks}
        wanted |= dict.fromkeys(SHIFTS, self.classifies)
        wanted["unseen_bag"] = self.classifies and self.has_spotlight
        return {c.name: c for c in (*self.own_controls, *COMMON) if wanted.get(c.name, True)}


def method_named(walkthrough: str) -> Method:
    method: Method = resolve_name(f"milviz.walkthroughs._stories.{walkthrough}:{walkthrough}")
    return method
