"""CCE: describe a bag by the clusters that it touches, at several resolutions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from milviz._types import Floats, Indices
from milviz.bags import Bags
from milviz.fitting import by_pooling, score_instances, train_cce
from milviz.maths import cce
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
        settings = self.cluster_counts, self.C, self.random_state, costs
        self._members = train_cce(bags, codes, *settings)
        self.centroids_ = [member.centroids for member in self._members]

    def _decide(self, bags: Bags) -> Floats:
        return cce.decide(self._members, bags)

    def _score_instances(self, bag: Floats, how: str | None) -> Floats:
        """A bag's bits are the maximum of those that its instances have alone."""
        alone = [cce.bits(bag, np.arange(len(bag)), member.centroids) for member in self._members]
        ends = np.cumsum([bits.shape[1] for bits in alone])

        def decide(joined: Floats) -> Floats:
            distinct, rows = np.unique(joined, axis=0, return_inverse=True)
            each = zip(self._members, np.hsplit(distinct, ends[:-1]), strict=True)
            return cce.vote(np.array([member.scores(bits) for member, bits in each]))[rows.ravel()]

        return score_instances(bag, by_pooling(np.hstack(alone), np.maximum, decide), how)
