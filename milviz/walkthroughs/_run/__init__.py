"""What a method runs on, and what it ends in. Nothing here knows how it is looked at."""

from milviz.walkthroughs._run.close_up import CloseUp, in_brackets
from milviz.walkthroughs._run.folds import folds, why_untested
from milviz.walkthroughs._run.inputs import (
    Split,
    checked_data,
    evenly,
    fresh_bags,
    other_label,
    split,
)
from milviz.walkthroughs._run.notes import note_on
from milviz.walkthroughs._run.prepared import MOST_BAGS, Editing, FrozenView, PreparedBags
from milviz.walkthroughs._run.trained import Linear, Trained, TrainedSVM, shortfalls
from milviz.walkthroughs._run.view import View, within
