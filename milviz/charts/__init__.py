"""Charts worth zooming or turning. Each function returns a plotly ``Figure``."""

from milviz.charts._bags import projection, terrain
from milviz.charts._deletion import deletion
from milviz.charts._digits import digits
from milviz.charts._evidence import evidence
from milviz.charts._ranks import critical_difference
from milviz.charts._report import report_page as report_page
from milviz.charts._scores import fold_scores, scores
from milviz.charts._seeds import seed_chart as seed_chart
from milviz.charts._timing import fit_times
from milviz.charts._tuning import parameter_map, tuning

__all__ = [
    "critical_difference",
    "deletion",
    "digits",
    "evidence",
    "fit_times",
    "fold_scores",
    "parameter_map",
    "projection",
    "scores",
    "terrain",
    "tuning",
]
