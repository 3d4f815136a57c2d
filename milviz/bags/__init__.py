"""The one check of user input. Internal: everything above this layer may trust a `Bags`."""

from milviz.bags._bags import Bags, pandas_index
from milviz.bags._check import check_bags, check_centres
from milviz.bags._labels import (
    NO_LABEL,
    against_the_rest,
    bag_costs,
    check_labels,
    class_numbers,
    customary_positive,
    in_bag_order,
    positive_note,
    refuse_unknown_labels,
)
from milviz.bags._schema import Schema, are_made_up, column_order
from milviz.bags._splits import assign_folds, most_folds
from milviz.bags._views import check_views, naming_view
