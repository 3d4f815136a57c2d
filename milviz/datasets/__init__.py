"""Bags to learn from: toy scenes, named sets and your own files."""

from milviz.datasets._data import BagData
from milviz.datasets._dataframes import from_frame, to_frame
from milviz.datasets._digits import digit_bags
from milviz.datasets._documents import text_bags
from milviz.datasets._formats._npz import arrays_in as arrays_in
from milviz.datasets._images import image_bags
from milviz.datasets._named import NAMES as NAMES
from milviz.datasets._named import ON_THE_LIVE_SITE as ON_THE_LIVE_SITE
from milviz.datasets._named import load
from milviz.datasets._origins import Passages as Passages
from milviz.datasets._origins import Patches as Patches
from milviz.datasets._positive import is_known as is_known
from milviz.datasets._read import read
from milviz.datasets._recipes import Recipe as Recipe
from milviz.datasets._records import Record as Record
from milviz.datasets._records import from_records as from_records
from milviz.datasets._records import records_of as records_of
from milviz.datasets._shift import shifted as shifted
from milviz.datasets._smears import smears
from milviz.datasets._text import file_bytes as file_bytes
from milviz.datasets._toy import MARKER as MARKER
from milviz.datasets._toy import RULES, SCENES, toy
from milviz.datasets._toy import toy_arguments_of as toy_arguments_of

__all__ = [
    "RULES",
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
