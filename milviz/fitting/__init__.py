"""Internal: the computations that estimators and pictures share, so that the two cannot disagree.

It takes checked bags, checks the parameters, and needs only numpy unless the data is very large.
"""

from milviz.fitting._attention import AttentionRun, Pooling, train_attention
from milviz.fitting._baselines import (
    classifier_origin,
    named_classifier,
    new_classifier,
    solve_miles,
    train_cce,
    train_emdd,
    train_miboosting,
    train_migraph,
    train_miles,
    train_misvm,
    train_miwrapper,
    weak_learner,
)
from milviz.fitting._codebooks import (
    MAX_INSTANCES,
    check_centroids,
    check_mixture,
    fit_centroids,
    fit_mixture,
    is_kmeans,
    kmeans_start,
    mixture_start,
    reads_labels,
)
from milviz.fitting._encodings import (
    FISHER_BLOCKS,
    Encoding,
    FisherEncoding,
    SumEncoding,
    VladEncoding,
    embedding_steps,
    kept_entries,
)
from milviz.fitting._instance_scores import (
    KINDS,
    Toggled,
    by_averaging,
    by_pooling,
    by_trying,
    score_instances,
)
from milviz.fitting._memory import DENSE, QUADRATIC, dense_bytes, refuse_if_too_big
from milviz.fitting._milis import Density, MilisTraining, Similarities, similarity_model
from milviz.fitting._positive import misfit
from milviz.fitting._representatives import CHOOSERS, SOURCES, Representatives
from milviz.fitting._rescaling import (
    Rescaling,
    check_standardize,
    fit_rescaling,
    has_unit_length,
    principal_axes,
)
from milviz.fitting._svm import LinearModel, fit_svms, train_svm
from milviz.fitting._users import UsersEncoding, returned_numbers, seeded_copy
