"""The solutions, in the lessons' order. Students read these, and exercises.toml quotes them."""

import numpy as np

from milviz import maths
from milviz._types import Floats, Indices, Labels, Mask


def count_instances(bags: list[Floats]) -> int:
    return sum(len(bag) for bag in bags)


def accuracy(y: Labels, predicted: Labels) -> float:
    return float(np.mean(y == predicted))


def bag_label(is_witness: Mask) -> int:
    return int(is_witness.any())


def bag_means(bags: list[Floats]) -> Floats:
    return np.array([bag.mean(axis=0) for bag in bags])


def nearest_centroid(points: Floats, centroids: Floats) -> Indices:
    distances = np.linalg.norm(points[:, None] - centroids, axis=2)  # (n, K)
    return np.array(distances.argmin(axis=1))


def lloyd_step(points: Floats, centroids: Floats) -> Floats:
    cells = nearest_centroid(points, centroids)
    moved = centroids.copy()
    for k in np.unique(cells):  # an empty cell is not among these
        moved[k] = points[cells == k].mean(axis=0)
    return moved


def vlad_sum(bag: Floats, centroids: Floats) -> Floats:
    cells = maths.kmeans.assign(bag, centroids)
    blocks = np.zeros(centroids.shape)
    for k in range(len(centroids)):
        residuals = bag[cells == k] - centroids[k]
        blocks[k] = residuals.sum(axis=0)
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
    cells = maths.kmeans.assign(bag, centroids)
    return np.bincount(cells, minlength=len(centroids))


def posteriors(x: float, weights: Floats, means: Floats, sigmas: Floats) -> Floats:
    u = (x - means) / sigmas
    claims = weights * np.exp(-(u**2) / 2) / sigmas  # the bell's constant would cancel below
    return np.array(claims / claims.sum())


def refit(x: Floats, g: Floats) -> tuple[float, float, float]:
    count = g.sum()
    mean = np.sum(g * x) / count
    variance = np.sum(g * (x - mean) ** 2) / count
    return count / len(x), mean, np.sqrt(variance)


def weight_pull(g: Floats, weights: Floats) -> Floats:
    return np.array((g - weights).sum(axis=0) / np.sqrt(weights))


def width_pull(x: Floats, g: Floats, weight: float, mean: float, sigma: float) -> float:
    u = (x - mean) / sigma
    return float(np.sum(g * (u**2 - 1)) / np.sqrt(2 * weight))


def density(x: Floats, negatives: Floats, beta: float) -> float:
    distances = np.linalg.norm(negatives - x, axis=1)
    return float(np.mean(np.exp(-beta * distances)))


def first_prototype(densities: Floats, is_positive: bool) -> int:
    return int(densities.argmin() if is_positive else densities.argmax())


def bag_similarity(bag: Floats, prototype: Floats, gamma: float) -> float:
    squared_distances = np.sum((bag - prototype) ** 2, axis=1)
    return float(np.exp(-gamma * squared_distances.min()))


def swap_loss(scores: Floats, signs: Floats, weight: float, old: Floats, new: Floats) -> float:
    new_scores = scores + weight * (new - old)
    gaps = np.maximum(0, 1 - signs * new_scores)
    return float(np.sum(gaps**2))


def best_prototype(losses: Floats, current: int) -> int:
    best = int(losses.argmin())
    return best if losses[best] < losses[current] else current


def leaked_bags(owners: Indices, in_test: Mask) -> int:
    return len(set(owners[in_test]) & set(owners[~in_test]))


def components_for(variances: Floats, energy: float) -> int:
    kept = np.cumsum(variances) / variances.sum()
    return int(np.sum(kept < energy)) + 1


def f1(y: Labels, predicted: Labels) -> float:
    found = np.sum((y == 1) & (predicted == 1))
    if found == 0:
        return 0.0
    precision, recall = found / np.sum(predicted == 1), found / np.sum(y == 1)
    return float(2 * precision * recall / (precision + recall))


def mean_ranks(accuracies: Floats) -> Floats:
    own = accuracies[:, :, None]  # each method, against every method on the same data set
    others = own.transpose(0, 2, 1)
    ahead = (others > own) + (others == own) / 2  # a tie counts half
    ranks = ahead.sum(axis=2) + 0.5  # it ties with itself, so an untied winner gets 1
    return np.array(ranks.mean(axis=0))


def pick(bag: Floats, representatives: Floats) -> int:
    distances = np.linalg.norm(bag[:, None] - representatives, axis=2)
    return int(distances.sum(axis=1).argmax())


def paired_gap(new: Floats, old: Floats) -> tuple[float, float]:
    gaps = new - old
    return gaps.mean(), gaps.std(ddof=1) / np.sqrt(len(gaps))


def cut_into_patches(picture: Floats, side: int) -> Floats:
    tops, lefts = (range(0, length - side + 1, side) for length in picture.shape)
    return np.array([picture[y : y + side, x : x + side] for y in tops for x in lefts])


def hit_rate(scores: Floats, witnesses: Mask) -> float:
    hits = [truth[scores[i].argmax()] for i, truth in enumerate(witnesses) if truth.any()]
    return float(np.mean(hits))


def softmax(merits: Floats) -> Floats:
    shares = np.exp(merits - merits.max())  # the same ratios, and nothing overflows
    return np.array(shares / shares.sum())


def pooled_score(h: Floats, u: Floats, w: Floats, b: float) -> float:
    z = softmax(h @ u) @ h
    return float(w @ z + b)


def diverse_density(h: Floats, positives: list[Floats], negatives: list[Floats]) -> float:
    density = 1.0
    for bag in positives:
        P = np.exp(-np.sum((bag - h) ** 2, axis=1))
        density *= 1 - np.prod(1 - P)  # not all of them miss
    for bag in negatives:
        P = np.exp(-np.sum((bag - h) ** 2, axis=1))
        density *= np.prod(1 - P)  # all of them miss
    return float(density)


def next_guesses(scores: Floats) -> Floats:
    labels = np.where(scores > 0, 1, -1)
    labels[scores.argmax()] = 1
    return labels


def cell_bits(bag: Floats, centroids: Floats) -> Indices:
    cells = maths.kmeans.assign(bag, centroids)
    return np.isin(np.arange(len(centroids)), cells).astype(int)


def link_weights(bag: Floats, limit: float) -> Floats:
    distances = np.linalg.norm(bag[:, None] - bag, axis=2)
    weights = 1 / np.sum(distances < limit, axis=1)  # its distance to itself is 0
    return np.array(weights / weights.sum())


def bag_kernel(one: Floats, other: Floats, limit: float, gamma: float) -> float:
    squared = np.sum((one[:, None] - other) ** 2, axis=2)
    return float(link_weights(one, limit) @ np.exp(-gamma * squared) @ link_weights(other, limit))


def follows_rule(counts: Indices, least: Indices, most: Indices) -> int:
    too_few, too_many = (counts < least).any(), (counts > most).any()
    return int(not (too_few or too_many))


def instances_to_turn(scores: Floats, ordinary: float) -> int:
    return int(np.ceil(scores.sum() / -ordinary))  # the mean has the sign of the sum


def removal_scores(values: Floats) -> Floats:
    without = [np.delete(values, j).max() for j in range(len(values))]
    return np.array(values.max() - np.array(without))


def deletion_curve(values: Floats, scores: Floats) -> Floats:
    order = np.argsort(-scores)
    return np.array([values[order[n:]].max() for n in range(len(order))])
