"""CCE: describe a bag by the clusters that it touches, at several resolutions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from milviz._parameters import draw_seed, positive_number, whole_number
from milviz._types import Floats, Indices
from milviz.bags import Bags, against_the_rest
from milviz.baselines._shared import kernel_gamma
from milviz.fitting import quick_kmeans
from milviz.maths import kmeans
from milviz.models import BagClassifier


@dataclass(eq=False, repr=False, kw_only=True)
class CCE(BagClassifier):
    """Constructive clustering ensemble (Zhou and Zhang 2007): one SVM per clustering, and a vote.

    The decision value is the mean of the votes (±1), plus a share of the SVMs' mean score that
    is too small to overturn a majority. That share breaks ties and ranks bags.

    Parameters
    ----------
    cluster_counts : one clustering each; a count is lowered to the number of distinct instances.
    C : the price of each SVM's loss. Their Gaussian kernels follow the data.
    positive, class_weight, standardize : as in `MiVLAD`.
    random_state : seeds k-means.

    Attributes
    ----------
    centroids_ : one (K, d) array per clustering.
    """

    cluster_counts: Sequence[int] = tuple(range(3, 24, 2))
    C: float = 1.0

    def _fit(self, bags: Bags, codes: Indices, costs: Floats) -> None:
        C, seed = positive_number("C", self.C), draw_seed(self.random_state)
        if np.ndim(self.cluster_counts) != 1 or not len(self.cluster_counts):
            raise ValueError(f"cluster_counts must list numbers; got {self.cluster_counts!r}.")
        n_distinct = len({instance.tobytes() for instance in bags.instances + 0.0})
        counts = [
            min(whole_number("Each of cluster_counts", k), n_distinct) for k in self.cluster_counts
        ]
        # Random starts, because k-means++ spends its clusters on outliers that few bags touch.
        self.centroids_ = [
            quick_kmeans(bags.instances, k, init="random", random_state=seed) for k in counts
        ]
        self._svms = [
            [
                SVC(C=C, gamma=kernel_gamma("scale", bits)).fit(bits, p, costs)
                for p in against_the_rest(codes)
            ]
            for bits in self._encode(bags)
        ]

    def _encode(self, bags: Bags) -> list[Floats]:
        """For each clustering, (n_bags, K): 1 where the bag has an instance in the cluster."""
        encodings = [np.zeros((len(bags), len(centroids))) for centroids in self.centroids_]
        for bits, centroids in zip(encodings, self.centroids_, strict=True):
            bits[bags.owners, kmeans.assign(bags.instances, centroids)] = 1
        return encodings

    def _decide(self, bags: Bags) -> Floats:
        members = zip(self._svms, self._encode(bags), strict=True)
        scores = np.array([[svm.decision_function(bits) for svm in svms] for svms, bits in members])
        votes = np.where(scores > 0, 1, -1).sum(axis=0)
        decisions: Floats = (votes + np.tanh(scores.mean(axis=0)) / 2).T / len(scores)
        return decisions
