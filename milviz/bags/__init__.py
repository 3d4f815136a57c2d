"""The one check of user input. Internal: everything above this layer may trust a `Bags`."""

from milviz.bags._bags import Bags, Layout, pandas_index, too_far
from milviz.bags._check import check_bags, check_centres
from milviz.bags._labels import (
    NO_LABEL,
    against_the_rest,
    bag_costs,
    check_labels,
    check_order,
    class_numbers,
    positive_note,
    refuse_unlabelled,
)
from milviz.bags._views import check_views, naming_view
