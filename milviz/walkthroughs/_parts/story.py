"""What a method has to say about one run, and how it names its frames."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from numbers import Integral
from pkgutil import resolve_name
from typing import Any, ParamSpec

from milviz._parameters import draw_seed, whole_number
from milviz._types import Floats
from milviz.bags import Bags, customary_positive
from milviz.drawing import Frame, LazyFrame
from milviz.walkthroughs._run import PreparedBags, Trained

_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True, eq=False)
class Story:
    title: str
    frames: list[LazyFrame]
    headline: str  # the name of its most telling frame
    trained: Trained | None = None
    _: KW_ONLY
    # The estimator gets the story's own settings, apart from these:
    settings: dict[str, Any] = field(default_factory=dict)
    drawn: dict[str, Any] = field(default_factory=dict)  # parts that it must take from the picture
    model: Any = None  # a function that fits the estimator; by default, `run` makes it
    warning: str = ""  # for every frame
    scales: dict[str, Callable[[], float]] = field(default_factory=dict)  # what "scale" comes to
    # For sliders: the value above which nothing changes on these bags. 0 means that none matters.
    limits: Mapping[str, Callable[[], float]] = field(default_factory=dict)
    misfit: Callable[[], Any] | None = None  # if the result depends on which class is positive
    # In place of what `trained` would say:
    instance_scores: Callable[[int], Floats] | None = None  # of one training bag
    verdict: Callable[[Bags], str] | None = None
    clicked: Callable[[int], Any] | None = None  # from an instance's key to its `set_by_clicks`


def run(data: PreparedBags, settings: dict[str, Any]) -> tuple[PreparedBags, Story]:
    """The method's story, and the bags that it is about: a guessed positive class may change."""
    if data.sample.refusal:
        raise ValueError(data.sample.refusal)
    own = {one.name: settings.get(one.name, one.default) for one in data.method.parameters}
    if "random_state" in own:  # a number, so that the pictures and the estimator draw alike
        seed = own["random_state"]
        seed = seed if isinstance(seed, Integral) else draw_seed(seed)
        own["random_state"] = whole_number("random_state", seed, minimum=0)

    def story_of(bags: PreparedBags) -> Story:
        story: Story = bags.method.story(bags, **own)
        fit = partial(fitted_estimator, bags, own | story.settings, story.drawn)
        return replace(story, model=story.model or fit)

    story = story_of(data)
    if not (data.given.positive_is_guess and story.misfit):
        return data, story
    swapped = data.swapped()
    rival = story_of(swapped)
    if rival.misfit and rival.misfit() < story.misfit():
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


def fitted_estimator(data: PreparedBags, settings: dict[str, Any], drawn: dict[str, Any]) -> Any:
    """It is fitted with the parts that were `drawn`, and only then given its `settings`.

    So it holds the picture's own codebook even if a second run would choose another.
    """
    model = resolve_name(f"milviz:{data.method.estimator}")()
    given = settings | data.rescaling_settings
    own = {name: given.get(name, usual) for name, usual in model.get_params().items()}
    if data.positive_target != customary_positive(data.targets):
        own["positive"] = data.positive_target
    return model.set_params(**own | drawn).fit(data.train, data.targets).set_params(**own)
