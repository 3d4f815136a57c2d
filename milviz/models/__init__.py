"""scikit-learn estimators for bags. Use them through the top level: ``milviz.MiVLAD``."""

from milviz.models._attention import AttentionMIL
from milviz.models._classifier import BagClassifier
from milviz.models._embedding import LinearClassifier, MiFV, MiVF, MiVLAD
from milviz.models._encoders import FisherEncoder, RepresentativeCodebook, VLADEncoder
from milviz.models._loading import load_model
from milviz.models._milis import MILIS
from milviz.models._views import MultiView
