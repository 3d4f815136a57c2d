"""What a method has to say about one run, and how it names its frames."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import Any, ParamSpec

from milviz._types import Floats
from milviz.bags import Bags, customary_positive
from milviz.drawing import Frame, LazyFrame
from milviz.walkthroughs._run.prepared import PreparedBags
from milviz.walkthroughs._run.trained import Trained

_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True, eq=False)
class Story:
    title: str
    frames: list[LazyFrame]
    headline: str  # the name of its most telling frame
    model: Callable[[], Any]  # fits the estimator that agrees with the pictures
    trained: Trained | None = None
    _: KW_ONLY
    warning: str = ""  # for every frame
    scales: dict[str, Callable[[], float]] = field(default_factory=dict)  # what "scale" comes to
    # For sliders: the value above which nothing changes on these bags. 0 means that none matters.
    limits: Mapping[str, Callable[[], float]] = field(default_factory=dict)
    misfit: Callable[[], Any] | None = None  # if the result depends on which class is positive
    # In place of what `trained` would say:
    instance_scores: Callable[[int], Floats] | None = None  # of one training bag
    verdict: Callable[[Bags], str] | None = None


def run(data: PreparedBags, settings: dict[str, Any]) -> tuple[PreparedBags, Story]:
    """The method's story, and the bags that it is about: a guessed positive class may change."""
    if data.sample.refusal:
        raise ValueError(data.sample.refusal)
    names = [parameter.name for parameter in data.method.parameters]
    own = {name: value for name, value in settings.items() if name in names}
    story = data.method.story(data, **own)
    if not (data.given.positive_is_guess and story.misfit):
        return data, story
    swapped = data.swapped()
    rival = data.method.story(swapped, **own)
    if rival.misfit() < story.misfit():
        return swapped, rival
    data.given = data.given.with_positive(data.positive_label)
    return data, story


def frame(
    phase: str, name: str
) -> Callable[[Callable[_Arguments, Frame]], Callable[_Arguments, LazyFrame]]:
    """Names a function that draws a frame. Calling it then gives the frame, to be drawn later.

    The arguments after the first fill any {} in `name`. If the first has a `state`, such as its
    centroids, that is what an explorer pins when the reader drags in this frame.
    """

    def declare(draw: Callable[_Arguments, Frame]) -> Callable[_Arguments, LazyFrame]:
        def later(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> LazyFrame:
            state, filled = getattr(arguments[0], "state", None), name.format(*arguments[1:])
            return LazyFrame(phase, filled, partial(draw, *arguments, **named), state)

        return later

    return declare


def estimator_of(data: PreparedBags, drawn: dict[str, Any], **settings: Any) -> Callable[[], Any]:
    """Fits the estimator with the parts that were `drawn`, and only then gives it `settings`.

    So it holds the picture's own codebook even if a second run would choose another.
    """

    def fit() -> Any:
        model = resolve_name(f"milviz:{data.method.estimator}")(**settings | drawn)
        model.standardize = data.standardize
        if data.pca_energy is not None:
            model.pca_energy = data.pca_energy
        if data.positive_target != customary_positive(data.targets):
            model.positive = data.positive_target
        return model.fit(data.train, data.targets).set_params(**settings)

    return fit
