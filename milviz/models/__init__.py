"""scikit-learn estimators for bags. Use them through the top level: ``milviz.MiVLAD``."""

from milviz.models._attention import AttentionMIL
from milviz.models._classifier import BagClassifier
from milviz.models._encoders import FisherEncoder, VLADEncoder
from milviz.models._linear import LinearClassifier
from milviz.models._loading import load_model
from milviz.models._mifv import MiFV
from milviz.models._milis import MILIS
from milviz.models._mivf import MiVF
from milviz.models._mivlad import MiVLAD
from milviz.models._representatives import RepresentativeCodebook
from milviz.models._views import MultiView

__all__ = [
    "MILIS",
    "AttentionMIL",
    "BagClassifier",
    "FisherEncoder",
    "LinearClassifier",
    "MiFV",
    "MiVF",
    "MiVLAD",
    "MultiView",
    "RepresentativeCodebook",
    "VLADEncoder",
    "load_model",
]
