"""What a method has to say about one run, and how it names its frames."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, ParamSpec

from milviz._methods import WALKTHROUGHS
from milviz._types import Floats
from milviz.bags import Bags
from milviz.drawing import Frame, LazyFrame
from milviz.walkthroughs._run.plotted import PlottedData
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
    # In place of what `trained` would say:
    instance_scores: Callable[[], Floats] | None = None
    verdict: Callable[[Bags], str] | None = None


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


def estimator_of(
    walkthrough: str, plot: PlottedData, drawn: dict[str, Any], **settings: Any
) -> Callable[[], Any]:
    """Fits the estimator with the parts that were `drawn`, and only then gives it `settings`.

    So it holds the picture's own codebook even if a second run would choose another.
    """

    def fit() -> Any:
        model = WALKTHROUGHS[walkthrough].new_estimator(**settings | drawn)
        model.standardize = plot.standardize
        if plot.pca_energy is not None:
            model.pca_energy = plot.pca_energy
        if not plot.positive_target == 1 == plot.classes[-1]:
            model.positive = plot.positive_target
        return model.fit(plot.train.bags, plot.targets).set_params(**settings)

    return fit
