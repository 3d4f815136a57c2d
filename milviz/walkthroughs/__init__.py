"""One run of an algorithm, frame by frame.

Every function takes `data`: bags with any number of features, as a data set or as a pair
(bags, y). The method runs on all the features, and only the picture has two. These options mean
the same wherever they appear:

bag
    The position of the training bag to look at closely. By default, a positive one.
reveal
    Ring the true witnesses in every frame, where they are known.
unseen
    Bags to test on, or only to predict if they have no labels. By default a toy scene draws 100
    fresh ones; other data sets a fifth aside.
size_factor, most_witnesses, move_marker
    These change only the unseen bags, so the model stays as it is. Ordinary instances are added
    until each bag is `size_factor` times as large; they replace all but `most_witnesses` of its
    witnesses; and the marker of ``toy(marker=True)`` moves to the positive bags.
unseen_bag
    The position of the unseen bag to predict. The overview then shows that bag.
view
    "pca", "classifier", or two features by position or name. It changes no number, and 2-D bags
    are always drawn as they are.
frame
    The name or position of the frame to open on.
standardize, pca_energy
    As in the estimators. With ``standardize=None``, 2-D bags keep their units; others get "auto".
"""

from collections.abc import Callable

from milviz.drawing import Axis, Boxes, Ellipses, Frame, LegendItem, Panel, Points, Segments, Texts
from milviz.walkthroughs._choose_view import choose_view
from milviz.walkthroughs._code import listing_for
from milviz.walkthroughs._functions import WALKTHROUGHS, function_for, signature_of
from milviz.walkthroughs._parts.bag_list import all_bags
from milviz.walkthroughs._parts.story import run
from milviz.walkthroughs._run import (
    Editing,
    FrozenView,
    PreparedBags,
    Split,
    checked_data,
    folds,
    fresh_bags,
    other_label,
    split,
    why_untested,
)
from milviz.walkthroughs._run.controls import MAP_TAB, SHIFTS, Control, whole_numbers
from milviz.walkthroughs._run.method import INSTANCES, LIKENESS, TOGETHER, VECTORS, Method
from milviz.walkthroughs._walkthrough import MethodWalkthrough, Walkthrough

_FUNCTIONS = sorted(name for name, method in WALKTHROUGHS.items() if method.estimator)
__all__ = [
    "Axis",
    "Boxes",
    "Ellipses",
    "Frame",
    "LegendItem",
    "Panel",
    "Points",
    "Segments",
    "Texts",
    "Walkthrough",
]
__all__ += _FUNCTIONS


def __getattr__(name: str) -> Callable[..., Walkthrough]:
    """One function for each story in the table of methods."""
    if name not in _FUNCTIONS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return function_for(WALKTHROUGHS[name])


def __dir__() -> list[str]:
    return __all__
