"""Fitted ways to turn each bag into one vector."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from milviz._numerics import in_blocks
from milviz._parameters import flag, one_of
from milviz._types import Floats, Mask
from milviz.bags import Bags
from milviz.fitting._fast_sums import (
    SumFunction,
    batches_by_size,
    fisher_sums,
    normalize_in_place,
    sums_by_definition,
    sums_of,
    vlad_sums,
)
from milviz.fitting._instance_scores import Toggled, by_pooling, by_trying
from milviz.maths import embedding, fisher, gmm, mifv, mivlad, normalize, svm, vlad

FISHER_BLOCKS = ("w", "mu", "sigma")
_FEW_BAGS, _FEW_NUMBERS = 250, 5_000_000  # up to the size of Musk2, the terms themselves are summed


class Encoding:
    length: int

    def encode(self, bags: Bags) -> Floats:
        raise NotImplementedError

    def decide(self, bags: Bags, weights: Floats) -> Floats:
        """Each bag's scores. `weights` has a column for each problem, with the bias last."""
        return svm.scores(self.encode(bags), weights)

    def toggled(self, bag: Floats, weights: Floats) -> Toggled:
        """How the bag's vector times `weights` changes with each instance."""
        return by_trying(bag, lambda bags: self.encode(bags) @ weights, 0 * weights.sum(axis=0))


class SumEncoding(Encoding):
    """A bag's vector is the normalised sum of one term per instance."""

    def __init__(self, length: int, root: object, unit_length: object) -> None:
        self.length = length
        self.root, self.unit = flag("root", root), flag("unit_length", unit_length)

    def terms(self, instances: Floats) -> Floats:
        """What each instance adds to each entry, (n, length)."""
        raise NotImplementedError

    def fast_sums(self, dtype: np.dtype[Any]) -> SumFunction | None:
        """A faster way to the sums of `terms`, if there is one."""
        raise NotImplementedError

    def normalized(self, sums: Floats) -> Floats:
        return normalize(sums, root=self.root, unit=self.unit)

    def encode(self, bags: Bags) -> Floats:
        @cache
        def add_up(dtype: np.dtype[Any]) -> SumFunction:
            is_small = len(bags) <= _FEW_BAGS and bags.n_instances * self.length <= _FEW_NUMBERS
            fast = None if is_small and bags.is_stacked else self.fast_sums(dtype)
            return fast or sums_by_definition(self.terms)

        vectors = np.empty((len(bags), self.length), bags.dtype)
        for batch in batches_by_size(bags, self.length):
            with np.errstate(all="ignore"):  # an overflow shows in the result
                sums = sums_of(bags, batch, add_up(bags.dtype), self.length)
                if np.isfinite(np.vdot(sums, sums)):
                    vectors[batch] = normalize_in_place(sums, self.root, self.unit)
                    continue
                sums = sums_of(bags, batch, add_up(np.dtype(float)), self.length)  # has more room
                vectors[batch] = own = self.normalized(sums).astype(bags.dtype)
                kept = np.isfinite(own).all(1) & (own.any(1) == sums.any(1))
                if not kept.all():
                    raise bags.too_far(batch[~kept].min())
        return vectors

    def toggled(self, bag: Floats, weights: Floats) -> Toggled:
        return by_pooling(self.terms(bag), np.add, lambda sums: self.normalized(sums) @ weights)


class VladEncoding(SumEncoding):
    def __init__(self, centroids: Floats, root: object = True, unit_length: object = True) -> None:
        super().__init__(centroids.size, root, unit_length)
        self.centroids = centroids

    def terms(self, instances: Floats) -> Floats:
        return vlad.vlad_terms(instances, self.centroids).reshape(len(instances), -1)

    def fast_sums(self, dtype: np.dtype[Any]) -> SumFunction | None:
        return vlad_sums(self.centroids, dtype)

    def decide(self, bags: Bags, weights: Floats) -> Floats:
        steps = embedding_steps(self.root, self.unit)
        return mivlad.decide(mivlad.Model(self.centroids, weights), bags, steps)


class FisherEncoding(SumEncoding):
    def __init__(self, mixture: gmm.Mixture, kept: Mask, root: object, unit_length: object) -> None:
        super().__init__(len(mixture.weights) * len(kept), root, unit_length)
        self.mixture, self.kept = mixture, kept

    def terms(self, instances: Floats) -> Floats:
        terms = fisher.fisher_terms(instances, self.mixture) * self.kept
        return np.reshape(terms, (len(instances), -1))

    def fast_sums(self, dtype: np.dtype[Any]) -> SumFunction | None:
        return fisher_sums(self.mixture, self.kept, dtype)

    def decide(self, bags: Bags, weights: Floats) -> Floats:
        steps = embedding_steps(self.root, self.unit, self.kept)
        return mifv.decide(mifv.Model(self.mixture, weights), bags, steps)


def embedding_steps(
    root: object = True, unit_length: object = True, kept: Mask | None = None, **own: Any
) -> embedding.Steps:
    """The steps for checked bags, which may be too large to stack. `own` adds those that learn."""
    options = flag("root", root), flag("unit_length", unit_length)

    def fisher_vectors(bags: Bags, mixture: gmm.Mixture) -> Floats:
        entries = kept_entries(FISHER_BLOCKS, bags.n_features) if kept is None else kept
        return FisherEncoding(mixture, entries, False, False).encode(bags)

    def normalize_rows(sums: Floats) -> Floats:
        for block in in_blocks(sums, sums.shape[1], least_rows=1):
            block[:] = normalize(block, root=options[0], unit=options[1])
        return sums

    return embedding.Steps(
        pool=lambda bags: bags,  # a codebook takes its own sample of them
        vlad_vectors=lambda bags, centroids: VladEncoding(centroids, False, False).encode(bags),
        fisher_vectors=fisher_vectors,
        normalize=normalize_rows,
        **own,
    )


def kept_entries(blocks: object, n_features: int) -> Mask:
    """Which of a component's 1 + d + d entries belong to `blocks`."""
    if isinstance(blocks, str) or not isinstance(blocks, Sequence) or not blocks:
        raise ValueError(f"blocks must list at least one of {FISHER_BLOCKS}; got {blocks!r}.")
    kept = [one_of("Each of blocks", block, FISHER_BLOCKS) for block in blocks]
    return np.repeat([block in kept for block in FISHER_BLOCKS], [1, n_features, n_features])
