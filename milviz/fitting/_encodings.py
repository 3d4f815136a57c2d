"""Fitted ways to turn each bag into one vector."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from milviz._parameters import flag, one_of
from milviz._types import Floats, Indices, Mask
from milviz.bags import Bags, too_far
from milviz.fitting._batches import batches_by_size, normalize_in_place, sums_of
from milviz.fitting._instance_scores import Toggled, by_pooling, by_trying
from milviz.fitting._kernels import Kernel, fisher_kernel, summing_kernel, vlad_kernel
from milviz.maths import fisher, gmm, normalize, vlad

FISHER_BLOCKS = ("w", "mu", "sigma")
_BY_DEFINITION_UP_TO = 10_000  # numbers in all the terms; a kernel takes longer to set up


class Encoding:
    """A subclass defines `batches` or `encode`."""

    length: int

    def batches(self, bags: Bags) -> Iterator[tuple[Indices, Floats]]:
        """Some of the bags' numbers and their vectors, until each bag has come once."""
        yield np.arange(len(bags)), self.encode(bags)

    def toggled(self, bag: Floats, weights: Floats) -> Toggled:
        """How the bag's vector times `weights` changes with each instance."""
        return by_trying(bag, lambda bags: self.encode(bags) @ weights, 0 * weights.sum(axis=0))

    def encode(self, bags: Bags) -> Floats:
        vectors = np.empty((len(bags), self.length), bags.dtype)
        for batch, some in self.batches(bags):
            vectors[batch] = some
        return vectors


class SumEncoding(Encoding):
    """A bag's vector is the normalised sum of one term per instance."""

    def __init__(self, length: int, root: object, unit_length: object) -> None:
        self.length = length
        self.root, self.unit = flag("root", root), flag("unit_length", unit_length)

    def terms(self, instances: Floats) -> Floats:
        """What each instance adds to each entry, (n, length)."""
        raise NotImplementedError

    def kernel(self, dtype: np.dtype[Any]) -> Kernel | None:
        """A faster way to the sums of `terms`, if there is one."""
        raise NotImplementedError

    def normalized(self, sums: Floats) -> Floats:
        return normalize(sums, root=self.root, unit=self.unit)

    def batches(self, bags: Bags) -> Iterator[tuple[Indices, Floats]]:
        few = bags.n_instances * self.length <= _BY_DEFINITION_UP_TO
        kernel = cache(lambda t: (None if few else self.kernel(t)) or summing_kernel(self.terms))
        for batch in batches_by_size(bags, self.length):
            with np.errstate(all="ignore"):  # an overflow shows in the result
                sums = sums_of(bags, batch, kernel(bags.dtype), self.length)
                if np.isfinite(np.vdot(sums, sums)):
                    is_usual = self.root and self.unit
                    vectors = normalize_in_place(sums) if is_usual else self.normalized(sums)
                else:  # float64 may have room for it
                    sums = sums_of(bags, batch, kernel(np.dtype(float)), self.length)
                    vectors = self.normalized(sums).astype(bags.dtype)
                    kept = np.isfinite(vectors).all(1) & (vectors.any(1) == sums.any(1))
                    if not kept.all():
                        raise too_far(batch[~kept].min())
            yield batch, vectors

    def toggled(self, bag: Floats, weights: Floats) -> Toggled:
        return by_pooling(self.terms(bag), np.add, lambda sums: self.normalized(sums) @ weights)


class VladEncoding(SumEncoding):
    def __init__(self, centroids: Floats, root: object = True, unit_length: object = True) -> None:
        super().__init__(centroids.size, root, unit_length)
        self.centroids = centroids

    def terms(self, instances: Floats) -> Floats:
        return vlad.vlad_terms(instances, self.centroids).reshape(len(instances), -1)

    def kernel(self, dtype: np.dtype[Any]) -> Kernel | None:
        return vlad_kernel(self.centroids, dtype)


class FisherEncoding(SumEncoding):
    def __init__(self, mixture: gmm.Mixture, kept: Mask, root: object, unit_length: object) -> None:
        super().__init__(len(mixture.weights) * len(kept), root, unit_length)
        self.mixture, self.kept = mixture, kept

    def terms(self, instances: Floats) -> Floats:
        terms = fisher.fisher_terms(instances, self.mixture) * self.kept
        return np.reshape(terms, (len(instances), -1))

    def kernel(self, dtype: np.dtype[Any]) -> Kernel | None:
        return fisher_kernel(self.mixture, self.kept, dtype)


def kept_entries(blocks: object, n_features: int) -> Mask:
    """Which of a component's 1 + d + d entries belong to `blocks`."""
    if isinstance(blocks, str) or not isinstance(blocks, Sequence) or not blocks:
        raise ValueError(f"blocks must list at least one of {FISHER_BLOCKS}; got {blocks!r}.")
    kept = [one_of("Each of blocks", block, FISHER_BLOCKS) for block in blocks]
    return np.repeat([block in kept for block in FISHER_BLOCKS], [1, n_features, n_features])
