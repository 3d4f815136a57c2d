"""One run of an algorithm, frame by frame.

Every function takes `data`: two-dimensional bags, as a data set or as a pair (bags, y). These
options mean the same wherever they appear:

bag
    The position of the training bag to look at closely. By default, a positive one.
reveal
    Ring the true witnesses in every frame, where they are known.
unseen
    Bags to test on. By default a toy scene draws 100 fresh ones; other data sets a fifth aside.

Walkthroughs do not standardise, so the numbers on screen are those of the axes.
"""

from milviz.drawing import Axis, Boxes, Ellipses, Frame, LegendItem, Panel, Points, Segments, Texts
from milviz.walkthroughs._attention import attention
from milviz.walkthroughs._bag_list import all_bags as all_bags
from milviz.walkthroughs._bags import bags
from milviz.walkthroughs._compare import compare as compare
from milviz.walkthroughs._density import density
from milviz.walkthroughs._encoder import encoder
from milviz.walkthroughs._fisher import fisher
from milviz.walkthroughs._gmm import ELLIPSE_SIGMAS as ELLIPSE_SIGMAS
from milviz.walkthroughs._gmm import gmm
from milviz.walkthroughs._inputs import Split as Split
from milviz.walkthroughs._inputs import folds as folds
from milviz.walkthroughs._inputs import fresh_bags as fresh_bags
from milviz.walkthroughs._inputs import other_label as other_label
from milviz.walkthroughs._inputs import plane_data as plane_data
from milviz.walkthroughs._inputs import split as split
from milviz.walkthroughs._kmeans import kmeans
from milviz.walkthroughs._milis import milis
from milviz.walkthroughs._plotted import Editing as Editing
from milviz.walkthroughs._plotted import PlottedData as PlottedData
from milviz.walkthroughs._representatives import representatives
from milviz.walkthroughs._vlad import vlad
from milviz.walkthroughs._walkthrough import MethodWalkthrough as MethodWalkthrough
from milviz.walkthroughs._walkthrough import Walkthrough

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
    "attention",
    "bags",
    "density",
    "encoder",
    "fisher",
    "gmm",
    "kmeans",
    "milis",
    "representatives",
    "vlad",
]
