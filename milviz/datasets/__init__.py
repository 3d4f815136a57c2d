"""Bags to learn from: toy scenes, named sets and your own files."""

from milviz.datasets._data import BagData
from milviz.datasets._dataframes import from_frame, to_frame
from milviz.datasets._digits import digit_bags
from milviz.datasets._documents import text_bags
from milviz.datasets._images import image_bags
from milviz.datasets._named import load
from milviz.datasets._origins import Passages as Passages
from milviz.datasets._origins import Patches as Patches
from milviz.datasets._read import read
from milviz.datasets._smears import smears
from milviz.datasets._toy import SCENES, toy
from milviz.datasets._toy import recipe_of as recipe_of

__all__ = [
    "SCENES",
    "BagData",
    "digit_bags",
    "from_frame",
    "image_bags",
    "load",
    "read",
    "smears",
    "text_bags",
    "to_frame",
    "toy",
]
