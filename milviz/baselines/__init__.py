"""The eight methods that the papers compare with, as scikit-learn estimators for bags."""

from milviz.baselines._bag_level import CCE, MILES, MiGraph, SimpleMI
from milviz.baselines._instance_level import EMDD, MIBoosting, MiSVM, MIWrapper

__all__ = ["CCE", "EMDD", "MILES", "MIBoosting", "MIWrapper", "MiGraph", "MiSVM", "SimpleMI"]
