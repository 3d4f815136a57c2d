"""Lessons 03 and 04."""

import numpy as np

from milviz import maths
from milviz._types import Floats, Indices
from milviz.course._exercises._exercise import FIVE_POINTS, Exercise, floats, scattered
from milviz.course._exercises._kmeans import POINTS_AND_CENTROIDS, members, nearest_centroid
from milviz.course._overlays import bars, sums
from milviz.maths.normalization import signed_root, unit_length


def vlad_sum(bag: Floats, centroids: Floats) -> Floats:
    blocks = np.zeros(centroids.shape)
    for x, k in zip(bag, maths.kmeans.assign(bag, centroids), strict=True):
        blocks[k] += x - centroids[k]
    return blocks.ravel()


def normalise(v: Floats) -> Floats:
    rooted = np.sign(v) * np.sqrt(np.abs(v))
    length = np.linalg.norm(rooted)
    return np.array(rooted / length if length > 0 else rooted)


def squared_hinge(scores: Floats, signs: Floats) -> float:
    gaps = np.maximum(0, 1 - signs * scores)
    return float(np.sum(gaps**2))


def cancelling_instance(instances: Floats, centroid: Floats) -> Floats:
    block = (instances - centroid).sum(axis=0)
    return np.array(centroid - block)  # its residual is -block


def cell_counts(bag: Floats, centroids: Floats) -> Indices:
    return np.bincount(maths.kmeans.assign(bag, centroids), minlength=len(centroids))


def _blocks(bag: Floats, centroids: Floats) -> list[Floats]:
    return [own - centroid for own, centroid in members(bag, centroids)]


EXERCISES = [
    Exercise(
        vlad_sum,
        POINTS_AND_CENTROIDS,
        {
            "You averaged; VLAD sums. Ten arrows that agree should go ten times as far as one.": (
                lambda x, c: np.ravel([r.sum(axis=0) / max(len(r), 1) for r in _blocks(x, c)])
            ),
            "You averaged; VLAD sums. A sum also gives an empty cell zeros rather than nan.": (
                lambda x, c: np.ravel([r.mean(axis=0) for r in _blocks(x, c)])
            ),
            "Your arrows point backwards. A residual is instance minus centroid.": (
                lambda x, c: -vlad_sum(x, c)
            ),
            "You summed the instances. Subtract the centroid from each one first.": (
                lambda x, c: np.ravel([own.sum(axis=0) for own, _ in members(x, c)])
            ),
            "Every instance went to every centroid. Each counts only in its nearest one's cell.": (
                lambda x, c: (x[:, None] - c).sum(axis=0).ravel()
            ),
            "The sums are right. Now lay the blocks end to end, with `.ravel()`.": (
                lambda x, c: vlad_sum(x, c).reshape(c.shape)
            ),
            "You left out an empty cell. It gives zeros, so that all vectors line up.": (
                lambda x, c: np.ravel([r.sum(axis=0) for r in _blocks(x, c) if len(r)])
            ),
            "You normalised too. This exercise stops at the raw sums.": (
                lambda x, c: normalise(vlad_sum(x, c))
            ),
        },
        [
            "`maths.kmeans.assign(bag, centroids)` gives each instance's cell.",
            "Start from `np.zeros(centroids.shape)`, and add each residual to its cell's row.",
        ],
        sums,
    ),
    Exercise(
        normalise,
        [(floats(4, 0, -1, 4),), (floats(-9, 16),), (scattered(6),), (floats(0, 0, 0),)],
        {
            "Unit length comes after the root. The other way round, the length is no longer 1.": (
                lambda v: signed_root(unit_length(v))
            ),
            "The root is right. Now divide by the length.": signed_root,
            "You left out the signed root, which comes first.": unit_length,
            "You lost the signs. Multiply the root by `np.sign(v)`.": lambda v: normalise(abs(v)),
            "You divided by the length from before the root. Measure it again afterwards.": (
                lambda v: signed_root(v) / (np.linalg.norm(v) or 1)
            ),
            "Nearly: a vector of zeros has length 0, and must stay zero rather than become nan.": (
                lambda v: signed_root(v) / np.linalg.norm(signed_root(v))
            ),
        },
        [
            "A negative number has no square root, so take the root of its size and keep its sign.",
            "`np.linalg.norm` gives a length. Divide by it unless it is 0.",
        ],
        bars,
    ),
    Exercise(
        squared_hinge,
        [
            (floats(2, 0.5, -0.5), floats(1, 1, 1)),
            (floats(-3, -0.2, 1, 0.9), floats(-1, -1, -1, 1)),
            (floats(1, -4), floats(1, -1)),
        ],
        {
            "Square each gap before you add them up.": lambda f, y: np.maximum(0, 1 - y * f).sum(),
            "A bag beyond its margin is paying too. Cut the gap off at 0, with `np.maximum`.": (
                lambda f, y: np.sum((1 - y * f) ** 2)
            ),
            "A negative bag's margin is at −1. Multiply each score by its sign first.": (
                lambda f, y: squared_hinge(f, abs(y))
            ),
            "Only mistakes are paying. A bag that is right but short of the margin pays too.": (
                lambda f, y: np.sum(np.maximum(0, -y * f) ** 2)
            ),
            "You averaged. The loss is a sum over the bags.": (
                lambda f, y: squared_hinge(f, y) / len(f)
            ),
        },
        [
            "`signs * scores` is how far each bag is on its own side. It should be at least 1.",
            "The gap is `np.maximum(0, 1 - signs * scores)`.",
        ],
    ),
    Exercise(
        cancelling_instance,
        [
            (floats([7, 1], [6, -2]), floats(6, 0)),
            (FIVE_POINTS, floats(3, 1)),
            (scattered(4, 3), scattered(3)),
        ],
        {
            "That is the residual that you need. Add the centroid to make it an instance.": (
                lambda x, c: cancelling_instance(x, c) - c
            ),
            "That instance doubles the block. Go the other way from the centroid.": (
                lambda x, c: 2 * c - cancelling_instance(x, c)
            ),
            "That cancels the mean residual. One instance must undo the whole sum.": (
                lambda x, c: c - (x - c).mean(axis=0)
            ),
            "An instance on the centroid adds nothing, so the block stays as it was.": (
                lambda x, c: c
            ),
        },
        [
            "Work out the block first: the sum of the residuals.",
            "The new residual must be minus that sum. Which instance has that residual?",
        ],
        bars,
    ),
    Exercise(
        cell_counts,
        POINTS_AND_CENTROIDS,
        {
            "An empty cell went missing. It needs its 0, so that all bags' counts line up.": (
                lambda x, c: np.unique(nearest_centroid(x, c), return_counts=True)[1]
            ),
            "Those are shares. Give the counts themselves.": (
                lambda x, c: cell_counts(x, c) / len(x)
            ),
            "That is each instance's cell. Now count how often each cell occurs.": nearest_centroid,
        },
        [
            "`maths.kmeans.assign(bag, centroids)` gives each instance's cell.",
            "`np.bincount` counts, and its `minlength` keeps empty cells at the end.",
        ],
        bars,
    ),
]
