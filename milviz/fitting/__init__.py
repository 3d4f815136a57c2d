"""Internal: the computations that estimators and pictures share, so that the two cannot disagree.

It takes checked bags, checks the parameters, and needs only numpy unless the data is very large.
"""

from milviz.fitting._attention import AttentionRun, Pooling, train_attention
from milviz.fitting._codebooks import (
    MAX_INSTANCES,
    check_centroids,
    check_mixture,
    codebook_rows,
    fit_centroids,
    fit_mixture,
    is_kmeans,
    kmeans_start,
    mixture_start,
    quick_kmeans,
    reads_labels,
)
from milviz.fitting._emdd import Concept, climbs
from milviz.fitting._encodings import (
    FISHER_BLOCKS,
    Encoding,
    FisherEncoding,
    SumEncoding,
    VladEncoding,
    kept_entries,
)
from milviz.fitting._graphs import GraphKernel, graph_weights
from milviz.fitting._instance_scores import (
    KINDS,
    Toggled,
    by_averaging,
    by_pooling,
    by_trying,
    score_instances,
)
from milviz.fitting._kernel_svm import gaussian_kernel, kernel_gamma, train_kernel_svm
from milviz.fitting._memory import DENSE, QUADRATIC, dense_bytes, refuse_if_too_big
from milviz.fitting._miles import miles_corners
from milviz.fitting._milis import Density, MilisTraining, Similarities
from milviz.fitting._misvm import Guessing, KernelMachine
from milviz.fitting._positive import misfit
from milviz.fitting._progress import Progress
from milviz.fitting._representatives import CHOOSERS, SOURCES, Representatives
from milviz.fitting._rescaling import (
    Rescaling,
    check_standardize,
    fit_rescaling,
    has_unit_length,
    principal_axes,
)
from milviz.fitting._svm import LinearModel, train_svm
from milviz.fitting._users import UsersEncoding, returned_numbers, seeded_copy
from milviz.fitting._wrapped import (
    classifier_origin,
    member_scores,
    named_classifier,
    new_classifier,
    scores_of_bits,
    summed_votes,
    train_cce,
    train_miboosting,
    train_miwrapper,
    weak_learner,
)
