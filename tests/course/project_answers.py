"""Lesson 16 as another student might write it: with loops, helpers and lists."""

import math

import numpy as np
from numpy.linalg import norm

FLOOR = 1e-3


def squared_distances(points, others):
    columns = []
    for other in others:
        columns.append(norm(points - other, axis=1) ** 2)
    return np.array(columns).T


def members(points, centroids):
    nearest = np.argmin(squared_distances(points, centroids), 1)
    return np.eye(len(centroids))[nearest]


def fit_codebook(points, start, n_rounds):
    if n_rounds == 0:
        return start
    old = fit_codebook(points, start, n_rounds - 1)
    cells = members(points, old).T
    return np.array([m @ points / sum(m) if any(m) else c for m, c in zip(cells, old, strict=True)])


def vlad_encode(bag, centroids):
    m = members(bag, centroids)
    return (m.T @ bag - m.sum(0)[:, None] * centroids).flatten()


def normalise_rows(vectors):
    rooted = np.copysign(abs(vectors) ** 0.5, vectors)
    return np.array([row / (norm(row) + 1e-12) for row in rooted])


def fit_svm(vectors, signs, C, n_steps):
    w, b = np.zeros(vectors.shape[1]), 0
    curvature = 1 + 2 * C * (norm(vectors) ** 2 + len(vectors))
    for _ in range(n_steps):
        scores = vectors.dot(w) + b
        errors = (scores - signs) * (signs * scores < 1)
        w -= (w + 2 * C * errors.dot(vectors)) / curvature
        b -= (b + 2 * C * errors.sum()) / curvature
    return np.append(w, b)


def mixture_posteriors(points, weights, means, variances):
    logs = np.zeros((len(points), len(weights)))
    for k in range(len(weights)):
        logs[:, k] = math.log(weights[k]) - 0.5 * np.log(2 * math.pi * variances[k]).sum()
        logs[:, k] -= 0.5 * (points - means[k]) ** 2 @ (1 / variances[k])
    return np.exp(logs - np.logaddexp.reduce(logs, axis=1)[:, None])


def fit_mixture(points, start, n_rounds):
    mixture = [np.full(len(start), 1 / len(start)), start, np.ones_like(start)]
    for _ in range(n_rounds):
        g = mixture_posteriors(points, *mixture)
        shares = (g / g.sum(0)).T
        means = shares @ points
        mixture = [g.mean(0), means, shares @ points**2 - means**2 + FLOOR]
    return mixture


def fisher_encode(bag, weights, means, variances):
    total, w = 0, weights[:, None]
    for x, g in zip(bag, mixture_posteriors(bag, weights, means, variances), strict=True):
        u, g = (x - means) / variances**0.5, g[:, None]
        total = total + np.hstack([g - w, g * u, g * (u * u - 1) / 2**0.5]) / w**0.5
    return total.reshape(-1)


def negative_density(points, negatives, beta):
    return np.array([np.average(np.e ** (-beta * norm(negatives - x, axis=1))) for x in points])


def bag_distances(bags, points):
    firsts = np.cumsum([0] + [len(bag) for bag in bags[:-1]])
    return np.minimum.reduceat(squared_distances(np.concatenate(bags), points), firsts)


def move_prototypes(table, owners, chosen, signs, w):
    def loss(prototypes):
        return norm((1 - signs * (table[:, prototypes] @ w[:-1] + w[-1])).clip(0))

    best = list(chosen)
    for candidate, j in enumerate(owners):
        best = min(best, [*best[:j], candidate, *best[j + 1 :]], key=loss)
    return np.array(best)


def fit_milis(table, owners, chosen, signs, C, n_steps, n_rounds):
    while True:
        w = fit_svm(table[:, chosen], signs, C, n_steps)
        moved = move_prototypes(table, owners, chosen, signs, w)
        if n_rounds == 0 or list(moved) == list(chosen):
            return chosen, w
        chosen, n_rounds = moved, n_rounds - 1
