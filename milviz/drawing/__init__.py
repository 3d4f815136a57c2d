"""Frames of marks, and the ways to show them. Internal: this layer knows no algorithm."""

from milviz.drawing._arranging import arranged
from milviz.drawing._export import figure, save, still
from milviz.drawing._frames import (
    HEIGHT,
    INNER,
    LEFT,
    LOWER,
    OUTER,
    RIGHT,
    UPPER,
    Axis,
    Frame,
    Frames,
    LazyFrame,
    Panel,
    Slot,
    legend_of,
)
from milviz.drawing._html import embed, script, stylesheet
from milviz.drawing._layout import Scale, equal_axes, extent, padded, plot_size, reach_of
from milviz.drawing._listing import Listing
from milviz.drawing._marks import (
    Areas,
    Boxes,
    Ellipses,
    Heatmap,
    Layer,
    LegendItem,
    Pictures,
    Points,
    Segments,
    Texts,
    Tip,
)
from milviz.drawing._packing import THEME, Packer, mathml, png_url
from milviz.drawing._regions import above_levels, corners_of, grid, half_of, voronoi_cells
