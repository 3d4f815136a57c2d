"""Three ways to share a bag's score F among its instances, for any classifier.

"removal" is F(X) - F(X without x), "alone" is F({x}), and "shapley" is the mean gain that x
brings over all orders in which the bag could be filled.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, product
from math import comb

import numpy as np

from milviz._types import Floats, Mask
from milviz.bags import Bags

KINDS = ("shapley", "removal", "alone")
# From m parts of a bag, (m, n), to (m, 1 + n, n_problems): each part's score, and then its score
# with each instance in turn toggled, that is, taken out if it is in the part, and put in if not.
Toggled = Callable[[Mask], Floats]
_N_PARTS = 32
_BLOCK = 50_000  # numbers, which fit the processor's cache


def score_instances(bag: Floats, toggled: Toggled, how: str | None) -> Floats:
    """(n, n_problems). None is "shapley"."""
    if how == "alone":
        return toggled(np.zeros((1, len(bag)), bool))[0, 1:]
    if how == "removal":
        scores = toggled(np.ones((1, len(bag)), bool))[0]
        return np.asarray(scores[0] - scores[1:])
    return _shapley(bag, toggled)


def _shapley(bag: Floats, toggled: Toggled) -> Floats:
    """Every instance is tried on the same parts, so that chance favours none of them."""
    n = len(bag)
    # Ranks by value, so that neither the order of the rows nor a copy's place changes a score.
    values = np.sum(bag * np.sqrt(np.arange(bag.shape[1]) + np.pi), axis=1)
    ranks, kinds = values.argsort().argsort(), np.unique(values, return_inverse=True)[1]
    parts, weights = _parts(n)
    whole, empty = toggled(np.array([[True] * n, [False] * n]))[:, 0]
    scores, signs = toggled(parts[:, ranks]), np.where(parts[:, ranks, None], -1, 1)
    gains = np.tensordot(weights, signs * (scores[:, 1:] - scores[:, :1]), axes=1)
    gains += (whole - empty - gains.sum(axis=0)) / n  # true Shapley values add up to this
    means = [np.bincount(kinds, column) / np.bincount(kinds) for column in gains.T]
    return np.column_stack(means)[kinds]


def _parts(n: int) -> tuple[Mask, Floats]:
    """Parts of a bag, and weights that make the mean gain over them the Shapley value (Owen 1972).

    A small bag gives all its parts. Otherwise a part holds each instance with a chance p from 0
    to 1. Small parts are tried more often, because an instance changes them most.
    """
    if 2**n <= _N_PARTS:
        parts = np.array(list(product([False, True], repeat=n)))
        return parts, np.array([1 / ((n + 1) * comb(n, size)) for size in parts.sum(axis=1)])
    edges = (np.geomspace(1, n + 1, _N_PARTS + 1) - 1) / n
    chances = (edges[:-1] + edges[1:]) / 2
    return np.random.default_rng(0).random((_N_PARTS, n)) < chances[:, None], np.diff(edges)


def by_pooling(
    terms: Floats, pool: np.ufunc, decide: Callable[[Floats], Floats], empty: Floats | float = 0.0
) -> Toggled:
    """For a score that depends on the sum or the maximum of one row of `terms` for each instance.

    `decide` scores rows of pooled terms, and an empty bag scores `empty`. The time is linear.
    """
    nothing = terms.min(axis=0) if pool is np.maximum else np.zeros(terms.shape[1])
    length = 16 + _BLOCK // (1 + terms.shape[1])
    blocks = [slice(start, start + length) for start in range(0, len(terms), length)]

    def without_each(rows: Floats) -> Floats:
        """The rows before, pooled with those after: subtracting a huge row would lose the rest."""
        before = pool.accumulate(np.vstack([nothing, rows]))[:-1]
        after = pool.accumulate(np.vstack([nothing, rows[::-1]]))[:-1]
        return np.asarray(pool(before, after[::-1]))

    def pooled_terms(part: Mask) -> Iterator[Floats]:
        totals = np.array([pool.reduce(np.vstack([nothing, terms[b][part[b]]])) for b in blocks])
        whole = pool.reduce(totals)
        yield whole[None]
        for block, elsewhere in zip(blocks, without_each(totals), strict=True):
            pooled = pool(whole, terms[block])
            pooled[part[block]] = pool(elsewhere, without_each(terms[block][part[block]]))
            yield pooled

    def toggled(parts: Mask) -> Floats:
        pieces: Iterable[Floats] = chain.from_iterable(map(pooled_terms, parts))
        # For a small bag, a call costs more than its arithmetic.
        if len(parts) * terms.size <= 4 * _BLOCK:
            pieces = [np.vstack(list(pieces))]
        scores = np.vstack([decide(piece) for piece in pieces])
        scores = scores.reshape(len(parts), 1 + len(terms), -1)
        sizes = parts.sum(axis=1, keepdims=True)
        sizes = np.hstack([sizes, sizes + np.where(parts, -1, 1)])
        return np.where(sizes[..., None] > 0, scores, empty)

    return toggled


def by_averaging(
    terms: Floats,
    weights: Floats | float = 1.0,
    decide: Callable[[Floats], Floats] = np.asarray,
    empty: Floats | float = 0.0,
) -> Toggled:
    """`by_pooling` for a weighted mean, which is one sum divided by another."""

    def decide_on_mean(sums: Floats) -> Floats:
        return decide(sums[:, 1:] / np.where(sums[:, :1] > 0, sums[:, :1], 1))

    weighted = np.column_stack([np.ones(len(terms)), terms]) * np.reshape(weights, (-1, 1))
    return by_pooling(weighted, np.add, decide_on_mean, empty)


def by_trying(bag: Floats, decide: Callable[[Bags], Floats], empty: Floats) -> Toggled:
    """For any other score: each part is decided on as a bag. The time is at least quadratic."""

    def score(part: Mask) -> Floats:
        return decide(Bags(bag[part], np.array([0, part.sum()])))[0] if part.any() else empty

    def toggled(parts: Mask) -> Floats:
        rows = np.arange(len(bag))
        return np.array([[score(p), *(score(p ^ (rows == row)) for row in rows)] for p in parts])

    return toggled
