"""The solutions of lesson 16. Each may call those above it, and needs nothing else but numpy."""

import numpy as np

from milviz._types import Floats, Indices


def squared_distances(points: Floats, others: Floats) -> Floats:
    differences = points[:, None] - others  # (n, m, d)
    return np.array(np.sum(differences**2, axis=2))


def fit_codebook(points: Floats, start: Floats, n_rounds: int) -> Floats:
    centroids = start.copy()
    for _ in range(n_rounds):
        cells = squared_distances(points, centroids).argmin(axis=1)
        for k in np.unique(cells):  # an empty cell is not among these
            centroids[k] = points[cells == k].mean(axis=0)
    return centroids


def vlad_encode(bag: Floats, centroids: Floats) -> Floats:
    cells = squared_distances(bag, centroids).argmin(axis=1)
    blocks = np.zeros(centroids.shape)
    for k in range(len(centroids)):
        blocks[k] = np.sum(bag[cells == k] - centroids[k], axis=0)
    return blocks.ravel()


def normalise_rows(vectors: Floats) -> Floats:
    rooted = np.sign(vectors) * np.sqrt(np.abs(vectors))
    lengths = np.linalg.norm(rooted, axis=1, keepdims=True)
    return np.array(rooted / np.where(lengths > 0, lengths, 1))


def fit_svm(vectors: Floats, signs: Floats, C: float, n_steps: int) -> Floats:
    z = np.column_stack([vectors, np.ones(len(vectors))])
    rate = 1 / (1 + 2 * C * np.sum(z**2))
    w = np.zeros(z.shape[1])
    for _ in range(n_steps):
        gaps = np.maximum(0, 1 - signs * (z @ w))
        gradient = w - 2 * C * (signs * gaps) @ z
        w = w - rate * gradient
    return w


def mixture_posteriors(points: Floats, weights: Floats, means: Floats, variances: Floats) -> Floats:
    terms = (points[:, None] - means) ** 2 / variances + np.log(variances)  # (n, K, d)
    logs = np.log(weights) - terms.sum(axis=2) / 2
    claims = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.array(claims / claims.sum(axis=1, keepdims=True))


def fit_mixture(points: Floats, start: Floats, n_rounds: int) -> tuple[Floats, Floats, Floats]:
    weights, means = np.ones(len(start)) / len(start), start.copy()
    variances = np.ones(start.shape)
    for _ in range(n_rounds):
        g = mixture_posteriors(points, weights, means, variances)
        for k, count in enumerate(g.sum(axis=0)):
            weights[k] = count / len(points)
            means[k] = g[:, k] @ points / count
            variances[k] = g[:, k] @ (points - means[k]) ** 2 / count + 0.001
    return weights, means, variances


def fisher_encode(bag: Floats, weights: Floats, means: Floats, variances: Floats) -> Floats:
    g = mixture_posteriors(bag, weights, means, variances)
    blocks = []
    for k, pi in enumerate(weights):
        u = (bag - means[k]) / np.sqrt(variances[k])
        heavier = np.sum(g[:, k] - pi) / np.sqrt(pi)
        shifted = g[:, k] @ u / np.sqrt(pi)
        wider = g[:, k] @ (u**2 - 1) / np.sqrt(2 * pi)
        blocks += [heavier, shifted, wider]
    return np.hstack(blocks)


def negative_density(points: Floats, negatives: Floats, beta: float) -> Floats:
    distances = np.sqrt(squared_distances(points, negatives))
    return np.array(np.exp(-beta * distances).mean(axis=1))


def bag_distances(bags: list[Floats], points: Floats) -> Floats:
    return np.array([squared_distances(bag, points).min(axis=0) for bag in bags])


def move_prototypes(
    table: Floats, owners: Indices, chosen: Indices, signs: Floats, w: Floats
) -> Indices:
    moved = chosen.copy()
    for j in range(len(moved)):
        scores = table[:, moved] @ w[:-1] + w[-1]
        candidates = np.flatnonzero(owners == j)
        changes = table[:, candidates].T - table[:, moved[j]]  # a row for each candidate
        gaps = np.maximum(0, 1 - signs * (scores + w[j] * changes))
        losses = np.sum(gaps**2, axis=1)
        if losses.min() < losses[candidates == moved[j]]:
            moved[j] = candidates[losses.argmin()]
    return moved


def fit_milis(
    table: Floats,
    owners: Indices,
    chosen: Indices,
    signs: Floats,
    C: float,
    n_steps: int,
    n_rounds: int,
) -> tuple[Indices, Floats]:
    w = fit_svm(table[:, chosen], signs, C, n_steps)
    for _ in range(n_rounds):
        chosen = move_prototypes(table, owners, chosen, signs, w)
        w = fit_svm(table[:, chosen], signs, C, n_steps)  # on the new columns
    return chosen, w
